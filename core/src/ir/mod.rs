//! The target-neutral intermediate representation: scalar SSA with structured control flow.
//!
//! A [`Body`] is one array of instructions in program order, in which markers open and close
//! regions. It is never edited in place. A pass reads it and drives a [`Builder`], which folds,
//! numbers values and constructs SSA as it goes, and drops dead code when it finishes.

mod body;
mod builder;
mod divergence;
mod escapes;
mod evaluate;
mod modifiers;
mod op;
mod patterns;
mod print;
mod rewrite;
mod shader;
pub mod syntax;
mod texture;
mod validate;

pub use body::{Body, Inst, Region, RegionId, RegionKind, Value};
pub use builder::{Builder, Folding, Label, MAX_NESTING, Variable};
pub use divergence::Divergence;
pub use escapes::Escapes;
pub use evaluate::{NAN_32, NAN_64, evaluate};
pub use modifiers::{
    AtomicOp, Axis, Cache, Comparison, Denormals, Detail, Location, Nan, Number, Rounding, Scope,
    Sign, Type, Vote,
};
pub use op::{Bits, Effect, Op};
pub use rewrite::{Args, Edge, Rewriter, rewrite};
pub use shader::{Shader, Space};
pub use texture::{ImageOp, Lod, Offsets, Texture, TextureArgs, TextureOp};
pub use validate::{check_signature, fits_stage, is_possible, validate};

/// Something from the builder, which can fail only for want of storage.
pub type Built<T = Value> = Result<T, crate::storage::Full>;
