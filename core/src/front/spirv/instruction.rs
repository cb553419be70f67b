//! Sends each instruction inside a block to the code for its kind.

use spirv::Op;

use super::Translator;
use super::ids::{Definition, InstructionSet, Operation};
use super::words::Words;
use crate::error::{Cause, Failure, Result, unsupported};
use crate::interface::{Stage, SystemValue};
use crate::ir::{self, Type};

impl<'m> Translator<'m, '_, '_> {
    #[inline]
    pub fn instruction(&mut self, op: Op, operands: Words<'m>) -> Result<()> {
        match op {
            Op::Store => self.store_instruction(operands),
            Op::CopyMemory => self.copy_memory(operands),
            Op::ImageWrite => self.write_image(operands),
            Op::AtomicStore => self.atomic_store(operands),
            Op::ControlBarrier => self.control_barrier(operands),
            Op::MemoryBarrier => self.memory_barrier(operands),
            Op::EmitVertex => self.draft.emit_vertex(0),
            Op::EndPrimitive => self.draft.end_primitive(0),
            Op::EmitStreamVertex => {
                self.literal(operands.get(0)?).and_then(|stream| self.draft.emit_vertex(stream))
            }
            Op::EndStreamPrimitive => {
                self.literal(operands.get(0)?).and_then(|stream| self.draft.end_primitive(stream))
            }
            Op::DemoteToHelperInvocation => self.demote(),
            Op::Nop | Op::Line | Op::NoLine | Op::AssumeTrueKHR => Ok(()),
            _ => {
                // An instruction that is not known here may have no result type to complain about.
                let operation = self.operation(operands).map_err(|error| {
                    let known = op as u32 <= Op::Phi as u32;
                    if known { error } else { Failure::numbered(&Cause::Instruction, op as u32) }
                })?;
                if !self.decorations.is_precise(operation.id) {
                    return self.produce(op, operation);
                }
                let was_precise = self.draft.builder.set_precise(true);
                self.produce(op, operation)?;
                self.draft.builder.set_precise(was_precise);
                Ok(())
            }
        }
    }

    fn produce(&mut self, op: Op, operation: Operation<'m>) -> Result<()> {
        match op {
            Op::Load => self.load_instruction(operation),
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(operation),
            Op::PtrAccessChain if self.pointers.exist() => self.element_chain(operation),
            Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff if cfg!(feature = "khr-extensions") => {
                self.compare_pointers(op, operation)
            }
            _ if cfg!(feature = "khr-extensions") && within(op, Op::SDot, Op::SUDotAccSat) => {
                self.integer_dot(op, operation)
            }
            Op::Variable => self.local_variable(operation),
            Op::ArrayLength => self.array_length(operation),
            Op::Undef => self.define_zero(operation),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                match self.definition(operation.operands.get(0)?)? {
                    Definition::Set(InstructionSet::Glsl) => self.extended(operation),
                    Definition::Set(InstructionSet::Ignored) => Ok(()),
                    _ => Err(unsupported!("an extended instruction set other than GLSL.std.450")),
                }
            }

            Op::SampledImage => self.combine(operation),
            Op::Image => self.separate(operation),
            Op::ConvertUToImageNV | Op::ConvertUToSamplerNV | Op::ConvertUToSampledImageNV => {
                self.integer_to_descriptor(operation)
            }
            Op::ConvertImageToUNV | Op::ConvertSamplerToUNV | Op::ConvertSampledImageToUNV => {
                self.descriptor_to_integer(operation)
            }
            _ if within(op, Op::ImageSampleImplicitLod, Op::ImageSampleProjDrefExplicitLod) => {
                self.sample(op, operation)
            }
            Op::ImageGather | Op::ImageDrefGather => self.sample(op, operation),
            Op::ImageFetch | Op::ImageRead => self.read_image(operation),
            Op::ImageQueryLod => self.query_lod(operation),
            Op::ImageQuerySizeLod
            | Op::ImageQuerySize
            | Op::ImageQueryLevels
            | Op::ImageQuerySamples => self.query_image(op, operation),
            Op::ImageTexelPointer => self.texel_pointer(operation),

            Op::AtomicLoad => self.atomic_load(operation),
            Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT
                if cfg!(feature = "khr-extensions") =>
            {
                self.atomic(op, operation)
            }
            _ if within(op, Op::AtomicExchange, Op::AtomicXor) => self.atomic(op, operation),
            _ if within(op, Op::DPdx, Op::FwidthCoarse) => self.derivative(op, operation),
            _ if within(op, Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap)
                || cfg!(feature = "khr-extensions") && op == Op::GroupNonUniformRotateKHR =>
            {
                self.subgroup(op, Operation { operands: operation.operands.skip(1), ..operation })
            }
            Op::SubgroupBallotKHR
            | Op::SubgroupFirstInvocationKHR
            | Op::SubgroupReadInvocationKHR
            | Op::SubgroupAllKHR
            | Op::SubgroupAnyKHR
            | Op::SubgroupAllEqualKHR => self.subgroup(op, operation),

            Op::IsHelperInvocationEXT => {
                self.draft.require_stage(Stage::Fragment)?;
                let helper = self.draft.system(SystemValue::Helper)?;
                self.define_values(operation, &[helper])
            }
            Op::ReadClockKHR => self.clock(operation),
            _ => self.compute(op, operation),
        }
    }

    /// Whether the operands are those of an extended instruction that has no effect.
    pub fn is_ignored(&self, operands: Words) -> Result<bool> {
        Ok(self.definition(operands.get(2)?)? == Definition::Set(InstructionSet::Ignored))
    }

    pub fn demote(&mut self) -> Result<()> {
        self.draft.require_stage(Stage::Fragment)?;
        let always = self.draft.builder.bool(true)?;
        self.draft.builder.emit(ir::Op::Demote, &[always])?;
        Ok(())
    }

    fn clock(&mut self, operation: Operation) -> Result<()> {
        let clock = self.draft.system(SystemValue::Clock)?;
        if self.draft.types[operation.ty].scalar == Type::B64 {
            return self.define_values(operation, &[clock]);
        }
        let halves = [self.draft.builder.low(clock)?, self.draft.builder.high(clock)?];
        self.define_values(operation, &halves)
    }
}

/// Whether an opcode is in a run of related ones.
#[inline]
pub fn within(op: Op, first: Op, last: Op) -> bool {
    (first as u32..=last as u32).contains(&(op as u32))
}
