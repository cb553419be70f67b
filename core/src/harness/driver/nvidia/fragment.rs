//! The fragment stage.

use alloc::vec::Vec;
use core::array::from_fn;

use super::Driver;
use super::header::Header;
use crate::chip::nvidia::{self, PixelInfo, SpecialReg};
use crate::interface::Interpolation;
use crate::reference::nvidia::simulate::{Mask, Pipeline, WARP_SIZE, fault};
use crate::reference::world::{
    Cause, Device, Fragment, Location, Quad, RasterPrimitive, Trap, sample_offset,
};

const FRONT_FACING: u32 = 0x3fc;

struct Pixels<'a> {
    header: &'a Header,
    primitive: &'a RasterPrimitive,
    quads: &'a [Quad],
    per_sample: bool,
}

/// An offset in the form that `IPA.OFFSET` takes.
fn packed(sixteenths: [i32; 2]) -> u32 {
    let [x, y] = sixteenths.map(|offset| u32::from((offset << 8) as u16));
    y << 16 | x
}

impl Pixels<'_> {
    fn locate(&self, lane: usize, at: Location) -> [f32; 2] {
        let quad = &self.quads[lane / 4];
        // An invocation for one sample covers only that sample.
        let at = if self.per_sample && at == Location::Centroid {
            Location::Sample(quad.sample)
        } else {
            at
        };
        self.primitive.locate(quad, lane % 4, at)
    }
}

impl Pipeline for Pixels<'_> {
    fn has_quads(&self) -> bool {
        true
    }

    fn special(&self, _lane: usize, register: SpecialReg) -> Option<u32> {
        (register == SpecialReg::Y_DIRECTION).then_some(1f32.to_bits())
    }

    fn interpolate(
        &self,
        lane: usize,
        address: u32,
        mode: nvidia::Interpolation,
        at: Location,
    ) -> Result<u32, Cause> {
        let is_constant = mode == nvidia::Interpolation::Constant;
        if address == FRONT_FACING && is_constant {
            return Ok(Mask::all_if(self.primitive.front_facing).0);
        }
        let (how, attribute) =
            (self.header.interpolation(address)?, self.header.attribute(address, false)?);
        if how == Interpolation::Flat {
            return Ok(self.primitive.provoking.get(attribute));
        }
        if is_constant {
            return Err(fault!(
                "IPA.CONSTANT reads a[{address:#x}], which the header does not make flat"
            ));
        }
        let [x, y] = self.locate(lane, at);
        Ok(self.primitive.plane(attribute, how == Interpolation::Perspective, x, y).to_bits())
    }

    fn pixel(&self, lane: usize, info: PixelInfo, sample: u32) -> Result<u32, Cause> {
        let quad = &self.quads[lane / 4];
        let coverage = self.primitive.whole_coverage(quad.coverage[lane % 4], self.per_sample);
        Ok(match info {
            PixelInfo::SampleCount => self.primitive.samples,
            PixelInfo::CoverageMask => coverage,
            PixelInfo::Covered => coverage.unbounded_shr(sample) & 1,
            PixelInfo::SampleIndex => quad.sample,
            PixelInfo::Offset => packed(sample_offset(self.primitive.samples, sample)),
            PixelInfo::CentroidOffset => {
                let [centroid, center] =
                    [Location::Centroid, Location::Center].map(|at| self.locate(lane, at));
                packed(from_fn(|axis| ((centroid[axis] - center[axis]) * 16.0) as i32))
            }
        })
    }
}

impl Driver {
    pub(super) fn run_fragments(
        &mut self,
        device: &mut Device,
        primitive: &RasterPrimitive,
        quads: &[Quad],
    ) -> Result<Vec<[Fragment; 4]>, Trap> {
        self.processor.tables.describe_samples(primitive.samples);
        let outputs: Vec<_> =
            self.header.results().filter(|&(it, _)| self.outputs.contains(it)).collect();
        let mut results = Vec::with_capacity(quads.len());
        for quads in quads.chunks(WARP_SIZE / 4) {
            let lanes = Mask::first(4 * quads.len());
            let helpers = lanes.matching(|lane| quads[lane / 4].coverage[lane % 4] == 0);
            let pipeline =
                &mut Pixels { header: &self.header, primitive, quads, per_sample: self.per_sample };
            self.processor.run(device, pipeline, lanes, helpers)?;
            let warp = &self.processor.warp;
            let fragment = |lane| {
                let mut fragment =
                    Fragment { discarded: warp.helpers().contains(lane), ..Fragment::default() };
                if !fragment.discarded {
                    for &(output, register) in &outputs {
                        fragment.set(output, warp.register(register, lane));
                    }
                }
                fragment
            };
            results
                .extend((0..quads.len()).map(|quad| from_fn(|pixel| fragment(4 * quad + pixel))));
        }
        Ok(results)
    }
}
