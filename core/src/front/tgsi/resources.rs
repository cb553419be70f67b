//! Constant buffers, storage buffers, counters, views, samplers and images. A unit's number is its binding.

use super::declarations::Declaration;
use super::registers::{declare, declared};
use super::syntax::{File, Index, Operand};
use super::texture::Target;
use super::{Translator, at};
use crate::chip::Numbering;
use crate::error::{Result, limit, malformed, unsupported};
use crate::front::shared::operands::{Kind, REGISTER_BYTES};
use crate::front::shared::system::ATOMIC_COUNTER_SET;
use crate::interface::{ImageFormat, Resource, ResourceId, ResourceKind, Shape};
use crate::ir::{Op, Value};
use crate::options::Options;
use crate::storage::{Arena, List};

const MAX_UNITS: u32 = 256;
pub const COUNTER_BYTES: u32 = 4;

#[derive(Clone, Copy, Default)]
struct Unit {
    bytes: u32,
    shape: Option<Shape>,
    format: Option<ImageFormat>,
    gives_floats: bool,
    /// The resource of this unit alone, and that of the array which starts at it.
    resources: [Option<ResourceId>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Constant,
    Buffer,
    /// With the view of the same number.
    Sampler,
    Image,
    Counters,
    View,
    /// For a view of another number.
    LoneSampler,
}

pub struct Units<'f> {
    /// One for each class.
    tables: [List<'f, Option<Unit>>; 7],
    /// Whether a binding is a word of the driver's that holds a view or a sampler, but not each apart.
    shares_bindings: bool,
}

impl<'f> Units<'f> {
    pub fn new(arena: Arena<'f>, options: &Options) -> Self {
        let shares_bindings =
            options.target.isa.is_nvidia() && options.abi.numbering == Numbering::ByBinding;
        Self { tables: [(); 7].map(|()| List::new(arena)), shares_bindings }
    }

    /// The binding of sampler 0, where it serves a view of another number.
    fn first_sampler_binding(&self) -> u32 {
        if self.shares_bindings { self.tables[Class::View as usize].len() as u32 } else { 0 }
    }

    /// The first binding after those of the declared constant buffers.
    pub fn spare_uniform_binding(&self) -> u32 {
        (self.tables[Class::Constant as usize].len() as u32).saturating_sub(1)
    }

    /// The same for the views and samplers.
    pub fn spare_texture_binding(&self) -> u32 {
        let [views, samplers] = [Class::View, Class::Sampler].map(|it| &self.tables[it as usize]);
        (views.len() as u32).max(self.first_sampler_binding() + samplers.len() as u32)
    }

    fn view(&self, operand: &Operand) -> Result<Unit> {
        declared(&self.tables[Class::View as usize], operand.index.base).map_err(at(operand.place))
    }

    pub fn view_shape(&self, operand: &Operand) -> Result<Shape> {
        self.view(operand)?.shape.ok_or(malformed!("the view has no target").at(operand.place))
    }

    pub fn is_float_view(&self, operand: &Operand) -> bool {
        matches!(operand.file, File::Sampler | File::SamplerView)
            && self.view(operand).is_ok_and(|view| view.gives_floats)
    }
}

/// Translates a name such as `PIPE_FORMAT_R16G16_FLOAT`.
fn image_format(name: &str) -> Result<Option<ImageFormat>> {
    let unknown = unsupported!("this image format");
    let (layout, number) = match name.strip_prefix("PIPE_FORMAT_").ok_or(unknown)? {
        "NONE" => return Ok(None),
        "R11G11B10_FLOAT" => return Ok(Some(ImageFormat::R11fG11fB10f)),
        "R10G10B10A2_UNORM" => return Ok(Some(ImageFormat::Rgb10A2)),
        "R10G10B10A2_UINT" => return Ok(Some(ImageFormat::Rgb10A2ui)),
        other => other.split_once('_').ok_or(unknown)?,
    };
    let suffix = match number {
        "UNORM" => "",
        "SNORM" => "_snorm",
        "FLOAT" => "f",
        "UINT" => "ui",
        "SINT" => "i",
        _ => return Err(unknown),
    };
    // GLSL's name has the channels in lower case, then their common width, then the suffix.
    let mut widths = layout.split(char::is_alphabetic).skip(1);
    let width = widths.next().filter(|&first| widths.all(|other| other == first)).ok_or(unknown)?;
    let channels =
        layout.bytes().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase());
    let glsl = channels.chain(width.bytes()).chain(suffix.bytes());
    ImageFormat::ALL
        .iter()
        .copied()
        .find(|format| format.name().bytes().eq(glsl.clone()))
        .map(Some)
        .ok_or(unknown)
}

