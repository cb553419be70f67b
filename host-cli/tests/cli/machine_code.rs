//! `disasm`, `asm`, `check` and `launch`.

use crate::Folder;

#[test]
fn a_listing_assembles_to_the_code_that_it_came_from() {
    let folder = Folder::new();
    folder.succeeds("compile lit.frag.spv -t sm50 -o x.bin");
    folder.succeeds("check x.bin -t sm50");
    let listing = folder.succeeds("disasm x.bin -t sm50");
    folder.write("x.s", format!("\u{feff}{}", listing.replace('\n', "\r\n")));
    folder.succeeds("asm x.s -t sm50 -o y.bin");
    assert_eq!(folder.read("y.bin"), folder.read("x.bin"));
}

#[test]
fn illegal_code_is_assembled_only_on_request() {
    let folder = Folder::new();
    folder.write("x.s", "SYNC; stall=5\nEXIT; stall=5\n");
    folder.fails("asm x.s -t sm50 -o x.bin", 1, &["0008"]);
    folder.succeeds("asm x.s -t sm50 -o x.bin --no-check");
    folder.fails("check x.bin -t sm50", 1, &["x.bin: ", "0008"]);
}

#[test]
fn an_error_in_a_listing_shows_its_line() {
    let folder = Folder::new();
    folder.write("x.s", "NOP;\nFROB R0;\n");
    folder.fails("asm x.s -t sm50 -o x.bin", 1, &["x.s:2:", "FROB R0;"]);
}

#[test]
fn a_kernel_reads_and_writes_files() {
    let folder = Folder::new();
    let kernel = "S2R R0, SR_TID.X; stall=2 wr=0
        ISCADD R2.CC, R0, c[0x0][0x140], 0x2; stall=6 wait=0
        IADD.X R3, RZ, c[0x0][0x144]; stall=6
        LDG.E R1, [R2]; stall=2 wr=0
        IADD R1, R1, c[0x2][0x0]; stall=6 wait=0
        STG.E [R2], R1; stall=2
        EXIT; stall=5";
    folder.write("k.s", kernel);
    folder.write("in", [1u32, 2, 3].map(u32::to_le_bytes).concat());
    folder.write("bank", 10u32.to_le_bytes());
    folder.succeeds("asm k.s -t sm50 -o k.bin --pad");
    let launch = "launch k.bin -t sm50 --buffer in=out --bank 2=bank --block";
    folder.fails(&format!("{launch} 3 --registers 2"), 1, &["k.bin"]);
    folder.fails(&format!("{launch} 4"), 1, &["out of range"]);
    folder.succeeds(&format!("{launch} 3,1,1"));
    assert_eq!(folder.read("out"), [11u32, 12, 13].map(u32::to_le_bytes).concat());
}
