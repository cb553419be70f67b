//! What the finished instructions ask of the program header, and what emulators will misread in them.

use crate::chip::nvidia::{
    AtomicOp, AtomicType, FloatType, Instruction, Op, Operand, PixelInfo, SampleAt, Space,
    SpecialReg, TexQuery,
};
use crate::interface::{EmulatorFault, Units};

/// The header switches off each unit that it does not claim. The lists are NAK's and Mesa's.
pub fn note_units(op: Op, units: &mut Units) {
    let is_double = |ty| ty == FloatType::F64;
    match op {
        Op::St(access) if access.space == Space::Local => units.memory = true,
        Op::St(_)
        | Op::Atom(_)
        | Op::Red(_)
        | Op::Sust { .. }
        | Op::Suatom { .. }
        | Op::Sustga(_) => (units.memory, units.global_stores) = (true, true),
        Op::Ld { .. } | Op::Suld { .. } | Op::Suldga(_) => units.memory = true,
        Op::Dadd { .. }
        | Op::Dmul { .. }
        | Op::Dfma { .. }
        | Op::Dmnmx
        | Op::Dset { .. }
        | Op::Dsetp { .. } => units.doubles = true,
        Op::F2f { to, from, .. } => units.doubles |= is_double(to) || is_double(from),
        Op::F2i { to: integer, from: float, .. } | Op::I2f { to: float, from: integer, .. } => {
            units.doubles |= is_double(float) || integer.bits() == u64::BITS
        }
        _ => {}
    }
}

/// From the translators of Ryujinx and yuzu. Selection has avoided whatever has another form.
pub fn emulator_fault(inst: &Instruction) -> Option<EmulatorFault> {
    Some(match inst.op {
        Op::Suatom { op: AtomicOp::CompareSwap, .. } => EmulatorFault::CompareAndSwap,
        Op::Suatom { ty: AtomicType::S32, .. }
            if matches!(inst.src[2].operand, Operand::Reg(_)) =>
        {
            EmulatorFault::SignedImageAtomic
        }
        Op::Atom(atomic) | Op::Red(atomic) => match (atomic.op, atomic.ty) {
            (AtomicOp::CompareSwap, _) => EmulatorFault::CompareAndSwap,
            (AtomicOp::Inc | AtomicOp::Dec, _) | (_, AtomicType::U64 | AtomicType::S64) => {
                EmulatorFault::RareAtomics
            }
            _ => return None,
        },
        Op::Pixld { info: PixelInfo::SampleIndex, .. } => EmulatorFault::SampleIndex,
        Op::Pixld { .. } => EmulatorFault::SampleCoverage,
        Op::Ipa { at: SampleAt::Offset, .. } => EmulatorFault::InterpolationOffset,
        Op::Txq { query: TexQuery::TextureType, .. } => EmulatorFault::SampleCount,
        Op::S2r(SpecialReg::CLOCK_LO | SpecialReg::CLOCK_HI) => EmulatorFault::Clock,
        _ => return None,
    })
}
