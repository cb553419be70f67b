//! The results that a Switch gives, or that ptxas counts on, where a plain reading would give others.

use std::mem::MaybeUninit;

use warpsmith::Target;
use warpsmith::internals::reference::nvidia::simulate::{Grid, Launch, Limits};

/// Runs `body`, whose statements end in `;`, with `inputs` in bank 2 and from R3 on. Gives R2, and
/// the word at R0, which starts as R3.
fn run(body: &str, inputs: &[u32]) -> Result<[u32; 2], String> {
    let moves: String =
        inputs.iter().zip(3..).map(|(bits, r)| format!("MOV32I R{r}, {bits:#x};")).collect();
    let listing = format!(
        "MOV R0, c[0x0][0x140]; MOV R1, c[0x0][0x144]; MOV32I R2, 0xaaaabbbb; {moves}
         STG.E [R0], R3; {body}; STG.E [R0+0x8], R2; EXIT"
    );
    let (target, mut storage) =
        (Target::from_name("sm53").unwrap(), vec![MaybeUninit::uninit(); 1 << 20]);
    let launch = Launch {
        target,
        code: warpsmith::assemble(&listing.replace(';', "\n"), target, true, &mut storage)
            .unwrap_or_else(|error| panic!("{body}: {error}")),
        grid: Grid { blocks: [1; 3], step_limit: 100 },
        block: [1; 3],
        limits: Limits { registers: 16, shared_bytes: 8, ..Limits::default() },
        banks: [(2, inputs.iter().flat_map(|word| word.to_le_bytes()).collect())].into(),
    };
    let mut buffers = [vec![0; 12]];
    launch.run(&mut buffers).map_err(|trap| trap.to_string())?;
    Ok([2, 0].map(|word| u32::from_le_bytes(buffers[0].as_chunks().0[word])))
}

#[track_caller]
fn assert_gives(cases: &[(&str, &[u32], u32)]) {
    for &(body, inputs, expected) in cases {
        let [found, _] = run(body, inputs).unwrap();
        assert_eq!(found, expected, "{body} of {inputs:x?} gave {found:#x}");
    }
}

#[test]
fn halves_are_swizzled_and_merged() {
    // 1.5 and 2.5, then 8 and -0.25, then the single 6.
    let inputs = &[0x3e00_4100, 0x4800_b400, 0x40c0_0000];
    assert_gives(&[
        ("HADD2 R2, R3, R4", inputs, 0x48c0_4080),
        ("HADD2 R2, -R3.H0_H0, |R4.H1_H0|", inputs, 0x4580_c080),
        ("HADD2 R2, R3.H1_H1, R5.F32", inputs, 0x4780_4780),
        ("HADD2 R2, R3, -c[0x2][0x8]", inputs, 0xc480_c300),
        ("HADD2.F32 R2, R3, R4", inputs, 2.25f32.to_bits()),
        ("HADD2.MRG_H0 R2, R3, R4", inputs, 0xaaaa_4080),
        ("HMUL2.MRG_H1 R2, R3, R4", inputs, 0x4a00_bbbb),
        ("HMUL2.SAT R2, R3, R4", inputs, 0x3c00_0000),
        ("HMUL2 R2, -R3, 2, -4", inputs, 0xc200_4900),
        ("HFMA2 R2, R3, -R4, c[0x2][0x8]", inputs, 0xc600_46a0),
        ("HFMA2.MRG_H0 R2, R3, R4, R5.F32", inputs, 0xaaaa_4560),
        ("MOV R2, R4; HFMA2_32I R2, R3, 2, 4, -R2", inputs, 0xc500_4920),
        ("HADD2_32I R2, RZ, 0.1, 65504", inputs, 0x2e66_7bff),
    ]);
}

