//! Constant banks, global memory and handles.

use alloc::vec::Vec;

use super::image_memory::{Placement, RECORD_BYTES, format_word};
use crate::chip::{Abi, Isa, StageAbi, Table};
use crate::interface::{Program, Resource, ResourceKind};
use crate::reference::nvidia::simulate::{
    Resources, SAMPLER_SHIFT, buffer_address, buffer_at, fault, word_at,
};
use crate::reference::trace::Access;
use crate::reference::view::Space;
use crate::reference::world::{
    Binding, Cause, Device, Draw, Handle, Sampler, Texel, Texture, TextureUnit, sample_offset,
};

/// The driver numbers its textures and images from here. Other handles are the application's.
const FIRST_TEXTURE: u32 = 0xe_0000;
const FIRST_IMAGE: u32 = 0xf_0000;
/// A handle with no sampler has 0 there.
const FIRST_SAMPLER: u32 = 1;

const STORAGE_RECORD_BYTES: u32 = 16;
/// Images lie below the buffers, with this much unmapped before each.
const IMAGE_GAP: u64 = 1 << 20;
const FERMI_IMAGE_UNITS: u32 = 8;
const BANK_BYTES: u32 = 1 << 16;

#[derive(Clone, Copy)]
enum Buffer {
    Uniform(Binding),
    PushConstants,
    Storage(Binding),
}

impl Buffer {
    fn bytes(self, device: &Device) -> Result<&[u8], Cause> {
        let (what, buffers, binding) = match self {
            Self::PushConstants => return Ok(&device.push_constants),
            Self::Uniform(binding) => ("uniform buffer", &device.uniform_buffers, binding),
            Self::Storage(binding) => ("storage buffer", &device.storage_buffers, binding),
        };
        buffers.get(&binding).map(Vec::as_slice).ok_or(Cause::Unbound { what, binding })
    }
}

/// Where one program finds its resources.
pub struct Tables {
    isa: Isa,
    abi: Abi,
    stage: StageAbi,
    driver_bank: Vec<u8>,
    data: Vec<u8>,
    /// The uniform buffers that are bound as constant banks.
    banks: Vec<(u32, Buffer)>,
    /// In the order of their addresses. Each starts its alignment into its space, so that it has no more.
    buffers: Vec<(Buffer, u32)>,
    /// Where the driver's bank holds the size of each storage buffer.
    sizes: Vec<(u32, Buffer)>,
    textures: Vec<Binding>,
    samplers: Vec<Binding>,
    images: Vec<Binding>,
    /// The images that have a record, which is all that they have before Maxwell.
    mapped_images: Vec<MappedImage>,
}

struct MappedImage {
    slot: u32,
    binding: Binding,
    /// Where the driver's bank describes it.
    record: u32,
    /// Present while it is bound.
    placement: Option<Placement>,
}

/// The offset of a slot's entry.
fn entry(table: Table, slot: u32, bytes: u32) -> Result<u32, Cause> {
    let offset = slot.checked_mul(bytes).and_then(|distance| distance.checked_add(table.offset));
    offset
        .filter(|&offset| slot < table.slots && offset < BANK_BYTES)
        .ok_or(Cause::OutOfRange { what: "the ABI's slots", index: slot.into() })
}

/// Adds a binding to a list, and gives its number.
fn number(list: &mut Vec<Binding>, first: u32, binding: Binding) -> u32 {
    list.push(binding);
    first + list.len() as u32 - 1
}

fn numbered(list: &[Binding], first: u32, number: u32) -> Option<Binding> {
    list.get(number.checked_sub(first)? as usize).copied()
}

impl Tables {
    pub fn new(program: &Program, abi: &Abi) -> Result<Self, Cause> {
        let mut tables = Self {
            isa: program.target.isa,
            abi: *abi,
            stage: *abi.stage(program.stage),
            driver_bank: Vec::new(),
            data: program.data.to_vec(),
            banks: Vec::new(),
            buffers: Vec::new(),
            sizes: Vec::new(),
            textures: Vec::new(),
            samplers: Vec::new(),
            images: Vec::new(),
            mapped_images: Vec::new(),
        };
        for resource in program.reflection.resources {
            let Some(first) = resource.slot else { continue };
            for element in 0..resource.count {
                tables.add(
                    resource,
                    Binding::of(resource, element),
                    first.saturating_add(element),
                )?;
            }
        }
        Ok(tables)
    }

