//! The GLSL.std.450 instruction set.

use core::f64::consts::PI;

use spirv::GlslStd450Op as Glsl;

use super::Translator;
use super::arithmetic::Class::{Bits, Count, Numeric, Word};
use super::arithmetic::{BINARY, Class, Rule, TERNARY, UNARY};
use super::ids::Operation;
use crate::error::{Failure, Result, malformed};
use crate::front::shared::math::linear::{self, components};
use crate::front::shared::math::packing::{self, Field};
use crate::front::shared::math::{common, exponential, trigonometry};
use crate::front::shared::system::Sampling;
use crate::front::shared::{Operand, fits};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{Op, Rounding, Type};

const WORD: &[Class] = &[Word];

/// The functions that are one IR operation for each component.
fn direct(function: Glsl) -> Option<(Op, &'static [Class])> {
    Some(match function {
        Glsl::Round | Glsl::RoundEven => (Op::FRound(Rounding::Nearest), UNARY),
        Glsl::Trunc => (Op::FRound(Rounding::Zero), UNARY),
        Glsl::Floor => (Op::FRound(Rounding::Down), UNARY),
        Glsl::Ceil => (Op::FRound(Rounding::Up), UNARY),
        Glsl::FAbs => (Op::FAbs, UNARY),
        Glsl::SAbs => (Op::IAbs, UNARY),
        Glsl::Sqrt => (Op::FSqrt, UNARY),
        Glsl::InverseSqrt => (Op::FRsq, UNARY),
        Glsl::Sin => (Op::FSin, WORD),
        Glsl::Cos => (Op::FCos, WORD),
        Glsl::Exp2 => (Op::FExp2, WORD),
        Glsl::Log2 => (Op::FLog2, WORD),
        Glsl::FindSMsb => (Op::FindMsb(Signed), &[Bits]),
        Glsl::FindUMsb => (Op::FindMsb(Unsigned), &[Bits]),
        Glsl::FMin | Glsl::NMin => (Op::FMin, BINARY),
        Glsl::FMax | Glsl::NMax => (Op::FMax, BINARY),
        Glsl::UMin => (Op::IMin(Unsigned), BINARY),
        Glsl::UMax => (Op::IMax(Unsigned), BINARY),
        Glsl::SMin => (Op::IMin(Signed), BINARY),
        Glsl::SMax => (Op::IMax(Signed), BINARY),
        Glsl::Fma => (Op::FFma, TERNARY),
        _ => return None,
    })
}

/// The functions that are a few IR operations for each component.
fn expanded(function: Glsl) -> Option<(Rule<'static>, &'static [Class])> {
    Some(match function {
        Glsl::FSign => (&|b, [x, ..]| common::sign(b, x), UNARY),
        Glsl::SSign => (&|b, [x, ..]| common::integer_sign(b, x), UNARY),
        Glsl::Fract => (&|b, [x, ..]| common::fract(b, x), UNARY),
        Glsl::FindILsb => (&|b, [x, ..]| common::find_lsb(b, x), &[Bits]),
        Glsl::Radians => (&|b, [x, ..]| b.with_float(Op::FMul, x, PI / 180.0), WORD),
        Glsl::Degrees => (&|b, [x, ..]| b.with_float(Op::FMul, x, 180.0 / PI), WORD),
        Glsl::Tan => (&|b, [x, ..]| trigonometry::tan(b, x), WORD),
        Glsl::Asin => (&|b, [x, ..]| trigonometry::asin(b, x), WORD),
        Glsl::Acos => (&|b, [x, ..]| trigonometry::acos(b, x), WORD),
        Glsl::Atan => (&|b, [x, ..]| trigonometry::atan(b, x), WORD),
        Glsl::Atan2 => (&|b, [y, x, ..]| trigonometry::atan2(b, y, x), &[Word, Word]),
        Glsl::Sinh => (&|b, [x, ..]| exponential::sinh(b, x), WORD),
        Glsl::Cosh => (&|b, [x, ..]| exponential::cosh(b, x), WORD),
        Glsl::Tanh => (&|b, [x, ..]| exponential::tanh(b, x), WORD),
        Glsl::Asinh => (&|b, [x, ..]| exponential::asinh(b, x), WORD),
        Glsl::Acosh => (&|b, [x, ..]| exponential::acosh(b, x), WORD),
        Glsl::Atanh => (&|b, [x, ..]| exponential::atanh(b, x), WORD),
        Glsl::Exp => (&|b, [x, ..]| exponential::exp(b, x), WORD),
        Glsl::Log => (&|b, [x, ..]| exponential::log(b, x), WORD),
        Glsl::Pow => (&|b, [x, y, ..]| exponential::pow(b, x, y), &[Word, Word]),
        Glsl::Ldexp => (&|b, [x, power, ..]| common::ldexp(b, x, power), &[Numeric, Count]),
        Glsl::Step => (&|b, [edge, x, ..]| common::step(b, edge, x), BINARY),
        Glsl::FMix => (&|b, [x, y, weight, _]| common::mix(b, x, y, weight), TERNARY),
        Glsl::SmoothStep => (&|b, [low, high, x, _]| common::smooth_step(b, low, high, x), TERNARY),
        Glsl::FClamp | Glsl::NClamp => {
            (&|b, [x, low, high, _]| common::clamp(b, x, low, high), TERNARY)
        }
        Glsl::UClamp => {
            (&|b, [x, low, high, _]| common::integer_clamp(b, [x, low, high], Unsigned), TERNARY)
        }
        Glsl::SClamp => {
            (&|b, [x, low, high, _]| common::integer_clamp(b, [x, low, high], Signed), TERNARY)
        }
        _ => return None,
    })
}

