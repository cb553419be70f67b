//! What only fragment shaders do: interpolation, derivatives, discards and results in registers.

use super::integer::{SHIFT_LEFT, field};
use super::operands::logic;
use super::recent::Made;
use super::{Entry, HAS_OLDER_CHIPS, Selector};
use crate::back::nvidia::machine::{Code, Operand};
use crate::chip::Table;
use crate::chip::nvidia::{
    self as isa, ConstIndexing, FloatType, IntRound, IntType, LogicOp, MufuFunction, PixelInfo,
    QuadSource, Reg, Round, SampleAt, ShuffleMode, SwizzleOp,
};
use crate::error::{lacks, limit};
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
    pub(super) fn prepare_interpolation(&mut self) {
        self.inverse_w = [
            self.w_at(SampleAt::Default, Operand::ZERO),
            self.w_at(SampleAt::Centroid, Operand::ZERO),
        ];
    }

    /// Planes hold attributes divided by w, and the position's last one holds 1/w.
    fn w_at(&mut self, at: SampleAt, offset: Operand) -> Operand {
        let address = self.address_of(Attribute::POSITION) + 3 * size_of::<f32>() as u32;
        let plane = self.emit(
            ipa(address, isa::Interpolation::Pass, at),
            &[Operand::ZERO, Operand::ZERO, offset],
        );
        self.emit(isa::Op::Mufu { function: MufuFunction::Rcp, saturate: false }, &[plane])
    }

    pub(super) fn flat_input(&mut self, address: u32) -> Operand {
        self.emit(
            ipa(address, isa::Interpolation::Constant, SampleAt::Default),
            &[Operand::ZERO; 3],
        )
    }

    #[inline(never)]
    pub(super) fn fragment(&mut self, value: Value) -> Operand {
        let args = self.body.args(value);
        match self.body.op(value) {
            Op::Interpolate { attribute, mode, at } => {
                let address = self.address_of(attribute);
                self.interpolate(address, mode, at, args)
            }
            Op::SamplePosition(axis) => self.sample_position(axis, args[0]),
            Op::Derivative(axis, Detail::Fine) => {
                use SwizzleOp::{AMinusB, BMinusA};
                let (distance, source, lanes) = match axis {
                    Axis::X => (1, QuadSource::Horizontal, [AMinusB, BMinusA, AMinusB, BMinusA]),
                    Axis::Y => (2, QuadSource::Vertical, [AMinusB, AMinusB, BMinusA, BMinusA]),
                };
                let own = self.register(args[0]);
                if HAS_OLDER_CHIPS && self.chip.quad_swizzle {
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
                    &[own, Operand::imm(distance), Operand::imm(QUAD_BOUNDS)],
                );
                self.emit(
                    isa::Op::Fswzadd { lanes, round: Round::Nearest, ftz: true, ndv: false },
                    &[other, own],
                )
            }
            Op::Demote => {
                let condition = self.predicate(args[0]);
                self.push(Code::Kill, &[], &[condition]);
                Operand::NONE
            }
            _ => self.not_lowered(),
        }
    }

    fn interpolate(
        &mut self,
        address: u32,
        mode: Interpolation,
        at: Location,
        args: &[Value],
    ) -> Operand {
        let (at, offset, w) = match (at, args) {
            (Location::Offset, &[x, y]) => {
                let offset =
                    self.remember(Made::SampleOffset(x, y), |this| this.sample_offset(x, y));
                (
                    SampleAt::Offset,
                    offset,
                    self.remember(Made::W(offset), |this| this.w_at(SampleAt::Offset, offset)),
                )
            }
            (Location::Center, _) => (SampleAt::Default, Operand::ZERO, self.inverse_w[0]),
            // Under per-sample shading the centroid is the sample.
            _ => (SampleAt::Centroid, Operand::ZERO, self.inverse_w[1]),
        };
        match mode {
            Interpolation::Flat => self.flat_input(address),
            Interpolation::Linear => self.emit(
                ipa(address, isa::Interpolation::Pass, at),
                &[Operand::ZERO, Operand::ZERO, offset],
            ),
            Interpolation::Perspective => self
                .emit(ipa(address, isa::Interpolation::Multiply, at), &[Operand::ZERO, w, offset]),
        }
    }

    fn sample_offset(&mut self, x: Value, y: Value) -> Operand {
        let mut halves = [Operand::NONE; 2];
        for (half, value) in halves.iter_mut().zip([x, y]) {
            let mut offset = self.register(value);
            for (bound, is_floor) in
                [(Operand::float(-0.5), true), (Operand::float(7.0 / 16.0), false)]
            {
                let sources = [offset, bound, Operand::TRUE.inverted_if(is_floor)];
                offset = self.emit(isa::Op::Fmnmx { ftz: self.ftz }, &sources);
            }
            let scaled = self.product(offset, Operand::float(OFFSET_STEPS));
            let steps = self.emit(
                isa::Op::F2i {
                    to: IntType::S32,
                    from: FloatType::F32,
                    round: IntRound::Floor,
                    ftz: self.ftz,
                },
                &[scaled],
            );
            let shift = Operand::imm(((OFFSET_UNITS / OFFSET_STEPS) as u32).ilog2());
            *half = self.emit(SHIFT_LEFT, &[steps, shift]);
        }
        self.emit(isa::Op::Bfi, &[halves[1], field(16, 16), halves[0]])
    }

    /// From the second Maxwell generation on a driver places the samples, and `PIXLD.OFFSET` is not known
    /// to follow that. Like Mesa and NAK, this reads the driver's table.
    fn sample_position(&mut self, axis: Axis, sample: Value) -> Operand {
        const FLOAT_BYTES: u32 = 4;
        const ENTRY_BYTES: u32 = 2 * FLOAT_BYTES;
        let Table { offset, slots } = self.abi.sample_positions;
        if slots == 0 && self.chip.fixed_samples {
            return self.fixed_sample_position(axis, sample);
        }
        // Without multisampling any index stands for sample 0, so none may leave the table.
        let Some(bits) = slots.checked_ilog2() else { return self.not_lowered() };
        let last = (1 << bits) - 1;
        let first = offset + FLOAT_BYTES * axis as u32;
        if let Some(sample) = self.body.constant(sample) {
            return self.driver_word(first + (sample as u32 & last) * ENTRY_BYTES);
        }
        let sample = self.register(sample);
        let last = self.immediate(last);
        let entry = self.emit(logic(LogicOp::And), &[sample, last]);
        let index = self.emit(SHIFT_LEFT, &[entry, Operand::imm(ENTRY_BYTES.ilog2())]);
        self.load_constant(self.abi.driver_bank, index, first, ConstIndexing::Offset, 1)
    }

    /// Mesa's `interpolateAtSample` asks the chip too, before GM200.
    fn fixed_sample_position(&mut self, axis: Axis, sample: Value) -> Operand {
        let sample = self.register(sample);
        let offsets = self.emit(isa::Op::Pixld { info: PixelInfo::Offset, offset: 0 }, &[sample]);
        let extract = isa::Op::Bfe { signed: true, reverse: false };
        let units = self.emit(extract, &[offsets, field(16 * axis as u32, 16)]);
        let convert =
            isa::Op::I2f { to: FloatType::F32, from: IntType::S32, round: Round::Nearest };
        let units = self.emit(convert, &[units]);
        let offset = self.product(units, Operand::float(OFFSET_UNITS.recip()));
        self.sum(offset, Operand::float(0.5))
    }

    /// Four registers for each written target, then the sample mask's, which only Fermi skips if it is unused, then depth.
    pub(super) fn give_results(&mut self, first_output: Value) {
        const MASK: usize = 4 * RENDER_TARGETS;
        const DEPTH: usize = MASK + 1;
        if !self.results_are_registers() || self.failure.is_some() {
            return;
        }
        let (mut results, mut targets) = ([Operand::NONE; DEPTH + 1], 0u8);
        for inst in &self.body.insts()[first_output.index()..] {
            let Op::Output(attribute) = inst.op else { continue };
            let index = match attribute {
                Attribute::SAMPLE_MASK => MASK,
                Attribute::DEPTH => DEPTH,
                Attribute::STENCIL => {
                    self.refuse(lacks!("stencil export"));
                    return;
                }
                colour if colour.index() < MASK => {
                    targets |= 1 << (colour.index() / 4);
                    colour.index()
                }
                _ => {
                    self.refuse(limit!("render targets", RENDER_TARGETS as u32));
                    return;
                }
            };
            let word = self.word(self.body.args_of(inst)[0]);
            results[index] =
                if word.is_constant() { self.aligned_vector(&[word], 1) } else { word };
        }
        // A shader with neither colour nor depth must still claim a target.
        if self.entry != Entry::Routine && targets == 0 && results[DEPTH] == Operand::NONE {
            targets = 1;
        }
        let mut register = 0;
        while targets != 0 {
            for &word in &results[4 * targets.trailing_zeros() as usize..][..4] {
                self.give(register, word);
                register += 1;
            }
            targets &= targets - 1;
        }
        self.out.result_registers = register;
        let has_mask = results[MASK] != Operand::NONE;
        if has_mask {
            self.out.emulator_faults.insert(EmulatorFault::SampleMaskOutput);
        }
        self.give(register, results[MASK]);
        self.give(register + u8::from(has_mask || self.chip.depth_skips_mask), results[DEPTH]);
    }

    fn give(&mut self, register: u8, word: Operand) {
        if word != Operand::NONE {
            self.push(Code::Give(Reg(register)), &[], &[word]);
            self.out.result_registers = register + 1;
        }
    }
}
