//! Where outputs go: through links, into streams, and never over a source.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::{Folder, fragment_shader, text};

#[test]
fn an_output_is_replaced_through_its_link_and_keeps_its_mode() {
    let folder = Folder::new();
    folder.write("real.bin", "old");
    fs::set_permissions(folder.path("real.bin"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.bin", folder.path("link.bin")).unwrap();
    folder.succeeds("compile lit.frag.spv -t sm50 -o link.bin");
    assert_ne!(folder.read("real.bin"), b"old");
    assert_eq!(folder.path("real.bin").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn links_to_a_file_that_does_not_exist_yet_are_followed() {
    let folder = Folder::new();
    folder.succeeds("compile lit.frag.spv -t sm50 --out-dir assets");
    symlink("assets/second.bin", folder.path("first.bin")).unwrap();
    symlink("../assets/real.bin", folder.path("assets/second.bin")).unwrap();
    let twice = "compile lit.frag.spv -t sm50 -o first.bin --reflect assets/real.bin";
    folder.fails(twice, 2, &["would both write"]);
    folder.succeeds("compile lit.frag.spv -t sm50 -o first.bin");
    assert_eq!(folder.read("assets/real.bin"), folder.read("assets/lit.frag.bin"));
    for (link, linked) in [("circle.bin", "circle.bin"), ("lost.bin", "nowhere/x.bin")] {
        symlink(linked, folder.path(link)).unwrap();
        folder.fails(&format!("compile lit.frag.spv -t sm50 -o {link}"), 1, &[link]);
    }
    for link in ["first.bin", "assets/second.bin", "circle.bin", "lost.bin"] {
        assert!(folder.path(link).is_symlink(), "{link}");
    }
}

#[test]
fn a_descriptor_is_written_where_it_stands() {
    let folder = Folder::new();
    let line = "compile lit.frag.spv -t sm50 --emit asm -o";
    let listing = folder.succeeds(&format!("{line} -"));
    symlink("/dev/stdout", folder.path("link")).unwrap();
    for output in ["/dev/stdout >>", "link >>", "/dev/stderr 2>>", "/dev/fd/5 5>>"] {
        folder.write("log", "earlier\n");
        let script = format!("\"$0\" {line} {output}log");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_host-cli")]).current_dir(folder.path(""));
        assert!(shell.status().unwrap().success());
        assert_eq!(text(&folder.read("log")), format!("earlier\n{listing}"), "{output}");
    }
}

#[test]
fn nothing_goes_to_a_stream_if_a_file_cannot_be_written() {
    let line = "compile lit.frag.spv -t sm50 -o - --reflect nowhere/x.json";
    assert_eq!(Folder::new().finish(line, 1).stdout, b"");
}

#[test]
fn a_run_that_is_ended_while_it_waits_leaves_nothing() {
    let folder = Folder::new();
    let pipes = ["first", "second"].map(|name| folder.path(name));
    assert!(Command::new("mkfifo").args(&pipes).status().unwrap().success());
    let files = folder.file_count();
    let line = "compile lit.frag.spv -t sm50 -o x.bin --reflect first --depfile second";
    let mut child = folder.command(line).spawn().unwrap();
    assert!(text(&folder.read("first")).contains("programs"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(folder.file_count(), files);
}

#[test]
fn no_output_replaces_an_include() {
    const HEADER: &str = "const vec4 sky = vec4(0.5);\n";
    let folder = Folder::new();
    let shader = fragment_shader("#include \"sky.h\"", "a = sky;");
    folder.write("sky.h", "#include \"lit.frag.h\"\n");
    folder.write("lit.frag.h", HEADER);
    folder.write("x.frag", &shader);
    let shaders = format!("[vertex shader passthrough]\n[fragment shader]\n{shader}");
    folder.write("script", format!("{shaders}\n[test]\ndraw rect -1 -1 2 2\n"));
    symlink("lit.frag.h", folder.path("link")).unwrap();
    for line in [
        "compile x.frag -o lit.frag.h",
        "compile x.frag -o link",
        "compile x.frag -o x.bin --reflect lit.frag.h",
        "compile x.frag -o x.bin --depfile ./lit.frag.h",
        "compile lit.frag.spv x.frag --emit c --out-dir .",
    ] {
        folder.fails(&format!("{line} -t sm50"), 2, &["lit.frag.h", "would overwrite"]);
    }
    for flag in ["--png", "--trace"] {
        folder.fails(&format!("run script -t sm50 {flag} link"), 1, &["would overwrite"]);
    }
    assert_eq!(text(&folder.read("lit.frag.h")), HEADER);
}

#[test]
fn no_buffer_replaces_a_kernel_or_another_buffer() {
    let folder = Folder::new();
    folder.write("x.s", "EXIT; stall=15");
    folder.succeeds("asm x.s -t sm50 --pad -o x.bin");
    let launch = "launch x.bin -t sm50 --block 1";
    folder.fails(&format!("{launch} --buffer x.s=x.bin"), 2, &["would overwrite"]);
    folder.fails(&format!("{launch} --buffer x.s=y --buffer x.s=y"), 2, &["would both write"]);
    folder.succeeds(&format!("{launch} --buffer x.s=x.s"));
}
