//! The GLSL front end.
//!
//! One pass preprocesses, parses and checks the text, and leaves every function as [`code`]. Then
//! [`emit`] runs that from `main` on, inlining as it goes, through the builder.

mod attempt;
mod built_ins;
mod check;
mod code;
mod emit;
mod extensions;
mod faults;
mod features;
mod functions;
mod keywords;
mod language;
mod layout_names;
mod lex;
mod names;
mod number;
mod parse;
mod preprocess;
mod qualifiers;
mod reader;
mod sources;
mod symbols;
mod token;
mod type_names;
mod types;

use attempt::{Attempt, Refusal};
use language::{Language, Profile};

use super::shared::Request;
use crate::error::{Error, malformed};
use crate::ir::Shader;
use crate::options::glsl::Dialect;
use crate::storage::Storage;

/// With no dialect given, a text is tried as Vulkan's, as OpenGL's, and as ES 1.00, which needs no
/// `#version`. If all fail, the errors are those of the one that read furthest.
pub fn read<'s>(
    text: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>, Error> {
    let options = request.options;
    let stage = options.stage.ok_or(malformed!("GLSL needs to be told its stage"))?;
    let unstated = |dialect| preprocess::unstated(options, dialect, stage);
    let mut chosen = unstated(options.glsl.dialect.unwrap_or(Dialect::OpenGl));
    if options.glsl.dialect.is_none() {
        let es = Language {
            predecessor: chosen.predecessor,
            ..Language::new(100, Profile::Es, Dialect::OpenGl, stage)
        };
        let mut furthest = 0;
        for unstated in [unstated(Dialect::Vulkan), chosen, es] {
            let Refusal { progress, states_version, .. } =
                match (Attempt { unstated, is_trial: true }).read(text, request, storage) {
                    Ok(shader) => return Ok(shader),
                    Err(refusal) => refusal,
                };
            if progress > furthest || progress == furthest && !unstated.is_es() {
                (chosen, furthest) = (unstated, progress);
            }
            if progress == Refusal::SETTLED || states_version && !unstated.is_vulkan() {
                break;
            }
        }
    }
    Attempt { unstated: chosen, is_trial: false }
        .read(text, request, storage)
        .map_err(|refusal| refusal.error)
}
