//! Texture instructions. The device does the filtering; this finds the operands.

use core::array::from_fn;

use super::arithmetic::{float, word};
use super::compression::{Pixel, UNCOMPRESSED};
use super::wave::Row;
use super::{Lanes, POISON, Run, fault, unmodelled};
use crate::chip::terascale::TextureOp::*;
use crate::chip::terascale::{Generation, TextureFetch};
use crate::interface::{Dimension, Shape};
use crate::reference::view::Space;
use crate::reference::world::{
    Cause, Filtering, Form, Handle, Lod, Lookup, Sampling, Texel, TexelAccess, cube_face,
};

/// What setter instructions leave for the rest of their clause.
#[derive(Default)]
pub struct TextureState {
    gradients: [Option<[Row; 4]>; 2],
    offsets: Option<[Row; 4]>,
}

/// From integer coordinates, with any layer or face in z.
pub fn texel_at(shape: Shape, [x, y, z, _]: [u32; 4]) -> Texel {
    let second = if shape.dimension == Dimension::D1 { z } else { y };
    Texel::from_coordinates(shape, &[x, second, z])
}

fn column(rows: &[Row; 4], lane: usize) -> [u32; 4] {
    rows.each_ref().map(|row| row[lane])
}

/// A vector with these parts along a cube face's s, t and outward axes.
fn off_face(face: u32, [s, t, major]: [f32; 3]) -> [f32; 3] {
    match face {
        0 => [major, -t, -s],
        1 => [-major, -t, s],
        2 => [s, major, t],
        3 => [s, -major, -t],
        4 => [s, -t, major],
        _ => [-s, -t, -major],
    }
}

/// One instruction's view of its operands.
struct Operands<'a> {
    fetch: &'a TextureFetch,
    handle: Handle,
    texture: Form,
    source: &'a [Row; 4],
    state: &'a TextureState,
}

