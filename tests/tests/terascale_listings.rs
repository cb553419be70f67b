//! The TeraScale decoder against Mesa's disassembler.

use warpsmith_tests::terascale::{GENERATIONS, assemble, listing, mesa_programs, target};

/// Mesa's spellings, and ours.
const SPELLINGS: [(&str, &str); 10] = [
    ("ALU_NOP", "NOP"),
    ("CF_NATIVE", "NOP"),
    (" RET ", " RETURN "),
    ("_sat", ""),
    ("T0.", "R124."),
    ("T1.", "R125."),
    ("T2.", "R126."),
    ("T3.", "R127."),
    ("@R", "@"),
    // Its disassembler takes the LDS operation numbered 0 for the ALU operation numbered 0.
    ("000220f8    23      x: ADD ", "x: LDS_ADD "),
];

/// An instruction's slot, mnemonic, bank swizzle, and its direct registers, constants and forwarded
/// results with their swizzles and modifiers.
fn essentials(line: &str) -> Vec<String> {
    let words: Vec<_> = line.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let is_slot = |word: &&str| word.len() == 2 && word.ends_with(':');
    let is_name = |word: &&str| word.starts_with(|first: char| first.is_ascii_uppercase());
    let start = words.iter().position(is_slot).or_else(|| words.iter().position(is_name)).unwrap();
    let (head, rest) = words[start..].split_at(1 + usize::from(is_slot(&words[start])));
    let is_operand = |word: &&&str| {
        let bare = word.trim_matches(['-', '|']);
        let is_register = bare.starts_with('R') && bare.contains('.') && !bare.contains('[');
        let is_constant = bare.starts_with("KC") && bare.contains("].");
        is_register
            || is_constant
            || ["PV.", "PS", "VEC_", "SCL_"].iter().any(|it| bare.starts_with(it))
    };
    // Mesa shows no register for a result that is not written, and a range for a burst.
    let operands = rest.iter().skip(words.contains(&"NO_WRITE").into()).filter(is_operand);
    let without_range = |word: &&str| match word.split_once('.') {
        Some((name, swizzle)) if name.starts_with('R') => {
            format!("{}.{swizzle}", name.split('-').next().unwrap())
        }
        _ => word.to_string(),
    };
    let mut essentials: Vec<_> = head.iter().chain(operands).map(without_range).collect();
    match head[head.len() - 1] {
        // We list the sources that it stores but does not read.
        "NOP" => essentials.truncate(head.len()),
        // On Cayman, Mesa adds a second channel that only structured reads use.
        "VFETCH" | "READ_SCRATCH" | "GET_BUFFER_RESINFO" => {
            let end = essentials[2].find('.').unwrap() + 2;
            essentials[2].truncate(end);
        }
        _ => {}
    }
    essentials
}

#[test]
#[ignore = "needs ../shared"]
fn every_instruction_reads_as_mesa_reads_it() {
    let (mut compared, mut wrong) = (0, Vec::new());
    for generation in GENERATIONS {
        for program in mesa_programs(generation) {
            let ours = listing(&program.code, target(generation));
            let ours =
                ours.lines().filter(|it| !it.contains("LITERALS") && !it.contains("ALU_EXTENDED"));
            let has_text = |line: &&String| line.contains(|it: char| it.is_ascii_uppercase());
            let is_padding = |line: &&String| line.contains(" 00000000 00000000 CF_NATIVE");
            let theirs = program.lines.iter().filter(has_text).filter(|line| !is_padding(line));
            assert_eq!(
                ours.clone().count(),
                theirs.clone().count(),
                "{generation} {}",
                program.name
            );
            for (ours, theirs) in ours.zip(theirs) {
                let respelled =
                    SPELLINGS.iter().fold(theirs.clone(), |it, (a, b)| it.replace(a, b));
                compared += 1;
                if essentials(ours) != essentials(&respelled) {
                    wrong.push(format!("{generation} {}:\n{theirs}\n{ours}", program.name));
                }
            }
        }
    }
    assert!(compared > 10_000, "only {compared} instructions were compared");
    assert!(
        wrong.is_empty(),
        "{} differ:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(20)].join("\n")
    );
}

#[test]
fn a_size_that_ends_inside_a_word_is_refused() {
    let sized =
        |bytes: u32| assemble(&format!("NOP END_OF_PROGRAM\n.size {bytes}"), target("r700"));
    assert_eq!(sized(16).unwrap().len(), 16);
    assert!(sized(20).unwrap_err().to_string().contains("a multiple of 8"));
}
