//! The kinds of instruction that some pass looks for, and that many shaders lack.

use super::{Lod, Number, Offsets, Op, TextureOp, Type};
use crate::interface::{Attribute, Dimension};

#[derive(Clone, Copy)]
pub enum Family {
    /// Those with a result of 64 bits.
    Wide,
    FloatSum,
    Division,
    /// Operations that some chips build from others: conversions that are not between words, derivatives and roots.
    Function,
    /// Lookups in cubes, or with gradients or offsets.
    UncommonLookup,
    /// Atomics, and operations on images.
    ImageOrAtomic,
    /// Conversions to halves.
    Half,
    Array,
    Halt,
    /// Accesses whose constant offset is not a multiple of four.
    OddOffset,
    /// What reads a sample's position, emits a vertex or writes a viewport mask.
    UncommonAttribute,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Families(u16);

impl Families {
    pub fn has(self, family: Family) -> bool {
        self.0 >> family as u16 & 1 != 0
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn add(&mut self, op: Op, ty: Type) {
        self.0 |= u16::from(ty == Type::B64) << Family::Wide as u16;
        let family = match op {
            Op::FAdd => Family::FloatSum,
            Op::IDiv(_) | Op::IRem(_) | Op::FDiv => Family::Division,
            Op::Convert { from, to, .. } if (from.bits(), to.bits()) != (u32::BITS, u32::BITS) => {
                self.0 |= u16::from(to == Number::F16) << Family::Half as u16;
                Family::Function
            }
            Op::Derivative(..) | Op::FSqrt | Op::FMulZeroWins => Family::Function,
            Op::Texture(it)
                if it.shape.dimension == Dimension::Cube
                    || it.op == TextureOp::Sample(Lod::Gradient)
                    || it.offsets != Offsets::None =>
            {
                Family::UncommonLookup
            }
            Op::Load { offset, .. } | Op::Store { offset, .. }
                if offset % Type::B32.bytes() != 0 =>
            {
                Family::OddOffset
            }
            Op::Image { .. } | Op::Atomic { .. } => Family::ImageOrAtomic,
            Op::Array { .. } => Family::Array,
            Op::Halt => Family::Halt,
            Op::SamplePosition(_) | Op::Emit(_) | Op::Output(Attribute::VIEWPORT_MASK) => {
                Family::UncommonAttribute
            }
            _ => return,
        };
        self.0 |= 1 << family as u16;
    }
}
