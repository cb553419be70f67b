//! The opcodes that sum products, mix lanes, or act on the invocation.

use super::Translator;
use super::opcodes::{File, Opcode};
use super::tokens::{Head, Instruction};
use crate::error::{Result, malformed, require};
use crate::front::shared::math::{basic, multiply_add};
use crate::front::shared::operands::Kind::{Float, Integer};
use crate::front::shared::system::{self, Sampling};
use crate::interface::Stage;
use crate::ir::{Axis, Built, Detail, Folding, Number, Op, Scope, Sign, Value};

/// `eval_snapped` takes a signed number of sixteenths of a pixel.
const SNAP_BITS: u32 = 4;

impl Translator<'_, '_, '_> {
    pub fn special(&mut self, instruction: &Instruction) -> Result<bool> {
        use Opcode::*;
        match instruction.opcode {
            Mad => self.multiply_add(instruction),
            Dp2 => self.dot(instruction, 2),
            Dp3 => self.dot(instruction, 3),
            Dp4 => self.dot(instruction, 4),
            DerivX => self.derivative(instruction, Axis::X, self.request.derivative),
            DerivY => self.derivative(instruction, Axis::Y, self.request.derivative),
            DerivXCoarse => self.derivative(instruction, Axis::X, Detail::Coarse),
            DerivYCoarse => self.derivative(instruction, Axis::Y, Detail::Coarse),
            DerivXFine => self.derivative(instruction, Axis::X, Detail::Fine),
            DerivYFine => self.derivative(instruction, Axis::Y, Detail::Fine),
            EvalCentroid | EvalSampleIndex | EvalSnapped => self.evaluate(instruction),
            Emit | Cut | EmitThenCut => self.emit_or_cut(instruction.opcode, 0),
            EmitStream | CutStream | EmitThenCutStream => {
                let [stream] = instruction.operands()?;
                self.emit_or_cut(
                    instruction.opcode,
                    system::stream(stream.number_in(File::Stream)?)?,
                )
            }
            Sync => self.synchronize(instruction.head),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    /// Direct3D lets even a precise one be fused or not, if that is the same everywhere. So it is whichever
    /// the chip has as one instruction, unless the source itself has asked for precision.
    fn multiply_add(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, x, y, z] = instruction.operands()?;
        let fuses =
            self.request.options.target.isa.is_nvidia() || instruction.head.precise_channels() != 0;
        self.write_each(instruction, &destination, |this, channel| {
            let (x, y) = (this.read(&x, channel, Float)?, this.read(&y, channel, Float)?);
            let (z, b) = (this.read(&z, channel, Float)?, &mut this.builder);
            Ok(if fuses { b.ffma(x, y, z) } else { multiply_add(b, x, y, z) }?)
        })
    }

    /// The same holds here, and no later pass would fuse a precise one.
    fn dot(&mut self, instruction: &Instruction, count: usize) -> Result<()> {
        let [destination, x, y] = instruction.operands()?;
        let (x, y) = (self.read_vector(&x, count, Float)?, self.read_vector(&y, count, Float)?);
        let (request, b) = (self.request, &mut self.builder);
        let sum = if b.is_precise()
            && request.folding == Folding::Inexact
            && request.options.target.isa.is_nvidia()
        {
            let first = b.fmul(x[0], y[0])?;
            (1..count).try_fold(first, |sum, index| b.ffma(x[index], y[index], sum))?
        } else {
            basic::dot(b, &x, &y)?
        };
        self.write_all(instruction, &destination, sum)
    }

    fn derivative(&mut self, instruction: &Instruction, axis: Axis, detail: Detail) -> Result<()> {
        let [destination, source] = instruction.operands()?;
        self.write_each(instruction, &destination, |this, channel| {
            let value = this.read(&source, channel, Float)?;
            this.emit(Op::Derivative(axis, detail), &[value])
        })
    }

    fn snapped(&mut self, word: Value) -> Built {
        let b = &mut self.builder;
        let (offset, width) = (b.u32(0)?, b.u32(SNAP_BITS)?);
        let steps = b.emit(Op::BitExtract(Sign::Signed), &[word, offset, width])?;
        let steps = b.convert(Number::S32, Number::F32, steps)?;
        b.with_float(Op::FMul, steps, 1.0 / f64::from(1 << SNAP_BITS))
    }

    fn evaluate(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, input] = instruction.operands()?;
        let is_input = input.file == File::Input && self.is_stage(Stage::Fragment);
        require(is_input, malformed!("only a pixel shader's input can be interpolated"))?;
        let mut sampling = Sampling::Centroid;
        if instruction.opcode != Opcode::EvalCentroid {
            let [_, _, place] = instruction.operands()?;
            let first = self.read(&place, 0, Integer)?;
            sampling = if instruction.opcode == Opcode::EvalSnapped {
                let second = self.read(&place, 1, Integer)?;
                Sampling::Offset([self.snapped(first)?, self.snapped(second)?])
            } else {
                Sampling::at_sample(&mut self.builder, first)?
            };
        }
        self.write_each(instruction, &destination, |this, position| {
            let value = this.read_varying(&input, input.channel(position), Some(sampling))?;
            this.modified(&input, value, Float)
        })
    }

    fn emit_or_cut(&mut self, opcode: Opcode, stream: u8) -> Result<()> {
        if !matches!(opcode, Opcode::Cut | Opcode::CutStream) {
            self.store_outputs(stream)?;
            self.emit(Op::Emit(stream), &[])?;
        }
        if !matches!(opcode, Opcode::Emit | Opcode::EmitStream) {
            self.emit(Op::EndPrimitive(stream), &[])?;
        }
        Ok(())
    }

    /// Waiting orders the group's shared memory anyway.
    fn synchronize(&mut self, flags: Head) -> Result<()> {
        if flags.orders_globally() {
            self.emit(Op::Fence(Scope::Device), &[])?;
        } else if flags.orders_in_group() || flags.orders_shared() && !flags.waits_for_group() {
            self.emit(Op::Fence(Scope::Workgroup), &[])?;
        }
        if flags.waits_for_group() {
            require(
                self.is_stage(Stage::Compute),
                malformed!("only a compute shader has a group to wait for"),
            )?;
            self.emit(Op::Barrier, &[])?;
        }
        Ok(())
    }
}
