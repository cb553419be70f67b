//! Fragment programs.

use alloc::vec::Vec;

use super::{Driver, words};
use crate::chip::terascale::ExportKind;
use crate::interface::{Attribute, Interpolation};
use crate::reference::terascale::simulate::{Pair, Parameter, Raster, fault};
use crate::reference::world::{Cause, Device, Fragment, Location, Quad, RasterPrimitive, Trap};
use crate::state::{Semantic, UsedVector};

const DEPTH_EXPORT: u16 = 61;
const STENCIL_CHANNEL: usize = 1;
const SAMPLE_MASK_CHANNEL: usize = 2;
const SAMPLE_INDEX_CHANNEL: usize = 3;

/// The points of a pixel that inputs can be evaluated at, in the order of their barycentric pairs.
#[derive(Clone, Copy)]
enum Point {
    Sample,
    Center,
    Centroid,
}

impl Point {
    fn location(self, quad: &Quad) -> Location {
        match self {
            Self::Sample => Location::Sample(quad.sample),
            Self::Center => Location::Center,
            Self::Centroid => Location::Centroid,
        }
    }

    /// The one point of an input that arrives already interpolated.
    fn of(input: &UsedVector) -> Self {
        match input {
            UsedVector { sample: true, .. } => Self::Sample,
            UsedVector { centroid: true, .. } => Self::Centroid,
            _ => Self::Center,
        }
    }
}

fn enabled_pairs(enabled: u8) -> impl Iterator<Item = (Interpolation, Point)> {
    let kinds = [Interpolation::Perspective, Interpolation::Linear].into_iter();
    let pairs =
        kinds.flat_map(|how| [Point::Sample, Point::Center, Point::Centroid].map(|at| (how, at)));
    pairs.zip(0..).filter(move |(_, bit)| enabled >> bit & 1 != 0).map(|(pair, _)| pair)
}

/// What the hardware puts in the channels of an input's register, for one pixel of a quad.
fn register_words(
    input: &UsedVector,
    primitive: &RasterPrimitive,
    quad: &Quad,
    pixel: usize,
    per_sample: bool,
) -> [Option<u32>; 4] {
    let alone = |channel, word| core::array::from_fn(|at| (at == channel).then_some(word));
    match input.semantic {
        Semantic::FrontFacing => {
            alone(0, if primitive.front_facing { 1f32 } else { -1f32 }.to_bits())
        }
        Semantic::SampleMask => {
            alone(SAMPLE_MASK_CHANNEL, primitive.whole_coverage(quad.coverage[pixel], per_sample))
        }
        Semantic::SampleIndex => alone(SAMPLE_INDEX_CHANNEL, quad.sample),
        semantic => {
            let [x, y] = primitive.locate(quad, pixel, Point::of(input).location(quad));
            let how = input.interpolation.unwrap_or(Interpolation::Flat);
            let mut words =
                input.attributes().map(|at| Some(primitive.interpolate(at?, how, x, y)));
            if semantic == Semantic::Position {
                words[3] = words[3].map(|reciprocal| (1.0 / f32::from_bits(reciprocal)).to_bits());
            }
            words
        }
    }
}

impl Driver {
    pub(super) fn run_fragments(
        &mut self,
        device: &mut Device,
        primitive: &RasterPrimitive,
        quads: &[Quad],
    ) -> Result<Vec<[Fragment; 4]>, Trap> {
        let parameters = self.parameters();
        let mut fragments = Vec::with_capacity(quads.len());
        for batch in quads.chunks(self.wavefront() / 4) {
            self.wave.start(&self.machine, 4 * batch.len());
            let pair =
                |(how, at): (_, Point)| Pair::new(primitive, batch, how, |quad| at.location(quad));
            let pairs: Vec<_> = enabled_pairs(self.settings.barycentric_pairs).map(pair).collect();
            self.load_inputs(primitive, batch, &pairs)?;
            let covered = self.wave.valid;
            self.run(
                false,
                device,
                Some(&Raster { primitive, parameters: &parameters, pairs: &pairs }),
            )?;
            if self.wave.valid != covered && !self.state.discards {
                return Err(fault("a pixel is killed, but the state does not enable that").into());
            }
            self.check_pixel_exports()?;
            let quad = |quad: usize| core::array::from_fn(|pixel| self.fragment(4 * quad + pixel));
            fragments.extend((0..batch.len()).map(quad));
        }
        Ok(fragments)
    }

