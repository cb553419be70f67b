//! The public view of instructions, and warps that a host steps.

mod stages;
mod traps;
mod view;

use std::collections::{BTreeMap, BTreeSet};

use warpsmith::decode::{AccessKind, Control, Instruction, Register, Space, Unit, instructions};
use warpsmith::internals::reference::nvidia::simulate as nvidia;
use warpsmith::internals::reference::terascale;
use warpsmith::simulate::{
    Access, Descriptor, Dimension, Emit, Host, Lod, Record, Sample, SamplePoint, Status, Texel,
    TextureInfo, Trap, TrapKind, Warp,
};
use warpsmith::{Language, Limits, Options, Program, Stage, Target, compile};
use warpsmith_tests::fuzz::seeded_inputs;
use warpsmith_tests::hosts::Obliging;
use warpsmith_tests::programs::Case;
use warpsmith_tests::terascale::{code, listing, target};

const CHIPS: [&str; 11] = [
    "sm20",
    "sm30",
    "sm35",
    "sm50",
    "sm52",
    "sm53",
    "r600",
    "rv610",
    "r700",
    "evergreen",
    "cayman",
];

fn with_program<T>(text: &str, target: Target, work: impl FnOnce(&Program<'_>) -> T) -> T {
    let (mut options, mut storage) = (Options::new(target), Box::new_uninit_slice(1 << 20));
    options.language = Language::Ir;
    work(&compile(text.as_bytes(), &options, &mut storage).unwrap())
}

/// Generated programs of every stage.
fn for_each_program(target: Target, count: usize, mut work: impl FnMut(&Program<'_>)) {
    let mut storage = Box::new_uninit_slice(16 << 20);
    for input in seeded_inputs().take(count) {
        let case = Case::from_bytes(&input[..768], &[target]);
        if let Ok(program) = compile(case.text.as_bytes(), &case.options(), &mut storage) {
            work(&program);
        }
    }
}

fn nvidia_code(text: &str, chip: &str) -> Vec<u8> {
    let mut storage = Box::new_uninit_slice(1 << 20);
    warpsmith::assemble(text, target(chip), false, &mut storage).unwrap().to_vec()
}

fn decoded(code: &[u8], chip: &str) -> Vec<Instruction> {
    instructions(code, target(chip)).unwrap().collect()
}

/// The mnemonic, the unit, the registers and the access.
fn summary(instruction: &Instruction) -> String {
    let names = |registers: Vec<Register>| registers.iter().map(|it| format!(" {it}")).collect();
    let [reads, writes]: [String; 2] =
        [instruction.reads().collect(), instruction.writes().collect()].map(names);
    let memory = instruction.memory().map(|it| format!(", {} {} {}", it.space, it.kind, it.bytes));
    let (mnemonic, unit) = (instruction.mnemonic(), instruction.unit().unwrap());
    format!("{mnemonic} {unit}{reads} ->{writes}{}", memory.unwrap_or_default())
}
