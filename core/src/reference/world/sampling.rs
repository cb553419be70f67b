//! Filtering, by Vulkan's rules. The faces of a cube are filtered apart, without seams.

use core::array::from_fn;

use super::texture::axes;
use super::{Filter, Sampler, Texel, Texture, Wrap};
use crate::interface::Dimension;

/// Where the level of detail comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Lod {
    /// The instruction gives it.
    Explicit(f32),
    /// The coordinates of the four pixels of the quad. The top row and the left column count.
    Quad([[f32; 3]; 4]),
    /// The coordinates' derivatives by x and by y.
    Gradients([[f32; 3]; 2]),
}

/// The operands of a sample or gather. What the texture's shape does not have is ignored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lookup {
    pub coordinates: [f32; 3],
    /// Clamped to the last layer.
    pub layer: u32,
    pub lod: Lod,
    pub bias: f32,
    pub min_lod: f32,
    /// In texels.
    pub offset: [i32; 3],
    /// For a depth comparison, whose result fills all four words.
    pub reference: Option<f32>,
}

impl Default for Lookup {
    fn default() -> Self {
        Self {
            coordinates: [0.0; 3],
            layer: 0,
            lod: Lod::Explicit(0.0),
            bias: 0.0,
            min_lod: 0.0,
            offset: [0; 3],
            reference: None,
        }
    }
}

/// Hardware keeps eight fraction bits of a level of detail or a texel position.
fn fixed_point(value: f64) -> f64 {
    libm::rint(value * 256.0) / 256.0
}

/// The face that a direction points at: +x, -x, +y, -y, +z, -z.
pub fn cube_face([x, y, z]: [f32; 3]) -> u32 {
    let (axis, major) = match () {
        () if z.abs() >= x.abs() && z.abs() >= y.abs() => (2, z),
        () if y.abs() >= x.abs() => (1, y),
        () => (0, x),
    };
    2 * axis + u32::from(major < 0.0)
}

/// A vector along a face's s, t and outward axes.
fn on_face(face: u32, vector: [f32; 3]) -> [f64; 3] {
    let [x, y, z] = vector.map(f64::from);
    match face {
        0 => [-z, -y, x],
        1 => [z, -y, -x],
        2 => [x, z, y],
        3 => [x, -z, -y],
        4 => [x, -y, z],
        _ => [-x, -y, -z],
    }
}

fn project(face: u32, direction: [f32; 3]) -> [f64; 3] {
    let [s, t, major] = on_face(face, direction);
    [0.5 * s / major.abs() + 0.5, 0.5 * t / major.abs() + 0.5, 0.0]
}

/// One lookup in one texture.
struct Filtering<'a> {
    texture: &'a Texture,
    sampler: &'a Sampler,
    lookup: &'a Lookup,
    dimension: Dimension,
}

