//! The NVIDIA checker accepts ptxas's code, and each rule catches what it is for.

use std::fs;
use std::mem::MaybeUninit;

use warpsmith::internals::reference::check_with_banks;
use warpsmith::internals::reference::nvidia::decode;
use warpsmith::{Finding, Limits, Target};
use warpsmith_tests::shared;

fn findings(code: &[u8], target: &str, limits: Limits) -> Vec<Finding> {
    let mut storage = vec![MaybeUninit::uninit(); 1 << 20];
    let mut found = Vec::new();
    let target = Target::from_name(target).unwrap();
    warpsmith::check(code, target, limits, &mut storage, |finding| found.push(finding)).unwrap();
    found
}

/// Assembles a listing with `|` between its lines. A line with no control code gets a safe one.
fn assemble(target: &str, lines: &str) -> Vec<u8> {
    let safe = match target {
        "sm20" => "",
        "sm30" | "sm35" => "sched=0x2f",
        _ => "stall=15 yield",
    };
    let line = |line: &str| {
        if line.contains(';') || line.trim().ends_with(':') {
            format!("{line}\n")
        } else {
            format!("{line}; {safe}\n")
        }
    };
    let listing: String = lines.split('|').map(line).collect();
    let mut storage = vec![MaybeUninit::uninit(); 1 << 20];
    let code =
        warpsmith::assemble(&listing, Target::from_name(target).unwrap(), false, &mut storage);
    code.unwrap_or_else(|error| panic!("{error} in\n{listing}")).to_vec()
}

