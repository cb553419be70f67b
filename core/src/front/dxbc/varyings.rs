//! The numbered input and output registers. Outputs are held in variables until they are stored.

use super::Translator;
use super::opcodes::File;
use super::tokens::{Instruction, Operand};
use crate::error::{Result, malformed};
use crate::front::shared::operands::undeclared;
use crate::front::shared::system::{Interpolant, Sampling};
use crate::interface::{Attribute, Interpolation, Primitive, Stage, SystemValue};
use crate::ir::{Builder, Comparison, Location, Op, Sign, Type, Value, Variable};
use crate::storage::{Arena, List};

const REGISTERS: u32 = Attribute::LOCATIONS;
const WORDS: usize = 4 * REGISTERS as usize;
/// The outputs that have no number, whose variables follow those of the others.
const RESULTS: [Attribute; 3] = [Attribute::DEPTH, Attribute::SAMPLE_MASK, Attribute::STENCIL];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Inputs,
    Patch,
    /// Those of a stream.
    Outputs(u8),
}

/// What a channel of a register is.
#[derive(Clone, Copy)]
pub enum Wire {
    Attribute(Attribute),
    System(SystemValue),
}

pub struct Varyings<'f> {
    /// The channels of each side in turn.
    wires: List<'f, Option<Wire>>,
    /// For each channel of a pixel shader's inputs that is not flat.
    interpolations: List<'f, Option<(Interpolation, Location)>>,
    /// The first of the outputs' variables. A hull shader's later phases keep the patch constants there.
    held: Variable,
    /// A bit for each channel of each stream that is to be stored.
    written: [u128; 4],
    written_results: [bool; RESULTS.len()],
    /// The stream whose outputs are being declared.
    pub stream: u8,
    /// A bit for each channel that an index may reach, for each kind of register that has any.
    indexed: heapless::LinearMap<File, u128, 5>,
    /// How many vertices a patch has as it arrives.
    pub control_points: u32,
}

impl<'f> Varyings<'f> {
    pub fn new(arena: Arena<'f>, b: &mut Builder) -> Result<Self> {
        let held = b.next_variable();
        (0..WORDS + RESULTS.len()).try_for_each(|_| b.variable(Type::B32).map(drop))?;
        Ok(Self {
            wires: List::new(arena),
            interpolations: List::new(arena),
            held,
            written: [0; _],
            written_results: [false; _],
            stream: 0,
            indexed: heapless::LinearMap::new(),
            control_points: 0,
        })
    }

    fn start(side: Side) -> usize {
        WORDS
            * match side {
                Side::Inputs => 0,
                Side::Patch => 1,
                Side::Outputs(stream) => 2 + usize::from(stream),
            }
    }

    pub fn wire_mut(
        &mut self,
        side: Side,
        register: u32,
        channel: usize,
    ) -> Result<&mut Option<Wire>> {
        let index = Self::start(side) + 4 * register as usize + channel;
        self.wires.resize(self.wires.len().max(index + 1), None)?;
        Ok(&mut self.wires[index])
    }

    fn wire(&self, side: Side, word: usize) -> Option<Wire> {
        self.wires.get(Self::start(side) + word).copied().flatten()
    }

    pub fn forget_index_ranges(&mut self) {
        self.indexed.clear();
    }
}

/// A bit for each channel that a declaration names, in `count` registers.
fn declared_words(operand: &Operand, count: u32) -> Result<u128> {
    let registers = operand.index.base..operand.index.base.saturating_add(count);
    if registers.end > REGISTERS {
        return Err(undeclared().at(operand.place));
    }
    Ok(registers.fold(0, |words, register| words | u128::from(operand.mask) << (4 * register)))
}

fn each_bit(words: u128) -> impl Iterator<Item = usize> {
    (0..WORDS).filter(move |word| words >> word & 1 != 0)
}

