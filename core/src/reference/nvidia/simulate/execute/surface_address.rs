//! Images before Maxwell, whose texels are reached through global addresses.
//!
//! An image is tiled. A GOB is 64 bytes by 8 rows, and a block is a power of two of GOBs in each
//! direction. Kepler's three address operations split coordinates at those edges and join the parts.
//! Their bit fields are as Mesa's NAK compiler found them by testing the hardware.

use bitfield::{BitRange, bitfield};

use super::super::fault;
use super::super::warp::POISON;
use super::operands::extend;
use super::surface::scattered;
use super::{Execution, Result};
use crate::chip::nvidia::{
    IntType, Size, Space, Surface, SurfaceAccess, SurfaceClamp, SurfaceData, SurfaceDim,
    SurfaceLayout,
};
use crate::reference::trace::Access;
use crate::reference::view;
use crate::reference::world::joined;

bitfield! {
    /// What the driver says about one axis.
    struct Limits(u32);
    last, _: 19, 0;
    is_pitch, _: 21;
    log2_block_texels, _: 25, 22;
    log2_texel_bytes, _: 28, 26;
    log2_block_gobs, _: 31, 29;
}

bitfield! {
    /// What `SUCLAMP` makes of a coordinate.
    #[derive(Clone, Copy)]
    struct Clamped(u32);
    _, set_block: 15, 0;
    /// The low bits of the coordinate, in bytes for x.
    fine, set_fine: 23, 16;
    /// In a tiled image log2 of a block's GOBs, and otherwise of a texel's bytes.
    scale, set_scale: 29, 27;
    is_pitch, set_pitch: 30;
    is_outside, set_outside: 31;
}

bitfield! {
    /// What `SUBFM` makes of three of those.
    struct Merged(u32);
    byte, set_byte: 8, 0;
    is_pitch, set_pitch: 11;
    /// As `Clamped::scale`, for all axes together.
    scale, set_scale: 15, 12;
    gob, set_gob: 26, 16;
}

/// The address operations count in units of this many bits of address.
const UNIT_BITS: u32 = 8;

fn split(coordinate: u32, limits: &Limits, is_pitch: bool, is_outside: bool) -> u32 {
    let mut clamped = Clamped(if is_pitch { coordinate } else { 0 });
    if is_pitch {
        clamped.set_scale(limits.log2_texel_bytes());
    } else {
        clamped.set_block(coordinate >> limits.log2_block_texels());
        clamped.set_fine(coordinate << limits.log2_texel_bytes());
        clamped.set_scale(limits.log2_block_gobs());
    }
    clamped.set_pitch(is_pitch);
    clamped.set_outside(is_outside);
    clamped.0
}

/// The place of a byte in its GOB, whose rows are interleaved in runs of 16 bytes.
pub fn byte_in_gob(x: u32, y: u32) -> u32 {
    x & 0xf | (y & 3) << 4 | (x & 0x10) << 2 | (y & 4) << 5 | (x & 0x20) << 3
}

fn merge([x, y, z]: [Clamped; 3], three_d: bool) -> u32 {
    let mut merged = Merged(0);
    if x.is_pitch() || y.is_pitch() {
        merged.set_pitch(true);
        merged.set_byte(z.0 << x.scale() & 0xff);
        merged.set_scale(x.scale());
        return merged.0;
    }
    let axes = [
        (x.fine() >> 6, x.scale() & 1),
        (y.fine() >> 3, y.scale()),
        (z.fine(), if three_d { z.scale() } else { 0 }),
    ];
    merged.set_byte(byte_in_gob(x.fine(), y.fine()));
    merged.set_scale(axes.iter().map(|&(_, bits)| bits).sum());
    merged.set_gob(
        axes.iter().rfold(0, |gob, &(place, bits)| gob << bits | place & !(u32::MAX << bits)),
    );
    merged.0
}

/// How far into the image a texel is, in units.
fn distance(offset: u32, merged: &Merged) -> u32 {
    if merged.is_pitch() {
        return (u64::from(offset) << merged.scale() >> UNIT_BITS).bit_range(23, 0);
    }
    let gob = offset << merged.scale() | merged.gob();
    (gob << 1 | merged.byte() >> UNIT_BITS).bit_range(26, 0)
}

impl Execution<'_, '_> {
    pub(super) fn suclamp(
        &mut self,
        layout: SurfaceLayout,
        log2_bytes: u8,
        two_d: bool,
        signed: bool,
        offset: i8,
    ) -> Result {
        let (coordinates, limits) = (self.bits(0)?, self.bits(1)?);
        let results = self.each(|lane| {
            let limits = Limits(limits[lane]);
            let is_pitch = layout == SurfaceLayout::Pitch
                || layout == SurfaceLayout::Described && limits.is_pitch();
            let is_plain = is_pitch && !two_d;
            let last = if is_plain { limits.0 } else { limits.last() } & u32::MAX << log2_bytes;
            let coordinate = extend(coordinates[lane], 32, signed) + i64::from(offset);
            let clamped = coordinate.clamp(0, last.into());
            let is_outside = clamped != coordinate;
            (
                if is_plain {
                    clamped as u32
                } else {
                    split(clamped as u32, &limits, is_pitch, is_outside)
                },
                is_outside,
            )
        });
        self.write_predicate(1, self.lanes.matching(|lane| results[lane].1));
        self.give(|lane| results[lane].0)
    }