impl Operands<'_> {
    fn layer(&self, lane: usize) -> u32 {
        float(self.source[2][lane]) as u32
    }

    /// The device addresses rectangle textures in texels, and all others from 0 to 1.
    fn rescaled(&self, words: [u32; 4]) -> [f32; 3] {
        let dimension = self.texture.shape.dimension;
        from_fn(|axis| {
            let (value, size) = (f32::from_bits(words[axis]), self.texture.extent.size[axis]);
            match (dimension == Dimension::Rect, self.fetch.normalized[axis]) {
                _ if axis >= dimension.coordinates() => 0.0,
                (true, true) => value * size as f32,
                (false, false) => value / size as f32,
                _ => value,
            }
        })
    }

    fn is_cube(&self) -> bool {
        self.texture.shape.dimension == Dimension::Cube
    }

    fn coordinates(&self, lane: usize) -> [f32; 3] {
        let words = column(self.source, lane);
        if !self.is_cube() {
            return self.rescaled(words);
        }
        // A face runs from 1 to 2.
        let [s, t] = [0, 1].map(|axis| 2.0 * float(words[axis]) - 3.0);
        off_face(self.layer(lane) % 8, [s, t, 1.0])
    }

    fn gradients(&self, lane: usize) -> Result<Lod, Cause> {
        let [Some(by_x), Some(by_y)] = &self.state.gradients else {
            return Err(fault("the gradients are not set in this clause"));
        };
        Ok(Lod::Gradients([by_x, by_y].map(|rows| {
            let words = column(rows, lane);
            let on_face = [2.0 * float(words[0]), 2.0 * float(words[1]), 0.0];
            if self.is_cube() {
                // A point on an edge may pass for the other face's, and its steps must go with it.
                off_face(cube_face(self.coordinates(lane)), on_face)
            } else {
                self.rescaled(words)
            }
        })))
    }

    fn offset(&self, lane: usize) -> Result<[i32; 3], Cause> {
        if matches!(self.fetch.op, Gather4O | Gather4CO) {
            let rows = self.state.offsets.as_ref();
            let rows = rows.ok_or_else(|| fault("the offsets are not set in this clause"))?;
            return Ok(from_fn(|axis| (rows[axis][lane] << 26) as i32 >> 26));
        }
        let halves = [self.fetch.offset_x, self.fetch.offset_y, self.fetch.offset_z];
        if halves.iter().any(|half| half % 2 != 0) || self.fetch.lod_bias != 0 {
            return Err(unmodelled("half-texel offsets and immediate level biases"));
        }
        Ok(halves.map(|half| i32::from(half) / 2))
    }

    fn lookup(&self, lane: usize, has_quads: bool) -> Result<Lookup, Cause> {
        let (op, shape) = (self.fetch.op, self.texture.shape);
        let [_, _, z, w] = column(self.source, lane).map(f32::from_bits);
        let lod = match op {
            Sample | SampleC | SampleLb | SampleCLb | GetLod if has_quads => {
                Lod::Quad(from_fn(|pixel| self.coordinates(lane & !3 | pixel)))
            }
            Sample | SampleC | SampleLb | SampleCLb | GetLod => {
                return Err(fault("only a fragment program has implicit gradients"));
            }
            SampleL | SampleCL => Lod::Explicit(w),
            SampleG | SampleCG => self.gradients(lane)?,
            SampleLz | SampleCLz | Fetch4 | Gather4 | Gather4O | Gather4C | Gather4CO => {
                Lod::Explicit(0.0)
            }
            _ => return Err(unmodelled(op)),
        };
        let reference = match op {
            SampleCL | SampleCLb if shape.arrayed || shape.dimension.coordinates() == 3 => {
                return Err(fault("z cannot hold both a coordinate and the depth reference"));
            }
            SampleCL | SampleCLb => Some(z),
            SampleC | SampleCLz | SampleCG | Gather4C | Gather4CO => Some(w),
            _ => None,
        };
        let layer = match (shape.arrayed, self.is_cube()) {
            (false, _) => 0,
            (true, true) => self.layer(lane) / 8,
            (true, false) if self.fetch.normalized[2] && op != GetLod => {
                return Err(fault("the layer of an array is marked as normalised"));
            }
            (true, false) => self.layer(lane),
        };
        Ok(Lookup {
            coordinates: self.coordinates(lane),
            layer,
            lod,
            bias: if matches!(op, SampleLb | SampleCLb) { w } else { 0.0 },
            offset: self.offset(lane)?,
            reference,
            ..Lookup::default()
        })
    }

    fn texel(&self, lane: usize) -> Result<TexelAccess, Cause> {
        let (words, shape) = (column(self.source, lane), self.texture.shape);
        let (mut texel, offset) = (texel_at(shape, words), self.offset(lane)?);
        for (at, offset) in texel.at.iter_mut().zip(offset).take(shape.dimension.coordinates()) {
            *at = at.wrapping_add(offset);
        }
        *if shape.multisampled { &mut texel.sample } else { &mut texel.level } = words[3];
        Ok(TexelAccess { handle: self.handle, lane, texel, raw: false })
    }

    fn size(&self, lane: usize) -> [u32; 4] {
        let [x, y, z] = self.texture.query_size(self.source[0][lane]);
        // Drivers pass the count of cubes as a constant, as the hardware's answer is not it.
        [x, y, if self.is_cube() { POISON } else { z }, self.texture.extent.levels]
    }
}

