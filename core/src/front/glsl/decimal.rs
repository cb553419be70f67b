//! Reads a decimal number as the nearest float.
//!
//! The digits become one long binary number with a fixed point, which is multiplied or divided by the
//! power of ten. Nothing is lost but what the divisions leave over, and of that it matters only whether
//! there was any. So the one rounding at the end is correct.

/// No point halfway between two doubles has as many.
const MAX_DIGITS: i32 = 770;
/// A number with more places before the point is infinite as a double, and one with as many zeros after it is 0.
const MAX_PLACES: i32 = 330;
/// As many as fit in a word.
const DIGITS_AT_ONCE: i32 = 9;
/// Those of the fraction must hold a double's precision beyond the smallest number.
const FRACTION_WORDS: usize = words_for(MAX_PLACES) + 3;
const WORDS: usize = FRACTION_WORDS + words_for(MAX_DIGITS);

const fn words_for(digits: i32) -> usize {
    digits as usize / DIGITS_AT_ONCE as usize + 1
}

#[derive(Clone, Copy)]
pub struct Format {
    fraction_bits: i32,
    /// The largest exponent.
    bias: i32,
}

pub const SINGLE: Format = Format { fraction_bits: 23, bias: 127 };
pub const DOUBLE: Format = Format { fraction_bits: 52, bias: 1023 };

impl Format {
    fn infinity(self) -> u64 {
        (2 * self.bias as u64 + 1) << self.fraction_bits
    }
}

struct Fixed {
    /// The least comes first.
    words: [u32; WORDS],
    /// All words from here on are 0.
    end: usize,
    is_inexact: bool,
}

impl Fixed {
    /// For a whole number.
    fn multiply_add(&mut self, factor: u32, mut carry: u32) {
        for word in &mut self.words[FRACTION_WORDS..self.end] {
            let sum = u64::from(*word) * u64::from(factor) + u64::from(carry);
            (*word, carry) = (sum as u32, (sum >> u32::BITS) as u32);
        }
        self.words[self.end] = carry;
        self.end += usize::from(carry != 0);
    }

    /// The words below `last` stay 0.
    fn divide(&mut self, divisor: u32, last: usize) {
        let mut rest = 0;
        for word in self.words[last..self.end].iter_mut().rev() {
            let part = rest << u32::BITS | u64::from(*word);
            (*word, rest) = ((part / u64::from(divisor)) as u32, part % u64::from(divisor));
        }
        self.is_inexact |= rest != 0;
        self.end -= usize::from(self.words[self.end - 1] == 0);
    }

    /// It must not be 0, and no word below `last` may be set.
    fn round(&self, format: Format, last: usize) -> u64 {
        let (below, top) = self.words[last..self.end].split_last_chunk().unwrap_or((&[], &[0; 3]));
        let &[low, middle, high] = top;
        let zeros = high.leading_zeros();
        let rest = u64::from(low) << zeros;
        let bits = (u64::from(high) << u32::BITS | u64::from(middle)) << zeros | rest >> u32::BITS;
        let is_inexact = self.is_inexact || rest as u32 != 0 || below.iter().any(|&it| it != 0);
        let exponent = (self.end as i32 - FRACTION_WORDS as i32) * 32 - 1 - zeros as i32;
        let least = 1 - format.bias;
        let dropped = (63 - format.fraction_bits + (least - exponent).max(0)) as u32;
        if exponent > format.bias {
            return format.infinity();
        }
        let (kept, rest) = match dropped {
            ..64 => (bits >> dropped, bits << (64 - dropped)),
            64 => (0, bits),
            _ => return 0,
        };
        let rounds_up = rest | u64::from(is_inexact) | kept & 1 > 1 << 63;
        // The leading bit, and any carry, add to the exponent.
        (((exponent.max(least) - least) as u64) << format.fraction_bits)
            + kept
            + u64::from(rounds_up)
    }
}

