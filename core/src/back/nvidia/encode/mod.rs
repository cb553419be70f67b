//! Instructions to machine words. An encoder refuses whatever its form cannot express.

mod codes;
mod fermi;
mod gk110;
mod maxwell;
mod rules;
#[cfg(test)]
mod tests;
#[cfg(feature = "all-instructions")]
mod vectors;
mod word;
mod writer;

#[cfg(feature = "narrow-types")]
pub use maxwell::half::fits_short_pair;
pub use writer::{CodeWriter, closed_bytes, instruction_address};

use super::machine::Line;
use crate::chip::Isa;
#[cfg(any(feature = "assemble", feature = "internals"))]
use crate::chip::nvidia::Instruction;
use crate::chip::nvidia::Op;
use crate::error::{Result, internal, unencodable, unsupported};
use word::Word;

/// Whether this build has the chip's encoder. The others are never called, and so take no room.
#[inline(always)]
pub const fn is_built_for(isa: Isa) -> bool {
    cfg!(feature = "fermi-kepler") && matches!(isa, Isa::Sm20 | Isa::Sm30 | Isa::Sm35)
        || cfg!(feature = "maxwell") && matches!(isa, Isa::Sm50 | Isa::Sm52 | Isa::Sm53)
}

/// The word of an instruction that lies at this byte address.
#[cfg(any(feature = "assemble", feature = "internals"))]
pub fn encode(isa: Isa, instruction: &Instruction, address: u32) -> Result<u64> {
    let (line, immediates) = Line::of(instruction);
    encode_any(isa, &line, &immediates, address, instruction.short)
}

/// The same for a line, whose target must have become an address.
#[inline(never)]
pub(super) fn encode_line(isa: Isa, line: &Line, immediates: &[u32], address: u32) -> Result<u64> {
    // Most lines are these. Their own copy of the encoder is small enough to work in registers.
    if cfg!(not(target_os = "none"))
        && matches!(line.op, Op::Fadd { .. } | Op::Fmul { .. } | Op::Ffma { .. })
    {
        return fill(Word::new(isa, line, immediates, address, false));
    }
    encode_any(isa, line, immediates, address, false)
}

#[inline(never)]
fn encode_any(
    isa: Isa,
    line: &Line,
    immediates: &[u32],
    address: u32,
    is_short: bool,
) -> Result<u64> {
    fill(Word::new(isa, line, immediates, address, is_short))
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn fill(mut word: Word) -> Result<u64> {
    let isa = word.isa;
    let known = match isa {
        _ if !is_built_for(isa) => {
            return Err(unsupported!("this build has no encoder for the target"));
        }
        Isa::Sm20 | Isa::Sm30 => fermi::encode(&mut word),
        Isa::Sm35 => gk110::encode(&mut word),
        Isa::Sm50 | Isa::Sm52 | Isa::Sm53 => maxwell::encode(&mut word),
        _ => return Err(internal!("not an NVIDIA chip")),
    };
    word.require(known, unencodable!("an operation that this chip lacks"));
    word.finish()
}

/// The ordinary forms hold 20 bits of an immediate on every chip.
const SHORT_BITS: u32 = 20;
const DROPPED_BITS: u32 = 32 - SHORT_BITS;

/// Whether an integer is the sign extension of its low 20 bits.
#[inline(always)]
pub const fn fits_short_integer(bits: u32) -> bool {
    ((bits << DROPPED_BITS) as i32 >> DROPPED_BITS) as u32 == bits
}

/// Whether a float has only its high 20 bits set.
#[inline(always)]
pub const fn fits_short_float(bits: u32) -> bool {
    bits.trailing_zeros() >= DROPPED_BITS
}

/// Whether a double has only its high 20 bits set. The operand is then its high word.
pub const fn fits_short_double(bits: u64) -> bool {
    bits.trailing_zeros() >= 32 + DROPPED_BITS
}
