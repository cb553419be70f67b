//! Puts each simulator's questions to a public [`Host`].

use core::cell::RefCell;

use super::{Descriptor, Emit, Host, PixelQuery, Sample, SamplePoint, Texel, Trap};
use crate::chip::nvidia::{Interpolation, OutMode, PixelInfo, SpecialReg};
use crate::interface::Stage;
use crate::reference::nvidia::simulate::{AttributeAccess, Pipeline, Resources, SAMPLER_SHIFT};
use crate::reference::terascale::simulate::{Bindings, Buffer, Contents, Interpolator};
use crate::reference::trace::Access;
use crate::reference::world::{
    Cause, Form, Handle, Location, Lookup, Sampling, TexelAccess, TextureUnit,
};

type Result<T> = core::result::Result<T, Cause>;

/// The simulators take the host as several parts, and never ask two of them at once.
#[derive(Clone, Copy)]
pub struct Adapter<'a, 'h> {
    pub host: &'a RefCell<&'h mut dyn Host>,
    pub stage: Stage,
    /// Whether one handle names a texture and a sampler.
    pub packs_handles: bool,
}

impl Adapter<'_, '_> {
    fn ask<T>(
        &self,
        ask: impl FnOnce(&mut dyn Host) -> core::result::Result<T, Trap>,
    ) -> Result<T> {
        ask(&mut **self.host.borrow_mut()).map_err(|trap| trap.0.cause)
    }

    fn slot(&self, handle: u32) -> u32 {
        if self.packs_handles { handle % (1 << SAMPLER_SHIFT) } else { handle }
    }

    /// `None` outside the texture.
    fn texel(&self, at: TexelAccess) -> Result<Option<Texel>> {
        let TexelAccess { handle, lane, texel, raw } = at;
        Ok(self.form(handle)?.contains(texel).then(|| Texel {
            space: handle.space,
            slot: self.slot(handle.slot),
            lane,
            coordinates: texel.at.map(|coordinate| coordinate as u32),
            layer: texel.layer,
            level: texel.level,
            sample: texel.sample,
            raw,
        }))
    }

    pub fn emit_in(
        &self,
        lane: usize,
        stream: u32,
        ends_vertex: bool,
        ends_strip: bool,
    ) -> Result<()> {
        let ends = [(ends_vertex, Emit::Vertex), (ends_strip, Emit::Primitive)];
        let mut ends = ends.into_iter().filter(|&(happens, _)| happens);
        ends.try_for_each(|(_, what)| self.ask(|host| host.emit(lane, stream, what)))
    }
}

impl TextureUnit for Adapter<'_, '_> {
    fn form(&self, Handle { space, slot }: Handle) -> Result<Form> {
        let slot = self.slot(slot);
        self.ask(|host| match host.describe(space, slot)? {
            Descriptor::Texture(texture) => Ok(texture.form()),
            _ => Err(Trap::new(format_args!("{space} slot {slot} is not described as a texture"))),
        })
    }

    fn load_texel(&self, at: TexelAccess) -> Result<[u32; 4]> {
        self.texel(at)?.map_or(Ok([0; 4]), |texel| self.ask(|host| host.load_texel(&texel)))
    }

    fn store_texel(&mut self, at: TexelAccess, words: [u32; 4]) -> Result<()> {
        self.texel(at)?.map_or(Ok(()), |texel| self.ask(|host| host.store_texel(&texel, words)))
    }

    fn filter(
        &self,
        &Sampling { texture, sampler, lane, filtering, lookup }: &Sampling,
    ) -> Result<[u32; 4]> {
        let Lookup { coordinates, layer, lod, bias, offset, reference, .. } = lookup;
        let texture = self.slot(texture);
        let sampler = if self.packs_handles { sampler >> SAMPLER_SHIFT } else { sampler };
        let sample = Sample {
            texture,
            sampler,
            lane,
            filtering,
            coordinates,
            layer,
            lod,
            bias,
            offset,
            reference,
        };
        self.ask(|host| host.sample(&sample))
    }
}

impl Resources for Adapter<'_, '_> {
    fn constant(&self, at: Access, bytes: &mut [u8]) -> Result<()> {
        self.ask(|host| host.read(at, bytes))
    }

    fn holds_all_memory(&self) -> bool {
        true
    }

    fn read(&mut self, at: Access, bytes: &mut [u8]) -> Result<()> {
        self.ask(|host| host.read(at, bytes))
    }

