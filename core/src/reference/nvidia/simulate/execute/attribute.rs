//! The inputs and outputs of the graphics stages.

use super::super::fault;
use super::super::host::AttributeAccess;
use super::super::lanes::Lanes;
use super::float::finish;
use super::operands::extend;
use super::{Execution, Result};
use crate::chip::Isa;
use crate::chip::nvidia::{
    Attributes, Interpolation, OutMode, PixelInfo, SampleAt, Src, StageBuffer,
};
use crate::reference::trace::Access;
use crate::reference::view::Space;
use crate::reference::world::Location;

/// On the chip a physical address depends on which attributes the header declares, so arithmetic on
/// one means nothing. Here it is the logical address, moved up and marked with its side.
const PHYSICAL_SHIFT: u32 = 12;

const PRIMITIVE_ID: u32 = 0x60;

fn physical_mark(output: bool) -> u32 {
    if output { 0xa5b } else { 0x5a7 }
}

fn logical_address(physical: u32, output: bool) -> Result<u32> {
    if physical % (1 << PHYSICAL_SHIFT) == physical_mark(output) {
        return Ok(physical >> PHYSICAL_SHIFT);
    }
    Err(fault!("the attribute address did not come from AL2P{}", if output { ".O" } else { "" }))
}

impl Execution<'_, '_> {
    fn attribute_addresses(
        &self,
        offset: i32,
        output: bool,
        needs_physical: bool,
    ) -> Result<Lanes> {
        let index = self.word(0, 0)?;
        if needs_physical && self.src(0) != Src::RZ {
            return self.try_each(|lane| logical_address(index[lane], output));
        }
        Ok(self.each(|lane| index[lane].wrapping_add_signed(offset)))
    }

    /// The accesses to the first word of each lane's vector.
    fn accesses(
        &self,
        attributes: Attributes,
        vertex: usize,
    ) -> Result<impl Fn(usize) -> AttributeAccess + use<>> {
        let Attributes { offset, words, output, patch } = attributes;
        let addresses =
            self.attribute_addresses(offset.into(), output, !patch && self.isa != Isa::Sm20)?;
        let alignment = 4 * u32::from(words.next_power_of_two());
        if let Some(lane) = self.lanes.into_iter().find(|&lane| addresses[lane] % alignment != 0) {
            return Err(fault!("{words} attributes cannot start at {:#x}", addresses[lane]));
        }
        let vertices = self.word(vertex, 0)?;
        Ok(move |lane| AttributeAccess {
            lane,
            address: addresses[lane],
            output,
            patch,
            vertex: vertices[lane],
        })
    }

    fn note_accesses(&mut self, access: impl Fn(usize) -> Access) {
        if self.warp.journal.is_on {
            self.lanes.into_iter().for_each(|lane| self.warp.journal.note_access(access(lane)));
        }
    }

    pub(super) fn load_attributes(&mut self, attributes: Attributes) -> Result {
        let access = self.accesses(attributes, 1)?;
        self.note_accesses(|lane| access(lane).of_words(attributes.words));
        for word in 0..attributes.words.into() {
            let values = self.try_each(|lane| self.host.pipeline.load(access(lane).word(word)))?;
            self.write(word, &values);
        }
        Ok(())
    }

    pub(super) fn store_attributes(&mut self, attributes: Attributes) -> Result {
        let access = self.accesses(Attributes { output: true, ..attributes }, 2)?;
        self.note_accesses(|lane| access(lane).of_words(attributes.words));
        let is_fragile =
            self.isa.is_maxwell() && self.host.pipeline.emits() && attributes.words > 1;
        if is_fragile && self.lanes.into_iter().any(|lane| access(lane).address == PRIMITIVE_ID) {
            return Err(fault!(
                "a geometry shader's vector store at the primitive id fails on Maxwell"
            ));
        }
        for word in 0..attributes.words.into() {
            let values = self.word(1, word)?;
            for lane in self.lanes {
                self.host.pipeline.store(access(lane).word(word), values[lane])?;
            }
        }
        Ok(())
    }

    pub(super) fn locate_attributes(
        &mut self,
        Attributes { offset, output, .. }: Attributes,
    ) -> Result {
        let addresses = self.attribute_addresses(offset.into(), output, false)?;
        self.give(|lane| {
            addresses[lane].min(u32::MAX >> PHYSICAL_SHIFT) << PHYSICAL_SHIFT
                | physical_mark(output)
        })
    }

    pub(super) fn interpolate(
        &mut self,
        offset: u16,
        mode: Interpolation,
        at: SampleAt,
        saturate: bool,
    ) -> Result {
        let addresses = self.attribute_addresses(offset.into(), false, self.isa.is_maxwell())?;
        self.note_accesses(|lane| Access::new(Space::Input, 0, lane, addresses[lane].into(), 4));
        let (multipliers, offsets) = (self.singles(1, true)?, self.word(2, 0)?);
        let values = self.try_each(|lane| {
            let location = match at {
                SampleAt::Default => Location::Center,
                SampleAt::Centroid => Location::Centroid,
                // Of each half's twelve fraction bits, only the top four count.
                SampleAt::Offset => Location::Offset(
                    [8, 24].map(|shift| extend(offsets[lane] >> shift, 4, true) as i32),
                ),
            };
            let bits = self.host.pipeline.interpolate(lane, addresses[lane], mode, location)?;
            let plane = f32::from_bits(bits);
            Ok(match mode {
                Interpolation::Constant if !saturate => bits,
                Interpolation::Constant | Interpolation::Pass => finish(plane, false, saturate),
                Interpolation::Multiply | Interpolation::ShadeModel => {
                    finish(plane * multipliers[lane], false, saturate)
                }
            })
        })?;
        self.write(0, &values);
        Ok(())
    }

    pub(super) fn find_vertex(&mut self, buffer: StageBuffer) -> Result {
        if buffer != StageBuffer::Map {
            return self.unsupported();
        }
        let indices = self.word(0, 0)?;
        let vertices = self.try_each(|lane| self.host.pipeline.vertex(indices[lane], None))?;
        self.write(0, &vertices);
        Ok(())
    }

    pub(super) fn find_own_vertex(&mut self, offset: i16) -> Result {
        let indices = self.word(0, 0)?.map(|index| index.wrapping_add_signed(offset.into()));
        let vertices =
            self.try_each(|lane| self.host.pipeline.vertex(indices[lane], Some(lane)))?;
        self.write(0, &vertices);
        Ok(())
    }

    pub(super) fn load_pixel_info(&mut self, info: PixelInfo, offset: i8) -> Result {
        let samples = self.word(0, 0)?.map(|sample| sample.wrapping_add_signed(offset.into()));
        let values = self.try_each(|lane| self.host.pipeline.pixel(lane, info, samples[lane]))?;
        self.write(0, &values);
        if info == PixelInfo::Covered {
            self.write_predicate(1, self.lanes.matching(|lane| values[lane] != 0));
        }
        Ok(())
    }

    pub(super) fn emit(&mut self, mode: OutMode) -> Result {
        let (mut handles, streams) = (self.word(0, 0)?, self.word(1, 0)?);
        for lane in self.lanes {
            handles[lane] = self.host.pipeline.emit(lane, mode, handles[lane], streams[lane])?;
        }
        self.write(0, &handles);
        Ok(())
    }
}
