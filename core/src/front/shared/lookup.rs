//! Putting a texture operation together.

#[cfg(feature = "high-level")]
use super::descriptor::Descriptor;
use super::math::basic::Components;
#[cfg(feature = "high-level")]
use super::math::linear::components;
#[cfg(feature = "high-level")]
use super::types::{ImageClass, ImageType, Opaque};
#[cfg(feature = "high-level")]
use super::{Draft, wrong_type};
use crate::error::{Result, malformed};
#[cfg(feature = "high-level")]
use crate::interface::Stage;
use crate::interface::{Attribute, Interpolation, Shape};
use crate::ir::{
    Builder, Built, Location, Lod, Number, Offsets, Op, Rounding, Texture, TextureArgs, TextureOp,
    Value, is_possible,
};

pub struct Lookup {
    pub texture: Texture,
    /// The texture's and the sampler's.
    handles: [Value; 2],
    pub coordinates: Components,
    layer: Option<Value>,
    pub level: Option<Value>,
    reference: Option<Value>,
    pub gradients: Components,
    pub offsets: Components,
}

impl Lookup {
    pub fn new(op: TextureOp, shape: Shape, handles: [Value; 2]) -> Self {
        Self {
            texture: Texture { op, shape, compare: false, offsets: Offsets::None },
            handles,
            coordinates: Components::new(),
            layer: None,
            level: None,
            reference: None,
            gradients: Components::new(),
            offsets: Components::new(),
        }
    }

    pub fn axes(&self) -> usize {
        self.texture.shape.dimension.coordinates()
    }

    /// Takes an integer for a fetch, and otherwise a float.
    pub fn set_layer(&mut self, b: &mut Builder, layer: Value) -> Built<()> {
        let round = Op::Convert { from: Number::F32, to: Number::U16, rounding: Rounding::Nearest };
        self.layer = Some(if self.texture.op == TextureOp::Fetch {
            layer
        } else {
            b.emit(round, &[layer])?
        });
        Ok(())
    }

    /// How many channels of a register say where to read: the coordinates, and then any layer.
    #[cfg(feature = "register-machine")]
    pub fn address_channels(&self) -> usize {
        self.axes()
            + usize::from(self.texture.shape.arrayed && self.texture.op != TextureOp::QueryLod)
    }

    #[cfg(feature = "register-machine")]
    pub fn set_address(&mut self, b: &mut Builder, address: &[Value]) -> Built<()> {
        self.coordinates = address.iter().copied().take(self.axes()).collect();
        address.get(self.axes()).map_or(Ok(()), |&layer| self.set_layer(b, layer))
    }

    pub fn set_reference(&mut self, reference: Value) {
        (self.reference, self.texture.compare) = (Some(reference), true);
    }

    pub fn project(&mut self, b: &mut Builder, divisor: Value) -> Built<()> {
        let scale = b.emit(Op::FRcp, &[divisor])?;
        for value in self.coordinates.iter_mut().chain(&mut self.reference) {
            *value = b.fmul(*value, scale)?;
        }
        Ok(())
    }

    /// For a stage without derivatives, where the implicit level is 0.
    pub fn make_level_explicit(&mut self, b: &mut Builder) -> Result<()> {
        if self.texture.op == TextureOp::QueryLod {
            return Err(malformed!("only a fragment shader can ask for the level"));
        }
        self.texture.op = TextureOp::Sample(Lod::Explicit);
        self.level = Some(self.level.map_or_else(|| b.f32(0.0), Ok)?);
        Ok(())
    }

    /// Emits it, and gives all that it results in.
    #[cfg(feature = "high-level")]
    pub fn components(&self, b: &mut Builder) -> Result<Components> {
        let vector = self.emit(b)?;
        Ok(extract(b, vector, self.texture.components())?)
    }

