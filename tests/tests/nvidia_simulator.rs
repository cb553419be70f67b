//! The NVIDIA simulator on listings written by hand: what it computes, and what it refuses.

use std::mem::MaybeUninit;

use warpsmith::Target;
use warpsmith::internals::back::nvidia::encode::instruction_address;
use warpsmith::internals::reference::nvidia::simulate::{Grid, Launch, Limits};

/// Leaves the thread's number in R0, and the address of its word of the buffer in R6 and R7.
const PROLOGUE: &str = "S2R R0, SR_TID.X;
    ISCADD R6.CC, R0, c[0x0][0x140], 0x2;
    IADD.X R7, RZ, c[0x0][0x144];";

/// Gives a statement that has no control code one that is safe whatever follows.
fn timed(statement: &str, target: Target) -> String {
    const QUEUED: [&str; 5] = ["S2R ", "LD", "MUFU", "B2R", "ALD"];
    let statement = statement.trim().trim_end_matches(';');
    if statement.is_empty() || statement.ends_with(':') || statement.contains("stall=") {
        return format!("{statement}\n");
    }
    if target.name() == "sm20" {
        return format!("{statement};\n");
    }
    let barrier = match statement {
        _ if statement.starts_with("ST") => " rd=0",
        _ if QUEUED.iter().any(|mnemonic| statement.starts_with(mnemonic)) => " wr=0",
        _ => "",
    };
    format!("{statement}; stall=15 yield{barrier} wait=0\n")
}

/// Runs `body` in one block, and gives each thread's R2.
fn run_on(target: &str, threads: u32, body: &str) -> Result<Vec<u32>, String> {
    run_with_bank(target, threads, body, vec![1, 2, 3, 4, 5, 6])
}

