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
    run_samples("evergreen", &["rotations"]);
    run_samples("cayman --link", &["rotations"]);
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
