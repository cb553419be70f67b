//! The texels of a texture or storage image.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::Layout;
use crate::interface::{Dimension, ImageFormat, Shape};

/// How large a texture is. What its shape does not have is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The width, height and depth of level 0.
    pub size: [u32; 3],
    /// A cube counts as one layer.
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
}

impl Default for Extent {
    fn default() -> Self {
        Self { size: [1; 3], layers: 1, levels: 1, samples: 1 }
    }
}

/// The address of a texel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Texel {
    pub at: [i32; 3],
    /// In a cube this is six times the layer, plus the face.
    pub layer: u32,
    pub level: u32,
    pub sample: u32,
}

impl Texel {
    /// From coordinates as `imageLoad` and `texelFetch` take them, the layer or face last.
    pub fn from_coordinates(shape: Shape, coordinates: &[u32]) -> Self {
        let axes = axes(shape.dimension);
        let word = |index: usize| coordinates.get(index).copied().unwrap_or(0);
        let layered = shape.arrayed || shape.dimension == Dimension::Cube;
        Self {
            at: core::array::from_fn(|axis| if axis < axes { word(axis) as i32 } else { 0 }),
            layer: if layered { word(axes) } else { 0 },
            ..Self::default()
        }
    }
}

/// How many axes one layer or face has.
pub(super) fn axes(dimension: Dimension) -> usize {
    if dimension == Dimension::Cube { 2 } else { dimension.coordinates() }
}

/// All that the address of a texel depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub shape: Shape,
    pub extent: Extent,
    pub texel_bytes: usize,
}

impl Form {
    /// Sizes that the shape does not have, or that are 0, become 1.
    pub fn new(shape: Shape, extent: Extent, texel_bytes: usize) -> Self {
        let if_present = |present: bool, count: u32| if present { count.max(1) } else { 1 };
        let mipmapped =
            !shape.multisampled && !matches!(shape.dimension, Dimension::Rect | Dimension::Buffer);
        let extent = Extent {
            size: [0, 1, 2].map(|axis| if_present(axis < axes(shape.dimension), extent.size[axis])),
            layers: if_present(shape.arrayed, extent.layers),
            levels: if_present(mipmapped, extent.levels.min(u32::BITS)),
            samples: if_present(shape.multisampled, extent.samples),
        };
        Self { shape, extent, texel_bytes }
    }

    fn level_size(&self, level: u32) -> [u32; 3] {
        self.extent.size.map(|size| size.checked_shr(level).unwrap_or(0).max(1))
    }

    /// What `textureSize` gives: the shape's axes, then the layers of an array, then zeros.
    /// A level that does not exist has no size.
    pub fn query_size(&self, level: u32) -> [u32; 3] {
        let (axes, size) = (axes(self.shape.dimension), self.level_size(level));
        core::array::from_fn(|axis| match axis {
            _ if level >= self.extent.levels => 0,
            _ if axis < axes => size[axis],
            _ if axis == axes && self.shape.arrayed => self.extent.layers,
            _ => 0,
        })
    }

    /// How many samples, columns, rows, slices and layers a level has, in the order of storage.
    fn counts(&self, level: u32) -> [u32; 5] {
        let [width, height, depth] = self.level_size(level);
        let faces = if self.shape.dimension == Dimension::Cube { 6 } else { 1 };
        [self.extent.samples, width, height, depth, self.extent.layers.saturating_mul(faces)]
    }

    /// Each of a texel's coordinates with its limit, in the order of storage.
    fn places(&self, texel: Texel) -> impl DoubleEndedIterator<Item = (u32, u32)> {
        let [x, y, z] = texel.at.map(|coordinate| coordinate as u32);
        [texel.sample, x, y, z, texel.layer].into_iter().zip(self.counts(texel.level))
    }

    pub fn contains(&self, texel: Texel) -> bool {
        texel.level < self.extent.levels && self.places(texel).all(|(place, count)| place < count)
    }
}

/// Outside its bounds a texture reads as zero and ignores writes, as robust hardware does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    form: Form,
    format: ImageFormat,
    layout: Layout,
    levels: Vec<Vec<u8>>,
}

impl Texture {
    /// All zero. Sizes that the shape does not have, or that are 0, become 1.
    pub fn new(shape: Shape, format: ImageFormat, extent: Extent) -> Self {
        let layout = Layout::of(format);
        let form = Form::new(shape, extent, layout.bytes());
        let level = |level| {
            let texels: usize = form.counts(level).map(|count| count as usize).iter().product();
            vec![0; texels * layout.bytes()]
        };
        Self { form, format, layout, levels: (0..form.extent.levels).map(level).collect() }
    }

    pub fn form(&self) -> Form {
        self.form
    }

    pub fn shape(&self) -> Shape {
        self.form.shape
    }

    pub fn format(&self) -> ImageFormat {
        self.format
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub fn extent(&self) -> Extent {
        self.form.extent
    }

    pub fn level_size(&self, level: u32) -> [u32; 3] {
        self.form.level_size(level)
    }

    pub fn query_size(&self, level: u32) -> [u32; 3] {
        self.form.query_size(level)
    }

    /// A texel's place in its level.
    pub fn index(&self, texel: Texel) -> Option<usize> {
        self.form.places(texel).try_rfold(0, |index: usize, (place, count)| {
            (place < count).then(|| index * count as usize + place as usize)
        })
    }

    fn range(&self, texel: Texel) -> Option<Range<usize>> {
        let index = self.index(texel)?;
        Some(index * self.form.texel_bytes..(index + 1) * self.form.texel_bytes)
    }

    /// A texel as it is stored, for unformatted access and atomics.
    pub fn bytes(&self, texel: Texel) -> Option<&[u8]> {
        self.levels.get(texel.level as usize)?.get(self.range(texel)?)
    }

    pub fn bytes_mut(&mut self, texel: Texel) -> Option<&mut [u8]> {
        let range = self.range(texel)?;
        self.levels.get_mut(texel.level as usize)?.get_mut(range)
    }

    pub fn load(&self, texel: Texel) -> [u32; 4] {
        self.bytes(texel).map_or([0; 4], |bytes| self.layout.unpack(bytes))
    }

    pub fn store(&mut self, texel: Texel, value: [u32; 4]) {
        let layout = self.layout;
        if let Some(bytes) = self.bytes_mut(texel) {
            layout.pack(value, bytes);
        }
    }

    /// Replaces the low 32 bits of a texel with `change` of them, and returns the old ones.
    pub fn update(&mut self, texel: Texel, change: impl FnOnce(u32) -> u32) -> u32 {
        let Some(word) = self.bytes_mut(texel).and_then(<[u8]>::first_chunk_mut) else { return 0 };
        let old = u32::from_le_bytes(*word);
        *word = change(old).to_le_bytes();
        old
    }

    /// Every texel's address, in the order of storage.
    pub fn texels(&self) -> impl Iterator<Item = Texel> + use<> {
        let counts: Vec<_> =
            (0..self.extent().levels).map(|level| self.form.counts(level)).collect();
        (0..).zip(counts).flat_map(|(level, counts)| {
            (0..counts.iter().product::<u32>()).map(move |mut rest| {
                let [sample, x, y, z, layer] = counts.map(|count| {
                    let place = rest % count;
                    rest /= count;
                    place
                });
                Texel { at: [x as i32, y as i32, z as i32], layer, level, sample }
            })
        })
    }

    pub fn fill(&mut self, mut value: impl FnMut(Texel) -> [u32; 4]) {
        for texel in self.texels() {
            self.store(texel, value(texel));
        }
    }
}
