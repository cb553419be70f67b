//! The world that a shader runs in, whichever chip or interpreter runs it: what is bound, what the
//! fixed-function stages feed it, and what it hands back.
//!
//! The interpreter and the simulators share this model, so they can be compared bit for bit. It
//! imports nothing from the compiler.

mod bindings;
mod executor;
mod format;
pub mod nvidia;
mod raster;
mod sampler;
mod sampling;
pub mod terascale;
mod texture;
mod texture_unit;
mod trap;

use alloc::boxed::Box;

use crate::program::Program;
use crate::reference::trace::Tracer;
use crate::target::Abi;

pub use bindings::{Binding, Device};
pub use executor::{
    Attributes, Draw, Emission, Executor, Fragment, InputPrimitive, Patch, Quad, Vertex,
};
pub use format::{Channel, Layout};
pub use raster::{Location, RasterPrimitive, sample_offset, snap_offset};
pub use sampler::{DepthTest, Filter, Sampler, Wrap};
pub use sampling::{Lod, Lookup, round_layer};
pub use texture::{Extent, Form, Texel, Texture};
pub use texture_unit::{
    Filtering, Handle, Sampling, TexelAccess, TextureUnit, absent, joined, read_padded, words_of,
};
pub use trap::{Cause, Site, Trap};

/// The simulator of a program's chip, loaded with its encoded bytes.
pub fn simulator<'p>(
    program: &'p Program<'_>,
    abi: &'p Abi,
) -> Result<Box<dyn Executor + 'p>, Trap> {
    traced_simulator(program, abi, |_| None)
}

/// The same, with a tracer for each of its programs. That is asked for by the name of the stage,
/// or as `copy` for a copy shader.
pub fn traced_simulator<'p>(
    program: &'p Program<'_>,
    abi: &'p Abi,
    tracer: impl Fn(&'static str) -> Option<Tracer>,
) -> Result<Box<dyn Executor + 'p>, Trap> {
    let own = tracer(program.stage.name());
    Ok(if program.target.isa.is_nvidia() {
        Box::new(nvidia::Driver::new(program, abi)?.traced(own))
    } else {
        Box::new(terascale::Driver::new(program, abi)?.traced(own, tracer("copy")))
    })
}
