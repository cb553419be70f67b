//! The view of a Fermi, Kepler or Maxwell instruction.

use core::fmt;

use super::{AccessKind, Control, Family, Instruction, Memory, Register, Registers, Space, Unit};
use crate::chip::Isa;
use crate::chip::nvidia::{self as isa, Attributes, Op, Operand, SurfaceAccess, SurfaceData};
use crate::reference::nvidia::effects::{self, Location, atomic_words, texture_of};
use crate::reference::nvidia::timing::{self, Queue};
use crate::reference::nvidia::{Slot, SlotText};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct View {
    isa: Isa,
    slot: Slot,
}

fn register(location: Location) -> Register {
    match location {
        Location::Reg(reg) => Register::General(reg.0),
        Location::Pred(pred) => Register::Predicate(pred.0),
        Location::Cc => Register::ConditionCode,
    }
}

pub fn space(space: isa::Space) -> Space {
    match space {
        isa::Space::Generic | isa::Space::Global => Space::Global,
        isa::Space::Local => Space::Local,
        isa::Space::Shared => Space::Shared,
    }
}

pub fn attribute_space(output: bool, patch: bool) -> Space {
    match (output, patch) {
        (false, false) => Space::Input,
        (true, false) => Space::Output,
        (false, true) => Space::PatchInput,
        (true, true) => Space::PatchOutput,
    }
}

fn surface_bytes(data: SurfaceData) -> u32 {
    match data {
        SurfaceData::Formatted(mask) => 4 * mask.count_ones(),
        SurfaceData::Raw(size) => size.bytes(),
    }
}

fn memory(op: Op) -> Option<Memory> {
    use AccessKind::{Atomic, Load, Store};
    let words = |count: u8| 4 * u32::from(count);
    let (space, kind, bytes) = match op {
        Op::Ld { access, .. } => (space(access.space), Load, access.size.bytes()),
        Op::St(access) => (space(access.space), Store, access.size.bytes()),
        Op::Atom(it) | Op::Red(it) => (space(it.space), Atomic, words(atomic_words(it.ty))),
        Op::Ldc { size, .. } => (Space::Constant, Load, size.bytes()),
        Op::Ldslk { size, .. } => (Space::Shared, Load, size.bytes()),
        Op::Stsul { size, .. } => (Space::Shared, Store, size.bytes()),
        Op::Ald(Attributes { output, patch, words: count, .. }) => {
            (attribute_space(output, patch), Load, words(count))
        }
        Op::Ast(it) => (attribute_space(true, it.patch), Store, words(it.words)),
        Op::Ipa { .. } => (Space::Input, Load, 4),
        Op::Suld { data, .. } => (Space::Image, Load, surface_bytes(data)),
        Op::Sust { data, .. } => (Space::Image, Store, surface_bytes(data)),
        Op::Suatom { ty, .. } | Op::Sured { ty, .. } => {
            (Space::Image, Atomic, words(atomic_words(ty)))
        }
        Op::Suldga(SurfaceAccess { data, .. }) => (Space::Global, Load, surface_bytes(data)),
        Op::Sustga(SurfaceAccess { data, .. }) => (Space::Global, Store, surface_bytes(data)),
        Op::Txq { .. } | Op::Tmml { .. } => return None,
        _ => (Space::Texture, Load, 4 * texture_of(op)?.mask.count_ones()),
    };
    Some(Memory { space, kind, bytes })
}

fn unit(op: Op) -> Unit {
    match (op, timing::unit(op)) {
        (Op::Suld { .. } | Op::Sust { .. } | Op::Suatom { .. } | Op::Sured { .. }, _)
        | (Op::Sulea { .. }, _) => Unit::Texture,
        _ if texture_of(op).is_some() => Unit::Texture,
        (Op::Cctl { .. } | Op::Cctll { .. } | Op::Membar(_) | Op::Shfl(_), _) => Unit::Memory,
        _ if memory(op).is_some() => Unit::Memory,
        (Op::Bar(_) | Op::Texdepbar(_), _) | (_, timing::Unit::Flow) => Unit::Flow,
        (Op::Vild { .. } | Op::Cs2r(_), _) => Unit::System,
        (Op::Imul { .. } | Op::Imad { .. } | Op::Vmad { .. }, _) | (_, timing::Unit::Alu) => {
            Unit::Alu
        }
        (_, timing::Unit::Queued(Queue::SpecialFunction)) => Unit::SpecialFunction,
        (_, timing::Unit::Queued(Queue::Double)) => Unit::Double,
        (_, timing::Unit::Queued(_)) => Unit::System,
    }
}

impl View {
    pub fn of(isa: Isa, slot: Slot) -> Instruction {
        Instruction(Family::Nvidia(Self { isa, slot }))
    }

    pub(super) fn address(&self) -> u32 {
        self.slot.address
    }

    pub(super) fn size(&self) -> u32 {
        self.slot.bytes()
    }

    pub(super) fn unit(&self) -> Option<Unit> {
        Some(unit(self.slot.instruction?.op))
    }

    pub(super) fn reads(&self, registers: &mut Registers) {
        let Some(instruction) = &self.slot.instruction else { return };
        let guard = effects::span(Operand::Pred(instruction.guard.pred), 1);
        registers.add(guard.chain(effects::reads(self.isa, instruction)).map(register));
    }

    pub(super) fn writes(&self, registers: &mut Registers) {
        let Some(instruction) = &self.slot.instruction else { return };
        registers.add(effects::writes(self.isa, instruction).map(register));
    }

    pub(super) fn memory(&self) -> Option<Memory> {
        memory(self.slot.instruction?.op)
    }

    pub(super) fn control(&self) -> Control {
        let isa::Control { stall, yields, write_barrier, read_barrier, wait, reuse, sched } =
            self.slot.control;
        if self.isa.is_maxwell() {
            Control::Maxwell { stall, yields, write_barrier, read_barrier, wait, reuse }
        } else if self.isa.is_kepler() {
            Control::Kepler { sched }
        } else {
            Control::None
        }
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        SlotText(self.isa, &self.slot).fmt(f)
    }
}
