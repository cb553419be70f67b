//! What only fragment shaders do: interpolation, derivatives, discards and results in registers.

use super::attributes::address_of;
use super::float::{FADD, FMUL};
use super::integer::{SHIFT_LEFT, field};
use super::operands::{Made, logic};
use super::{Entry, Selector, not_lowered};
use crate::back::nvidia::machine::{Code, Place, Source};
use crate::chip::Table;
use crate::chip::nvidia::{
    self as isa, ConstIndexing, FloatType, IntRound, IntType, LogicOp, MufuFunction, PixelInfo,
    QuadSource, Reg, Round, SampleAt, ShuffleMode, SwizzleOp,
};
use crate::error::{Result, lacks, limit};
use crate::interface::{Attribute, EmulatorFault, Interpolation};
use crate::ir::{Axis, Detail, Location, Op, Value};

const RENDER_TARGETS: usize = 8;
/// A sample offset is in 4096ths of a pixel, of which the hardware uses sixteenths.
const OFFSET_UNITS: f32 = 4096.0;
const OFFSET_STEPS: f32 = 16.0;
/// Keeps a shuffle inside its quad.
const QUAD_BOUNDS: u32 = 0x1c03;

const fn ipa(address: u32, mode: isa::Interpolation, at: SampleAt) -> isa::Op {
    isa::Op::Ipa { offset: address as u16, mode, at, saturate: false }
}

