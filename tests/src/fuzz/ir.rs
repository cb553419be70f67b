//! Generated programs, whole and damaged.

use arbitrary::{Result, Unstructured};
use warpsmith::{ErrorKind, Target, compile};

use crate::programs::{AMPLE_BYTES, Case, Verdict, reprint};

/// A valid program is refused by name, or compiles to code that passes verification in any storage.
pub fn programs(u: &mut Unstructured) -> Result<bool> {
    let case = Case::from_bytes(u.bytes(u.len())?, Target::ALL);
    Ok(matches!(case.assert_holds(), Verdict::Verified(report) if report.values > 0))
}

/// A text is refused, or else prints to a text that reads back the same, and compiles cleanly.
pub fn ir_text(u: &mut Unstructured) -> Result<bool> {
    let mut edits = Unstructured::new(u.bytes(u.len().min(64))?);
    let case = Case::from_bytes(u.bytes(u.len().min(512))?, Target::ALL);
    let mut text = exchange_words(&case.text, &mut edits)?.into_bytes();
    if edits.ratio(1, 3)? {
        super::mutate(&mut text, &mut edits)?;
    }
    let Ok(printed) = reprint(&text) else { return Ok(false) };
    assert_eq!(reprint(printed.as_bytes()).as_ref(), Ok(&printed));
    let mut memory = Vec::<u8>::with_capacity(AMPLE_BYTES);
    if let Err(error) = compile(&text, &case.options(), memory.spare_capacity_mut()) {
        assert!(
            !matches!(error.kind, ErrorKind::Internal(_) | ErrorKind::Unencodable(_)),
            "{error}:\n{printed}"
        );
    }
    Ok(true)
}

/// Damage by whole words gets past the lexer, to the validator and the passes.
fn exchange_words(text: &str, u: &mut Unstructured) -> Result<String> {
    const NUMBERS: &[&str] =
        &["0", "1", "4", "255", "65536", "2147483648", "4294967292", "4294967295"];
    let is_separator = |letter: char| " \n,()".contains(letter);
    let mut pieces: Vec<_> = text.split_inclusive(is_separator).map(String::from).collect();
    for _ in 0..u.int_in_range(0..=2)? {
        let index = u.choose_index(pieces.len())?;
        let word = pieces[index].trim_end_matches(is_separator);
        let other = match word.parse::<u32>() {
            Ok(_) => u.choose(NUMBERS)?,
            Err(_) => pieces[u.choose_index(pieces.len())?].trim_end_matches(is_separator),
        };
        pieces[index] = format!("{other}{}", &pieces[index][word.len()..]);
    }
    Ok(pieces.concat())
}