    pub(super) fn subfm(&mut self, three_d: bool) -> Result {
        let axes = [self.bits(0)?, self.bits(1)?, self.bits(2)?];
        let of = |lane: usize| axes.each_ref().map(|axis| Clamped(axis[lane]));
        let count = if three_d { 3 } else { 2 };
        self.write_predicate(
            1,
            self.lanes.matching(|lane| of(lane)[..count].iter().any(Clamped::is_outside)),
        );
        self.give(|lane| merge(of(lane), three_d))
    }

    pub(super) fn sueau(&mut self) -> Result {
        let (offset, merged, base) = (self.bits(0)?, self.bits(1)?, self.bits(2)?);
        self.give(|lane| base[lane].wrapping_add(distance(offset[lane], &Merged(merged[lane]))))
    }

    fn load_texel(&mut self, lane: usize, address: Option<u64>, data: SurfaceData) -> Result {
        let SurfaceData::Raw(size) = data else { return self.unsupported() };
        let value = address
            .map(|address| self.read_memory(Space::Global, lane, address, size))
            .transpose()?;
        self.write_loaded(lane, size, value.unwrap_or(0));
        Ok(())
    }

    fn store_texel(
        &mut self,
        lane: usize,
        address: Option<u64>,
        data: SurfaceData,
        format: Option<u32>,
    ) -> Result {
        let (Some(address), words) = (address, self.vector(1, lane)) else { return Ok(()) };
        match data {
            SurfaceData::Raw(size) => {
                self.write_memory(Space::Global, lane, address, size, joined(words))
            }
            SurfaceData::Formatted(mask) => {
                let at = Access::new(view::Space::Global, 0, lane, address, 4 * mask.count_ones());
                self.warp.journal.note_access(at);
                self.host.resources.write_texel(address, format, scattered(words, mask))
            }
        }
    }

    /// What Kepler's access reaches, unless it is outside its image.
    fn computed_address(
        &self,
        access: SurfaceAccess,
        outside: usize,
        lane: usize,
    ) -> Result<Option<u64>> {
        if self.predicate(outside).contains(lane) {
            return self.outside_image(access.clamp);
        }
        let [low, high, ..] = self.vector(0, lane);
        let bits = if matches!(access.ty, IntType::U8 | IntType::S8) { UNIT_BITS } else { 32 };
        Ok(Some((u64::from(high) << UNIT_BITS).wrapping_add_signed(extend(
            low,
            bits,
            access.ty.is_signed(),
        ))))
    }

    fn outside_image(&self, clamp: SurfaceClamp) -> Result<Option<u64>> {
        match clamp {
            SurfaceClamp::Ignore => Ok(None),
            SurfaceClamp::Trap => Err(fault!("the texel is outside its image")),
            SurfaceClamp::Nearest => self.unsupported(),
        }
    }

    pub(super) fn load_computed(&mut self, access: SurfaceAccess) -> Result {
        for lane in self.lanes {
            self.load_texel(lane, self.computed_address(access, 2, lane)?, access.data)?;
        }
        Ok(())
    }

    pub(super) fn store_computed(&mut self, access: SurfaceAccess) -> Result {
        let formats = self.bits(2)?;
        for lane in self.writers() {
            self.store_texel(
                lane,
                self.computed_address(access, 3, lane)?,
                access.data,
                Some(formats[lane]),
            )?;
        }
        Ok(())
    }

    /// What Fermi's access reaches, unless it is outside its image.
    fn unit_address(
        &self,
        surface: Surface,
        data: SurfaceData,
        unit: usize,
        lane: usize,
    ) -> Result<Option<u64>> {
        let [x, y, z, _] = self.vector(0, lane);
        let (y, z) = match surface.dim {
            SurfaceDim::D1 | SurfaceDim::Buffer => (0, 0),
            SurfaceDim::D2 => (y, 0),
            SurfaceDim::Array2D => (y, z),
            SurfaceDim::Array1D | SurfaceDim::D3 => return self.unsupported(),
        };
        let in_texels = matches!(data, SurfaceData::Formatted(_));
        match self.host.resources.texel_address(self.word(unit, 0)?[lane], [x, y], in_texels)? {
            Some(address) => Ok(Some(address.wrapping_add(u64::from(z) << UNIT_BITS))),
            None => self.outside_image(surface.clamp),
        }
    }

    pub(super) fn load_from_unit(&mut self, surface: Surface, data: SurfaceData) -> Result {
        for lane in self.lanes {
            self.load_texel(lane, self.unit_address(surface, data, 1, lane)?, data)?;
        }
        Ok(())
    }

    pub(super) fn store_to_unit(&mut self, surface: Surface, data: SurfaceData) -> Result {
        for lane in self.writers() {
            self.store_texel(lane, self.unit_address(surface, data, 2, lane)?, data, None)?;
        }
        Ok(())
    }

    pub(super) fn sulea(&mut self, surface: Surface, size: Size) -> Result {
        let mut addresses = self.each(|_| None);
        for lane in self.lanes {
            addresses[lane] = self.unit_address(surface, SurfaceData::Raw(size), 1, lane)?;
        }
        self.write_pair(&addresses.map(|address| address.unwrap_or(POISON.into())));
        self.write_predicate(1, self.lanes.matching(|lane| addresses[lane].is_none()));
        Ok(())
    }
}
