//! Loads, stores and atomics on storage images.

use super::super::fault;
use super::super::host::Resources;
use super::memory::{atomic_size, updated};
use super::{Execution, Result};
use crate::chip::nvidia::{
    AtomicOp, AtomicType, Operand, Size, Surface, SurfaceClamp, SurfaceData, SurfaceDim,
};
use crate::interface::Dimension;
use crate::reference::view::Space;
use crate::reference::world::{Form, Handle, Texel, TexelAccess, joined, words_of};

/// How many texels wide and high a pixel's samples are laid out.
pub fn sample_grid(image: Form) -> [u32; 2] {
    match image.extent.samples {
        2 => [2, 1],
        4 => [2, 2],
        8 => [4, 2],
        _ => [1, 1],
    }
}

fn dimension(image: Form) -> SurfaceDim {
    let shape = image.shape;
    match (shape.dimension, shape.arrayed) {
        (Dimension::Buffer, _) => SurfaceDim::Buffer,
        (Dimension::D1, false) => SurfaceDim::D1,
        (Dimension::D1, true) => SurfaceDim::Array1D,
        (Dimension::D2 | Dimension::Rect, false) => SurfaceDim::D2,
        (Dimension::D2 | Dimension::Rect, true) | (Dimension::Cube, _) => SurfaceDim::Array2D,
        (Dimension::D3, _) => SurfaceDim::D3,
    }
}

/// The size of an image as a surface, which counts each sample and each face.
pub fn image_size(image: Form) -> [u32; 3] {
    let ([x, y, z], [across, down]) = (image.query_size(0), sample_grid(image));
    let is_cube = image.shape.dimension == Dimension::Cube;
    let depth = if is_cube { image.extent.layers.saturating_mul(6) } else { z };
    [x.saturating_mul(across), y.saturating_mul(down), depth]
}

pub fn texel_at(image: Form, coordinates: [u32; 3]) -> Texel {
    let ([x, y, z], [across, down]) = (coordinates, sample_grid(image));
    let (column, row) = (x % across, y % down);
    let sample = column & 1 | row << 1 | (column & 2) << 1;
    Texel { sample, ..Texel::from_coordinates(image.shape, &[x / across, y / down, z]) }
}

/// Consecutive registers as the components in `mask`. The others are 0.
pub fn scattered(words: [u32; 4], mask: u8) -> [u32; 4] {
    let mut words = words.into_iter();
    [0, 1, 2, 3]
        .map(|component: u8| if mask >> component & 1 != 0 { words.next().unwrap_or(0) } else { 0 })
}

/// One lane's access to an image.
struct Place<'a> {
    resources: &'a mut dyn Resources,
    handle: Handle,
    lane: usize,
    image: Form,
    surface: Surface,
    coordinates: [u32; 3],
}

impl Place<'_> {
    fn texel(&self, mut coordinates: [u32; 3], raw: bool) -> Result<TexelAccess> {
        if self.surface.clamp == SurfaceClamp::Nearest {
            for (coordinate, size) in coordinates.iter_mut().zip(image_size(self.image)) {
                *coordinate = ((*coordinate as i32).max(0) as u32).min(size.saturating_sub(1));
            }
        }
        let texel = texel_at(self.image, coordinates);
        if self.surface.clamp == SurfaceClamp::Trap && !self.image.contains(texel) {
            return Err(fault!("{coordinates:?} is outside the image"));
        }
        Ok(TexelAccess { handle: self.handle, lane: self.lane, texel, raw })
    }

    /// The texel of an unformatted access, and the bit in that at which it starts.
    fn locate(&self, size: Size) -> Result<(TexelAccess, u32)> {
        let (texel_bytes, count) = (self.image.texel_bytes as u64, u64::from(size.bytes()));
        let [x, y, z] = self.coordinates;
        let start = u64::from(x) * if self.surface.byte_addressed { 1 } else { count };
        if count > texel_bytes || !start.is_multiple_of(count) {
            return Err(fault!(
                "an access of {count} bytes is not within one texel of {texel_bytes}"
            ));
        }
        let at = self.texel([(start / texel_bytes) as u32, y, z], true)?;
        Ok((at, 8 * (start % texel_bytes) as u32))
    }

    fn read(&self, size: Size) -> Result<u128> {
        let (at, shift) = self.locate(size)?;
        Ok(joined(self.resources.load_texel(at)?) >> shift & ones(size))
    }

    fn write(&mut self, size: Size, value: u128) -> Result {
        let (at, shift) = self.locate(size)?;
        let is_whole = size.bytes() as usize == self.image.texel_bytes;
        let old = if is_whole { 0 } else { joined(self.resources.load_texel(at)?) };
        let new = old & !(ones(size) << shift) | (value & ones(size)) << shift;
        self.resources.store_texel(at, words_of(new))
    }
}

fn ones(size: Size) -> u128 {
    u128::MAX >> (u128::BITS - 8 * size.bytes())
}

impl Execution<'_, '_> {
    fn place(&mut self, surface: Surface, handle: usize, lane: usize) -> Result<Place<'_>> {
        let handle = match self.src(handle).operand {
            Operand::Imm(slot) => self.host.resources.handle(slot as u16)?,
            _ => self.word(handle, 0)?[lane],
        };
        let [x, y, z, _] = self.vector(0, lane);
        let handle = Handle { space: Space::Image, slot: handle };
        let image = self.host.resources.form(handle)?;
        if dimension(image) != surface.dim {
            return Err(fault!(
                "the instruction does not match the shape of its {} image",
                image.shape.dimension
            ));
        }
        let resources = &mut *self.host.resources;
        Ok(Place { resources, handle, lane, image, surface, coordinates: [x, y, z] })
    }

    pub(super) fn load_surface(&mut self, surface: Surface, data: SurfaceData) -> Result {
        for lane in self.lanes {
            let place = self.place(surface, 1, lane)?;
            match data {
                SurfaceData::Formatted(mask) => {
                    let components =
                        place.resources.load_texel(place.texel(place.coordinates, false)?)?;
                    self.write_components(lane, components, mask, 4);
                }
                SurfaceData::Raw(size) => {
                    let value = place.read(size)?;
                    self.write_loaded(lane, size, value);
                }
            }
        }
        Ok(())
    }

    pub(super) fn store_surface(&mut self, surface: Surface, data: SurfaceData) -> Result {
        for lane in self.writers() {
            let words = self.vector(1, lane);
            let mut place = self.place(surface, 2, lane)?;
            match data {
                SurfaceData::Formatted(mask) => {
                    let at = place.texel(place.coordinates, false)?;
                    place.resources.store_texel(at, scattered(words, mask))?;
                }
                SurfaceData::Raw(size) => place.write(size, joined(words))?,
            }
        }
        Ok(())
    }

    pub(super) fn update_surface(
        &mut self,
        surface: Surface,
        op: AtomicOp,
        ty: AtomicType,
    ) -> Result {
        let size = atomic_size(ty);
        for lane in self.lanes {
            let mut old = 0;
            if self.writers().contains(lane) {
                let data = joined(self.vector(1, lane));
                let mut place = self.place(surface, 2, lane)?;
                old = place.read(size)?;
                place.write(size, updated(op, ty, old as u64, data)?.into())?;
            }
            self.write_loaded(lane, size, old);
        }
        Ok(())
    }
}
