//! A primitive in window coordinates, and the interpolation of its attributes.

use super::{Attributes, Quad};
use crate::interface::{Attribute, Interpolation};

/// Where in its pixel an input is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Center,
    /// The centre, or the first covered sample of a partly covered pixel.
    Centroid,
    Sample(u32),
    /// Sixteenths of a pixel from the centre, -8 to 7.
    Offset([i32; 2]),
}

/// Rounds an offset in pixels down to sixteenths, and clamps it to the pixel. NaN gives the least.
pub fn snap_offset(pixels: f32) -> i32 {
    if pixels.is_nan() { -8 } else { (libm::floorf(pixels * 16.0) as i32).clamp(-8, 7) }
}

/// Vulkan's standard sample locations, in sixteenths of a pixel from the centre.
pub fn sample_offset(samples: u32, index: u32) -> [i32; 2] {
    let pattern: &[[i32; 2]] = match samples {
        2 => &[[4, 4], [-4, -4]],
        4 => &[[-2, -6], [6, -2], [-6, 2], [2, 6]],
        8 => &[[1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7]],
        _ => &[[0, 0]],
    };
    pattern[index as usize % pattern.len()]
}

/// A point, line or triangle. Each vertex's `POSITION` is its window x, y, z and 1/w.
#[derive(Clone, Debug, PartialEq)]
pub struct RasterPrimitive {
    vertices: [Attributes; 3],
    /// How the weights of vertices 1 and 2 change with x and y.
    gradients: [[f64; 2]; 2],
    /// The source of flat inputs, `PRIMITIVE_ID` and `LAYER` among them. It starts as the first vertex.
    pub provoking: Attributes,
    pub front_facing: bool,
    /// Samples in each pixel: 1, 2, 4 or 8.
    pub samples: u32,
}

fn edge(from: &Attributes, to: &Attributes) -> [f64; 2] {
    let [from, to] = [from, to].map(|vertex| vertex.floats::<2>(Attribute::POSITION));
    [0, 1].map(|axis| f64::from(to[axis]) - f64::from(from[axis]))
}

/// `vector / divisor`, or no gradient at all for a primitive that has no extent.
fn gradient(vector: [f64; 2], divisor: f64) -> [f64; 2] {
    if divisor == 0.0 { [0.0; 2] } else { vector.map(|part| part / divisor) }
}

impl RasterPrimitive {
    fn new(vertices: [Attributes; 3], gradients: [[f64; 2]; 2]) -> Self {
        Self { provoking: vertices[0].clone(), vertices, gradients, front_facing: true, samples: 1 }
    }

    pub fn triangle(vertices: [Attributes; 3]) -> Self {
        let [first, second] = [1, 2].map(|index| edge(&vertices[0], &vertices[index]));
        let area = first[0] * second[1] - first[1] * second[0];
        let normals = [[second[1], -second[0]], [-first[1], first[0]]];
        Self::new(vertices, normals.map(|normal| gradient(normal, area)))
    }

    #[cfg(feature = "internals")]
    pub fn line([start, end]: [Attributes; 2]) -> Self {
        let along = edge(&start, &end);
        let gradients = [gradient(along, along[0] * along[0] + along[1] * along[1]), [0.0; 2]];
        Self::new([start.clone(), end, start], gradients)
    }

    /// A square of `size` pixels, across which only `POINT_COORD` varies.
    #[cfg(feature = "internals")]
    pub fn point(vertex: Attributes, size: f32) -> Self {
        let vertices = [[0.5, 0.5], [1.5, 0.5], [0.5, 1.5]].map(|coordinates| {
            let mut corner = vertex.clone();
            corner.set_floats(Attribute::POINT_COORD, &coordinates);
            corner
        });
        Self::new(vertices, [[1.0, 0.0], [0.0, 1.0]].map(|axis| gradient(axis, size.into())))
    }

    /// A whole pixel's coverage, from its quad's. A quad for one sample does not tell, so all are covered.
    pub fn whole_coverage(&self, coverage: u32, per_sample: bool) -> u32 {
        match coverage {
            1.. if per_sample => u32::MAX >> (u32::BITS - self.samples.clamp(1, u32::BITS)),
            own => own,
        }
    }

    /// The vertices that [`barycentrics`](Self::barycentrics) weighs.
    pub fn vertices(&self) -> &[Attributes; 3] {
        &self.vertices
    }

    /// The window coordinates of a location in one pixel of a quad.
    pub fn locate(&self, quad: &Quad, pixel: usize, location: Location) -> [f32; 2] {
        let coverage = quad.coverage[pixel];
        let offset = match location {
            Location::Center => [0, 0],
            Location::Centroid if coverage == 0 || coverage.count_ones() >= self.samples => [0, 0],
            Location::Centroid => sample_offset(self.samples, coverage.trailing_zeros()),
            Location::Sample(index) => sample_offset(self.samples, index),
            Location::Offset(sixteenths) => sixteenths,
        };
        let corner = [quad.x + pixel as u32 % 2, quad.y + pixel as u32 / 2];
        [0, 1].map(|axis| corner[axis] as f32 + (8 + offset[axis]) as f32 / 16.0)
    }

