//! DKSH modules, ABIs and uam's command line.

use crate::Folder;

const SHADER: &str = "#version 460
layout(binding = 3) uniform Block { vec4 positions[4]; };
void main() {
#if DEKO3D == 100 && !defined(VULKAN)
    gl_Position = positions[gl_VertexID];
#else
#error this is for deko3d
#endif
}";

#[test]
fn uam_s_command_line_writes_a_module_and_its_code() {
    let folder = Folder::new();
    folder.write("quad_vsh.glsl", SHADER);
    folder.succeeds("-s vert -o x.dksh --raw=x.raw -t x.txt quad_vsh.glsl");
    let (module, code) = (folder.read("x.dksh"), folder.read("x.raw"));
    assert!(module.starts_with(b"DKSH") && module[0x180..].starts_with(&code));
    assert!(folder.succeeds("disasm x.dksh").contains("c[0x5]"));
    assert!(folder.succeeds("-v").contains(env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_module_holds_several_programs() {
    let folder = Folder::new();
    folder.succeeds("compile skinned.vert.spv lit.frag.spv prefix_sum.comp.spv -t gm20b -o x.dksh");
    folder.succeeds("check x.dksh");
    let listing = folder.succeeds("disasm x.dksh -t sm53");
    for title in ["program 0: vertex", "program 1: fragment", "program 2: compute"] {
        assert!(listing.contains(title), "{title}");
    }
    folder.fails("disasm x.dksh -t r700", 1, &["not for r700"]);
    folder.write("cut.dksh", &folder.read("x.dksh")[..300]);
    folder.fails("check cut.dksh", 1, &["cut.dksh", "malformed"]);
}

#[test]
fn an_abi_file_moves_resources() {
    let folder = Folder::new();
    folder.write(
        "abi.json",
        r#"{"version": 1, "base": "deko3d", "sets": [{"uniform": 4, "texture": 10}]}"#,
    );
    folder.succeeds("compile lit.frag.spv -t sm53 --abi abi.json -o x.json");
    let reflection = folder.json("x.json");
    let resources = reflection["programs"][0]["resources"].as_array().unwrap();
    let slot = |name: &str| resources.iter().find(|it| it["name"] == name).unwrap()["slot"].clone();
    assert_eq!([slot("Lights"), slot("albedo_map")], [6, 13]);
}

#[test]
fn a_bad_abi_file_is_refused() {
    let folder = Folder::new();
    for (json, phrase) in [
        (r#"{"version": 2}"#, "version 2"),
        ("{\"version\": 1,\n\"drivr_bank\": 3}", "abi.json:2:"),
        (r#"{"version": 1, "data_bank": 2}"#, "overlap"),
        (r#"{"version": 1, "base_vertex": 2}"#, "`base_vertex` is misaligned"),
        (r#"{"version": 1, "stages": {"pixel": {}}}"#, "`pixel` is not a stage"),
        (
            r#"{"version": 1, "stages": {"vertex": {"images": {"offset": 65532, "slots": 2}}}}"#,
            "ends past",
        ),
    ] {
        folder.write("abi.json", json);
        folder.fails("compile lit.frag.spv -t sm53 --abi abi.json -o x.bin", 1, &[phrase]);
    }
}
