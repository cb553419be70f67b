//! Integer and Boolean arithmetic.

use crate::ir::{Op, Sign, Type};

#[inline]
pub(super) fn integer(op: Op, ty: Type, [a, b, c, d]: [u64; 4]) -> Option<u64> {
    let unused = 64 - ty.bits();
    let signed = |bits: u64| (bits << unused) as i64 >> unused;
    let wide = |bits: u64, sign: Sign| match sign {
        Sign::Signed => i128::from(signed(bits)),
        Sign::Unsigned => i128::from(bits),
    };
    let count = b as u32 % ty.bits();
    let result = match op {
        Op::IAdd => a.wrapping_add(b),
        Op::INeg => a.wrapping_neg(),
        Op::IAbs => signed(a).unsigned_abs(),
        Op::IMul => a.wrapping_mul(b),
        Op::IMulHigh(sign) => (wide(a, sign).wrapping_mul(wide(b, sign)) >> ty.bits()) as u64,
        Op::IDiv(sign) => wide(a, sign).checked_div(wide(b, sign)).unwrap_or(-1) as u64,
        Op::IRem(sign) => wide(a, sign).checked_rem(wide(b, sign)).map_or(a, |rest| rest as u64),
        Op::IMin(sign) => wide(a, sign).min(wide(b, sign)) as u64,
        Op::IMax(sign) => wide(a, sign).max(wide(b, sign)) as u64,
        Op::ICmp(comparison, sign) => comparison.holds(wide(a, sign).cmp(&wide(b, sign))).into(),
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
            let bits = if wide(a, sign) < 0 { !signed(a) as u64 } else { a };
            bits.checked_ilog2().map_or(u64::MAX, u64::from)
        }
        Op::BitExtract(sign) => {
            let (offset, count) = (field_bound(b), field_bound(c));
            let field = (wide(a, sign) >> offset) as u64 & low_ones(count);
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

fn field_bound(operand: u64) -> u32 {
    u32::from(operand as u8).min(32)
}

fn low_ones(count: u32) -> u64 {
    (1 << count) - 1
}
