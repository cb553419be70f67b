//! Integer and Boolean arithmetic.

use crate::ir::{Op, Sign, Type};

#[inline]
pub(super) fn integer(op: Op, ty: Type, [a, b, c, d]: [u64; 4]) -> Option<u64> {
    let unused = 64 - ty.bits();
    let signed = |bits: u64| (bits << unused) as i64 >> unused;
    let is_negative = |bits: u64, sign: Sign| sign == Sign::Signed && signed(bits) < 0;
    let extended =
        |bits: u64, sign: Sign| if is_negative(bits, sign) { signed(bits) as u64 } else { bits };
    let magnitude = |bits: u64, sign: Sign| negated(extended(bits, sign), is_negative(bits, sign));
    let order = |sign: Sign| {
        let bias = if sign == Sign::Signed { ty.sign_bit() } else { 0 };
        (a ^ bias).cmp(&(b ^ bias))
    };
    let count = b as u32 % ty.bits();
    let result = match op {
        Op::IAdd => a.wrapping_add(b),
        Op::INeg => a.wrapping_neg(),
        Op::IAbs => signed(a).unsigned_abs(),
        Op::IMul => a.wrapping_mul(b),
        Op::IMulHigh(sign) => {
            let (low, high) = a.carrying_mul(b, 0);
            let unsigned = if unused == 0 { high } else { low >> ty.bits() };
            // A negative factor was taken for 2^bits more than it is.
            let excess = |factor, other| if is_negative(factor, sign) { other } else { 0 };
            unsigned.wrapping_sub(excess(a, b)).wrapping_sub(excess(b, a))
        }
        Op::IDiv(_) if b == 0 => u64::MAX,
        Op::IRem(_) if b == 0 => a,
        Op::IDiv(sign) => {
            negated(magnitude(a, sign) / magnitude(b, sign), is_negative(a ^ b, sign))
        }
        Op::IRem(sign) => negated(magnitude(a, sign) % magnitude(b, sign), is_negative(a, sign)),
        Op::IMin(sign) => {
            if order(sign).is_lt() {
                a
            } else {
                b
            }
        }
        Op::IMax(sign) => {
            if order(sign).is_gt() {
                a
            } else {
                b
            }
        }
        Op::ICmp(comparison, sign) => comparison.holds(order(sign)).into(),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Not => !a,
        Op::Shl => a << count,
        Op::Shr(Sign::Unsigned) => a >> count,
        Op::Shr(Sign::Signed) => (signed(a) >> count) as u64,
        Op::BitCount => a.count_ones().into(),
        Op::BitReverse => (a as u32).reverse_bits().into(),
        Op::FindMsb(sign) => {
            let bits = if is_negative(a, sign) { !signed(a) as u64 } else { a };
            bits.checked_ilog2().map_or(u64::MAX, u64::from)
        }
        Op::BitExtract(sign) => {
            let (offset, count) = (field_bound(b), field_bound(c));
            let field = extended(a, sign) >> offset & low_ones(count);
            let negative = sign == Sign::Signed && count > 0 && field >> (count - 1) != 0;
            if negative { field | !low_ones(count) } else { field }
        }
        Op::BitInsert => {
            let offset = field_bound(c);
            let mask = low_ones(field_bound(d)) << offset;
            a & !mask | b << offset & mask
        }
        _ => return None,
    };
    Some(result & ty.mask())
}

fn negated(bits: u64, if_so: bool) -> u64 {
    if if_so { bits.wrapping_neg() } else { bits }
}

fn field_bound(operand: u64) -> u32 {
    u32::from(operand as u8).min(32)
}

fn low_ones(count: u32) -> u64 {
    (1 << count) - 1
}

#[test]
fn signed_operations_agree_with_wider_arithmetic() {
    let edges = [0, 1, 2, 7, 1 << 31, u32::MAX.into(), 1 << 63, u64::MAX, 0x9e37_79b9_7f4a_7c15];
    let samples = || edges.into_iter().flat_map(|bits: u64| [bits, !bits, bits.wrapping_sub(1)]);
    for (ty, sign) in
        [Type::B32, Type::B64].into_iter().flat_map(|ty| [(ty, Sign::Signed), (ty, Sign::Unsigned)])
    {
        let wide = |bits: u64| match sign {
            Sign::Signed => i128::from(bits ^ ty.sign_bit()) - i128::from(ty.sign_bit()),
            Sign::Unsigned => i128::from(bits),
        };
        for (a, b) in samples().flat_map(|a| samples().map(move |b| (a & ty.mask(), b & ty.mask())))
        {
            let (x, y) = (wide(a), wide(b));
            for (op, expected) in [
                (Op::IMulHigh(sign), x.wrapping_mul(y) >> ty.bits()),
                (Op::IDiv(sign), x.checked_div(y).unwrap_or(-1)),
                (Op::IRem(sign), x.checked_rem(y).unwrap_or(x)),
                (Op::IMin(sign), x.min(y)),
                (Op::IMax(sign), x.max(y)),
            ] {
                let expected = Some(expected as u64 & ty.mask());
                assert_eq!(integer(op, ty, [a, b, 0, 0]), expected, "{op:?} {x} {y}");
            }
        }
    }
}