    fn add(&mut self, resource: &Resource, binding: Binding, slot: u32) -> Result<(), Cause> {
        let kind = resource.kind;
        let (table, handle) = match kind {
            ResourceKind::UniformBuffer => {
                return self.add_uniforms(Buffer::Uniform(binding), slot, resource.alignment);
            }
            ResourceKind::PushConstants => {
                return self.add_uniforms(Buffer::PushConstants, slot, resource.alignment);
            }
            ResourceKind::StorageBuffer => {
                let record = entry(self.stage.storage_buffers, slot, STORAGE_RECORD_BYTES)?;
                self.add_buffer(Buffer::Storage(binding), record, resource.alignment);
                self.sizes.push((record + 8, Buffer::Storage(binding)));
                return Ok(());
            }
            ResourceKind::Image => {
                match entry(self.stage.image_records, slot, RECORD_BYTES) {
                    Ok(record) => self.mapped_images.push(MappedImage {
                        slot,
                        binding,
                        record,
                        placement: None,
                    }),
                    Err(cause) if !self.isa.is_maxwell() => return Err(cause),
                    Err(_) => {}
                }
                if !self.isa.is_maxwell() {
                    return Ok(());
                }
                (self.stage.images, number(&mut self.images, FIRST_IMAGE, binding))
            }
            ResourceKind::SampledTexture | ResourceKind::Texture | ResourceKind::Sampler => {
                let image = (kind != ResourceKind::Sampler)
                    .then(|| number(&mut self.textures, FIRST_TEXTURE, binding));
                let sampler = (kind != ResourceKind::Texture)
                    .then(|| number(&mut self.samplers, FIRST_SAMPLER, binding));
                (self.stage.textures, image.unwrap_or(0) | sampler.unwrap_or(0) << SAMPLER_SHIFT)
            }
        };
        self.set(entry(table, slot, 4)?, &[handle]);
        Ok(())
    }

    fn add_uniforms(&mut self, buffer: Buffer, slot: u32, alignment: u32) -> Result<(), Cause> {
        let has_bank = slot < self.stage.uniform_banks;
        if has_bank {
            self.banks.push((self.abi.first_uniform_bank.saturating_add(slot), buffer));
        }
        match entry(self.stage.uniform_addresses, slot, 8) {
            Ok(offset) => self.add_buffer(buffer, offset, alignment),
            Err(cause) if !has_bank => return Err(cause),
            Err(_) => {}
        }
        Ok(())
    }

    /// Maps a buffer into global memory, and puts its address at `offset`.
    fn add_buffer(&mut self, buffer: Buffer, offset: u32, alignment: u32) {
        let address = buffer_address(self.buffers.len()) + u64::from(alignment);
        self.buffers.push((buffer, alignment));
        self.set(offset, &[address as u32, (address >> 32) as u32]);
    }

    /// Writes to the driver's bank.
    pub fn set(&mut self, offset: u32, words: &[u32]) {
        let start = offset.min(BANK_BYTES) as usize;
        let end = start + size_of_val(words);
        self.driver_bank.resize(end.max(self.driver_bank.len()), 0);
        self.driver_bank.splice(start..end, words.iter().flat_map(|word| word.to_le_bytes()));
    }

    /// Records the sizes and places of what is bound now.
    pub fn describe(&mut self, device: &Device) {
        for index in 0..self.sizes.len() {
            let (offset, buffer) = self.sizes[index];
            self.set(offset, &[buffer.bytes(device).map_or(0, |bytes| bytes.len() as u32)]);
        }
        let mut end = 0;
        for index in 0..self.mapped_images.len() {
            let MappedImage { binding, record, .. } = self.mapped_images[index];
            let placed = device
                .images
                .get(&binding)
                .map(|image| (image, Placement::new(image, end + IMAGE_GAP, self.isa)));
            self.set(
                record,
                placed.map(|(image, at)| at.record(image)).unwrap_or_default().as_flattened(),
            );
            end = placed.map_or(end, |(_, at)| at.end());
            self.mapped_images[index].placement = placed.map(|(_, at)| at);
        }
    }

