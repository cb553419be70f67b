//! Damaged SPIR-V, TGSI and Direct3D bytecode.
//!
//! An input that starts as a module or a dump does is taken as it stands, so real shaders can seed a
//! corpus. Any other says how to damage one of the samples.

use std::fs;
use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use warpsmith::internals::harness::verify::{self, Failure};
use warpsmith::{ErrorKind, Language, OptLevel, Options, Target, compile};

use super::EDGES;
use crate::front::{FOLDINGS, options, read};
use crate::programs::AMPLE_BYTES;
use crate::spirv::{assemble, samples};

/// Longer code is only checked, since running it would take most of the fuzzer's time.
const MAX_SIMULATED_BYTES: usize = 2048;

fn texts(extension: &str) -> impl Iterator<Item = String> {
    samples(extension).into_iter().map(|path| fs::read_to_string(path).unwrap())
}

pub static MODULES: LazyLock<Vec<Vec<u8>>> =
    LazyLock::new(|| texts("spvasm").map(|text| assemble(&text)).collect());
pub static DUMPS: LazyLock<Vec<String>> = LazyLock::new(|| texts("tgsi").collect());
static CONTAINERS: LazyLock<Vec<Vec<u8>>> =
    LazyLock::new(|| crate::dxbc::samples().into_iter().map(|(_, bytes)| bytes).collect());

/// The compiler refuses an input by name, or makes code that breaks none of the checker's rules and,
/// if `simulates`, does what the IR does. Returns whether it made code.
pub fn assert_compiles_cleanly(input: &[u8], options: &Options, simulates: bool) -> bool {
    let mut memory = Vec::<u8>::with_capacity(AMPLE_BYTES);
    let compiled = compile(input, options, memory.spare_capacity_mut());
    let registers = compiled.as_ref().map_or(0, |program| program.registers);
    assert!(registers <= options.max_registers.unwrap_or(u32::MAX), "{options:?}");
    let fault = match compiled {
        Err(error) => Some(error.into()),
        Ok(program) if simulates && program.code.len() <= MAX_SIMULATED_BYTES => {
            verify::verify(input, options, &program).err()
        }
        Ok(program) => verify::check(&program, options.abi).err(),
    };
    // Verification also reads the code that folding shows to be dead, and may refuse that.
    let is_refusal = |fault: &Failure| {
        matches!(fault, Failure::Compile(error)
            if !matches!(error.kind, ErrorKind::Internal(_) | ErrorKind::Unencodable(_)))
    };
    if let Some(fault) = fault.filter(|fault| !is_refusal(fault)) {
        let ir = read(input, options, FOLDINGS[0], |shader| shader.to_string());
        panic!("{}, {:?}: {fault}\n{}", options.target, options.opt_level, ir.unwrap_or_default());
    }
    compiled.is_ok()
}

/// An input is refused, or else gives valid IR, which any chip compiles cleanly.
fn check(input: &[u8], language: Language, settings: &mut Unstructured) -> Result<bool> {
    let mut options = options(language);
    options.target = *settings.choose(Target::ALL)?;
    options.opt_level = *settings.choose(&[OptLevel::Full, OptLevel::None])?;
    if read(input, &options, *settings.choose(&FOLDINGS)?, |_| ()).is_err() {
        return Ok(false);
    }
    assert_compiles_cleanly(input, &options, settings.ratio(1, 8)?);
    Ok(true)
}

/// Where every byte belongs to a file, the settings come from their sum.
pub fn settings_of(input: &[u8]) -> [u8; 32] {
    let mut settings = [0; _];
    fastrand::Rng::with_seed(input.iter().map(|&byte| u64::from(byte)).sum()).fill(&mut settings);
    settings
}

fn check_whole(language: Language, u: &mut Unstructured) -> Result<bool> {
    let input = u.bytes(u.len())?;
    check(input, language, &mut Unstructured::new(&settings_of(input)))
}

