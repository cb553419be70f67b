//! What the TeraScale tests share.

use std::fs;
use std::mem::MaybeUninit;
use std::path::PathBuf;

use warpsmith::internals::harness::verify::verify;
use warpsmith::{Error, Finding, Language, Limits, Options, Program, Stage, Target};

pub const GENERATIONS: [&str; 4] = ["r600", "r700", "evergreen", "cayman"];

pub fn target(name: &str) -> Target {
    Target::from_name(name).unwrap()
}

pub fn assemble(listing: &str, target: Target) -> Result<Vec<u8>, Error> {
    let mut memory = Box::new_uninit_slice(1 << 20);
    warpsmith::assemble(listing, target, false, &mut memory).map(<[u8]>::to_vec)
}

/// Assembles a listing in which `;` also ends a line.
pub fn code(listing: &str, chip: &str) -> Vec<u8> {
    let code = assemble(&listing.replace(';', "\n"), target(chip));
    code.unwrap_or_else(|error| panic!("{chip}: {error}\n{listing}"))
}

pub fn listing(code: &[u8], target: Target) -> String {
    let mut text = String::new();
    warpsmith::disassemble(code, target, &mut text).unwrap();
    text
}

pub fn findings(code: &[u8], target: Target, limits: Limits) -> Vec<Finding> {
    let (mut storage, mut found) = ([MaybeUninit::uninit(); 1 << 10], Vec::new());
    warpsmith::check(code, target, limits, &mut storage, |finding| found.push(finding)).unwrap();
    found
}

pub fn limits(registers: u32, stack: u32) -> Limits {
    let mut limits = Limits::default();
    (limits.registers, limits.stack) = (Some(registers), Some(stack));
    limits
}

pub fn shared(path: &str) -> PathBuf {
    crate::shared().join(path)
}

/// A program that Mesa compiled.
pub struct MesaProgram {
    pub name: String,
    pub code: Vec<u8>,
    /// The lines of Mesa's disassembly.
    pub lines: Vec<String>,
    pub registers: u32,
    pub stack: u32,
}

pub fn mesa_programs(generation: &str) -> Vec<MesaProgram> {
    let paths = crate::files_ending(shared("vectors").join(generation), "bin");
    assert!(paths.len() > 40);
    let read = |path: PathBuf| {
        let text = fs::read_to_string(path.with_extension("txt")).unwrap();
        let mut lines = text.lines().skip_while(|line| !line.contains(" gprs "));
        let header = lines.next().unwrap().split_whitespace();
        let counts: Vec<u32> = header.filter_map(|word| word.parse().ok()).collect();
        MesaProgram {
            name: path.file_stem().unwrap().to_string_lossy().into(),
            code: fs::read(&path).unwrap(),
            lines: lines.take_while(|line| !line.starts_with('=')).map(String::from).collect(),
            registers: counts[1],
            stack: counts[2],
        }
    };
    paths.into_iter().map(read).collect()
}

/// Compiles GLSL 4.50, verifies it, and gives `work` the program and the count of compared values.
pub fn with_glsl<T>(
    mut options: Options<'_>,
    stage: Stage,
    text: &str,
    work: impl FnOnce(&Program<'_>, u64) -> T,
) -> Result<T, Error> {
    (options.language, options.stage) = (Language::Glsl, Some(stage));
    let (text, mut memory) = (format!("#version 450\n{text}"), Box::new_uninit_slice(4 << 20));
    let program = warpsmith::compile(text.as_bytes(), &options, &mut memory)?;
    match verify(text.as_bytes(), &options, &program) {
        Ok(report) => Ok(work(&program, report.values)),
        Err(failure) => panic!("{}: {failure}\n{text}", options.target),
    }
}
