//! Damaged SPIR-V and TGSI.

use std::fs;
use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use warpsmith::{ErrorKind, Language, OptLevel, Target, compile};

use crate::front::{FOLDINGS, options, read};
use crate::programs::AMPLE_BYTES;
use crate::spirv::{assemble, samples};

fn texts(extension: &str) -> impl Iterator<Item = String> {
    samples(extension).into_iter().map(|path| fs::read_to_string(path).unwrap())
}

static MODULES: LazyLock<Vec<Vec<u8>>> =
    LazyLock::new(|| texts("spvasm").map(|text| assemble(&text)).collect());
static DUMPS: LazyLock<Vec<String>> = LazyLock::new(|| texts("tgsi").collect());

/// An input is refused, or else gives valid IR, which any chip compiles or refuses by name.
fn check(input: &[u8], language: Language, u: &mut Unstructured) -> Result<bool> {
    let mut options = options(language);
    options.target = *u.choose(Target::ALL)?;
    options.opt_level = *u.choose(&[OptLevel::Full, OptLevel::None])?;
    if read(input, &options, *u.choose(&FOLDINGS)?, |_| ()).is_err() {
        return Ok(false);
    }
    let mut memory = Vec::<u8>::with_capacity(AMPLE_BYTES);
    if let Err(error) = compile(input, &options, memory.spare_capacity_mut()) {
        let is_ours = matches!(error.kind, ErrorKind::Internal(_) | ErrorKind::Unencodable(_));
        assert!(!is_ours, "{error} on {}", options.target);
    }
    Ok(true)
}

/// Small changes to whole words keep the instructions apart, and so get deep into the reader.
pub fn spirv(u: &mut Unstructured) -> Result<bool> {
    let mut module = u.choose(&MODULES)?.clone();
    let words = module.as_chunks_mut().0;
    for _ in 0..u.int_in_range(1..=2)? {
        let at = u.choose_index(words.len())?;
        let (old, other) = (u32::from_le_bytes(words[at]), u32::from_le_bytes(*u.choose(words)?));
        words[at] = u32::to_le_bytes(match u.int_in_range(0..=5)? {
            0 => old & 0xffff_0000 | other & 0xffff,
            1 => *u.choose(&[0, 1, 2, 31, 32, 0xffff, 1 << 31, u32::MAX])?,
            _ => old.wrapping_add_signed(u.int_in_range(-2..=2)?),
        });
    }
    if u.ratio(1, 8)? {
        super::mutate(&mut module, u)?;
    }
    check(&module, Language::Spirv, u)
}

pub fn tgsi(u: &mut Unstructured) -> Result<bool> {
    let all_lines: Vec<_> = DUMPS.iter().flat_map(|dump| dump.lines()).collect();
    let mut lines: Vec<_> = u.choose(&DUMPS)?.lines().map(String::from).collect();
    for _ in 0..u.int_in_range(1..=2)? {
        let at = u.choose_index(lines.len())?;
        lines[at] = match u.int_in_range(0..=3)? {
            0 => u.choose_iter(all_lines.iter())?.to_string(),
            1 => lines[at].replacen(u.choose(&["x", "y", "z"])?, u.choose(&["x", "w", ""])?, 1),
            _ => {
                let digit = format!("[{}", u.int_in_range(0..=2)?);
                lines[at].replacen(&digit, u.choose(&["[0", "[1", "[2", "[127", "[4294967295"])?, 1)
            }
        };
    }
    let mut text = lines.join("\n").into_bytes();
    if u.ratio(1, 4)? {
        super::mutate(&mut text, u)?;
    }
    check(&text, Language::Tgsi, u)
}
