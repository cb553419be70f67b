//! Instructions to machine words. Whatever a form cannot hold is refused.

mod alu;
mod control;
mod fetch;

pub use alu::{Selector, SlotWord, encode_alu};
pub use control::encode_cf;
pub use fetch::encode_fetch;

use crate::chip::terascale::{Generation, Register, Select};
use crate::error::{Failure, Reason, Result};

/// What did not fit. It is half as wide as a failure.
type Misfit = Reason;

macro_rules! misfit {
    ($name:literal) => {
        $crate::error::reason!(Unencodable, $name)
    };
}
use misfit;

/// Some bits of an instruction, counted from the lowest bit of its first word.
#[derive(Clone, Copy)]
struct Field {
    misfit: Misfit,
    low: u8,
    width: u8,
}

macro_rules! field {
    ($name:literal, $low:expr, $width:expr) => {
        Field { misfit: $crate::back::terascale::encode::misfit!($name), low: $low, width: $width }
    };
}
use field;

impl Field {
    /// A field that is absent holds only zero.
    #[inline(always)]
    const fn only_if(self, present: bool) -> Self {
        Self { width: if present { self.width } else { 0 }, ..self }
    }

    /// The same field of the `n`th operand, where those lie side by side.
    #[inline(always)]
    const fn nth(self, n: usize) -> Self {
        Self { low: self.low + n as u8 * self.width, ..self }
    }

    /// The same field, where another form has it.
    #[inline(always)]
    const fn at(self, low: u8, width: u8) -> Self {
        Self { low, width, ..self }
    }

    #[inline(always)]
    const fn above(self, bits: u8) -> Self {
        Self { low: self.low + bits, ..self }
    }
}

/// Eight bytes of an instruction, and the first thing that did not fit in them.
#[derive(Default)]
struct Word {
    bits: u64,
    misfit: Option<Misfit>,
}

impl Word {
    fn refused(what: Misfit) -> Self {
        Self { bits: 0, misfit: Some(what) }
    }

    #[inline]
    fn require(&mut self, holds: bool, what: Misfit) {
        if !holds {
            core::hint::cold_path();
            self.misfit = self.misfit.or(Some(what));
        }
    }

    #[inline(always)]
    fn put(&mut self, field: Field, value: impl Into<u32>) {
        self.put_bits(field.misfit, [field.low, field.width], value.into());
    }

    /// All of its arguments fit in registers.
    #[inline]
    fn put_bits(&mut self, misfit: Misfit, [low, width]: [u8; 2], value: u32) {
        self.require(value >> width == 0, misfit);
        self.bits |= u64::from(value) << low;
    }

    /// `None` is a choice that the generation lacks.
    #[inline]
    fn put_code(&mut self, field: Field, code: Option<impl Into<u32>>) {
        self.put(field, code.map_or(u32::MAX, Into::into));
    }

    /// Counts are stored less one.
    #[inline]
    fn put_count(&mut self, field: Field, count: u8) {
        self.put_code(field, count.checked_sub(1));
    }

    #[inline]
    fn put_signed(&mut self, field: Field, value: i8) {
        self.require(matches!(value >> (field.width - 1), 0 | -1), field.misfit);
        self.put(field, value as u32 & ((1 << field.width) - 1));
    }

    /// The relative bit follows the number.
    #[inline]
    fn put_register(&mut self, number: Field, register: Register) {
        self.put(number, register.number);
        self.put(Field { width: 1, ..number.above(number.width) }, register.relative);
    }

    #[inline]
    fn put_swizzle(&mut self, first: Field, swizzle: &[Select]) {
        const MASKED: u8 = 7;
        for (n, &select) in swizzle.iter().enumerate() {
            self.put(first.nth(n), if select == Select::Masked { MASKED } else { select as u8 });
        }
    }

    #[inline]
    fn finish(self) -> Result<u64> {
        self.misfit.map_or(Ok(self.bits), |reason| Err(Failure::new(reason)))
    }
}

/// Without the Radeons or the assembler, only the Wii U's forms are built.
#[inline(always)]
fn built(generation: Generation) -> Generation {
    if cfg!(any(feature = "radeon", feature = "assemble")) { generation } else { Generation::R700 }
}

/// An opcode that the generations from `first` to `last` have.
#[inline]
fn between(generation: Generation, first: Generation, last: Generation, code: u8) -> Option<u8> {
    (first..=last).contains(&generation).then_some(code)
}
