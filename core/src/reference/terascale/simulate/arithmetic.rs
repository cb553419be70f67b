//! What single-precision and integer operations compute in one lane.

use core::f64::consts::{PI, TAU};

use super::POISON;
use crate::chip::terascale::{AluOp, Generation, OutputScale};
use crate::interface::ImageFormat;
use crate::reference::world::Layout;

pub const SIGN: u32 = 1 << 31;
/// The bits of a NaN result are not modelled: all become these.
pub const NAN: u32 = !SIGN;
const EXPONENT: u32 = 0x7f80_0000;

pub type Function = fn(u32, u32, u32) -> u32;

/// A word as a float, with a denormal flushed.
#[inline]
pub fn float(word: u32) -> f32 {
    f32::from_bits(if word & EXPONENT == 0 { word & SIGN } else { word })
}

/// A result as a word, with a denormal flushed.
#[inline]
pub fn word(result: f32) -> u32 {
    if result.is_nan() { NAN } else { float(result.to_bits()).to_bits() }
}

#[inline]
fn multiply(a: u32, b: u32, ieee: bool) -> u32 {
    let (a, b) = (float(a), float(b));
    if !ieee && (a == 0.0 || b == 0.0) { 0 } else { word(a * b) }
}

#[inline]
fn add(a: u32, b: u32) -> u32 {
    word(float(a) + float(b))
}

fn multiply_add(a: u32, b: u32, c: u32, ieee: bool, scale: OutputScale) -> u32 {
    modify(add(multiply(a, b, ieee), c), scale, false)
}

/// Applies the output modifier and the clamp.
#[inline]
pub fn modify(result: u32, scale: OutputScale, clamp: bool) -> u32 {
    let scaled = float(result) * [1.0, 2.0, 4.0, 0.5][scale as usize];
    word(match clamp {
        true if scaled > 0.0 => scaled.min(1.0),
        true => 0.0,
        false => scaled,
    })
}

/// A NaN gives the other operand, and -0 is below +0.
pub fn extreme(a: f64, b: f64, largest: bool) -> f64 {
    if a.is_nan() || !b.is_nan() && b.total_cmp(&a).is_gt() == largest { b } else { a }
}

fn approximate(a: u32, function: impl Fn(f64) -> f64) -> u32 {
    word(function(float(a).into()) as f32)
}

/// Replaces an infinite result, keeping its sign.
fn finite(result: u32, replacement: f32) -> u32 {
    if float(result).is_infinite() { result & SIGN | replacement.to_bits() } else { result }
}

fn reciprocal(a: u32) -> u32 {
    approximate(a, |x| 1.0 / x)
}

fn reciprocal_root(a: u32) -> u32 {
    approximate(a, |x| 1.0 / libm::sqrt(x))
}

/// The result is undefined outside `-limit..=limit`.
fn periodic(a: u32, limit: f32, function: impl Fn(f64) -> f64) -> u32 {
    let outside = float(a).is_finite() && float(a).abs() > limit;
    if outside { POISON } else { approximate(a, function) }
}

pub fn half_to_float(half: u32) -> u32 {
    word(f32::from_bits(Layout::of(ImageFormat::R16f).unpack(&(half as u16).to_le_bytes())[0]))
}

fn float_to_half(a: u32) -> u32 {
    let mut bytes = [0; 2];
    Layout::of(ImageFormat::R16f).pack([float(a).to_bits(), 0, 0, 0], &mut bytes);
    if float(a).is_nan() { NAN >> 16 } else { u16::from_le_bytes(bytes).into() }
}

pub fn dot(a: [u32; 4], b: [u32; 4], ieee: bool) -> u32 {
    let [x, y, z, w] = [0, 1, 2, 3].map(|slot| multiply(a[slot], b[slot], ieee));
    add(add(add(x, y), z), w)
}

pub fn max4(a: [u32; 4]) -> u32 {
    word(a.map(float).into_iter().fold(f32::NEG_INFINITY, f32::max))
}

