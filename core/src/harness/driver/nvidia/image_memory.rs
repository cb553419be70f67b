//! Images in global memory, where programs before Maxwell find their texels.

use crate::chip::Isa;
use crate::interface::{Dimension, ImageFormat};
use crate::reference::nvidia::simulate::{byte_in_gob, image_size, sample_grid, texel_at};
use crate::reference::world::{Texel, Texture};

pub const RECORD_BYTES: u32 = 64;

const LOG2_GOB_WIDTH: u32 = 6;
const LOG2_GOB_HEIGHT: u32 = 3;
const LOG2_GOB_BYTES: u32 = LOG2_GOB_WIDTH + LOG2_GOB_HEIGHT;
/// A record's addresses and strides count units of this many bytes.
const UNIT: u64 = 256;
/// Makes `IMADSP.SD` take the low half of each source.
const PITCH_FIELDS: u32 = 0x88 << 24;

/// Where one image's texels are.
#[derive(Clone, Copy)]
pub struct Placement {
    pub base: u64,
    dimension: Dimension,
    log2_bytes: u32,
    /// In texels. The last is the depth or the layers.
    size: [u32; 3],
    /// How many GOBs high and deep a block is.
    log2_block: [u32; 2],
}

impl Placement {
    pub fn new(image: &Texture, base: u64, isa: Isa) -> Self {
        let (dimension, [x, y, z]) =
            (image.shape().dimension, image_size(image.form()).map(|size| size.max(1)));
        Self {
            base,
            dimension,
            log2_bytes: image.layout().bytes().ilog2(),
            size: if dimension == Dimension::D1 { [x, 1, y] } else { [x, y, z] },
            log2_block: match dimension {
                Dimension::D1 | Dimension::Buffer => [0, 0],
                Dimension::D3 if isa.is_kepler() => [1, 1],
                _ => [1, 0],
            },
        }
    }

    /// How many blocks there are across, down and deep.
    fn blocks(&self) -> [u64; 3] {
        let ([x, y, z], [high, deep]) = (self.size.map(u64::from), self.log2_block);
        [
            (x << self.log2_bytes).div_ceil(1 << LOG2_GOB_WIDTH),
            y.div_ceil(1 << (LOG2_GOB_HEIGHT + high)),
            z.div_ceil(1 << deep),
        ]
    }

    fn log2_block_bytes(&self) -> u32 {
        LOG2_GOB_BYTES + self.log2_block[0] + self.log2_block[1]
    }

    pub fn end(&self) -> u64 {
        self.base + (self.blocks().iter().product::<u64>() << self.log2_block_bytes())
    }

    /// The address of a byte of the first layer, if the image is that wide and high.
    pub fn address(&self, x: u32, y: u32, in_texels: bool) -> Option<u64> {
        let x = u64::from(x) << if in_texels { self.log2_bytes } else { 0 };
        if x >> self.log2_bytes >= self.size[0].into() || y >= self.size[1] {
            return None;
        }
        if self.dimension == Dimension::Buffer {
            return Some(self.base + x);
        }
        let (row, high) = (u64::from(y >> LOG2_GOB_HEIGHT), self.log2_block[0]);
        let block = (row >> high) * self.blocks()[0] + (x >> LOG2_GOB_WIDTH);
        let gob = (row % (1 << high)) << LOG2_GOB_BYTES;
        Some(
            self.base
                + (block << self.log2_block_bytes())
                + gob
                + u64::from(byte_in_gob(x as u32, y)),
        )
    }

    /// The texel at an address between `base` and `end`, and the byte in it.
    pub fn texel(&self, image: &Texture, address: u64) -> (Texel, usize) {
        let offset = address - self.base;
        let [x, y, z] =
            if self.dimension == Dimension::Buffer { [offset, 0, 0] } else { self.untiled(offset) };
        let column = (x >> self.log2_bytes) as u32;
        let coordinates = if self.dimension == Dimension::D1 {
            [column, z as u32, 0]
        } else {
            [column, y as u32, z as u32]
        };
        let mut texel = texel_at(image.form(), coordinates);
        // The other rows of a 1D image's GOBs are padding.
        texel.at[1] = if self.dimension == Dimension::D1 { y as i32 } else { texel.at[1] };
        (texel, (x % (1 << self.log2_bytes)) as usize)
    }

