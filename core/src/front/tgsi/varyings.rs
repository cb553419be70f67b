//! Inputs, outputs and system values.

use core::ops::RangeInclusive;

use super::Translator;
use super::declarations::Declaration;
use super::registers::{declare, declared};
use super::semantics::{Meaning, located, meaning};
use super::syntax::{File, Operand};
use crate::error::{Result, limit, malformed, unsupported};
use crate::front::shared::masks::mask;
use crate::front::shared::math::basic;
use crate::front::shared::math::lanes;
use crate::front::shared::operands::undeclared;
use crate::front::shared::system::{self, COLOR_TARGETS, Sampling};
use crate::interface::{self, Attribute, AttributeSet, Interpolation, Stage, SystemValue};
use crate::ir::{Axis, Comparison, Location, Op, Type, Value, Variable};
use crate::storage::{Arena, List};

/// More than any stage has, with its built-ins.
const MAX_REGISTERS: u32 = 128;

#[derive(Clone, Copy)]
pub struct Declared<'t> {
    /// The name, its place and its index.
    pub semantic: Option<(&'t str, usize, u32)>,
    pub interpolation: Interpolation,
    pub sampling: Location,
}

#[derive(Clone, Copy)]
struct Varying {
    meaning: Meaning,
    mask: u8,
    array: Option<u32>,
    interpolation: Interpolation,
    sampling: Location,
    /// Four variables, which hold an output until it is stored.
    held: Option<Variable>,
}

pub struct Varyings<'f> {
    /// The inputs, the outputs and the system values.
    files: [List<'f, Option<Varying>>; 3],
    /// The attributes of the inputs and of the outputs.
    taken: [AttributeSet; 2],
    written: AttributeSet,
    /// The variables of the point that the driver's planes are tested against.
    clip_vertex: Option<Variable>,
}

impl<'f> Varyings<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self {
            files: [(); 3].map(|()| List::new(arena)),
            taken: Default::default(),
            written: AttributeSet::default(),
            clip_vertex: None,
        }
    }
}

fn table_of(file: File) -> usize {
    match file {
        File::Input => 0,
        File::Output => 1,
        _ => 2,
    }
}

impl Varying {
    fn attribute(&self, channel: usize) -> Option<Attribute> {
        match self.meaning {
            Meaning::Attributes(first, count) => {
                first.offset(channel as u32).filter(|_| (channel as u32) < count)
            }
            Meaning::Channel(only, attribute) => (channel == only).then_some(attribute),
            _ => None,
        }
    }
}