/// The same, with these bytes in bank 2.
fn run_with_bank(
    target: &str,
    threads: u32,
    body: &str,
    bank: Vec<u8>,
) -> Result<Vec<u32>, String> {
    let target = Target::from_name(target).unwrap();
    let text = format!("{PROLOGUE}\n{body}\nST.E [R6], R2 | EXIT");
    let listing: String =
        text.split(['|', '\n']).map(|statement| timed(statement, target)).collect();
    let mut storage = vec![MaybeUninit::uninit(); 1 << 20];
    let launch = Launch {
        target,
        code: warpsmith::assemble(&listing, target, true, &mut storage).unwrap(),
        grid: Grid { blocks: [1; 3], step_limit: 10_000 },
        block: [threads, 1, 1],
        limits: Limits { registers: 8, local_bytes: 16, shared_bytes: 256, ..Limits::default() },
        banks: [(2, bank)].into(),
    };
    let mut buffers = [vec![0; 4 * threads as usize]];
    launch.run(&mut buffers).map_err(|trap| trap.to_string())?;
    Ok(buffers[0].as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

fn run(threads: u32, body: &str) -> Result<Vec<u32>, String> {
    run_on("sm53", threads, body)
}

fn float(body: &str) -> f32 {
    f32::from_bits(run(1, body).unwrap()[0])
}

#[test]
fn what_hardware_would_get_wrong_is_a_trap() {
    let cases = [
        ("MOV R8, RZ;", "R8 is past the 8 registers"),
        ("LDL.64 R3, [RZ];", "cannot start at R3"),
        ("LDL.64 R2, [0x4];", "8 bytes cannot be at 0x4"),
        ("LDL R2, [0x10];", "out of range of local memory"),
        ("STS [0x100], R0;", "out of range of shared memory"),
        ("LDG.E R2, [R6+0x100];", "out of range of global memory"),
        ("IADD R6, R6, 0x100 | IADD32I R6, R6, -0x200 | IADD R7, R7, 0x1;", "global memory"),
        ("MOV R2, c[0x3][0x0];", "bank 3 is not bound"),
        ("again: BRA again;", "runaway"),
        ("again: SSY again | BRA again;", "overflows its 16 entries"),
        ("BRK;", "no matching PBK"),
        ("BRA 0x1000;", "out of range of the code"),
        ("VABSDIFF4.SAT R2, R0, R0, R0;", "illegal-form"),
        ("KIL;", "only a fragment shader"),
        ("ALD R2, a[0x80];", "no attributes"),
        ("MOV R1, R0; stall=5\nMOV R2, R1; stall=6", "read-too-soon"),
        ("LDS R1, [RZ]; stall=15 wr=3\nMOV R2, R1; stall=6", "read-before-wait"),
        ("STS [RZ], R0; stall=2 rd=3\nMOV R0, RZ; stall=6", "source-overwritten"),
        (
            "ISETP.EQ.AND P0, PT, R0, RZ, PT | SSY end | @P0 SYNC | BAR.SYNC 0x0 | SYNC;\nend:",
            "reconverged",
        ),
        ("BAR.SYNC 0x1, 0x40;", "barrier 1 waits for ever"),
    ];
    for (body, cause) in cases {
        let trap = run(2, body).expect_err(body);
        assert!(trap.contains(cause), "{body}: {trap}");
    }
}

#[test]
fn a_trap_names_its_instruction() {
    assert!(run(1, "MOV R8, RZ;").unwrap_err().starts_with("at 0x0028: "));
}

#[test]
fn a_hazard_on_the_path_of_a_later_warp_is_found() {
    let body = "ISETP.GE.AND P0, PT, R0, 0x20, PT | MOV R2, RZ | @!P0 BRA end;
        MOV R1, R0; stall=1
        MOV R2, R1; stall=6
        end:";
    assert!(run(32, body).is_ok());
    assert!(run(33, body).unwrap_err().contains("read-too-soon"));
}

#[test]
fn undefined_storage_is_not_zero() {
    for body in ["", "LDL R2, [RZ];", "LDS R2, [RZ];"] {
        assert_ne!(run(1, body).unwrap(), [0], "{body}");
    }
}

#[test]
fn a_bank_reads_as_zero_past_its_end() {
    assert_eq!(run(3, "SHL R1, R0, 0x2 | LDC R2, c[0x2][R1];").unwrap(), [0x0403_0201, 0x0605, 0]);
}

#[test]
fn a_sine_needs_its_range_reduction() {
    let sine = 0.5f64.sin() as f32;
    assert_eq!(float("RRO.SINCOS R1, 0.5 | MUFU.SIN R2, R1;"), sine);
    assert_eq!(float("RRO.SINCOS R1, 0.5 | MUFU.SIN R2, -R1;"), -sine);
    assert!((float("MOV32I R1, 0x3f000000 | MUFU.SIN R2, R1;") - sine).abs() > 0.1);
    assert!((float("RRO.EX2 R1, 0.5 | MUFU.SIN R2, R1;") - sine).abs() > 0.1);
}

#[test]
fn lanes_leave_a_loop_one_by_one_and_meet_again() {
    let body = "MOV R1, RZ | MOV R3, RZ | PBK end;
        again: PCNT again | ISETP.GE.AND P0, PT, R1, R0, PT | @P0 BRK;
        IADD R1, R1, 0x1 | LOP.AND.NZ P1, RZ, R1, 0x1 | @P1 CONT;
        IADD R3, R3, R1 | CONT;
        end: VOTE.ANY R4, PT, PT | ISCADD R2, R4, R3, 0x8;";
    assert_eq!(run(5, body).unwrap(), [0x1f00, 0x1f00, 0x1f02, 0x1f02, 0x1f06]);
}

#[test]
fn a_barrier_counts_the_warps_that_are_left() {
    let body = "ISETP.GE.AND P0, PT, R0, 0x40, PT | @P0 EXIT;
        LOP.AND.NZ P1, RZ, R0, 0x3 | BAR.RED.POPC 0x0, 0x0, P1 | B2R.RESULT R2;";
    assert_eq!(run(96, body).unwrap(), [[48; 32], [48; 32], [0; 32]].concat());
}

#[test]
fn a_three_way_sum_can_carry_two() {
    let body = "MOV32I R1, 0xffffffff | IADD3 RZ.CC, R1, R1, R0 | IADD3.X R2, RZ, RZ, RZ;";
    assert_eq!(run(3, body).unwrap(), [1, 1, 2]);
}

#[test]
fn a_generic_address_reaches_shared_and_local_memory_through_their_windows() {
    for (store, window) in [("STS", "0x0"), ("STL", "0x4")] {
        let body = format!(
            "MOV R2, 0x2a | {store} [0x8], R2 | MOV R4, c[0x0][{window}] | MOV R5, RZ;
            LD.E R1, [R4+0x8] | LEA RZ.CC, R4, RZ | LEA.HI.X P0, RZ, R4, RZ, R5 | IADD R2, R1, RZ | @P0 IADD R2, R1, 0x100;"
        );
        assert_eq!(run(1, &body).unwrap(), [if store == "STL" { 0x12a } else { 0x2a }]);
    }
}

#[test]
fn one_lane_at_a_time_holds_a_lock() {
    let body = "STS [RZ], RZ | SSY end;
        again: LDSLK P0, R2, [RZ] | @P0 IADD R1, R2, 0x1 | @P0 STSUL [RZ], R1 | @!P0 BRA again;
        NOP.S;
        end:";
    assert_eq!(run_on("sm20", 4, body).unwrap(), [0, 1, 2, 3]);
    let trap = |body| run_on("sm20", 2, body).unwrap_err();
    assert!(trap("LDSLK P0, R2, [RZ] | STSUL [RZ], R2;").contains("lane 1 does not hold the lock"));
    assert!(trap("LDSLK P0, R2, [RZ];").contains("locked"));
}

#[test]
fn lanes_that_part_at_a_table_meet_again() {
    for (chip, join) in [("sm20", "NOP.S"), ("sm53", "SYNC")] {
        let address = |index| instruction_address(Target::from_name(chip).unwrap().isa(), index);
        let distance = |from, to| address(to).wrapping_sub(address(from) + 8);
        // The numbers count instructions, of which the prologue has three.
        let relative = [9, 8, 11, 9].map(|case| distance(7, case));
        let absolute = [9, 8, 11, 9].map(address);
        let others = [distance(5, 13), distance(13, 15), distance(14, 18)];
        for (branch, cases) in [
            ("NOP | BRX c[0x2][R1+0xc]", relative),
            ("LDC R1, c[0x2][R1+0xc] | BRX R1", relative),
            ("NOP | JMX c[0x2][R1+0xc]", absolute),
            ("LDC R1, c[0x2][R1+0xc] | JMX R1", absolute),
        ] {
            let body = format!(
                "MOV R2, RZ | SHL R1, R0, 0x2 | SSY c[0x2][0x0] | {branch}
                IADD R2, R2, 0x1 | IADD R2, R2, 0x10 | {join} | IADD R2, R2, 0x100 | {join}
                CAL c[0x2][0x4] | BRA c[0x2][0x8]
                VOTE.ANY R1, PT, PT | ISCADD R2, R1, R2, 0xc | RET"
            );
            let bank = others.iter().chain(&cases).flat_map(|word| word.to_le_bytes()).collect();
            let found = run_with_bank(chip, 4, &body, bank);
            assert_eq!(found, Ok(vec![0xf010, 0xf011, 0xf100, 0xf010]), "{chip}: {branch}");
        }
    }
}

#[test]
fn vector_video_operations_work_on_each_part() {
    let cases = [
        ("VADD4.UD.U8.U8.SAT R2, R3, R4, R5", 0x81ff_0582),
        ("VADD4.SAT R2, R3, -R4, R5", 0x80fd_0180),
        ("VADD4.AVRG.XW R2, R3, R4, R5", 0xc020_30c1),
        ("VADD2.ACC R2, -R3.01, R4.22, R5", 0x1020_3040 + 0x7f01 + 0x202 - 0x380 + 0x202),
        ("VABSDIFF4.U8.U8.ACC R2, R3.3201, 0x3, R5", 0x1020_3040 + 0xfc + 2 * 0x7d),
        ("VMNMX2.MX.Y R2, R3, R4, R5", 0x0102_3040),
        ("VSET4.GT R2, R3, R4, R5", 0x0000_0100),
        ("VSEL2.UD.U16.U16 R2, R3, R4.23, !PT", 0x0202_0102),
        ("VSHL4.UD.U8.SAT R2, R3, R4, R5", 0xffff_0cff),
        ("VSHR4.W R2, R3, 0x9, R5", 0xc0ff_01c0),
        ("VSHR2.UD.U16.SIMD_MIN R2, R3, 0x1, R5", 0x1020_01c0),
        ("VADD4.MIN.XY R2, R3, R4, R5", -126i32 as u32),
    ];
    for (line, expected) in cases {
        let body = format!(
            "MOV32I R3, 0x80ff0380 | MOV32I R4, 0x1020202 | MOV32I R5, 0x10203040 | {line}"
        );
        assert_eq!(run_on("sm20", 1, &body), Ok(vec![expected]), "{line}");
    }
}
