//! The rules about program headers, fetches and emulators each catch what they are for.

use std::mem::MaybeUninit;

use warpsmith::internals::harness::driver::simulator;
use warpsmith::internals::interface::{Modes, Units, Usage};
use warpsmith::internals::reference::world::{Device, Draw, Vertex};
use warpsmith::{Abi, Finding, Limits, Program, Stage, Target};

/// `|` parts the lines. The assembler works out the control codes.
fn assemble(target: Target, lines: &str) -> Vec<u8> {
    let mut storage = vec![MaybeUninit::uninit(); 1 << 18];
    let listing = format!("{lines}|EXIT").replace('|', "\n");
    let code = warpsmith::assemble(&listing, target, true, &mut storage);
    code.unwrap_or_else(|error| panic!("{error} in\n{listing}")).to_vec()
}

fn findings(target: &str, lines: &str, limits: Limits) -> Vec<Finding> {
    let (target, mut found) = (Target::from_name(target).unwrap(), Vec::new());
    let (code, mut storage) = (assemble(target, lines), vec![MaybeUninit::uninit(); 1 << 22]);
    let failures = warpsmith::check(&code, target, limits, &mut storage, |it| found.push(it));
    assert_eq!(failures, Ok(found.iter().filter(|it| !it.is_note).count()));
    found
}

fn rules(target: &str, lines: &str, limits: Limits) -> Vec<&'static str> {
    findings(target, lines, limits).iter().map(|finding| finding.rule).collect()
}

const VERTEX: &[usize] = &[10];
const TESS_CONTROL: &[usize] = &[11];
const PIXEL: &[usize] = &[10, 12];
const MEMORY: usize = 26;

/// A rule, code, the set bits of a header that breaks the rule, and one more that mends it.
#[rustfmt::skip]
const HEADERS: &[(&str, &str, &[&[usize]], usize)] = &[
    ("header-memory", "LDG.E R0, [R2]", &[VERTEX], MEMORY),
    ("header-memory", "STL [RZ], R0", &[VERTEX], MEMORY),
    ("header-memory", "SULD.P.2D.R.IGN R0, [R2], 0x1", &[VERTEX], MEMORY),
    ("header-stores", "STG.E [R2], R0", &[VERTEX, &[MEMORY]], 16),
    ("header-stores", "RED.E.ADD [R2], R0", &[VERTEX, &[MEMORY]], 16),
    ("header-doubles", "DADD R0, R2, R2", &[VERTEX], 27),
    ("header-doubles", "I2F.F32.S64 R0, R2", &[VERTEX], 27),
    ("header-kill", "@P0 KIL", &[PIXEL], 15),
    ("header-attribute", "ALD.64 R0, a[0x80]", &[VERTEX, &[192]], 193),
    ("header-attribute", "AST a[0x70], R0", &[VERTEX, &[188]], 428),
    ("header-attribute", "ALD.O R0, a[0x80], R1", &[TESS_CONTROL, &[432]], 157),
    ("header-attribute", "AST.P a[0x10], R0", &[TESS_CONTROL, &[58]], 57),
    ("header-attribute", "IPA.PASS R0, a[0x84]", &[PIXEL, &[193]], 195),
    ("header-attribute", "IPA.PASS R0, a[0x7c]", &[PIXEL], 191),
];

fn with_header(bits: impl IntoIterator<Item = usize>) -> Limits {
    let (mut limits, mut header) = (Limits::new(4, 0), [0; 80]);
    bits.into_iter().for_each(|bit| header[bit / 8] |= 1 << (bit % 8));
    limits.header = Some(header);
    limits
}

#[test]
fn a_header_must_declare_what_the_code_does() {
    for &(rule, line, bits, mending) in HEADERS {
        assert_eq!(rules("sm53", line, with_header(bits.concat())), [rule], "{line}");
        let mended = with_header(bits.concat().into_iter().chain([mending]));
        assert_eq!(rules("sm53", line, mended), [""; 0], "{line}");
    }
}

#[test]
fn results_and_local_memory_must_fit() {
    const TARGET_0: usize = 576;
    const DEPTH: usize = 609;
    let mut limits = with_header([PIXEL, &[TARGET_0, DEPTH]].concat());
    limits.registers = Some(5);
    assert_eq!(rules("sm53", "NOP", limits), ["header-results"]);
    assert_eq!(rules("sm20", "NOP", limits), [""; 0]);

    let mut limits = Limits::default();
    limits.local_bytes = Some(16);
    assert_eq!(rules("sm53", "STL.64 [RZ+0x8], R0|LDL R0, [R1+0x40]", limits), [""; 0]);
    assert_eq!(rules("sm53", "STL [RZ+0x10], R0", limits), ["local-limit"]);
    limits.local_bytes = Some(0);
    assert_eq!(rules("sm53", "LDL R0, [R1]", limits), ["local-limit"]);
}