impl Filtering<'_> {
    fn face(&self) -> Option<u32> {
        (self.dimension == Dimension::Cube).then(|| cube_face(self.lookup.coordinates))
    }

    fn gradients(&self) -> Option<[[f64; 3]; 2]> {
        Some(match (self.lookup.lod, self.face()) {
            (Lod::Explicit(_), _) => return None,
            (Lod::Gradients(gradients), None) => gradients.map(|by| by.map(f64::from)),
            (Lod::Gradients(gradients), Some(face)) => gradients.map(|by| {
                let (at, by) = (on_face(face, self.lookup.coordinates), on_face(face, by));
                from_fn(|axis| 0.5 * (by[axis] * at[2] - at[axis] * by[2]) / (at[2] * at[2]))
            }),
            (Lod::Quad(pixels), face) => {
                // Projecting first makes the result independent of each direction's length.
                let face = face.map(|_| cube_face(pixels[0]));
                let at = pixels.map(|at| face.map_or(at.map(f64::from), |face| project(face, at)));
                [1, 2].map(|pixel| from_fn(|axis| at[pixel][axis] - at[0][axis]))
            }
        })
    }

    fn scale(&self, level: u32) -> [f64; 3] {
        let in_texels = matches!(self.dimension, Dimension::Rect | Dimension::Buffer);
        if in_texels { [1.0; 3] } else { self.texture.level_size(level).map(f64::from) }
    }

    fn unclamped_lod(&self) -> f64 {
        let scale = self.scale(0);
        let squared_length = |by: [f64; 3]| -> f64 {
            (0..axes(self.dimension)).map(|axis| by[axis] * scale[axis]).map(|d| d * d).sum()
        };
        let lod = match (self.lookup.lod, self.gradients()) {
            (Lod::Explicit(lod), _) => f64::from(lod),
            (_, gradients) => {
                let [by_x, by_y] = gradients.unwrap_or_default().map(squared_length);
                0.5 * libm::log2(by_x.max(by_y))
            }
        };
        let lod = fixed_point(lod + f64::from(self.lookup.bias));
        if lod.is_nan() { 0.0 } else { lod.clamp(-128.0, 127.0) }
    }

    fn lod(&self) -> f64 {
        let last = f64::from(self.texture.extent().levels - 1);
        let lod = self.unclamped_lod().max(self.lookup.min_lod.into()).clamp(0.0, last);
        let blends =
            self.sampler.mip_filter == Filter::Linear && !self.texture.layout().is_integer();
        // Adding zero turns -0 into 0.
        if blends { lod + 0.0 } else { libm::ceil(lod + 0.5) - 1.0 }
    }

    /// The position in texels of a level, before the offset.
    fn position(&self, level: u32) -> [f64; 3] {
        let (scale, coordinates) = (self.scale(level), self.lookup.coordinates);
        let position: [f64; 3] = match self.face() {
            // Rounding hides the last bits, which normalising the direction would change.
            Some(face) => {
                from_fn(|axis| fixed_point(project(face, coordinates)[axis] * scale[axis]))
            }
            None => from_fn(|axis| f64::from(coordinates[axis]) * scale[axis]),
        };
        position.map(|at| if at.is_nan() { 0.0 } else { at.clamp(-1e15, 1e15) })
    }

    /// The texel `step` away from `corner`, after the offset, wrapping and any depth comparison.
    fn texel(&self, level: u32, corner: [f64; 3], step: [i32; 3]) -> [u32; 4] {
        let (size, face) = (self.texture.level_size(level), self.face());
        let mut at = [0; 3];
        for axis in 0..axes(self.dimension) {
            let wrap = if face.is_some() { Wrap::ClampToEdge } else { self.sampler.wrap[axis] };
            let moved = i64::from(self.lookup.offset[axis]) + i64::from(step[axis]);
            at[axis] = wrap.apply(corner[axis] as i64 + moved, size[axis]);
        }
        let layer = self.lookup.layer.min(self.texture.extent().layers - 1);
        let layer = face.map_or(layer, |face| 6 * layer + face);
        let texel = self.texture.load(Texel { at, layer, level, sample: 0 });
        self.lookup.reference.map_or(texel, |reference| {
            let passes = self.sampler.depth_test.passes(reference, f32::from_bits(texel[0]));
            [f32::from(passes).to_bits(); 4]
        })
    }

    fn sample_level(&self, level: u32) -> [u32; 4] {
        let position = self.position(level);
        if self.sampler.filter == Filter::Nearest || self.texture.layout().is_integer() {
            return self.texel(level, position.map(libm::floor), [0; 3]);
        }
        let corner = position.map(|at| libm::floor(at - 0.5));
        let axes = axes(self.dimension);
        blend((0..1 << axes).map(|neighbour| {
            let step: [i32; 3] = from_fn(|axis| neighbour >> axis & 1);
            let weight = |axis: usize| {
                let beyond = position[axis] - 0.5 - corner[axis];
                if step[axis] == 1 { beyond } else { 1.0 - beyond }
            };
            ((0..axes).map(weight).product(), self.texel(level, corner, step))
        }))
    }
}

fn blend(texels: impl Iterator<Item = (f64, [u32; 4])>) -> [u32; 4] {
    let sum = texels.filter(|&(weight, _)| weight != 0.0).fold([0.0; 4], |sum, (weight, texel)| {
        from_fn(|word| sum[word] + weight * f64::from(f32::from_bits(texel[word])))
    });
    sum.map(|value| if value.is_nan() { f32::NAN } else { value as f32 }.to_bits())
}

