//! System values, and operations across the lanes of a warp or the warps of a workgroup.

use super::integer::{SHIFT_LEFT, extract, field};
use super::operands::logic;
use super::{Selector, not_lowered};
use crate::back::nvidia::machine::{Code, Place, Source};
use crate::back::nvidia::operations::test_integer;
use crate::chip::nvidia::{
    self as isa, Attributes, BarrierMode, IntCompare, LogicOp, MemoryScope, PixelInfo, ShuffleMode,
    SpecialReg, VoteMode,
};
use crate::error::{Result, lacks};
use crate::interface::{EmulatorFault, Stage, SystemValue, system_value_address};
use crate::ir::{Op, Scope, Value, Vote};

const WARP_LANES: u32 = 32;

impl Selector<'_, '_, '_> {
    pub(super) fn system(&mut self, value: Value) -> Result<Place> {
        let args = self.body.args(value);
        match self.body.op(value) {
            Op::System(system) => self.system_value(system),
            Op::Vote(vote) => {
                let (condition, result) = (self.predicate(args[0])?, self.new_predicate()?);
                let mode = if vote == Vote::All { VoteMode::All } else { VoteMode::Any };
                self.push(Code::Op(isa::Op::Vote(mode)), &[Place::ZERO, result], &[condition])
                    .map(|()| result)
            }
            Op::Ballot => {
                let (condition, lanes) = (self.predicate(args[0])?, self.new_vector(1)?);
                self.push(
                    Code::Op(isa::Op::Vote(VoteMode::Any)),
                    &[lanes, Place::True],
                    &[condition],
                )?;
                self.vector(&[lanes, Place::ZERO])
            }
            Op::Shuffle if !self.chip.shuffles => Err(lacks!("subgroup shuffles")),
            Op::Shuffle => {
                let word = self.register(args[0])?;
                let lane = match self.body.constant(args[1]) {
                    Some(lane) => Source::imm(lane as u32 % WARP_LANES),
                    None => self.register(args[1])?,
                };
                self.emit(
                    isa::Op::Shfl(ShuffleMode::Index),
                    &[word, lane, Source::imm(WARP_LANES - 1)],
                )
            }
            // A patch's invocations share a warp, so they are in step already.
            Op::Barrier if self.stage != Stage::Compute => Ok(Place::None),
            Op::Barrier => {
                self.emit_effect(
                    isa::Op::Bar(BarrierMode::Sync),
                    &[Source::imm(0), Source::imm(0), Source::TRUE],
                )?;
                self.emit_effect(isa::Op::Membar(MemoryScope::Block), &[])
            }
            Op::Fence(Scope::Workgroup) => {
                self.emit_effect(isa::Op::Membar(MemoryScope::Block), &[])
            }
            Op::Fence(Scope::Device) => self.emit_effect(isa::Op::Membar(MemoryScope::Device), &[]),
            _ => Err(not_lowered()),
        }
    }

    fn special(&mut self, register: SpecialReg) -> Result<Place> {
        self.emit(isa::Op::S2r(register), &[])
    }

    fn pixel(&mut self, info: PixelInfo) -> Result<Place> {
        self.emit(isa::Op::Pixld { info, offset: 0 }, &[Source::ZERO])
    }

    /// The coverage is the whole pixel's, even when the shader runs for each sample.
    fn sample_mask(&mut self) -> Result<Place> {
        let coverage = self.pixel(PixelInfo::CoverageMask)?;
        if self.modes.reads_whole_coverage() {
            return Ok(coverage);
        }
        let index = self.pixel(PixelInfo::SampleIndex)?;
        let one = self.in_register(Source::imm(1))?;
        let mut shaded = self.emit(SHIFT_LEFT, &[one, index.into()])?;
        if !self.modes.per_sample {
            // All of them, until a fix-up turns this round.
            let sources = [shaded.into(), Source::imm(u32::MAX), Source::TRUE.inverted()];
            shaded = self.emit(isa::Op::Sel, &sources)?;
        }
        self.emit(logic(LogicOp::And), &[coverage.into(), shaded.into()])
    }

    fn is_not_zero(&mut self, word: Place) -> Result<Place> {
        self.emit_test(test_integer(IntCompare::Ne), &[word.into(), Source::ZERO, Source::TRUE])
    }

    fn system_value(&mut self, value: SystemValue) -> Result<Place> {
        use SystemValue::*;
        let address = || system_value_address(value).ok_or_else(not_lowered);
        let word_at = |address: u32, output| Attributes {
            offset: address as i16,
            words: 1,
            output,
            patch: false,
        };
        match value {
            VertexIndex | InstanceId | PrimitiveId => {
                self.read_attributes(word_at(address()?, false), Place::ZERO)
            }
            TessCoordU | TessCoordV => {
                let lane = self.special(SpecialReg::LANE_ID)?;
                self.read_attributes(word_at(address()?, true), lane)
            }
            BaseVertex => self.driver_word(self.abi.base_vertex),
            BaseInstance => self.driver_word(self.abi.base_instance),
            DrawIndex => self.driver_word(self.abi.draw_index),
            WorkgroupCountX => self.driver_word(self.abi.workgroup_count),
            WorkgroupCountY => self.driver_word(self.abi.workgroup_count.saturating_add(4)),
            WorkgroupCountZ => self.driver_word(self.abi.workgroup_count.saturating_add(8)),
            InvocationId => self.special(SpecialReg::INVOCATION_ID),
            PatchVertices => {
                // Emulators give 0 for the register that Mesa reads.
                let (register, position) = match self.chip.emulated {
                    true => (SpecialReg::INVOCATION_INFO, 16),
                    false => (SpecialReg::PRIM_TYPE, 8),
                };
                let word = self.special(register)?;
                self.emit(extract(false), &[word.into(), field(position, 8)])
            }
            FrontFacing => self.flat_input(address()?).and_then(|word| self.is_not_zero(word)),
            Helper => self.special(SpecialReg::THREAD_KILL).and_then(|word| self.is_not_zero(word)),
            SampleIndex => {
                self.out.emulator_faults.insert(EmulatorFault::SampleIndex);
                self.pixel(PixelInfo::SampleIndex)
            }
            SampleMask => self.sample_mask(),
            LocalIdX => self.special(SpecialReg::TID_X),
            LocalIdY => self.special(SpecialReg::TID_Y),
            LocalIdZ => self.special(SpecialReg::TID_Z),
            WorkgroupIdX => self.special(SpecialReg::CTAID_X),
            WorkgroupIdY => self.special(SpecialReg::CTAID_Y),
            WorkgroupIdZ => self.special(SpecialReg::CTAID_Z),
            Lane => self.special(SpecialReg::LANE_ID),
            SubgroupSize => Ok(Place::Imm(WARP_LANES)),
            Clock => {
                // Older chips and emulators have only the slower read.
                let read = if self.chip.emulated || !self.chip.fast_clock {
                    isa::Op::S2r
                } else {
                    isa::Op::Cs2r
                };
                let words = [
                    self.emit(read(SpecialReg::CLOCK_LO), &[])?,
                    self.emit(read(SpecialReg::CLOCK_HI), &[])?,
                ];
                self.vector(&words)
            }
        }
    }
}
