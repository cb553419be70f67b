//! Loads, stores and atomics on storage images.

use super::super::fault;
use super::memory::{atomic_size, joined, updated};
use super::{Execution, Result};
use crate::device::{Texel, Texture};
use crate::interface::Dimension;
use crate::isa::nvidia::{
    AtomicOp, AtomicType, Operand, Size, Surface, SurfaceClamp, SurfaceData, SurfaceDim,
};

/// How many texels wide and high a pixel's samples are laid out.
pub fn sample_grid(image: &Texture) -> [u32; 2] {
    match image.extent().samples {
        2 => [2, 1],
        4 => [2, 2],
        8 => [4, 2],
        _ => [1, 1],
    }
}

fn dimension(image: &Texture) -> SurfaceDim {
    let shape = image.shape();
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
pub fn image_size(image: &Texture) -> [u32; 3] {
    let ([x, y, z], [across, down]) = (image.query_size(0), sample_grid(image));
    let is_cube = image.shape().dimension == Dimension::Cube;
    [x * across, y * down, if is_cube { 6 * image.extent().layers } else { z }]
}

pub fn texel_at(image: &Texture, coordinates: [u32; 3]) -> Texel {
    let ([x, y, z], [across, down]) = (coordinates, sample_grid(image));
    let (column, row) = (x % across, y % down);
    let sample = column & 1 | row << 1 | (column & 2) << 1;
    Texel { sample, ..Texel::from_coordinates(image.shape(), &[x / across, y / down, z]) }
}

/// Consecutive registers as the components in `mask`. The others are 0.
pub fn scattered(words: [u32; 4], mask: u8) -> [u32; 4] {
    let mut words = words.into_iter();
    [0, 1, 2, 3]
        .map(|component: u8| if mask >> component & 1 != 0 { words.next().unwrap_or(0) } else { 0 })
}

/// One lane's access to an image.
struct Place<'a> {
    image: &'a mut Texture,
    surface: Surface,
    coordinates: [u32; 3],
}

impl Place<'_> {
    fn texel(&self, mut coordinates: [u32; 3]) -> Result<Texel> {
        if self.surface.clamp == SurfaceClamp::Nearest {
            for (coordinate, size) in coordinates.iter_mut().zip(image_size(self.image)) {
                *coordinate = ((*coordinate as i32).max(0) as u32).min(size.saturating_sub(1));
            }
        }
        let texel = texel_at(self.image, coordinates);
        if self.surface.clamp == SurfaceClamp::Trap && self.image.bytes(texel).is_none() {
            return Err(fault!("{coordinates:?} is outside the image"));
        }
        Ok(texel)
    }

    /// The bytes of an unformatted access, unless they are outside the image.
    fn bytes(&mut self, size: Size) -> Result<Option<&mut [u8]>> {
        let (texel_bytes, count) = (self.image.layout().bytes() as u64, u64::from(size.bytes()));
        let [x, y, z] = self.coordinates;
        let start = u64::from(x) * if self.surface.byte_addressed { 1 } else { count };
        if count > texel_bytes || !start.is_multiple_of(count) {
            return Err(fault!(
                "an access of {count} bytes is not within one texel of {texel_bytes}"
            ));
        }
        let texel = self.texel([(start / texel_bytes) as u32, y, z])?;
        let bytes = self.image.bytes_mut(texel);
        Ok(bytes.map(|bytes| &mut bytes[(start % texel_bytes) as usize..][..count as usize]))
    }

    fn read(&mut self, size: Size) -> Result<u128> {
        let bytes = self.bytes(size)?.unwrap_or_default();
        Ok(bytes.iter().rfold(0, |value, &byte| value << 8 | u128::from(byte)))
    }

    fn write(&mut self, size: Size, value: u128) -> Result {
        if let Some(bytes) = self.bytes(size)? {
            bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
        }
        Ok(())
    }
}

impl Execution<'_, '_> {
    fn place(&mut self, surface: Surface, handle: usize, lane: usize) -> Result<Place<'_>> {
        let handle = match self.src(handle).operand {
            Operand::Imm(slot) => self.host.resources.handle(slot as u16)?,
            _ => self.word(handle, 0)?[lane],
        };
        let [x, y, z, _] = self.vector(0, lane);
        let image = self.host.resources.image(handle)?;
        if dimension(image) != surface.dim {
            return Err(fault!(
                "the instruction does not match the shape of its {} image",
                image.shape().dimension
            ));
        }
        Ok(Place { image, surface, coordinates: [x, y, z] })
    }

    pub(super) fn load_surface(&mut self, surface: Surface, data: SurfaceData) -> Result {
        for lane in self.lanes {
            let mut place = self.place(surface, 1, lane)?;
            match data {
                SurfaceData::Formatted(mask) => {
                    let components = place.image.load(place.texel(place.coordinates)?);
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
                    place.image.store(place.texel(place.coordinates)?, scattered(words, mask));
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