/// The sources are the direction swizzled `zzxy` and `yxzz`. Gives t, s, twice the major axis and the face.
pub fn cube(first: [u32; 4], second: [u32; 4]) -> [u32; 4] {
    let [x, y, z] = [first[2], first[3], first[0]].map(float);
    if first[1] != first[0] || second != [first[3], first[2], first[0], first[0]] {
        return [POISON; 4];
    }
    let flip = |major: f32, value: f32| if major < 0.0 { -value } else { value };
    let (t, s, major, face) = if z.abs() >= x.abs() && z.abs() >= y.abs() {
        (-y, flip(z, x), z, 4.0)
    } else if y.abs() >= x.abs() {
        (flip(y, z), x, y, 2.0)
    } else {
        (-y, flip(x, -z), x, 0.0)
    };
    [t, s, 2.0 * major, face + f32::from(major < 0.0)].map(word)
}

fn extract(value: u32, offset: u32, width: u32, signed: bool) -> u32 {
    let (offset, width) = (offset % 32, width % 32);
    let above = 32u32.saturating_sub(offset + width);
    match (width, signed) {
        (0, _) => 0,
        (_, true) => ((value << above) as i32 >> (above + offset)) as u32,
        (_, false) => value << above >> (above + offset),
    }
}

fn all(holds: bool) -> u32 {
    if holds { u32::MAX } else { 0 }
}

pub fn one_if(holds: bool) -> u32 {
    f32::from(holds).to_bits()
}

fn unsigned_24(a: u32) -> u64 {
    u64::from(a & 0xff_ffff)
}

fn signed_24(a: u32) -> i64 {
    i64::from((a << 8) as i32 >> 8)
}

/// A bit count, or -1 if the search found nothing.
fn found(count: u32) -> u32 {
    if count == 32 { u32::MAX } else { count }
}

/// `None` for an operation that is not a function of its own sources.
#[inline]
pub fn function(op: AluOp, generation: Generation, in_t: bool) -> Option<Function> {
    real(op)
        .or_else(|| integer(op))
        .or_else(|| comparison(op))
        .or_else(|| transcendental(op, generation))
        .or_else(|| conversion(op, generation == Generation::Evergreen && !in_t))
}

#[inline]
fn real(op: AluOp) -> Option<Function> {
    use AluOp::*;
    use OutputScale::{Half, Times2, Times4};
    Some(match op {
        Mov | MovaInt | MovaGprInt => |a, _, _| a,
        Add => |a, b, _| add(a, b),
        Mul => |a, b, _| multiply(a, b, false),
        MulIeee => |a, b, _| multiply(a, b, true),
        Muladd => |a, b, c| add(multiply(a, b, false), c),
        MuladdM2 => |a, b, c| multiply_add(a, b, c, false, Times2),
        MuladdM4 => |a, b, c| multiply_add(a, b, c, false, Times4),
        MuladdD2 => |a, b, c| multiply_add(a, b, c, false, Half),
        MuladdIeee => |a, b, c| add(multiply(a, b, true), c),
        MuladdIeeeM2 => |a, b, c| multiply_add(a, b, c, true, Times2),
        MuladdIeeeM4 => |a, b, c| multiply_add(a, b, c, true, Times4),
        MuladdIeeeD2 => |a, b, c| multiply_add(a, b, c, true, Half),
        Fma => |a, b, c| word(libm::fmaf(float(a), float(b), float(c))),
        Max => |a, b, _| word(if float(a) >= float(b) { float(a) } else { float(b) }),
        Min => |a, b, _| word(if float(a) < float(b) { float(a) } else { float(b) }),
        MaxDx10 => |a, b, _| word(extreme(float(a).into(), float(b).into(), true) as f32),
        MinDx10 => |a, b, _| word(extreme(float(a).into(), float(b).into(), false) as f32),
        Fract => |a, _, _| word(float(a) - libm::floorf(float(a))),
        Trunc => |a, _, _| word(libm::truncf(float(a))),
        Ceil => |a, _, _| word(libm::ceilf(float(a))),
        Rndne => |a, _, _| word(libm::rintf(float(a))),
        Floor | MovaFloor => |a, _, _| word(libm::floorf(float(a))),
        Mova => |a, _, _| word(libm::floorf(float(a) + 0.5)),
        Cnde => |a, b, c| if float(a) == 0.0 { b } else { c },
        Cndgt => |a, b, c| if float(a) > 0.0 { b } else { c },
        Cndge => |a, b, c| if float(a) >= 0.0 { b } else { c },
        _ => return None,
    })
}

