//! Ways to damage a valid input.

use arbitrary::{Result, Unstructured};

/// Numbers at the ends of fields, tables and types.
pub const EDGES: &[u32] =
    &[0, 1, 2, 4, 31, 32, 255, 0xffff, 0x1_0000, 1 << 31, u32::MAX - 3, u32::MAX];

/// Changes some bytes in a few places.
pub fn mutate(input: &mut Vec<u8>, u: &mut Unstructured) -> Result<()> {
    for _ in 0..u.int_in_range(1..=3)? {
        let start = u.int_in_range(0..=input.len())?;
        let end = input.len().min(start + u.int_in_range(0..=8)?);
        match u.int_in_range(0..=5)? {
            0 => drop(input.drain(start..end)),
            1 => input.insert(start, u.arbitrary()?),
            2 => input[start..end].fill(*u.choose(b"\0\xff9f")?),
            3 => {
                let (copy, to) = (input[start..end].to_vec(), u.int_in_range(0..=input.len())?);
                input.splice(to..to, copy);
            }
            _ if start < end => input[start] ^= 1 << u.int_in_range(0..=7)?,
            _ => input.truncate(start),
        }
    }
    Ok(())
}

/// Mostly changes whole words, which gets past a lexer, and sometimes bytes too.
pub fn damaged_text(text: &str, u: &mut Unstructured) -> Result<String> {
    let is_separator = |letter: char| " \n,()".contains(letter);
    let mut pieces: Vec<_> = text.split_inclusive(is_separator).map(String::from).collect();
    for _ in 0..u.int_in_range(0..=2)? {
        let index = u.choose_index(pieces.len())?;
        let word = pieces[index].trim_end_matches(is_separator);
        let other = match word.parse::<u32>() {
            Ok(_) => u.choose(EDGES)?.to_string(),
            Err(_) => pieces[u.choose_index(pieces.len())?].trim_end_matches(is_separator).into(),
        };
        pieces[index] = format!("{other}{}", &pieces[index][word.len()..]);
    }
    let mut bytes = pieces.concat().into_bytes();
    if u.ratio(1, 3)? {
        mutate(&mut bytes, u)?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
