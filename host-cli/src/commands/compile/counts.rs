//! Static counts of finished code, read back through the decoders.

use warpsmith::Program;
use warpsmith::internals::chip::Isa;
use warpsmith::internals::chip::nvidia::{Op, Operand};
use warpsmith::internals::chip::terascale::Cf;
use warpsmith::internals::reference::{nvidia, terascale};

/// Each lane of a SIMD has 256 registers, less two sets of four for clauses.
const TERASCALE_REGISTERS: u32 = 248;

/// Sixteen lanes take a warp in two cycles, and a wavefront in four.
const FERMI_ISSUE_CYCLES: u32 = 2;
const TERASCALE_ISSUE_CYCLES: u32 = 4;

/// Keys and values for `--stats`.
pub fn of(program: &Program<'_>) -> Vec<(&'static str, u32)> {
    match terascale::Code::new(program.code, program.target) {
        Some(code) => of_terascale(code, program.registers),
        None => of_nvidia(program),
    }
}

fn of_nvidia(program: &Program<'_>) -> Vec<(&'static str, u32)> {
    let isa = program.target.isa();
    let mut slots: Vec<nvidia::Slot> = nvidia::Code::new(program.code, isa).slots().collect();
    while slots.pop_if(|slot| is_padding(slot)).is_some() {}
    let mut counts = vec![
        ("instructions", slots.len() as u32),
        ("cycles", slots.iter().map(|slot| issue_cycles(isa, slot)).sum()),
        ("occupancy", resident_warps(isa, program.registers)),
    ];
    if isa.is_maxwell() {
        counts.push(("stalls", slots.iter().map(|slot| u32::from(slot.control.stall)).sum()));
    }
    counts
}

fn issue_cycles(isa: Isa, slot: &nvidia::Slot) -> u32 {
    match slot.instruction.filter(|_| isa != Isa::Sm20) {
        Some(instruction) => nvidia::timing::cycles(isa, &instruction, slot.control).into(),
        None => FERMI_ISSUE_CYCLES,
    }
}

/// A closing `NOP`, or a branch to itself or to its own control word.
fn is_padding(slot: &nvidia::Slot) -> bool {
    slot.instruction.is_some_and(|instruction| match (instruction.op, instruction.src[0].operand) {
        (Op::Nop, _) => true,
        (Op::Bra { .. }, Operand::Imm(to)) => slot.address.wrapping_sub(to) <= nvidia::WORD_BYTES,
        _ => false,
    })
}

/// How many warps one multiprocessor's register file holds.
fn resident_warps(isa: Isa, registers: u32) -> u32 {
    let (registers_per_lane, granule, most) =
        if isa == Isa::Sm20 { (1024, 2, 48) } else { (2048, 8, 64) };
    (registers_per_lane / registers.max(1).next_multiple_of(granule)).min(most)
}

fn of_terascale(code: terascale::Code<'_>, registers: u32) -> Vec<(&'static str, u32)> {
    let (mut instructions, mut bundles, mut fetches, mut clauses) = (0, 0, 0, 0);
    for cf in (0..code.control_end()).flat_map(|address| code.cf(address)) {
        instructions += 1;
        match cf {
            Cf::Alu(clause) => {
                for group in code.groups(&clause).flatten() {
                    instructions += group.slots.len() as u32;
                    bundles += 1;
                }
            }
            Cf::Fetch(clause) => fetches += u32::from(clause.count),
            _ => continue,
        }
        clauses += 1;
    }
    let occupancy = TERASCALE_REGISTERS / registers.max(1);
    vec![
        ("instructions", instructions + fetches),
        ("cycles", TERASCALE_ISSUE_CYCLES * (bundles + fetches)),
        ("bundles", bundles),
        ("clauses", clauses),
        ("occupancy", occupancy),
    ]
}
