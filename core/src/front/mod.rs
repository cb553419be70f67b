//! The front ends. Each only drives the builder.

#[cfg(feature = "build")]
pub mod calls;
#[cfg(feature = "dxbc")]
mod dxbc;
#[cfg(feature = "glsl")]
mod glsl;
#[cfg_attr(
    all(feature = "dxbc", not(any(feature = "high-level", feature = "tgsi"))),
    expect(dead_code, reason = "Direct3D's bytecode needs few of the built-in functions")
)]
pub mod shared;
#[cfg(feature = "spirv")]
pub mod spirv;
#[cfg(feature = "text")]
pub mod text;
#[cfg(feature = "tgsi")]
mod tgsi;

use crate::error::{Error, Result, unsupported};
use crate::ir::Shader;
use crate::options::Language;
use crate::pass::Context;

/// Only a front end can say where in its input a failure lies, so each makes the public error.
pub fn read<'s>(input: &[u8], context: &mut Context<'_, 's>) -> Result<Shader<'s>, Error> {
    let Context { options, back_end, folding, ref mut storage, .. } = *context;
    let request = &shared::Request {
        options,
        folding,
        denormals: back_end.denormals,
        #[cfg(any(feature = "high-level", feature = "register-machine"))]
        derivative: back_end.derivative,
    };
    match request.options.language {
        #[cfg(feature = "spirv")]
        Language::Spirv => spirv::read(input, request, storage),
        #[cfg(feature = "glsl")]
        Language::Glsl => glsl::read(input, request, storage),
        #[cfg(feature = "text")]
        Language::Ir => text::read(input, request, storage),
        #[cfg(feature = "tgsi")]
        Language::Tgsi => tgsi::read(input, request, storage),
        #[cfg(feature = "dxbc")]
        Language::Dxbc => dxbc::read(input, request, storage),
        #[allow(unreachable_patterns, reason = "every front end may be enabled")]
        _ => Err(unsupported!("this build has no front end for the language").into()),
    }
}
