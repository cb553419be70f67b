//! The instructions that depend on their operands alone.

use spirv::Op as Spv;

use super::Translator;
use super::componentwise::Class::{Bits, Count};
use super::componentwise::Rule::{self, Emit, Of1, Of2, To};
use super::componentwise::{
    BINARY, OF_BITS, ONE_BOOL, ONE_WORD, Row, Signature, TWO_BOOLS, UNARY, WITH_COUNT, places,
};
use super::numbers::op;
use super::operands::Span;
use crate::error::Result;
use crate::front::shared::math::{common, packing};
use crate::interface::Stage;
use crate::ir::Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
use crate::ir::Nan::{Fails, Passes};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{Axis, Builder, Built, Detail, Number, Op, Rounding, Sign, Type, Value};

/// Makes two results from one component of each of two operands.
type PairRule<'r> = &'r dyn Fn(&mut Builder, Value, Value) -> Built<[Value; 2]>;

const fn row(op: Spv, signature: Signature, rule: Rule) -> Row {
    Row(op as u8, signature, rule)
}

const ROWS: &[Row] = &[
    row(Spv::FNegate, UNARY, Emit(Op::FNeg)),
    row(Spv::FAdd, BINARY, Emit(Op::FAdd)),
    row(Spv::FSub, BINARY, Of2(|b, x, y| b.fsub(x, y))),
    row(Spv::FMul, BINARY, Emit(Op::FMul)),
    row(Spv::VectorTimesScalar, BINARY, Emit(Op::FMul)),
    row(Spv::MatrixTimesScalar, BINARY, Emit(Op::FMul)),
    row(Spv::FDiv, BINARY, Emit(Op::FDiv)),
    row(Spv::FMod, BINARY, Of2(|b, x, y| common::remainder(b, x, y, Rounding::Down))),
    row(Spv::FRem, BINARY, Of2(|b, x, y| common::remainder(b, x, y, Rounding::Zero))),
    row(Spv::IsNan, UNARY, Of1(common::is_nan)),
    row(Spv::IsInf, UNARY, Of1(common::is_infinite)),
    row(Spv::QuantizeToF16, ONE_WORD, Of1(packing::quantize)),
    // Integers
    row(Spv::SNegate, UNARY, Emit(Op::INeg)),
    row(Spv::IAdd, BINARY, Emit(Op::IAdd)),
    row(Spv::ISub, BINARY, Of2(|b, x, y| b.isub(x, y))),
    row(Spv::IMul, BINARY, Emit(Op::IMul)),
    row(Spv::SDiv, BINARY, Emit(Op::IDiv(Signed))),
    row(Spv::UDiv, BINARY, Emit(Op::IDiv(Unsigned))),
    row(Spv::SRem, BINARY, Emit(Op::IRem(Signed))),
    row(Spv::SMod, BINARY, Of2(common::integer_modulo)),
    row(Spv::UMod, BINARY, Emit(Op::IRem(Unsigned))),
    // Bits
    row(Spv::Not, UNARY, Emit(Op::Not)),
    row(Spv::BitwiseAnd, BINARY, Emit(Op::And)),
    row(Spv::BitwiseOr, BINARY, Emit(Op::Or)),
    row(Spv::BitwiseXor, BINARY, Emit(Op::Xor)),
    row(Spv::ShiftLeftLogical, WITH_COUNT, Emit(Op::Shl)),
    row(Spv::ShiftRightLogical, WITH_COUNT, Emit(Op::Shr(Unsigned))),
    row(Spv::ShiftRightArithmetic, WITH_COUNT, Emit(Op::Shr(Signed))),
    row(Spv::BitReverse, OF_BITS, Emit(Op::BitReverse)),
    row(Spv::BitCount, UNARY, To(bit_count)),
    row(Spv::BitFieldInsert, Signature(4, Bits, Count), Emit(Op::BitInsert)),
    row(Spv::BitFieldSExtract, Signature(3, Bits, Count), Emit(Op::BitExtract(Signed))),
    row(Spv::BitFieldUExtract, Signature(3, Bits, Count), Emit(Op::BitExtract(Unsigned))),
    // Booleans
    row(Spv::LogicalNot, ONE_BOOL, Emit(Op::Not)),
    row(Spv::LogicalAnd, TWO_BOOLS, Emit(Op::And)),
    row(Spv::LogicalOr, TWO_BOOLS, Emit(Op::Or)),
    row(Spv::LogicalNotEqual, TWO_BOOLS, Emit(Op::Xor)),
    row(Spv::LogicalEqual, TWO_BOOLS, Of2(|b, x, y| b.xor(x, y).and_then(|differ| b.not(differ)))),
    // Comparisons
    row(Spv::IEqual, BINARY, Emit(Op::ICmp(Eq, Unsigned))),
    row(Spv::INotEqual, BINARY, Emit(Op::ICmp(Ne, Unsigned))),
    row(Spv::ULessThan, BINARY, Emit(Op::ICmp(Lt, Unsigned))),
    row(Spv::ULessThanEqual, BINARY, Emit(Op::ICmp(Le, Unsigned))),
    row(Spv::UGreaterThan, BINARY, Emit(Op::ICmp(Gt, Unsigned))),
    row(Spv::UGreaterThanEqual, BINARY, Emit(Op::ICmp(Ge, Unsigned))),
    row(Spv::SLessThan, BINARY, Emit(Op::ICmp(Lt, Signed))),
    row(Spv::SLessThanEqual, BINARY, Emit(Op::ICmp(Le, Signed))),
    row(Spv::SGreaterThan, BINARY, Emit(Op::ICmp(Gt, Signed))),
    row(Spv::SGreaterThanEqual, BINARY, Emit(Op::ICmp(Ge, Signed))),
    row(Spv::FOrdEqual, BINARY, Emit(Op::FCmp(Eq, Fails))),
    row(Spv::FOrdNotEqual, BINARY, Emit(Op::FCmp(Ne, Fails))),
    row(Spv::FOrdLessThan, BINARY, Emit(Op::FCmp(Lt, Fails))),
    row(Spv::FOrdLessThanEqual, BINARY, Emit(Op::FCmp(Le, Fails))),
    row(Spv::FOrdGreaterThan, BINARY, Emit(Op::FCmp(Gt, Fails))),
    row(Spv::FOrdGreaterThanEqual, BINARY, Emit(Op::FCmp(Ge, Fails))),
    row(Spv::FUnordEqual, BINARY, Emit(Op::FCmp(Eq, Passes))),
    row(Spv::FUnordNotEqual, BINARY, Emit(Op::FCmp(Ne, Passes))),
    row(Spv::FUnordLessThan, BINARY, Emit(Op::FCmp(Lt, Passes))),
    row(Spv::FUnordLessThanEqual, BINARY, Emit(Op::FCmp(Le, Passes))),
    row(Spv::FUnordGreaterThan, BINARY, Emit(Op::FCmp(Gt, Passes))),
    row(Spv::FUnordGreaterThanEqual, BINARY, Emit(Op::FCmp(Ge, Passes))),
    // Conversions
    row(Spv::ConvertFToU, UNARY, To(|b, x, to| to_integer(b, x, to, Unsigned))),
    row(Spv::ConvertFToS, UNARY, To(|b, x, to| to_integer(b, x, to, Signed))),
    row(Spv::ConvertUToF, UNARY, To(|b, x, to| to_float(b, x, to, Unsigned))),
    row(Spv::ConvertSToF, UNARY, To(|b, x, to| to_float(b, x, to, Signed))),
    row(Spv::UConvert, UNARY, To(|b, x, to| common::resize(b, x, to, Unsigned))),
    row(Spv::SConvert, UNARY, To(|b, x, to| common::resize(b, x, to, Signed))),
];