    #[inline]
    fn weights(&self, x: f32, y: f32) -> [f64; 2] {
        let [x0, y0] = self.vertices[0].floats(Attribute::POSITION);
        let (dx, dy) = (f64::from(x) - f64::from(x0), f64::from(y) - f64::from(y0));
        let [first, second] = self.gradients;
        [first[0] * dx + first[1] * dy, second[0] * dx + second[1] * dy]
    }

    #[inline]
    fn inverse_w(&self, vertex: usize) -> f64 {
        self.vertices[vertex].floats::<4>(Attribute::POSITION)[3].into()
    }

    /// The plane through the vertices' values of an attribute, or through those values over w.
    #[inline]
    pub fn plane(&self, attribute: Attribute, over_w: bool, x: f32, y: f32) -> f32 {
        match attribute.index().wrapping_sub(Attribute::POSITION.index()) {
            0 if !over_w => return x,
            1 if !over_w => return y,
            _ => {}
        }
        let at = |vertex: usize| {
            let value = f64::from(f32::from_bits(self.vertices[vertex].get(attribute)));
            if over_w { value * self.inverse_w(vertex) } else { value }
        };
        let (base, first, second) = (at(0), at(1), at(2));
        if base == first && base == second {
            return base as f32;
        }
        let [i, j] = self.weights(x, y);
        (base + i * (first - base) + j * (second - base)) as f32
    }

    /// An input's bits at a point. Perspective is `plane(a/w) * (1 / plane(1/w))`, in single precision.
    #[inline]
    pub fn interpolate(&self, attribute: Attribute, how: Interpolation, x: f32, y: f32) -> u32 {
        match how {
            Interpolation::Flat => self.provoking.get(attribute),
            Interpolation::Linear => self.plane(attribute, false, x, y).to_bits(),
            Interpolation::Perspective => {
                let inverse_w = Attribute::POSITION.offset(3).unwrap_or(attribute);
                let w = 1.0 / self.plane(inverse_w, false, x, y);
                (self.plane(attribute, true, x, y) * w).to_bits()
            }
        }
    }

    /// The weights of vertices 1 and 2 at a point.
    pub fn barycentrics(&self, perspective: bool, x: f32, y: f32) -> [f32; 2] {
        let [i, j] = self.weights(x, y);
        if !perspective {
            return [i as f32, j as f32];
        }
        let (first, second) = (i * self.inverse_w(1), j * self.inverse_w(2));
        let sum = (1.0 - i - j) * self.inverse_w(0) + first + second;
        [(first / sum) as f32, (second / sum) as f32]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vertex(position: [f32; 4], value: f32) -> Attributes {
        let mut vertex = Attributes::default();
        vertex.set_floats(Attribute::POSITION, &position);
        vertex.set_floats(Attribute::GENERIC, &[value]);
        vertex
    }

    #[test]
    fn perspective_favours_the_nearer_vertex() {
        let triangle = RasterPrimitive::triangle([
            vertex([0.0, 0.0, 0.0, 0.75], 0.0),
            vertex([8.0, 0.0, 0.0, 0.25], 4.0),
            vertex([0.0, 8.0, 0.0, 0.75], 16.0),
        ]);
        let at = |how, x, y| f32::from_bits(triangle.interpolate(Attribute::GENERIC, how, x, y));
        assert_eq!(at(Interpolation::Linear, 4.0, 2.0), 6.0);
        assert_eq!(at(Interpolation::Perspective, 4.0, 0.0), 1.0);
        assert_eq!(at(Interpolation::Flat, 4.0, 2.0), 0.0);
        assert_eq!(triangle.barycentrics(true, 4.0, 0.0), [0.25, 0.0]);
    }

    #[test]
    fn a_line_varies_only_along_itself() {
        let ends = [vertex([0.0, 0.0, 0.0, 1.0], 1.0), vertex([4.0, 4.0, 0.0, 1.0], 3.0)];
        assert_eq!(RasterPrimitive::line(ends).plane(Attribute::GENERIC, false, 1.0, 3.0), 2.0);
    }

    #[test]
    fn point_coordinates_span_the_square() {
        let point = RasterPrimitive::point(vertex([4.0, 4.0, 0.0, 1.0], 7.0), 4.0);
        assert_eq!(point.plane(Attribute::POINT_COORD, false, 2.0, 0.0), 0.0);
        assert_eq!(point.plane(Attribute::POINT_COORD, false, 6.0, 0.0), 1.0);
        assert_eq!(point.plane(Attribute::GENERIC, false, 6.0, 0.0), 7.0);
    }

    #[test]
    fn the_centroid_of_a_partly_covered_pixel_is_a_covered_sample() {
        let mut point = RasterPrimitive::point(Attributes::default(), 1.0);
        point.samples = 4;
        let quad = Quad { x: 2, y: 4, coverage: [0b1111, 0b0110, 0, 0], sample: 0 };
        assert_eq!(point.locate(&quad, 0, Location::Centroid), [2.5, 4.5]);
        assert_eq!(point.locate(&quad, 1, Location::Centroid), [3.875, 4.375]);
    }
}