    pub fn emit(&self, b: &mut Builder) -> Result<Value> {
        if !is_possible(self.texture) {
            return Err(malformed!("the instruction does not suit the texture's shape"));
        }
        let moves = self.offsets.iter().any(|&offset| b.body().constant(offset) != Some(0));
        let (offsets, kind) = match self.texture.offsets {
            Offsets::One if !moves => (&[][..], Offsets::None),
            kind => (&self.offsets[..], kind),
        };
        let args = TextureArgs {
            texture: self.handles[0],
            sampler: self.handles[1],
            coordinates: &self.coordinates,
            layer: self.layer,
            level: self.level,
            reference: self.reference,
            gradients: &self.gradients,
            offsets,
        };
        Ok(b.emit(Op::Texture(Texture { offsets: kind, ..self.texture }), &args.to_list())?)
    }
}

/// The column or the row of a fragment's pixel.
pub fn fragment_pixel(b: &mut Builder, axis: u32) -> Built {
    let attribute = Attribute::POSITION.offset(axis).unwrap_or(Attribute::POSITION);
    let position = Op::Interpolate { attribute, mode: Interpolation::Linear, at: Location::Center };
    b.emit(position, &[]).and_then(|position| b.convert(Number::F32, Number::S32, position))
}

/// The first components of what a texture or an image operation gave.
#[cfg(feature = "high-level")]
pub fn extract(b: &mut Builder, vector: Value, count: usize) -> Built<Components> {
    components(count, |index| b.emit(Op::Extract(index as u8), &[vector]))
}

#[cfg(feature = "high-level")]
impl Draft<'_, '_, '_> {
    /// Starts an operation on the texture and the sampler whose descriptors are at `start`.
    pub fn sampled(&mut self, op: TextureOp, image: ImageType, start: u32) -> Result<Lookup> {
        let descriptors = &self.pool[start as usize..][..2 * Descriptor::SCALARS as usize];
        // A combined sampler has one handle, even where the builder merges nothing.
        let is_combined = (descriptors[0], descriptors[1]) == (descriptors[2], descriptors[3]);
        let used_as = if is_combined { Opaque::Combined(image) } else { Opaque::Image(image) };
        let (texture, _) = self.handle(start, used_as)?;
        let sampler = match is_combined {
            true => texture,
            false => self.handle(start + Descriptor::SCALARS, Opaque::Sampler)?.0,
        };
        Ok(Lookup::new(op, image.shape, [texture, sampler]))
    }

    /// Makes a lookup a sample. Its `level`, if it has one, is a bias unless it `is_explicit`.
    pub fn choose_level(&mut self, lookup: &mut Lookup, is_explicit: bool) -> Result<()> {
        if is_explicit || self.shader.stage != Stage::Fragment {
            return lookup.make_level_explicit(&mut self.builder);
        }
        let lod = if lookup.level.is_some() { Lod::Bias } else { Lod::Implicit };
        lookup.texture.op = TextureOp::Sample(lod);
        Ok(())
    }

    /// Starts a fetch. `position` ends with any layer, and in an input attachment is relative.
    pub fn fetch(&mut self, image: ImageType, start: u32, position: &[Value]) -> Result<Lookup> {
        let (handle, _) = self.handle(start, Opaque::Image(image))?;
        let mut lookup = Lookup::new(TextureOp::Fetch, image.shape, [handle; 2]);
        let (coordinates, rest) =
            position.split_at_checked(lookup.axes()).ok_or_else(wrong_type)?;
        lookup.coordinates = coordinates.iter().copied().collect();
        if image.shape.arrayed {
            lookup.set_layer(&mut self.builder, *rest.first().ok_or_else(wrong_type)?)?;
        }
        if image.class == ImageClass::Subpass {
            self.add_fragment_position(&mut lookup.coordinates)?;
        }
        Ok(lookup)
    }

    fn add_fragment_position(&mut self, coordinates: &mut [Value]) -> Result<()> {
        self.require_stage(Stage::Fragment)?;
        for (coordinate, axis) in coordinates.iter_mut().zip(0..2) {
            let pixel = fragment_pixel(&mut self.builder, axis)?;
            *coordinate = self.builder.iadd(pixel, *coordinate)?;
        }
        Ok(())
    }
}
