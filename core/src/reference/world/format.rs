//! How each image format packs a texel. Unpacked, a texel is four words: floats, or integers for
//! the integer formats.

pub use crate::interface::Channel;
use crate::interface::ImageFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub channel: Channel,
    /// The width of each stored channel, from the lowest bits up.
    pub widths: &'static [u32],
    blue_first: bool,
}

impl Layout {
    pub fn of(format: ImageFormat) -> Self {
        Self {
            channel: format.channel(),
            widths: format.widths(),
            blue_first: format == ImageFormat::Bgra8,
        }
    }

    pub fn bytes(self) -> usize {
        self.widths.iter().sum::<u32>() as usize / 8
    }

    pub fn is_integer(self) -> bool {
        matches!(self.channel, Channel::Unsigned | Channel::Signed)
    }

    /// Missing channels read as (0, 0, 0, 1).
    pub fn unpack(self, bytes: &[u8]) -> [u32; 4] {
        let mut packed = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let mut texel = [0, 0, 0, if self.is_integer() { 1 } else { 1f32.to_bits() }];
        for (word, &width) in texel.iter_mut().zip(self.widths) {
            *word = self.channel.widen(packed as u32 & ones(width), width);
            packed >>= width;
        }
        self.in_stored_order(texel)
    }

    /// Values are rounded to nearest and clamped to what the format holds.
    pub fn pack(self, texel: [u32; 4], bytes: &mut [u8]) {
        let channels = self.in_stored_order(texel).into_iter().zip(self.widths).rev();
        let packed = channels.fold(0u128, |bits, (word, &width)| {
            bits << width | u128::from(self.channel.narrow(word, width) & ones(width))
        });
        bytes.copy_from_slice(&packed.to_le_bytes()[..bytes.len()]);
    }

    fn in_stored_order(self, [red, green, blue, alpha]: [u32; 4]) -> [u32; 4] {
        if self.blue_first { [blue, green, red, alpha] } else { [red, green, blue, alpha] }
    }
}

const fn ones(width: u32) -> u32 {
    u32::MAX >> (32 - width)
}

impl Channel {
    fn widen(self, field: u32, width: u32) -> u32 {
        let signed = (field << (32 - width)) as i32 >> (32 - width);
        match self {
            Self::Unsigned => field,
            Self::Signed => signed as u32,
            Self::Unorm => (field as f32 / ones(width) as f32).to_bits(),
            Self::Snorm => (signed as f32 / ones(width - 1) as f32).max(-1.0).to_bits(),
            Self::Float if width == 32 => field,
            Self::Float => SmallFloat::of(width).widen(field).to_bits(),
        }
    }

    fn narrow(self, word: u32, width: u32) -> u32 {
        let float = f32::from_bits(word);
        let most = ones(width - 1) as i32;
        match self {
            Self::Unsigned => word.min(ones(width)),
            Self::Signed => (word as i32).clamp(-most - 1, most) as u32,
            Self::Unorm => libm::rintf(float.clamp(0.0, 1.0) * ones(width) as f32) as u32,
            Self::Snorm => libm::rintf(float.clamp(-1.0, 1.0) * most as f32) as i32 as u32,
            Self::Float if width == 32 => word,
            Self::Float => SmallFloat::of(width).narrow(float),
        }
    }
}

/// A float with five exponent bits. Only the 16-bit one has a sign.
struct SmallFloat {
    fraction_bits: u32,
    signed: bool,
}

impl SmallFloat {
    const SPECIAL: u32 = 31;
    const BIAS: i32 = 15;
    const SIGN: u32 = 0x8000;

    fn of(width: u32) -> Self {
        let signed = width == 16;
        Self { fraction_bits: width - 5 - u32::from(signed), signed }
    }

    fn widen(&self, field: u32) -> f32 {
        let fraction = field & ones(self.fraction_bits);
        let scale = |exponent: u32| exponent as i32 - Self::BIAS - self.fraction_bits as i32;
        let magnitude = match field >> self.fraction_bits & Self::SPECIAL {
            Self::SPECIAL if fraction == 0 => f32::INFINITY,
            Self::SPECIAL => return f32::NAN,
            0 => libm::ldexpf(fraction as f32, scale(1)),
            exponent => libm::ldexpf((fraction | 1 << self.fraction_bits) as f32, scale(exponent)),
        };
        if field & Self::SIGN != 0 { -magnitude } else { magnitude }
    }

    fn narrow(&self, value: f32) -> u32 {
        let infinity = Self::SPECIAL << self.fraction_bits;
        if value.is_nan() {
            return infinity | 1 << (self.fraction_bits - 1);
        }
        if value.is_sign_negative() && !self.signed {
            return 0;
        }
        let exponent = libm::ilogbf(value).clamp(1 - Self::BIAS, Self::BIAS + 1);
        let units = libm::rintf(libm::ldexpf(value.abs(), self.fraction_bits as i32 - exponent));
        // `units` includes the hidden bit, so rounding up carries into the exponent by itself.
        let below = ((exponent + Self::BIAS - 1) as u32) << self.fraction_bits;
        let sign = if value.is_sign_negative() { Self::SIGN } else { 0 };
        below.saturating_add(units as u32).min(infinity) | sign
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packed(format: ImageFormat, texel: [u32; 4]) -> u64 {
        let (layout, mut bytes) = (Layout::of(format), [0; 8]);
        layout.pack(texel, &mut bytes[..layout.bytes()]);
        u64::from_le_bytes(bytes)
    }

    #[test]
    fn known_texels_pack_to_known_bits() {
        let floats = |values: [f32; 4]| values.map(f32::to_bits);
        let halves = floats([1.0, -2.0, 65520.0, 6e-8]);
        assert_eq!(packed(ImageFormat::Rgba16f, halves), 0x0001_7c00_c000_3c00);
        assert_eq!(packed(ImageFormat::Bgra8, floats([1.0, 0.5, -3.0, 0.2])), 0x33ff_8000);
        assert_eq!(packed(ImageFormat::Rg8Snorm, floats([-1.0, 2.0, 0.0, 0.0])), 0x7f81);
        assert_eq!(packed(ImageFormat::R11fG11fB10f, floats([1.0, -1.0, 1.0, 0.0])), 0x7800_03c0);
        assert_eq!(packed(ImageFormat::Rgb10A2ui, [1, 2, 5000, 1]), 0x7ff0_0801);
        assert_eq!(packed(ImageFormat::Rg8i, [-200i32 as u32, 5, 0, 0]), 0x0580);
    }

    #[test]
    fn every_small_float_survives_a_round_trip() {
        for width in [10, 11, 16] {
            let float = SmallFloat::of(width);
            for field in (0..=ones(width)).filter(|&field| !float.widen(field).is_nan()) {
                assert_eq!(float.narrow(float.widen(field)), field);
            }
        }
    }

    #[test]
    fn every_format_reads_back_what_it_stored() {
        for &format in ImageFormat::ALL {
            let layout = Layout::of(format);
            let bytes: [u8; 16] = core::array::from_fn(|index| 0x21 + index as u8);
            let (bytes, mut again) = (&bytes[..layout.bytes()], [0; 16]);
            layout.pack(layout.unpack(bytes), &mut again[..layout.bytes()]);
            assert_eq!(&again[..layout.bytes()], bytes, "{format}");
        }
    }
}
