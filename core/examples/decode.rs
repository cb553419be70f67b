//! Prints what each instruction of a file of raw machine code reads and writes.
//!
//! `cargo run --example decode -- sm50 shader.bin`

use std::error::Error;
use std::{env, fs};

use warpsmith::Target;
use warpsmith::decode::{Control, Instruction, Register, instructions};

fn names(registers: impl Iterator<Item = Register>) -> String {
    registers.map(|register| register.to_string()).collect::<Vec<_>>().join(" ")
}

fn describe(instruction: Instruction) -> String {
    let (reads, writes) = (names(instruction.reads()), names(instruction.writes()));
    let mut line = format!("{:#06x} {instruction} | {reads} -> {writes}", instruction.address());
    if let Some(memory) = instruction.memory() {
        line += &format!(" | {} of {} bytes, {}", memory.kind, memory.bytes, memory.space);
    }
    if let Control::Maxwell { write_barrier: Some(barrier), .. } = instruction.control() {
        line += &format!(" | sets barrier {barrier}");
    }
    line
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [target, path] = &arguments[..] else { return Err("usage: decode TARGET FILE".into()) };
    let target = Target::from_name(target).ok_or("no such target")?;
    for instruction in instructions(&fs::read(path)?, target)? {
        println!("{}", describe(instruction));
    }
    Ok(())
}

#[test]
fn describes_a_load() {
    let code = [0x0712_u64, 0xeed5_2000_0007_0204].map(u64::to_le_bytes).concat();
    let load = instructions(&code, Target::from_name("sm50").unwrap()).unwrap().next().unwrap();
    let line =
        "0x0008 LDG.E.64 R4, [R2] | R2 R3 -> R4 R5 | load of 8 bytes, global | sets barrier 0";
    assert_eq!(describe(load), line);
}
