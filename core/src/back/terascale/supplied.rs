//! What a Wii U program reads, though its source declares no uniform for it.
//!
//! GX2 binds nothing by itself, and an application can fill only what the tables of a shader list. So
//! these join the reflection as uniforms, under names that GLSL reserves:
//!
//! - Constant tables follow the uniforms outside blocks, as one more uniform with an initial value.
//! - The driver's values follow those in the uniform registers, or else have a block of their own.

use super::conventions::{
    BUFFER_CHANNELS, BUFFER_CHANNELS_BYTES, DRIVER_BANK, SAMPLE_POSITIONS, SAMPLERS, TEXTURE_SIZES,
};
use super::machine::BANK_VECTORS;
use crate::chip::Abi;
use crate::chip::capabilities::terascale::Chip;
use crate::error::{Result, lacks, limit, require};
use crate::interface::{BUFFER_ALIGNMENT, Member, Resource, ResourceKind, spare_uniform_slot};
#[cfg(feature = "high-level")]
use crate::interface::{Scalar, ValueType};
use crate::ir::Shader;
use crate::options::Options;
use crate::storage::{Arena, List};

pub const VECTOR_BYTES: u32 = 16;
pub const FILE_VECTORS: u32 = 256;
const SAMPLES: u32 = 16;

/// In the order of their uniform registers. No stage has both a draw's values and the samples.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DriverValue {
    BaseInstance,
    BaseVertex,
    DrawIndex,
    SamplePositions,
    BufferSizes,
    BufferChannels,
    /// A fetch that takes no word of the block, but needs it bound.
    Nothing,
}

impl DriverValue {
    const NAMED: [(Self, &str); 6] = [
        (Self::BaseInstance, "__base_instance"),
        (Self::BaseVertex, "__base_vertex"),
        (Self::DrawIndex, "__draw_index"),
        (Self::SamplePositions, "__sample_positions"),
        (Self::BufferSizes, "__buffer_sizes"),
        (Self::BufferChannels, "__buffer_channels"),
    ];

    /// Its first byte in the driver's bank.
    pub fn offset(self, abi: &Abi) -> u32 {
        match self {
            Self::BaseInstance => abi.base_instance,
            Self::BaseVertex => abi.base_vertex,
            Self::DrawIndex => abi.draw_index,
            Self::SamplePositions => SAMPLE_POSITIONS,
            Self::BufferSizes => TEXTURE_SIZES,
            Self::BufferChannels => BUFFER_CHANNELS,
            Self::Nothing => 0,
        }
    }

    fn bytes(self) -> u32 {
        match self {
            Self::BaseInstance | Self::BaseVertex | Self::DrawIndex => 4,
            Self::SamplePositions => SAMPLES * VECTOR_BYTES,
            Self::BufferSizes => (4 * SAMPLERS).next_multiple_of(VECTOR_BYTES),
            Self::BufferChannels => BUFFER_CHANNELS_BYTES * SAMPLERS,
            Self::Nothing => 0,
        }
    }
}

/// A bit for each [`DriverValue`] that the code reads.
#[derive(Clone, Copy, Default)]
pub struct DriverValues(u8);

impl DriverValues {
    pub fn insert(&mut self, value: DriverValue) {
        self.0 |= 1 << value as u8;
    }

    fn contains(self, value: DriverValue) -> bool {
        self.0 >> value as u8 & 1 != 0
    }
}

/// Where they go. It follows from the declarations, so selection and [`declare`] agree.
pub struct Places {
    /// The resource with the uniforms outside blocks, if the code reads any.
    loose: Option<usize>,
    loose_slot: Option<u32>,
    driver_slot: Option<u32>,
    /// The tables' bytes among the uniforms outside blocks, which end with them.
    tables: core::ops::Range<u32>,
    in_registers: bool,
}

/// Otherwise the driver binds them, as it does on other chips.
pub fn has_tables_as_uniforms(chip: &Chip, abi: &Abi) -> bool {
    chip.for_cemu || chip.is_latte() && abi.is_for_gx2()
}

impl Places {
    pub fn of(shader: &Shader, options: &Options, chip: &Chip) -> Self {
        let (resources, abi) = (&shader.resources[..], options.abi);
        let is_loose = |it: &Resource| it.kind == ResourceKind::PushConstants && it.slot.is_some();
        let loose = resources.iter().position(is_loose);
        let start = loose.map_or(0, |index| resources[index].size);
        let start = start.checked_next_multiple_of(VECTOR_BYTES).unwrap_or(u32::MAX);
        let bytes = if has_tables_as_uniforms(chip, abi) { shader.data.len() as u32 } else { 0 };
        let usual = abi.push_constant_slot.unwrap_or(0);
        let new_slot =
            (loose.is_none() && bytes > 0).then(|| spare_uniform_slot(resources, abi, usual, None));
        let loose_slot = loose.map_or(new_slot.flatten(), |index| resources[index].slot);
        Self {
            loose,
            loose_slot,
            driver_slot: spare_uniform_slot(resources, abi, DRIVER_BANK, loose_slot),
            tables: start..start.saturating_add(bytes.next_multiple_of(VECTOR_BYTES)),
            in_registers: options.uniform_registers,
        }
    }

