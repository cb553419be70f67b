//! The front ends. Each only drives the builder.

#[cfg(feature = "text")]
pub mod text;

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

pub fn read<'s>(
    input: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>> {
    match request.options.language {
        #[cfg(feature = "text")]
        crate::Language::Ir => text::read(input, request, storage),
        _ => Err(Error::unsupported("this build has no front end for the language")),
    }
}
