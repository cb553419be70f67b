//! Vertex formats in scripts. On TeraScale they go through a fetch shader.

use crate::Folder;

/// Each format, the type that reads it, a value as it is stored, and what Vulkan makes of that.
const FORMATS: [(&str, &str, &str, &str); 17] = [
    ("R32G32B32_SFLOAT", "vec4", "1.5 -2 3", "1.5 -2 3 1"),
    ("R16G16B16_SFLOAT", "vec4", "0.25 0xc000 7", "0.25 -2 7 1"),
    ("R32_SINT", "ivec4", "-7", "-7 0 0 1"),
    ("R8G8_UINT", "uvec4", "200 3", "200 3 0 1"),
    ("R16G16_SINT", "ivec4", "-300 5", "-300 5 0 1"),
    ("R8G8B8_SNORM", "vec4", "-128 127 0", "-1 1 0 1"),
    ("B8G8R8A8_UNORM", "vec4", "0 51 255 102", "1 0.2 0 0.4"),
    ("R16_USCALED", "vec4", "40000", "40000 0 0 1"),
    ("R8G8_SSCALED", "vec4", "-3 4", "-3 4 0 1"),
    ("A2B10G10R10_SINT_PACK32", "ivec4", "0x803007ff", "-1 1 3 -2"),
    ("A2R10G10B10_UINT_PACK32", "uvec4", "0xc0300801", "3 2 1 3"),
    ("B10G11R11_UFLOAT_PACK32", "vec4", "0x702003c0", "1 2 0.5 1"),
    ("R5G6B5_UNORM_PACK16", "vec4", "0xf800", "1 0 0 1"),
    ("A1R5G5B5_UNORM_PACK16", "vec4", "0x03e0", "0 1 0 0"),
    ("R5G5B5A1_UNORM_PACK16", "vec4", "0x003f", "0 0 1 1"),
    ("R4G4B4A4_UNORM_PACK16", "vec4", "0xf306", "1 0.2 0 0.4"),
    ("R4G4_UNORM_PACK8", "vec4", "0xf3", "1 0.2 0 1"),
];

/// The second vertex is the one that is drawn, so the stride and the column's offset count too.
fn script(format: &str, ty: &str, stored: &str, expected: &str) -> String {
    let (expected, zeros) = (expected.replace(' ', ", "), "0 ".repeat(stored.split(' ').count()));
    format!(
        "[require]\nfbsize 1 1\n[vertex shader]\n#version 450
        layout(location = 0) in float depth; layout(location = 3) in {ty} given; layout(location = 4) in vec4 absent;
        layout(location = 0) out float right;
        void main() {{
            gl_Position = vec4(absent.xy, depth, 1.0); gl_PointSize = 1.0;
            right = float(distance(vec4(given), vec4({expected})) < 1e-6);
        }}\n[fragment shader]\n#version 450
        layout(location = 0) in float right; layout(location = 0) out vec4 color;
        void main() {{ color = vec4(right); }}
[vertex data]\n0/R8_UNORM 3/{format}\n0 {zeros}\n9 {stored}\n[test]\ndraw arrays POINT_LIST 1 1\nprobe all rgba 1 1 1 1\n"
    )
}

#[test]
fn each_format_gives_vulkans_value_on_every_kind_of_chip() {
    let folder = Folder::new();
    for (format, ty, stored, expected) in FORMATS {
        folder.write(format, script(format, ty, stored, expected));
    }
    for target in ["ir", "sm53", "r600", "latte", "evergreen", "cayman"] {
        folder.succeeds(&format!("run -t {target} {}", FORMATS.map(|it| it.0).join(" ")));
    }
    let trace = folder.succeeds("run A2R10G10B10_UINT_PACK32 -t r700 --trace -");
    assert!(
        trace.contains("VFETCH R2.zyxw, R0.x, b160") && trace.contains("FORMAT(2_10_10_10)"),
        "{trace}"
    );
}

#[test]
fn a_format_that_vulkan_lacks_or_a_value_that_does_not_fit_is_refused() {
    let folder = Folder::new();
    for (format, stored, words) in [
        ("R8_SFLOAT", "1", "vertex format"),
        ("R32_UNORM", "1", "vertex format"),
        ("R8B8_UNORM", "1 1", "vertex format"),
        ("R8G16_UNORM", "1 1", "vertex format"),
        ("R5G6B5_UNORM_PACK32", "1", "vertex format"),
        ("R8_UNORM", "256", "8 bits"),
        ("R8_SINT", "-129", "8 bits"),
    ] {
        folder.write("bad", script(format, "vec4", stored, "0"));
        folder.fails("run bad -t ir", 1, &[words]);
    }
}
