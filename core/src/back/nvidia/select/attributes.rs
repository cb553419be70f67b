//! Inputs and outputs, and what each stage does at its start and its end.

use super::integer::{XMAD, extract, field};
use super::operands::{IADD, Made, immediate};
use super::{Entry, Selector, not_lowered};
use crate::back::nvidia::machine::{Code, Place, Source};
use crate::chip::nvidia::{self as isa, Attributes, OutMode, Reg, Size, SpecialReg, StageBuffer};
use crate::error::{Result, lacks, require};
use crate::interface::{Attribute, Stage, attribute_address};
use crate::ir::{Effect, Op, Value};
use crate::storage::{Arena, List, compact_sort};

/// A geometry shader's position in its output. The hardware wants the last one here at `EXIT`.
const OUTPUT_HANDLE: Place = Place::Fixed(Reg(0));

pub fn address_of(attribute: Attribute) -> Result<u32> {
    // The driver sends edge flags with the vertices, and a fragment's results leave in registers.
    attribute_address(attribute).ok_or(lacks!("edge flags as a shader's output"))
}

impl Selector<'_, '_, '_> {
    pub(super) fn prologue(&mut self) -> Result<()> {
        if self.entry == Entry::Routine {
            return self.take_parameters();
        }
        match self.stage {
            Stage::Fragment => return self.prepare_interpolation(),
            Stage::Vertex | Stage::Compute => return Ok(()),
            Stage::Geometry => {
                (self.out.reserved, self.out.result_registers) = (1, 1);
                self.push(Code::Copy, &[OUTPUT_HANDLE], &[Source::ZERO])?;
            }
            _ => {}
        }
        if !self.chip.vertices_by_warp {
            return Ok(());
        }
        // The primitive's number in the warp, times its count of vertices.
        let info = Source::new(self.emit(isa::Op::S2r(SpecialReg::INVOCATION_INFO), &[])?);
        let primitive = self.emit(extract(false), &[info, field(0, 8)])?;
        let vertices = self.emit(extract(false), &[info, field(16, 8)])?;
        self.first_vertex = self.emit(XMAD, &[primitive.into(), vertices.into(), Source::ZERO])?;
        Ok(())
    }

    /// A routine overwrites the register that a geometry shader keeps its output handle in.
    pub(super) fn save_output_handle(&mut self) -> Result<Option<Place>> {
        if self.stage != Stage::Geometry {
            return Ok(None);
        }
        let saved = self.new_vector(1)?;
        self.push(Code::Copy, &[saved], &[OUTPUT_HANDLE.into()]).map(|()| Some(saved))
    }

    pub(super) fn restore_output_handle(&mut self, saved: Option<Place>) -> Result<()> {
        saved.map_or(Ok(()), |saved| self.push(Code::Copy, &[OUTPUT_HANDLE], &[saved.into()]))
    }

    fn take_parameters(&mut self) -> Result<()> {
        for value in self.body.values() {
            if let Op::Input(parameter) = self.body.op(value) {
                self.places[value] = self.new_vector(1)?;
                self.push(Code::Take(Reg(parameter.index() as u8)), &[self.places[value]], &[])?;
            }
        }
        Ok(())
    }

    pub(super) fn attribute(&mut self, value: Value) -> Result<Place> {
        let (op, args) = (self.body.op(value), self.body.args(value));
        match op {
            // These leave in registers, once the code has ended.
            Op::Output(_) if self.results_are_registers() => Ok(Place::None),
            Op::Output(_) => {
                self.half(args[0], 0).and_then(|data| self.store_with_neighbours(value, data))
            }
            Op::Input(attribute) if self.stage == Stage::Fragment => {
                // A header can only say that a distance is read, and it is then interpolated.
                require(attribute.distance().is_none(), lacks!("flat clip or cull distances"))?;
                self.flat_input(address_of(attribute)?)
            }
            Op::Emit(stream) | Op::EndPrimitive(stream) => {
                let mode = if op == Op::Emit(stream) { OutMode::Emit } else { OutMode::Cut };
                let sources = [OUTPUT_HANDLE.into(), immediate(stream.into()).into()];
                match self.out.insts.last_mut() {
                    Some(last)
                        if mode == OutMode::Cut
                            && last.code == Code::Op(isa::Op::Out(OutMode::Emit))
                            && last.src[..2] == sources =>
                    {
                        last.code = Code::Op(isa::Op::Out(OutMode::EmitThenCut));
                    }
                    _ => self.push(Code::Op(isa::Op::Out(mode)), &[OUTPUT_HANDLE], &sources)?,
                }
                Ok(Place::None)
            }
            _ => self.load_with_neighbours(value, 4, |this, op, words| {
                this.load_attributes(op, args[0], words)
            }),
        }
    }

    /// A vertex's outputs in the order that their vectors are complete, each with the value that it can follow.
    pub(super) fn early_outputs<'f>(&self, scratch: Arena<'f>) -> Result<&'f [(Value, Value)]> {
        let body = self.body;
        let outputs =
            body.values().rev().take_while(|&value| body.op(value).effect() != Effect::Control);
        let outputs = outputs.filter_map(|value| {
            if let Op::Output(attribute) = body.op(value) { Some((value, attribute)) } else { None }
        });
        if !matches!(self.stage, Stage::Vertex | Stage::TessEvaluation) {
            return Ok(&[]);
        }
        // An earlier store of the same word must stay earlier.
        let first_store = body.values().find(|&value| matches!(body.op(value), Op::Output(_)));
        if first_store != outputs.clone().last().map(|(value, _)| value) {
            return Ok(&[]);
        }
        let complete = scratch.slice(Attribute::COUNT / 4, Value::new(0))?;
        for (output, attribute) in outputs.clone() {
            let mut after = body.args(output)[0];
            // Only the end of a whole region, with its phis, is a place that every lane passes once.
            let outermost = body.regions().iter().filter(|region| region.parent.is_none());
            if let Some(region) = outermost
                .take_while(|region| region.head < after)
                .last()
                .filter(|region| after < body.phis(region.end).end)
            {
                after = region.end;
            }
            complete[attribute.index() / 4] = complete[attribute.index() / 4].max(after);
        }
        let mut order = List::new(scratch);
        for (output, attribute) in outputs {
            order.push((complete[attribute.index() / 4], output))?;
        }
        compact_sort(&mut order);
        Ok(order.into_slice())
    }

    pub(super) fn store_early(&mut self, output: Value) -> Result<()> {
        self.attribute(output)?;
        self.places[output] = Place::ZERO;
        Ok(())
    }

    pub(super) fn results_are_registers(&self) -> bool {
        self.entry == Entry::Routine || self.stage == Stage::Fragment
    }

    fn load_attributes(&mut self, op: Op, vertex: Value, words: usize) -> Result<Place> {
        let (Op::Input(attribute) | Op::ReadOutput(attribute)) = op else {
            return Err(not_lowered());
        };
        let (output, patch) = (op == Op::ReadOutput(attribute), attribute.is_per_patch());
        let vertex = match self.stage {
            _ if patch => Place::ZERO,
            Stage::Vertex => Place::ZERO,
            _ => self.remember(Made::Vertex { vertex, output }, |this| match output {
                true => this.output_vertex(vertex),
                false => this.input_vertex(vertex),
            })?,
        };
        self.read_attributes(
            Attributes { offset: address_of(attribute)? as i16, words: words as u8, output, patch },
            vertex,
        )
    }

    pub(super) fn read_attributes(
        &mut self,
        attributes: Attributes,
        vertex: Place,
    ) -> Result<Place> {
        self.emit_wide(
            isa::Op::Ald(attributes),
            attributes.words.into(),
            &[Source::ZERO, vertex.into()],
        )
    }

    fn input_vertex(&mut self, vertex: Value) -> Result<Place> {
        if !self.chip.vertices_by_warp {
            let (index, offset) =
                match self.body.constant(vertex).and_then(|vertex| u8::try_from(vertex).ok()) {
                    Some(vertex) => (Source::ZERO, vertex.into()),
                    None => (self.register(vertex)?, 0),
                };
            return self.emit(isa::Op::Vild { offset }, &[index]);
        }
        let mut index = self.first_vertex;
        if self.body.constant(vertex) != Some(0) {
            let vertex = self.short_integer(vertex)?;
            index = self.emit(IADD, &[index.into(), vertex])?;
        }
        self.emit(
            isa::Op::Isberd {
                buffer: StageBuffer::Map,
                output: false,
                skew: false,
                size: Size::U8,
            },
            &[index.into()],
        )
    }

    /// A patch's invocations are neighbouring lanes.
    fn output_vertex(&mut self, vertex: Value) -> Result<Place> {
        let lane = self.emit(isa::Op::S2r(SpecialReg::LANE_ID), &[])?;
        let invocation = Source::new(self.emit(isa::Op::S2r(SpecialReg::INVOCATION_ID), &[])?);
        let first = self.emit(IADD, &[lane.into(), invocation.negated()])?;
        let vertex = self.short_integer(vertex)?;
        self.emit(IADD, &[first.into(), vertex])
    }

    /// A geometry shader's wide store of the primitive id and the layer fails on Maxwell.
    pub(super) fn widest_output(&self, line: Op) -> usize {
        if self.stage == Stage::Geometry && line == Op::Output(Attribute::PRIMITIVE_ID) {
            1
        } else {
            4
        }
    }

    pub(super) fn store_attributes(
        &mut self,
        first: Attribute,
        data: Place,
        words: usize,
    ) -> Result<Place> {
        let attributes = Attributes {
            offset: address_of(first)? as i16,
            words: words as u8,
            output: false,
            patch: first.is_per_patch(),
        };
        let vertex = if self.stage == Stage::Geometry { OUTPUT_HANDLE } else { Place::ZERO };
        self.emit_effect(isa::Op::Ast(attributes), &[Source::ZERO, data.into(), vertex.into()])
    }
}