    /// The byte in its row, the row, and the slice or layer.
    fn untiled(&self, offset: u64) -> [u64; 3] {
        let ([across, down, _], [high, deep]) = (self.blocks(), self.log2_block);
        let (block, gob) = (offset >> self.log2_block_bytes(), offset >> LOG2_GOB_BYTES);
        let row = ((block / across % down) << high) + gob % (1 << high);
        [
            (block % across) << LOG2_GOB_WIDTH
                | offset & 0xf
                | offset >> 2 & 0x10
                | offset >> 3 & 0x20,
            row << LOG2_GOB_HEIGHT | offset >> 4 & 3 | offset >> 5 & 4,
            ((block / across / down) << deep) + (gob >> high) % (1 << deep),
        ]
    }

    /// `SUCLAMP`'s description of each axis.
    fn limits(&self) -> [u32; 3] {
        let ([x, y, z], [high, deep]) = (self.size.map(|size| size - 1), self.log2_block);
        if self.dimension == Dimension::Buffer {
            return [x, 0, 0];
        }
        let axis = |last: u32, log2_texels: u32, log2_bytes: u32, log2_gobs: u32| {
            last | log2_texels << 22 | log2_bytes << 26 | log2_gobs << 29
        };
        [
            axis(x, LOG2_GOB_WIDTH - self.log2_bytes, self.log2_bytes, 0),
            axis(y, LOG2_GOB_HEIGHT + high, 0, high),
            axis(z, deep, 0, deep),
        ]
    }

    /// What the driver tells a program about the image.
    pub fn record(&self, image: &Texture) -> [[u32; 4]; 4] {
        let ([x, y, z], [across, down, _]) = (self.limits(), self.blocks());
        let ([width, height, depth], [columns, rows]) = (self.size, sample_grid(image.form()));
        let stride = ((across * down) << self.log2_block_bytes()) / UNIT;
        let block_rows = if self.dimension == Dimension::D3 { down } else { 0 };
        [
            [(self.base / UNIT) as u32, format_word(image), x, PITCH_FIELDS | across as u32],
            [y, stride as u32, z, block_rows as u32],
            [width / columns, height / rows, depth, 0],
            [1 << self.log2_bytes, 0, columns.ilog2(), rows.ilog2()],
        ]
    }
}

/// The word by which Kepler converts a texel that it stores.
pub fn format_word(image: &Texture) -> u32 {
    use ImageFormat::*;
    /// Runs of formats with consecutive codes, each with its first code.
    const CODES: &[(u32, &[ImageFormat])] = &[
        (0x02, &[Rgba32f, Rgba32i, Rgba32ui]),
        (0x08, &[Rgba16, Rgba16Snorm, Rgba16i, Rgba16ui, Rgba16f, Rg32f, Rg32i, Rg32ui]),
        (0x11, &[Bgra8]),
        (0x13, &[Rgb10A2]),
        (0x15, &[Rgb10A2ui]),
        (0x18, &[Rgba8]),
        (0x1a, &[Rgba8Snorm, Rgba8i, Rgba8ui, Rg16, Rg16Snorm, Rg16i, Rg16ui, Rg16f]),
        (0x24, &[R11fG11fB10f]),
        (0x27, &[R32i, R32ui, R32f]),
        (
            0x2e,
            &[Rg8, Rg8Snorm, Rg8i, Rg8ui, R16, R16Snorm, R16i, R16ui, R16f, R8, R8Snorm, R8i, R8ui],
        ),
    ];
    let mut codes = CODES.iter().flat_map(|&(first, formats)| (first..).zip(formats));
    let code = codes.find(|&(_, &format)| format == image.format()).map_or(0, |(code, _)| code);
    let layout = image.layout();
    let (log2_bytes, log2_channels) =
        (layout.bytes().ilog2(), layout.widths.len().next_power_of_two().ilog2());
    // A channel's width is 0 for 32 bits, 1 for 16 and 2 for 8. Packed formats count as four bytes.
    let channel_width = 2 + log2_channels - log2_bytes;
    code | channel_width << 8 | log2_channels << 10 | 1 << 14 | log2_bytes << 16
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interface::Shape;
    use crate::reference::world::Extent;

    #[test]
    fn every_texel_is_found_again_at_its_address() {
        let shape = Shape { dimension: Dimension::D2, arrayed: false, multisampled: false };
        for format in [ImageFormat::R8, ImageFormat::R32f, ImageFormat::Rgba32f] {
            let image =
                Texture::new(shape, format, Extent { size: [70, 37, 1], ..Extent::default() });
            let placement = Placement::new(&image, 0x1000, Isa::Sm20);
            for texel in image.texels() {
                let address =
                    placement.address(texel.at[0] as u32, texel.at[1] as u32, true).unwrap();
                assert!(address < placement.end());
                assert_eq!(placement.texel(&image, address), (texel, 0));
            }
            assert_eq!(placement.address(70, 0, true), None);
        }
    }
}
