//! The NVIDIA assembler and encoders, against words that other tools have read.

use std::mem::MaybeUninit;
use std::{fs, path::Path};

use warpsmith::internals::back::nvidia::encode::encode;
use warpsmith::internals::chip::Isa;
use warpsmith::internals::chip::nvidia::{Dst, Op, Operand, Pred, Reg};
use warpsmith::internals::reference::nvidia::effects::texture_of;
use warpsmith::internals::reference::nvidia::{Code, Text, decode};
use warpsmith::{Error, ErrorKind, Fixups, Place, Program, Stage, Target};
use warpsmith_tests::fuzz::{self, nvidia_instructions::encoded};

fn assemble(target: &str, listing: &str) -> Result<Vec<u64>, Error> {
    let mut memory = vec![MaybeUninit::uninit(); 1 << 16];
    let code =
        warpsmith::assemble(listing, Target::from_name(target).unwrap(), false, &mut memory)?;
    Ok(code.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
}

/// The word of one instruction, which lies at the first address.
fn word(target: &str, text: &str) -> Result<u64, Error> {
    assemble(target, &format!("{text}; stall=1")).map(|words| *words.last().unwrap())
}

fn hexadecimal(text: &str) -> u64 {
    u64::from_str_radix(text.trim_start_matches("0x"), 16).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn the_text_of_every_maxwell_vector_assembles_to_its_word() {
    let path = "../../shared/vectors/sm50/instructions.tsv";
    let table = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let mut wrong = Vec::new();
    for row in table.lines().skip(1).filter(|row| !row.contains("nvdisasm-rejects")) {
        let columns: Vec<&str> = row.split('\t').collect();
        let (mut expected, mut text) = (hexadecimal(columns[0]), columns[3].to_owned());
        if ["BRA", "SSY", "PBK", "PCNT", "PRET"].iter().any(|branch| text.contains(branch)) {
            let (start, target) = text.rsplit_once(' ').unwrap();
            let moved = hexadecimal(target).wrapping_sub(hexadecimal(columns[1])).wrapping_add(8);
            text = format!("{start} {:#x}", moved as u32);
        }
        if text.contains("F2I") {
            // Mesa sets a bit that the conversion does not read.
            expected &= !(1 << 42);
        }
        let found = word("sm53", &text);
        if found != Ok(expected) {
            wrong.push(format!("{text}: {found:x?}, not {expected:x}"));
        }
    }
    assert!(table.lines().count() > 3000);
    assert!(wrong.is_empty(), "{} rows are wrong:\n{}", wrong.len(), wrong.join("\n"));
}

/// The expected words are ptxas's, or were read by nvdisasm.
#[test]
fn maxwell_words_that_mesa_gets_wrong() {
    for (text, expected) in [
        ("BAR.SYNC 0x1, 0x40", 0xf0a8_1b80_0407_0100),
        ("BAR.SYNC 0x3", 0xf0a8_1b80_0007_0300),
        ("BAR.RED.POPC 0x2, P0", 0xf0a8_1802_0007_0200),
        ("BAR.SYNC 0x1, R3", 0xf0a8_1380_0037_0100),
        ("B2R.RESULT R0", 0xf0b8_e001_0007_ff00),
        ("IMAD.U32.U32 R0, R1, R2, -R3", 0x5a08_0180_0027_0100),
        ("IADD32I R0, R1, -0x12345678", 0x1c0e_dcba_9887_0100),
        ("SULD.P.2D.IGN R0, [R2], R8", 0xeb00_0406_00f7_0200),
        ("SUST.D.2D.IGN [R2], R1, R4", 0xeb30_0206_0047_0201),
        ("SUATOM.D.2D.ADD.IGN R0, [R0], R2, 0x48", 0xea00_0486_0027_0000),
        ("SUATOM.D.2D.CAS.IGN R0, [R0], R2, 0x48", 0xea80_0486_0027_0000),
        ("ISETP.F.U32.AND P0, PT, R2, R3, !PT", 0x5b60_0780_0037_0207),
        ("LDL.LU R1, [R2+0x10]", 0xef44_1000_0107_0201),
        ("XMAD.S16.U16 R1, R2, R3, R4", 0x5b01_0200_0037_0201),
        ("ATOM.ADD.S64 R1, [R2+0x10], R3", 0xed0a_0001_0037_0201),
        ("ATOMS.ADD.S64 R1, [R2+0x10], R3", 0xec00_0001_3037_0201),
    ] {
        assert_eq!(word("sm50", text), Ok(expected), "{text}");
    }
}

#[test]
fn what_a_maxwell_form_cannot_express_is_refused() {
    for text in [
        "IADD R0, -R1, -R2",
        "IMAD R0, -R1, R2, -R3",
        "IADD R0, R1, 0x80000",
        "IADD32I R0, R1, 0x12345678.NEG",
        "FADD R0, R1, 0.1",
        "FADD32I.SAT R0, R1, 0.1",
        "FMUL32I.RZ R0, R1, 0.1",
        "FFMA32I R0, R1, 0.1, R2",
        "FMUL R0, |R1|, R2",
        "MOV R0, c[0x20][0x0]",
        "MOV R0, c[0x2][0x2]",
        "MOV R0.CC, R1",
        "LDG.CS R0, [R2]",
        "LDS R0, [R2+0x800000]",
        "MUFU.SQRT R0, R1",
        "TEXS R2, R0, R4, R5, 0x8, 2D, RG",
        "@P0 SSY 0x20",
        "BRA 0x1000000",
    ] {
        let kind = word("sm50", text).map_err(|error| error.kind);
        assert!(matches!(kind, Err(ErrorKind::Unencodable(_))), "{text}: {kind:x?}");
    }
}

#[test]
fn labels_comments_and_files_as_people_save_them() {
    let clean = "top: NOP; stall=1\nBRA end; stall=5\n@P0 BRA top; stall=5\nend:\nEXIT; stall=15\n";
    let absolute = "NOP; stall=1\nBRA 0x28; stall=5\n@P0 BRA 8; stall=5\nEXIT; stall=15";
    let untidy = "\u{feff}// é\r\ntop:\r\n\tNOP ; stall=1 // x\r\n/* a\r\nb */ BRA\tend; stall=5\r\n\r\n\
                  /*0018*/ @P0 BRA top; stall=5\r\nend: EXIT; stall=15";
    let expected = assemble("sm50", absolute).unwrap();
    assert_eq!(expected.len(), 6);
    assert_eq!(assemble("sm50", clean).unwrap(), expected);
    assert_eq!(assemble("sm50", untidy).unwrap(), expected);
    assert_eq!(assemble("sm50", &untidy.replace("\r\n", "\r")).unwrap(), expected);
}

#[test]
fn an_error_has_its_line_and_column() {
    for (text, column) in [
        ("FADE R0, R1, R2;", 1),
        ("FADD.FTZ.HI R0, R1, R2;", 9),
        ("FADD R0, R1;", 12),
        ("FADD R0, R1, R2, R3;", 18),
        ("FADD R0, R1, 1e99;", 14),
        ("/* é */ MOV R255, R1;", 13),
        ("MOV R0, c[0x2][0x10000];", 15),
        ("  BRA nowhere;", 7),
        ("top: NOP;", 1),
        ("NOP; wait=1", 6),
        ("NOP; stall=16", 1),
        ("NOP; /* open", 6),
    ] {
        let error = assemble("sm50", &format!("top: NOP; stall=1\n{text}")).unwrap_err();
        assert_eq!(error.place, Some(Place::Text { line: 2, column }), "{text}: {error}");
    }
}

/// The expected words are Mesa's with its faults mended, as envydis reads them.
#[test]
fn fermi_words_that_mesa_gets_wrong() {
    for (target, text, expected) in [
        // A long immediate starts at 0x80000, and a small negative one is short.
        ("sm20", "IADD32I R0, R1, 0x80000;", 0x0800_2000_0010_1c02),
        ("sm20", "IADD R0, R1, -0x80000;", 0x4800_e000_0010_1c03),
        ("sm20", "S2R R0, SR_CLOCKLO;", 0x2c00_0001_4000_1c04),
        ("sm20", "@!P2 LOP.PASS_B R0, R1, ~R1;", 0x6800_0000_0410_29c3),
        ("sm30", "LDSLK P5, R0, [R1]; sched=0", 0xac00_0000_0010_1d85),
        ("sm20", "IADD RZ.CC, R1, R2;", 0x4801_0000_081f_dc03),
        ("sm20", "ISETP.LT.X.AND P0, PT, R1, R2, PT;", 0x188e_0000_0811_dc63),
        ("sm20", "IMNMX.XHI R0.CC, R1, R2, PT;", 0x080f_0000_0810_1ce3),
        ("sm20", "FFMA32I R0, R1, 0.1, -R0;", 0x20f7_3333_3410_1d02),
        ("sm20", "MOV R0, c[0x10][0x0];", 0x2800_4000_0400_1de4),
        ("sm20", "ATOM.CAS.64 R0, [R2], R4, R6;", 0x500c_0000_0021_1f25),
        ("sm20", "FSETP.LT.AND P0, PT, R1, R2, !P1;", 0x2092_0000_0811_dc00),
        ("sm20", "CCTL.IV [R2+-0x4];", 0x9bff_ffff_f02f_dca5),
    ] {
        assert_eq!(assemble(target, text).unwrap().last(), Some(&expected), "{text}");
    }
}

/// As nvdisasm 11.8 lists them.
#[test]
fn words_that_ptxas_gives_sm35() {
    for (expected, text) in [
        (0x8500_1c00_001c_541e, "CSETP.SFT.AND P0, PT, CC, PT"),
        (0x84c0_1c00_001c_541e, "CSET.SFT.AND R7, CC, PT"),
        (0x85c7_0008_001f_fc1e, "B2R.RESULT R7"),
        (0xe440_0000_059c_2002, "FCHK.DIVIDE P0, R8, R11"),
        (0xc640_0000_021f_fc61, "P2R R24, PR, RZ, 0x4"),
        (0xc680_0000_021c_0801, "R2P PR, R2, 0x4"),
        (0x1280_7fff_ac1c_303c, "BRX R12 -0xa8"),
        (0xc780_0000_081c_4060, "LD.E.U.128 R24, [R16+0x10]"),
        (0x8000_0000_019c_0808, "IMAD32I.U32.U32 R2, R2, 0x3, R2"),
        (0x0feb_ff02_821c_1011, "VADD.S32.U16.SAT R4, R4, -R4.H1, RZ"),
        (0xa1e3_ff02_831c_1826, "VABSDIFF.U32.U16 R9, R6, R6.H1, RZ"),
        (0xe028_2502_049c_2455, "VMNMX.UD.S8.U16.MRG_16H R21, R9.B2, R9, R9"),
        (0xf820_4c82_821c_104e, "VMAD.U8.U16 R19, R4.B1, R4.H1, R19"),
        (0x03e3_fc82_839c_1c1e, "VSET.LT.U8.U16 R7, R7.B1, R7.H1, RZ"),
        (0x87a0_0000_019c_080a, "VSETP.F.U8.U8.AND P0, P2, R2, R3, P0"),
    ] {
        let listed = Text::new(Isa::Sm35, decode(Isa::Sm35, expected, 8).unwrap().instruction);
        assert_eq!(listed.to_string(), text);
        assert_eq!(assemble("sm35", text).unwrap().last(), Some(&expected), "{text}");
    }
    let through_constant = decode(Isa::Sm35, 0x127f_ff62_0000_01d4, 8).unwrap().instruction;
    let listed = Text::new(Isa::Sm35, through_constant).to_string();
    assert_eq!(listed, "@P0 BRA.LMT CC.SFT, c[0x1e][-0x3c00]");
}

#[test]
fn what_fermi_and_kepler_cannot_express_is_refused() {
    for (target, text) in [
        ("sm20", "IADD R0, R1, 0x80000;"),
        ("sm35", "IADD R0, R1, 0xfffff;"),
        ("sm20", "FFMA32I.RZ R0, R1, 0.1, R0;"),
        ("sm20", "DSETP.LT.FTZ.AND P0, PT, R0, R2, PT;"),
        ("sm20", "MOV.SAT R0, R1;"),
        ("sm20", "MOV R63, R1;"),
        ("sm20", "SHFL.IDX PT, R0, R1, R2, R3;"),
        ("sm30", "LDC R0, c[0x1][R1+0x10000];"),
        ("sm30", "LDC R0, c[0x1][R1+-0x8004];"),
        ("sm30", "MOV R0, R1; short"),
        ("sm20", "FADD.FTZ R0, R1, R2; short"),
        ("sm35", "XMAD R0, R1, R2, R3;"),
        ("sm35", "NOP; stall=1"),
    ] {
        assert!(assemble(target, text).is_err(), "{target}: {text}");
    }
}

#[test]
fn control_codes_that_are_left_out_pass_the_checker() {
    for (target, load, join) in
        [("sm50", "LDG", "SYNC"), ("sm30", "LD", "NOP.S"), ("sm35", "LD", "NOP.S")]
    {
        let text = format!(
            "S2R R0, SR_TID.X\nMOV R2, c[0x0][0x140]\nMOV R3, c[0x0][0x144]\nSSY done\n\
             again: {load}.E R1, [R2]\nIADD R0, R0, R1\nISETP.LT.AND P0, PT, R0, 100, PT\n\
             @P0 BRA again\nMUFU.RCP R1, R0\n{join}\ndone: ST.E [R2], R1\nEXIT"
        );
        let code: Vec<u8> =
            assemble(target, &text).unwrap().into_iter().flat_map(u64::to_le_bytes).collect();
        let (target, mut memory) =
            (Target::from_name(target).unwrap(), Box::new_uninit_slice(1 << 20));
        warpsmith::check(&code, target, Default::default(), &mut memory, |it| {
            panic!("{target}: {it}")
        })
        .unwrap();
    }
}

/// Random instructions on few registers, so that most depend on one just before.
#[test]
fn any_instructions_get_control_codes_that_pass_the_checker() {
    const TIMING_RULES: [&str; 9] = [
        "control-code",
        "short-stall",
        "dual-issue",
        "read-too-soon",
        "read-before-wait",
        "write-before-wait",
        "source-overwritten",
        "wait-too-soon",
        "stale-reuse",
    ];
    let (mut inputs, mut memory) = (fuzz::seeded_inputs(), Box::new_uninit_slice(1 << 20));
    let mut failures = std::collections::BTreeMap::new();
    for name in ["sm30", "sm35", "sm53"] {
        let target = Target::from_name(name).unwrap();
        let pool: Vec<_> = inputs
            .by_ref()
            .take(4000)
            .filter_map(|input| crowded_line(target.isa(), &input))
            .collect();
        assert!(pool.len() > 1000, "{name}: only {} instructions", pool.len());
        let mut random = fastrand::Rng::with_seed(53);
        for _ in 0..3000 {
            let lines: Vec<_> = (0..8).map(|_| pool[random.usize(..pool.len())].as_str()).collect();
            let listing = format!("{}\nend: EXIT", lines.join("\n"));
            let words = assemble(name, &listing)
                .unwrap_or_else(|error| panic!("{name}: {error}\n{listing}"));
            let code: Vec<u8> = words.into_iter().flat_map(u64::to_le_bytes).collect();
            let text = |address| {
                Code::new(&code, target.isa())
                    .at(address)
                    .unwrap()
                    .instruction
                    .map(|it| Text::new(target.isa(), it).to_string())
            };
            let report = |it: warpsmith::Finding| {
                if TIMING_RULES.contains(&it.rule) {
                    let pair = [it.cause.and_then(text), text(it.address)];
                    failures.insert((name, it.rule, pair), ());
                }
            };
            warpsmith::check(&code, target, Default::default(), &mut memory, report).unwrap();
        }
    }
    assert!(
        failures.is_empty(),
        "{}",
        failures.keys().map(|it| format!("{it:?}\n")).collect::<String>()
    );
}

/// The text of a random instruction, with its registers and predicates folded onto a few.
fn crowded_line(isa: Isa, input: &[u8]) -> Option<String> {
    let (mut instruction, _) = encoded(isa, 8, &mut arbitrary::Unstructured::new(input)).ok()??;
    let fold = |register: &mut Reg| register.0 &= if *register == Reg::ZERO { 0xff } else { 0xc };
    for source in &mut instruction.src {
        match &mut source.operand {
            Operand::Reg(register) => fold(register),
            Operand::Pred(predicate) if *predicate != Pred::TRUE => predicate.0 %= 2,
            _ => {}
        }
    }
    for result in &mut instruction.dst {
        match result {
            Dst::Reg(register) => fold(register),
            Dst::Pred(predicate) if *predicate != Pred::TRUE => predicate.0 %= 2,
            _ => {}
        }
    }
    encode(isa, &instruction, 8).ok()?;
    let text = Text::new(isa, instruction).to_string();
    match instruction.op {
        Op::Bra { .. } | Op::Cal { .. } | Op::Pret { .. } | Op::Ssy | Op::Pbk | Op::Pcnt => {
            Some(format!("{} end", text.rsplit_once(' ')?.0))
        }
        // Kepler's texture results need a `TEXDEPBAR`, which is the writer's to add.
        op if isa < Isa::Sm50 && texture_of(op).is_some() => Some(format!("{text}\nTEXDEPBAR 0x0")),
        _ => Some(text),
    }
}

#[test]
fn fixups_change_only_the_interpolations_that_they_name() {
    let before = ["R0, a[0x80], R9", "R1, a[0x94], R9", "R2, a[0xa0], R9, R8", "R3, a[0xb0], RZ"];
    let code = |target: &str, suffixes: [&str; 4], operands: [&str; 4]| -> Vec<u8> {
        let control = match target {
            "sm20" => "",
            "sm50" => "stall=1",
            _ => "sched=0x20",
        };
        let lines = suffixes
            .iter()
            .zip(operands)
            .map(|(it, operands)| format!("IPA{it} {operands}; {control}\n"));
        assemble(target, &lines.collect::<String>())
            .unwrap()
            .into_iter()
            .flat_map(u64::to_le_bytes)
            .collect()
    };
    let mut fixups = Fixups::default();
    (fixups.flat_locations, fixups.per_sample) = (1 << 1, true);
    for target in ["sm20", "sm30", "sm35", "sm50"] {
        let original = code(target, ["", "", ".OFFSET", ".CONSTANT"], before);
        let after = [before[0], "R1, a[0x94], RZ", before[2], before[3]];
        let expected = code(target, [".CENTROID", ".CONSTANT", ".OFFSET", ".CONSTANT"], after);
        let program = Program::bare(Target::from_name(target).unwrap(), Stage::Fragment, &original);
        let mut buffer = [0; 64];
        let fixed = program.with_fixups(fixups, &mut buffer).unwrap();
        assert_eq!(fixed.code, expected, "{target}");
        assert!(fixed.state().per_sample);
    }
}

/// The decoders are held to envydis's text elsewhere.
#[test]
#[ignore = "needs ../shared"]
fn every_fermi_and_kepler_vector_encodes_back_to_its_word() {
    let mut wrong = Vec::new();
    for target in ["sm20", "sm30", "sm35"] {
        let isa = Target::from_name(target).unwrap().isa();
        let path = warpsmith_tests::shared().join(format!("vectors/{target}/instructions.tsv"));
        let table = fs::read_to_string(path).unwrap();
        assert!(table.lines().count() > 3000);
        let mut strays = 0;
        for row in table.lines().skip(1) {
            let columns: Vec<&str> = row.split('\t').collect();
            let (word, address) = (hexadecimal(columns[0]), hexadecimal(columns[1]) as u32);
            let read = decode(isa, word, address);
            let again = read
                .map(|it| encode(isa, &it.instruction, address).map(|again| again | it.ignored));
            strays += usize::from(read.is_some_and(|it| it.ignored != 0));
            if again != Some(Ok(word)) {
                wrong.push(format!("{target} {word:016x} {}: {again:x?}", columns[2]));
            }
        }
        println!("{target}: {strays} words have bits that their form does not read");
    }
    assert!(wrong.is_empty(), "{} rows are wrong:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn words_that_no_compiler_makes_survive_their_listing() {
    for (chip, text, kept) in [
        ("sm50", "VADD R0, R1, -0x0, R2", "negated"),
        ("sm20", "CCTL.IVALL [R2+0x10]", "[R2+0x10]"),
        ("sm20", "RED.ADD [0x300000], R1", "[0x300000]"),
    ] {
        let timing = if chip == "sm50" { "stall=1" } else { "" };
        let words = assemble(chip, &format!("{text}; {timing}")).unwrap();
        let code: Vec<u8> = words.iter().copied().flat_map(u64::to_le_bytes).collect();
        let mut listing = String::new();
        warpsmith::disassemble(&code, Target::from_name(chip).unwrap(), &mut listing).unwrap();
        assert!(listing.contains(kept), "{listing}");
        assert_eq!(assemble(chip, &listing).unwrap(), words);
    }
}

#[test]
fn a_rounding_between_equal_types_that_no_tool_names_is_not_decoded() {
    const ROUND_UP_OR_ZERO: u64 = 1 << 43;
    let pass = *assemble("sm35", "F2F.F32.F32.PASS R0, R1; sched=0x20").unwrap().last().unwrap();
    let isa = Target::from_name("sm35").unwrap().isa();
    assert!(decode(isa, pass, 8).is_some() && decode(isa, pass | ROUND_UP_OR_ZERO, 8).is_none());
}

#[test]
fn a_compare_and_swap_with_no_register_for_its_new_value_is_not_decoded() {
    for (chip, timing, data_field) in [("sm35", "sched=0x20", 23), ("sm50", "stall=1", 20)] {
        let words = assemble(chip, &format!("ATOM.CAS R4, [R2], R0, R1; {timing}")).unwrap();
        let isa = Target::from_name(chip).unwrap().isa();
        let decodes = |first: u64| decode(isa, words[1] | first << data_field, 8).is_some();
        assert_eq!([252, 254, 255].map(decodes), [true, false, false], "{chip}");
    }
}

/// Otherwise its listing would not assemble.
#[test]
fn every_word_that_decodes_encodes_back() {
    let mut random = fastrand::Rng::with_seed(35);
    let mut refusals = std::collections::BTreeMap::new();
    for chip in ["sm20", "sm30", "sm35", "sm50", "sm53"] {
        let isa = Target::from_name(chip).unwrap().isa();
        let mut words = 0;
        for _ in 0..600_000 {
            // Runs of equal bits make the fields that hold 0, `RZ` or `PT`.
            let word = (0..random.u32(..5)).fold(random.u64(..), |word, _| {
                let run = ((1 << random.u32(3..16)) - 1) << random.u32(..48);
                if random.bool() { word | run } else { word & !run }
            });
            let Some(decoded) = decode(isa, word, 8) else { continue };
            words += 1;
            if let Err(error) = encode(isa, &decoded.instruction, 8) {
                refusals.insert(
                    format!("{chip}: {error:?}"),
                    format!("{word:016x} {:?}", decoded.instruction.op),
                );
            }
        }
        assert!(words > 10_000, "{chip}: only {words} words were decoded");
    }
    assert!(refusals.is_empty(), "{refusals:#?}");
}