#[inline]
fn integer(op: AluOp) -> Option<Function> {
    use AluOp::*;
    Some(match op {
        AndInt => |a, b, _| a & b,
        OrInt => |a, b, _| a | b,
        XorInt => |a, b, _| a ^ b,
        NotInt => |a, _, _| !a,
        AddInt => |a, b, _| a.wrapping_add(b),
        SubInt => |a, b, _| a.wrapping_sub(b),
        AddcUint => |a, b, _| a.overflowing_add(b).1.into(),
        SubbUint => |a, b, _| (a < b).into(),
        MaxInt => |a, b, _| (a as i32).max(b as i32) as u32,
        MinInt => |a, b, _| (a as i32).min(b as i32) as u32,
        MaxUint => |a, b, _| a.max(b),
        MinUint => |a, b, _| a.min(b),
        AshrInt => |a, b, _| (a as i32).wrapping_shr(b) as u32,
        LshrInt => |a, b, _| a.wrapping_shr(b),
        LshlInt => |a, b, _| a.wrapping_shl(b),
        MulloInt | MulloUint => |a, b, _| a.wrapping_mul(b),
        MulhiInt => |a, b, _| ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32,
        MulhiUint => |a, b, _| ((u64::from(a) * u64::from(b)) >> 32) as u32,
        MulUint24 => |a, b, _| (unsigned_24(a) * unsigned_24(b)) as u32,
        MulhiUint24 => |a, b, _| ((unsigned_24(a) * unsigned_24(b)) >> 32) as u32,
        MuladdUint24 => |a, b, c| ((unsigned_24(a) * unsigned_24(b)) as u32).wrapping_add(c),
        MulInt24 => |a, b, _| (signed_24(a) * signed_24(b)) as u32,
        MulhiInt24 => |a, b, _| ((signed_24(a) * signed_24(b)) >> 32) as u32,
        MuladdInt24 => |a, b, c| ((signed_24(a) * signed_24(b)) as u32).wrapping_add(c),
        RecipUint => |a, _, _| ((1u64 << 32) / u64::from(a.max(1))).min(u32::MAX.into()) as u32,
        BfrevInt => |a, _, _| a.reverse_bits(),
        BcntInt => |a, _, _| a.count_ones(),
        FfbhUint => |a, _, _| found(a.leading_zeros()),
        FfbhInt => |a, _, _| found((a ^ all(a & SIGN != 0)).leading_zeros()),
        FfblInt => |a, _, _| found(a.trailing_zeros()),
        BfmInt => |a, b, _| (1u32.wrapping_shl(a) - 1).wrapping_shl(b),
        BfeUint => |a, b, c| extract(a, b, c, false),
        BfeInt => |a, b, c| extract(a, b, c, true),
        BfiInt => |a, b, c| a & b | !a & c,
        BitAlignInt => |a, b, c| ((u64::from(a) << 32 | u64::from(b)) >> (c % 32)) as u32,
        ByteAlignInt => |a, b, c| ((u64::from(a) << 32 | u64::from(b)) >> (c % 4 * 8)) as u32,
        CndeInt => |a, b, c| if a == 0 { b } else { c },
        CndgtInt => |a, b, c| if a as i32 > 0 { b } else { c },
        CndgeInt => |a, b, c| if a as i32 >= 0 { b } else { c },
        _ => return None,
    })
}

