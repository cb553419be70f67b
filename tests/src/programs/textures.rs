//! Texture lookups and image accesses.

use warpsmith::ResourceKind;
use warpsmith::internals::interface::{Dimension, ResourceId, Shape};
use warpsmith::internals::ir::{
    AtomicOp, Cache, ImageOp, Lod, Number, Offsets, Op, Sign, Texture, TextureArgs, TextureOp,
    Value,
};

use super::generator::{Generator, Kind};

/// With the buffers, few enough for every chip's tables.
const MAX_RESOURCES: usize = 7;

const fn shape(dimension: Dimension, arrayed: bool) -> Shape {
    Shape { dimension, arrayed, multisampled: false }
}

const SHAPES: &[Shape] = &[
    shape(Dimension::D2, false),
    shape(Dimension::D2, false),
    shape(Dimension::D2, true),
    shape(Dimension::D1, false),
    shape(Dimension::D1, true),
    shape(Dimension::D3, false),
    shape(Dimension::Cube, false),
    shape(Dimension::Cube, true),
    shape(Dimension::Rect, false),
    shape(Dimension::Buffer, false),
    Shape { multisampled: true, ..shape(Dimension::D2, false) },
    Shape { multisampled: true, ..shape(Dimension::D2, true) },
];

impl Generator<'_, '_> {
    /// A new resource while there is room, and otherwise an old one of its kind.
    fn shaped(&mut self, kind: ResourceKind) -> (ResourceId, Shape) {
        let old: Vec<_> =
            (0..self.resources.len()).filter(|&index| self.resources[index].0 == kind).collect();
        if !old.is_empty() && self.resources.len() >= MAX_RESOURCES {
            let index = self.choices.pick(&old);
            return (ResourceId::new(index), self.resources[index].1.unwrap());
        }
        let shape = self.choices.pick(SHAPES);
        (self.declare(kind, Some(shape)), shape)
    }

    fn sampler(&mut self) -> Value {
        let old = self.resources.iter().rposition(|&(kind, _)| kind == ResourceKind::Sampler);
        let id = match old {
            Some(index) if self.resources.len() >= MAX_RESOURCES => ResourceId::new(index),
            _ => self.declare(ResourceKind::Sampler, None),
        };
        self.handle(id)
    }

    fn texture_operation(&mut self, shape: Shape) -> Texture {
        use Dimension::{Buffer, Cube, D2, D3, Rect};
        let filters = !shape.multisampled && shape.dimension != Buffer;
        let lods = &Lod::ALL[if self.has_quads() { 0 } else { Lod::Explicit as usize }..];
        let op = match self.choices.below(12) {
            1 => TextureOp::Size,
            2 if shape.multisampled => TextureOp::Samples,
            2 if filters && shape.dimension != Rect => TextureOp::Levels,
            3 if filters && self.has_quads() => TextureOp::QueryLod,
            4 | 5 if filters && matches!(shape.dimension, D2 | Cube | Rect) => {
                TextureOp::gather(self.choices.below(4) as u32)
            }
            6 | 7 if shape.dimension != Cube => TextureOp::Fetch,
            _ if filters => TextureOp::Sample(self.choices.pick(lods)),
            _ => TextureOp::Fetch,
        };
        let blends = matches!(op, TextureOp::Sample(_) | TextureOp::Gather(_));
        let offsets = match op {
            _ if !filters
                || shape.dimension == Cube
                || !op.reads_texels()
                || !self.choices.one_in(3) =>
            {
                Offsets::None
            }
            TextureOp::Gather(_) if self.choices.one_in(2) => Offsets::Four,
            _ => Offsets::One,
        };
        let compare = blends && shape.dimension != D3 && self.choices.one_in(4);
        let op =
            if compare && matches!(op, TextureOp::Gather(_)) { TextureOp::gather(0) } else { op };
        Texture { op, shape, compare, offsets }
    }

    /// A float of moderate size that is not 0, as a cube's direction must not be.
    fn coordinate(&mut self, depth: usize) -> Value {
        let any = self.expression(Kind::Float, depth);
        let unit = self.emit(Op::FSat, &[any]);
        self.builder.with_float(Op::FAdd, unit, self.choices.pick(&[0.125, -0.4, 0.3])).unwrap()
    }

    fn several(&mut self, count: usize, mut one: impl FnMut(&mut Self) -> Value) -> Vec<Value> {
        (0..count).map(|_| one(self)).collect()
    }