/// A rule, a listing with a `?` in it, a text for there that keeps the rule, and one that breaks it.
type Case = [&'static str; 4];

#[rustfmt::skip]
const MAXWELL: &[Case] = &[
    ["read-too-soon", "MOV R0, R1; stall=? | FADD R2, R0, R0 | EXIT", "6", "5"],
    ["read-too-soon", "MOV R0, R1; stall=? | STL [R2], R0 | EXIT", "2", "1"],
    ["read-too-soon", "MOV R0, R1; stall=? | STS [R2], R0 | EXIT", "4", "3"],
    ["read-too-soon", "MOV R3, R1; stall=? | DADD R4, R2, R6; stall=2 wr=0 | EXIT", "6", "5"],
    ["read-too-soon", "ISETP.LT.AND P0, PT, R0, R1, PT; stall=? | @P0 EXIT | EXIT", "13 yield", "12 yield"],
    ["read-too-soon", "ISETP.LT.AND P0, PT, R0, R1, PT; stall=? | @P0 EXIT | EXIT", "13 yield", "13"],
    ["read-too-soon", "IADD R0.CC, R1, R2; stall=? | IADD.X R3, R4, R5 | EXIT", "6", "5"],
    ["read-too-soon", "@P0 MOV R0, R1; stall=1 | ? MOV R2, R0 | EXIT", "@!P0", "@!P1"],
    ["read-too-soon", "top: | @P0 EXIT | ISETP.LT.AND P0, PT, R0, R1, PT; stall=1 | BRA top; stall=? yield", "12", "11"],
    ["read-before-wait", "LDL R0, [R1]; stall=2 wr=1 | MOV R2, R0; stall=6 ? | EXIT", "wait=1", ""],
    ["read-before-wait", "LDL R0, [R1]; stall=2 wr=1 | MOV R2, R0; stall=6 wait=? | EXIT", "1", "2"],
    ["read-before-wait", "LDL R0, [R1]; stall=2 wr=1 rd=0 | MOV R2, R0; stall=6 wait=? | EXIT", "1", "0"],
    ["read-before-wait", "LDL R0, [R1]; stall=1 | ? R3, [R1]; stall=2 wr=1 | MOV R2, R0; stall=6 wait=1 | EXIT", "LDL", "LDS"],
    ["read-before-wait", "TEX R0, R4, 0x0, 2D, 0x1; stall=1 | ? R3, [R1]; stall=2 wr=1 | MOV R2, R0; stall=6 wait=1 | EXIT", "LDG", "LDS"],
    ["read-before-wait", "SHFL.IDX PT, R0, R4, 0x0, 0x1f; stall=1 | ? R3, [R1]; stall=2 wr=1 | MOV R2, R0; stall=6 wait=1 | EXIT", "LDS", "LDG"],
    ["read-before-wait", "S2R R0, SR_TID.X; stall=1 ? | S2R R1, SR_TID.Y; stall=2 wr=0 | MOV R2, R0; stall=6 wait=0 | EXIT", "wr=0", ""],
    ["read-before-wait", "LDL R0, [R1]; stall=1 wr=5 | LDL R3, [R1]; stall=1 wr=5 | DEPBAR.LE SB5, ? | MOV R2, R0 | EXIT", "0x1", "0x2"],
    ["read-before-wait", "TEX R0, R4, 0x0, 2D, 0xd; stall=2 wr=0 | MOV R8, ? | EXIT", "R3", "R2"],
    ["read-before-wait", "LDL R0, [R1]; stall=2 wr=1 | @P0 BRA end | NOP; stall=1 wait=1 | end: | MOV R2, R0; stall=6 ? | EXIT", "wait=1", ""],
    ["read-before-wait", "CAL routine | MOV R2, R0; stall=6 ? | EXIT | routine: | LDL R0, [R1]; stall=2 wr=1 | RET", "wait=1", ""],
    ["read-before-wait", "LDL R0, [R1]; stall=2 wr=1 | BRX R4 | EXIT | MOV R2, R0; stall=6 ? | EXIT", "wait=1", ""],
    ["write-before-wait", "LDL R0, [R1]; stall=2 wr=1 | MOV R0, R2; stall=6 ? | EXIT", "wait=1", ""],
    ["source-overwritten", "STL.64 [R4], R0; stall=2 rd=3 | MOV R1, R2; stall=6 ? | EXIT", "wait=3", ""],
    ["source-overwritten", "STL [R4], R0; stall=2 | ? R0, [R5]; stall=2 wr=0 | EXIT", "LDL", "LDS"],
    ["source-overwritten", "STL [R4], R0; stall=1 rd=0 | STS [R4], R0; stall=2 rd=1 | MOV R0, R2; stall=6 wait=? | EXIT", "0,1", "1"],
    ["wait-too-soon", "LDL R0, [R1]; stall=? wr=1 | MOV R2, R0; stall=6 wait=1 | EXIT", "2", "1"],
    ["stale-reuse", "FMUL ?, R0, R1; stall=6 reuse=0 | FMUL R3, R0, R1 | EXIT", "R2", "R0"],
    ["illegal-form", "VABSDIFF4.U8.U8? R0, R1, R2, R3 | EXIT", ".ACC", ".XY"],
    ["short-stall", "EXIT; stall=?", "5", "4"],
    ["dual-issue", "MOV R0, R1; stall=0 | ? | EXIT", "STL [R2], R3", "MOV R2, R3"],
    ["dual-issue", "MOV R0, R1; stall=0 ? | STL [R2], R3 | EXIT", "", "yield"],
    ["control-code", "? R0, R1; stall=2 wr=0 | EXIT", "POPC", "MOV"],
    ["control-code", "STL [R0], R1; stall=2 ?=0 | EXIT", "rd", "wr"],
    ["control-code", "FADD R0, R1, R2; stall=6 reuse=? | EXIT", "2", "1"],
    ["read-too-soon", "R2P PR, R0, 0x2; stall=12 yield | @? EXIT | EXIT", "P0", "P1"],
    ["read-too-soon", "IADD R0.CC, R1, R2; stall=? | P2R R3, CC, RZ, 0xf | EXIT", "6", "5"],
    ["read-before-wait", "HADD2 R0, R1, R2; stall=1 ? | HMUL2 R3, R1, R2; stall=2 wr=0 | MOV R4, R0; stall=6 wait=0 | EXIT", "wr=0", ""],
    ["read-too-soon", "MOV R0, R1; stall=1 | HMUL2? R0, R1, R2; stall=2 wr=1 | EXIT", "", ".MRG_H1"],
    ["read-too-soon", "MOV R0, R1; stall=? | IMAD R2, R0, R0, R0; stall=2 wr=0 | EXIT", "4", "3"],
    ["read-before-wait", "IMAD R0, R1, R1, R1; stall=1 | ?; stall=2 wr=1 | MOV R2, R0; stall=6 wait=1 | EXIT", "IMAD R3, R1, R1, R1", "POPC R3, R1"],
    ["source-overwritten", "STL [R4], R0; stall=1 | ? [R6]; stall=2 rd=1 | MOV R0, R2; stall=6 wait=1 | EXIT", "CCTL.IV", "LDS R3,"],
    ["dual-issue", "?; stall=0 yield | STL [R2], R3 | EXIT", "MEMBAR.SYS", "MOV R0, R1"],
    ["inert-atomic", "RED.E.INC? [R2], R4 | EXIT", "", ".S32"],
    ["inert-atomic", "RED.E.?.S64 [R2], R4 | EXIT", "MIN", "ADD"],
    ["inert-atomic", "ATOMS.?.U64 R0, [R2], R4 | EXIT", "EXCH", "ADD"],
    ["register-alignment", "STL.128 [R0], ? | EXIT", "R4", "R6"],
    ["register-alignment", "STG.E [?], R0 | EXIT", "R2", "R3"],
    ["register-limit", "STL.64 [R0], ? | EXIT", "R30", "R32"],
    ["branch-target", "@P0 BRA ? | EXIT", "0x10", "0x18"],
    ["runs-off-end", "? EXIT", "", "@P0"],
    ["undecodable", "? | EXIT", "NOP", ".word 0xffffffffffffffff"],
    ["stack-mismatch", "? end | SYNC | end: | EXIT", "SSY", "PBK"],
    ["stack-mismatch", "PBK end | ? inner | inner: | BRK | end: | EXIT", "SSY", "CAL"],
    ["stack-mismatch", "@P0 BRA ? | push: | SSY end | pop: | SYNC | end: | EXIT", "push", "pop"],
    ["stack-growth", "PBK end | top: | PCNT top | @P0 BRK | ? | end: | EXIT", "CONT", "BRA top"],
];

#[rustfmt::skip]
const KEPLER: &[Case] = &[
    ["read-too-soon", "MOV R0, R1; sched=? | FADD R2, R0, R0 | EXIT", "0x28", "0x27"],
    ["read-too-soon", "ISETP.LT.AND P0, PT, R0, R1, PT; sched=? | @P0 EXIT | EXIT", "0x2c", "0x2b"],
    ["read-too-soon", "@P0 MOV R0, R1; sched=0x20 | ? EXIT; sched=0x20 | MOV R2, R0 | EXIT", "@P0", "@P1"],
    ["read-too-soon", "@P1 BRA on | ISETP.LT.AND P0, PT, R0, R1, PT; sched=? | on: | @P0 EXIT | EXIT", "0x2c", "0x2b"],
    ["read-before-wait", "TEX.P R0, R4, 0x0, 2D, 0x1 | TEX.P R1, R4, 0x0, 2D, 0x1 | TEXDEPBAR ? | MOV R2, R0 | EXIT", "0x1", "0x2"],
    ["write-before-wait", "TEX.P R0, R4, 0x0, 2D, 0x3 | MOV ?, R2 | EXIT", "R4", "R1"],
    ["dual-issue", "MOV R0, R1; sched=0x04 | MOV R2, R1; sched=? | EXIT", "0x20", "0x04"],
    ["dual-issue", "?; sched=0x04 | EXIT", "NOP", "@P0 EXIT"],
];

/// Code with a `?` for a delay: the least that ptxas gives on `sm35`, one less, and the full one.
#[rustfmt::skip]
const SHORTENED: &[[&str; 4]] = &[
    ["@P0 BRA read | MOV R0, R1; sched=? | read: | MOV R2, R0 | EXIT", "0x22", "0x21", "0x28"],
    ["MOV R0, R1; sched=? | @P0 BRA end; sched=0x20 | MOV R2, R0 | end: | EXIT", "0x21", "0x20", "0x27"],
    ["@P1 BRA on | IADD R0.CC, R0, R1; sched=? | on: | IADD.X R2, R2, R3 | EXIT", "0x2b", "0x2a", "0x2c"],
    ["SSY on | ISETP.LT.AND.S P0, PT, R0, R1, PT; sched=? | on: | @P0 EXIT | EXIT", "0x2b", "0x2a", "0x2c"],
    ["MOV R4, R1; sched=? | TEX.P R0, R4, 0x0, 2D, 0x1 | EXIT", "0x20", "0x04", "0x28"],
    ["ISETP.LT.AND P0, PT, R0, R1, PT; sched=? | SEL R2, R0, R1, P0 | EXIT", "0x2b", "0x2a", "0x2c"],
];

#[test]
fn only_foreign_sm35_code_may_have_ptxass_delays() {
    for [lines, least, too_short, full] in SHORTENED {
        let passes = |target, delay, full_delays| {
            let mut limits = Limits::default();
            limits.full_delays = full_delays;
            findings(&assemble(target, &lines.replace('?', delay)), target, limits).is_empty()
        };
        assert!(passes("sm35", least, false) && !passes("sm35", too_short, false), "{lines}");
        assert!(passes("sm35", full, true) && !passes("sm35", least, true), "{lines}");
        assert!(passes("sm30", full, false) && !passes("sm30", least, false), "{lines}");
    }
}

#[rustfmt::skip]
const BEFORE_MAXWELL: &[Case] = &[
    ["stack-mismatch", "? end | MOV.S R0, R1 | end: | EXIT", "SSY", "PBK"],
    ["divergent-swizzle", "FSWZ.1032? R0, R1, R1, PNNPPNNP | EXIT", ".NDV", ""],
    ["register-alignment", "LDL.64 ?, [R0] | EXIT", "R2", "R3"],
];

fn assert_cases(target: &str, cases: &[Case]) {
    let mut limits = Limits::default();
    limits.registers = Some(32);
    for [rule, lines, good, bad] in cases {
        let rules = |text| {
            let found = findings(&assemble(target, &lines.replace('?', text)), target, limits);
            found.iter().map(|finding| finding.rule).collect::<Vec<_>>()
        };
        assert_eq!(rules(good), [""; 0], "{target}: {lines} with {good}");
        assert_eq!(rules(bad), [*rule], "{target}: {lines} with {bad}");
    }
}

#[test]
fn each_maxwell_rule_catches_its_fault() {
    assert_cases("sm53", MAXWELL);
}

#[test]
fn each_fermi_and_kepler_rule_catches_its_fault() {
    for target in ["sm30", "sm35"] {
        assert_cases(target, KEPLER);
    }
    for target in ["sm20", "sm30", "sm35"] {
        assert_cases(target, BEFORE_MAXWELL);
    }
}

#[test]
fn a_kepler_control_word_must_have_its_marker() {
    let mut code = assemble("sm35", "EXIT");
    code[7] = 0;
    assert_eq!(findings(&code, "sm35", Limits::default())[0].rule, "control-code");
}

#[test]
fn a_finding_names_both_instructions() {
    let code = assemble("sm50", "NOP | LDL R0, [R1]; stall=2 wr=1 | NOP | MOV R2, R0 | EXIT");
    let [finding] = findings(&code, "sm50", Limits::default())[..] else { panic!() };
    assert_eq!((finding.address, finding.cause), (0x28, Some(0x10)));
}

#[test]
fn calls_that_multiply_without_bound_are_reported() {
    let routine = |depth| format!("r{depth}: | CAL r{0} | CAL r{0} | RET |", depth + 1);
    let routines: String = (0..11).map(routine).collect();
    let code = assemble("sm50", &format!("CAL r0 | EXIT | {routines} r11: | RET"));
    assert!(
        findings(&code, "sm50", Limits::default())
            .iter()
            .any(|finding| finding.rule == "too-complex")
    );
}

#[test]
fn small_storage_is_an_error() {
    let code = assemble("sm50", &format!("{} EXIT", "NOP |".repeat(100)));
    let mut storage = [MaybeUninit::uninit(); 256];
    let result = warpsmith::check(&code, Target::ALL[0], Limits::default(), &mut storage, |_| {});
    assert_eq!(result.unwrap_err().kind, warpsmith::ErrorKind::StorageFull);
}

/// The rules that Maxwell code breaks, with these words in bank 1.
fn rules_with_table(lines: &str, table: &[u32], limits: Limits) -> Vec<&'static str> {
    let data: Vec<u8> = table.iter().flat_map(|word| word.to_le_bytes()).collect();
    let (code, target) = (assemble("sm50", lines), Target::from_name("sm50").unwrap());
    let (mut storage, mut rules) = (vec![MaybeUninit::uninit(); 1 << 20], Vec::new());
    let report = |finding: Finding| rules.push(finding.rule);
    check_with_banks(&code, &[(1, &data)], target, limits, &mut storage, report).unwrap();
    rules
}

