//! Each operation's operands, result and stages.

use crate::error::{Result, malformed, require};
use crate::interface::{ResourceKind, Shape};
use crate::ir::legality::{exists, fits_stage, is_possible};
use crate::ir::{
    AtomicOp, Body, Cache, ImageOp, Location, Op, Shader, Texture, TextureOp, Type, Value,
};

use Type::{B32, B64, Bool, Handle, Vector};

const STREAMS: u8 = 4;

struct Checked<'a, 's, 'b> {
    shader: &'a Shader<'s>,
    body: &'a Body<'b>,
    args: &'a [Value],
}

/// The operands are in `body`, which need not be the shader's own yet.
pub fn check_signature(
    shader: &Shader<'_>,
    body: &Body<'_>,
    op: Op,
    ty: Type,
    args: &[Value],
) -> Result<()> {
    let checked = Checked { shader, body, args };
    require(
        fits_stage(op, shader.stage),
        malformed!("this stage has no such operation or attribute"),
    )?;
    checked.operands(op)?;
    let is_right = match op {
        Op::Const => matches!(ty, Bool | B32 | B64) || ty.is_narrow(),
        Op::Load { .. } => matches!(ty, B32 | B64) || ty.is_narrow(),
        Op::Narrow => ty.is_narrow(),
        op => ty == op.result_type(|index| checked.ty(index)),
    };
    require(is_right, malformed!("the result has the wrong type"))?;
    match op {
        Op::Interpolate { at: Location::Sample, .. } => require(
            shader.modes.per_sample,
            malformed!("only a per_sample shader has a sample of its own"),
        ),
        Op::Load { offset, .. } => checked.aligned(offset, ty),
        Op::Store { offset, .. } | Op::Atomic { offset, .. } => {
            checked.aligned(offset, checked.ty(2))
        }
        _ => Ok(()),
    }
}

