//! The operands of a register machine: four words, with modifiers on the way in and on the way out.

use super::math::basic::saturate;
use crate::error::{Failure, Result, malformed, require};
use crate::interface::Stage;
use crate::ir::{Builder, Built, Op, Type, Value, fits_stage};

pub const REGISTER_BYTES: u32 = 16;

/// The words for a destination, by channel.
pub type Words = [Option<Value>; 4];

/// How an instruction sees an operand, which decides what its modifiers do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Float,
    Integer,
    /// This and the next take two channels.
    Double,
    #[cfg(feature = "tgsi")]
    Long,
}

impl Kind {
    pub fn is_wide(self) -> bool {
        !matches!(self, Self::Float | Self::Integer)
    }

    pub fn modified(
        self,
        b: &mut Builder,
        mut value: Value,
        absolute: bool,
        negate: bool,
    ) -> Built {
        let is_float = matches!(self, Self::Float | Self::Double);
        if absolute {
            value = b.emit(if is_float { Op::FAbs } else { Op::IAbs }, &[value])?;
        }
        if negate {
            value = b.emit(if is_float { Op::FNeg } else { Op::INeg }, &[value])?;
        }
        Ok(value)
    }
}

/// Puts a result in its channel, or a wide one in that channel's pair.
pub fn set_result(
    b: &mut Builder,
    words: &mut Words,
    channel: usize,
    value: Value,
    saturates: bool,
) -> Result<()> {
    let value = if saturates { saturate(b, value)? } else { value };
    if b.ty(value) == Type::B64 {
        (words[channel & !1], words[channel | 1]) = (Some(b.low(value)?), Some(b.high(value)?));
    } else {
        words[channel] = Some(value);
    }
    Ok(())
}

pub fn check_stage(op: Op, stage: Stage) -> Result<()> {
    require(fits_stage(op, stage), malformed!("this stage has no such operation, input or output"))
}

pub fn undeclared() -> Failure {
    malformed!("the register is not declared")
}
