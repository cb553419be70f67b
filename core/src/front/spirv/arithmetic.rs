//! The instructions that depend on their operands alone.

use spirv::Op as Spv;

use super::Translator;
use super::ids::Operation;
use crate::error::{Cause, Failure, Result};
use crate::front::shared::fits;
use crate::front::shared::math::linear::{Components, components};
use crate::front::shared::math::{common, narrow, packing};
use crate::interface::Stage;
use crate::ir::Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
use crate::ir::Nan::{Fails, Passes};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{Axis, Builder, Built, Detail, Number, Op, Rounding, Type, Value};

/// What an operand's components may be.
#[derive(Clone, Copy)]
pub enum Class {
    /// A number of any width.
    Numeric,
    /// 32 bits, or a half, which is passed on as a single. The result is then rounded back.
    Word,
    /// At most 32 bits.
    Bits,
    Bool,
    /// Any scalar.
    Any,
    /// Whatever the first operand is.
    Same,
    /// An integer of any width, which is passed on as a word.
    Count,
}
use Class::{Bits, Bool, Count, Numeric, Same, Word};

pub const UNARY: &[Class] = &[Numeric];
pub const BINARY: &[Class] = &[Numeric, Same];
pub const TERNARY: &[Class] = &[Numeric, Same, Same];

/// Makes one component of a result from those of the operands. Spare operands mean nothing.
pub type Rule<'r> = &'r dyn Fn(&mut Builder, [Value; 4]) -> Built;

/// The instructions that are one IR operation for each component.
fn direct(op: Spv) -> Option<(Op, &'static [Class])> {
    let binary = match op {
        Spv::FNegate => return Some((Op::FNeg, UNARY)),
        Spv::SNegate => return Some((Op::INeg, UNARY)),
        Spv::Not => return Some((Op::Not, UNARY)),
        Spv::LogicalNot => return Some((Op::Not, &[Bool])),
        Spv::LogicalAnd => return Some((Op::And, &[Bool, Bool])),
        Spv::LogicalOr => return Some((Op::Or, &[Bool, Bool])),
        Spv::LogicalNotEqual => return Some((Op::Xor, &[Bool, Bool])),
        Spv::ShiftLeftLogical => return Some((Op::Shl, &[Numeric, Count])),
        Spv::ShiftRightLogical => return Some((Op::Shr(Unsigned), &[Numeric, Count])),
        Spv::ShiftRightArithmetic => return Some((Op::Shr(Signed), &[Numeric, Count])),
        Spv::BitReverse => return Some((Op::BitReverse, &[Bits])),
        Spv::BitFieldInsert => return Some((Op::BitInsert, &[Bits, Same, Count, Count])),
        Spv::BitFieldSExtract => return Some((Op::BitExtract(Signed), &[Bits, Count, Count])),
        Spv::BitFieldUExtract => return Some((Op::BitExtract(Unsigned), &[Bits, Count, Count])),
        Spv::FAdd => Op::FAdd,
        Spv::FMul | Spv::VectorTimesScalar | Spv::MatrixTimesScalar => Op::FMul,
        Spv::FDiv => Op::FDiv,
        Spv::IAdd => Op::IAdd,
        Spv::IMul => Op::IMul,
        Spv::SDiv => Op::IDiv(Signed),
        Spv::UDiv => Op::IDiv(Unsigned),
        Spv::SRem => Op::IRem(Signed),
        Spv::UMod => Op::IRem(Unsigned),
        Spv::BitwiseAnd => Op::And,
        Spv::BitwiseOr => Op::Or,
        Spv::BitwiseXor => Op::Xor,
        Spv::IEqual => Op::ICmp(Eq, Unsigned),
        Spv::INotEqual => Op::ICmp(Ne, Unsigned),
        Spv::ULessThan => Op::ICmp(Lt, Unsigned),
        Spv::ULessThanEqual => Op::ICmp(Le, Unsigned),
        Spv::UGreaterThan => Op::ICmp(Gt, Unsigned),
        Spv::UGreaterThanEqual => Op::ICmp(Ge, Unsigned),
        Spv::SLessThan => Op::ICmp(Lt, Signed),
        Spv::SLessThanEqual => Op::ICmp(Le, Signed),
        Spv::SGreaterThan => Op::ICmp(Gt, Signed),
        Spv::SGreaterThanEqual => Op::ICmp(Ge, Signed),
        Spv::FOrdEqual => Op::FCmp(Eq, Fails),
        Spv::FOrdNotEqual => Op::FCmp(Ne, Fails),
        Spv::FOrdLessThan => Op::FCmp(Lt, Fails),
        Spv::FOrdLessThanEqual => Op::FCmp(Le, Fails),
        Spv::FOrdGreaterThan => Op::FCmp(Gt, Fails),
        Spv::FOrdGreaterThanEqual => Op::FCmp(Ge, Fails),
        Spv::FUnordEqual => Op::FCmp(Eq, Passes),
        Spv::FUnordNotEqual => Op::FCmp(Ne, Passes),
        Spv::FUnordLessThan => Op::FCmp(Lt, Passes),
        Spv::FUnordLessThanEqual => Op::FCmp(Le, Passes),
        Spv::FUnordGreaterThan => Op::FCmp(Gt, Passes),
        Spv::FUnordGreaterThanEqual => Op::FCmp(Ge, Passes),
        _ => return None,
    };
    Some((binary, BINARY))
}

