//! Values of 8 and 16 bits. In a register the bits above them are zero.
//!
//! The LDS has accesses of those sizes. A storage buffer is an array of words, so there a load cuts its
//! bits out, and a store is the atomic `MSKOR`, which leaves the rest of the word to whoever else writes it.
//! LLVM stores bytes so on both generations (`EvergreenInstructions.td`), with the bits in x and the mask in w.

use super::Selector;
use crate::back::terascale::conventions::TARGET_RESOURCE;
use crate::back::terascale::machine::{Arg, Order};
use crate::chip::terascale::{AluOp, RatOp, ShareOp};
use crate::error::Result;
use crate::ir::{Op, Type, Value};

const WORD_BYTES: u32 = 4;

impl Selector<'_, '_> {
    pub(super) fn change_width(&mut self, value: Value) -> Arg {
        let (operand, mask) = (self.body.args(value)[0], self.body.ty(value).mask());
        let word = self.word(operand);
        match self.body.possible_bits(operand) <= mask {
            true => word,
            false => self.with_constant(AluOp::AndInt, word, mask as u32),
        }
    }

    pub(super) fn narrow_access(&mut self, value: Value, offset: u32) -> Result<Arg> {
        let (args, ty) = (self.body.args(value), self.body.accessed_type(value));
        let (handle, dynamic) = (args[0], args[1]);
        let stored = args.get(2).map(|&stored| self.word(stored));
        if self.body.op(handle) == Op::Shared {
            let op = match (stored, ty) {
                (None, Type::B8) => ShareOp::UbyteReadRet,
                (None, _) => ShareOp::UshortReadRet,
                (Some(_), Type::B8) => ShareOp::ByteWrite,
                (Some(_), _) => ShareOp::ShortWrite,
            };
            return Ok(self.lds(op, dynamic, offset, stored.as_slice()));
        }
        let (target, mask) = (self.target(handle)?, Arg::small(ty.mask() as u32));
        let (index, bit) = self.word_and_bit(dynamic, offset);
        let Some(stored) = stored else {
            let word = self.read_target(target.buffer(TARGET_RESOURCE), index, Order::Shared);
            return Ok(self.alu(AluOp::BfeUint, [word, bit, Arg::small(ty.bits())]));
        };
        let field = self.alu(AluOp::LshlInt, [mask, bit]);
        let data = [self.alu(AluOp::LshlInt, [stored, bit]), Arg::UNUSED, Arg::UNUSED, field];
        let index = [index, Arg::UNUSED, Arg::UNUSED, Arg::UNUSED];
        self.write_target(target, RatOp::Mskor, data, index).map(|()| Arg::UNUSED)
    }

    /// The number of the word that holds a byte, and where the byte starts in it.
    fn word_and_bit(&mut self, dynamic: Value, offset: u32) -> (Arg, Arg) {
        if self.body.possible_bits(dynamic).is_multiple_of(WORD_BYTES.into()) {
            let index = self.row(dynamic, WORD_BYTES, offset / WORD_BYTES, u32::MAX);
            return (index, Arg::small(offset % WORD_BYTES * u8::BITS));
        }
        let byte = self.row(dynamic, 1, offset, u32::MAX);
        let index = self.alu(AluOp::LshrInt, [byte, Arg::small(WORD_BYTES.ilog2())]);
        let within = self.alu(AluOp::AndInt, [byte, Arg::small(WORD_BYTES - 1)]);
        (index, self.alu(AluOp::LshlInt, [within, Arg::small(u8::BITS.ilog2())]))
    }
}
