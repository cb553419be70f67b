//! Words to instructions. A word decodes only if every set bit belongs to a field of its form.

mod alu;
mod control;
mod fetch;

pub use alu::decode_alu;
pub use control::decode_cf;
pub use fetch::decode_fetch;

use crate::chip::terascale::{Channel, Register, ResourceIndex, Select, ShareOp};

/// Bits of an instruction, placed as the manuals do: by 32-bit word, lowest bit and width.
#[derive(Clone, Copy)]
struct Field {
    low: u32,
    width: u32,
}

const fn field(word: u32, low: u32, width: u32) -> Field {
    Field { low: word * 32 + low, width }
}

impl Field {
    /// The field of the same width that lies `count` places further on.
    const fn nth(self, count: usize) -> Self {
        Self { low: self.low + self.width * count as u32, width: self.width }
    }

    /// The bits that directly follow.
    const fn then(self, width: u32) -> Self {
        Self { low: self.low + self.width, width }
    }
}

/// The bits that no field has claimed yet.
struct Bits(u128);

impl Bits {
    fn peek(&self, field: Field) -> u32 {
        (self.0 >> field.low) as u32 & (u32::MAX >> (32 - field.width))
    }

    fn take(&mut self, field: Field) -> u32 {
        let value = self.peek(field);
        self.0 ^= u128::from(value) << field.low;
        value
    }

    /// A field that the generation may lack.
    fn take_if(&mut self, present: bool, field: Field) -> u32 {
        if present { self.take(field) } else { 0 }
    }

    fn byte(&mut self, field: Field) -> u8 {
        self.take(field) as u8
    }

    fn signed(&mut self, field: Field) -> i8 {
        (self.byte(field) as i8) << (8 - field.width) >> (8 - field.width)
    }

    fn flag(&mut self, field: Field) -> bool {
        self.take(field) != 0
    }

    fn flag_if(&mut self, present: bool, field: Field) -> bool {
        present && self.flag(field)
    }

    /// The entry of `choices` that a field numbers.
    fn choice<T: Copy>(&mut self, field: Field, choices: &[T]) -> Option<T> {
        choices.get(self.take(field) as usize).copied()
    }

    fn channel(&mut self, field: Field) -> Channel {
        Channel::ALL[self.take(field) as usize % 4]
    }

    /// A register's number, with its relative bit just above.
    fn register(&mut self, number: Field) -> Register {
        Register { number: self.byte(number), relative: self.flag(number.then(1)) }
    }

    fn swizzle<const N: usize>(&mut self, first: Field) -> Option<[Select; N]> {
        let mut swizzle = [Select::X; N];
        for (component, select) in swizzle.iter_mut().enumerate() {
            *select = match self.take(first.nth(component)) {
                6 => return None,
                7 => Select::Masked,
                number => Select::ALL[number as usize],
            };
        }
        Some(swizzle)
    }

    fn resource_index(&mut self, present: bool, field: Field) -> Option<ResourceIndex> {
        ResourceIndex::ALL.get(self.take_if(present, field) as usize).copied()
    }

    /// The local and the global data share number their operations alike: those that return a
    /// value start at 32.
    fn share_op(&mut self, field: Field) -> Option<ShareOp> {
        let (silent, returning) = ShareOp::ALL.split_at(ShareOp::AddRet as usize);
        match self.take(field) as usize {
            number @ ..32 => silent.get(number).copied(),
            number => returning.get(number - 32).copied().filter(|&op| op != ShareOp::OrderedAlloc),
        }
    }

    fn finish<T>(self, instruction: T) -> Option<T> {
        (self.0 == 0).then_some(instruction)
    }
}
