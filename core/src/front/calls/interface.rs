//! Inputs, outputs, memories and textures.

use super::value::Meaning;
use super::{Builder, Value};
use crate::error::{Result, malformed};
use crate::interface::{self, Dimension, Interpolation, Resource, ResourceId, ResourceKind, Shape};
use crate::ir::{Location, Lod, Offsets, Op, Texture, TextureOp};

/// One 32-bit word of a stage's inputs or outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attribute {
    /// A location, and a component from 0 to 3. A fragment shader's outputs are its colours.
    Location(u32, u32),
    /// A component of the clip position, or of a fragment's window position with 1/w last.
    Position(u32),
    /// The size of a point.
    PointSize,
    /// The layer of the render target.
    Layer,
    /// A fragment's depth, as an output.
    Depth,
    /// A fragment's stencil reference, as an output. Only TeraScale chips have it.
    Stencil,
}

impl Attribute {
    fn word(self) -> Result<interface::Attribute> {
        use interface::Attribute as Word;
        let word = match self {
            Self::Location(location, component) => Word::generic(location, component),
            Self::Position(component) => Word::POSITION.offset(component).filter(|_| component < 4),
            Self::PointSize => Some(Word::POINT_SIZE),
            Self::Layer => Some(Word::LAYER),
            Self::Depth => Some(Word::DEPTH),
            Self::Stencil => Some(Word::STENCIL),
        };
        word.ok_or(malformed!("there are 32 locations of 4 components"))
    }
}

/// The shape of a texture, which decides the coordinates of a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextureShape {
    /// One float.
    D1,
    /// Two floats.
    D2,
    /// Two floats, then the layer as an unsigned integer.
    D2Array,
    /// Three floats.
    D3,
    /// A direction of three floats.
    Cube,
}

impl Builder<'_, '_> {
    /// Reads an input. A fragment shader gets the flat value.
    #[track_caller]
    pub fn input(&mut self, attribute: Attribute) -> Value {
        self.input_of(Value::u32(0), attribute)
    }

    /// Reads an input of one vertex of a primitive or a patch.
    #[track_caller]
    pub fn input_of(&mut self, vertex: Value, attribute: Attribute) -> Value {
        self.attempt(Value::NONE, |this| this.emit(Op::Input(attribute.word()?), None, &[vertex]))
    }

    /// Reads a fragment shader's input at the centre of the pixel, with perspective.
    #[track_caller]
    pub fn interpolate(&mut self, attribute: Attribute) -> Value {
        let mode = match attribute {
            Attribute::Position(_) => Interpolation::Linear,
            _ => Interpolation::Perspective,
        };
        self.attempt(Value::NONE, |this| {
            let op = Op::Interpolate { attribute: attribute.word()?, mode, at: Location::Center };
            this.emit(op, None, &[])
        })
    }

    /// Writes an output.
    #[track_caller]
    pub fn output(&mut self, attribute: Attribute, value: Value) {
        self.attempt((), |this| this.emit(Op::Output(attribute.word()?), None, &[value]).map(drop));
    }

    /// Sets the size of a compute shader's workgroup, which it must have.
    pub fn set_workgroup_size(&mut self, size: [u32; 3]) {
        self.shader.modes.workgroup_size = size;
    }

    /// Declares a uniform block, and gives its handle.
    #[track_caller]
    pub fn uniform_buffer(&mut self, set: u32, binding: u32, bytes: u32) -> Value {
        let block = Resource::new(ResourceKind::UniformBuffer, set, binding);
        self.add_resource(Resource { size: bytes, ..block })
    }

    /// Declares a storage block, and gives its handle.
    #[track_caller]
    pub fn storage_buffer(&mut self, set: u32, binding: u32) -> Value {
        self.add_resource(Resource::new(ResourceKind::StorageBuffer, set, binding))
    }

    /// Declares a texture together with its sampler, and gives its handle.
    #[track_caller]
    pub fn texture(&mut self, set: u32, binding: u32, shape: TextureShape) -> Value {
        let dimension = match shape {
            TextureShape::D1 => Dimension::D1,
            TextureShape::D2 | TextureShape::D2Array => Dimension::D2,
            TextureShape::D3 => Dimension::D3,
            TextureShape::Cube => Dimension::Cube,
        };
        let arrayed = shape == TextureShape::D2Array;
        let shape = Some(Shape { dimension, arrayed, multisampled: false });
        self.add_resource(Resource {
            shape,
            ..Resource::new(ResourceKind::SampledTexture, set, binding)
        })
    }

    /// Gives the handle of the workgroup's memory, and makes that at least so large.
    pub fn shared_memory(&mut self, bytes: u32) -> Value {
        self.shader.modes.shared_bytes = self.shader.modes.shared_bytes.max(bytes);
        Value(Meaning::Handle(Op::Shared))
    }

    /// Gives the handle of a new array that each invocation has for itself. It starts undefined.
    pub fn private_array(&mut self, bytes: u32) -> Value {
        self.arrays = self.arrays.wrapping_add(1);
        Value(Meaning::Handle(Op::array(self.arrays, bytes)))
    }

    /// Samples a texture's four components. Without a float `level`, the level comes from the
    /// derivatives, which only a fragment shader has.
    #[track_caller]
    pub fn sample(
        &mut self,
        texture: Value,
        coordinates: &[Value],
        level: Option<Value>,
    ) -> [Value; 4] {
        self.attempt([Value::NONE; 4], |this| {
            let shape = this.resource(texture).and_then(|resource| resource.shape);
            let shape = shape.ok_or(malformed!("this is no texture's handle"))?;
            if coordinates.len() != shape.dimension.coordinates() + usize::from(shape.arrayed) {
                return Err(malformed!("the number of coordinates is wrong"));
            }
            let lod = if level.is_some() { Lod::Explicit } else { Lod::Implicit };
            let how = Texture {
                op: TextureOp::Sample(lod),
                shape,
                compare: false,
                offsets: Offsets::None,
            };
            let operands = [texture; 2].into_iter().chain(coordinates.iter().copied()).chain(level);
            let operands: heapless::Vec<Value, 8> = operands.collect();
            let texel = this.emit(Op::Texture(how), None, &operands)?;
            let mut components = [Value::NONE; 4];
            for (index, component) in (0..).zip(&mut components) {
                *component = this.emit(Op::Extract(index), None, &[texel])?;
            }
            Ok(components)
        })
    }

    #[track_caller]
    fn add_resource(&mut self, resource: Resource<'static>) -> Value {
        self.attempt(Value::NONE, |this| {
            this.declarations.attach_members(&mut this.shader)?;
            let id = ResourceId::new(this.shader.resources.len());
            this.shader.resources.push(resource)?;
            Ok(Value(Meaning::Handle(Op::Resource(id))))
        })
    }

    /// The operation that makes a handle, whether that was declared or spelled.
    fn maker(&self, handle: Value) -> Option<Op> {
        let body = self.body.body();
        match handle.0 {
            Meaning::Handle(op) => Some(op),
            Meaning::Result(value, _) => (value.index() < body.len()).then(|| body.op(value)),
            Meaning::None | Meaning::Constant(..) => None,
        }
    }

    fn resource(&self, handle: Value) -> Option<&Resource<'_>> {
        let Op::Resource(id) = self.maker(handle)? else { return None };
        self.shader.resources.get(id.index())
    }

    pub(super) fn is_writable(&self, memory: Value) -> bool {
        matches!(self.maker(memory), Some(Op::Shared | Op::Array { .. }))
            || self.resource(memory).is_some_and(|it| it.kind == ResourceKind::StorageBuffer)
    }
}