/// The case at 0x38 waits for a load, and falls into one at 0x48 that only reads it.
const SWITCH: &str = "IMNMX.U32 R4, R4, 0x1, PT | SHL R4, R4, 0x2 \
    | LDC R4, c[0x1][R4+0x4]; stall=2 wr=0 | LDL R0, [R1]; stall=2 wr=1 | BRX R4 -0x38; stall=5 wait=0 \
    | NOP; stall=1 wait=1 | MOV R2, R0 | EXIT";

#[test]
fn a_jump_table_is_followed_to_each_entry_and_no_further() {
    let rules = |lines: &str, table| rules_with_table(lines, table, Limits::default());
    assert_eq!(rules(SWITCH, &[0x48, 0x38, 0x50, 0x48]), [""; 0]);
    assert_eq!(rules(SWITCH, &[0x38, 0x38, 0x48]), ["read-before-wait"]);
    assert_eq!(rules(SWITCH, &[0x38, 0x38, 0x4c]), ["branch-target"]);
    let unbounded = SWITCH.replace("IMNMX.U32 R4, R4, 0x1, PT", "NOP");
    assert_eq!(rules(&unbounded, &[0, 0x38, 0x50, 0x48]), ["read-before-wait"]);
    assert_eq!(rules(&unbounded, &[0, 0x38, 0x3f80_0000, 0x48]), [""; 0]);
}

