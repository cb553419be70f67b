//! What the finished instructions ask of the program header, and what emulators will misread in them.

use super::machine::Line;
use crate::chip::nvidia::{
    AtomicOp, AtomicType, Attributes, FloatType, Op, PixelInfo, SampleAt, Space, SpecialReg,
    SurfaceDim, TexQuery,
};
use crate::interface::{Attribute, EmulatorFault, Modes, Spacing, Stage, Units, attribute_address};

const TESS_LEVELS: u32 = 6;

/// The header switches off each unit that it does not claim. The lists are NAK's and Mesa's.
#[inline]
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
pub fn emulator_fault(line: &Line, stage: Stage) -> Option<EmulatorFault> {
    let has = |words: Attributes, first, count| {
        overlaps(words.offset as u32, words.words.into(), first, count)
    };
    Some(match line.op {
        Op::Suatom { op: AtomicOp::CompareSwap, .. } => EmulatorFault::CompareAndSwap,
        Op::Suatom { ty: AtomicType::S32, .. } if line.src[2].is_register() => {
            EmulatorFault::SignedImageAtomic
        }
        Op::Suatom { surface, .. }
            if matches!(surface.dim, SurfaceDim::Array1D | SurfaceDim::Array2D) =>
        {
            EmulatorFault::LayeredImageAtomic
        }
        Op::Atom(atomic) | Op::Red(atomic) => match (atomic.op, atomic.ty) {
            (AtomicOp::CompareSwap, _) => EmulatorFault::CompareAndSwap,
            (AtomicOp::Inc | AtomicOp::Dec, _)
            | (_, AtomicType::U64 | AtomicType::S64 | AtomicType::F32) => {
                EmulatorFault::RareAtomics
            }
            _ => return None,
        },
        // The sample mask takes the index too, so only selection knows who asked for it.
        Op::Pixld { info: PixelInfo::SampleIndex, .. } => return None,
        Op::Pixld { info: PixelInfo::Offset, .. } => EmulatorFault::InterpolationPlace,
        Op::Pixld { .. } => EmulatorFault::SampleCoverage,
        Op::Ipa { offset, .. } if is_unreadable(offset.into(), 1) => EmulatorFault::BuiltInInputs,
        Op::Ipa { at: SampleAt::Centroid | SampleAt::Offset, .. } => {
            EmulatorFault::InterpolationPlace
        }
        Op::Ald(words) if words.patch && has(words, Attribute::TESS_OUTER, TESS_LEVELS) => {
            EmulatorFault::BuiltInInputs
        }
        Op::Ald(Attributes { patch: true, .. }) => return None,
        Op::Ald(words) if words.output && stage == Stage::TessControl => {
            EmulatorFault::OtherInvocations
        }
        Op::Ald(words) if is_unreadable(words.offset as u32, words.words.into()) => {
            EmulatorFault::BuiltInInputs
        }
        Op::Ast(words) if !words.patch && has(words, Attribute::PRIMITIVE_ID, 1) => {
            EmulatorFault::PrimitiveIdOutput
        }
        Op::Out(_) if line.src[1].is_immediate() => EmulatorFault::Streams,
        Op::Txd { .. } => EmulatorFault::TransposedGradients,
        Op::Tmml { .. } => EmulatorFault::LevelQuery,
        Op::Txq { query: TexQuery::TextureType, .. } => EmulatorFault::SampleCount,
        Op::S2r(SpecialReg::CLOCK_LO | SpecialReg::CLOCK_HI) => EmulatorFault::Clock,
        _ => return None,
    })
}

pub fn tessellator_fault(modes: &Modes) -> Option<EmulatorFault> {
    let is_fractional = modes.spacing.is_some_and(|spacing| spacing != Spacing::Equal);
    (is_fractional || modes.point_mode).then_some(EmulatorFault::TessellatorModes)
}

fn is_unreadable(address: u32, words: u32) -> bool {
    // The point size follows the viewport.
    overlaps(address, words, Attribute::VIEWPORT, 2)
        || overlaps(address, words, Attribute::DISTANCE, Attribute::DISTANCES)
}

fn overlaps(address: u32, words: u32, first: Attribute, count: u32) -> bool {
    attribute_address(first).is_some_and(|at| at < address + 4 * words && address < at + 4 * count)
}
