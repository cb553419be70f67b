//! The GLSL.std.450 instruction set.

use core::f64::consts::PI;

use spirv::GlslStd450Op as Glsl;

use super::Translator;
use super::componentwise::Rule::{self, Emit, Of1, Of2, Of3};
use super::componentwise::{
    BINARY, OF_BITS, ONE_WORD, Row, Signature, TERNARY, TWO_WORDS, UNARY, WITH_COUNT, places,
};
use super::numbers::glsl;
use super::operands::Object;
use crate::error::{Result, malformed};
use crate::front::shared::fits;
use crate::front::shared::math::linear;
use crate::front::shared::math::packing::{self, Field};
use crate::front::shared::math::{common, exponential, trigonometry};
use crate::front::shared::system::Sampling;
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{Op, Rounding, Type};

const fn row(function: Glsl, signature: Signature, rule: Rule) -> Row {
    Row(function as u8, signature, rule)
}

const ROWS: &[Row] = &[
    row(Glsl::Round, UNARY, Emit(Op::FRound(Rounding::Nearest))),
    row(Glsl::RoundEven, UNARY, Emit(Op::FRound(Rounding::Nearest))),
    row(Glsl::Trunc, UNARY, Emit(Op::FRound(Rounding::Zero))),
    row(Glsl::Floor, UNARY, Emit(Op::FRound(Rounding::Down))),
    row(Glsl::Ceil, UNARY, Emit(Op::FRound(Rounding::Up))),
    row(Glsl::Fract, UNARY, Of1(common::fract)),
    row(Glsl::FAbs, UNARY, Emit(Op::FAbs)),
    row(Glsl::FSign, UNARY, Of1(common::sign)),
    row(Glsl::FMin, BINARY, Emit(Op::FMin)),
    row(Glsl::NMin, BINARY, Emit(Op::FMin)),
    row(Glsl::FMax, BINARY, Emit(Op::FMax)),
    row(Glsl::NMax, BINARY, Emit(Op::FMax)),
    row(Glsl::FClamp, TERNARY, Of3(common::clamp)),
    row(Glsl::NClamp, TERNARY, Of3(common::clamp)),
    row(Glsl::FMix, TERNARY, Of3(common::mix)),
    row(Glsl::Step, BINARY, Of2(common::step)),
    row(Glsl::SmoothStep, TERNARY, Of3(common::smooth_step)),
    row(Glsl::Fma, TERNARY, Emit(Op::FFma)),
    row(Glsl::Ldexp, WITH_COUNT, Of2(common::ldexp)),
    // Angles
    row(Glsl::Radians, ONE_WORD, Of1(|b, x| b.with_float(Op::FMul, x, PI / 180.0))),
    row(Glsl::Degrees, ONE_WORD, Of1(|b, x| b.with_float(Op::FMul, x, 180.0 / PI))),
    row(Glsl::Sin, ONE_WORD, Emit(Op::FSin)),
    row(Glsl::Cos, ONE_WORD, Emit(Op::FCos)),
    row(Glsl::Tan, ONE_WORD, Of1(trigonometry::tan)),
    row(Glsl::Asin, ONE_WORD, Of1(trigonometry::asin)),
    row(Glsl::Acos, ONE_WORD, Of1(trigonometry::acos)),
    row(Glsl::Atan, ONE_WORD, Of1(trigonometry::atan)),
    row(Glsl::Atan2, TWO_WORDS, Of2(trigonometry::atan2)),
    // Powers
    row(Glsl::Sqrt, UNARY, Emit(Op::FSqrt)),
    row(Glsl::InverseSqrt, UNARY, Emit(Op::FRsq)),
    row(Glsl::Exp2, ONE_WORD, Emit(Op::FExp2)),
    row(Glsl::Log2, ONE_WORD, Emit(Op::FLog2)),
    row(Glsl::Exp, ONE_WORD, Of1(exponential::exp)),
    row(Glsl::Log, ONE_WORD, Of1(exponential::log)),
    row(Glsl::Pow, TWO_WORDS, Of2(exponential::pow)),
    row(Glsl::Sinh, ONE_WORD, Of1(exponential::sinh)),
    row(Glsl::Cosh, ONE_WORD, Of1(exponential::cosh)),
    row(Glsl::Tanh, ONE_WORD, Of1(exponential::tanh)),
    row(Glsl::Asinh, ONE_WORD, Of1(exponential::asinh)),
    row(Glsl::Acosh, ONE_WORD, Of1(exponential::acosh)),
    row(Glsl::Atanh, ONE_WORD, Of1(exponential::atanh)),
    // Integers
    row(Glsl::SAbs, UNARY, Emit(Op::IAbs)),
    row(Glsl::SSign, UNARY, Of1(common::integer_sign)),
    row(Glsl::UMin, BINARY, Emit(Op::IMin(Unsigned))),
    row(Glsl::UMax, BINARY, Emit(Op::IMax(Unsigned))),
    row(Glsl::SMin, BINARY, Emit(Op::IMin(Signed))),
    row(Glsl::SMax, BINARY, Emit(Op::IMax(Signed))),
    row(Glsl::UClamp, TERNARY, Of3(|b, x, y, z| common::integer_clamp(b, [x, y, z], Unsigned))),
    row(Glsl::SClamp, TERNARY, Of3(|b, x, y, z| common::integer_clamp(b, [x, y, z], Signed))),
    row(Glsl::FindILsb, OF_BITS, Of1(common::find_lsb)),
    row(Glsl::FindSMsb, OF_BITS, Emit(Op::FindMsb(Signed))),
    row(Glsl::FindUMsb, OF_BITS, Emit(Op::FindMsb(Unsigned))),
];