#[test]
fn the_driver_runs_no_unit_that_the_header_leaves_off() {
    let target = Target::from_name("sm53").unwrap();
    let code = assemble(target, "I2F.F32.S64 R0, R2");
    let run = |doubles| {
        let mut usage = Usage::default();
        usage.units = Units { doubles, ..Units::default() };
        let mut program =
            Program::bare(target, Stage::Vertex, &code).described(Modes::default(), usage);
        program.registers = 4;
        let vertex = Vertex { index: 0, inputs: Default::default() };
        let mut chip = simulator(&program, &Abi::GENERIC).unwrap();
        chip.vertices(&mut Device::default(), &Draw::default(), &[vertex]).map(drop)
    };
    run(true).unwrap();
    assert!(run(false).unwrap_err().to_string().contains("header-doubles"));
}

#[test]
fn a_fetch_needs_its_phase_before_maxwell() {
    for (target, slot) in [("sm20", "0x0, 0x0"), ("sm30", "0x0"), ("sm35", "0x0")] {
        let rules = |first: &str, source: &str, last: &str| {
            let lines = format!(
                "TEX{first} R0, R4, {slot}, 1D, 0x1|TEX{last} R1, {source}, {slot}, 1D, 0x1"
            );
            rules(target, &lines, Limits::default()).contains(&"texture-phase")
        };
        assert!(!rules(".T", "R4", ".P") && !rules(".P", "R0", ".P"), "{target}");
        assert!(
            rules("", "R4", ".P") && rules(".T", "R0", ".P") && rules(".P", "R4", ".T"),
            "{target}"
        );
    }
}

#[test]
fn kepler_counts_63_fetches_on_every_path() {
    let fetches = |registers: std::ops::Range<u32>| -> String {
        registers.map(|it| format!("TEX.P R{it}, R200, 0x0, 1D, 0x1; sched=0x2f|")).collect()
    };
    let overflows = |between: &str, count| {
        let lines = format!("{}{between}|{}NOP; sched=0x2f", fetches(0..40), fetches(40..count));
        rules("sm35", &format!("{lines}|EXIT; sched=0x2f"), Limits::default()) == ["fetch-limit"]
    };
    assert!(!overflows("", 63) && overflows("", 64));
    assert!(
        !overflows("TEXDEPBAR 0x27; sched=0x2f", 64) && overflows("TEXDEPBAR 0x28; sched=0x2f", 64)
    );
    assert!(overflows("@P0 BRA on; sched=0x2f|TEXDEPBAR 0x0; sched=0x2f|on:", 64));
}

/// A rule, code with a `?`, a text for there that keeps the rule, and one that breaks it.
#[rustfmt::skip]
const MISREAD: &[[&str; 4]] = &[
    ["emulator-lacks", "? R0, R1, R2", "IADD", "IMUL"],
    ["emulator-lacks", "?.E R0, [R2]", "LDG", "LD"],
    ["emulator-lacks", "S2R R0, ?", "SR_INVOCATION_INFO", "SR_PRIM_TYPE"],
    ["emulator-lacks", "F2I.?.F32 R0, R2", "U32", "U64"],
    ["emulator-lacks", "MUFU.? R0, R2", "RCP", "RCP64H"],
    ["emulator-form", "XMAD.? R0, R1, R2, R3", "CHI", "CSFU"],
    ["emulator-form", "IADD.X R0?, R1, R2", "", ".CC"],
    ["emulator-form", "F2I.S32.F64 R0, ?", "R2", "c[0x2][0x8]"],
    ["emulator-form", "TEXS.?.DC RZ, R0, R0, R2, 0x1, 2D, R", "LZ", "LL"],
    ["emulator-form", "SULD.P.2D.?.R.IGN R0, [R2], 0x1", "CG", "CV"],
    ["emulator-form", "MOV R4, c[0x0][0x120]|SUATOM.D.2D.MIN.S32.IGN RZ, [R2], R1, ?", "0x48", "R4"],
    ["emulator-handle", "LDC.64 R4, c[0x0][0x120]|SULD.P.2D.R.IGN R0, [R2], ?", "R4", "R5"],
    ["emulator-handle", "LDC R4, c[0x0][?0x690]|TEX.B R0, R2, R4, 0x0, 2D, 0x1", "", "R1+"],
    ["emulator-handle", "MOV R4, c[0x0][0x690]|MOV R5, c[0x0][0x694]|?|TEX.B R0, R2, R4, 0x0, 2D, 0x1", "LOP.OR R4, R4, R5", "BFI R4, R4, 0x1400, R5"],
    ["emulator-address", "LDC.64 R2, c[0x0][?0x140]|IADD R2.CC, R0, R2|IADD.X R3, RZ, R3|STG.E [R2], R0", "", "R1+"],
    ["emulator-handle", "LDC R4, c[0x0][?0x690]|LOP.OR R4, R4, c[0x0][0x694]|TEX.B R0, R2, R4, 0x0, 2D, 0x1", "", "R1+"],
    ["emulator-handle", "LDC R4, c[0x0][0x690]|LDC R5, c[0x0][?0x694]|LOP.OR R4, R4, R5|TEX.B R0, R2, R4, 0x0, 2D, 0x1", "", "R1+"],
    ["emulator-handle", "LDC R4, c[0x0][R1+0x690]|BFI R4, ?|TEX.B R0, R2, R4, 0x0, 2D, 0x1", "R5, 0x1400, R6", "R4, 0x1400, R6"],
    ["emulator-handle", "LDC R4, c[0x0][R1+0x690]|BFI R4, ?|TEX.B R0, R2, R4, 0x0, 2D, 0x1", "R5, 0x1400, R6", "R5, 0x1400, R4"],
    ["emulator-address", "LDC.64 R2, c[0x0][?0x140]|ISCADD R2.CC, R0, R2, 0x2|IADD.X R3, RZ, R3|LDG.E R0, [R2]", "", "R1+"],
    ["emulator-address", "LDC.64 R2, c[0x0][?0x140]|LEA R2.CC, R0, R2, 0x2|IADD.X R3, RZ, R3|LDG.E R0, [R2]", "", "R1+"],
    ["emulator-form", "LDC.IS R0, c[?][R1]", "0xd", "0xe"],
    ["emulator-result", "ATOM.E.EXCH ?, [R2], R1", "RZ", "R4"],
    ["emulator-result", "ATOMS.ADD R0, [R2], R1|IADD R0, ?, R1", "R0", "R1"],
    ["emulator-offsets", "MOV R2, 0x1|?|TXD.AOFFI R0, R0, R4, 0x1, 2D, 0x1", "MOV R2, 0x10000", "BFI R2, R2, 0xc10, RZ"],
    ["emulator-offsets", "? MOV R2, 0x10000|TXD.AOFFI R0, R0, R4, 0x1, 2D, 0x1", "", "@P0"],
    ["emulator-offsets", "@P0 MOV R?, 0x21|@P0 TEX.LL.AOFFI R0, R0, R2, 0x1, 2D, 0x1", "2", "3"],
    ["emulator-offsets", "@P0 MOV R3, 0x21|@P0 TLD4.R.? R4, R0, R2, 0x1, 2D, 0x1", "AOFFI", "PTP"],
];

