//! Sends each instruction inside a block to the code for its kind.

use super::Translator;
use super::ids::{Definition, InstructionSet, Mark};
use super::numbers::op;
use crate::error::{Failure, Result, malformed, reason, unsupported};
use crate::interface::{Stage, SystemValue};
use crate::ir::{Op, Type, Value};

const HAS_KHR: bool = cfg!(feature = "khr-extensions");

impl Translator<'_, '_, '_> {
    /// Reads the rest of a block, or up to a call.
    #[inline(never)]
    pub fn run(&mut self) -> Result<()> {
        let mut merge = None;
        loop {
            self.check()?;
            let opcode = self.advance();
            self.draft.spend(1 + self.operands.len() / 16)?;
            match opcode {
                op::Load => self.load_instruction()?,
                op::Store => self.store_instruction()?,
                op::AccessChain | op::InBoundsAccessChain => self.access_chain()?,
                op::Variable => self.local_variable()?,
                op::SelectionMerge => merge = Some(self.block(0)),
                op::Nop | op::Line | op::NoLine | op::LoopMerge | op::AssumeTrueKHR => {}
                op::FunctionCall => {
                    self.begin_result();
                    let function = self.word(0);
                    self.operands.skip(1);
                    return self.call(function);
                }
                op::Label..=op::Unreachable | op::TerminateInvocation | op::FunctionEnd => {
                    return self.end_block(opcode, merge);
                }
                op::CopyMemory
                | op::ImageWrite
                | op::AtomicStore
                | op::ControlBarrier
                | op::MemoryBarrier
                | op::EmitVertex..=op::EndStreamPrimitive
                | op::DemoteToHelperInvocation => self.perform(opcode)?,
                _ => {
                    self.begin_result();
                    let b = &mut self.draft.builder;
                    let is_precise =
                        b.is_precise() || self.marks.has(self.result.id, Mark::Precise);
                    let was_precise = b.set_precise(is_precise);
                    self.compute(opcode)?;
                    self.draft.builder.set_precise(was_precise);
                }
            }
        }
    }

    /// Those that have no result.
    #[inline(never)]
    fn perform(&mut self, opcode: u32) -> Result<()> {
        let has_stream = matches!(opcode, op::EmitStreamVertex | op::EndStreamPrimitive);
        let stream = if has_stream { self.literal(0) } else { 0 };
        match opcode {
            op::CopyMemory => self.copy_memory(),
            op::ImageWrite => self.write_image(),
            op::AtomicStore => self.atomic(opcode),
            op::ControlBarrier => self.control_barrier(),
            op::MemoryBarrier => self.memory_barrier(),
            op::EmitVertex | op::EmitStreamVertex => self.draft.emit_vertex(stream),
            op::EndPrimitive | op::EndStreamPrimitive => self.draft.end_primitive(stream),
            _ => self.demote(),
        }
    }

    /// Those whose result depends on more than their operands' values.
    #[inline(never)]
    pub fn produce(&mut self, opcode: u32) -> Result<()> {
        match opcode {
            op::ExtInst | op::ExtInstWithForwardRefsKHR => match self.definition_at(0) {
                Definition::Set(InstructionSet::Glsl) => self.extended(),
                Definition::Set(InstructionSet::Ignored) => Ok(()),
                _ => Err(unsupported!("an extended instruction set other than GLSL.std.450")),
            },
            op::Undef => self.give_zero(),
            op::ArrayLength => self.array_length(),
            op::PtrAccessChain if self.pointers.exist() => self.element_chain(),
            op::PtrEqual..=op::PtrDiff if HAS_KHR => self.compare_pointers(opcode),
            op::SDot..=op::SUDotAccSat if HAS_KHR => self.integer_dot(opcode),

            op::SampledImage => self.combine(),
            op::Image => self.separate(),
            op::ConvertUToImageNV | op::ConvertUToSamplerNV | op::ConvertUToSampledImageNV => {
                self.integer_to_descriptor()
            }
            op::ConvertImageToUNV | op::ConvertSamplerToUNV | op::ConvertSampledImageToUNV => {
                self.descriptor_to_integer()
            }
            op::ImageSampleImplicitLod..=op::ImageSampleProjDrefExplicitLod
            | op::ImageGather
            | op::ImageDrefGather
            | op::ImageQueryLod => self.sample(opcode),
            op::ImageFetch | op::ImageRead => self.read_image(),
            op::ImageQuerySizeLod
            | op::ImageQuerySize
            | op::ImageQueryLevels
            | op::ImageQuerySamples => self.query_image(opcode),
            op::ImageTexelPointer => self.texel_pointer(),

            op::AtomicLoad..=op::AtomicXor => self.atomic(opcode),
            op::AtomicFAddEXT | op::AtomicFMinEXT | op::AtomicFMaxEXT if HAS_KHR => {
                self.atomic(opcode)
            }
            op::DPdx..=op::FwidthCoarse => self.derivative(opcode),
            op::GroupNonUniformElect..=op::GroupNonUniformQuadSwap
            | op::GroupNonUniformRotateKHR
                if HAS_KHR || opcode != op::GroupNonUniformRotateKHR =>
            {
                self.operands.skip(1);
                self.subgroup(opcode)
            }
            op::SubgroupBallotKHR
            | op::SubgroupFirstInvocationKHR
            | op::SubgroupReadInvocationKHR
            | op::SubgroupAllKHR..=op::SubgroupAllEqualKHR => self.subgroup(opcode),

            op::IsHelperInvocationEXT => {
                self.draft.require_stage(Stage::Fragment)?;
                let helper = self.draft.system(SystemValue::Helper);
                self.give_one(helper)
            }
            op::ReadClockKHR => match self.draft.system(SystemValue::Clock)? {
                clock if self.result_info().scalar == Type::B64 => self.give(&[clock]),
                clock => self.give_halves(clock),
            },
            op::Phi => Err(malformed!("a phi is not at the start of its block")),
            _ => self.refuse(opcode),
        }
    }

    /// An instruction that is not known here may have had no result type to complain about.
    #[cold]
    pub fn refuse(&mut self, opcode: u32) -> Result<()> {
        self.failure = None;
        Err(Failure::numbered(reason!(Instruction), opcode))
    }

    /// Whether the extended instruction, whose result has not been taken, has no effect.
    pub fn is_ignored(&mut self) -> bool {
        matches!(self.definition_at(2), Definition::Set(InstructionSet::Ignored))
    }

    pub fn demote(&mut self) -> Result<()> {
        self.draft.require_stage(Stage::Fragment)?;
        let always = self.draft.builder.bool(true)?;
        self.draft.builder.emit(Op::Demote, &[always])?;
        Ok(())
    }

    pub fn give_halves(&mut self, whole: Value) -> Result<()> {
        let halves = [self.draft.builder.low(whole)?, self.draft.builder.high(whole)?];
        self.give(&halves)
    }
}