impl Texture {
    fn filtering<'a>(&'a self, sampler: &'a Sampler, lookup: &'a Lookup) -> Filtering<'a> {
        Filtering { texture: self, sampler, lookup, dimension: self.shape().dimension }
    }

    pub fn sample(&self, sampler: &Sampler, lookup: &Lookup) -> [u32; 4] {
        let filtering = self.filtering(sampler, lookup);
        let lod = if self.extent().levels == 1 { 0.0 } else { filtering.lod() };
        let (level, beyond) = (lod as u32, lod - libm::floor(lod));
        let finer = filtering.sample_level(level);
        if beyond == 0.0 {
            return finer;
        }
        blend([(1.0 - beyond, finer), (beyond, filtering.sample_level(level + 1))].into_iter())
    }

    /// One component of the four texels of level 0 that linear filtering would read. With
    /// `offsets`, each result is instead the first texel of the footprint at its own offset.
    pub fn gather(
        &self,
        sampler: &Sampler,
        lookup: &Lookup,
        component: usize,
        offsets: Option<[[i32; 2]; 4]>,
    ) -> [u32; 4] {
        let filtering = self.filtering(sampler, lookup);
        let corner = filtering.position(0).map(|at| libm::floor(at - 0.5));
        let steps = offsets.unwrap_or([[0, 1], [1, 1], [1, 0], [0, 0]]);
        steps.map(|[x, y]| filtering.texel(0, corner, [x, y, 0])[component % 4])
    }

    /// What `textureQueryLod` gives: the level that would be read, and the level of detail before
    /// clamping. Both are multiples of 1/256.
    pub fn query_lod(&self, sampler: &Sampler, lookup: &Lookup) -> [f32; 2] {
        let filtering = self.filtering(sampler, lookup);
        [filtering.lod() as f32, filtering.unclamped_lod() as f32 + 0.0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interface::{ImageFormat, Shape};
    use crate::reference::world::Extent;

    /// Each texel holds its x, y, layer and level.
    fn ramp(dimension: Dimension, arrayed: bool) -> Texture {
        let shape = Shape { dimension, arrayed, multisampled: false };
        let extent = Extent { size: [8; 3], layers: 3, levels: 4, samples: 1 };
        let mut texture = Texture::new(shape, ImageFormat::Rgba32f, extent);
        texture.fill(|Texel { at: [x, y, _], layer, level, .. }| {
            [x as f32, y as f32, layer as f32, level as f32].map(f32::to_bits)
        });
        texture
    }

    fn sample(texture: &Texture, lookup: Lookup) -> [f32; 4] {
        texture.sample(&Sampler::default(), &lookup).map(f32::from_bits)
    }

    fn at(coordinates: [f32; 3]) -> Lookup {
        Lookup { coordinates, ..Lookup::default() }
    }

    #[test]
    fn linear_filtering_takes_offsets_and_clamps_the_layer() {
        let lookup = Lookup { layer: 7, offset: [1, -2, 0], ..at([0.25, 0.5, 0.0]) };
        assert_eq!(sample(&ramp(Dimension::D2, true), lookup), [2.5, 1.5, 2.0, 0.0]);
    }

    #[test]
    fn the_level_follows_the_larger_gradient_and_the_bias() {
        let texture = ramp(Dimension::D2, false);
        let gradients = Lod::Gradients([[0.125, 0.0, 0.0], [0.0, 0.5, 0.0]]);
        let quad = Lod::Quad([[0.0; 3], [0.125, 0.0, 0.0], [0.0, 0.5, 0.0], [9.0; 3]]);
        for lod in [gradients, quad, Lod::Explicit(2.0)] {
            assert_eq!(sample(&texture, Lookup { lod, bias: -0.25, ..at([0.5; 3]) })[3], 1.75);
            let beyond = Lookup { lod, bias: 3.0, ..at([0.5; 3]) };
            assert_eq!(texture.query_lod(&Sampler::default(), &beyond), [3.0, 5.0]);
        }
    }

    #[test]
    fn a_cube_depends_only_on_the_direction() {
        let texture = ramp(Dimension::Cube, true);
        for length in [1.0, 0.3, 77.7] {
            let direction = [0.25, -1.0, 0.5].map(|part| part * length);
            assert_eq!(
                sample(&texture, Lookup { layer: 1, ..at(direction) }),
                [4.5, 1.5, 9.0, 0.0]
            );
        }
    }

    #[test]
    fn gather_goes_round_the_footprint_and_compares() {
        let (texture, sampler) = (ramp(Dimension::D2, false), Sampler::default());
        let gather = |lookup: Lookup, component| {
            texture.gather(&sampler, &lookup, component, None).map(f32::from_bits)
        };
        assert_eq!(gather(at([0.0, 0.5, 0.0]), 0), [7.0, 0.0, 0.0, 7.0]);
        assert_eq!(gather(at([0.0, 0.5, 0.0]), 1), [4.0, 4.0, 3.0, 3.0]);
        let shadow = Lookup { reference: Some(3.5), ..at([0.5; 3]) };
        assert_eq!(gather(shadow, 0), [0.0, 1.0, 1.0, 0.0]);
    }

    #[test]
    fn each_wrap_mode_has_its_own_texel() {
        let wrapped = |wrap: Wrap| [-2, 9].map(|index| wrap.apply(index, 8));
        assert_eq!(wrapped(Wrap::Repeat), [6, 1]);
        assert_eq!(wrapped(Wrap::Mirror), [1, 6]);
        assert_eq!(wrapped(Wrap::ClampToEdge), [0, 7]);
        assert_eq!(wrapped(Wrap::ClampToBorder), [-1, 8]);
    }
}
