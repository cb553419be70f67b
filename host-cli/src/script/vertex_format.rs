//! Vulkan's vertex formats: their names, their bytes and the values that a shader gets.

use half::f16;
use warpsmith::{VertexAttribute, VertexNumber, VertexPacking};

use super::values::Scalar;
use super::words::Words;
use crate::failure::Result;

const CHANNELS: &str = "RGBA";
const NUMBERS: [(&str, VertexNumber); 8] = [
    ("SFLOAT", VertexNumber::Float),
    ("UFLOAT", VertexNumber::Float),
    ("UNORM", VertexNumber::Unorm),
    ("SNORM", VertexNumber::Snorm),
    ("UINT", VertexNumber::Uint),
    ("SINT", VertexNumber::Sint),
    ("USCALED", VertexNumber::Uscaled),
    ("SSCALED", VertexNumber::Sscaled),
];
const PACKINGS: [(&[u32], VertexPacking); 7] = [
    (&[10, 10, 10, 2], VertexPacking::Bits10_10_10_2),
    (&[11, 11, 10], VertexPacking::Bits11_11_10),
    (&[5, 6, 5], VertexPacking::Bits5_6_5),
    (&[5, 5, 5, 1], VertexPacking::Bits5_5_5_1),
    (&[1, 5, 5, 5], VertexPacking::Bits1_5_5_5),
    (&[4, 4, 4, 4], VertexPacking::Bits4_4_4_4),
    (&[4, 4], VertexPacking::Bits4_4),
];

pub struct Format {
    /// From the lowest bits up: the channel of each component, and its width.
    components: Vec<(usize, u32)>,
    number: VertexNumber,
    packing: Option<VertexPacking>,
}

impl Format {
    /// Such as `B8G8R8A8_UNORM` or `A2B10G10R10_SNORM_PACK32`.
    pub fn from_name(name: &str) -> Option<Self> {
        let (layout, rest) = name.split_once('_')?;
        let (number, packed_bits) =
            rest.split_once("_PACK").map_or((rest, None), |(it, bits)| (it, Some(bits)));
        let channels = layout.chars().filter_map(|letter| CHANNELS.find(letter));
        let widths =
            layout.strip_prefix(|it| CHANNELS.contains(it))?.split(|it| CHANNELS.contains(it));
        let mut components: Vec<_> = channels
            .zip(widths)
            .map(|(it, width)| Some((it, width.parse::<u8>().ok()?.into())))
            .collect::<Option<_>>()?;
        // A packed format is named from its highest bits down.
        if packed_bits.is_some() {
            components.reverse();
        }
        let widths: Vec<u32> = components.iter().map(|&(_, width)| width).collect();
        let packing =
            PACKINGS.iter().find(|it| packed_bits.is_some() && it.0 == widths).map(|it| it.1);
        let format =
            Self { components, number: NUMBERS.iter().find(|it| it.0 == number)?.1, packing };
        let is_valid = match (packing, packed_bits) {
            (Some(packing), Some(bits)) => {
                let is_float = packing == VertexPacking::Bits11_11_10;
                bits == format.bits().to_string()
                    && (number == "UFLOAT") == is_float
                    && number != "SFLOAT"
            }
            (_, Some(_)) => false,
            _ if widths.iter().any(|&width| width != widths[0]) => false,
            _ => {
                matches!((widths[0], number), (32, "SFLOAT" | "UINT" | "SINT") | (16, "SFLOAT"))
                    || matches!(widths[0], 8 | 16) && format.number != VertexNumber::Float
            }
        };
        let has_each_channel =
            (0..widths.len()).all(|channel| format.components.iter().any(|it| it.0 == channel));
        (is_valid && has_each_channel).then_some(format)
    }

    pub fn bits(&self) -> u32 {
        self.components.iter().map(|&(_, width)| width).sum()
    }

    /// As a fetch shader is told of it.
    pub fn attribute(&self, location: u32, offset: u16) -> VertexAttribute {
        let mut attribute = VertexAttribute::new(location);
        (attribute.offset, attribute.number, attribute.packing) =
            (offset, self.number, self.packing);
        (attribute.components, attribute.bits) =
            (self.components.len() as u8, self.components[0].1 as u8);
        (0..)
            .zip(&self.components)
            .for_each(|(stored, &(channel, _))| attribute.order[channel] = stored);
        attribute
    }

    /// A packed format takes one integer, and the others a number for each component, in the order of its name.
    pub fn read(&self, words: &mut Words<'_>) -> Result<u128> {
        if self.packing.is_some() {
            return read_integer(words, self.bits()).map(u128::from);
        }
        let mut shifts = (0..).step_by(self.components[0].1 as usize).zip(&self.components);
        shifts.try_fold(0, |bits, (shift, &(_, width))| {
            let component = match (self.number, width) {
                (VertexNumber::Float, 32) => words.bits(Scalar::Float)? as u32,
                (VertexNumber::Float, _)
                    if !words.peek().is_some_and(|word| word.starts_with("0x")) =>
                {
                    f16::from_f32(words.float()?).to_bits().into()
                }
                _ => read_integer(words, width)?,
            };
            Ok(bits | u128::from(component) << shift)
        })
    }

    /// Missing components are those of (0, 0, 0, 1).
    pub fn values(&self, mut bits: u128) -> [u32; 4] {
        let is_integer = matches!(self.number, VertexNumber::Uint | VertexNumber::Sint);
        let mut values = [0, 0, 0, if is_integer { 1 } else { 1f32.to_bits() }];
        for &(channel, width) in &self.components {
            let unused = u32::BITS - width;
            let (unsigned, signed) =
                ((bits as u32) << unused >> unused, (bits as i32) << unused >> unused);
            bits >>= width;
            values[channel] = match (self.number, width) {
                (VertexNumber::Uint, _) | (VertexNumber::Float, 32) => unsigned,
                (VertexNumber::Sint, _) => signed as u32,
                // The floats of 10 and 11 bits are a half's exponent and the top of its fraction.
                (VertexNumber::Float, _) => {
                    f16::from_bits((unsigned << 15u32.saturating_sub(width)) as u16)
                        .to_f32()
                        .to_bits()
                }
                (VertexNumber::Unorm, _) => {
                    (unsigned as f32 / (u32::MAX >> unused) as f32).to_bits()
                }
                (VertexNumber::Snorm, _) => {
                    (signed as f32 / (i32::MAX >> unused) as f32).max(-1.0).to_bits()
                }
                (VertexNumber::Sscaled, _) => (signed as f32).to_bits(),
                _ => (unsigned as f32).to_bits(),
            };
        }
        values
    }
}

fn read_integer(words: &mut Words<'_>, width: u32) -> Result<u32> {
    let mask = u32::MAX >> (u32::BITS - width);
    words.read(&format!("an integer of {width} bits"), |word| {
        let bits = Scalar::Int.parse(word)? as u32;
        let fits =
            if word.starts_with('-') { bits == 0 || !bits <= mask / 2 } else { bits <= mask };
        fits.then_some(bits & mask)
    })
}
