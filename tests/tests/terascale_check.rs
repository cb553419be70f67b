//! The TeraScale checker accepts Mesa's and LLVM's code, and each rule catches what it is for.

use std::fs;

use warpsmith::Limits;
use warpsmith_tests::terascale::{
    GENERATIONS, code, findings, limits, mesa_programs, shared, target,
};

#[test]
#[ignore = "needs ../shared"]
fn mesa_programs_pass_within_their_declared_limits() {
    let mut wrong = Vec::new();
    for generation in GENERATIONS {
        for program in mesa_programs(generation) {
            let declared = limits(program.registers, program.stack);
            let found = findings(&program.code, target(generation), declared);
            wrong.extend(found.first().map(|it| format!("{generation} {}: {it}", program.name)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs ../shared"]
fn llvm_kernels_pass() {
    let mut kernels = 0;
    for folder in fs::read_dir(shared("foreign")).unwrap().map(|entry| entry.unwrap().path()) {
        for generation in ["evergreen", "cayman"] {
            let Ok(code) = fs::read(folder.join(generation).with_extension("bin")) else {
                continue;
            };
            assert_eq!(findings(&code, target(generation), Limits::default()), [], "{folder:?}");
            kernels += 1;
        }
    }
    assert!(kernels > 70);
}

/// The rules that a program breaks. Its end is added.
fn broken(chip: &str, listing: &str, limits: Limits) -> Vec<&'static str> {
    let end = if chip == "cayman" { "CF_END" } else { "NOP END_OF_PROGRAM" };
    rules(&code(&format!("{listing}; end:; {end}"), chip), chip, limits)
}

fn rules(code: &[u8], chip: &str, limits: Limits) -> Vec<&'static str> {
    let mut rules: Vec<_> = findings(code, target(chip), limits).iter().map(|it| it.rule).collect();
    rules.dedup();
    rules
}

/// `{A~B}` in the listing is A in a program that breaks only `rule`, and B in one that is legal.
#[track_caller]
fn catches(rule: &str, chip: &str, listing: &str) {
    let (before, rest) = listing.split_once('{').unwrap();
    let (choices, after) = rest.split_once('}').unwrap();
    let (bad, good) = choices.split_once('~').unwrap();
    assert_eq!(broken(chip, &format!("{before}{bad}{after}"), limits(8, 8)), [rule]);
    assert_eq!(broken(chip, &format!("{before}{good}{after}"), limits(8, 8)), [""; 0]);
}

/// The listing breaks only `rule` on one chip, and is legal on another.
#[track_caller]
fn catches_on(rule: &str, [bad, good]: [&str; 2], listing: &str) {
    assert_eq!(broken(bad, listing, limits(8, 8)), [rule]);
    assert_eq!(broken(good, listing, limits(8, 8)), [""; 0]);
}

const TEST: &str = "0 x: PRED_SETE_INT ____.x, R0.x, 0.0 UPDATE_EXEC_MASK";

/// Assembles a legal program, then flips bits of one word.
fn damaged(chip: &str, listing: &str, address: usize, bits: u64) -> Vec<&'static str> {
    let mut code = code(listing, chip);
    assert_eq!(rules(&code, chip, Limits::default()), [""; 0]);
    let word = &mut code.as_chunks_mut::<8>().0[address];
    *word = (u64::from_le_bytes(*word) ^ bits).to_le_bytes();
    rules(&code, chip, Limits::default())
}

#[test]
fn words_and_layout() {
    let alu = "ALU; 0 x: MOV R0.x, L.x; LITERALS 5; NOP END_OF_PROGRAM";
    assert_eq!(damaged("r700", alu, 2, 0xe0 << 39), ["undecodable"]);
    assert_eq!(damaged("r700", alu, 0, 1 << 50), ["layout"], "the literal is cut off");
    // The words that the clause leaves behind are then read as control flow.
    assert_eq!(
        damaged("r700", alu, 0, 1 << 8),
        ["layout", "undecodable"],
        "the clause is past the end"
    );
    let fetch = "SAMPLE R1.xyzw, R0.xy__, t0, s0";
    catches("layout", "r700", &format!("TEX ADDR({{3~4}}) CNT(1); {fetch}"));
    let sixteen = [fetch; 16].join(";");
    catches("clause-length", "evergreen", &format!("TEX; {sixteen}; {{~TEX}}; {fetch}"));
    catches("clause-kind", "r700", &format!("{{VTX~TEX}}; {fetch}"));
    catches("clause-kind", "evergreen", "{TEX~GDS}; GDS_ADD R0.____, R0.xy0");
    catches("gds", "evergreen", "GDS; GDS_ADD R0.____, R0.0y0 UAV({12~11}) ALLOC_CONSUME");
    catches("gds", "cayman", "GDS; GDS_ATOMIC_ORDERED_ALLOC R0.x___, R0.x00 {~BCAST_FIRST}");
}

#[test]
fn slots() {
    catches("slot", "r700", "ALU; 0 y: MOV R0.y, R1.y; {~1} x: MOV R0.x, R1.x");
    catches("slot", "r700", "ALU; 0 t: SIN R0.x, R1.x; {~1} t: COS R0.y, R1.x");
    catches_on("slot", ["cayman", "evergreen"], "ALU; 0 x: MOV R0.x, R2.x; t: MOV R1.x, R2.x");
    catches_on("slot", ["r600", "r700"], "ALU; 0 x: LSHL_INT R0.x, R1.x, R1.x; y: MOV R0.y, R1.y");
    catches("write-conflict", "r700", "ALU; 0 x: MOV R0.x, R1.x; t: SIN {R0~R2}.x, R1.x");
    catches("once-a-group", "r700", &format!("ALU; {TEST}; {{~1}} y: KILLGT ____.y, R0.y, 0.0"));
    let write = "0 x: LDS_WRITE ____.x, R0.x, R0.y";
    catches("once-a-group", "cayman", &format!("ALU; {write}; {{~1}} y: GROUP_BARRIER ____.y"));
    let fma = "ALU; 0 x: FMA R0.x, R0.x, R0.y, R0.z";
    catches_on("chip", ["cedar", "cypress"], fma);
}

#[test]
fn operations_in_several_slots() {
    let three = |op: &str| {
        ["0 x", "y", "z"]
            .map(|at| format!("{at}: {op} ____.{}, R0.x, R0.y", &at[at.len() - 1..]))
            .join(";")
    };
    for (chip, op) in [("r600", "DOT4"), ("cayman", "MULLO_INT"), ("cayman", "MUL_64")] {
        catches("multi-slot", chip, &format!("ALU; {}; {{~w: {op} R0.w, R0.x, R0.y}}", three(op)));
    }
    let sine = "ALU; 0 x: SIN R0.x, R1.x; y: SIN ____.y, R1.x; z: SIN ____.z, R1.{y~x}";
    catches("multi-slot", "cayman", sine);
    let first = "ALU; 0 x: INTERP_X R1.x, R0.y, Param0.x VEC_210; y: INTERP_X ____.y, R0.x";
    catches("bank-swizzle", "evergreen", &format!("{first}, Param0.y {{~VEC_210}}"));
    catches("operand", "evergreen", &format!("{first}, {{R0~Param0}}.y VEC_210"));
}

#[test]
fn read_ports() {
    catches("read-port", "r700", "ALU; 0 x: MOV R0.x, R1.x; y: MOV R0.y, R2.x {~VEC_102}");
    let others = "y: MOV R0.y, R2.x VEC_102";
    catches("read-port", "r700", &format!("ALU; 0 x: ADD R0.x, R1.x, {{R3~R1}}.x; {others}"));
    catches("bank-swizzle", "r700", "ALU; 0 t: SIN R0.x, R1.x {VEC_201~SCL_221}");
    let both = "ALU; 0 x: MOV R0.x, 0.0; t: MULADD R1.x, 1.0, 0.5,";
    catches("scalar-constants", "r700", &format!("{both} {{0.0~R1.y}} SCL_122"));
    catches("scalar-constants", "r700", &format!("{both} R1.y {{~SCL_122}}"));
}

#[test]
fn constants() {
    let clause = "ALU KCACHE0(CB0:0-15); 0 x: MULADD R0.x, KC0[0].x, KC0[1].x, KC0[2].x";
    catches_on("constant-port", ["r700", "r600"], clause);
    catches("constant-port", "r600", &format!("{clause}; y: ADD R0.y, KC0[0].y, KC0[1].{{y~x}}"));
    catches("kcache", "r700", "ALU KCACHE0(CB0:0-{15~31}); 0 x: MOV R0.x, KC0[16].x");
    let extended = "ALU_EXTENDED KCACHE2(CB1:0-15)";
    catches("kcache", "evergreen", &format!("{{~{extended}}}; ALU; 0 x: MOV R0.x, KC2[0].x"));
    catches("kcache", "evergreen", &format!("{extended}; {{NOP~ALU; 0 x: MOV R0.x, 0.0}}"));
}

#[test]
fn state_that_dies_with_the_clause() {
    catches("forwarding", "r700", "ALU; 0 x: MOV R0.x, R1.x; {ALU~}; 1 x: MOV R1.x, PV.x");
    catches("forwarding", "r700", "ALU; 0 x: MOV R0.x, R1.x; 1 x: MOV R1.x, {PS~PV.x}");
    let dot = ["0 x", "y", "z", "w"]
        .map(|at| format!("{at}: DOT4 ____.{}, R0.x, R0.y", &at[at.len() - 1..]));
    catches("forwarding", "r700", &format!("ALU; {}; 1 x: MOV R1.x, PV.{{y~x}}", dot.join(";")));
    catches(
        "clause-temporary",
        "r700",
        "ALU; 0 x: MOV R124.x, R1.x; {ALU~}; 1 x: MOV R1.x, R124.x",
    );
    let set = format!("ALU; {TEST} UPDATE_PRED");
    catches("predicate", "r700", &format!("{set}; {{ALU~}}; 1 x: MOV R1.x, 0.0 PRED_SEL_ONE"));
    catches(
        "predicate",
        "r700",
        &format!("{set}; 1 x: {{KILLGT~ADD}} ____.x, R0.x, 0.0 PRED_SEL_ONE"),
    );
    let guarded = format!("{set}; 1 x: MOV R1.x, 0.0 PRED_SEL_ONE");
    catches("predicate", "r700", &format!("{guarded}; 2 x: MOV R2.x, PV.x {{~PRED_SEL_ONE}}"));
    let reset = "y: PRED_SETE_INT ____.y, R0.y, 0.0 {UPDATE_PRED~}";
    catches("predicate", "r700", &format!("{guarded}; {reset}; 2 x: MOV R2.x, PV.x PRED_SEL_ONE"));
    let root = "1 x: SQRT_IEEE R1.x, R0.x {PRED_SEL_ONE~}; y: SQRT_IEEE ____.y, R0.x; z: SQRT_IEEE ____.z, R0.x";
    catches("multi-slot", "cayman", &format!("{set}; {root}"));
    catches("predicate", "r700", "ALU; 0 x: {ADD~PRED_SETE} ____.x, R0.x, 0.0 UPDATE_PRED");
    let (read, pop) = ("0 x: LDS_READ_RET ____.x, R0.x", "MOV R1.x, LDS_OQ_A_POP");
    catches("lds-queue", "evergreen", &format!("ALU; {read}; {{ALU~}}; 1 x: {pop}"));
    catches("lds-queue", "evergreen", &format!("ALU; {read}; {{~1 x: {pop}}}"));
    catches("lds-queue", "evergreen", &format!("ALU; {read}; 1 {{x: MOV R0.x, 0.0; t~x}}: {pop}"));
}

#[test]
fn relative_addressing() {
    let (load, read) = ("0 x: MOVA_INT ____.x, R0.x", "y: MOV R0.y, R1[REL].y");
    catches(
        "address-register",
        "evergreen",
        &format!("ALU; {load}; {{~1}} {read}; 2 x: NOP ____.x"),
    );
    catches("address-register", "evergreen", &format!("ALU; {load}; 1 {read}; {{ALU~}}; 2 {read}"));
    catches("address-register", "evergreen", &format!("ALU; {load}; {{~1 {read}}}"));
    catches("address-register", "evergreen", &format!("ALU; {{~{load}}}; 1 x: SET_CF_IDX0 ____.x"));
    catches("address-register", "rv670", &format!("ALU {{~USES_WATERFALL}}; {load}; 1 {read}"));
    let early = "0 t: MOVA_GPR_INT ____.x, R0.x INDEX(AL)";
    catches("address-register", "rv610", &format!("ALU; {{{load}~{early}}}; 1 {read}"));
    let write_then_read = format!("ALU; {load}; 1 y: MOV R1[REL].y, 0.0; 2 y: MOV R0.y, R1.y");
    catches_on("relative-hazard", ["rv770", "rv740"], &write_then_read);
    let gap = "{~2 x: NOP ____.x}";
    catches(
        "relative-hazard",
        "rv610",
        &format!("ALU; {early}; 1 y: MOV R1.y, 0.0; {gap}; 3 {read}"),
    );
    let constant =
        "ALU KCACHE0(CB0:0-15); 0 x: MOVA_INT ____.x, R0.x; 1 x: MOV R0.x, {KC0[0]~C0}[REL].x";
    catches("operand", "r700", constant);
}

#[test]
fn fetches_and_memory() {
    let sample = |from: u32| format!("SAMPLE R{}.xyzw, R{from}.xy__, t0, s0", from + 1);
    catches("fetch-dependence", "r700", &format!("TEX; {}; {{~TEX}}; {}", sample(0), sample(1)));
    let set =
        "TEX; SET_GRADIENTS_H R0.____, R1.xyzw, t0, s0; SET_GRADIENTS_V R0.____, R2.xyzw, t0, s0";
    catches("fetch-state", "r700", &format!("{set}; {{TEX~}}; SAMPLE_G R0.xyzw, R0.xy__, t0, s0"));
    let offsets = "{~SET_TEXTURE_OFFSETS R0.____, R1.xy00, t0, s0}";
    catches(
        "fetch-state",
        "cayman",
        &format!("TEX; {offsets}; GATHER4_O R0.xyzw, R0.xy__, t0, s0"),
    );
    let read = "TEX; READ_SCRATCH R0.xyzw, R0.x ELEM_SIZE(4)";
    let write = "0, R0.xyzw ELEM_SIZE(4)";
    catches(
        "memory-order",
        "r700",
        &format!("MEM_SCRATCH WRITE_ACK, {write}; {{~WAIT_ACK}}; {read}"),
    );
    catches(
        "memory-order",
        "r700",
        &format!("MEM_SCRATCH WRITE{{~_ACK}}, {write}; WAIT_ACK; {read}"),
    );
}

#[test]
fn exports() {
    catches("export-done", "r700", "EXPORT{~_DONE} PIX0, R0.xyzw");
    catches("export-done", "r700", "EXPORT{_DONE~} PIX0, R0.xyzw; EXPORT_DONE PIX1, R0.xyzw");
    catches("export-kinds", "r700", "EXPORT_DONE POS60, R0.xyzw; {~EXPORT_DONE PARAM0, R0.____}");
    catches("export-range", "cedar", "EXPORT_DONE PIX{7~6}, R0.xyzw BURST(2)");
}

#[test]
fn registers() {
    catches("register-count", "r700", "ALU; 0 x: MOV R{8~7}.x, 0.0");
    catches("register-count", "r700", "ALU; 0 x: MOV R0.x, R{8~7}.x");
    catches("register-count", "r700", "TEX; SAMPLE R{124~7}.xyzw, R0.xy__, t0, s0");
    catches("register-count", "r700", "EXPORT_DONE PIX0, R{7~6}.xyzw BURST(2)");
    catches_on("register-count", ["latte", "r700"], "ALU; 0 x: MOV R124.x, 0.0");
}

#[test]
fn targets_and_nesting() {
    let open = format!("ALU_PUSH_BEFORE; {TEST}");
    let close = "POP ADDR(after) POP_CNT(1); after:";
    catches("target", "r700", &format!("{open}; JUMP ADDR({{0~after}}) POP_CNT(1); {close}"));
    catches("target", "r700", &format!("{open}; JUMP ADDR(after) POP_CNT({{0~1}}); {close}"));
    catches(
        "target",
        "r700",
        &format!("{open}; JUMP ADDR({{end~after}}) POP_CNT(1); {close}; NOP"),
    );
    let other = format!("else:; ELSE ADDR(after) POP_CNT(1); {close}");
    catches(
        "target",
        "r700",
        &format!("{open}; JUMP {{ADDR(after) POP_CNT(1)~ADDR(else)}}; {other}"),
    );
    catches("target", "r700", &format!("{open}; POP ADDR({{0~end}}) POP_CNT(1)"));
    catches("target", "r700", "LOOP_START_DX10 ADDR({2~3}); NOP; LOOP_END ADDR(1)");
    catches("target", "r700", "LOOP_START_DX10 ADDR(3); LOOP_BREAK ADDR({3~2}); LOOP_END ADDR(1)");
    catches("target", "r700", "LOOP_START_DX10 ADDR(3); LOOP_BREAK ADDR(2); LOOP_END ADDR({0~1})");
    catches("nesting", "r700", &format!("{{~{open}}}; {close}"));
    catches("nesting", "r700", "LOOP_START_DX10 ADDR(3); {PUSH ADDR(2)~NOP}; LOOP_END ADDR(1)");
    catches("nesting", "r700", "{LOOP_BREAK~NOP}");
    catches("unchecked", "r700", "{POP_JUMP~NOP}");
}

#[test]
fn the_end() {
    let alone = |listing| rules(&code(listing, "r700"), "r700", Limits::default());
    assert_eq!(alone("ALU; 0 x: MOV R0.x, 0.0"), ["end"]);
    assert_eq!(alone("CALL_FS END_OF_PROGRAM"), ["end"]);
    assert_eq!(alone("PUSH ADDR(1); POP ADDR(2) POP_CNT(1) END_OF_PROGRAM"), ["end"]);
    assert_eq!(alone("PUSH ADDR(1); NOP END_OF_PROGRAM"), ["end"]);
}

/// Loops, with pushes inside the innermost. The last push is an `ALU_PUSH_BEFORE`.
fn nested(loops: u32, pushes: u32) -> String {
    let mut lines: Vec<_> =
        (0..loops).map(|n| format!("LOOP_START_DX10 ADDR(out{n}); in{n}:")).collect();
    lines.extend((1..pushes).map(|n| format!("PUSH ADDR(pushed{n}); pushed{n}:")));
    lines.extend((pushes > 0).then(|| format!("ALU_PUSH_BEFORE; {TEST}")));
    lines.extend((0..pushes).map(|n| format!("POP ADDR(popped{n}) POP_CNT(1); popped{n}:")));
    lines.extend((0..loops).rev().map(|n| format!("LOOP_END ADDR(in{n}); out{n}:")));
    lines.join(";")
}

#[test]
fn the_stack_size_counts_each_chips_entries_and_reserve() {
    let cases = [
        ("rv670", 0, 2, 1),
        ("rv670", 0, 3, 2),
        ("rv610", 2, 0, 4),
        ("cypress", 1, 3, 2),
        ("cypress", 1, 4, 3),
        ("cedar", 1, 1, 3),
        ("cayman", 1, 0, 2),
    ];
    for (chip, loops, pushes, size) in cases {
        let listing = nested(loops, pushes);
        assert_eq!(broken(chip, &listing, limits(1, size)), [""; 0], "{chip}");
        assert_eq!(broken(chip, &listing, limits(1, size - 1)), ["stack-size"], "{chip}");
    }
}

#[test]
fn push_bugs() {
    catches_on("push-bug", ["barts", "cypress"], &nested(0, 3));
    catches_on("push-bug", ["barts", "cedar"], &nested(1, 4));
    catches_on("push-bug", ["cedar", "juniper"], &nested(0, 7));
    catches_on("push-bug", ["cayman", "barts"], &nested(2, 1));
}

#[test]
fn what_mesas_driver_avoids() {
    let gap = "EXPORT PIX0, R0.xyzw; EXPORT_DONE PIX2, R0.xyzw";
    catches_on("colour-gap", ["r700", "cedar"], gap);
    catches("colour-gap", "r600", &format!("{{NOP~EXPORT PIX1, R0.____}}; {gap}"));
    let emit = format!("ALU_PUSH_BEFORE; {TEST}; EMIT_VERTEX; POP ADDR(end) POP_CNT(1)");
    catches_on("geometry-output", ["r600", "r700"], &emit);
    catches("geometry-output", "r600", &format!("{{NOP~CUT_VERTEX}}; {emit}"));
    let store = "MEM_RAT STORE_TYPED, WRITE_IND, RAT1, R0.x___ INDEX(R1)";
    let vertex = "EXPORT_DONE POS60, R0.xyzw; EXPORT_DONE PARAM0, R0.xyzw";
    for other in [vertex, "MEM_RING WRITE, 0, R0.xyzw", "EMIT_VERTEX"] {
        catches("rat-stage", "cedar", &format!("{store}; {{{other}~EXPORT_DONE PIX0, R0.xyzw}}"));
    }
}