impl Selector<'_, '_, '_> {
    pub(super) fn prepare_interpolation(&mut self) -> Result<()> {
        self.inverse_w = [
            self.w_at(SampleAt::Default, Place::ZERO)?,
            self.w_at(SampleAt::Centroid, Place::ZERO)?,
        ];
        Ok(())
    }

    /// Planes hold attributes divided by w, and the position's last one holds 1/w.
    fn w_at(&mut self, at: SampleAt, offset: Place) -> Result<Place> {
        let address = address_of(Attribute::POSITION)? + 3 * size_of::<f32>() as u32;
        let plane = self.emit(
            ipa(address, isa::Interpolation::Pass, at),
            &[Source::ZERO, Source::ZERO, offset.into()],
        )?;
        self.emit(isa::Op::Mufu { function: MufuFunction::Rcp, saturate: false }, &[plane.into()])
    }

    pub(super) fn flat_input(&mut self, address: u32) -> Result<Place> {
        self.emit(ipa(address, isa::Interpolation::Constant, SampleAt::Default), &[Source::ZERO; 3])
    }

    pub(super) fn fragment(&mut self, value: Value) -> Result<Place> {
        let args = self.body.args(value);
        match self.body.op(value) {
            Op::Interpolate { attribute, mode, at } => {
                self.interpolate(address_of(attribute)?, mode, at, args)
            }
            Op::SamplePosition(axis) => self.sample_position(axis, args[0]),
            Op::Derivative(axis, Detail::Fine) => {
                use SwizzleOp::{AMinusB, BMinusA};
                let (distance, source, lanes) = match axis {
                    Axis::X => (1, QuadSource::Horizontal, [AMinusB, BMinusA, AMinusB, BMinusA]),
                    Axis::Y => (2, QuadSource::Vertical, [AMinusB, AMinusB, BMinusA, BMinusA]),
                };
                let own = self.register(args[0])?;
                if self.chip.quad_swizzle {
                    return self.emit(
                        isa::Op::Fswz {
                            source,
                            lanes,
                            round: Round::Nearest,
                            ftz: true,
                            // Without it a game raised a divergence error under Mesa.
                            ndv: true,
                        },
                        &[own, own],
                    );
                }
                let other = self.emit(
                    isa::Op::Shfl(ShuffleMode::Butterfly),
                    &[own, Source::imm(distance), Source::imm(QUAD_BOUNDS)],
                )?;
                self.emit(
                    isa::Op::Fswzadd { lanes, round: Round::Nearest, ftz: true, ndv: false },
                    &[other.into(), own],
                )
            }
            Op::Demote => {
                let condition = self.predicate(args[0])?;
                self.push(Code::Kill, &[], &[condition]).map(|()| Place::None)
            }
            _ => Err(not_lowered()),
        }
    }

    fn interpolate(
        &mut self,
        address: u32,
        mode: Interpolation,
        at: Location,
        args: &[Value],
    ) -> Result<Place> {
        let (at, offset, w) = match (at, args) {
            (Location::Offset, &[x, y]) => {
                let offset =
                    self.remember(Made::SampleOffset(x, y), |this| this.sample_offset(x, y))?;
                (
                    SampleAt::Offset,
                    offset,
                    self.remember(Made::W(offset), |this| this.w_at(SampleAt::Offset, offset))?,
                )
            }
            (Location::Center, _) => (SampleAt::Default, Place::ZERO, self.inverse_w[0]),
            // Under per-sample shading the centroid is the sample.
            _ => (SampleAt::Centroid, Place::ZERO, self.inverse_w[1]),
        };
        match mode {
            Interpolation::Flat => self.flat_input(address),
            Interpolation::Linear => self.emit(
                ipa(address, isa::Interpolation::Pass, at),
                &[Source::ZERO, Source::ZERO, offset.into()],
            ),
            Interpolation::Perspective => self.emit(
                ipa(address, isa::Interpolation::Multiply, at),
                &[Source::ZERO, w.into(), offset.into()],
            ),
        }
    }

    fn sample_offset(&mut self, x: Value, y: Value) -> Result<Place> {
        let mut halves = [Source::NONE; 2];
        for (half, value) in halves.iter_mut().zip([x, y]) {
            let mut offset = self.register(value)?;
            for (bound, is_floor) in [(-0.5f32, true), (7.0 / 16.0, false)] {
                let sources = [
                    offset,
                    Source::imm(bound.to_bits()),
                    Source { not: is_floor, ..Source::TRUE },
                ];
                offset = self.emit(isa::Op::Fmnmx { ftz: false }, &sources)?.into();
            }
            let scaled = self.emit(FMUL, &[offset, Source::imm(OFFSET_STEPS.to_bits())])?;
            let steps = self.emit(
                isa::Op::F2i {
                    to: IntType::S32,
                    from: FloatType::F32,
                    round: IntRound::Floor,
                    ftz: false,
                },
                &[scaled.into()],
            )?;
            let shift = Source::imm(((OFFSET_UNITS / OFFSET_STEPS) as u32).ilog2());
            *half = self.emit(SHIFT_LEFT, &[steps.into(), shift])?.into();
        }
        self.emit(isa::Op::Bfi, &[halves[1], field(16, 16), halves[0]])
    }

    /// From the second Maxwell generation on a driver places the samples, and `PIXLD.OFFSET` is not known
    /// to follow that. Like Mesa and NAK, this reads the driver's table.
    fn sample_position(&mut self, axis: Axis, sample: Value) -> Result<Place> {
        const FLOAT_BYTES: u32 = 4;
        const ENTRY_BYTES: u32 = 2 * FLOAT_BYTES;
        let Table { offset, slots } = self.abi.sample_positions;
        if slots == 0 && self.chip.fixed_samples {
            return self.fixed_sample_position(axis, sample);
        }
        // Without multisampling any index stands for sample 0, so none may leave the table.
        let last = (1 << slots.checked_ilog2().ok_or_else(not_lowered)?) - 1;
        let first = offset + FLOAT_BYTES * axis as u32;
        if let Some(sample) = self.body.constant(sample) {
            return self.driver_word(first + (sample as u32 & last) * ENTRY_BYTES);
        }
        let sample = self.register(sample)?;
        let entry = self.emit(logic(LogicOp::And), &[sample, Source::imm(last)])?;
        let index = self.emit(SHIFT_LEFT, &[entry.into(), Source::imm(ENTRY_BYTES.ilog2())])?;
        self.load_constant(self.abi.driver_bank, index.into(), first, ConstIndexing::Offset, 1)
    }

    /// Mesa's `interpolateAtSample` asks the chip too, before GM200.
    fn fixed_sample_position(&mut self, axis: Axis, sample: Value) -> Result<Place> {
        let sample = self.register(sample)?;
        let offsets =
            self.emit(isa::Op::Pixld { info: PixelInfo::Offset, offset: 0 }, &[sample])?;
        let extract = isa::Op::Bfe { signed: true, reverse: false };
        let units = self.emit(extract, &[offsets.into(), field(16 * axis as u32, 16)])?;
        let convert =
            isa::Op::I2f { to: FloatType::F32, from: IntType::S32, round: Round::Nearest };
        let units = self.emit(convert, &[units.into()])?;
        let offset =
            self.emit(FMUL, &[units.into(), Source::imm(OFFSET_UNITS.recip().to_bits())])?;
        self.emit(FADD, &[offset.into(), Source::imm(0.5f32.to_bits())])
    }

    /// Four registers for each written target, then the sample mask's, which only Fermi skips if it is unused, then depth.
    pub(super) fn give_results(&mut self) -> Result<()> {
        const MASK: usize = 4 * RENDER_TARGETS;
        if !self.results_are_registers() {
            return Ok(());
        }
        let mut results = [None; MASK + 2];
        for value in self.body.values() {
            let Op::Output(attribute) = self.body.op(value) else { continue };
            let index = match attribute {
                Attribute::SAMPLE_MASK => MASK,
                Attribute::DEPTH => MASK + 1,
                Attribute::STENCIL => return Err(lacks!("stencil export")),
                colour if colour.index() < MASK => colour.index(),
                _ => return Err(limit!("render targets", RENDER_TARGETS as u32)),
            };
            let word = self.half(self.body.args(value)[0], 0)?;
            results[index] = Some(if matches!(word, Place::Const { .. }) {
                self.aligned_vector(&[word], 1)?
            } else {
                word
            });
        }
        if results[MASK].is_some() {
            self.out.emulator_faults.insert(EmulatorFault::SampleMaskOutput);
        }
        let (colours, mut others) = results.split_at(MASK);
        let written = colours.chunks(4).filter(|target| target.iter().any(Option::is_some));
        // A shader with neither colour nor depth must still claim a target.
        let claims_blank =
            self.entry != Entry::Routine && written.clone().next().is_none() && others[1].is_none();
        if !self.chip.depth_skips_mask && others[0].is_none() {
            others = &others[1..];
        }
        let first = if claims_blank { 4 } else { 0 };
        self.out.result_registers = first + 4 * written.clone().count() as u8;
        for (register, word) in (first..).zip(written.flatten().chain(others)) {
            if let Some(word) = *word {
                self.push(Code::Give(Reg(register)), &[], &[word.into()])?;
                self.out.result_registers = self.out.result_registers.max(register + 1);
            }
        }
        Ok(())
    }
}