const WITH_NO_WAY_ROUND: &[[&str; 2]] = &[
    ["emulator-atomic", "ATOM.E.CAS RZ, [R2], R4, R5"],
    ["emulator-samples", "PIXLD.COVMASK R0, [RZ]"],
    ["emulator-texture", "TXD R0, R0, R4, 0x1, 2D, 0x1"],
    ["emulator-bindless", "LDG.E R4, [R2]|TEX.B R0, R2, R4, 0x0, 2D, 0x1"],
    ["emulator-spill", "LDL R2, [RZ]|LDG.E R0, [R2]"],
    ["emulator-clock", "S2R R0, SR_CLOCKLO"],
];

#[test]
fn the_emulators_rules_apply_when_asked_for() {
    let mut limits = Limits::new(16, 0);
    limits.emulators = true;
    for [rule, lines, good, bad] in MISREAD {
        let failures = |text, limits| -> Vec<_> {
            let found = findings("sm53", &lines.replace('?', text), limits);
            found.iter().filter(|it| !it.is_note).map(|it| it.rule).collect()
        };
        assert_eq!(failures(good, limits), [""; 0], "{lines}");
        assert_eq!(failures(bad, limits), [*rule], "{lines}");
        assert_eq!(failures(bad, Limits::default()), [""; 0], "{lines}");
    }
    for [rule, lines] in WITH_NO_WAY_ROUND {
        let found: Vec<_> =
            findings("sm53", lines, limits).iter().map(|it| (it.rule, it.is_note)).collect();
        assert_eq!(found, [(*rule, true)], "{lines}");
    }
}

#[test]
fn yuzu_needs_a_control_shader_to_read_its_invocation() {
    const POSITION_OUTPUT: usize = 428;
    let mut limits = with_header([TESS_CONTROL, &[POSITION_OUTPUT]].concat());
    limits.emulators = true;
    assert_eq!(rules("sm53", "AST a[0x70], R0", limits), ["emulator-invocation"]);
    assert_eq!(rules("sm53", "S2R R0, SR_INVOCATION_ID|AST a[0x70], R0", limits), [""; 0]);
}

#[test]
fn yuzu_misreads_a_control_shaders_outputs() {
    let mut limits = with_header([TESS_CONTROL, &[432, 157]].concat());
    limits.emulators = true;
    let read = |vertex| format!("S2R R1, SR_LANEID|IADD R2, R1, 0x1|ALD.O R0, a[0x80], {vertex}");
    assert_eq!(rules("sm53", &read("R1"), limits), ["emulator-form"]);
    let [other] = findings("sm53", &read("R2"), limits)[..] else { panic!() };
    assert_eq!((other.rule, other.is_note), ("emulator-outputs", true));
}
