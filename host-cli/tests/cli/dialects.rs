//! What follows from the dialect that a shader is taken for, and from its extensions.

use serde_json::Value;

use crate::Folder;

/// The reflection of each stage, from shaders of version 4.50.
fn reflect(flags: &str, files: &[(&str, &str)]) -> Vec<Value> {
    let folder = Folder::new();
    files.iter().for_each(|(name, text)| folder.write(name, format!("#version 450\n{text}")));
    let names: Vec<_> = files.iter().map(|file| file.0).collect();
    folder.succeeds(&format!("compile {} -t gm20b {flags} --reflect all.json", names.join(" ")));
    folder.json("all.json")["programs"].as_array().unwrap().clone()
}

#[test]
fn a_storage_block_has_uams_layout_and_keeps_it_through_a_pipeline() {
    const BLOCK: &str = "layout(binding = 0) buffer List { float items[4]; };";
    let vertex = |index| format!("{BLOCK} void main() {{ gl_Position = vec4(items[{index}]); }}");
    let plain = format!("{BLOCK} out vec4 color; void main() {{ color = vec4(items[1]); }}");
    let vulkan = format!("{plain} layout(set = 1, binding = 0) uniform texture2D unused;");
    for (flags, index, fragment, size) in [
        ("--abi deko3d", "1", &plain, 64),
        ("--abi deko3d", "gl_VertexID", &vulkan, 64),
        ("--abi deko3d", "gl_VertexIndex", &plain, 16),
        ("--abi deko3d --glsl vulkan", "1", &plain, 16),
        ("", "gl_VertexID", &plain, 16),
    ] {
        for stage in reflect(flags, &[("a.vert", &vertex(index)), ("a.frag", fragment)]) {
            assert_eq!(stage["resources"][0]["size"], size, "{flags} {index}");
        }
    }
}

#[test]
fn the_second_declaration_of_an_array_may_give_its_binding() {
    let text = "uniform sampler2D maps[]; layout(binding = 3) uniform sampler2D maps[2];
        out vec4 color; void main() { color = texture(maps[1], vec2(0)); }";
    assert_eq!(reflect("", &[("a.frag", text)])[0]["resources"][0]["binding"], 3);
}

#[test]
fn naming_bindless_textures_does_not_use_them() {
    let folder = Folder::new();
    let text = "#version 450\n#extension GL_ARB_bindless_texture : enable
        struct Light { sampler2D map; float power; };
        uniform Light light; out vec4 color;
        vec4 shade(Light own) { own.power *= 2.0; return texture(own.map, vec2(own.power)); }
        void main() { color = shade(light); }";
    folder.write("a.frag", text);
    folder.succeeds("compile a.frag -t latte --verify");
}

#[test]
fn bindless_samplers_mix_with_bound_ones_and_reach_into_structs() {
    let text = "#extension GL_ARB_bindless_texture : require
        uniform sampler2D bound;
        layout(bindless_sampler) uniform;
        struct Material { sampler2D map; };
        uniform Material material;
        in vec2 uv; out vec4 color;
        void main() {
            sampler2D chosen = uv.x > 0.0 ? bound : material.map;
            for (int i = 0; i < int(uv.y); i++) { color += texture(chosen, uv); chosen = bound; }
        }";
    let stages = reflect("", &[("a.frag", text)]);
    let resources = stages[0]["resources"].as_array().unwrap();
    let textures = resources.iter().filter(|it| it["kind"] == "sampled_texture");
    assert_eq!(textures.map(|it| &it["name"]).collect::<Vec<_>>(), ["bound"]);
}

#[test]
fn handles_of_two_shapes_do_not_fail_verification() {
    let folder = Folder::new();
    let text = "#version 450\n#extension GL_ARB_bindless_texture : require
        layout(bindless_sampler) uniform; uniform sampler2D plane; uniform samplerCube cube;
        in vec3 at; out vec4 color;
        void main() { color = texture(plane, at.xy) + texture(cube, at); }";
    folder.write("a.frag", text);
    folder.succeeds("compile a.frag -t sm53 --verify");
}