    pub fn describe_draw(&mut self, draw: &Draw) {
        self.set(self.abi.base_vertex, &[draw.base_vertex]);
        self.set(self.abi.base_instance, &[draw.base_instance]);
        self.set(self.abi.draw_index, &[draw.draw_index]);
    }

    pub fn describe_samples(&mut self, samples: u32) {
        let Table { offset, slots } = self.abi.sample_positions;
        for sample in 0..slots {
            let position =
                sample_offset(samples, sample).map(|it| (it as f32 / 16.0 + 0.5).to_bits());
            self.set(offset.saturating_add(8 * sample), &position);
        }
    }

    pub fn describe_dispatch(&mut self, workgroups: [u32; 3]) {
        self.set(self.abi.workgroup_count, &workgroups);
    }

    pub fn bind<'a>(&'a self, device: &'a mut Device) -> Bound<'a> {
        Bound { tables: self, device }
    }
}

pub struct Bound<'a> {
    tables: &'a Tables,
    device: &'a mut Device,
}

fn outside(address: u64) -> Cause {
    Cause::OutOfRange { what: "global memory", index: address }
}

fn image_number(handle: u32) -> u32 {
    handle % (1 << SAMPLER_SHIFT)
}

impl Bound<'_> {
    fn buffer(&self, address: u64) -> Result<(Buffer, usize), Cause> {
        buffer_at(address)
            .and_then(|(index, offset)| {
                let &(buffer, start) = self.tables.buffers.get(index)?;
                Some((buffer, offset.checked_sub(start as usize)?))
            })
            .ok_or(outside(address))
    }

    /// The image that lies at an address, the texel, and the byte in that.
    fn mapped_texel(&mut self, address: u64) -> Result<(&mut Texture, Texel, usize), Cause> {
        let mut images =
            self.tables.mapped_images.iter().filter_map(|it| Some((it.binding, it.placement?)));
        let (binding, placement) = images
            .find(|(_, at)| (at.base..at.end()).contains(&address))
            .ok_or(outside(address))?;
        let image = self.device.image(binding)?;
        let (texel, byte) = placement.texel(image, address);
        Ok((image, texel, byte))
    }

    fn mapped_bytes(&mut self, address: u64, count: usize) -> Result<&mut [u8], Cause> {
        let (image, texel, byte) = self.mapped_texel(address)?;
        image
            .bytes_mut(texel)
            .and_then(|bytes| bytes.get_mut(byte..byte + count))
            .ok_or(outside(address))
    }

    fn table_handle(&self, slot: u32) -> Result<u32, Cause> {
        self.handle((entry(self.tables.stage.textures, slot, 4)? / 4) as u16)
    }

    fn image_binding(&self, handle: u32) -> Binding {
        let binding = numbered(&self.tables.images, FIRST_IMAGE, image_number(handle));
        binding.unwrap_or(Binding::bindless(handle))
    }

    fn driver_texture(&self, handle: u32) -> Option<Binding> {
        numbered(&self.tables.textures, FIRST_TEXTURE, image_number(handle))
    }
}

