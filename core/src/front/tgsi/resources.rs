//! Constant buffers, storage buffers, samplers and images. A unit's number is its binding.

use super::declarations::Declaration;
use super::registers::{Kind, REGISTER_BYTES, declare, declared};
use super::syntax::{File, Index, Operand};
use super::texture::Target;
use super::{Translator, at};
use crate::error::{Result, limit, malformed, unsupported};
use crate::interface::{ImageFormat, Resource, ResourceId, ResourceKind, Shape};
use crate::ir::{Op, Value};
use crate::storage::{Arena, List};

const MAX_UNITS: u32 = 256;

#[derive(Clone, Copy, Default)]
struct Unit {
    bytes: u32,
    shape: Option<Shape>,
    format: Option<ImageFormat>,
    /// The resource of this unit alone, and that of the array which starts at it.
    resources: [Option<ResourceId>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Constant,
    Buffer,
    Sampler,
    Image,
}

pub struct Units<'f> {
    /// One for each class.
    tables: [List<'f, Option<Unit>>; 4],
    /// A bit for each of the first sampler views that gives floats.
    float_views: u32,
}

impl<'f> Units<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self { tables: [(); 4].map(|()| List::new(arena)), float_views: 0 }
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
            // Each instruction repeats a sampler view's target.
            File::SamplerView if matches!(format, Some("FLOAT" | "UNORM" | "SNORM")) => {
                let views = units.take_while(|&unit| unit < u32::BITS);
                self.units.float_views |= views.fold(0, |all, unit| all | 1 << unit);
                return Ok(());
            }
            _ => return Ok(()),
        };
        if *units.end() >= MAX_UNITS {
            return Err(limit!("units of one kind", MAX_UNITS));
        }
        let table = &mut self.units.tables[class as usize];
        for index in units {
            match table.get_mut(index as usize) {
                Some(Some(known)) if class == Class::Constant => {
                    known.bytes = known.bytes.max(unit.bytes)
                }
                _ => declare(table, index, unit)?,
            }
        }
        Ok(())
    }

    /// An indirect index makes an array of the units from its base on, as far as they are declared.
    fn unit_handle(&mut self, class: Class, index: Index, shape: Option<Shape>) -> Result<Value> {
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
                (Class::Buffer, base) => (ResourceKind::StorageBuffer, base),
                (Class::Sampler, base) => (ResourceKind::SampledTexture, base),
                (Class::Image, base) => (ResourceKind::Image, base),
            };
            let alike = |other: &&Option<Unit>| {
                other.is_some_and(|other| (other.shape, other.format) == (unit.shape, unit.format))
            };
            let following = table[index.base as usize..].iter().take_while(alike).count() as u32;
            let count = if element.is_some() { following } else { 1 };
            let resource = Resource::new(kind, 0, binding);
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

    pub fn is_float_view(&self, sampler: &Operand) -> bool {
        sampler.file == File::Sampler
            && self.units.float_views.unbounded_shr(sampler.index.base) & 1 != 0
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
