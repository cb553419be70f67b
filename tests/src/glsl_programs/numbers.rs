//! The oracle's arithmetic. Every scalar is an `i64`, and a float counts parts of [`ONE`].

use super::machine::{Outcome, defined_if};
use super::types::Base;

pub const ONE: i64 = 256;
/// Sums of a few floats up to this are exact, in any order.
const LARGEST_FLOAT: i64 = 4096 * ONE;

pub fn one(base: Base) -> i64 {
    if base.is_float() { ONE } else { 1 }
}

/// Integers wrap.
pub fn fit(base: Base, value: i64) -> Outcome<i64> {
    match base {
        Base::Bool => Ok((value != 0).into()),
        Base::Int => Ok((value as i32).into()),
        Base::Uint => Ok((value as u32).into()),
        _ => defined_if(value.abs() <= LARGEST_FLOAT).map(|()| value),
    }
}

pub fn word(base: Base, value: i64) -> u32 {
    if base.is_float() { (value as f32 / ONE as f32).to_bits() } else { value as u32 }
}

pub fn convert(from: Base, to: Base, value: i64) -> Outcome<i64> {
    defined_if(!(from.is_float() && to == Base::Uint && value < 0))?;
    fit(to, if to == Base::Bool { value } else { value * one(to) / one(from) })
}

/// Applies any binary operator but `&&`, `||` and the comma.
pub fn apply(sign: &str, base: Base, left: i64, right: i64) -> Outcome<i64> {
    let exact = |whole: i64, by: i64| defined_if(by != 0 && whole % by == 0).map(|()| whole / by);
    let result = match sign {
        "<" => return Ok((left < right).into()),
        ">" => return Ok((left > right).into()),
        "<=" => return Ok((left <= right).into()),
        ">=" => return Ok((left >= right).into()),
        "==" => return Ok((left == right).into()),
        "!=" => return Ok((left != right).into()),
        "+" => left + right,
        "-" => left - right,
        "*" if base.is_float() => exact(left * right, ONE)?,
        "*" => left.wrapping_mul(right),
        "/" if base.is_float() => exact(left * ONE, right)?,
        "/" => defined_if(right > 0).map(|()| left / right)?,
        "%" => defined_if(left >= 0 && right > 0).map(|()| left % right)?,
        "<<" => defined_if((0..32).contains(&right)).map(|()| left << right)?,
        ">>" => defined_if((0..32).contains(&right)).map(|()| left >> right)?,
        "&" => left & right,
        "|" => left | right,
        "^" | "^^" => left ^ right,
        _ => unreachable!("{sign}"),
    };
    fit(base, result)
}

pub fn dot(base: Base, pairs: impl Iterator<Item = (i64, i64)>) -> Outcome<i64> {
    let products = pairs.map(|(left, right)| apply("*", base, left, right));
    fit(base, products.sum::<Outcome<i64>>()?)
}