#[test]
fn halves_round_once_and_flush_when_asked() {
    assert_gives(&[
        // Ties go to even, either way.
        ("HADD2 R2, R3, R4", &[0x6800_6801, 0x3c00_3c00], 0x6800_6802),
        // The product is a tie, which the least denormal breaks.
        ("HFMA2 R2, R3, R4, R5", &[0x3e00_3e00, 0x3c03_3c03, 0x0001_8001], 0x3e05_3e04),
        ("HMUL2 R2, R3, R4", &[0x0400_7bff, 0xb800_4000], 0x8200_7c00),
        ("HMUL2.FTZ R2, R3, R4", &[0x0400_0200, 0xb800_4400], 0x8000_0000),
        ("HMUL2.FTZ R2, R3, R4", &[0x7c00_fe01, 0], 0x7fff_7fff),
        ("HMUL2.FMZ R2, R3, R4", &[0x7c00_fe01, 0], 0),
        ("HADD2.SAT R2, R3, RZ", &[0x7e00_7c00], 0x0000_3c00),
    ]);
}

#[test]
fn each_half_is_compared() {
    // NaN and 1, against 2 and 2.
    let inputs = &[0x7e00_3c00, 0x4000_4000];
    assert_gives(&[
        ("HSET2.LT.AND R2, R3, R4, PT", inputs, 0x0000_ffff),
        ("HSET2.BF.GTU.AND R2, R3, R4, PT", inputs, 0x3c00_0000),
        ("HSET2.LT.XOR R2, R3.H0_H0, 0.5, 3, PT", inputs, 0xffff_0000),
        ("HSETP2.LT.AND P0, P1, R3, R4, PT; P2R R2, PR, RZ, 0x3", inputs, 0b01),
        ("HSETP2.LT.H_AND.AND P0, P1, R3, R4, PT; P2R R2, PR, RZ, 0x3", inputs, 0b10),
        ("HSETP2.LTU.H_AND.AND P0, P1, R3, R4, PT; P2R R2, PR, RZ, 0x3", inputs, 0b01),
    ]);
}

#[test]
fn only_the_flags_in_the_mask_move() {
    let inputs = &[0x00d5_0a00, 0x0f];
    assert_gives(&[
        ("R2P PR, R3.B2, 0xff; P2R R2, PR, R2, 0xff", inputs, 0xaaaa_bb55),
        ("R2P PR, R3.B2, 0xff; R2P PR, R3.B1, R4; P2R.B3 R2, PR, R2, 0x3c", inputs, 0x9aaa_bbbb),
        ("R2P PR, R3.B1, 0x2; SEL R2, R4, RZ, P1", inputs, 0x0f),
        ("R2P CC, R3.B2, c[0x2][0x4]; IADD.X R2, RZ, R4", inputs, 0x10),
        ("IADD RZ.CC, R4, -0xf; P2R.B1 R2, CC, RZ, 0xff", inputs, 0x0500),
    ]);
}

#[test]
fn conditions_hold_for_flags_that_no_subtraction_leaves() {
    let (zero, sign, overflow) = (1, 2, 8);
    for (condition, flags, holds) in [
        ("LT", zero | overflow, true),
        ("LE", sign | overflow, false),
        ("GE", zero | overflow, false),
        ("GEU", zero | sign | overflow, false),
        ("RLE", sign | overflow, true),
        ("RGT", overflow, true),
    ] {
        let body = format!("R2P CC, R3, 0xf; CSET.{condition}.AND R2, CC, PT");
        assert_gives(&[(&body, &[flags], if holds { u32::MAX } else { 0 })]);
    }
}

