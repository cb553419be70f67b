//! Changes to GLSL that keep its tokens whole, and so get past the lexer and often the parser.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};

use super::NEXT_FILE;

const VERSIONS: &str = "100,110,120,130,140,150,300 es,310 es,320 es,330,400,410,420,430,440,450,\
    460,150 compatibility,460 compatibility";

/// Words that can often stand in each other's place. The last are the extensions.
static KINDS: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
    let paragraphs = include_str!("../../../modules/glsl/words.txt").split("\n\n").skip(1);
    paragraphs.map(|words| words.split_whitespace().collect()).collect()
});

static KIND_OF: LazyLock<HashMap<&[u8], &[&str]>> = LazyLock::new(|| {
    KINDS.iter().flat_map(|kind| kind.iter().map(|word| (word.as_bytes(), &kind[..]))).collect()
});

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Near enough to GLSL's own.
fn tokens(text: &[u8]) -> Vec<Range<usize>> {
    let is_in_sign = |byte: u8| b"+-*/%<>=!&|^#".contains(&byte);
    let belong_together = |&first: &u8, &second: &u8| {
        is_in_word(first) && is_in_word(second)
            || is_in_sign(first) && is_in_sign(second)
            || matches!((first, second), (b'0'..=b'9', b'.') | (b'.', b'0'..=b'9'))
    };
    let all = ranges(text.chunk_by(belong_together));
    all.filter(|token| !text[token.start].is_ascii_whitespace()).collect()
}

fn lines(text: &[u8]) -> Vec<Range<usize>> {
    ranges(text.split_inclusive(|&byte| byte == b'\n')).collect()
}

fn ranges<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> impl Iterator<Item = Range<usize>> {
    pieces.scan(0, |end, piece| Some(std::mem::replace(end, *end + piece.len())..*end))
}

/// Up to `most` neighbours.
fn some_of(pieces: &[Range<usize>], most: usize, u: &mut Unstructured) -> Result<Range<usize>> {
    let first = u.choose_index(pieces.len())?;
    let last = (first + u.choose_index(most)?).min(pieces.len() - 1);
    Ok(pieces[first].start..pieces[last].end)
}

fn edit(text: &mut Vec<u8>, donor: &[u8], u: &mut Unstructured) -> Result<()> {
    let (all, all_lines) = (tokens(text), lines(text));
    // The first line gives the stage, and the second mostly the version.
    let [_, second, later_lines @ ..] = &all_lines[..] else { return Ok(()) };
    let names: Vec<_> = all
        .iter()
        .filter(|&token| text[token.start].is_ascii_alphabetic())
        .filter(|&token| !KIND_OF.contains_key(&text[token.clone()]))
        .collect();
    let name = |u: &mut Unstructured| u.choose(&names).map(|&token| &text[token.clone()]);
    let word = |u: &mut Unstructured| u.choose(&KINDS).and_then(|kind| u.choose(kind).copied());
    let donor = *u.choose(&[donor, text])?;
    let (token, line) = (u.choose(&all)?.clone(), some_of(later_lines, 2, u)?);
    let (place, new): (_, Vec<u8>) = match u.int_in_range(0..=19)? {
        0..=4 => {
            let known: Vec<_> =
                all.iter().filter_map(|it| Some((it, KIND_OF.get(&text[it.clone()])?))).collect();
            let &(token, kind) = u.choose(&known)?;
            (token.clone(), u.choose(kind)?.as_bytes().into())
        }
        5 | 6 => ((*u.choose(&names)?).clone(), name(u)?.into()),
        7 => ((*u.choose(&names)?).clone(), word(u)?.into()),
        8 => (token.end..token.end, format!(" {} ", word(u)?).into()),
        9 => (some_of(&all, 3, u)?, Vec::new()),
        10 => (some_of(&all, 4, u)?, donor[some_of(&tokens(donor), 8, u)?].into()),
        11 | 12 => (line.start..line.start, donor[some_of(&lines(donor), 3, u)?].into()),
        13 => (line, Vec::new()),
        14 => {
            let extension = u.choose(&KINDS[KINDS.len() - 1])?;
            (second.end..second.end, format!("#extension {extension} : enable\n").into())
        }
        15 => (
            second.clone(),
            format!("#version {}\n", u.choose_iter(Vec::from_iter(VERSIONS.split(',')))?).into(),
        ),
        16 => {
            let arguments = [name(u)?, name(u)?, name(u)?][..u.int_in_range(0..=3)?].join(&b',');
            let call = [word(u)?.as_bytes(), b"(", &arguments, b")"].concat();
            ((*u.choose(&names)?).clone(), call)
        }
        17 => {
            let (used, number) = (some_of(&all, 6, u)?, text.len());
            let body = String::from_utf8_lossy(&text[used.clone()]).replace('\n', "\\\n");
            let (head, call) = match u.arbitrary()? {
                true => (format!("M{number} {body}"), format!(" M{number} ")),
                false => (format!("M{number}(x) x"), format!(" M{number}({body}) ")),
            };
            let at = second.end.min(used.start);
            (
                at..used.end,
                [b"#define ", head.as_bytes(), b"\n", &text[at..used.start], call.as_bytes()]
                    .concat(),
            )
        }
        18 => {
            let starts_file = |it: &&[u8]| *it == NEXT_FILE.as_bytes();
            let number = 1 + text.windows(NEXT_FILE.len()).filter(starts_file).count();
            let directive = format!("#include \"{number}\"\n").repeat(u.int_in_range(1..=2)?);
            let once: &[u8] = if u.arbitrary()? { b"#pragma once\n" } else { b"" };
            let moved = [NEXT_FILE.as_bytes(), once, &text[line.clone()]].concat();
            (line.start..text.len(), [directive.as_bytes(), &text[line.end..], &moved].concat())
        }
        _ => return crate::fuzz::mutate(text, u),
    };
    text.splice(place, new);
    Ok(())
}

pub fn apply(text: &[u8], donor: &[u8], u: &mut Unstructured) -> Result<Vec<u8>> {
    let mut text = text.to_vec();
    for _ in 0..*u.choose(&[1, 1, 1, 2])? {
        edit(&mut text, donor, u)?;
    }
    Ok(text)
}