impl Translator<'_, '_, '_> {
    pub fn declare_units(
        &mut self,
        declaration: &Declaration,
        target: Option<Target>,
        format: Option<&str>,
    ) -> Result<()> {
        let (mut units, mut unit) = (declaration.range.clone(), Unit::default());
        let class = match declaration.file {
            File::Constant => {
                let buffer = declaration.dimension.unwrap_or(0);
                (unit.bytes, units) =
                    (units.end().saturating_add(1).saturating_mul(REGISTER_BYTES), buffer..=buffer);
                Class::Constant
            }
            File::Buffer => Class::Buffer,
            File::Sampler => Class::Sampler,
            File::Image => {
                unit.shape = Some(target.ok_or(malformed!("an image needs a target"))?.shape);
                unit.format = format.map_or(Ok(None), image_format)?;
                Class::Image
            }
            File::SamplerView => {
                unit.shape = target.map(|target| target.shape);
                unit.gives_floats = matches!(format, Some("FLOAT" | "UNORM" | "SNORM"));
                Class::View
            }
            File::Counter => {
                let buffer = declaration.dimension.unwrap_or(0);
                (unit.bytes, units) =
                    (units.end().saturating_add(1).saturating_mul(COUNTER_BYTES), buffer..=buffer);
                Class::Counters
            }
            _ => return Ok(()),
        };
        if *units.end() >= MAX_UNITS {
            return Err(limit!("units of one kind", MAX_UNITS));
        }
        for index in units {
            if class == Class::Sampler {
                declare(&mut self.units.tables[Class::LoneSampler as usize], index, unit)?;
            }
            let table = &mut self.units.tables[class as usize];
            match table.get_mut(index as usize) {
                Some(Some(known)) if matches!(class, Class::Constant | Class::Counters) => {
                    known.bytes = known.bytes.max(unit.bytes)
                }
                _ => declare(table, index, unit)?,
            }
        }
        Ok(())
    }

    /// An indirect index makes an array of the units from its base on, as far as they are declared.
    fn unit_handle(&mut self, class: Class, index: Index, shape: Option<Shape>) -> Result<Value> {
        let first_sampler = self.units.first_sampler_binding();
        let (element, table) = (self.indirect(index)?, &mut self.units.tables[class as usize]);
        let mut unit = declared(table, index.base)?;
        let known = &mut unit.resources[usize::from(element.is_some())];
        let id = *known.get_or_insert(ResourceId::new(self.shader.resources.len()));
        if id.index() == self.shader.resources.len() {
            let (kind, binding) = match (class, index.base) {
                (Class::Constant, 0) if element.is_some() => {
                    return Err(unsupported!("an array of constant buffers that starts at 0",));
                }
                (Class::Constant, 0) => (ResourceKind::PushConstants, 0),
                (Class::Constant, base) => (ResourceKind::UniformBuffer, base - 1),
                (Class::Buffer | Class::Counters, base) => (ResourceKind::StorageBuffer, base),
                (Class::Sampler, base) => (ResourceKind::SampledTexture, base),
                (Class::View, base) => (ResourceKind::Texture, base),
                (Class::LoneSampler, base) => (ResourceKind::Sampler, first_sampler + base),
                (Class::Image, base) => (ResourceKind::Image, base),
            };
            let alike = |other: &&Option<Unit>| {
                other.is_some_and(|other| (other.shape, other.format) == (unit.shape, unit.format))
            };
            let following = table[index.base as usize..].iter().take_while(alike).count() as u32;
            let count = if element.is_some() { following } else { 1 };
            let set = if class == Class::Counters { ATOMIC_COUNTER_SET } else { 0 };
            let resource = Resource::new(kind, set, binding);
            self.shader.resources.push(Resource {
                count,
                size: unit.bytes,
                shape,
                format: unit.format,
                ..resource
            })?;
            table[index.base as usize] = Some(unit);
        }
        if self.shader.resources[id].shape != shape {
            return Err(malformed!("the unit is used with two targets"));
        }
        let element = element.map_or_else(|| self.builder.u32(0), Ok)?;
        Ok(self.builder.emit(Op::Resource(id), &[element])?)
    }

    pub fn constant_buffer(&mut self, buffer: Option<Index>) -> Result<Value> {
        self.unit_handle(Class::Constant, buffer.unwrap_or(Index { base: 0, indirect: None }), None)
    }

    pub fn storage_buffer(&mut self, operand: &Operand) -> Result<Value> {
        self.unit_handle(Class::Buffer, operand.index, None).map_err(at(operand.place))
    }

    fn bindless(&mut self, operand: &Operand) -> Result<Value> {
        let bits = self.read(operand, 0, Kind::Integer)?;
        Ok(self.builder.emit(Op::Bindless, &[bits])?)
    }

    pub fn sampler(&mut self, operand: &Operand, shape: Shape) -> Result<Value> {
        match operand.file {
            File::Sampler => self
                .unit_handle(Class::Sampler, operand.index, Some(shape))
                .map_err(at(operand.place)),
            _ => self.bindless(operand),
        }
    }

    /// The handles of a view and of its sampler. Two of the same number are one resource.
    pub fn view_and_sampler(
        &mut self,
        view: &Operand,
        sampler: Option<&Operand>,
    ) -> Result<[Value; 2]> {
        if view.file != File::SamplerView || sampler.is_some_and(|it| it.file != File::Sampler) {
            return Err(malformed!("a view or a sampler is in the wrong file").at(view.place));
        }
        let shape = Some(self.units.view_shape(view)?);
        let samplers = &self.units.tables[Class::Sampler as usize];
        let is_pair = sampler.is_none_or(|sampler| sampler.index == view.index)
            && view.index.indirect.is_none()
            && declared(samplers, view.index.base).is_ok();
        let class = if is_pair { Class::Sampler } else { Class::View };
        let texture = self.unit_handle(class, view.index, shape).map_err(at(view.place))?;
        let Some(sampler) = sampler.filter(|_| !is_pair) else { return Ok([texture; 2]) };
        let handle = self.unit_handle(Class::LoneSampler, sampler.index, None);
        Ok([texture, handle.map_err(at(sampler.place))?])
    }

    pub fn counter_buffer(&mut self, operand: &Operand) -> Result<Value> {
        let buffer = operand.dimension.unwrap_or(Index { base: 0, indirect: None });
        self.unit_handle(Class::Counters, buffer, None).map_err(at(operand.place))
    }

    /// Mesa prints no target for a buffer, as its number is 0.
    pub fn image(&mut self, operand: &Operand, target: Option<Target>) -> Result<(Value, Shape)> {
        let printed = target.unwrap_or(Target::BUFFER).shape;
        if operand.file != File::Image {
            return Ok((self.bindless(operand)?, printed));
        }
        let unit = declared(&self.units.tables[Class::Image as usize], operand.index.base)
            .map_err(at(operand.place))?;
        Ok((
            self.unit_handle(Class::Image, operand.index, unit.shape)?,
            unit.shape.unwrap_or(printed),
        ))
    }
}
