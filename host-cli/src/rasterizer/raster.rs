//! From one primitive in clip coordinates to shaded pixels.

use warpsmith::internals::interface::Attribute;
use warpsmith::internals::reference::world::{
    Attributes, Device, Fragment, Quad, RasterPrimitive, Trap,
};
use warpsmith::{State, Winding};

use super::coverage::Polygon;
use super::{Framebuffer, Shader, clip};

const QUADS_IN_A_BATCH: usize = 1024;
const MAX_POINT_SIZE: f32 = 2048.0;

/// Stands in for a w of 0, whose vertex has no window position to hang attribute planes on.
const LEAST_W: f64 = 1e-7;

pub struct Rasterizer<'a, 's> {
    pub shader: &'a mut Shader<'s>,
    pub device: &'a mut Device,
    pub framebuffer: &'a mut Framebuffer,
    pub front_face: Winding,
    /// Of the stage that made the vertices.
    pub vertex_state: State,
}

fn pixel_of(quad: &Quad, index: usize) -> [u32; 2] {
    [quad.x + index as u32 % 2, quad.y + index as u32 / 2]
}

fn depth_at(primitive: &RasterPrimitive, [x, y]: [u32; 2]) -> f32 {
    let z = Attribute::POSITION.offset(2).expect("a position has four words");
    primitive.plane(z, false, x as f32 + 0.5, y as f32 + 0.5)
}

fn point_size(vertex: &Attributes) -> f32 {
    let [size] = vertex.floats(Attribute::POINT_SIZE);
    if size >= 1.0 { size.min(MAX_POINT_SIZE) } else { 1.0 }
}

fn square([x, y]: [f64; 2], size: f32) -> Polygon {
    let half = f64::from(size) / 2.0;
    let corners = [[-half, -half], [half, -half], [half, half], [-half, half]];
    Polygon::new(&corners.map(|[dx, dy]| [x + dx, y + dy]))
}

/// One pixel wide along the line's minor axis.
fn parallelogram(from: [f64; 2], to: [f64; 2]) -> Polygon {
    let x_major = (to[0] - from[0]).abs() >= (to[1] - from[1]).abs();
    let shift = |[x, y]: [f64; 2], by: f64| if x_major { [x, y + by] } else { [x + by, y] };
    Polygon::new(&[shift(from, -0.5), shift(to, -0.5), shift(to, 0.5), shift(from, 0.5)])
}

impl Rasterizer<'_, '_> {
    /// Draws a point, a line or a triangle, by the number of `vertices`.
    pub fn draw(&mut self, vertices: &[&Attributes], id: u32) -> Result<(), Trap> {
        let outline = clip::outline(vertices, &self.vertex_state);
        let outline: Vec<[f64; 2]> =
            outline.into_iter().map(|at| self.to_window(at)).map(|[x, y, ..]| [x, y]).collect();
        let polygon = match (vertices, &outline[..]) {
            ([vertex], &[centre]) => square(centre, point_size(vertex)),
            ([_, _], &[from, to]) => parallelogram(from, to),
            _ => Polygon::new(&outline),
        };
        let mut quads = polygon.quads(self.framebuffer.size);
        if quads.is_empty() {
            return Ok(());
        }
        let primitive = self.set_up(vertices, &polygon, id);
        if self.tests_early() {
            quads.retain_mut(|quad| self.test_early(&primitive, quad));
        }
        for batch in quads.chunks(QUADS_IN_A_BATCH) {
            let shaded = self.shader.executor.fragments(self.device, &primitive, batch)?;
            for (quad, fragments) in batch.iter().zip(&shaded) {
                for index in (0..4).filter(|&index| quad.coverage[index] != 0) {
                    self.merge(&primitive, pixel_of(quad, index), &fragments[index]);
                }
            }
        }
        Ok(())
    }

    fn to_window(&self, [x, y, z, w]: [f64; 4]) -> [f64; 4] {
        let [width, height] = self.framebuffer.size.map(f64::from);
        let w = if w == 0.0 { LEAST_W } else { w };
        [(x / w + 1.0) * width / 2.0, (y / w + 1.0) * height / 2.0, z / w, 1.0 / w]
    }

    fn set_up(&self, vertices: &[&Attributes], polygon: &Polygon, id: u32) -> RasterPrimitive {
        let in_window = |vertex: &Attributes| {
            let position = self.to_window(vertex.floats(Attribute::POSITION).map(f64::from));
            let mut vertex = vertex.clone();
            vertex.set_floats(Attribute::POSITION, &position.map(|part| part as f32));
            vertex
        };
        let mut primitive = match *vertices {
            [a, b, c] => {
                let mut triangle = RasterPrimitive::triangle([a, b, c].map(in_window));
                triangle.front_facing =
                    polygon.is_clockwise() == (self.front_face == Winding::Clockwise);
                triangle
            }
            [a, b] => RasterPrimitive::line([a, b].map(in_window)),
            _ => RasterPrimitive::point(in_window(vertices[0]), point_size(vertices[0])),
        };
        // TeraScale's rasteriser has no ID of its own to give.
        if self.shader.state.terascale.is_none()
            && !primitive.provoking.written().contains(Attribute::PRIMITIVE_ID)
        {
            primitive.provoking.set(Attribute::PRIMITIVE_ID, id);
        }
        primitive
    }

    /// Like the chips, this skips hidden fragments unless the state says that they could matter.
    fn tests_early(&self) -> bool {
        let State { writes_memory, discards, writes_depth, writes_sample_mask, .. } =
            self.shader.state;
        self.shader.state.early_fragment_tests
            || !(writes_memory || discards || writes_depth || writes_sample_mask)
    }

    /// Uncovers the hidden pixels of a quad, and tells whether any pixel is left.
    fn test_early(&mut self, primitive: &RasterPrimitive, quad: &mut Quad) -> bool {
        for index in 0..4 {
            let pixel = pixel_of(quad, index);
            if quad.coverage[index] != 0
                && !self.framebuffer.test_depth(pixel, depth_at(primitive, pixel))
            {
                quad.coverage[index] = 0;
            }
        }
        quad.coverage != [0; 4]
    }

    fn merge(&mut self, primitive: &RasterPrimitive, pixel: [u32; 2], fragment: &Fragment) {
        if fragment.discarded || fragment.sample_mask.is_some_and(|mask| mask & 1 == 0) {
            return;
        }
        if self.framebuffer.depth_test.enabled && !self.tests_early() {
            let depth = fragment.depth.map_or_else(|| depth_at(primitive, pixel), f32::from_bits);
            if !self.framebuffer.test_depth(pixel, depth) {
                return;
            }
        }
        self.framebuffer.store(pixel, fragment);
    }
}
