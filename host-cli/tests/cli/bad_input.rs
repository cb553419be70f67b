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
        ("empty.spv", "the file is empty"),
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
fn a_file_of_the_wrong_type_is_named() {
    let folder = Folder::new();
    folder.succeeds("compile lit.frag.spv -t sm53 -o x.dksh");
    folder.write("module.spv", folder.read("x.dksh"));
    folder.write("text.spv", "#version 450\n");
    folder.write("x.png", b"\x89PNG\r\n\x1a\n\0\0\0\0");
    folder.write("folder.frag/file", "");
    folder.write("empty.frag", "");
    ["ir", "tgsi", "s", "json"].iter().for_each(|it| folder.write(&format!("nul.{it}"), "\n\0"));
    for (line, phrase) in [
        ("compile module.spv -o x.bin", "a DKSH module, not a SPIR-V module"),
        ("compile text.spv -o x.bin", "text, not a SPIR-V module"),
        ("compile x.png -o x.bin", "a PNG image, not a text file"),
        ("compile folder.frag -o x.bin", "folder.frag: cannot read"),
        ("compile empty.frag -o x.bin", "the file is empty"),
        ("compile nul.ir -o x.bin", "a NUL byte"),
        ("compile nul.tgsi -o x.bin", "a NUL byte"),
        ("compile lit.frag.spv -o x.bin --abi nul.json", "a NUL byte"),
        ("asm nul.s -o x.bin", "a NUL byte"),
        ("asm x.dksh -o x.bin", "a DKSH module, not a text file"),
        ("run lit.frag.spv", "a SPIR-V module, not a text file"),
        ("disasm lit.frag.spv", "a SPIR-V module, not raw machine code"),
        ("check text.spv", "text, not raw machine code"),
        ("launch x.png --block 1", "a PNG image, not raw machine code"),
    ] {
        folder.fails(&format!("{line} -t sm50"), 1, &[phrase]);
    }
}

#[test]
fn spirv_is_known_by_its_contents_under_any_name() {
    let folder = Folder::new();
    folder.write("named.frag", folder.read("lit.frag.spv"));
    folder.succeeds("compile named.frag lit.frag.spv -t sm50 --out-dir .");
    assert_eq!(folder.read("named.frag.bin"), folder.read("lit.frag.bin"));
}

/// Each command that prints, with the files that it needs.
fn printing_commands() -> (Folder, [&'static str; 12]) {
    let folder = Folder::new();
    folder.succeeds("compile lit.frag.spv -t sm50 -o x.s");
    folder.write("stats", folder.succeeds("compile lit.frag.spv -t sm50 -o x.bin --stats"));
    folder.write("bad.bin", [0xff; 32]);
    folder.write("script", "[test]\nclear");
    folder.write("k.ir", "warpsmith-ir 1\n.stage compute\n.mode workgroup_size 1 1 1");
    folder.succeeds("compile k.ir -t sm50 -o k.bin");
    folder.write("old.bin", "old");
    let lines = [
        "compile lit.frag.spv -t sm50 -o -",
        "compile lit.frag.spv -t sm50 -o old.bin --stats",
        "disasm x.bin -t sm50",
        "asm x.s -t sm50 -o -",
        "check bad.bin -t sm50",
        "run script -t sm50",
        "launch k.bin -t sm50 --block 1 --buffer x.bin=- --buffer x.bin=old.bin",
        "compare stats stats",
        "targets",
        "completions bash",
        "--help",
        "--version",
    ];
    (folder, lines)
}

fn assert_no_command_can_print(output: impl Fn() -> Stdio) {
    let (folder, lines) = printing_commands();
    for line in lines {
        let result = folder.command(line).stdout(output()).output().unwrap();
        let said = text(&result.stderr);
        assert_eq!(result.status.code(), Some(1), "{line}\n{said}");
        assert!(said.contains("cannot write to standard output"), "{line}\n{said}");
        assert_eq!(folder.read("old.bin"), b"old", "{line}");
        let status = folder.command(line).stdout(output()).stderr(output()).status().unwrap();
        assert_eq!(status.code(), Some(1), "{line}");
    }
}

#[test]
#[cfg(unix)]
fn a_closed_pipe_is_an_ordinary_error() {
    // A socket that is shut down acts as one, even while another test's child has its other end.
    assert_no_command_can_print(|| {
        let (socket, _) = std::os::unix::net::UnixStream::pair().unwrap();
        socket.shutdown(std::net::Shutdown::Write).unwrap();
        std::os::fd::OwnedFd::from(socket).into()
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_ordinary_error() {
    let full = || std::fs::File::options().write(true).open("/dev/full").unwrap().into();
    assert_no_command_can_print(full);
    let (folder, _) = printing_commands();
    for line in [
        "compile lit.frag.spv -t sm50 -o /dev/full",
        "compile lit.frag.spv -t sm50 -o old.bin --reflect /dev/full",
        "compile lit.frag.spv -t sm50 -o old.bin --depfile /dev/full",
        "asm x.s -t sm50 -o /dev/full",
        "run script -t sm50 --png /dev/full",
        "launch k.bin -t sm50 --block 1 --buffer x.bin=old.bin --buffer x.bin=/dev/full",
        "-s frag lit.frag.spv -o old.bin -r /dev/full",
        "-ps lit.frag.spv -o /dev/full",
    ] {
        folder.fails(line, 1, &["No space left"]);
        assert_eq!(folder.read("old.bin"), b"old", "{line}");
    }
}
