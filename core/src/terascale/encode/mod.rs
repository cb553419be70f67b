//! Instructions to machine words. Whatever a form cannot hold is refused.

mod alu;
mod control;
mod fetch;

pub use alu::encode_alu;
pub use control::encode_cf;
pub use fetch::encode_fetch;

use crate::error::{ErrorKind, Result};
use crate::isa::terascale::{Generation, Register, Select};

/// Some bits of an instruction, counted from the lowest bit of its first word.
#[derive(Clone, Copy)]
struct Field {
    name: &'static str,
    low: u8,
    width: u8,
}

const fn field(name: &'static str, low: u8, width: u8) -> Field {
    Field { name, low, width }
}

impl Field {
    /// A field that is absent holds only zero.
    const fn only_if(self, present: bool) -> Self {
        Self { width: if present { self.width } else { 0 }, ..self }
    }

    /// The same field of the `n`th operand, where those lie side by side.
    const fn nth(self, n: usize) -> Self {
        Self { low: self.low + n as u8 * self.width, ..self }
    }

    const fn above(self, bits: u8) -> Self {
        Self { low: self.low + bits, ..self }
    }
}

/// Eight bytes of an instruction, and the first thing that did not fit in them.
#[derive(Default)]
struct Word {
    bits: u64,
    misfit: Option<&'static str>,
}

impl Word {
    #[inline]
    fn require(&mut self, holds: bool, what: &'static str) {
        if !holds && self.misfit.is_none() {
            self.misfit = Some(what);
        }
    }

    #[inline]
    fn put(&mut self, field: Field, value: impl Into<u64>) {
        let value = value.into();
        self.require(value >> field.width == 0, field.name);
        self.bits |= value << field.low;
    }

    /// `None` is a choice that the generation lacks.
    #[inline]
    fn put_code(&mut self, field: Field, code: Option<impl Into<u64>>) {
        self.require(code.is_some(), field.name);
        self.put(field, code.map_or(0, Into::into));
    }

    /// Counts are stored less one.
    fn put_count(&mut self, field: Field, count: u8) {
        self.put_code(field, count.checked_sub(1));
    }

    fn put_signed(&mut self, field: Field, value: i8) {
        self.require(matches!(value >> (field.width - 1), 0 | -1), field.name);
        self.put(field, value as u64 & ((1 << field.width) - 1));
    }

    /// The relative bit follows the number.
    #[inline]
    fn put_register(&mut self, number: Field, register: Register) {
        self.put(number, register.number);
        self.put(field(number.name, number.low + number.width, 1), register.relative);
    }

    fn put_swizzle(&mut self, first: Field, swizzle: &[Select]) {
        const MASKED: u8 = 7;
        for (n, &select) in swizzle.iter().enumerate() {
            self.put(first.nth(n), if select == Select::Masked { MASKED } else { select as u8 });
        }
    }

    #[inline]
    fn finish(self) -> Result<u64> {
        self.misfit.map_or(Ok(self.bits), |what| Err(ErrorKind::Unencodable(what).into()))
    }
}

/// An opcode that the generations from `first` to `last` have.
fn between(generation: Generation, first: Generation, last: Generation, code: u8) -> Option<u8> {
    (first..=last).contains(&generation).then_some(code)
}