    fn parameters(&self) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        for input in &self.inputs {
            let Some(number) = input.parameter.map(|number| number as usize) else { continue };
            parameters
                .resize(parameters.len().max(number + 1), Parameter { components: [None; 4] });
            parameters[number].components =
                input.attributes().map(|at| at.zip(input.interpolation));
        }
        parameters
    }

    fn load_inputs(
        &mut self,
        primitive: &RasterPrimitive,
        quads: &[Quad],
        pairs: &[Pair],
    ) -> Result<(), Cause> {
        let ends = self.inputs.iter().filter_map(|input| Some(input.register? as usize + 1));
        if ends.fold(pairs.len().div_ceil(2), usize::max) > self.machine.limits.registers as usize {
            return Err(fault("the inputs need more than the declared registers"));
        }
        for lane in 0..4 * quads.len() {
            let (quad, pixel) = (&quads[lane / 4], lane % 4);
            self.wave.valid &= !(u64::from(quad.coverage[pixel] == 0) << lane);
            for (index, pair) in pairs.iter().enumerate() {
                self.wave.preload(index / 2, index % 2 * 2, lane, &pair.lanes[lane].1);
            }
            for input in &self.inputs {
                let Some(register) = input.register else { continue };
                for (channel, word) in
                    register_words(input, primitive, quad, pixel, self.state.per_sample)
                        .iter()
                        .enumerate()
                {
                    self.wave.preload(register as usize, channel, lane, word.as_slice());
                }
            }
        }
        Ok(())
    }

    fn check_pixel_exports(&self) -> Result<(), Cause> {
        if !self.wave.is_done(ExportKind::Pixel) {
            return Err(fault("the program ends before its pixel exports are done"));
        }
        let (colours, mask) = (self.settings.color_exports, self.settings.color_mask);
        let bases = || self.wave.exports.keys().map(|&(_, base)| base);
        if bases().filter(|&base| base != DEPTH_EXPORT).max().map_or(0, |last| u32::from(last) + 1)
            != colours
        {
            return Err(fault(format_args!(
                "the colour exports are not the {colours} that the state gives"
            )));
        }
        if (0..colours).any(|target| mask.unbounded_shr(4 * target) & 0xf == 0) {
            return Err(fault("the colour mask has a gap, which can hang the chip"));
        }
        if bases().any(|base| base == DEPTH_EXPORT)
            != (self.state.writes_depth
                || self.state.writes_sample_mask
                || self.state.writes_stencil)
        {
            return Err(fault("the depth export is not as the state gives it"));
        }
        Ok(())
    }

    fn fragment(&self, lane: usize) -> Fragment {
        let mut fragment =
            Fragment { discarded: self.wave.valid >> lane & 1 == 0, ..Fragment::default() };
        for (base, component, output) in words(&self.outputs, |it| it.export) {
            let (channel, is_enabled) = match output {
                Attribute::DEPTH => (0, self.state.writes_depth),
                Attribute::STENCIL => (STENCIL_CHANNEL, self.state.writes_stencil),
                Attribute::SAMPLE_MASK => (SAMPLE_MASK_CHANNEL, self.state.writes_sample_mask),
                _ => (
                    component,
                    self.settings.color_mask.unbounded_shr((4 * base + component) as u32) & 1 != 0,
                ),
            };
            let bits = self.wave.exported(ExportKind::Pixel, base as u16, channel, lane);
            if let Some(bits) = bits.filter(|_| is_enabled) {
                fragment.set(output, bits);
            }
        }
        fragment
    }
}