impl Translator<'_, '_, '_> {
    pub fn extended(&mut self, operation: Operation) -> Result<()> {
        let function = Glsl::from_u32(operation.operands.get(1)?).ok_or_else(unknown)?;
        let operation = Operation { operands: operation.operands.skip(2), ..operation };
        if let Some((op, classes)) = direct(function) {
            return self.apply(operation, classes, op);
        }
        if let Some((rule, classes)) = expanded(function) {
            return self.componentwise(operation, classes, rule);
        }
        match function {
            Glsl::Modf | Glsl::ModfStruct | Glsl::Frexp | Glsl::FrexpStruct => {
                self.split(function, operation)
            }
            Glsl::PackSnorm4x8 => self.pack(operation, Field::Normalized(Signed, 8)),
            Glsl::PackUnorm4x8 => self.pack(operation, Field::Normalized(Unsigned, 8)),
            Glsl::PackSnorm2x16 => self.pack(operation, Field::Normalized(Signed, 16)),
            Glsl::PackUnorm2x16 => self.pack(operation, Field::Normalized(Unsigned, 16)),
            Glsl::PackHalf2x16 => self.pack(operation, Field::Half),
            Glsl::UnpackSnorm4x8 => self.unpack(operation, Field::Normalized(Signed, 8)),
            Glsl::UnpackUnorm4x8 => self.unpack(operation, Field::Normalized(Unsigned, 8)),
            Glsl::UnpackSnorm2x16 => self.unpack(operation, Field::Normalized(Signed, 16)),
            Glsl::UnpackUnorm2x16 => self.unpack(operation, Field::Normalized(Unsigned, 16)),
            Glsl::UnpackHalf2x16 => self.unpack(operation, Field::Half),
            Glsl::UnpackDouble2x32 if self.foresight.float_modes.flushes(Type::B64) => {
                let double = self.scalar(operation.operands.get(0)?, Type::B64)?;
                let b = &mut self.draft.builder;
                let flushed = self.foresight.float_modes.flushed(b, double)?;
                let words = [b.low(flushed)?, b.high(flushed)?];
                self.define_values(operation, &words)
            }
            Glsl::PackDouble2x32 | Glsl::UnpackDouble2x32 => self.bitcast(operation),
            Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset => {
                self.interpolate_at(function, operation)
            }
            Glsl::Length | Glsl::Normalize | Glsl::Determinant | Glsl::MatrixInverse => {
                self.of_one_vector(function, operation)
            }
            _ => self.of_several_vectors(function, operation),
        }
    }

    fn of_one_vector(&mut self, function: Glsl, operation: Operation) -> Result<()> {
        let [x] = self.alike(operation)?;
        let b = &mut self.draft.builder;
        let result = match function {
            Glsl::Length => components(1, |_| linear::length(b, &x)),
            Glsl::Normalize => linear::normalize(b, &x),
            _ => {
                fits(matches!(x.len(), 4 | 9 | 16))?;
                match function {
                    Glsl::Determinant => components(1, |_| linear::determinant(b, &x)),
                    _ => linear::inverse(b, &x),
                }
            }
        }?;
        self.define_values(operation, &result)
    }

    fn of_several_vectors(&mut self, function: Glsl, operation: Operation) -> Result<()> {
        let [x, y] = self.alike(operation)?;
        let result = match function {
            Glsl::Distance => components(1, |_| linear::distance(&mut self.draft.builder, &x, &y)),
            Glsl::Reflect => linear::reflect(&mut self.draft.builder, &x, &y),
            Glsl::Cross => {
                fits(x.len() == 3)?;
                linear::cross(&mut self.draft.builder, &x, &y)
            }
            Glsl::FaceForward => {
                let [mut x, _, reference] = self.alike(operation)?;
                for it in &mut x {
                    *it = self.foresight.float_modes.flushed(&mut self.draft.builder, *it)?;
                }
                linear::face_forward(&mut self.draft.builder, &x, &y, &reference)
            }
            Glsl::Refract => {
                // The ratio may have another width.
                let ratio = self.numbers(operation.operands.get(2)?)?[0];
                let ty = self.draft.builder.ty(x[0]);
                let ratio = common::resize_float(&mut self.draft.builder, ratio, ty)?;
                linear::refract(&mut self.draft.builder, &x, &y, ratio)
            }
            _ => return Err(unknown()),
        }?;
        self.define_values(operation, &result)
    }

    /// The functions with two results, the second in a struct or through a pointer.
    fn split(&mut self, function: Glsl, operation: Operation) -> Result<()> {
        let [x] = self.alike(operation)?;
        let split = match function {
            Glsl::Modf | Glsl::ModfStruct => common::modf,
            _ => common::frexp,
        };
        let pointer = match function {
            Glsl::ModfStruct | Glsl::FrexpStruct => None,
            _ => Some(self.pointer(operation.operands.get(1)?)?),
        };
        let member = self.draft.types.members_of(operation.ty).last().map(|member| member.ty);
        let second = pointer.map(|pointer| pointer.ty()).or(member).unwrap_or(operation.ty);
        let second = self.draft.types[second].scalar;
        let start = self.push_pairs(x.len(), &|b, index| match split(b, x[index])? {
            // An exponent may have 16 bits.
            [first, word] if second.is_narrow() && b.ty(word) == Type::B32 => {
                Ok([first, b.narrow(second, word)?])
            }
            pair => Ok(pair),
        })?;
        let Some(pointer) = pointer else { return self.define_pooled(operation, start) };
        let len = x.len() as u32;
        self.store(pointer, Operand { ty: pointer.ty(), start: start + len, len })?;
        self.define_value(operation, start, len)
    }

    fn pack(&mut self, operation: Operation, field: Field) -> Result<()> {
        let vector = self.components(operation.operands.get(0)?, Type::B32)?;
        fits(vector.len() == field.per_word())?;
        let word = packing::pack(&mut self.draft.builder, field, &vector)?;
        self.define_values(operation, &[word])
    }

    fn unpack(&mut self, operation: Operation, field: Field) -> Result<()> {
        let word = self.scalar(operation.operands.get(0)?, Type::B32)?;
        let vector = components(field.per_word(), |index| {
            packing::unpack(&mut self.draft.builder, field, word, index)
        })?;
        self.define_values(operation, &vector)
    }

    /// GLSL's `interpolateAt` functions.
    fn interpolate_at(&mut self, function: Glsl, operation: Operation) -> Result<()> {
        let pointer = self.pointer(operation.operands.get(0)?)?;
        let sampling = match function {
            Glsl::InterpolateAtCentroid => Sampling::Centroid,
            Glsl::InterpolateAtOffset => {
                let offset = self.numbers(operation.operands.get(1)?)?;
                let b = &mut self.draft.builder;
                fits(offset.len() >= 2 && b.ty(offset[0]) != Type::B64)?;
                Sampling::Offset([b.half_to_single(offset[0])?, b.half_to_single(offset[1])?])
            }
            _ => {
                let sample = self.index(operation.operands.get(1)?)?;
                Sampling::at_sample(&mut self.draft.builder, sample)?
            }
        };
        let start = self.draft.pool_end();
        self.draft.interpolate(&pointer, sampling)?;
        self.define_pooled(operation, start)
    }
}

fn unknown() -> Failure {
    malformed!("GLSL.std.450 has no such instruction")
}
