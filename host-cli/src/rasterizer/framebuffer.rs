//! One 8-bit colour attachment and a depth buffer.

use std::cmp::Ordering;

use warpsmith::internals::interface::Attribute;
use warpsmith::internals::reference::world::Fragment;

pub struct Framebuffer {
    pub size: [u32; 2],
    colors: Vec<[u8; 4]>,
    depths: Vec<f32>,
    pub depth_test: DepthTest,
}

#[derive(Clone, Copy, Debug)]
pub struct DepthTest {
    pub enabled: bool,
    pub writes: bool,
    /// How a fragment's depth may compare with the stored one.
    pub passes: &'static [Ordering],
}

fn to_unorm(value: f32) -> u8 {
    (value * 255.0).round_ties_even() as u8
}

impl Framebuffer {
    pub fn new(size: [u32; 2]) -> Self {
        let pixels = size[0] as usize * size[1] as usize;
        let depth_test = DepthTest { enabled: false, writes: false, passes: &[Ordering::Less] };
        Self { size, colors: vec![[0; 4]; pixels], depths: vec![1.0; pixels], depth_test }
    }

    fn index(&self, [x, y]: [u32; 2]) -> usize {
        y as usize * self.size[0] as usize + x as usize
    }

    pub fn clear(&mut self, color: [f32; 4], depth: f32) {
        self.colors.fill(color.map(to_unorm));
        self.depths.fill(depth);
    }

    pub fn color(&self, pixel: [u32; 2]) -> [f32; 4] {
        self.colors[self.index(pixel)].map(|channel| f32::from(channel) / 255.0)
    }

    /// Whether a fragment at this depth is visible. If it is, the depth may be stored.
    pub fn test_depth(&mut self, pixel: [u32; 2], depth: f32) -> bool {
        let DepthTest { enabled, writes, passes } = self.depth_test;
        let (index, depth) = (self.index(pixel), depth.clamp(0.0, 1.0));
        let passed = depth.partial_cmp(&self.depths[index]).is_some_and(|it| passes.contains(&it));
        if enabled && passed && writes {
            self.depths[index] = depth;
        }
        passed || !enabled
    }

    /// Stores the channels of location 0 that the shader wrote.
    pub fn store(&mut self, pixel: [u32; 2], fragment: &Fragment) {
        let index = self.index(pixel);
        for (channel, component) in self.colors[index].iter_mut().zip(0..) {
            if let Some(bits) = Attribute::generic(0, component).and_then(|it| fragment.get(it)) {
                *channel = to_unorm(f32::from_bits(bits));
            }
        }
    }

    pub fn to_png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.colors.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}
