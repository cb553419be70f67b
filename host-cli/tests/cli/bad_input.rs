//! Failures name their cause, have the right status, and change no file.

use std::process::Stdio;

use crate::{Folder, text};

#[test]
fn wrong_usage_has_status_2() {
    let folder = Folder::new();
    folder.write("shader.txt", "void main() {}");
    for (line, phrase) in [
        ("compile lit.frag.spv -o x.bin", "--target"),
        ("compile lit.frag.spv -t sm99 -o x.bin", "no such target"),
        ("compile lit.frag.spv -t sm50", "no output"),
        ("compile lit.frag.spv -t sm50 -o x.bin --memory lots", "expected a size"),
        ("compile lit.frag.spv -t sm50 -o x.bin --repeat 0", "--repeat"),
        ("compile lit.frag.spv -t sm50 -o x.bin --abi vulkan", "neither a preset"),
        ("compile lit.frag.spv -t sm50 -o ./lit.frag.spv", "overwrite this input"),
        ("compile lit.frag.spv -t sm50 -o - --stats", "would both write"),
        ("compile lit.frag.spv -t r700 -o x.dksh", "no dksh output for r700"),
        ("compile lit.frag.spv skinned.vert.spv -t sm50 -o x.bin", "--out-dir"),
        ("compile a/x.frag b/x.frag.spv -t sm50 --out-dir out", "would both write"),
        ("compile shader.txt -t sm50 -o x.bin", "--stage"),
        ("disasm shader.txt", "--target"),
        ("-s frag shader.txt", "no output file"),
    ] {
        folder.fails(line, 2, &[phrase]);
    }
}

#[test]
fn bad_input_leaves_the_old_output() {
    let folder = Folder::new();
    let module = folder.read("lit.frag.spv");
    folder.write("cut.spv", &module[..module.len() / 8 * 4]);
    folder.write("empty.spv", "");
    folder.write("picture.frag", b"\x89PNG\0\0");
    folder.write("nul.frag", "#version 450\nvoid main() {\0}\n");
    folder.write("old.bin", "old");
    for (arguments, phrase) in [
        ("cut.spv", "cut.spv: "),
        ("empty.spv", "malformed"),
        ("missing.frag", "missing.frag: cannot read"),
        ("picture.frag", "not a text file"),
        ("nul.frag", "nul.frag:2:"),
        ("lit.frag.spv --stage vert", "a fragment shader, not a vertex shader"),
        ("lit.frag.spv --entry other", "no such entry point"),
        ("lit.frag.spv --memory 1K", "more than 1024 bytes"),
        ("lit.frag.spv --reflect nowhere/x.json", "x.json: cannot write"),
    ] {
        folder.fails(&format!("compile -t sm50 -o old.bin {arguments}"), 1, &[phrase]);
        assert_eq!(folder.read("old.bin"), b"old");
    }
}

#[test]
fn one_bad_input_stops_a_whole_batch_from_being_written() {
    let folder = Folder::new();
    folder.write("bad.spv", "bad");
    folder.fails("compile lit.frag.spv bad.spv -t sm50 --out-dir .", 1, &["bad.spv"]);
}

#[test]
fn a_closed_pipe_is_an_ordinary_error() {
    let folder = Folder::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = folder.command("compile - -t sm50 -o -");

    let mut child =
        command.stdin(Stdio::piped()).stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), &folder.read("lit.frag.spv"))
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("cannot write to standard output"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_ordinary_error() {
    Folder::new().fails("compile lit.frag.spv -t sm50 -o /dev/full", 1, &["No space left"]);
}