/// Makes an instruction use another earlier result of the same type, which often leaves a valid module.
fn exchange_operand(words: &mut [[u8; 4]], u: &mut Unstructured) -> Result<()> {
    const HEADER_WORDS: usize = 5;
    let (mut results, mut uses) = (Vec::<[[u8; 4]; 2]>::new(), Vec::new());
    let mut start = HEADER_WORDS;
    while let Some(&first) = words.get(start) {
        let end = start + (u32::from_le_bytes(first) >> 16) as usize;
        // What has a type, a result and operands is taken to be a value.
        if let [_, ty, id, _, ..] = words[start..end] {
            let made = |at: usize| results.iter().rfind(|result| result[1] == words[at]);
            uses.extend((start + 3..end).filter_map(|at| Some((at, made(at)?[0], results.len()))));
            results.push([ty, id]);
        }
        start = end;
    }
    let &(at, ty, earlier) = u.choose(&uses)?;
    let alike: Vec<_> = results[..earlier].iter().filter(|result| result[0] == ty).collect();
    words[at] = u.choose(&alike)?[1];
    Ok(())
}

/// Small changes to whole words keep the instructions apart, and so get deep into the reader.
pub fn spirv(u: &mut Unstructured) -> Result<bool> {
    if u.peek_bytes(4) == Some(&spirv::MAGIC_NUMBER.to_le_bytes()) {
        return check_whole(Language::Spirv, u);
    }
    let mut module = u.choose(&MODULES)?.clone();
    let words = module.as_chunks_mut().0;
    if u.ratio(1, 3)? {
        exchange_operand(words, u)?;
        return check(&module, Language::Spirv, u);
    }
    for _ in 0..u.int_in_range(1..=2)? {
        let at = u.choose_index(words.len())?;
        let (old, other) = (u32::from_le_bytes(words[at]), u32::from_le_bytes(*u.choose(words)?));
        words[at] = u32::to_le_bytes(match u.int_in_range(0..=5)? {
            0 => old & 0xffff_0000 | other & 0xffff,
            1 => *u.choose(EDGES)?,

            _ => old.wrapping_add_signed(u.int_in_range(-2..=2)?),
        });
    }
    if u.ratio(1, 8)? {
        super::mutate(&mut module, u)?;
    }
    check(&module, Language::Spirv, u)
}

pub fn tgsi(u: &mut Unstructured) -> Result<bool> {
    if let Some(b"VERT" | b"TESS" | b"GEOM" | b"FRAG" | b"COMP") = u.peek_bytes(4) {
        return check_whole(Language::Tgsi, u);
    }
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

/// Most changes keep an instruction's length, so that the reader gets to its operands.
pub fn dxbc(u: &mut Unstructured) -> Result<bool> {
    const OPCODE: u32 = 0x7ff;
    const REGISTER_KIND: u32 = 0xff << 12;
    if u.peek_bytes(4) == Some(b"DXBC") {
        return check_whole(Language::Dxbc, u);
    }
    let mut container = u.choose(&CONTAINERS)?.clone();
    let words = container.as_chunks_mut().0;
    for _ in 0..u.int_in_range(1..=2)? {
        let at = u.choose_index(words.len())?;
        let old = u32::from_le_bytes(words[at]);
        words[at] = u32::to_le_bytes(match u.int_in_range(0..=5)? {
            0 => old & !OPCODE | u.int_in_range(0..=220)?,
            1 => old & !REGISTER_KIND | u.int_in_range(0..=43)? << 12,
            2 => *u.choose(EDGES)?,
            3 => old ^ 1 << u.int_in_range(0..=31)?,
            _ => old.wrapping_add_signed(u.int_in_range(-2..=2)?),
        });
    }
    if u.ratio(1, 8)? {
        super::mutate(&mut container, u)?;
    }
    check(&container, Language::Dxbc, u)
}
