//! `--trace` on `launch` and `run`.

use std::collections::BTreeSet;
use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::{Folder, sample, text};

const LAUNCH: &str = "launch k.bin -t sm50 --buffer in=out";

/// With a kernel that doubles each word of `in`, which has three.
fn with_kernel() -> Folder {
    let folder = Folder::new();
    let kernel = "S2R R0, SR_TID.X; stall=2 wr=0
        ISCADD R2.CC, R0, c[0x0][0x140], 0x2; stall=6 wait=0
        IADD.X R3, RZ, c[0x0][0x144]; stall=6
        LDG.E R1, [R2]; stall=2 wr=0
        IADD R1, R1, R1; stall=6 wait=0
        STG.E [R2], R1; stall=2
        EXIT; stall=5";
    folder.write("k.s", kernel);
    folder.write("in", [1u32, 2, 3].map(u32::to_le_bytes).concat());
    folder.succeeds("asm k.s -t sm50 -o k.bin --pad");
    folder
}

fn lines(trace: &[u8]) -> Vec<Value> {
    text(trace).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_launch_traces_each_instruction_of_each_warp() {
    let folder = with_kernel();
    folder.succeeds(&format!("{LAUNCH} --block 2 --grid 2 --trace t"));
    let trace = lines(&folder.read("t"));
    assert_eq!(trace.len(), 14);
    let access = |lane, address| json!({"lane": lane, "slot": 0, "address": address, "bytes": 4});
    let load = json!({
        "stage": "compute", "warp": 1, "address": 0x28, "text": "LDG.E R1, [R2]",
        "active": "0x3", "executed": "0x3",
        "writes": [{"register": "R1", "values": [2, 4]}],
        "memory": {
            "space": "global", "kind": "load",
            "accesses": [access(0, "0x1ffffff00"), access(1, "0x1ffffff04")],
        },
    });
    assert_eq!(trace[10], load);
    assert_eq!(folder.read("out"), [4u32, 8, 3].map(u32::to_le_bytes).concat());
    let printed = folder.succeeds(&format!("{LAUNCH} --block 2 --grid 2 --trace -"));
    assert_eq!(printed.as_bytes(), folder.read("t"));
}

#[test]
fn a_trace_ends_with_the_instruction_that_trapped() {
    let folder = with_kernel();
    folder.finish(&format!("{LAUNCH} --block 4 --trace t"), 1);
    let trace = lines(&folder.read("t"));
    assert_eq!(trace.len(), 4);
    assert!(trace[3]["trap"].as_str().unwrap().contains("out of range"));
    assert_eq!(trace[3]["memory"]["accesses"][3]["address"], "0x1ffffff0c");
    assert!(!folder.path("out").exists());

    // One that never starts leaves the old trace.
    folder.fails(&format!("{LAUNCH} --block 9999 --trace t"), 1, &["block"]);
    assert_eq!(lines(&folder.read("t")), trace);
}

#[test]
fn a_trace_cannot_replace_another_file_of_the_command() {
    let folder = with_kernel();
    for (path, phrase) in [("in", "overwrite"), ("./k.bin", "overwrite"), ("out", "another output")]
    {
        folder.fails(&format!("{LAUNCH} --block 1 --trace {path}"), 2, &[phrase]);
    }
    folder.fails("launch k.bin -t sm50 --block 1 --buffer in=- --trace -", 2, &["another output"]);
}

#[test]
fn a_trace_that_cannot_be_written_is_an_ordinary_error() {
    let folder = with_kernel();
    folder.fails(&format!("{LAUNCH} --block 1 --trace no/t"), 1, &["no/t: cannot write"]);
    if cfg!(target_os = "linux") {
        folder.fails(&format!("{LAUNCH} --block 1 --trace /dev/full"), 1, &["cannot write"]);
    }
    let mut endless = folder.command(&format!("{LAUNCH} --block 1 --grid 16000000 --trace -"));
    let mut child = endless.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("cannot write to standard output"));
}

#[test]
fn a_script_traces_each_of_its_stages() {
    let folder = Folder::new();
    folder.write("s", fs::read(sample("scripts/sprites.vk_shader_test")).unwrap());
    for (target, extra) in [("sm53", None), ("r700", Some("copy"))] {
        let output = folder.finish(&format!("run s -t {target} --trace -"), 0);
        assert_eq!(text(&output.stderr), "pass\ts\n");
        let trace = lines(&output.stdout);
        let stages: BTreeSet<_> =
            trace.iter().map(|line| line["stage"].as_str().unwrap()).collect();
        assert_eq!(stages, ["vertex", "geometry", "fragment"].into_iter().chain(extra).collect());
    }
    folder.fails("run s -t ir --trace t", 2, &["-t ir"]);
    folder.fails("run s s -t sm53 --trace t", 2, &["one script"]);
    folder.fails("run s -t sm53 --trace s", 2, &["overwrite"]);
}
