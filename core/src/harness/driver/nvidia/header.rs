//! A program header, as the hardware reads it.

use alloc::vec::Vec;

use bitfield::{Bit, BitRange, bitfield};

use crate::chip::Isa;
use crate::chip::nvidia::Reg;
use crate::interface::{Attribute, Interpolation, attribute_address};
use crate::reference::nvidia::simulate::{AttributeAccess, fault};
use crate::reference::world::Cause;

bitfield! {
    struct Fields([u8]);
    u32;
    patch_words, _: 63, 56;
    threads, _: 95, 88;
    max_vertices, _: 139, 128;
    first_read_back, _: 147, 140;
    last_read_back, _: 159, 152;
    color_target, _: 579, 576, 8;
    writes_sample_mask, _: 608;
    writes_depth, _: 609;
}

/// The bits at which the maps start.
const INPUT_MAP: usize = 0x14 * 8;
const OUTPUT_MAP: usize = 0x32 * 8;
const PIXEL_GENERIC_MAP: usize = 0x18 * 8;
const PIXEL_SYSTEM_MAP: usize = 0x3a * 8;

/// Addresses in attribute space.
pub const PRIMITIVE_ID: u32 = 0x60;
const POINT_SIZE: u32 = 0x6c;
const GENERICS: u32 = 0x80;
const COLORS: u32 = 0x280;
const DISTANCES: u32 = 0x2c0;
const POINT_COORD: u32 = 0x2e0;
const FIXED_TEXTURES: u32 = 0x300;
const MAPPED_BYTES: u32 = 0x3c0;

pub struct Header {
    fields: Fields<[u8; 80]>,
    /// Kepler and later keep a register for the sample mask even when there is none.
    reserves_sample_mask: bool,
    /// What each word of a vertex's and of a patch's attribute space holds.
    spaces: [Vec<Option<Attribute>>; 2],
}

impl Default for Header {
    fn default() -> Self {
        Self { fields: Fields([0; 80]), reserves_sample_mask: false, spaces: Default::default() }
    }
}

impl Header {
    pub fn new(bytes: [u8; 80], isa: Isa) -> Self {
        let mut spaces = [(); 2].map(|()| alloc::vec![None; MAPPED_BYTES as usize / 4]);
        for attribute in (0..).map_while(Attribute::from_index) {
            if let Some(address) = attribute_address(attribute) {
                spaces[usize::from(attribute.is_per_patch())][address as usize / 4] =
                    Some(attribute);
            }
        }
        Self { fields: Fields(bytes), reserves_sample_mask: isa != Isa::Sm20, spaces }
    }

    /// The size of a patch, or how often a geometry shader runs for each primitive.
    pub fn threads(&self) -> usize {
        self.fields.threads() as usize
    }

    pub fn max_vertices(&self) -> usize {
        self.fields.max_vertices() as usize
    }

    pub fn attribute(&self, address: u32, patch: bool) -> Result<Attribute, Cause> {
        let attribute =
            self.spaces[usize::from(patch)].get(address as usize / 4).copied().flatten();
        attribute.ok_or(Cause::OutOfRange { what: "the attributes", index: address.into() })
    }

    /// Fails unless the header declares a word that a stage before the rasteriser uses.
    pub fn check(
        &self,
        AttributeAccess { address, output, patch, .. }: AttributeAccess,
    ) -> Result<(), Cause> {
        let word = address / 4;
        let declared = match (patch, output) {
            (true, true) => word < self.fields.patch_words(),
            (true, false) => true,
            (false, _) if address >= MAPPED_BYTES => false,
            (false, true) => self.fields.bit(OUTPUT_MAP + word as usize),
            (false, false) => self.fields.bit(INPUT_MAP + word as usize),
        };
        if declared {
            Ok(())
        } else {
            Err(undeclared(if output { "output" } else { "input" }, address))
        }
    }

    /// As [`check`](Self::check), for a load, which can reach only some outputs.
    pub fn check_load(&self, access: AttributeAccess) -> Result<(), Cause> {
        let read_back = self.fields.first_read_back()..=self.fields.last_read_back();
        if access.output && !access.patch && !read_back.contains(&(access.address / 4)) {
            return Err(undeclared("reading back output", access.address));
        }
        self.check(access)
    }

    /// How the rasteriser sets up a fragment shader's input.
    pub fn interpolation(&self, address: u32) -> Result<Interpolation, Cause> {
        let bit = |map: usize, first: u32| self.fields.bit(map + (address - first) as usize / 4);
        let interpolation = match address {
            PRIMITIVE_ID..POINT_SIZE => bit(INPUT_MAP, 0).then_some(Interpolation::Flat),
            POINT_SIZE..GENERICS => bit(INPUT_MAP, 0).then_some(Interpolation::Linear),
            GENERICS..COLORS => {
                let low = PIXEL_GENERIC_MAP + (address - GENERICS) as usize / 4 * 2;
                let code: u8 = self.fields.bit_range(low + 1, low);
                [
                    None,
                    Some(Interpolation::Flat),
                    Some(Interpolation::Perspective),
                    Some(Interpolation::Linear),
                ][usize::from(code)]
            }
            DISTANCES..POINT_COORD => {
                bit(PIXEL_SYSTEM_MAP, DISTANCES).then_some(Interpolation::Perspective)
            }
            POINT_COORD..FIXED_TEXTURES => {
                bit(PIXEL_SYSTEM_MAP, DISTANCES).then_some(Interpolation::Linear)
            }
            _ => None,
        };
        interpolation.ok_or_else(|| undeclared("input", address))
    }

    /// A fragment shader's outputs, and the register that each leaves in.
    pub fn results(&self) -> impl Iterator<Item = (Attribute, Reg)> {
        let targets = (0..8).map(|target| (target, self.fields.color_target(target as usize)));
        let colors = targets.filter(|&(_, mask)| mask != 0).flat_map(|(target, mask)| {
            (0..4).map(move |component| {
                Attribute::generic(target, component).filter(|_| mask.bit(component as usize))
            })
        });
        let sample_mask = self.fields.writes_sample_mask().then_some(Attribute::SAMPLE_MASK);
        let sample_mask =
            (sample_mask.is_some() || self.reserves_sample_mask).then_some(sample_mask);
        let depth = self.fields.writes_depth().then_some(Attribute::DEPTH);
        let outputs = colors.chain(sample_mask).chain([depth]);
        outputs.zip(0..).filter_map(|(output, register)| Some((output?, Reg(register))))
    }
}

fn undeclared(what: &str, address: u32) -> Cause {
    fault!("the program header does not declare {what} a[{address:#x}]")
}