    fn write(&mut self, at: Access, bytes: &[u8]) -> Result<()> {
        self.ask(|host| host.write(at, bytes))
    }

    fn handle(&self, slot: u16) -> Result<u32> {
        self.ask(|host| host.handle(slot.into()))
    }

    fn unit_handle(&self, texture: u32, sampler: u32) -> Result<u32> {
        Ok(texture | sampler << SAMPLER_SHIFT)
    }

    fn texel_address(&self, unit: u32, at: [u32; 2], in_texels: bool) -> Result<Option<u64>> {
        self.ask(|host| host.image_address(unit, at, in_texels))
    }

    fn write_texel(&mut self, address: u64, _: Option<u32>, components: [u32; 4]) -> Result<()> {
        self.ask(|host| host.store_texel_at(address, components))
    }
}

impl Pipeline for Adapter<'_, '_> {
    fn required_special(&self, lane: usize, register: SpecialReg) -> Result<u32> {
        self.ask(|host| host.special_register(lane, register.0))
    }

    fn load(&self, access: AttributeAccess) -> Result<u32> {
        let mut bytes = [0; 4];
        self.ask(|host| host.read(access.of_words(1), &mut bytes))?;
        Ok(u32::from_le_bytes(bytes))
    }

    fn store(&mut self, access: AttributeAccess, value: u32) -> Result<()> {
        self.ask(|host| host.write(access.of_words(1), &value.to_le_bytes()))
    }

    fn vertex(&self, index: u32, of_lane: Option<usize>) -> Result<u32> {
        self.ask(|host| host.input_vertex(index, of_lane))
    }

    /// The output handle counts the vertices.
    fn emit(&mut self, lane: usize, mode: OutMode, handle: u32, stream: u32) -> Result<u32> {
        let ends_vertex = mode != OutMode::Cut;
        self.emit_in(lane, stream, ends_vertex, mode != OutMode::Emit)?;
        Ok(handle.wrapping_add(ends_vertex.into()))
    }

    fn emits(&self) -> bool {
        self.stage == Stage::Geometry
    }

    fn has_quads(&self) -> bool {
        self.stage == Stage::Fragment
    }

    fn interpolate(
        &self,
        lane: usize,
        address: u32,
        mode: Interpolation,
        at: Location,
    ) -> Result<u32> {
        let at = match at {
            _ if mode == Interpolation::Constant => SamplePoint::Flat,
            Location::Center => SamplePoint::Center,
            Location::Centroid | Location::Sample(_) => SamplePoint::Centroid,
            Location::Offset(sixteenths) => SamplePoint::Offset(sixteenths),
        };
        self.ask(|host| host.interpolate(lane, address, at))
    }

    fn pixel(&self, lane: usize, info: PixelInfo, sample: u32) -> Result<u32> {
        let query = match info {
            PixelInfo::SampleCount => PixelQuery::SampleCount,
            PixelInfo::CoverageMask | PixelInfo::Covered => PixelQuery::Coverage,
            PixelInfo::SampleIndex => PixelQuery::SampleIndex,
            PixelInfo::Offset => PixelQuery::SampleOffset(sample),
            PixelInfo::CentroidOffset => PixelQuery::CentroidOffset,
        };
        let answer = self.ask(|host| host.pixel(lane, query))?;
        Ok(if info == PixelInfo::Covered { answer.unbounded_shr(sample) & 1 } else { answer })
    }
}

impl Bindings for Adapter<'_, '_> {
    fn contents(&self, Handle { space, slot }: Handle) -> Result<Contents> {
        Ok(match self.ask(|host| host.describe(space, slot))? {
            Descriptor::Texture(_) => Contents::Texels,
            Descriptor::Buffer { bytes, stride } => {
                Contents::Buffer(Buffer { store: None, bytes, stride, robust: true })
            }
            Descriptor::Returned { rat } => Contents::Returned(rat),
        })
    }

    fn read(&self, at: Access, bytes: &mut [u8]) -> Result<()> {
        self.ask(|host| host.read(at, bytes))
    }

    fn write(&mut self, at: Access, bytes: &[u8]) -> Result<()> {
        self.ask(|host| host.write(at, bytes))
    }

    fn holds_all_memory(&self) -> bool {
        true
    }
}

impl Interpolator for Adapter<'_, '_> {
    fn coefficients(&self, (number, channel): (u8, usize)) -> Result<Option<[u32; 3]>> {
        self.ask(|host| host.parameter(number.into(), channel)).map(Some)
    }
}
