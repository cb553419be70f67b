//! Fragment programs.

use alloc::vec::Vec;

use super::{Driver, packed, parameters};
use crate::chip::terascale::ExportKind;
use crate::interface::{Attribute, Interpolation, SystemValue, Usage};
use crate::reference::terascale::simulate::{POISON, Pair, Parameter, Raster, fault};
use crate::reference::world::{Device, Fragment, Location, Quad, RasterPrimitive, Trap};

const DEPTH_EXPORT: u16 = 61;

/// The points of a pixel that inputs can be evaluated at, in the order of their barycentric pairs.
#[derive(Clone, Copy, PartialEq, Eq)]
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

    fn is_used_by(self, attribute: Attribute, usage: &Usage) -> bool {
        match self {
            Self::Sample => usage.sample_inputs.contains(attribute),
            Self::Center => true,
            Self::Centroid => usage.centroid_inputs.contains(attribute),
        }
    }

    /// The one point of an input that arrives already interpolated.
    fn of(attribute: Attribute, usage: &Usage) -> Self {
        let mut points = [Self::Sample, Self::Centroid].into_iter();
        points.find(|point| point.is_used_by(attribute, usage)).unwrap_or(Self::Center)
    }
}

fn enabled_pairs(inputs: &[Parameter], usage: &Usage) -> Vec<(Interpolation, Point)> {
    let kinds = [Interpolation::Perspective, Interpolation::Linear].into_iter();
    let pairs =
        kinds.flat_map(|how| [Point::Sample, Point::Center, Point::Centroid].map(|at| (how, at)));
    let used = || inputs.iter().flat_map(|input| input.components).flatten();
    pairs
        .filter(|&(how, point)| {
            used().any(|(input, own)| own == how && point.is_used_by(input, usage))
        })
        .collect()
}

/// An input of one lane, as the rasteriser gives it.
fn input(
    primitive: &RasterPrimitive,
    quad: &Quad,
    lane: usize,
    usage: &Usage,
    at: Attribute,
) -> u32 {
    let [x, y] = primitive.locate(quad, lane % 4, Point::of(at, usage).location(quad));
    primitive.interpolate(at, usage.interpolation(at), x, y)
}

impl Driver {
    pub(super) fn run_fragments(
        &mut self,
        device: &mut Device,
        primitive: &RasterPrimitive,
        quads: &[Quad],
    ) -> Result<Vec<[Fragment; 4]>, Trap> {
        let usage = self.usage;
        let parameter = |vector: super::Vector| Parameter {
            components: vector.map(|at| at.map(|at| (at, usage.interpolation(at)))),
        };
        let mut inputs: Vec<_> =
            packed(parameters(), &usage.inputs).into_iter().map(parameter).collect();
        // GX2 has the point coordinate generated, in the register after all the others.
        let generated = inputs.pop_if(|last| {
            let mut components = last.components.iter().flatten();
            self.machine.chip.gx2 && components.any(|&(at, _)| at >= Attribute::POINT_COORD)
        });
        let outputs: Vec<_> = usage.outputs.iter().collect();
        let in_shader = self.machine.chip.is_evergreen_or_later();
        let enabled = if in_shader { enabled_pairs(&inputs, &usage) } else { Vec::new() };
        let mut fragments = Vec::with_capacity(quads.len());
        for batch in quads.chunks(self.wavefront() / 4) {
            self.wave.start(&self.machine, 4 * batch.len());
            let pair = |&(how, at): &(_, Point)| {
                Pair::new(primitive, batch, how, |quad| at.location(quad))
            };
            let pairs: Vec<_> = enabled.iter().map(pair).collect();
            let next = if in_shader {
                self.load_pairs(&pairs)
            } else {
                self.load_inputs(primitive, batch, &inputs, 0)
            };
            let next = self.load_system_values(primitive, batch, next);
            if self.load_inputs(primitive, batch, generated.as_slice(), next)
                > self.machine.limits.registers as usize
            {
                return Err(fault("the inputs need more than the declared registers").into());
            }
            self.run(
                false,
                device,
                Some(&Raster { primitive, parameters: &inputs, pairs: &pairs }),
            )?;
            if !self.wave.is_done(ExportKind::Pixel) {
                return Err(fault("the program ends before its pixel exports are done").into());
            }
            let quad = |quad: usize| {
                core::array::from_fn(|pixel| self.fragment(4 * quad + pixel, &outputs))
            };
            fragments.extend((0..batch.len()).map(quad));
        }
        Ok(fragments)
    }

    /// This and the next two return the first register that they leave free.
    fn load_pairs(&mut self, pairs: &[Pair]) -> usize {
        for (index, pair) in pairs.iter().enumerate() {
            for (lane, (_, words)) in pair.lanes.iter().enumerate() {
                self.wave.preload(index / 2, index % 2 * 2, lane, words);
            }
        }
        pairs.len().div_ceil(2)
    }

    fn load_inputs(
        &mut self,
        primitive: &RasterPrimitive,
        quads: &[Quad],
        inputs: &[Parameter],
        first: usize,
    ) -> usize {
        for (register, parameter) in (first..).zip(inputs) {
            for lane in 0..4 * quads.len() {
                let word = |(at, _)| input(primitive, &quads[lane / 4], lane, &self.usage, at);
                let words = parameter.components.map(|component| component.map_or(POISON, word));
                self.wave.preload(register, 0, lane, &words);
            }
        }
        first + inputs.len()
    }

    fn load_system_values(
        &mut self,
        primitive: &RasterPrimitive,
        quads: &[Quad],
        first: usize,
    ) -> usize {
        let usage = &self.usage;
        let position = super::vector(Attribute::POSITION, 4)
            .map(|at| at.filter(|&at| usage.inputs.contains(at)));
        let reads_mask = usage.reads(SystemValue::SampleMask);
        let present = [
            position.iter().any(Option::is_some),
            reads_mask || usage.reads(SystemValue::FrontFacing),
            reads_mask || usage.reads(SystemValue::SampleIndex),
        ];
        let facing = if primitive.front_facing { 1f32 } else { -1f32 }.to_bits();
        for lane in 0..4 * quads.len() {
            let quad = &quads[lane / 4];
            let coverage = quad.coverage[lane % 4];
            self.wave.valid &= !(u64::from(coverage == 0) << lane);
            let mut window =
                position.map(|at| at.map_or(POISON, |at| input(primitive, quad, lane, usage, at)));
            window[3] = (1.0 / f32::from_bits(window[3])).to_bits();
            let vectors =
                [window, [facing, POISON, coverage, POISON], [POISON, POISON, POISON, quad.sample]];
            let loaded = vectors.iter().zip(present).filter(|&(_, present)| present);
            for (register, (words, _)) in (first..).zip(loaded) {
                self.wave.preload(register, 0, lane, words);
            }
        }
        first + present.into_iter().filter(|&present| present).count()
    }

    fn fragment(&self, lane: usize, outputs: &[Attribute]) -> Fragment {
        let mut fragment =
            Fragment { discarded: self.wave.valid >> lane & 1 == 0, ..Fragment::default() };
        for &output in outputs {
            let (base, channel) = match output {
                Attribute::DEPTH => (DEPTH_EXPORT, 0),
                Attribute::SAMPLE_MASK => (DEPTH_EXPORT, 2),
                color => ((color.index() / 4) as u16, color.index() % 4),
            };
            if let Some(bits) = self.wave.exported(ExportKind::Pixel, base, channel, lane) {
                fragment.set(output, bits);
            }
        }
        fragment
    }
}