/// A predicate operation gives 0.0 where it holds, and a kill 1.0.
#[inline]
fn comparison(op: AluOp) -> Option<Function> {
    use AluOp::*;
    Some(match op {
        Sete | Kille | PredSetne => |a, b, _| one_if(float(a) == float(b)),
        Setne | Killne | PredSete => |a, b, _| one_if(float(a) != float(b)),
        Setgt | Killgt => |a, b, _| one_if(float(a) > float(b)),
        Setge | Killge => |a, b, _| one_if(float(a) >= float(b)),
        PredSetgt => |a, b, _| one_if(float(a) > float(b)) ^ one_if(true),
        PredSetge => |a, b, _| one_if(float(a) >= float(b)) ^ one_if(true),
        SeteDx10 => |a, b, _| all(float(a) == float(b)),
        SetneDx10 => |a, b, _| all(float(a) != float(b)),
        SetgtDx10 => |a, b, _| all(float(a) > float(b)),
        SetgeDx10 => |a, b, _| all(float(a) >= float(b)),
        SeteInt => |a, b, _| all(a == b),
        SetneInt => |a, b, _| all(a != b),
        SetgtInt => |a, b, _| all(a as i32 > b as i32),
        SetgeInt => |a, b, _| all(a as i32 >= b as i32),
        SetgtUint => |a, b, _| all(a > b),
        SetgeUint => |a, b, _| all(a >= b),
        KilleInt | PredSetneInt => |a, b, _| one_if(a == b),
        KillneInt | PredSeteInt => |a, b, _| one_if(a != b),
        KillgtInt => |a, b, _| one_if(a as i32 > b as i32),
        KillgeInt => |a, b, _| one_if(a as i32 >= b as i32),
        KillgtUint => |a, b, _| one_if(a > b),
        KillgeUint => |a, b, _| one_if(a >= b),
        PredSetgtInt => |a, b, _| one_if(a as i32 <= b as i32),
        PredSetgeInt => |a, b, _| one_if((a as i32) < b as i32),
        PredSetgtUint => |a, b, _| one_if(a <= b),
        PredSetgeUint => |a, b, _| one_if(a < b),
        _ => return None,
    })
}

fn transcendental(op: AluOp, generation: Generation) -> Option<Function> {
    use AluOp::*;
    let radians = generation == Generation::R600;
    Some(match op {
        ExpIeee => |a, _, _| approximate(a, libm::exp2),
        LogIeee => |a, _, _| approximate(a, libm::log2),
        LogClamped => |a, _, _| finite(approximate(a, libm::log2), f32::MAX),
        RecipIeee => |a, _, _| reciprocal(a),
        RecipClamped => |a, _, _| finite(reciprocal(a), f32::MAX),
        RecipFf => |a, _, _| finite(reciprocal(a), 0.0),
        RecipsqrtIeee => |a, _, _| reciprocal_root(a),
        RecipsqrtClamped => |a, _, _| finite(reciprocal_root(a), f32::MAX),
        RecipsqrtFf => |a, _, _| finite(reciprocal_root(a), 0.0),
        SqrtIeee => |a, _, _| approximate(a, libm::sqrt),
        Sin if radians => |a, _, _| periodic(a, PI as f32, libm::sin),
        Cos if radians => |a, _, _| periodic(a, PI as f32, libm::cos),
        Sin => |a, _, _| periodic(a, 256.0, |turns| libm::sin(turns * TAU)),
        Cos => |a, _, _| periodic(a, 256.0, |turns| libm::cos(turns * TAU)),
        _ => return None,
    })
}

/// Compilers put a `TRUNC` before `FLT_TO_INT` on Evergreen, whose vector slots round.
fn conversion(op: AluOp, rounds: bool) -> Option<Function> {
    use AluOp::*;
    Some(match op {
        FltToInt if rounds => |a, _, _| libm::rintf(float(a)) as i32 as u32,
        FltToInt | FltToIntTrunc => |a, _, _| float(a) as i32 as u32,
        FltToUint => |a, _, _| float(a) as u32,
        FltToIntFloor => |a, _, _| libm::floorf(float(a)) as i32 as u32,
        FltToIntRpi => |a, _, _| libm::floorf(float(a) + 0.5) as i32 as u32,
        IntToFlt => |a, _, _| word(a as i32 as f32),
        UintToFlt => |a, _, _| word(a as f32),
        Flt32ToFlt16 => |a, _, _| float_to_half(a),
        Flt16ToFlt32 => |a, _, _| half_to_float(a),
        Ubyte0Flt => |a, _, _| word(a.to_le_bytes()[0].into()),
        Ubyte1Flt => |a, _, _| word(a.to_le_bytes()[1].into()),
        Ubyte2Flt => |a, _, _| word(a.to_le_bytes()[2].into()),
        Ubyte3Flt => |a, _, _| word(a.to_le_bytes()[3].into()),
        _ => return None,
    })
}