#[test]
fn many_branches_cannot_each_cost_a_whole_bank_or_all_the_code() {
    let is_given_up = |branch: &str, count, table: &[u32]| {
        let lines =
            format!("SHL R4, R4, 0x2; stall=6 | {}EXIT", format!("{branch} | ").repeat(count));
        rules_with_table(&lines, table, Limits::default()).contains(&"too-complex")
    };
    let (indexed, bank) = ("@P0 BRX c[0x1][R4]; stall=5", [0; 1 << 14]);
    assert!(!is_given_up(indexed, 2, &bank));
    assert!(is_given_up(indexed, 70, &bank));
    assert!(!is_given_up("@P0 BRA c[0x1][0x0]; stall=5", 100, &[]));
    assert!(is_given_up("@P0 BRA c[0x1][0x0]; stall=5", 1800, &[]));
}

#[test]
fn emulators_find_only_a_bounded_table() {
    let mut limits = Limits::default();
    limits.emulators = true;
    assert_eq!(rules_with_table(SWITCH, &[0x38; 3], limits), [""; 0]);
    let masked = SWITCH.replace("IMNMX.U32 R4, R4, 0x1, PT", "LOP.AND R4, R4, 0x1");
    assert_eq!(rules_with_table(&masked, &[0x38; 3], limits), ["emulator-form"]);
}

