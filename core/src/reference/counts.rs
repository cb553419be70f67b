//! Static counts of finished code, read back through the decoders.

use super::{nvidia, terascale};
use crate::chip::Isa;
use crate::chip::nvidia::{Op, Operand};
use crate::chip::terascale::Cf;
use crate::interface::Program;

/// Each lane of a SIMD has 256 registers, less two sets of four for clauses.
const TERASCALE_REGISTERS: u32 = 248;

/// Sixteen lanes take a warp in two cycles, and a wavefront in four.
const FERMI_ISSUE_CYCLES: u64 = 2;
const TERASCALE_ISSUE_CYCLES: u64 = 4;

/// What a program costs, with each instruction counted once however often it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Without control words, literals and the closing padding.
    pub instructions: u64,
    /// The cycles that one warp or wavefront takes to issue them, if it never waits for memory.
    pub cycles: u64,
    /// How many warps or wavefronts the registers of one multiprocessor or SIMD hold.
    pub occupancy: u32,
    /// On Maxwell: the sum of the stall counts.
    pub stalls: Option<u64>,
    /// On TeraScale: the groups of ALU instructions that issue together.
    pub bundles: Option<u64>,
    /// On TeraScale: the ALU and fetch clauses.
    pub clauses: Option<u64>,
}

impl Counts {
    /// Counts a program's code, without its copy shader.
    pub fn of(program: &Program<'_>) -> Self {
        match terascale::Code::new(program.code, program.target) {
            Some(code) => of_terascale(code, program.registers),
            None => of_nvidia(program),
        }
    }
}

fn of_nvidia(program: &Program<'_>) -> Counts {
    let isa = program.target.isa;
    let start = Counts {
        occupancy: resident_warps(isa, program.registers),
        stalls: isa.is_maxwell().then_some(0),
        ..Counts::default()
    };
    let (mut all, mut unpadded) = (start, start);
    for slot in nvidia::Code::new(program.code, isa).slots() {
        all.instructions += 1;
        all.cycles += issue_cycles(isa, &slot);
        all.stalls = all.stalls.map(|sum| sum + u64::from(slot.control.stall));
        if !is_padding(&slot) {
            unpadded = all;
        }
    }
    unpadded
}

fn issue_cycles(isa: Isa, slot: &nvidia::Slot) -> u64 {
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
    (registers_per_lane / registers.clamp(1, registers_per_lane + 1).next_multiple_of(granule))
        .min(most)
}

fn of_terascale(code: terascale::Code<'_>, registers: u32) -> Counts {
    let (mut instructions, mut bundles, mut fetches, mut clauses) = (0, 0, 0, 0);
    for cf in (0..code.control_end()).flat_map(|address| code.cf(address)) {
        instructions += 1;
        match cf {
            Cf::Alu(clause) => {
                for group in code.groups(&clause).flatten() {
                    instructions += group.slots.len() as u64;
                    bundles += 1;
                }
            }
            Cf::Fetch(clause) => fetches += u64::from(clause.count),
            _ => continue,
        }
        clauses += 1;
    }
    Counts {
        instructions: instructions + fetches,
        cycles: TERASCALE_ISSUE_CYCLES * (bundles + fetches),
        occupancy: TERASCALE_REGISTERS / registers.max(1),
        stalls: None,
        bundles: Some(bundles),
        clauses: Some(clauses),
    }
}
