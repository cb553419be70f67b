//! The TeraScale simulator on small listings.

use warpsmith::internals::reference::terascale::{Code, Kernel, launch};
use warpsmith::internals::reference::world::{Cause, Trap};
use warpsmith_tests::terascale::{code, findings, target};

/// Runs a listing, then stores each thread's `R2.x`. The buffer starts at byte 256, all zero.
fn run_with(chip: &str, threads: u32, listing: &str, mut kernel: Kernel) -> Result<Vec<u32>, Trap> {
    let store = "ALU; 0 x: ADD_INT R1.x, R0.x, L.x; LITERALS 64
        MEM_RAT STORE_TYPED, WRITE_IND, RAT0, R2.x___ INDEX(R1)";
    let end = if chip == "cayman" { "; CF_END" } else { " END_OF_PROGRAM" };
    let bytes = code(&format!("{listing}; {store}{end}"), chip);
    (kernel.grid, kernel.block) = ([1; 3], [threads, 1, 1]);
    kernel.buffers = vec![vec![0; 4 * threads as usize]];
    launch(Code::new(&bytes, target(chip)).unwrap(), &mut kernel)?;
    Ok(kernel.buffers[0].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

fn run(chip: &str, threads: u32, listing: &str) -> Result<Vec<u32>, Trap> {
    let kernel = Kernel {
        registers: Some(8),
        stack_size: Some(2),
        shared_bytes: 256,
        local_bytes: 32,
        step_limit: Some(10_000),
        ..Kernel::default()
    };
    run_with(chip, threads, listing, kernel)
}

#[track_caller]
fn assert_traps(listing: &str, text: &str) {
    let trap = run("cypress", 4, listing).unwrap_err().to_string();
    assert!(trap.contains(text), "{trap}");
}

/// One operation on two literals.
fn compute(op: &str, a: f32, b: f32) -> u32 {
    let listing =
        format!("ALU; 0 x: {op} R2.x, L.x, L.y; LITERALS {}, {}", a.to_bits(), b.to_bits());
    run("cypress", 1, &listing).unwrap()[0]
}

#[test]
fn lanes_leave_a_loop_apart_and_meet_after_it() {
    // Adds the odd numbers up to the thread's own, and 100 for each even one.
    let listing = "
        ALU; 0 x: MOV R2.x, 0.0; y: MOV R2.y, 0.0
        LOOP_START_DX10 ADDR(out); again:
        ALU_PUSH_BEFORE
            0 x: PRED_SETGE_INT ____.x, R2.y, R0.x UPDATE_EXEC_MASK; y: ADD_INT R2.y, R2.y, 1
        JUMP ADDR(stay) POP_CNT(1); LOOP_BREAK ADDR(repeat); POP ADDR(stay) POP_CNT(1); stay:
        ALU_PUSH_BEFORE
            0 x: AND_INT ____.x, R2.y, 1
            1 x: PRED_SETE_INT ____.x, PV.x, 0.0 UPDATE_EXEC_MASK
        JUMP ADDR(else)
        ALU; 0 x: ADD_INT R2.x, R2.x, L.x; LITERALS 99
        else:; ELSE ADDR(even) POP_CNT(1)
        ALU; 0 x: ADD_INT R2.x, R2.x, R2.y
        LOOP_CONTINUE ADDR(repeat); POP ADDR(even) POP_CNT(1); even:
        ALU; 0 x: ADD_INT R2.x, R2.x, 1
        repeat:; LOOP_END ADDR(again); out:";
    for chip in ["cypress", "cayman"] {
        assert_eq!(run(chip, 6, listing).unwrap(), [0, 1, 101, 104, 204, 209]);
    }
}

#[test]
fn a_barrier_holds_a_wavefront_until_the_others_have_written() {
    let listing = "ALU
        0 x: LSHL_INT R3.x, R0.x, L.x; LITERALS 2
        1 x: LDS_WRITE ____.x, R3.x, R0.x
        2 x: GROUP_BARRIER ____.x
        3 x: SUB_INT ____.x, L.x, R3.x; LITERALS 252
        4 x: LDS_READ_RET ____.x, PV.x
        5 x: MOV R2.x, LDS_OQ_A_POP";
    let reversed: Vec<u32> = (0..64).rev().collect();
    assert_eq!(run("cedar", 64, listing).unwrap(), reversed);
    assert_ne!(run("cedar", 64, &listing.replace("GROUP_BARRIER", "NOP")).unwrap(), reversed);
}

/// The programs are Mesa's, from `tests/mesa/counters.comp`.
#[test]
fn atomic_counters_are_append_counters_on_evergreen_and_memory_on_cayman() {
    let bytes = |words: &[u32]| words.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let programs: [(_, &[u8], _); 2] = [
        ("cypress", include_bytes!("../mesa/counters.cypress.bin"), 1),
        ("cayman", include_bytes!("../mesa/counters.cayman.bin"), 0),
    ];
    for (chip, program, slot) in programs {
        assert_eq!(findings(program, target(chip), Default::default()), []);
        let (grid, block, buffers) = ([1; 3], [4, 1, 1], vec![vec![0; 16]]);
        let mut kernel = Kernel { grid, block, buffers, ..Kernel::default() };
        kernel.gds[slot] = bytes(&[10, 1, 9, 7, 6, 0, 0, 3]);
        launch(Code::new(program, target(chip)).unwrap(), &mut kernel).unwrap();
        assert_eq!(kernel.gds[slot], bytes(&[14, 27, 5, 9, 3, 4, 15, 3]), "{chip}");
        let returned = [[10, 1, 8, 6, 0], [11, 6, 7, 0, 1], [12, 12, 6, 1, 2], [13, 19, 5, 2, 3]];
        let packed = returned
            .map(|[a, b, c, d, e]| a + (b << 4) + (c << 10) + (d << 16) + (e << 20) + (3 << 24));
        assert_eq!(kernel.buffers[0], bytes(&packed), "{chip}");
    }
}

#[test]
fn the_global_data_share_gives_pairs_and_broadcasts() {
    let run = |operations: &str| {
        let gds = [(1..=16).collect(), vec![], vec![0; 4]];
        let listing = format!(
            "ALU; 0 x: LSHL_INT R3.x, R0.x, L.x; y: MOV R3.y, L.y; z: MOV R3.z, L.z; LITERALS 2, 12, 5
            GDS; {operations}"
        );
        run_with("cayman", 2, &listing, Kernel { gds, ..Kernel::default() })
    };
    assert_eq!(run("GDS_READ2_RET R2.y___, R3.xy0").unwrap(), [0x100f_0e0d; 2]);
    assert_eq!(run("GDS_UBYTE_READ_RET R2.x___, R3.x00").unwrap(), [1, 5]);
    assert_eq!(run("GDS_READWRITE_RET R2.x___, R3.yyz").unwrap(), [0x100f_0e0d, 5]);
    assert_eq!(run("GDS_XCHG_RET R2.x___, R3.0z0").unwrap(), [0x0403_0201, 5]);
    assert_eq!(run("GDS_XCHG_RET R2.x___, R3.0z0 BCAST_FIRST").unwrap(), [0x0403_0201; 2]);
    assert!(run("GDS_READ_RET R2.x___, R3.z00").unwrap_err().to_string().contains("aligned"));
    let counter = run("GDS_READ_RET R2.x___, R3.000 ALLOC_CONSUME");
    assert!(counter.unwrap_err().to_string().contains("the GDS"));
}

#[test]
fn a_group_reads_before_it_writes_and_obeys_the_predicate() {
    let listing = "ALU
        0 x: MOV R2.x, L.x; y: MOV R2.y, L.y; z: PRED_SETE_INT ____.z, R0.x, 1 UPDATE_PRED
          LITERALS 5, 7
        1 x: MOV R2.x, R2.y PRED_SEL_ONE; y: MOV R2.y, R2.x PRED_SEL_ONE
        2 x: SUB_INT R2.x, R2.x, R2.y";
    assert_eq!(run("cypress", 2, listing).unwrap(), [-2i32 as u32, 2]);
}

#[test]
fn floats_flush_and_only_the_ieee_product_of_zero_and_infinity_is_nan() {
    assert_eq!(compute("MUL", 0.0, f32::INFINITY), 0);
    assert!(f32::from_bits(compute("MUL_IEEE", 0.0, f32::INFINITY)).is_nan());
    assert_eq!(compute("ADD", 1e-40, 0.0), 0);
    assert_eq!(compute("MOV", 1e-40, 0.0), 1e-40f32.to_bits());
    assert_eq!(compute("MAX_DX10", 3.0, f32::NAN), 3f32.to_bits());
    assert_eq!(compute("ADD/2", 3.0, 4.0), 3.5f32.to_bits());
    assert_eq!(compute("SIN", 0.25, 0.0), 1f32.to_bits());
    assert_eq!([compute("FLT_TO_INT", 2.7, 0.0), compute("FLT_TO_UINT", 2.7, 0.0)], [3, 2]);
}

#[test]
fn doubles_take_high_words_first_and_give_low_words_first() {
    let third = (1.0f64 / 3.0).to_bits();
    let literals = format!("LITERALS {}, {}", third as u32, third >> 32);
    let listing = format!("ALU; 0 x: ADD_64 R2.x, L.y, L.y; y: ADD_64 R2.y, L.x, L.x; {literals}");
    assert_eq!(run("cayman", 1, &listing).unwrap(), [(2.0f64 / 3.0).to_bits() as u32]);
}

#[test]
fn what_is_undefined_holds_poison() {
    for listing in [
        "NOP",
        "ALU; 0 x: MOV R124.x, 1; ALU; 1 x: MOV R2.x, R124.x",
        "ALU; 0 x: MOV R3.x, 1; ALU; 1 x: MOV R2.x, PV.x",
        "TEX; READ_SCRATCH R2.x___, R0.x ELEM_SIZE(4)",
    ] {
        assert_eq!(run("cypress", 1, listing).unwrap(), [0xdead_beef], "{listing}");
    }
}

#[test]
fn what_would_go_wrong_silently_traps() {
    assert_traps("ALU; 0 x: MOV R8.x, 1", "declared registers");
    assert_traps("ALU; 0 x: MOVA_INT ____.x, R0.x; 1 x: MOV R5[REL].x, 1", "declared registers");
    assert_traps("ALU; 0 x: MOV R2.x, R1[REL].x", "AR is not loaded");
    assert_traps("LOOP_START_DX10; LOOP_START_DX10; PUSH", "declared stack size");
    assert_traps("POP POP_CNT(1)", "no push");
    assert_traps("PUSH", "stack in use");
    assert_traps("ALU; 0 x: LDS_WRITE ____.x, L.x, 1; LITERALS 256", "the LDS");
    assert_traps("ALU; 0 x: MOV R2.x, LDS_OQ_A_POP", "queue is empty");
    assert_traps("ALU KCACHE0(CB0:0-15); 0 x: MOV R2.x, KC0[16].x", "locked constants");
    assert_traps("TEX; VFETCH R2.x___, R0.y, b1 OFFSET(512) FORMAT(32)", "the buffer");
    assert_traps("MEM_SCRATCH WRITE, 2, R0.xyzw ELEM_SIZE(4)", "scratch memory");
    let endless = run("cypress", 1, "LOOP_START_DX10 ADDR(2); LOOP_END ADDR(1)");
    assert_eq!(endless.unwrap_err().cause, Cause::Runaway);
}

#[test]
fn a_write_is_read_back_only_after_its_acknowledgement() {
    let listing = "MEM_SCRATCH WRITE_ACK, 1, R0.x___ ELEM_SIZE(4); WAIT_ACK
        TEX; READ_SCRATCH R2.x___, R0.x BASE(1) ELEM_SIZE(4)";
    assert_eq!(run("cypress", 3, listing).unwrap(), [0, 1, 2]);
    assert_traps(&listing.replace("WAIT_ACK", "NOP"), "acknowledged");
    assert_traps(&listing.replace("WRITE_ACK", "WRITE"), "acknowledged");
}