static PLACES: [u8; Glsl::NClamp as usize + 1] = places(0, ROWS);

impl Translator<'_, '_, '_> {
    #[inline(never)]
    pub fn extended(&mut self) -> Result<()> {
        let function = self.word(1);
        self.operands.skip(2);
        let place = PLACES.get(function as usize);
        if let Some(Row(_, signature, rule)) = place.and_then(|&place| ROWS.get(usize::from(place)))
        {
            return self.componentwise(*signature, rule);
        }
        match function {
            glsl::Modf | glsl::ModfStruct | glsl::Frexp | glsl::FrexpStruct => self.split(function),
            glsl::UnpackDouble2x32 if self.foresight.float_modes.flushes(Type::B64) => {
                let (double, b) = (self.scalar(0, Type::B64), &mut self.draft.builder);
                let flushed = self.foresight.float_modes.flushed(b, double)?;
                self.give_halves(flushed)
            }
            glsl::PackDouble2x32 | glsl::UnpackDouble2x32 => self.bitcast(),
            glsl::PackSnorm4x8..=glsl::UnpackUnorm4x8 => self.pack_or_unpack(function),
            glsl::InterpolateAtCentroid..=glsl::InterpolateAtOffset => {
                self.interpolate_at(function)
            }
            glsl::Determinant | glsl::MatrixInverse | glsl::Length..=glsl::Refract => {
                self.of_vectors(function)
            }
            _ => Err(malformed!("GLSL.std.450 has no such instruction")),
        }
    }

    fn of_vectors(&mut self, function: u32) -> Result<()> {
        let x = self.numbers(0);
        let is_of_matrix = matches!(function, glsl::Determinant | glsl::MatrixInverse);
        let is_of_one = is_of_matrix || matches!(function, glsl::Length | glsl::Normalize);
        let y = if is_of_one { x } else { self.alike(1, x) };
        let z = match function {
            glsl::FaceForward => self.alike(2, x),
            glsl::Refract => self.numbers(2),
            _ => x,
        };
        fits(!is_of_matrix || matches!(x.len, 4 | 9 | 16))?;
        fits(function != glsl::Cross || x.len == 3)?;
        let (modes, (b, pool)) = (self.foresight.float_modes, self.builder_and_pool());
        let (x, y, z) = (x.of(pool), y.of(pool), z.of(pool));
        let scalar = match function {
            glsl::Length => linear::length(b, x),
            glsl::Distance => linear::distance(b, x, y),
            glsl::Determinant => linear::determinant(b, x),
            _ => {
                let vector = match function {
                    glsl::Normalize => linear::normalize(b, x),
                    glsl::MatrixInverse => linear::inverse(b, x),
                    glsl::Reflect => linear::reflect(b, x, y),
                    glsl::Cross => linear::cross(b, x, y),
                    glsl::FaceForward if modes.flushes(b.ty(x[0])) => {
                        let flushed = linear::components(x.len(), |i| modes.flushed(b, x[i]))?;
                        linear::face_forward(b, &flushed, y, z)
                    }
                    glsl::FaceForward => linear::face_forward(b, x, y, z),
                    _ => {
                        // The ratio may have another width.
                        let ratio = common::resize_float(b, z[0], b.ty(x[0]))?;
                        linear::refract(b, x, y, ratio)
                    }
                };
                return self.give_all(&vector);
            }
        };
        self.give_one(scalar)
    }

    /// The functions with two results, the second in a struct or through a pointer.
    fn split(&mut self, function: u32) -> Result<()> {
        let (x, has_pointer) = (self.numbers(0), matches!(function, glsl::Modf | glsl::Frexp));
        let second = if has_pointer {
            self.point_at(1)?;
            self.pointer.ty()
        } else {
            let member = self.draft.types.members_of(self.result.ty).last();
            member.map_or(self.result.ty, |member| member.ty)
        };
        let (width, start) = (self.info(second).scalar, self.draft.pool_end());
        self.push_pairs([x, x], &|b, x, _| match function {
            glsl::Modf | glsl::ModfStruct => common::modf(b, x),
            _ => match common::frexp(b, x)? {
                // An exponent may have 16 bits.
                [first, word] if width.is_narrow() => Ok([first, b.narrow(width, word)?]),
                pair => Ok(pair),
            },
        })?;
        if !has_pointer {
            return self.give_pooled(start);
        }
        self.conform(second, start + x.len, x.len)?;
        self.store(Object { ty: second, start: start + x.len })?;
        self.give_run(start, x.len)
    }

    fn pack_or_unpack(&mut self, function: u32) -> Result<()> {
        let field = match function {
            glsl::PackSnorm4x8 | glsl::UnpackSnorm4x8 => Field::Normalized(Signed, 8),
            glsl::PackUnorm4x8 | glsl::UnpackUnorm4x8 => Field::Normalized(Unsigned, 8),
            glsl::PackSnorm2x16 | glsl::UnpackSnorm2x16 => Field::Normalized(Signed, 16),
            glsl::PackUnorm2x16 | glsl::UnpackUnorm2x16 => Field::Normalized(Unsigned, 16),
            _ => Field::Half,
        };
        let (vector, packs) = (self.vector(0, Type::B32), function < glsl::PackDouble2x32);
        fits(vector.len as usize == if packs { field.per_word() } else { 1 })?;
        let (b, pool) = self.builder_and_pool();
        if packs {
            let word = packing::pack(b, field, vector.of(pool));
            return self.give_one(word);
        }
        let word = vector.of(pool)[0];
        let vector = linear::components(field.per_word(), |at| packing::unpack(b, field, word, at));
        self.give_all(&vector)
    }

    /// GLSL's `interpolateAt` functions.
    fn interpolate_at(&mut self, function: u32) -> Result<()> {
        self.point_at(0)?;
        let sampling = match function {
            glsl::InterpolateAtCentroid => Sampling::Centroid,
            glsl::InterpolateAtOffset => {
                let (offset, (b, pool)) = (self.numbers(1), self.builder_and_pool());
                let offset = offset.of(pool);
                fits(offset.len() >= 2 && b.ty(offset[0]) != Type::B64)?;
                Sampling::Offset([b.half_to_single(offset[0])?, b.half_to_single(offset[1])?])
            }
            _ => {
                let sample = self.index(1);
                Sampling::at_sample(&mut self.draft.builder, sample)?
            }
        };
        let start = self.draft.pool_end();
        self.draft.interpolate(&self.pointer, sampling)?;
        self.give_pooled(start)
    }
}