    /// The tables' first byte among the uniforms outside blocks, and the slot of those.
    pub fn tables(&self) -> Result<(u32, u32)> {
        self.admit(self.tables.end)?;
        Ok((
            self.tables.start,
            if self.in_registers { 0 } else { self.loose_slot.ok_or(NO_BLOCK)? },
        ))
    }

    pub fn driver_slot(&self) -> Result<u32> {
        self.driver_slot.ok_or(NO_BLOCK)
    }

    /// A value's first byte in the uniform registers.
    pub fn in_registers(&self, value: DriverValue) -> Result<u32> {
        let vector = match value {
            DriverValue::BaseInstance | DriverValue::BaseVertex | DriverValue::DrawIndex => {
                value as u32
            }
            DriverValue::SamplePositions => 0,
            _ => return Err(lacks!("texel buffers with uniform registers")),
        };
        let start = self.tables.end.saturating_add(vector * VECTOR_BYTES);
        self.admit(start.saturating_add(value.bytes())).map(|()| start)
    }

    fn admit(&self, end: u32) -> Result<()> {
        let vectors = end.div_ceil(VECTOR_BYTES);
        match self.in_registers {
            true => require(vectors <= FILE_VECTORS, limit!("uniform registers", FILE_VECTORS)),
            false => require(
                vectors <= BANK_VECTORS,
                limit!("vectors of constant tables and uniforms outside blocks", BANK_VECTORS),
            ),
        }
    }
}

const NO_BLOCK: crate::error::Failure =
    lacks!("a 17th uniform block, for constant tables or the driver's values");

/// An integer, or an array of vectors.
#[cfg_attr(not(feature = "high-level"), expect(unused_variables))]
fn member<'s>(
    name: &'s str,
    offset: u32,
    size: u32,
    is_float: bool,
    value: &'s [u8],
) -> Member<'s> {
    #[cfg(feature = "high-level")]
    let ty = match size / VECTOR_BYTES {
        0 => ValueType { scalar: Scalar::Int, rows: 1, columns: 1, elements: 0 },
        elements => {
            let scalar = if is_float { Scalar::Float } else { Scalar::Uint };
            ValueType { scalar, rows: 4, columns: 1, elements }
        }
    };
    #[cfg(not(feature = "high-level"))]
    let ty = Default::default();
    Member { name, offset, size, initial_value: value, location: None, ty }
}

/// Adds what the code reads to the shader's resources.
pub fn declare<'s>(
    shader: &mut Shader<'s>,
    reads: DriverValues,
    options: &Options,
    chip: &Chip,
    arena: Arena<'s>,
) -> Result<()> {
    if reads.0 == 0 && shader.data.is_empty() {
        return Ok(());
    }
    let places = Places::of(shader, options, chip);
    let (mut loose, mut own) = (List::new(arena), List::new(arena));
    if !places.tables.is_empty() {
        let size = places.tables.len();
        let bytes = arena.slice(size, 0)?;
        bytes[..shader.data.len()].copy_from_slice(&shader.data);
        shader.data.clear();
        loose.push(member("__constant_tables", places.tables()?.0, size as u32, true, bytes))?;
    }
    for (value, name) in DriverValue::NAMED.into_iter().filter(|it| reads.contains(it.0)) {
        let is_float = value == DriverValue::SamplePositions;
        if places.in_registers {
            // A register keeps what the last shader had there, and most draws have no bases.
            let zero: &[u8] = if is_float { &[] } else { &[0; 4] };
            loose.push(member(name, places.in_registers(value)?, value.bytes(), is_float, zero))?;
        } else {
            own.push(member(name, value.offset(options.abi), value.bytes(), is_float, &[]))?;
        }
    }
    if !loose.is_empty() {
        if places.loose.is_none() {
            let block = Resource::new(ResourceKind::PushConstants, 0, 0);
            shader.resources.push(Resource { slot: places.loose_slot.or(Some(0)), ..block })?;
        }
        let index = places.loose.unwrap_or(shader.resources.len() - 1);
        extend(&mut shader.resources[index], &loose, arena)?;
    }
    if reads.0 != 0 && !places.in_registers {
        let slot = places.driver_slot()?;
        let block = Resource::new(ResourceKind::UniformBuffer, 0, slot);
        let mut block = Resource { name: "__driver_values", slot: Some(slot), ..block };
        extend(&mut block, &own, arena)?;
        shader.resources.push(block)?;
    }
    Ok(())
}

fn extend<'s>(block: &mut Resource<'s>, added: &[Member<'s>], arena: Arena<'s>) -> Result<()> {
    let mut members = List::with_capacity(arena, block.members.len() + added.len());
    members.extend_from_slice(block.members)?;
    members.extend_from_slice(added)?;
    let end = added.iter().map(|it| it.offset.saturating_add(it.size)).fold(VECTOR_BYTES, u32::max);
    block.size = end.checked_next_multiple_of(VECTOR_BYTES).unwrap_or(end);
    (block.members, block.alignment) = (members.into_slice(), BUFFER_ALIGNMENT);
    Ok(())
}
