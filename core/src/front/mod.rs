//! The front ends. Each only drives the builder.

#[cfg(any(feature = "spirv", feature = "tgsi"))]
mod lookup;
#[cfg(any(feature = "spirv", feature = "tgsi", feature = "text"))]
pub mod math;
#[cfg(feature = "spirv")]
mod spirv;
#[cfg(any(feature = "spirv", feature = "tgsi", feature = "text"))]
mod system;
#[cfg(feature = "text")]
pub mod text;
#[cfg(feature = "tgsi")]
mod tgsi;

use crate::error::{Error, Result};
use crate::ir::{Denormals, Folding, Shader};
use crate::options::Options;
use crate::storage::Storage;

/// How an input is to be read.
pub struct Request<'r> {
    pub options: &'r Options<'r>,
    pub folding: Folding,
    /// The target's own mode.
    pub denormals: Denormals,
}

#[cfg(any(feature = "spirv", feature = "tgsi"))]
impl Request<'_> {
    /// What a derivative is where the shader leaves the choice: NVIDIA's lanes trade with their own
    /// neighbours, and TeraScale's texture unit looks at the quad's first row or column.
    fn cheapest_derivative(&self) -> crate::ir::Detail {
        use crate::ir::Detail::{Coarse, Fine};
        if self.options.target.isa.is_nvidia() { Fine } else { Coarse }
    }
}

pub fn read<'s>(
    input: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>> {
    match request.options.language {
        #[cfg(feature = "spirv")]
        crate::Language::Spirv => spirv::read(input, request, storage),
        #[cfg(feature = "text")]
        crate::Language::Ir => text::read(input, request, storage),
        #[cfg(feature = "tgsi")]
        crate::Language::Tgsi => tgsi::read(input, request, storage),
        #[allow(unreachable_patterns, reason = "every front end may be enabled")]
        _ => Err(Error::unsupported("this build has no front end for the language")),
    }
}