/// The instructions that are a few IR operations for each component.
fn expanded(op: Spv) -> Option<(Rule<'static>, &'static [Class])> {
    Some(match op {
        Spv::FSub => (&|b, [x, y, ..]| b.fsub(x, y), BINARY),
        Spv::ISub => (&|b, [x, y, ..]| b.isub(x, y), BINARY),
        Spv::FMod => (&|b, [x, y, ..]| common::remainder(b, x, y, Rounding::Down), BINARY),
        Spv::FRem => (&|b, [x, y, ..]| common::remainder(b, x, y, Rounding::Zero), BINARY),
        Spv::SMod => (&|b, [x, y, ..]| common::integer_modulo(b, x, y), BINARY),
        Spv::IsNan => (&|b, [x, ..]| common::is_nan(b, x), UNARY),
        Spv::IsInf => (&|b, [x, ..]| common::is_infinite(b, x), UNARY),
        Spv::QuantizeToF16 => (&|b, [x, ..]| packing::quantize(b, x), &[Word]),
        Spv::LogicalEqual => {
            (&|b, [x, y, ..]| b.xor(x, y).and_then(|differ| b.not(differ)), &[Bool, Bool])
        }
        _ => return None,
    })
}

fn convert(b: &mut Builder, op: Spv, x: Value, to: Type) -> Built {
    let from = b.ty(x);
    match op {
        Spv::ConvertFToU => {
            common::convert(b, Number::float(from), Number::integer(to, Unsigned), x)
        }
        Spv::ConvertFToS => common::convert(b, Number::float(from), Number::integer(to, Signed), x),
        Spv::ConvertUToF => {
            common::convert(b, Number::integer(from, Unsigned), Number::float(to), x)
        }
        Spv::ConvertSToF => common::convert(b, Number::integer(from, Signed), Number::float(to), x),
        Spv::SConvert => common::resize(b, x, to, Signed),
        Spv::UConvert => common::resize(b, x, to, Unsigned),
        Spv::BitCount => {
            common::bit_count(b, x).and_then(|count| common::resize(b, count, to, Unsigned))
        }
        _ => common::resize_float(b, x, to),
    }
}

/// The low and the high half of an extended sum, difference or product.
fn with_overflow(b: &mut Builder, op: Spv, x: Value, y: Value) -> Built<[Value; 2]> {
    match op {
        Spv::IAddCarry => common::add_with_carry(b, x, y),
        Spv::ISubBorrow => common::subtract_with_borrow(b, x, y),
        Spv::SMulExtended => common::multiply_extended(b, x, y, Signed),
        _ => common::multiply_extended(b, x, y, Unsigned),
    }
}

