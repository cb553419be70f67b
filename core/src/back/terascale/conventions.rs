//! Where the driver puts things: the numbers of `docs/terascale-conventions.md`.

use crate::chip::capabilities::terascale::Chip;

/// R124 to R127 are the clause temporaries.
pub const REGISTERS: u8 = 124;
pub const CLAUSE_TEMPORARIES: u8 = 4;

pub const DRIVER_BANK: u32 = 15;
pub const SAMPLERS: u32 = 18;
pub const TARGETS: u32 = 8;
pub const TARGET_RESOURCE: u8 = 168;
pub const RETURN_RESOURCE: u8 = 160;

/// Bytes into the driver's bank.
pub const SAMPLE_POSITIONS: u32 = 0x40;
pub const PATCH_LAYOUT: u32 = 0x140;
pub const TEXTURE_SIZES: u32 = 0x200;
pub const IMAGE_SIZES: u32 = 0x500;
/// For each texture slot, four masks of its channels and then the alpha that it lacks.
pub const BUFFER_CHANNELS: u32 = 0x600;
pub const BUFFER_CHANNELS_BYTES: u32 = 32;

/// The words from [`PATCH_LAYOUT`] on. All but the last are Mesa's.
#[derive(Clone, Copy)]
pub enum PatchValue {
    InputPatchBytes,
    InputVertexBytes,
    InputVertices,
    OutputVertices,
    OutputPatchBytes,
    OutputVertexBytes,
    FirstOutput,
    FirstLevel,
    InstancePatches = 12,
    /// 2³² over that.
    InstanceReciprocal,
    FactorBytes,
}

/// The resource numbers that differ on the Wii U.
pub struct Resources {
    pub uniform: u8,
    pub data: u8,
    pub ring: u8,
    pub texture: u8,
}

impl Resources {
    pub fn of(chip: &Chip) -> Self {
        match chip.is_latte() {
            true => Self { uniform: 0x80, data: 0x90, ring: 0x9f, texture: 0 },
            false => Self { uniform: 0, data: 16, ring: 17, texture: 18 },
        }
    }
}
