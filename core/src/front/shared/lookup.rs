//! Putting a texture operation together.

use super::math::linear::Components;
use crate::error::{Result, malformed};
use crate::interface::Shape;
use crate::ir::{
    Builder, Built, Lod, Number, Offsets, Op, Rounding, Texture, TextureArgs, TextureOp, Value,
    is_possible,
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