impl Translator<'_, '_, '_> {
    pub fn declare_varyings(&mut self, declaration: &Declaration, details: Declared) -> Result<()> {
        let &Declaration { file, mask, array, .. } = declaration;
        if *declaration.range.end() >= MAX_REGISTERS {
            return Err(limit!("inputs, outputs or system values", MAX_REGISTERS));
        }
        let is_last = !(self.properties.feeds_a_stage
            || self.is_stage(Stage::TessControl)
            || !self.is_stage(Stage::Geometry) && self.request.options.feeds_geometry
            || self.is_stage(Stage::Vertex) && self.request.options.feeds_tessellation);
        for (step, index) in (0..).zip(declaration.range.clone()) {
            let meaning = match details.semantic {
                Some((name, place, first)) => {
                    meaning(name, first.saturating_add(step), file, self.shader.stage, is_last)
                        .map_err(super::at(place))?
                }
                None if file == File::Input => located(index, Attribute::generic, 4)?,
                None => return Err(malformed!("a semantic is missing")),
            };
            let interpolation = match meaning {
                Meaning::Attributes(Attribute::POSITION | Attribute::POINT_COORD, _) => {
                    Interpolation::Linear
                }
                Meaning::Attributes(
                    Attribute::PRIMITIVE_ID | Attribute::LAYER | Attribute::VIEWPORT,
                    _,
                ) => Interpolation::Flat,
                _ => details.interpolation,
            };
            let mut varying = Varying {
                meaning,
                mask,
                array,
                interpolation,
                sampling: details.sampling,
                held: None,
            };
            if file == File::Output && !self.is_stage(Stage::TessControl) {
                varying.held = Some(self.builder.next_variable());
                (0..4).try_for_each(|_| self.builder.variable(Type::B32).map(drop))?;
            }
            declare(&mut self.varyings.files[table_of(file)], index, varying)?;
            self.note_varying(file, &varying)?;
        }
        Ok(())
    }

    /// Checks a register against the others, and adds it to the modes and the reflection.
    fn note_varying(&mut self, file: File, varying: &Varying) -> Result<()> {
        self.shader.modes.per_sample |= self.is_stage(Stage::Fragment)
            && (varying.sampling == Location::Sample
                || matches!(
                    varying.meaning,
                    Meaning::SamplePosition | Meaning::Word(SystemValue::SampleIndex)
                ));
        let Meaning::Attributes(first, _) = varying.meaning else { return Ok(()) };
        let per_patch = first >= Attribute::PATCH;
        let patch_location =
            per_patch.then(|| (first.index() - Attribute::PATCH.index()) as u32 / 4);
        let Some(location) = first.location().or(patch_location).filter(|_| file != File::System)
        else {
            return Ok(());
        };
        let taken = &mut self.varyings.taken[table_of(file)];
        for attribute in (0..4)
            .filter(|channel| varying.mask >> channel & 1 != 0)
            .filter_map(|channel| first.offset(channel))
        {
            if taken.contains(attribute) {
                return Err(unsupported!("two registers that need the same location"));
            }
            taken.insert(attribute);
        }
        let list =
            if file == File::Input { &mut self.shader.inputs } else { &mut self.shader.outputs };
        let component = varying.mask.trailing_zeros();
        Ok(list.push(interface::Variable {
            name: "",
            location,
            component,
            locations: 1,
            per_patch,
            ty: Default::default(),
        })?)
    }

    /// A loop may emit a vertex before it writes an output, so a geometry shader stores them all.
    pub fn finish_varyings(&mut self) -> Result<()> {
        let Varyings { files: [_, outputs, _], written, clip_vertex, .. } = &mut self.varyings;
        let modes = &mut self.shader.modes;
        let counted = modes.clip_distances + modes.cull_distances > 0;
        for output in outputs.iter().flatten() {
            let channels = (0..4).filter(|channel| output.mask >> channel & 1 != 0);
            for attribute in channels.filter_map(|channel| output.attribute(channel)) {
                match attribute.distance() {
                    Some(number) if !counted => {
                        modes.clip_distances = modes.clip_distances.max(number + 1)
                    }
                    None if self.shader.stage == Stage::Geometry => written.insert(attribute),
                    _ => {}
                }
            }
        }
        // A shader's own distances come before the planes.
        let is_distance = |it: &Varying| it.attribute(0).and_then(Attribute::distance).is_some();
        if !outputs.iter().flatten().any(is_distance) {
            let vertex = outputs.iter().flatten().find(|it| it.meaning == Meaning::ClipVertex);
            *clip_vertex = vertex.and_then(|vertex| vertex.held);
        }
        if clip_vertex.is_some() && modes.clip_distances == 0 {
            (modes.clip_distances, modes.cull_distances) = (Attribute::DISTANCES, 0);
        }
        Ok(())
    }

    /// The colour target that an operand names.
    pub fn color_target(&self, operand: &Operand) -> Option<u32> {
        let is_plain = operand.file == File::Output && operand.index.indirect.is_none();
        let output =
            declared(&self.varyings.files[table_of(File::Output)], operand.index.base).ok()?;
        let location = output.attribute(0)?.location()?;
        (is_plain && self.is_stage(Stage::Fragment) && location < COLOR_TARGETS).then_some(location)
    }

    pub fn declares_input(&self, attribute: Attribute) -> bool {
        let [inputs, _, system] = &self.varyings.files;
        inputs.iter().chain(system.iter()).flatten().any(|it| it.attribute(0) == Some(attribute))
    }

    /// The registers that an operand could mean.
    fn reach(&self, operand: &Operand) -> Result<RangeInclusive<u32>> {
        let table = &self.varyings.files[table_of(operand.file)];
        let base = operand.index.base;
        if operand.index.indirect.is_none() {
            return declared(table, base).map(|_| base..=base);
        }
        let array = operand.array.or(declared(table, base).ok().and_then(|varying| varying.array));
        let belongs = |varying: &Option<Varying>| {
            varying.is_some_and(|varying| array.is_none_or(|_| varying.array == array))
        };
        let ends = table.iter().position(belongs).zip(table.iter().rposition(belongs));
        ends.map(|(first, last)| first as u32..=last as u32).ok_or_else(undeclared)
    }

    /// Visits each register that an operand could mean, with the condition if there is a choice.
    fn for_each_candidate(
        &mut self,
        operand: &Operand,
        mut visit: impl FnMut(&mut Self, Varying, Option<Value>) -> Result<()>,
    ) -> Result<()> {
        let chosen = self.indirect(operand.index)?;
        for index in self.reach(operand)? {
            let Some(varying) = self.varyings.files[table_of(operand.file)][index as usize] else {
                continue;
            };
            let number = self.builder.u32(index.wrapping_sub(operand.index.base))?;
            let meant = chosen
                .map(|chosen| self.builder.ucmp(Comparison::Eq, chosen, number))
                .transpose()?;
            visit(self, varying, meant)?;
        }
        Ok(())
    }

    pub fn read_varying(
        &mut self,
        source: &Operand,
        channel: usize,
        sampling: Option<Sampling>,
    ) -> Result<Value> {
        let vertex = match source.dimension {
            Some(vertex) if !matches!(self.shader.stage, Stage::Vertex | Stage::Fragment) => {
                self.index_from(vertex, 0)?
            }
            _ => self.builder.u32(0)?,
        };
        let mut result = None;
        self.for_each_candidate(source, |this, varying, meant| {
            let value = match (varying.attribute(channel), varying.held) {
                (_, Some(held)) => this.builder.read(held.offset(channel))?,
                (Some(attribute), _) if source.file == File::Output => {
                    this.emit(Op::ReadOutput(attribute), &[vertex])?
                }
                (Some(attribute), _) => this.read_input(attribute, &varying, vertex, sampling)?,
                (None, _) => this.read_system(varying.meaning, channel)?,
            };
            result =
                Some(meant.zip(result).map_or(Ok(value), |(meant, other)| {
                    this.builder.select(meant, value, other)
                })?);
            Ok(())
        })?;
        result.ok_or_else(undeclared)
    }

    fn read_input(
        &mut self,
        attribute: Attribute,
        varying: &Varying,
        vertex: Value,
        sampling: Option<Sampling>,
    ) -> Result<Value> {
        if !self.is_stage(Stage::Fragment) || varying.interpolation == Interpolation::Flat {
            return self.emit(Op::Input(attribute), &[vertex]);
        }
        let input = system::Interpolant {
            attribute,
            mode: varying.interpolation,
            declared: varying.sampling,
            per_sample: self.shader.modes.per_sample,
            integer_centers: self.properties.integer_pixel_centers,
        };
        self.check_stage(Op::Input(attribute))?;
        Ok(input.read(&mut self.builder, sampling)?)
    }

    pub fn system_mask(&mut self, value: SystemValue) -> Result<Value> {
        let condition = self.emit(Op::System(value), &[])?;
        Ok(mask(&mut self.builder, condition)?)
    }

    fn read_system(&mut self, meaning: Meaning, channel: usize) -> Result<Value> {
        let mut system = |value| self.emit(Op::System(value), &[]);
        Ok(match (meaning, channel) {
            (Meaning::Word(value), _) => system(value)?,
            (Meaning::Mask(value), _) => self.system_mask(value)?,
            (Meaning::Axes(values), 0..3) => system(values[channel])?,
            (Meaning::WorkgroupSize, 0..3) => {
                self.builder.u32(self.shader.modes.workgroup_size[channel])?
            }
            (Meaning::VertexWithoutBase, _) => {
                let (index, base) =
                    (system(SystemValue::VertexIndex)?, system(SystemValue::BaseVertex)?);
                self.builder.isub(index, base)?
            }
            (Meaning::FaceSign, 0) => {
                let front = system(SystemValue::FrontFacing)?;
                let (one, minus_one) = (self.builder.f32(1.0)?, self.builder.f32(-1.0)?);
                self.builder.select(front, one, minus_one)?
            }
            (Meaning::TessCoord, 0..3) => {
                self.check_stage(Op::System(SystemValue::TessCoordU))?;
                system::tess_coord(&mut self.builder, self.shader.modes.domain, channel)?
            }
            (Meaning::SamplePosition, 0..2) => {
                let sample = system(SystemValue::SampleIndex)?;
                self.builder.emit(Op::SamplePosition(Axis::ALL[channel]), &[sample])?
            }
            (Meaning::Driver(value), _) => self.driver_word(value, channel as u32)?,
            (Meaning::Lanes(set), _) => {
                let lanes = set.build(&mut self.builder)?;
                lanes::word(&mut self.builder, lanes, channel)?
            }
            (Meaning::Attributes(..) | Meaning::FaceSign, 3) => self.builder.f32(1.0)?,
            _ => self.builder.u32(0)?,
        })
    }

    pub fn write_output(
        &mut self,
        destination: &Operand,
        channel: usize,
        value: Value,
    ) -> Result<()> {
        self.for_each_candidate(destination, |this, output, meant| {
            let attribute = output.attribute(channel);
            if let Some(variable) = output.held.map(|held| held.offset(channel)) {
                attribute.into_iter().for_each(|attribute| this.varyings.written.insert(attribute));
                let old = this.builder.read(variable)?;
                let new =
                    meant.map_or(Ok(value), |meant| this.builder.select(meant, value, old))?;
                return Ok(this.builder.write(variable, new)?);
            }
            let Some(attribute) = attribute else { return Ok(()) };
            meant.map_or(Ok(()), |meant| this.builder.begin_if(meant))?;
            this.emit(Op::Output(attribute), &[value])?;
            meant.map_or(Ok(()), |_| this.builder.end())
        })
    }

    pub fn store_held_outputs(&mut self) -> Result<()> {
        let distances = self.shader.modes.clip_distances + self.shader.modes.cull_distances;
        let copies = self.is_stage(Stage::Fragment) && self.properties.color_to_all_targets;
        for index in 0..self.varyings.files[table_of(File::Output)].len() {
            let Some(output @ Varying { held: Some(held), .. }) =
                self.varyings.files[table_of(File::Output)][index]
            else {
                continue;
            };
            for channel in (0..4).filter(|channel| output.mask >> channel & 1 != 0) {
                let Some(attribute) = output.attribute(channel) else { continue };
                if !attribute
                    .distance()
                    .map_or(self.varyings.written.contains(attribute), |number| number < distances)
                {
                    continue;
                }
                let mut value = self.builder.read(held.offset(channel))?;
                if attribute == Attribute::EDGE_FLAG {
                    let is_drawn = basic::compare(&mut self.builder, Comparison::Ne, value, 0.0)?;
                    value = self.builder.bool_to_word(is_drawn)?;
                }
                let targets =
                    if copies && attribute.location() == Some(0) { COLOR_TARGETS } else { 1 };
                for attribute in (0..targets).filter_map(|target| attribute.offset(4 * target)) {
                    self.emit(Op::Output(attribute), &[value])?;
                }
            }
        }
        self.varyings.clip_vertex.map_or(Ok(()), |vertex| self.store_plane_distances(vertex))
    }

    pub fn finish_outputs(&mut self) -> Result<()> {
        if self.is_stage(Stage::Geometry) { Ok(()) } else { self.store_held_outputs() }
    }
}
