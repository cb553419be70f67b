//! What Mesa's drivers add to a shader: values of the fixed-function state, and the colour targets as textures.
//!
//! They are resources with names, at the bindings after those that the text declares.

use super::Translator;
use super::syntax::Instruction;
use crate::error::{Result, malformed};
use crate::front::shared::lookup::{Lookup, fragment_pixel};
use crate::front::shared::math::basic::{Components, dot};
use crate::front::shared::system::COLOR_TARGETS;
use crate::interface::{
    Attribute, Dimension, Member, Resource, ResourceId, ResourceKind, Shape, SystemValue,
};
use crate::ir::{Cache, Op, TextureOp, Value, Variable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DriverValue {
    ClipPlanes,
    OuterLevels,
    InnerLevels,
    Samples,
}

/// One for each value.
const MEMBERS: [Member; 4] = [
    Member::new("clip_planes", 0, 128),
    Member::new("default_outer_levels", 128, 16),
    Member::new("default_inner_levels", 144, 16),
    Member::new("samples", 160, 4),
];
const STATE_BYTES: u32 = 176;

const TARGET_NAMES: [&str; COLOR_TARGETS as usize] = [
    "framebuffer0",
    "framebuffer1",
    "framebuffer2",
    "framebuffer3",
    "framebuffer4",
    "framebuffer5",
    "framebuffer6",
    "framebuffer7",
];

/// The resources that have been needed so far.
#[derive(Default)]
pub struct Supplied {
    state: Option<ResourceId>,
    targets: [Option<ResourceId>; COLOR_TARGETS as usize],
}

impl<'s> Translator<'_, '_, 's> {
    /// Adds the resource if `id` is the next one.
    fn supplied_handle(&mut self, id: ResourceId, resource: Resource<'s>) -> Result<Value> {
        if id.index() == self.shader.resources.len() {
            self.shader.resources.push(resource)?;
        }
        let element = self.builder.u32(0)?;
        Ok(self.builder.emit(Op::Resource(id), &[element])?)
    }

    pub fn driver_word(&mut self, value: DriverValue, word: u32) -> Result<Value> {
        let id = *self.supplied.state.get_or_insert(ResourceId::new(self.shader.resources.len()));
        let block =
            Resource::new(ResourceKind::UniformBuffer, 0, self.units.spare_uniform_binding());
        let block =
            Resource { name: "driver_state", size: STATE_BYTES, members: &MEMBERS, ..block };
        let address = [self.supplied_handle(id, block)?, self.builder.u32(0)?];
        let offset = MEMBERS[value as usize].offset + 4 * word;
        Ok(self.builder.emit(Op::Load { offset, cache: Cache::Constant }, &address)?)
    }

    /// Each clip distance is the product of the vertex, which is in four variables, and a plane.
    pub fn store_plane_distances(&mut self, vertex: Variable) -> Result<()> {
        let vertex = (0..4).map(|axis| self.builder.read(vertex.offset(axis)));
        let vertex = vertex.collect::<core::result::Result<Components, _>>()?;
        let distances = (0..self.shader.modes.clip_distances)
            .filter_map(|number| Some((number, Attribute::DISTANCE.offset(number)?)));
        for (number, attribute) in distances {
            let plane =
                (0..4).map(|axis| self.driver_word(DriverValue::ClipPlanes, 4 * number + axis));
            let plane = plane.collect::<Result<Components>>()?;
            let distance = dot(&mut self.builder, &vertex, &plane)?;
            self.emit(Op::Output(attribute), &[distance])?;
        }
        Ok(())
    }

    /// The texture has samples if the shader runs for each, and layers if the shader declares its layer.
    pub fn fetch_framebuffer(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, output] = instruction.operands()?;
        let target = self.color_target(output);
        let target =
            target.ok_or(malformed!("only a colour output can be fetched").at(output.place))?;
        let shape = Shape {
            dimension: Dimension::D2,
            arrayed: self.declares_input(Attribute::LAYER),
            multisampled: self.shader.modes.per_sample,
        };
        let next = ResourceId::new(self.shader.resources.len());
        let id = *self.supplied.targets[target as usize].get_or_insert(next);
        let binding = self.units.spare_texture_binding() + target;
        let texture = Resource::new(ResourceKind::Texture, 0, binding);
        let texture =
            Resource { name: TARGET_NAMES[target as usize], shape: Some(shape), ..texture };
        let (handle, b) = (self.supplied_handle(id, texture)?, &mut self.builder);

        let (mut lookup, zero) = (Lookup::new(TextureOp::Fetch, shape, [handle; 2]), b.u32(0)?);
        lookup.coordinates.extend([fragment_pixel(b, 0)?, fragment_pixel(b, 1)?]);
        if shape.arrayed {
            let layer = b.emit(Op::Input(Attribute::LAYER), &[zero])?;
            lookup.set_layer(b, layer)?;
        }
        lookup.level = Some(match shape.multisampled {
            true => b.emit(Op::System(SystemValue::SampleIndex), &[])?,
            false => zero,
        });
        let texel = lookup.emit(b)?;
        self.write_each(instruction, destination, |this, channel| {
            this.emit(Op::Extract(output.swizzle[channel]), &[texel])
        })
    }
}