#[test]
fn integer_operations_at_their_edges() {
    let after_zero = |compare| format!("IADD RZ.CC, RZ, RZ; ISET.{compare}.X.AND R2, R3, R4, PT");
    assert_gives(&[
        (&after_zero("EQ"), &[10, 9], u32::MAX),
        (&after_zero("GT"), &[10, 9], 0),
        (&after_zero("LT"), &[9, 9], u32::MAX),
        ("PSETP.AND.OR P0, P1, PT, !PT, !PT; P2R R2, PR, RZ, 0x3", &[0], 0),
        ("IADD3 RZ.CC, R3, R4, RZ; P2R R2, CC, RZ, 0xf", &[u32::MAX, 5], 0b1000),
        ("IADD3 RZ.CC, RZ, R3, R4; P2R R2, CC, RZ, 0xf", &[u32::MAX, 5], 0b0100),
        ("VMNMX.U32.U32.MX.MIN R2, R3, R4, R5", &[0xf000_0000, 1, 7], 0xf000_0000),
        ("VSETP.LT.S8.U16.AND P0, P1, R3.B1, R4.H1, PT; P2R R2, PR, RZ, 0x3", &[0x8000, 0], 0b01),
        ("VSET.GT.U8.U8.ACC R2, R3.B1, R4, R5", &[0x8000, 0x7f, 40], 41),
    ]);
}

#[test]
fn ptxas_signed_multiply_high_is_right() {
    let body = "XMAD R6, R3, R4, RZ; XMAD.U16.S16 R7, R3, R4.H1, RZ;
        XMAD.S16.S16.CSFU R8, R3.H1, R4.H1, RZ; XMAD.S16.U16.CHI R6, R3.H1, R4, R6;
        IADD3.RS R2, R6, R7, R8";
    let factors = [0, 5, -5, 0x7_0000, -0x7_0000, 0x1234_5678, -0x1234_5678, i32::MIN];
    for (a, b) in factors.into_iter().flat_map(|a| factors.map(|b| (a, b))) {
        let high = (i64::from(a) * i64::from(b)) >> 32;
        assert_gives(&[(body, &[a as u32, b as u32], high as u32)]);
    }
}

#[test]
fn conversions_at_their_edges() {
    assert_gives(&[
        ("I2F.F32.S8 R2, |R3.B1|", &[0x8000], (-128f32).to_bits()),
        ("I2F.F32.S32 R2, -R3", &[0x8000_0000], (i32::MIN as f32).to_bits()),
        ("I2I.S32.S16 R2, -R3", &[0x8000], 0xffff_8000),
        ("I2F.F32.U8 R2, -R3", &[0x80], (-128f32).to_bits()),
        ("I2F.F32.S64 R2, 0x5", &[0], ((5u64 << 32) as f32).to_bits()),
        ("F2F.FTZ.F64.F32 R4, R3; MOV R2, R5", &[1], 0x36a0_0000),
        ("F2I.S16.F64 R2, R4", &[0, 0, 0x7ff8_0000], 0),
        ("DADD R4, RZ, c[0x2][0x4]; IADD R2, R4, R5", &[0x1111, 0x4014_0000], 0x4014_0000),
        ("RRO.SINCOS R2, R3; MUFU.COS R2, R2", &[std::f32::consts::FRAC_PI_2.to_bits()], 0),
    ]);
}

#[test]
fn some_atomics_change_nothing() {
    let memory_after = |atomic: &str| {
        let [old, new] =
            run(&format!("ATOM.E.{atomic} R2, [R0], R4"), &[0x4200_3c00, 0x4400_b800, 0]).unwrap();
        assert_eq!(old, 0x4200_3c00, "{atomic}");
        new
    };
    for inert in ["INC.S32", "DEC.U64", "ADD.S64", "XOR.S64", "MAX.F32.FTZ.RN"] {
        assert_eq!(memory_after(inert), 0x4200_3c00, "{inert}");
    }
    assert_eq!(memory_after("INC"), 0x4200_3c01);
    assert_eq!(memory_after("MAX.S64"), 0x4400_b800);
    assert_eq!(memory_after("ADD.F16x2.RN"), 0x4700_3800);
    assert_eq!(memory_after("MIN.F16x2.FTZ.RN"), 0x4200_b800);
    assert!(run("ATOMS.ADD.U64 R2, [RZ], R4", &[0; 3]).unwrap_err().contains("no atomic Add"));
}
