//! Inputs and outputs, and what each stage does at its start and its end.

use super::integer::{XMAD, extract, field};
use super::recent::Made;
use super::{Entry, HAS_OLDER_CHIPS, Selector};
use crate::back::nvidia::machine::{Code, Operand};
use crate::back::nvidia::operations::IADD;
use crate::chip::nvidia::{self as isa, Attributes, OutMode, Reg, Size, SpecialReg, StageBuffer};
use crate::error::lacks;
use crate::interface::{Attribute, Stage, attribute_address};
use crate::ir::{Effect, Op, Value};
use crate::storage::{Arena, Full, List, compact_sort};

/// A geometry shader's position in its output. The hardware wants the last one here at `EXIT`.
const OUTPUT_HANDLE: Operand = Operand::fixed(Reg(0));

impl Selector<'_, '_, '_> {
    pub(super) fn address_of(&mut self, attribute: Attribute) -> u32 {
        // The driver sends edge flags with the vertices, and a fragment's results leave in registers.
        self.or_refuse(
            attribute_address(attribute).ok_or(lacks!("edge flags as a shader's output")),
        )
    }

    pub(super) fn prologue(&mut self) {
        if self.entry == Entry::Routine {
            return self.take_parameters();
        }
        match self.stage {
            Stage::Fragment => return self.prepare_interpolation(),
            Stage::Vertex | Stage::Compute => return,
            Stage::Geometry => {
                (self.out.reserved, self.out.result_registers) = (1, 1);
                self.copy(OUTPUT_HANDLE, Operand::ZERO);
            }
            _ => {}
        }
        if !self.chip.vertices_by_warp {
            return;
        }
        // The primitive's number in the warp, times its count of vertices.
        let info = self.emit(isa::Op::S2r(SpecialReg::INVOCATION_INFO), &[]);
        let primitive = self.emit(extract(false), &[info, field(0, 8)]);
        let vertices = self.emit(extract(false), &[info, field(16, 8)]);
        self.first_vertex = self.emit(XMAD, &[primitive, vertices, Operand::ZERO]);
    }

    /// A routine overwrites the register that a geometry shader keeps its output handle in.
    pub(super) fn save_output_handle(&mut self) -> Option<Operand> {
        if self.stage != Stage::Geometry {
            return None;
        }
        let saved = self.new_word();
        self.copy(saved, OUTPUT_HANDLE);
        Some(saved)
    }

    pub(super) fn restore_output_handle(&mut self, saved: Option<Operand>) {
        if let Some(saved) = saved {
            self.copy(OUTPUT_HANDLE, saved);
        }
    }

    fn take_parameters(&mut self) {
        for value in self.body.values() {
            if let Op::Input(parameter) = self.body.op(value) {
                self.places[value] = self.new_word();
                self.push(Code::Take(Reg(parameter.index() as u8)), &[self.places[value]], &[]);
            }
        }
    }

    #[inline(never)]
    pub(super) fn attribute(&mut self, value: Value) -> Operand {
        let op = self.body.op(value);
        match op {
            // These leave in registers, once the code has ended.
            Op::Output(_) if self.results_are_registers() => Operand::NONE,
            Op::Output(_) => self.store_with_neighbours(value),
            Op::Input(attribute) if self.stage == Stage::Fragment => {
                // A header can only say that a distance is read, and it is then interpolated.
                if attribute.distance().is_some() {
                    return self.refuse(lacks!("flat clip or cull distances"));
                }
                let address = self.address_of(attribute);
                self.flat_input(address)
            }
            Op::Emit(stream) | Op::EndPrimitive(stream) => {
                let mode = if matches!(op, Op::Emit(_)) { OutMode::Emit } else { OutMode::Cut };
                let sources = [OUTPUT_HANDLE, self.literal(stream.into())];
                match self.out.insts.last_mut() {
                    Some(last)
                        if mode == OutMode::Cut
                            && matches!(last.code, Code::Op(isa::Op::Out(OutMode::Emit)))
                            && last.src[..2] == sources =>
                    {
                        last.code = Code::Op(isa::Op::Out(OutMode::EmitThenCut));
                    }
                    _ => self.push(Code::Op(isa::Op::Out(mode)), &[OUTPUT_HANDLE], &sources),
                }
                Operand::NONE
            }
            _ => self.load_with_neighbours(value, 4),
        }
    }

    /// A vertex's outputs in the order that their vectors are complete, each with the value that it can follow.
    pub(super) fn early_outputs<'f>(
        &self,
        first_output: Value,
        scratch: Arena<'f>,
    ) -> Result<&'f [(Value, Value)], Full> {
        let body = self.body;
        let tail = &body.insts()[first_output.index()..];
        // An earlier store of the same word must stay earlier.
        if !matches!(self.stage, Stage::Vertex | Stage::TessEvaluation)
            || tail.iter().any(|inst| inst.effect == Effect::Control)
        {
            return Ok(&[]);
        }
        // What follows the last region and its phis.
        let settled = body.regions().iter().map(|region| region.end).max();
        let settled = settled.map_or(Value::new(0), |end| body.phis(end).end);
        let mut complete = [Value::new(0); Attribute::COUNT / 4];
        let mut order = List::new(scratch);
        for (index, inst) in (first_output.index()..).zip(tail) {
            let Op::Output(attribute) = inst.op else { continue };
            let mut after = body.args_of(inst)[0];
            // Only the end of a whole region, with its phis, is a place that every lane passes once.
            if after < settled
                && let Some(region) =
                    body.regions().iter().rfind(|it| it.parent.is_none() && it.head < after)
                && after < body.phis(region.end).end
            {
                after = region.end;
            }
            let vector = attribute.index() / 4;
            complete[vector] = complete[vector].max(after);
            order.push((Value::new(vector), Value::new(index)))?;
        }
        // Until here each has held the number of its vector.
        order.iter_mut().for_each(|(after, _)| *after = complete[after.index()]);
        compact_sort(&mut order);
        Ok(order.into_slice())
    }

    pub(super) fn store_early(&mut self, output: Value) {
        if self.failure.is_none() {
            self.store_with_neighbours(output);
        }
        self.places[output] = Operand::ZERO;
    }

    pub(super) fn results_are_registers(&self) -> bool {
        self.entry == Entry::Routine || self.stage == Stage::Fragment
    }

    pub(super) fn load_attributes(&mut self, op: Op, vertex: Value, words: usize) -> Operand {
        let (Op::Input(attribute) | Op::ReadOutput(attribute)) = op else {
            return self.not_lowered();
        };
        let (output, patch) = (matches!(op, Op::ReadOutput(_)), attribute.is_per_patch());
        let vertex = match self.stage {
            _ if patch => Operand::ZERO,
            Stage::Vertex => Operand::ZERO,
            _ => self.remember(Made::Vertex { vertex, output }, |this| match output {
                true => this.output_vertex(vertex),
                false => this.input_vertex(vertex),
            }),
        };
        let offset = self.address_of(attribute) as i16;
        self.read_attributes(Attributes { offset, words: words as u8, output, patch }, vertex)
    }

    pub(super) fn read_attributes(&mut self, attributes: Attributes, vertex: Operand) -> Operand {
        self.emit_wide(isa::Op::Ald(attributes), attributes.words.into(), &[Operand::ZERO, vertex])
    }

    fn input_vertex(&mut self, vertex: Value) -> Operand {
        if HAS_OLDER_CHIPS && !self.chip.vertices_by_warp {
            let (index, offset) =
                match self.body.constant(vertex).and_then(|vertex| u8::try_from(vertex).ok()) {
                    Some(vertex) => (Operand::ZERO, vertex.into()),
                    None => (self.register(vertex), 0),
                };
            return self.emit(isa::Op::Vild { offset }, &[index]);
        }
        let mut index = self.first_vertex;
        if self.body.constant(vertex) != Some(0) {
            let vertex = self.short_integer(vertex);
            index = self.emit(IADD, &[index, vertex]);
        }
        self.emit(
            isa::Op::Isberd {
                buffer: StageBuffer::Map,
                output: false,
                skew: false,
                size: Size::U8,
            },
            &[index],
        )
    }

    /// A patch's invocations are neighbouring lanes.
    fn output_vertex(&mut self, vertex: Value) -> Operand {
        let lane = self.emit(isa::Op::S2r(SpecialReg::LANE_ID), &[]);
        let invocation = self.emit(isa::Op::S2r(SpecialReg::INVOCATION_ID), &[]);
        let first = self.emit(IADD, &[lane, invocation.negated()]);
        let vertex = self.short_integer(vertex);
        self.emit(IADD, &[first, vertex])
    }

    /// A geometry shader's wide store of the primitive id and the layer fails on Maxwell.
    pub(super) fn widest_output(&self, line: Op) -> usize {
        if self.stage == Stage::Geometry && matches!(line, Op::Output(Attribute::PRIMITIVE_ID)) {
            1
        } else {
            4
        }
    }

    pub(super) fn store_attributes(
        &mut self,
        first: Attribute,
        data: Operand,
        words: usize,
    ) -> Operand {
        let attributes = Attributes {
            offset: self.address_of(first) as i16,
            words: words as u8,
            output: false,
            patch: first.is_per_patch(),
        };
        let vertex = if self.stage == Stage::Geometry { OUTPUT_HANDLE } else { Operand::ZERO };
        self.emit_effect(isa::Op::Ast(attributes), &[Operand::ZERO, data, vertex])
    }
}