impl Run<'_, '_> {
    pub(super) fn texture(
        &mut self,
        fetch: &TextureFetch,
        lanes: Lanes,
        state: &mut TextureState,
    ) -> Result<(), Cause> {
        let source = self.swizzled(self.plain_register(fetch.source, 0)?, fetch.source_swizzle);
        let (destination, swizzle) = ((fetch.destination, 0), fetch.destination_swizzle);
        match fetch.op {
            SetGradientsH => state.gradients[0] = Some(source),
            SetGradientsV => state.gradients[1] = Some(source),
            SetTextureOffsets => state.offsets = Some(source),
            GetGradientsH | GetGradientsV => {
                let step = if fetch.op == GetGradientsH { 1 } else { 2 };
                // A coarse gradient is the top row's or the left column's.
                let ignored = if fetch.modifier == 0 { 3 } else { step };
                self.deliver(destination, swizzle, lanes, |_, lane| {
                    let from = lane & !ignored;
                    Ok(source
                        .each_ref()
                        .map(|row| word(float(row[from + step]) - float(row[from]))))
                })?;
            }
            _ => {
                let slot = self.indexed(fetch.resource, fetch.resource_index)?;
                let handle = Handle { space: Space::Texture, slot };
                let form = self.world.bindings.form(handle);
                self.deliver(destination, swizzle, lanes, |run, lane| {
                    let texture = form.clone()?;
                    run.texels(&Operands { fetch, handle, texture, source: &source, state }, lane)
                })?;
            }
        }
        Ok(())
    }

    pub(super) fn cached_texel(&self, at: TexelAccess) -> Result<[u32; 4], Cause> {
        if self.world.bindings.is_stale(at) {
            return Err(fault("a texel that a RAT wrote is read through the texture cache"));
        }
        self.world.bindings.load_texel(at)
    }

    fn load(&self, at: TexelAccess, reads_fmask: bool) -> Result<[u32; 4], Cause> {
        let stored = self.world.bindings.stored(at.handle);
        let compressible = stored.filter(|_| self.machine.chip.is_evergreen_or_later());
        match compressible.and_then(|texture| Pixel::compressed(texture, at.texel)) {
            pixel if reads_fmask => {
                Ok([pixel.map_or(UNCOMPRESSED, |it| it.fmask), POISON, POISON, POISON])
            }
            Some(pixel) => Ok(pixel.fragment(at.texel.sample)),
            None => self.cached_texel(at),
        }
    }

    fn texels(&self, operands: &Operands<'_>, lane: usize) -> Result<[u32; 4], Cause> {
        let (fetch, texture) = (operands.fetch, operands.texture);
        match fetch.op {
            Ld => return self.load(operands.texel(lane)?, fetch.modifier != 0),
            GetTextureResinfo => return Ok(operands.size(lane)),
            GetNumberOfSamples => return Ok([POISON, POISON, POISON, texture.extent.samples]),
            _ => {}
        }
        let mut lookup = operands.lookup(lane, self.world.raster.is_some())?;
        let sampler = self.indexed(fetch.sampler, fetch.sampler_index)?;
        let filtering = match fetch.op {
            GetLod => Filtering::Level,
            Fetch4 => Filtering::Gather { component: 0, offsets: None },
            Gather4 | Gather4O | Gather4C | Gather4CO => {
                Filtering::Gather { component: fetch.modifier.into(), offsets: None }
            }
            _ => Filtering::Sample,
        };
        // A gather of integers starts at the nearest texel, but for a cube (Mesa's `sfn_nir_lower_tex.cpp`).
        let stored = self.world.bindings.stored(operands.handle);
        if matches!(filtering, Filtering::Gather { .. })
            && !operands.is_cube()
            && stored.is_some_and(|texture| texture.layout().is_integer())
        {
            let is_rectangle = texture.shape.dimension == Dimension::Rect;
            for (at, size) in lookup.coordinates.iter_mut().zip(texture.extent.size) {
                *at += if is_rectangle { 0.5 } else { 0.5 / size as f32 };
            }
        }
        let sampling = Sampling { texture: operands.handle.slot, sampler, lane, filtering, lookup };
        let [a, b, c, d] = self.world.bindings.filter(&sampling)?;
        Ok(match filtering {
            Filtering::Level => [b, a, POISON, POISON],
            Filtering::Gather { .. } if self.machine.chip.generation != Generation::Cayman => {
                [c, a, b, d]
            }
            _ => [a, b, c, d],
        })
    }
}
