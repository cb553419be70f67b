//! Instructions to machine words. Whatever a form cannot hold is refused.

mod alu;
mod control;
mod fetch;

pub use alu::encode_alu;
pub use control::encode_cf;
pub use fetch::encode_fetch;

use crate::chip::terascale::{Generation, Register, Select};
use crate::error::{Failure, Result};

/// Some bits of an instruction, counted from the lowest bit of its first word.
#[derive(Clone, Copy)]
struct Field {
    misfit: Failure,
    low: u8,
    width: u8,
}

macro_rules! field {
    ($name:literal, $low:expr, $width:expr) => {
        Field { misfit: $crate::error::unencodable!($name), low: $low, width: $width }
    };
}
use field;

impl Field {
    /// A field that is absent holds only zero.
    const fn only_if(self, present: bool) -> Self {
        Self { width: if present { self.width } else { 0 }, ..self }
    }

    /// The same field of the `n`th operand, where those lie side by side.
    const fn nth(self, n: usize) -> Self {
        Self { low: self.low + n as u8 * self.width, ..self }
    }

    /// The same field, where another form has it.
    const fn at(self, low: u8, width: u8) -> Self {
        Self { low, width, ..self }
    }

    const fn above(self, bits: u8) -> Self {
        Self { low: self.low + bits, ..self }
    }
}

/// Eight bytes of an instruction, and the first thing that did not fit in them.
#[derive(Default)]
struct Word {
    bits: u64,
    misfit: Option<Failure>,
}

impl Word {
    #[inline]
    fn require(&mut self, holds: bool, what: Failure) {
        if !holds && self.misfit.is_none() {
            self.misfit = Some(what);
        }
    }

    #[inline]
    fn put(&mut self, field: Field, value: impl Into<u64>) {
        let value = value.into();
        self.require(value >> field.width == 0, field.misfit);
        self.bits |= value << field.low;
    }

    /// `None` is a choice that the generation lacks.
    #[inline]
    fn put_code(&mut self, field: Field, code: Option<impl Into<u64>>) {
        self.require(code.is_some(), field.misfit);
        self.put(field, code.map_or(0, Into::into));
    }

    /// Counts are stored less one.
    fn put_count(&mut self, field: Field, count: u8) {
        self.put_code(field, count.checked_sub(1));
    }

    fn put_signed(&mut self, field: Field, value: i8) {
        self.require(matches!(value >> (field.width - 1), 0 | -1), field.misfit);
        self.put(field, value as u64 & ((1 << field.width) - 1));
    }

    /// The relative bit follows the number.
    #[inline]
    fn put_register(&mut self, number: Field, register: Register) {
        self.put(number, register.number);
        self.put(Field { width: 1, ..number.above(number.width) }, register.relative);
    }

    fn put_swizzle(&mut self, first: Field, swizzle: &[Select]) {
        const MASKED: u8 = 7;
        for (n, &select) in swizzle.iter().enumerate() {
            self.put(first.nth(n), if select == Select::Masked { MASKED } else { select as u8 });
        }
    }

    #[inline]
    fn finish(self) -> Result<u64> {
        self.misfit.map_or(Ok(self.bits), Err)
    }
}

/// An opcode that the generations from `first` to `last` have.
fn between(generation: Generation, first: Generation, last: Generation, code: u8) -> Option<u8> {
    (first..=last).contains(&generation).then_some(code)
}
