//! The Fermi and Kepler decoders against envydis's reading of Mesa's code.
//!
//! An instruction is put into envydis's words. Operands and types must then match in order, and the
//! other words in any order.

mod spelling;

use std::fs;

use spelling::Spelling;
use warpsmith::internals::chip::Isa;
use warpsmith::internals::reference::nvidia::decode;
use warpsmith::internals::reference::nvidia::effects::texture_of;
use warpsmith_tests::shared;

/// What envydis prints for a default, or not on every chip.
const UNSAID: &[&str] = &[
    "b32", "rn", "ca", "wb", "clamp", "lauto", "all", "dfp", "unk39", "1d", "2d", "()", "zero",
    "ign",
];

#[derive(Debug, PartialEq)]
struct Meaning {
    words: Vec<String>,
    operands: Vec<String>,
}

fn is_type(word: &str) -> bool {
    word.starts_with(['u', 's', 'f']) && word[1..].starts_with(|c: char| c.is_ascii_digit())
}

/// A vector by its first register, and a number by its 32 bits or a double's high word.
fn plain_operand(token: &str) -> String {
    if let Some(number) = token.strip_prefix("0x").or(token.strip_prefix("-0x")) {
        let value = u64::from_str_radix(number, 16).unwrap();
        let bits = if value > u32::MAX.into() { value >> 32 } else { value } as u32;
        return format!("{:#x}", if token.starts_with('-') { bits.wrapping_neg() } else { bits });
    }
    let first = token.split(':').find(|part| *part != "#").unwrap();
    match first.strip_prefix("$r") {
        Some("63d" | "255d") => "0x0".into(),
        Some(number) => format!("$r{}", number.trim_end_matches(['d', 't', 'q'])),
        None => first.replace("d]", "]").replace("d+", "+").replace("d-", "-"),
    }
}

fn meaning(text: &str) -> Meaning {
    let (mut words, mut operands, mut prefix) = (Vec::new(), Vec::new(), String::new());
    for token in
        text.trim_end_matches(" and 0x1").split(' ').filter(|token| !UNSAID.contains(token))
    {
        match token.trim_matches(['(', ')']) {
            "" => {}
            modifier @ ("neg" | "abs" | "not") => prefix += modifier,
            token if token.contains(['$', '[']) || token.contains("0x") => {
                operands.push(std::mem::take(&mut prefix) + &plain_operand(token));
            }
            word => words.push(word.to_owned()),
        }
    }
    words.sort_by_key(|word| (!is_type(word)).then(|| word.clone()));
    Meaning { words, operands }
}

/// Gives a texture's component mask as a word, and drops envydis's guesses at what its sources hold,
/// along with an unused second source.
fn without_texture_layout(text: &str) -> String {
    let mut tokens: Vec<_> = text.split(' ').collect();
    tokens.retain(|token| *token != "()");
    tokens.retain(|token| {
        token.len() != 4
            || ["dall", "llod"].contains(token)
            || !token.chars().all(|c| "iaxyzlodg_".contains(c))
    });
    tokens.pop_if(|last| ["0x0", "$r63", "$r255"].contains(&last.split(':').next().unwrap()));
    let results = tokens.iter().find(|token| token.matches(':').count() == 3).unwrap();
    let mask = results.rsplit(':').fold(0, |mask, part| mask << 1 | u8::from(part != "#"));
    format!("{} mask{mask:x}", tokens.join(" "))
}

fn assert_rows_agree(target: &str, isa: Isa) {
    let table =
        fs::read_to_string(shared().join(format!("vectors/{target}/instructions.tsv"))).unwrap();
    let hex = |text: &str| u64::from_str_radix(text.trim_start_matches("0x"), 16).unwrap();
    let (mut compared, mut wrong) = (0, Vec::new());
    for row in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let Some(decoded) = decode(isa, hex(row[0]), hex(row[1]) as u32) else {
            wrong.push(format!("{} {} is not decoded", row[0], row[2]));
            continue;
        };
        if row[3] == "-" {
            compared += 1;
            let ours = Spelling::text(isa, decoded);
            let theirs = texture_of(decoded.instruction.op)
                .map_or(row[2].into(), |_| without_texture_layout(row[2]));
            if meaning(&ours) != meaning(&theirs) {
                wrong.push(format!("{} {} is not {:?}", row[0], row[2], meaning(&ours)));
            }
        }
    }
    println!("{target}: {compared} rows compared");
    assert!(compared > 3000 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs ../shared"]
fn sm20_rows_mean_what_envydis_says() {
    assert_rows_agree("sm20", Isa::Sm20);
}

#[test]
#[ignore = "needs ../shared"]
fn sm30_rows_mean_what_envydis_says() {
    assert_rows_agree("sm30", Isa::Sm30);
}

#[test]
#[ignore = "needs ../shared"]
fn sm35_rows_mean_what_envydis_says() {
    assert_rows_agree("sm35", Isa::Sm35);
}