impl Checked<'_, '_, '_> {
    fn ty(&self, index: usize) -> Type {
        self.args.get(index).map_or(Type::Void, |&arg| self.body.ty(arg))
    }

    /// An operand's type if it is among `allowed`, and otherwise one that it will fail to match.
    fn one_of(&self, index: usize, allowed: &[Type]) -> Type {
        if allowed.contains(&self.ty(index)) { self.ty(index) } else { allowed[0] }
    }

    fn narrow_or(&self, index: usize, other: Type) -> Type {
        if self.ty(index).is_narrow() { self.ty(index) } else { other }
    }

    fn takes(&self, types: &[Type]) -> Result<()> {
        self.takes_words(types, 0)
    }

    /// The operands have these types, and are followed by `words` of 32 bits.
    fn takes_words(&self, types: &[Type], words: usize) -> Result<()> {
        require(
            self.args.len() == types.len() + words,
            malformed!("the number of operands is wrong"),
        )?;
        let matches = |index: usize| self.ty(index) == types.get(index).copied().unwrap_or(B32);
        require((0..self.args.len()).all(matches), malformed!("an operand has the wrong type"))
    }

    fn operands(&self, op: Op) -> Result<()> {
        use Op::*;
        let number = self.one_of(0, &[B32, B64]);
        let scalar = |index| self.one_of(index, &[B32, B64, Bool]);
        match op {
            FNeg | FAbs | FSat | FRound(_) | FRcp | FRsq | FSqrt | INeg | IAbs => {
                self.takes(&[number])
            }
            FMulZeroWins => self.takes(&[B32, B32]),
            FAdd | FMul | FDiv | FMin | FMax | FCmp(..) | IAdd | IMul | IMulHigh(_) | IDiv(_)
            | IRem(_) | IMin(_) | IMax(_) | ICmp(..) => self.takes(&[number; 2]),
            FFma => self.takes(&[number; 3]),
            And | Or | Xor => self.takes(&[scalar(0); 2]),
            Not => self.takes(&[scalar(0)]),
            Shl | Shr(_) => self.takes(&[number, B32]),
            FSinTurns | FCosTurns | FExp2 | FLog2 | FSin | FCos | BitCount | BitReverse
            | FindMsb(_) | Bindless | Input(_) | SamplePosition(_) | Output(_) | ReadOutput(_)
            | Derivative(..) => self.takes(&[B32]),
            Pack | Shuffle | Interpolate { at: Location::Offset, .. } => self.takes(&[B32; 2]),
            BitExtract(_) => self.takes(&[B32; 3]),
            CubeSnap(axis) => {
                require(axis < 3, malformed!("there are only 3 axes")).and(self.takes(&[B32; 3]))
            }
            #[cfg(feature = "narrow-types")]
            HAdd(..) | HMul(..) => self.takes(&[B32; 2]),
            #[cfg(feature = "narrow-types")]
            HFma(..) => self.takes(&[B32; 3]),
            BitInsert => self.takes(&[B32; 4]),
            Low | High => self.takes(&[B64]),
            Narrow => self.takes(&[B32]),
            Widen => self.takes(&[self.narrow_or(0, Type::B16)]),
            Select => self.takes(&[Bool, scalar(1), scalar(1)]),
            Vote(_) | Ballot | Demote | If(_) => self.takes(&[Bool]),
            Convert { from, to, .. } => {
                require(
                    from.is_float() || to.is_float(),
                    malformed!("a conversion needs a float on one side"),
                )?;
                self.takes(&[from.ty()])
            }
            Extract(component) => {
                self.takes(&[Vector])?;
                require(
                    component < self.components(),
                    malformed!("the vector has no such component"),
                )
            }
            Resource(id) => {
                self.takes(&[B32])?;
                let resource = self.shader.resources.get(id.index());
                require(resource.is_some(), malformed!("no such resource is declared"))
            }
            Array { bytes, .. } => {
                require(
                    bytes.get() > 0 && bytes.get().is_multiple_of(4),
                    malformed!("an array must hold whole words"),
                )?;
                self.takes(&[])
            }
            Table { start, bytes } => {
                let bytes = bytes.get();
                let fits = u64::from(start) + u64::from(bytes) <= self.shader.data.len() as u64;
                require(
                    fits && (start | bytes).is_multiple_of(4),
                    malformed!("a table must be whole words of the data"),
                )?;
                self.takes(&[])
            }
            Emit(stream) | EndPrimitive(stream) => {
                require(stream < STREAMS, malformed!("there are only 4 streams"))?;
                self.takes(&[])
            }
            Load { .. } | Store { .. } | Atomic { .. } | BufferSize => self.memory(op),
            HandleBits => {
                self.takes(&[Handle])?;
                self.names(0, &[ResourceKind::SampledTexture, ResourceKind::Image])
            }
            Texture(texture) => self.texture(texture),
            Image { op, shape, .. } => self.image(op, shape),
            Phi => require(
                (0..self.args.len()).all(|index| self.ty(index) == self.narrow_or(0, scalar(0))),
                malformed!("a phi's operands must be scalars of one type"),
            ),
            Const
            | Shared
            | System(_)
            | Interpolate { .. }
            | Barrier
            | Fence(_)
            | Else(_)
            | Block(_)
            | Loop(_)
            | End(_)
            | Break { .. }
            | Halt
            | Unreachable => self.takes(&[]),
        }
    }

    /// Of the vector that is the first operand.
    fn components(&self) -> u8 {
        match self.body.op(self.args[0]) {
            Op::Texture(texture) => texture.components() as u8,
            Op::Image { op: ImageOp::Size, shape, .. } => shape.sizes() as u8,
            _ => 4,
        }
    }

    /// The kind of resource that a handle names. The handle has been checked, as it comes first.
    fn kind(&self, index: usize) -> Option<ResourceKind> {
        match self.body.op(self.args[index]) {
            Op::Resource(id) => Some(self.shader.resources[id].kind),
            _ => None,
        }
    }

    fn names(&self, index: usize, kinds: &[ResourceKind]) -> Result<()> {
        let is_bindless = self.body.op(self.args[index]) == Op::Bindless;
        let fits = is_bindless || self.kind(index).is_some_and(|kind| kinds.contains(&kind));
        require(fits, malformed!("a handle names the wrong kind of resource"))
    }

    fn memory(&self, op: Op) -> Result<()> {
        let data = self.one_of(2, &[B32, B64]);
        let data = if let Op::Store { .. } = op { self.narrow_or(2, data) } else { data };
        self.takes(
            &[Handle, B32, data, data][..match op {
                Op::Load { .. } => 2,
                Op::Atomic { op: AtomicOp::CompareExchange, .. } => 4,
                Op::Store { .. } | Op::Atomic { .. } => 3,
                _ => 1,
            }],
        )?;
        let is_constant = matches!(op, Op::Load { cache: Cache::Constant, .. });
        let is_plain = matches!(op, Op::Load { .. } | Op::Store { .. });
        let fits = match (self.body.op(self.args[0]), self.kind(0)) {
            _ if matches!(op, Op::Store { cache: Cache::Constant, .. }) => false,
            (_, Some(ResourceKind::StorageBuffer)) => true,
            (Op::Table { .. }, _)
            | (_, Some(ResourceKind::UniformBuffer | ResourceKind::PushConstants)) => is_constant,
            (Op::Shared, _) => !is_constant && op != Op::BufferSize,
            (Op::Array { .. }, _) => !is_constant && is_plain,
            _ => false,
        };
        require(fits, malformed!("this memory does not allow the access or its cache mode"))
    }

    fn aligned(&self, offset: u32, ty: Type) -> Result<()> {
        let has_bytes = self.body.op(self.args[0]) == Op::Shared
            || self.kind(0) == Some(ResourceKind::StorageBuffer);
        require(
            has_bytes || !ty.is_narrow(),
            malformed!("only storage buffers and shared memory have accesses of 8 or 16 bits"),
        )?;
        self.body.check_alignment(self.args[1], offset, ty)
    }

    fn texture(&self, texture: Texture) -> Result<()> {
        use ResourceKind::{SampledTexture, Sampler};
        require(is_possible(texture), malformed!("no texture of this shape has this operation"))?;
        require(texture.split(self.args).is_some(), malformed!("the number of operands is wrong"))?;
        self.takes_words(&[Handle; 2], self.args.len() - 2)?;
        self.names(0, &[SampledTexture, ResourceKind::Texture])?;
        let filters =
            matches!(texture.op, TextureOp::Sample(_) | TextureOp::Gather(_) | TextureOp::QueryLod);
        self.names(
            1,
            &[SampledTexture, Sampler, ResourceKind::Texture][..if filters { 2 } else { 3 }],
        )
    }

    fn image(&self, op: ImageOp, shape: Shape) -> Result<()> {
        require(exists(shape), malformed!("no image has this shape"))?;
        let words = match op {
            ImageOp::Size | ImageOp::Samples => 0,
            ImageOp::Load | ImageOp::LoadPacked => ImageOp::coordinates(shape),
            ImageOp::Store => ImageOp::coordinates(shape) + 4,
            ImageOp::Atomic(op) => {
                ImageOp::coordinates(shape) + 1 + usize::from(op == AtomicOp::CompareExchange)
            }
        };
        self.takes_words(&[Handle], words)?;
        self.names(0, &[ResourceKind::Image])
    }
}