impl Translator<'_, '_, '_> {
    pub fn declare_pixel_input(&mut self, declaration: &Instruction) -> Result<()> {
        use Interpolation::{Linear, Perspective};
        let [input] = declaration.operands()?;
        if input.file != File::Input {
            return Ok(());
        }
        let interpolation = match declaration.head.choice() {
            0 | 1 => None,
            2 => Some((Perspective, Location::Center)),
            3 => Some((Perspective, Location::Centroid)),
            4 => Some((Linear, Location::Center)),
            5 => Some((Linear, Location::Centroid)),
            6 => Some((Perspective, Location::Sample)),
            7 => Some((Linear, Location::Sample)),
            _ => return Err(malformed!("no interpolation has this number")),
        };
        for word in each_bit(declared_words(&input, 1)?) {
            let interpolations = &mut self.varyings.interpolations;
            interpolations.resize(interpolations.len().max(word + 1), None)?;
            interpolations[word] = interpolation;
            let is_sample_index = matches!(
                self.varyings.wire(Side::Inputs, word),
                Some(Wire::System(SystemValue::SampleIndex))
            );
            self.shader.modes.per_sample |= self.is_stage(Stage::Fragment)
                && (is_sample_index || matches!(interpolation, Some((_, Location::Sample))));
        }
        Ok(())
    }

    /// A loop may emit a vertex before it writes an output, so a geometry shader stores all that it declares.
    pub fn declare_output(&mut self, output: &Operand) -> Result<()> {
        if output.file == File::Output && self.is_stage(Stage::Geometry) {
            self.varyings.written[usize::from(self.varyings.stream)] |= declared_words(output, 1)?;
        }
        Ok(())
    }

    pub fn declare_index_range(&mut self, first: &Operand, count: u32) -> Result<()> {
        let indexed = &mut self.varyings.indexed;
        let words = declared_words(first, count)? | indexed.get(&first.file).unwrap_or(&0);
        let added = indexed.insert(first.file, words);
        added.map(drop).map_err(|_| malformed!("this kind of register cannot be indexed"))
    }

    /// Visits each word that a channel of an operand could be, with the condition if there is a choice.
    fn for_each_candidate(
        &mut self,
        operand: &Operand,
        channel: usize,
        mut visit: impl FnMut(&mut Self, usize, Option<Value>) -> Result<()>,
    ) -> Result<()> {
        let chosen = self.index(operand.index)?;
        match self.builder.body().constant(chosen).map(|register| register as u32) {
            Some(register @ ..REGISTERS) => {
                return visit(self, 4 * register as usize + channel, None);
            }
            _ if operand.index.relative.is_none() => return Err(undeclared()),
            _ => {}
        }
        let reach = self.varyings.indexed.get(&operand.file).copied().unwrap_or(u128::MAX);
        self.flow.step(&self.builder, REGISTERS)?;
        for register in (0..REGISTERS).filter(|register| reach >> (4 * register) & 0xf != 0) {
            let is_meant = Op::ICmp(Comparison::Eq, Sign::Unsigned);
            let meant = self.builder.with_integer(is_meant, chosen, register.into())?;
            visit(self, 4 * register as usize + channel, Some(meant))?;
        }
        Ok(())
    }

    /// The vertex of a register with two indices, which is kept inside its primitive.
    fn vertex(&mut self, source: &Operand, side: Side) -> Result<Value> {
        let modes = &self.shader.modes;
        let count = match (self.shader.stage, side) {
            (Stage::Geometry, _) => modes.input_primitive.map_or(1, Primitive::vertex_count),
            (Stage::TessControl, Side::Outputs(_)) => modes.output_vertices,
            (Stage::TessControl | Stage::TessEvaluation, _) => self.varyings.control_points,
            _ => 1,
        };
        let outer = source.outer.unwrap_or_default();
        let grows = self.is_stage(Stage::TessControl) && modes.output_vertices > count;
        let vertex = self.index(outer)?;
        if grows && source.file == File::Input && outer.relative.is_some() {
            // Direct3D's drivers let it read all of the patch that is drawn, however few points it declares.
            let drawn = self.emit(Op::System(SystemValue::PatchVertices), &[])?;
            let last = self.builder.with_integer(Op::IAdd, drawn, u32::MAX.into())?;
            return Ok(self.builder.emit(Op::IMin(Sign::Unsigned), &[vertex, last])?);
        }
        let last = self.builder.u32(count.saturating_sub(1))?;
        let is_own = self.is_stage(Stage::TessControl)
            && self.builder.body().op(vertex) == Op::System(SystemValue::InvocationId);
        Ok(match self.builder.body().constant(vertex) {
            None if is_own && self.shader.modes.output_vertices <= count => Ok(vertex),
            Some(known) => self.builder.u32((known as u32).min(count.saturating_sub(1))),
            None => self.builder.emit(Op::IMin(Sign::Unsigned), &[vertex, last]),
        }?)
    }

    /// A channel that the signature lacks reads as 0.
    pub fn read_varying(
        &mut self,
        source: &Operand,
        channel: usize,
        sampling: Option<Sampling>,
    ) -> Result<Value> {
        let is_hull = self.is_stage(Stage::TessControl);
        let side = match source.file {
            File::PatchConstant => Side::Patch,
            File::OutputControlPoint if is_hull => Side::Outputs(0),
            _ => Side::Inputs,
        };
        let is_held = source.file == File::Output || side == Side::Patch && is_hull;
        let (vertex, mut result) = (self.vertex(source, side)?, None);
        self.for_each_candidate(source, channel, |this, word, meant| {
            let register = word & !3..(word | 3) + 1;
            let value = match this.varyings.wire(side, word) {
                _ if is_held => this.builder.read(this.varyings.held.offset(word))?,
                Some(Wire::Attribute(attribute)) if side == Side::Outputs(0) => {
                    this.emit(Op::ReadOutput(attribute), &[vertex])?
                }
                Some(Wire::Attribute(attribute)) if this.is_stage(Stage::Fragment) => {
                    this.interpolate(attribute, word, sampling)?
                }
                Some(Wire::Attribute(attribute)) => this.emit(Op::Input(attribute), &[vertex])?,
                Some(Wire::System(value)) => this.system_value(value)?,
                None if meant.is_some() => return Ok(()),
                None if register.into_iter().any(|it| this.varyings.wire(side, it).is_some()) => {
                    return Ok(());
                }
                None => return Err(malformed!("the signature does not have this register")),
            };
            let choice =
                meant.zip(result).map(|(meant, other)| this.builder.select(meant, value, other));
            result = Some(choice.unwrap_or(Ok(value))?);
            Ok(())
        })?;
        Ok(result.map_or_else(|| self.builder.u32(0), Ok)?)
    }

    /// The position's last channel is w itself, where the IR has its reciprocal.
    fn interpolate(
        &mut self,
        attribute: Attribute,
        word: usize,
        sampling: Option<Sampling>,
    ) -> Result<Value> {
        let axis = attribute.index().wrapping_sub(Attribute::POSITION.index());
        let (mode, declared) = match self.varyings.interpolations.get(word).copied().flatten() {
            declared if axis < 4 => {
                (Interpolation::Linear, declared.map_or(Location::Center, |it| it.1))
            }
            Some(it) if !(Attribute::PRIMITIVE_ID..=Attribute::VIEWPORT).contains(&attribute) => it,
            _ => {
                let only = self.builder.u32(0)?;
                return self.emit(Op::Input(attribute), &[only]);
            }
        };
        let input =
            Interpolant { attribute, mode, declared, per_sample: false, integer_centers: false };
        let value = input.read(&mut self.builder, sampling.filter(|_| axis >= 4))?;
        Ok(if axis == 3 { self.builder.emit(Op::FRcp, &[value])? } else { value })
    }

    pub fn write_output(
        &mut self,
        destination: &Operand,
        channel: usize,
        value: Value,
    ) -> Result<()> {
        self.for_each_candidate(destination, channel, |this, word, meant| {
            if !this.is_stage(Stage::Geometry) {
                this.varyings.written[0] |= 1 << word;
            }
            let (variable, b) = (this.varyings.held.offset(word), &mut this.builder);
            let new = match meant {
                Some(meant) => b.read(variable).and_then(|old| b.select(meant, value, old))?,
                None => value,
            };
            Ok(b.write(variable, new)?)
        })
    }

    pub fn write_result(&mut self, attribute: Attribute, value: Value) -> Result<()> {
        self.check_stage(Op::Output(attribute))?;
        let index = RESULTS.iter().take_while(|&&result| result != attribute).count();
        self.varyings.written_results[index] = true;
        Ok(self.builder.write(self.varyings.held.offset(WORDS + index), value)?)
    }

    pub fn store_outputs(&mut self, stream: u8) -> Result<()> {
        self.store_held(Side::Outputs(stream), self.varyings.written[usize::from(stream)])?;
        for (index, attribute) in RESULTS.into_iter().enumerate() {
            if self.varyings.written_results[index] {
                let value = self.builder.read(self.varyings.held.offset(WORDS + index))?;
                self.emit(Op::Output(attribute), &[value])?;
            }
        }
        Ok(())
    }

    /// Stores what a hull shader's phases have written since the last call.
    pub fn store_phase(&mut self, side: Side) -> Result<()> {
        let written = core::mem::take(&mut self.varyings.written[0]);
        self.store_held(side, written)
    }

    /// Each distance is stored too, since the signature has switched it on.
    fn store_held(&mut self, side: Side, written: u128) -> Result<()> {
        for word in 0..WORDS {
            if let Some(Wire::Attribute(attribute)) = self.varyings.wire(side, word)
                && (written >> word & 1 != 0 || attribute.distance().is_some())
            {
                let value = self.builder.read(self.varyings.held.offset(word))?;
                self.emit(Op::Output(attribute), &[value])?;
            }
        }
        Ok(())
    }

    /// What a hull shader without a control-point phase does.
    pub fn copy_control_point(&mut self) -> Result<()> {
        let own = self.emit(Op::System(SystemValue::InvocationId), &[])?;
        for word in 0..WORDS {
            let wires = [Side::Inputs, Side::Outputs(0)].map(|side| self.varyings.wire(side, word));
            if let [Some(Wire::Attribute(from)), Some(Wire::Attribute(to))] = wires {
                let value = self.emit(Op::Input(from), &[own])?;
                self.emit(Op::Output(to), &[value])?;
            }
        }
        Ok(())
    }
}
