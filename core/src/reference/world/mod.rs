//! The world that a shader runs in, whichever chip or interpreter runs it: what is bound, what the
//! fixed-function stages feed it, and what it hands back.
//!
//! The interpreter and the simulators share this model, so they can be compared bit for bit. It
//! imports nothing from the compiler.

mod bindings;
mod executor;
mod format;
mod raster;
mod sampler;
mod sampling;
mod texture;
mod texture_unit;
mod trap;

pub use bindings::{Binding, Device};
pub use executor::{
    Attributes, Draw, Emission, Executor, Fragment, InputPrimitive, Patch, Quad, Vertex,
};
#[cfg(feature = "internals")]
pub use format::Channel;
pub use format::Layout;
pub use raster::{Location, RasterPrimitive, sample_offset, snap_offset};
pub use sampler::{DepthTest, Filter, Sampler, Wrap};
pub(crate) use sampling::cube_face;
pub use sampling::{Lod, Lookup};
pub use texture::{Extent, Form, Texel, Texture};
pub use texture_unit::{
    Filtering, Handle, Sampling, TexelAccess, TextureUnit, absent, joined, read_padded, words_of,
};
pub use trap::{Cause, Site, Trap};
