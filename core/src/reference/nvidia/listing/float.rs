//! Floating-point immediates as nvdisasm prints them.

use core::fmt::{self, Display, Formatter, Write};

/// Prints as C's `%.20g`, but from 10^9 up as `%.20e`. Either reads back exactly. A space follows
/// infinities, NaNs and -0.0.
pub struct Float(pub f64);

const DIGITS: i32 = 20;
const QUIET: u64 = 1 << 51;

impl Display for Float {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let value = self.0;
        let negative = value.is_sign_negative();
        if !value.is_finite() {
            let quiet = value.to_bits() & QUIET != 0;
            let name = if value.is_infinite() {
                "INF"
            } else if quiet {
                "QNAN"
            } else {
                "SNAN"
            };
            return write!(f, "{}{name} ", if negative { '-' } else { '+' });
        }
        if value == 0.0 {
            return f.write_str(if negative { "-0.0 " } else { "0" });
        }
        let large = value.abs() >= 1e9;
        let mut text = heapless::String::<40>::new();
        write!(text, "{value:.*e}", (DIGITS - i32::from(!large)) as usize)?;
        let (digits, exponent) = text.split_once('e').ok_or(fmt::Error)?;
        let exponent: i32 = exponent.parse().map_err(|_| fmt::Error)?;
        if large || exponent < -4 {
            return write!(f, "{}e{exponent:+03}", if large { digits } else { trimmed(digits) });
        }
        text.clear();
        write!(text, "{value:.*}", (DIGITS - 1 - exponent) as usize)?;
        f.write_str(trimmed(&text))
    }
}

/// nvdisasm calls every half-precision NaN quiet.
pub fn half_value(bits: u16) -> f64 {
    const ONE: u64 = 1 << 10;
    let (exponent, fraction) = (bits >> 10 & 0x1f, u64::from(bits) % ONE);
    let least_denormal = 1.0 / f64::from(1 << 24);
    let magnitude = match exponent {
        0 => fraction as f64 * least_denormal,
        0x1f if fraction == 0 => f64::INFINITY,
        0x1f => f64::NAN,
        _ => ((ONE + fraction) << (exponent - 1)) as f64 * least_denormal,
    };
    magnitude.copysign(if bits >> 15 == 0 { 1.0 } else { -1.0 })
}

fn trimmed(decimal: &str) -> &str {
    decimal.trim_end_matches('0').trim_end_matches('.')
}