impl Translator<'_, '_, '_> {
    /// Also serves specialisation constants.
    pub fn compute(&mut self, op: Spv, operation: Operation) -> Result<()> {
        match op {
            Spv::CompositeConstruct => self.construct(operation),
            Spv::CompositeExtract => self.extract(operation),
            Spv::CompositeInsert => self.insert(operation),
            Spv::VectorShuffle => self.shuffle(operation),
            Spv::VectorExtractDynamic => self.extract_dynamically(operation),
            Spv::VectorInsertDynamic => self.insert_dynamically(operation),
            Spv::CopyObject | Spv::ExpectKHR => {
                self.alias(operation.id, operation.operands.get(0)?)
            }
            Spv::CopyLogical => self.copy_logical(operation),
            Spv::Select => self.select(operation),
            Spv::Transpose => self.transpose(operation),
            Spv::Bitcast => self.bitcast(operation),
            Spv::Any | Spv::All => {
                self.reduce(if op == Spv::Any { Op::Or } else { Op::And }, operation)
            }
            Spv::Dot
            | Spv::OuterProduct
            | Spv::VectorTimesMatrix
            | Spv::MatrixTimesVector
            | Spv::MatrixTimesMatrix => self.product(op, operation),
            Spv::ConvertFToU
            | Spv::ConvertFToS
            | Spv::ConvertUToF
            | Spv::ConvertSToF
            | Spv::UConvert
            | Spv::SConvert
            | Spv::FConvert
            | Spv::BitCount => {
                let to = self.draft.types[operation.ty].scalar;
                if op == Spv::FConvert
                    && to.is_narrow()
                    && let Some(rounding) = self.decorations.rounding(operation.id)
                {
                    return self.componentwise(operation, UNARY, &|b, [x, ..]| {
                        narrow::convert(b, Number::float(b.ty(x)), Number::F16, x, rounding)
                    });
                }
                self.componentwise(operation, UNARY, &|b, [x, ..]| convert(b, op, x, to))
            }
            Spv::IAddCarry | Spv::ISubBorrow | Spv::UMulExtended | Spv::SMulExtended => {
                let [x, y] = self.alike(operation)?;
                let start = self.push_pairs(x.len(), &|b, i| with_overflow(b, op, x[i], y[i]))?;
                self.define_pooled(operation, start)
            }
            _ => match (direct(op), expanded(op)) {
                (Some((op, classes)), _) => self.apply(operation, classes, op),
                (_, Some((rule, classes))) => self.componentwise(operation, classes, rule),
                _ => Err(Failure::numbered(&Cause::Instruction, op as u32)),
            },
        }
    }

    pub fn apply(&mut self, operation: Operation, classes: &[Class], op: Op) -> Result<()> {
        let modes = self.foresight.float_modes;
        self.componentwise(operation, classes, &|b, args| {
            modes.apply(b, op, &args[..classes.len()])
        })
    }

    /// A scalar operand serves every component.
    pub fn componentwise(
        &mut self,
        operation: Operation,
        classes: &[Class],
        rule: Rule,
    ) -> Result<()> {
        let info = &self.draft.types[operation.ty];
        fits(info.scalar != Type::Void)?;
        let (len, scalar) = (info.scalars(), info.scalar);
        let in_singles = info.scalar.is_narrow() && info.is_float && matches!(classes[0], Word);
        let mut cursors = [(0, 0); 4];
        for (index, cursor) in (0..classes.len() as u32).zip(&mut cursors) {
            let operand = self.operand(operation.operands.get(index)?)?;
            fits(operand.len == len || operand.len == 1)?;
            *cursor = (operand.start as usize, usize::from(operand.len > 1));
        }
        let start = self.draft.pool_end();
        for _ in 0..len {
            let mut args = [self.draft.pool[cursors[0].0]; 4];
            let first = self.draft.builder.ty(args[0]);
            for ((arg, class), (at, stride)) in args.iter_mut().zip(classes).zip(&mut cursors) {
                *arg = self.draft.pool[*at];
                *at += *stride;
                match (class, self.draft.builder.ty(*arg)) {
                    (Numeric | Word | Bits | Count, Type::B32) | (Numeric, Type::B64) => {}
                    (Bool, Type::Bool) | (Class::Any, _) => {}
                    (Count, Type::B64) => *arg = self.draft.builder.low(*arg)?,
                    (Count, ty) if ty.is_narrow() => {
                        *arg = self.draft.builder.extend(*arg, Signed)?
                    }
                    (Word, ty) if ty.is_narrow() && in_singles => {
                        *arg = self.draft.builder.half_to_single(*arg)?
                    }
                    (Numeric | Bits, ty) if ty.is_narrow() => {}
                    (class, ty) => fits(matches!(class, Same) && ty == first)?,
                }
            }
            let mut result = rule(&mut self.draft.builder, args)?;
            if in_singles {
                result = self.draft.builder.single_to_half(result, Rounding::Nearest)?;
            } else if scalar.is_narrow() && matches!(classes[0], Bits) {
                // The number of a bit is a word.
                result = common::resize(&mut self.draft.builder, result, scalar, Signed)?;
            }
            self.draft.pool.push(result)?;
        }
        self.define_pooled(operation, start)
    }

    /// The components of a number, a vector or a matrix of any width.
    pub fn numbers(&mut self, id: u32) -> Result<Components> {
        let ty = self.operand(id)?.ty;
        fits(self.draft.types[ty].scalar != Type::Bool)?;
        self.components(id, self.draft.types[ty].scalar)
    }

    /// The first `N` operands, which are numbers or vectors of one type.
    pub fn alike<const N: usize>(&mut self, operation: Operation) -> Result<[Components; N]> {
        let mut all = [const { Components::new() }; N];
        all[0] = self.numbers(operation.operands.get(0)?)?;
        for index in 1..N {
            all[index] = self.components(
                operation.operands.get(index as u32)?,
                self.draft.builder.ty(all[0][0]),
            )?;
            fits(all[index].len() == all[0].len())?;
        }
        Ok(all)
    }

    /// Puts the first of each pair in the pool, then each second, and gives where they start.
    pub fn push_pairs(
        &mut self,
        count: usize,
        pair: &dyn Fn(&mut Builder, usize) -> Built<[Value; 2]>,
    ) -> Result<u32> {
        let start = self.draft.pool_end();
        let seconds = components(count, |index| {
            let [first, second] = pair(&mut self.draft.builder, index)?;
            self.draft.pool.push(first).map(|()| second)
        })?;
        self.draft.pool.extend_from_slice(&seconds)?;
        Ok(start)
    }

    fn reduce(&mut self, op: Op, operation: Operation) -> Result<()> {
        let vector = self.components(operation.operands.get(0)?, Type::Bool)?;
        let result = vector[1..]
            .iter()
            .try_fold(vector[0], |all, &next| self.draft.builder.emit(op, &[all, next]))?;
        self.define_values(operation, &[result])
    }

    pub fn derivative(&mut self, op: Spv, operation: Operation) -> Result<()> {
        self.draft.require_stage(Stage::Fragment)?;
        let detail = match op {
            Spv::DPdxCoarse | Spv::DPdyCoarse | Spv::FwidthCoarse => Detail::Coarse,
            Spv::DPdxFine | Spv::DPdyFine | Spv::FwidthFine => Detail::Fine,
            _ => self.draft.request.derivative,
        };
        let along = |axis| Op::Derivative(axis, detail);
        match op {
            Spv::DPdx | Spv::DPdxCoarse | Spv::DPdxFine => {
                self.apply(operation, &[Word], along(Axis::X))
            }
            Spv::DPdy | Spv::DPdyCoarse | Spv::DPdyFine => {
                self.apply(operation, &[Word], along(Axis::Y))
            }
            _ => self.componentwise(operation, &[Word], &|b, [value, ..]| {
                common::filter_width(b, value, detail)
            }),
        }
    }
}