    pub fn texture(&mut self, kind: Kind, depth: usize) -> Value {
        let is_separate = self.features.separate_samplers;
        let (id, shape) = self.shaped(if is_separate {
            ResourceKind::Texture
        } else {
            ResourceKind::SampledTexture
        });
        let (how, handle) = (self.texture_operation(shape), self.handle(id));
        let (op, axes) = (how.op, shape.dimension.coordinates());
        let has_levels = !matches!(shape.dimension, Dimension::Rect | Dimension::Buffer);
        let coordinates = match op {
            TextureOp::Fetch => self.several(axes, |this| this.bounded(3, depth)),
            TextureOp::Size | TextureOp::Levels | TextureOp::Samples => Vec::new(),
            _ => self.several(axes, |this| this.coordinate(depth)),
        };
        let level = match op {
            TextureOp::Sample(Lod::Bias | Lod::Explicit) => Some(self.coordinate(0)),
            TextureOp::Size if shape.multisampled => Some(self.word(0)),
            TextureOp::Fetch | TextureOp::Size => {
                Some(if has_levels { self.bounded(1, 0) } else { self.word(0) })
            }
            _ => None,
        };
        let gradients = if op == TextureOp::Sample(Lod::Gradient) { 2 * axes } else { 0 };
        let offsets = [0, axes, 8][how.offsets as usize];
        let args = TextureArgs {
            texture: handle,
            sampler: if is_separate { self.sampler() } else { handle },
            coordinates: &coordinates,
            layer: (shape.arrayed && op.reads_texels()).then(|| self.bounded(1, depth)),
            level,
            reference: how.compare.then(|| self.coordinate(0)),
            gradients: &self.several(gradients, |this| this.coordinate(0)),
            offsets: &self.several(offsets, |this| {
                this.builder.u32((this.choices.below(16) as u32).wrapping_sub(8)).unwrap()
            }),
        };
        let vector = self.emit(Op::Texture(how), &args.to_list());
        self.use_vector(how, vector, kind)
    }

    /// Adds up some of the components.
    fn use_vector(&mut self, how: Texture, vector: Value, kind: Kind) -> Value {
        let components = match how.op {
            TextureOp::Size => {
                how.shape.dimension.coordinates().min(2) + usize::from(how.shape.arrayed)
            }
            TextureOp::QueryLod => 2,
            TextureOp::Levels | TextureOp::Samples => 1,
            TextureOp::Sample(_) if how.compare => 1,
            _ => 4,
        };
        let is_float = how.op.reads_texels() || how.op == TextureOp::QueryLod;
        let count = 1 + self.choices.below(components);
        let parts = self.several(count, |this| {
            let component = this.choices.below(components) as u8;
            this.emit(Op::Extract(component), &[vector])
        });
        let add = if is_float { Op::FAdd } else { Op::IAdd };
        let sum = parts.into_iter().reduce(|sum, part| self.emit(add, &[sum, part])).unwrap();
        match (is_float, kind) {
            (true, Kind::Int) => self.settled(Kind::Float, sum),
            (false, Kind::Float) => self.builder.convert(Number::U32, Number::F32, sum).unwrap(),
            _ => sum,
        }
    }

    /// Each invocation has its own texel, or none.
    pub fn write_image(&mut self) {
        let (id, shape) = self.shaped(ResourceKind::Image);
        let invocation = self.invocation();
        let mut args = vec![self.handle(id), invocation];
        if shape.dimension.coordinates() > 1 {
            args[1] = self.with(Op::And, invocation, 7);
            args.push(self.with(Op::Shr(Sign::Unsigned), invocation, 3));
        }
        while args.len() <= ImageOp::coordinates(shape) {
            args.push(self.bounded(1, 0));
        }
        let atomic = ImageOp::Atomic(
            self.choices.pick(&AtomicOp::ALL[..=AtomicOp::CompareExchange as usize]),
        );
        let op = self.choices.pick(&[ImageOp::Store, ImageOp::Load, atomic]);
        let data = match op {
            ImageOp::Store => 4,
            ImageOp::Atomic(op) => 1 + usize::from(op == AtomicOp::CompareExchange),
            _ => 0,
        };
        args.extend(self.several(data, |this| this.expression(Kind::Int, 1)));
        let result = self.emit(Op::Image { op, shape, cache: Cache::Cached }, &args);
        match op {
            ImageOp::Load => {
                let red = self.emit(Op::Extract(0), &[result]);
                self.assign(Kind::Int, red);
            }
            ImageOp::Atomic(_) => self.keep_atomic(Kind::Int, result),
            _ => {}
        }
    }
}