impl Resources for Bound<'_> {
    fn bank(&self, bank: u8) -> Result<&[u8], Cause> {
        let (tables, bank) = (self.tables, u32::from(bank));
        match tables.banks.iter().find(|&&(number, _)| number == bank) {
            Some((_, buffer)) => buffer.bytes(self.device),
            None if bank == tables.abi.driver_bank => Ok(&tables.driver_bank),
            None if bank == tables.abi.data_bank && !tables.data.is_empty() => Ok(&tables.data),
            None => Err(fault!("constant bank {bank} is not bound")),
        }
    }

    fn read(&mut self, Access { address, .. }: Access, bytes: &mut [u8]) -> Result<(), Cause> {
        if buffer_at(address).is_none() {
            bytes.copy_from_slice(self.mapped_bytes(address, bytes.len())?);
            return Ok(());
        }
        let (buffer, offset) = self.buffer(address)?;
        let memory =
            buffer.bytes(self.device)?.get(offset..).and_then(|rest| rest.get(..bytes.len()));
        bytes.copy_from_slice(memory.ok_or(outside(address))?);
        Ok(())
    }

    fn write(&mut self, Access { address, .. }: Access, bytes: &[u8]) -> Result<(), Cause> {
        if buffer_at(address).is_none() {
            self.mapped_bytes(address, bytes.len())?.copy_from_slice(bytes);
            return Ok(());
        }
        let (Buffer::Storage(binding), offset) = self.buffer(address)? else {
            return Err(fault!("{address:#x} is in a uniform buffer, which cannot be written"));
        };
        let buffer = self.device.storage_buffers.get_mut(&binding);
        let buffer = buffer.ok_or(Cause::Unbound { what: "storage buffer", binding })?;
        let memory = buffer.get_mut(offset..).and_then(|rest| rest.get_mut(..bytes.len()));
        memory.ok_or(outside(address))?.copy_from_slice(bytes);
        Ok(())
    }

    fn handle(&self, slot: u16) -> Result<u32, Cause> {
        match word_at(&self.tables.driver_bank, 4 * usize::from(slot)) {
            0 => Err(fault!("word {slot:#x} of the driver's bank holds no handle")),
            handle => Ok(handle),
        }
    }

    fn unit_handle(&self, texture: u32, sampler: u32) -> Result<u32, Cause> {
        // A fetch or a query names a sampler unit too, which may be empty.
        let sampler = self.table_handle(sampler).unwrap_or(0) >> SAMPLER_SHIFT;
        Ok(image_number(self.table_handle(texture)?) | sampler << SAMPLER_SHIFT)
    }

    fn texel_address(
        &self,
        unit: u32,
        [x, y]: [u32; 2],
        in_texels: bool,
    ) -> Result<Option<u64>, Cause> {
        let image =
            self.tables.mapped_images.iter().find(|it| it.slot == unit && unit < FERMI_IMAGE_UNITS);
        let image =
            image.ok_or(Cause::OutOfRange { what: "the image units", index: unit.into() })?;
        let placement =
            image.placement.ok_or(Cause::Unbound { what: "image", binding: image.binding })?;
        Ok(placement.address(x, y, in_texels))
    }

    fn write_texel(
        &mut self,
        address: u64,
        format: Option<u32>,
        components: [u32; 4],
    ) -> Result<(), Cause> {
        let (image, texel, byte) = self.mapped_texel(address)?;
        if byte != 0 || image.bytes(texel).is_none() {
            return Err(fault!("no texel starts at {address:#x}"));
        }
        if let Some(format) = format.filter(|&format| format != format_word(image)) {
            return Err(fault!("{format:#x} is not the format word of the image"));
        }
        image.store(texel, components);
        Ok(())
    }
}

impl TextureUnit for Bound<'_> {
    fn texture(&self, Handle { space, slot: handle }: Handle) -> Result<&Texture, Cause> {
        if space == Space::Image {
            return self.device.stored_image(self.image_binding(handle));
        }
        self.device.texture(self.driver_texture(handle).unwrap_or(Binding::bindless(handle)))
    }

    fn sampler(&self, handle: u32) -> Result<&Sampler, Cause> {
        if self.driver_texture(handle).is_none() {
            return self.device.sampler(Binding::bindless(handle));
        }
        let binding = numbered(&self.tables.samplers, FIRST_SAMPLER, handle >> SAMPLER_SHIFT);
        self.device.sampler(binding.ok_or_else(|| fault!("handle {handle:#x} has no sampler"))?)
    }

    fn image(&mut self, handle: Handle) -> Result<&mut Texture, Cause> {
        self.device.image(self.image_binding(handle.slot))
    }
}