#[test]
fn guessed_cases_belong_to_their_own_table() {
    let lines =
        "PBK outer | BRX R4 | SSY inner | BRX R5 | SYNC | ? | inner: | BRK | ! | outer: | EXIT";
    let rules = |inner, outer| {
        rules_with_table(&lines.replace('?', inner).replace('!', outer), &[], Limits::default())
    };
    assert_eq!(rules("SYNC", "BRK"), [""; 0]);
    assert_eq!(rules("CONT", "BRK"), ["stack-mismatch"]);
    assert_eq!(rules("SYNC", "SYNC"), ["stack-mismatch"]);
}

#[test]
fn random_code_is_listed_and_checked_without_a_panic() {
    let mut random = fastrand::Rng::with_seed(3);
    for name in ["sm20", "sm30", "sm35", "sm53"] {
        let target = Target::from_name(name).unwrap();
        let words =
            std::iter::repeat_with(|| random.u64(..) & (random.u64(..) | random.u64(..) << 40));
        let legal = words.filter(|&word| decode(target.isa(), word, 0).is_some());
        let code: Vec<u8> = legal.take(16_000).flat_map(u64::to_le_bytes).collect();
        let mut found = 0;
        for program in code.chunks(128) {
            warpsmith::disassemble(program, target, &mut String::new()).unwrap();
            found += findings(program, name, Limits::default()).len();
        }
        assert!(found > 100);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn ptxas_kernels_pass_and_fail_without_their_waits() {
    const WAITS: u64 = 0x3f << 11 | 0x3f << 32 | 0x3f << 53;
    let folder = shared().join("foreign");
    let (mut kernels, mut wrong) = (0, Vec::new());
    for kernel in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(mut code) = fs::read(kernel.join("sm50.bin")) else { continue };
        kernels += 1;
        wrong.extend(
            findings(&code, "sm50", Limits::default())
                .iter()
                .map(|finding| format!("{:?} {finding}", kernel.file_name().unwrap())),
        );
        for control in code.as_chunks_mut::<8>().0.iter_mut().step_by(4) {
            *control = (u64::from_le_bytes(*control) & !WAITS).to_le_bytes();
        }
        assert_ne!(findings(&code, "sm50", Limits::default()), [], "{kernel:?}");
    }
    assert!(kernels > 50 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs ../shared"]
fn mesas_programs_pass() {
    let mut wrong = Vec::new();
    for target in ["sm20", "sm30", "sm35", "sm50"] {
        let files = fs::read_dir(shared().join("vectors").join(target))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let programs: Vec<_> = files
            .filter(|path| path.extension().is_some_and(|extension| extension == "bin"))
            .collect();
        assert!(programs.len() > 20);
        for path in programs {
            let mut found = findings(&fs::read(&path).unwrap(), target, Limits::default());
            // Mesa numbers reuse flags by its own operands, so some of them mark no register.
            found.retain(|finding| target != "sm50" || finding.rule != "control-code");
            wrong.extend(found.iter().map(|finding| format!("{path:?} {finding}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
