//! The target-neutral intermediate representation: scalar SSA with structured control flow.
//!
//! A [`Body`] is one array of instructions in program order, in which markers open and close
//! regions. A pass reads it and drives a [`Builder`], which folds, numbers values and constructs SSA
//! as it goes, and drops dead code when it finishes. One that needs none of that can use a [`Splicer`].

mod body;
mod builder;
#[cfg(feature = "any-nvidia")]
mod divergence;
mod escapes;
mod evaluate;
mod family;
mod inst;
mod legality;
mod modifiers;
mod op;
mod patterns;
mod print;
mod rewrite;
mod shader;
mod splice;
pub mod syntax;
mod texture;
#[cfg(feature = "text")]
mod validate;

pub use body::{Body, Region, RegionId, RegionKind, Value};
#[cfg(any(feature = "text", feature = "glsl"))]
pub use builder::MAX_NESTING;
pub use builder::{Builder, Folding, Label, Variable};
#[cfg(feature = "any-nvidia")]
pub use divergence::Divergence;
pub use escapes::Escapes;
pub use evaluate::{NAN_64, evaluate, half_bits};
pub use family::Family;
pub use inst::Inst;
#[cfg(feature = "register-machine")]
pub use legality::fits_stage;
#[cfg(any(feature = "high-level", feature = "register-machine"))]
pub use legality::is_possible;
#[cfg(feature = "narrow-types")]
pub use modifiers::Lanes;
pub use modifiers::{
    AtomicOp, Axis, Cache, Comparison, Denormals, Detail, Location, Nan, Number, Rounding, Scope,
    Sign, Type, Vote,
};
pub use op::{Effect, Op, Size};
#[cfg(all(feature = "assemble", feature = "text"))]
pub use print::print_bytes;
pub use rewrite::{Args, Edge, Rewriter, rewrite, rewrite_in};
pub use shader::{Shader, Space};
pub use splice::Splicer;
pub use texture::{ImageOp, Lod, Offsets, Texture, TextureArgs, TextureOp};
#[cfg(feature = "build")]
pub use validate::check_signature;
#[cfg(feature = "text")]
pub use validate::validate;

/// Something from the builder, which can fail only for want of storage.
pub type Built<T = Value> = Result<T, crate::storage::Full>;
