//! `run`.

use std::fs;

use crate::{Folder, sample, text};

const SCRIPT: &str = "[require]
fbsize 3 2
[vertex shader passthrough]
[fragment shader]
#version 450
layout(location = 0) out vec4 color;
void main() { color = vec4(1, 0.2, 0, 1); }
[test]
draw rect ortho 0 0 2 2
probe rect rgb (0, 0, 2, 2) (1, 0.2, 0)
";

/// Runs every sample script, of which only the named ones may be beyond the target.
fn run_samples(target: &str, unsupported: &[&str]) {
    let scripts: Vec<_> =
        fs::read_dir(sample("scripts")).unwrap().map(|it| it.unwrap().path()).collect();
    assert!(scripts.len() > unsupported.len());
    let output =
        Folder::new().command(&format!("run -t {target}")).args(&scripts).output().unwrap();
    let report = text(&output.stdout);
    assert_eq!(report.lines().count(), scripts.len(), "{}", text(&output.stderr));
    for (line, script) in report.lines().zip(&scripts) {
        let excused = unsupported.iter().any(|name| script.file_stem().unwrap() == *name);
        assert!(line.starts_with(if excused { "unsupported\t" } else { "pass\t" }), "{line}");
    }
}

#[test]
fn the_samples_pass_in_the_interpreter() {
    run_samples("ir", &[]);
}

#[test]
fn the_samples_pass_on_maxwell() {
    run_samples("sm50", &[]);
    run_samples("gm20b -O0", &[]);
}

#[test]
fn the_samples_pass_on_evergreen_and_cayman() {
    run_samples("cedar", &["rotations", "narrow_arithmetic"]);
    run_samples("cayman --link", &["rotations"]);
}

#[test]
fn a_variable_index_chooses_the_buffer_of_a_narrow_access() {
    const INDEXED: &str = "[compute shader]
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Results { uint which; int byte, doubled; };
layout(binding = 1, std430) buffer Values { int8_t bytes[4]; float16_t number; uint16_t mark; } all_of[2];
void main() {
    byte = all_of[which].bytes[1];
    doubled = int(all_of[which].number * 2.0hf);
    all_of[which].mark = 7us;
}
[test]
ssbo 0 subdata uint 0 1 0 0
ssbo 0:1:0 8
ssbo 0:1:1 subdata uint 0 0xfe00 0x4200
compute 1 1 1
probe ssbo int 0 4 == -2 6
probe ssbo uint 0:1:1 4 == 0x74200
";
    let folder = Folder::new();
    folder.write("s", INDEXED);
    for target in ["gm20b --abi deko3d", "gm20b --abi deko3d --robust-buffer-access", "cayman"] {
        assert_eq!(folder.succeeds(&format!("run s -t {target}")), "pass\ts\n");
    }
}

#[test]
fn each_script_gets_a_verdict_and_a_reason() {
    let folder = Folder::new();
    let cases = [
        (format!("\u{feff}{}", SCRIPT.trim_end().replace('\n', "\r\n")), "pass\t0"),
        (SCRIPT.replace("0.2, 0)", "0.22, 0)"), "fail\t1\tline 10: pixel [0, 0] is [1.000, 0.200,"),
        (SCRIPT.replace("(0, 0, 2", "(0, 0, 3"), "fail\t2\tline 10: pixel [2, 0]"),
        (SCRIPT.replace("(0, 0, 2", "(0, 0, 4"), "fail\t3\tline 10: the probe leaves"),
        (SCRIPT.replace("color =", "colour ="), "fail\t4\tline 7: `colour`"),
        (
            SCRIPT.replace("ortho 0", "ortho zero"),
            "fail\t5\tline 9: expected a number, found `zero`",
        ),
        (SCRIPT.replace("3 2", "3 99999"), "fail\t6\tline 2: 99999 is outside the limits"),
        (SCRIPT.replace("draw rect", "paint"), "unsupported\t7\tline 9: unknown command"),
        (format!("{SCRIPT}compute 1 1 1"), "fail\t8\tline 11: this needs a compute shader"),
        (String::new(), "fail\t9\tthe script has no command"),
    ];
    cases
        .iter()
        .enumerate()
        .for_each(|(name, (script, _))| folder.write(&name.to_string(), script));
    let report = text(&folder.finish("run -t ir 0 1 2 3 4 5 6 7 8 9", 1).stdout);
    assert_eq!(report.lines().count(), cases.len());
    for (line, (_, start)) in report.lines().zip(cases) {
        assert!(line.starts_with(start), "{line}");
    }
}

#[test]
fn the_picture_is_the_framebuffer() {
    let folder = Folder::new();
    folder.write("script", SCRIPT);
    folder.succeeds("run script -t ir --png x.png");
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(folder.read("x.png"))).read_info().unwrap();
    let mut pixels = [0; 24];
    reader.next_frame(&mut pixels).unwrap();
    assert_eq!(pixels[..12], [255, 51, 0, 255, 255, 51, 0, 255, 0, 0, 0, 0]);
}
