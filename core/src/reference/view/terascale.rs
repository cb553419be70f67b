//! The view of a TeraScale instruction.

use core::fmt;

use super::{Control, Family, Instruction, Memory, Register, Registers, Unit};
use crate::chip::terascale::{AluClauseOp, Cf, CfFlags, Fetch};
use crate::reference::terascale::code::{Group, SCALAR_SLOT, Slot, Unreadable};
use crate::reference::terascale::{Chip, Code, effects, listing};

const WORD_BYTES: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct View {
    chip: Chip,
    /// In words.
    address: u32,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Cf(Cf),
    Alu { slot: Slot, literals: [u32; 4], literal_count: usize },
    Fetch(Fetch),
    Word(u64),
}

fn view(chip: Chip, address: u32, kind: Kind) -> Instruction {
    Instruction(Family::Terascale(View { chip, address, kind }))
}

pub fn of_cf(chip: Chip, address: u32, cf: Cf) -> Instruction {
    view(chip, address, Kind::Cf(cf))
}

pub fn of_fetch(chip: Chip, address: u32, fetch: Fetch) -> Instruction {
    view(chip, address, Kind::Fetch(fetch))
}

pub fn of_group(chip: Chip, group: Group) -> impl Iterator<Item = Instruction> {
    let literals = core::array::from_fn(|at| group.literals.get(at).copied().unwrap_or(0));
    let literal_count = group.literals.len();
    (group.address..).zip(group.slots).map(move |(address, slot)| {
        view(chip, address, Kind::Alu { slot, literals, literal_count })
    })
}

/// There is none past the end of the code.
fn of_word(code: Code<'_>, Unreadable { address, .. }: Unreadable) -> Option<Instruction> {
    Some(view(code.chip, address, Kind::Word(code.word(address).ok()?)))
}

pub(super) fn instructions(code: Code<'_>) -> impl Iterator<Item = Instruction> {
    (0..code.unpadded_control_end()).flat_map(move |address| {
        let cf = code.cf(address);
        let first =
            cf.map_or_else(|it| of_word(code, it), |cf| Some(of_cf(code.chip, address, cf)));
        first.into_iter().chain(cf.into_iter().flat_map(move |cf| clause(code, cf)))
    })
}

fn clause(code: Code<'_>, cf: Cf) -> impl Iterator<Item = Instruction> {
    let (groups, fetches) = match &cf {
        Cf::Alu(clause) => (Some(code.groups(clause)), None),
        Cf::Fetch(clause) => (None, Some(code.fetches(clause))),
        _ => (None, None),
    };
    let slots = groups.into_iter().flatten().flat_map(move |group| {
        let word = group.as_ref().err().and_then(|&flaw| of_word(code, flaw));
        group.into_iter().flat_map(move |group| of_group(code.chip, group)).chain(word)
    });
    let fetches = fetches.into_iter().flatten().scan(false, move |ended, fetch| match fetch {
        _ if core::mem::replace(ended, fetch.is_err()) => None,
        Ok((address, fetch)) => Some(of_fetch(code.chip, address, fetch)),
        Err(flaw) => of_word(code, flaw),
    });
    slots.chain(fetches)
}

pub fn flags(cf: &Cf) -> CfFlags {
    match cf {
        Cf::Flow(flow) => flow.flags,
        Cf::Alu(clause) => CfFlags {
            barrier: clause.barrier,
            whole_quad: clause.whole_quad,
            valid_pixel: clause.op == AluClauseOp::ValidPixelMode,
            end_of_program: false,
        },
        Cf::AluExtended(prefix) => CfFlags { barrier: prefix.barrier, ..CfFlags::default() },
        Cf::Fetch(clause) => clause.flags,
        Cf::Export(export) => export.transfer.flags,
        Cf::Memory(access) => access.transfer.flags,
        Cf::Rat(access) => access.transfer.flags,
    }
}

impl View {
    pub(super) fn address(&self) -> u32 {
        self.address.saturating_mul(WORD_BYTES)
    }

    pub(super) fn size(&self) -> u32 {
        if matches!(self.kind, Kind::Fetch(_)) { 2 * WORD_BYTES } else { WORD_BYTES }
    }

    pub(super) fn unit(&self) -> Option<Unit> {
        Some(match self.kind {
            Kind::Word(_) => return None,
            Kind::Cf(Cf::Export(_) | Cf::Memory(_) | Cf::Rat(_)) => Unit::Memory,
            Kind::Cf(_) => Unit::Flow,
            Kind::Alu { slot: Slot { number: SCALAR_SLOT, .. }, .. } => Unit::SpecialFunction,
            Kind::Alu { .. } => Unit::Alu,
            Kind::Fetch(Fetch::Texture(_)) => Unit::Texture,
            Kind::Fetch(_) => Unit::Memory,
        })
    }

    pub(super) fn reads(&self, registers: &mut Registers) {
        let add = &mut |register: Register| registers.add([register]);
        match &self.kind {
            Kind::Cf(cf) => effects::cf_reads(cf, add),
            Kind::Alu { slot, .. } => effects::alu_reads(self.chip, slot, add),
            Kind::Fetch(fetch) => effects::fetch_reads(fetch, add),
            Kind::Word(_) => {}
        }
    }

    pub(super) fn writes(&self, registers: &mut Registers) {
        let add = &mut |register: Register| registers.add([register]);
        match &self.kind {
            Kind::Cf(cf) => effects::cf_writes(cf, add),
            Kind::Alu { slot, .. } => effects::alu_writes(self.chip, slot, add),
            Kind::Fetch(fetch) => effects::fetch_writes(fetch, add),
            Kind::Word(_) => {}
        }
    }

    pub(super) fn memory(&self) -> Option<Memory> {
        match &self.kind {
            Kind::Cf(cf) => effects::cf_memory(cf),
            Kind::Alu { slot, .. } => effects::alu_memory(&slot.alu),
            Kind::Fetch(fetch) => effects::fetch_memory(fetch),
            Kind::Word(_) => None,
        }
    }

    pub(super) fn control(&self) -> Control {
        match &self.kind {
            Kind::Cf(cf) => {
                let CfFlags { barrier, whole_quad, valid_pixel, end_of_program } = flags(cf);
                Control::ControlFlow { barrier, whole_quad, valid_pixel, end_of_program }
            }
            Kind::Alu { slot: Slot { number, alu }, .. } => Control::Alu {
                slot: *number as u8,
                ends_group: alu.last,
                bank_swizzle: alu.bank_swizzle as u8,
                updates_execute_mask: alu.update_execute_mask,
            },
            Kind::Fetch(fetch) => Control::Fetch { whole_quad: effects::is_whole_quad(fetch) },
            Kind::Word(_) => Control::None,
        }
    }

    pub(super) fn literals(&self) -> &[u32] {
        match &self.kind {
            Kind::Alu { literals, literal_count, .. } => &literals[..*literal_count],
            _ => &[],
        }
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Cf(cf) => listing::control::text(f, cf, self.chip.generation),
            Kind::Alu { slot, .. } => listing::alu::text(f, slot),
            Kind::Fetch(fetch) => listing::fetch::text(f, fetch),
            Kind::Word(word) => listing::word_text(f, *word),
        }
    }
}