/// The bits of `digits [. digits] [e [+ | -] digits]`, where the number has a digit on some side of the point.
pub fn read(text: &[u8], format: Format) -> Option<u64> {
    let mut number = Fixed { words: [0; WORDS], end: FRACTION_WORDS, is_inexact: false };
    let (mut digits, mut power, mut has_point, mut rest) = (0, 0, false, text);
    while let [byte @ (b'0'..=b'9' | b'.'), later @ ..] = rest {
        rest = later;
        if *byte == b'.' {
            has_point = true;
        } else if digits < MAX_DIGITS {
            number.multiply_add(10, (byte - b'0').into());
            digits += i32::from(number.end > FRACTION_WORDS);
            power -= i32::from(has_point);
        } else {
            number.is_inexact |= *byte != b'0';
            power += i32::from(!has_point);
        }
    }
    power += exponent(rest)?;
    if digits == 0 || digits + power < -MAX_PLACES {
        return Some(0);
    }
    if digits + power > MAX_PLACES {
        return Some(format.infinity());
    }
    let last = FRACTION_WORDS - 3 - words_for((-digits - power).max(0));
    while power != 0 {
        let step = power.clamp(-DIGITS_AT_ONCE, DIGITS_AT_ONCE);
        let factor = 10u32.pow(step.unsigned_abs());
        if step > 0 {
            number.multiply_add(factor, 0)
        } else {
            number.divide(factor, last)
        }
        power -= step;
    }
    Some(number.round(format, last))
}

fn exponent(text: &[u8]) -> Option<i32> {
    /// No text is so long that its digits could make up for more.
    const MOST: i32 = 1 << 26;
    let (sign, digits) = match text {
        [] => return Some(0),
        [b'e' | b'E', b'-', digits @ ..] => (-1, digits),
        [b'e' | b'E', b'+', digits @ ..] | [b'e' | b'E', digits @ ..] => (1, digits),
        _ => return None,
    };
    let value = digits.iter().try_fold(0, |value, &byte| {
        byte.is_ascii_digit().then(|| (10 * value + i32::from(byte - b'0')).min(MOST))
    });
    value.filter(|_| !digits.is_empty()).map(|value| sign * value)
}

#[cfg(test)]
mod tests {
    use std::format;
    use std::string::String;

    use super::*;

    fn check(text: &str) {
        let single = text.parse::<f32>().ok().map(|it| it.to_bits().into());
        assert_eq!(read(text.as_bytes(), SINGLE), single, "{text}");
        assert_eq!(read(text.as_bytes(), DOUBLE), text.parse().ok().map(f64::to_bits), "{text}");
    }

    fn seeded() -> impl FnMut() -> u64 {
        let mut state = 1u64;
        move || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            state ^ state >> 29
        }
    }

    const CASES: usize = if cfg!(miri) { 5 } else { 4000 };

    #[test]
    fn any_digits_are_read_as_the_library_reads_them() {
        for text in ["0.", ".0", "1e", "1e+", "1.e1", "1.0x", "0e999999999999", "1e-99999999999"] {
            check(text);
        }
        let mut next = seeded();
        for case in 0..4 * CASES {
            let count = 1 + next() as usize % [9, 20, 40, 900][case % 4];
            let mut text: String =
                (0..count).map(|_| char::from(b'0' + (next() % 10) as u8)).collect();
            text.insert(next() as usize % count, '.');
            check(&text);
            check(&format!("{text}e{}", (next() % 100) as i32 - 60));
            check(&format!("{text}e{}", (next() % 1600) as i32 - 1250));
        }
    }

    /// The exact sum of two numbers, halved, with a place more than either has.
    fn halfway(low: f64, high: f64) -> String {
        let [low, high] = [low, high].map(|it| format!("{it:01400.1080}0").into_bytes());
        let (mut sum, mut carry, mut rest) = (low.clone(), 0, 0);
        for (digit, other) in sum.iter_mut().zip(high).rev().filter(|it| it.1 != b'.') {
            let total = *digit - b'0' + other - b'0' + carry;
            (*digit, carry) = (b'0' + total % 10, total / 10);
        }
        for digit in sum.iter_mut().filter(|it| **it != b'.') {
            let part = 10 * rest + *digit - b'0';
            (*digit, rest) = (b'0' + part / 2, part % 2);
        }
        String::from_utf8(sum).unwrap()
    }

    #[test]
    fn ties_go_to_even_and_a_far_digit_breaks_them() {
        let mut next = seeded();
        for case in 0..CASES as u64 / 4 {
            let double = f64::from_bits(if case < 4 { case } else { next() % f64::MAX.to_bits() });
            let single =
                f32::from_bits(if case < 4 { case } else { next() } as u32 % f32::MAX.to_bits());
            for (low, high) in
                [(double, double.next_up()), (single.into(), single.next_up().into())]
            {
                let tie = halfway(low, high);
                check(&tie);
                check(&format!("{tie}1"));
                let short = tie.trim_end_matches('0');
                check(&short[..short.len() - 1]);
            }
        }
        for text in ["3.4028235677973366e38", "3.4028235677973367e38", "1.797693134862315808e308"] {
            check(text);
        }
    }
}