const FIRST: u32 = op::ConvertFToU;
static PLACES: [u8; (op::BitCount + 1 - FIRST) as usize] = places(FIRST, ROWS);

fn to_integer(b: &mut Builder, x: Value, to: Type, sign: Sign) -> Built {
    common::convert(b, Number::float(b.ty(x)), Number::integer(to, sign), x)
}

fn to_float(b: &mut Builder, x: Value, to: Type, sign: Sign) -> Built {
    common::convert(b, Number::integer(b.ty(x), sign), Number::float(to), x)
}

fn bit_count(b: &mut Builder, x: Value, to: Type) -> Built {
    common::bit_count(b, x).and_then(|count| common::resize(b, count, to, Unsigned))
}

impl Translator<'_, '_, '_> {
    /// Also serves specialisation constants. Inside a function it passes on what it does not know.
    #[inline(never)]
    pub fn compute(&mut self, opcode: u32) -> Result<()> {
        let place = PLACES.get(opcode.wrapping_sub(FIRST) as usize);
        if let Some(Row(_, signature, rule)) = place.and_then(|&place| ROWS.get(usize::from(place)))
        {
            return self.componentwise(*signature, rule);
        }
        match opcode {
            op::CompositeConstruct => self.construct(),
            op::CompositeExtract => self.extract(),
            op::VectorShuffle => self.shuffle(),
            _ => self.compute_rarer(opcode),
        }
    }

    #[inline(never)]
    fn compute_rarer(&mut self, opcode: u32) -> Result<()> {
        match opcode {
            op::CompositeInsert => self.insert(),
            op::VectorExtractDynamic => self.extract_dynamically(),
            op::VectorInsertDynamic => self.insert_dynamically(),
            op::CopyObject | op::ExpectKHR | op::CopyLogical => {
                self.copy(opcode == op::CopyLogical)
            }
            op::Select => self.select(),
            op::Transpose => self.transpose(),
            op::Bitcast => self.bitcast(),
            op::Any | op::All => self.reduce(if opcode == op::Any { Op::Or } else { Op::And }),
            op::VectorTimesMatrix..=op::Dot => self.product(opcode),
            op::IAddCarry..=op::SMulExtended => self.with_overflow(opcode),
            op::FConvert => {
                let is_half = self.result_info().scalar.is_narrow();
                let rounding = is_half.then(|| self.rounding(self.result.id)).flatten();
                self.componentwise(UNARY, &rounding.map_or(To(common::resize_float), Rule::ToHalf))
            }
            _ if self.flow.frames.is_empty() => self.refuse(opcode),
            _ => self.produce(opcode),
        }
    }

    /// The low and the high half of an extended sum, difference or product.
    fn with_overflow(&mut self, opcode: u32) -> Result<()> {
        let x = self.numbers(0);
        let (y, start) = (self.alike(1, x), self.draft.pool_end());
        self.push_pairs([x, y], &|b, x, y| match opcode {
            op::IAddCarry => common::add_with_carry(b, x, y),
            op::ISubBorrow => common::subtract_with_borrow(b, x, y),
            op::SMulExtended => common::multiply_extended(b, x, y, Signed),
            _ => common::multiply_extended(b, x, y, Unsigned),
        })?;
        self.give_pooled(start)
    }

    /// Puts the first of each pair in the pool, and then each second.
    pub fn push_pairs(&mut self, [x, y]: [Span; 2], pair: PairRule) -> Result<()> {
        let (start, len) = (self.draft.pool.len(), x.len as usize);
        self.draft.pool.resize(start + 2 * len, self.pooled(x.start))?;
        let (b, pool) = (&mut self.draft.builder, &mut self.draft.pool[..]);
        for index in 0..len {
            let (x, y) = (x.of(pool)[index], y.of(pool)[index]);
            [pool[start + index], pool[start + len + index]] = pair(b, x, y)?;
        }
        Ok(())
    }

    fn reduce(&mut self, op: Op) -> Result<()> {
        let vector = self.vector(0, Type::Bool);
        let (b, pool) = self.builder_and_pool();
        let vector = vector.of(pool);
        let result = vector[1..].iter().try_fold(vector[0], |all, &next| b.emit(op, &[all, next]));
        self.give_one(result)
    }

    pub fn derivative(&mut self, opcode: u32) -> Result<()> {
        self.draft.require_stage(Stage::Fragment)?;
        let detail = match opcode {
            op::DPdxCoarse..=op::FwidthCoarse => Detail::Coarse,
            op::DPdxFine..=op::FwidthFine => Detail::Fine,
            _ => self.draft.request.derivative,
        };
        let rule = match opcode {
            op::DPdx | op::DPdxCoarse | op::DPdxFine => Emit(Op::Derivative(Axis::X, detail)),
            op::DPdy | op::DPdyCoarse | op::DPdyFine => Emit(Op::Derivative(Axis::Y, detail)),
            _ => Rule::FilterWidth(detail),
        };
        self.componentwise(ONE_WORD, &rule)
    }
}
