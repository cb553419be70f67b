//! System values, and operations across the lanes of a warp or the warps of a workgroup.

use super::integer::{SHIFT_LEFT, extract, field};
use super::operands::logic;
use super::{NOT_LOWERED, Selector};
use crate::back::nvidia::machine::{Code, Operand};
use crate::back::nvidia::operations::test_integer;
use crate::chip::nvidia::{
    self as isa, Attributes, BarrierMode, IntCompare, LogicOp, MemoryScope, PixelInfo, ShuffleMode,
    SpecialReg, VoteMode,
};
use crate::error::lacks;
use crate::interface::{EmulatorFault, Stage, SystemValue, system_value_address};
use crate::ir::{Op, Scope, Value, Vote};

const WARP_LANES: u32 = 32;

impl Selector<'_, '_, '_> {
    #[inline(never)]
    pub(super) fn system(&mut self, value: Value) -> Operand {
        let args = self.body.args(value);
        match self.body.op(value) {
            Op::System(system) => self.system_value(system),
            Op::Vote(vote) => {
                let (condition, result) = (self.predicate(args[0]), self.new_predicate());
                let mode = if vote == Vote::All { VoteMode::All } else { VoteMode::Any };
                self.push(Code::Op(isa::Op::Vote(mode)), &[Operand::ZERO, result], &[condition]);
                result
            }
            Op::Ballot => {
                let (condition, lanes) = (self.predicate(args[0]), self.new_word());
                self.push(
                    Code::Op(isa::Op::Vote(VoteMode::Any)),
                    &[lanes, Operand::TRUE],
                    &[condition],
                );
                self.vector(&[lanes, Operand::ZERO])
            }
            Op::Shuffle if !self.chip.shuffles => self.refuse(lacks!("subgroup shuffles")),
            Op::Shuffle => {
                let word = self.register(args[0]);
                let lane = match self.body.constant(args[1]) {
                    Some(lane) => Operand::imm(lane as u32 % WARP_LANES),
                    None => self.register(args[1]),
                };
                self.emit(
                    isa::Op::Shfl(ShuffleMode::Index),
                    &[word, lane, Operand::imm(WARP_LANES - 1)],
                )
            }
            // A patch's invocations share a warp, so they are in step already.
            Op::Barrier if self.stage != Stage::Compute => Operand::NONE,
            Op::Barrier => {
                self.emit_effect(
                    isa::Op::Bar(BarrierMode::Sync),
                    &[Operand::imm(0), Operand::imm(0), Operand::TRUE],
                );
                self.emit_effect(isa::Op::Membar(MemoryScope::Block), &[])
            }
            Op::Fence(Scope::Workgroup) => {
                self.emit_effect(isa::Op::Membar(MemoryScope::Block), &[])
            }
            Op::Fence(Scope::Device) => self.emit_effect(isa::Op::Membar(MemoryScope::Device), &[]),
            _ => self.not_lowered(),
        }
    }

    fn special(&mut self, register: SpecialReg) -> Operand {
        self.emit(isa::Op::S2r(register), &[])
    }

    fn pixel(&mut self, info: PixelInfo) -> Operand {
        self.emit(isa::Op::Pixld { info, offset: 0 }, &[Operand::ZERO])
    }

    /// The coverage is the whole pixel's, even when the shader runs for each sample.
    fn sample_mask(&mut self) -> Operand {
        let coverage = self.pixel(PixelInfo::CoverageMask);
        if self.modes.reads_whole_coverage() {
            return coverage;
        }
        let index = self.pixel(PixelInfo::SampleIndex);
        let one = self.in_register(Operand::imm(1));
        let mut shaded = self.emit(SHIFT_LEFT, &[one, index]);
        if !self.modes.per_sample {
            // All of them, until a fix-up turns this round.
            let sources = [shaded, Operand::imm(u32::MAX), Operand::TRUE.inverted()];
            shaded = self.emit(isa::Op::Sel, &sources);
        }
        self.emit(logic(LogicOp::And), &[coverage, shaded])
    }

    fn is_not_zero(&mut self, word: Operand) -> Operand {
        self.emit_test(test_integer(IntCompare::Ne), &[word, Operand::ZERO, Operand::TRUE])
    }

    fn system_value(&mut self, value: SystemValue) -> Operand {
        use SystemValue::*;
        let address =
            |this: &mut Self| this.or_refuse(system_value_address(value).ok_or(NOT_LOWERED));
        let word_at = |address: u32, output| Attributes {
            offset: address as i16,
            words: 1,
            output,
            patch: false,
        };
        match value {
            VertexIndex | InstanceId | PrimitiveId => {
                let word = word_at(address(self), false);
                self.read_attributes(word, Operand::ZERO)
            }
            TessCoordU | TessCoordV => {
                let lane = self.special(SpecialReg::LANE_ID);
                let word = word_at(address(self), true);
                self.read_attributes(word, lane)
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
                let word = self.special(register);
                self.emit(extract(false), &[word, field(position, 8)])
            }
            FrontFacing => {
                let address = address(self);
                let word = self.flat_input(address);
                self.is_not_zero(word)
            }
            Helper => {
                let word = self.special(SpecialReg::THREAD_KILL);
                self.is_not_zero(word)
            }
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
            SubgroupSize => Operand::imm(WARP_LANES),
            Clock => {
                // Older chips and emulators have only the slower read.
                let read = if self.chip.emulated || !self.chip.fast_clock {
                    isa::Op::S2r
                } else {
                    isa::Op::Cs2r
                };
                let words = [
                    self.emit(read(SpecialReg::CLOCK_LO), &[]),
                    self.emit(read(SpecialReg::CLOCK_HI), &[]),
                ];
                self.vector(&words)
            }
        }
    }
}
