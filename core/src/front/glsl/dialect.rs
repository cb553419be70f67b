//! Finds the dialect of a text whose caller gave none, by trying each.

use super::attempt::{Attempt, Refusal};
use super::language::{Language, Profile};
use super::preprocess;
use crate::error::{Error, malformed};
use crate::front::shared::Request;
use crate::ir::Shader;
use crate::options::glsl::Dialect;
use crate::storage::Storage;

/// If every attempt fails, the errors are those of the one that read furthest.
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
        let (vulkan, open_gl, predecessor) =
            (unstated(Dialect::Vulkan), chosen, chosen.predecessor);
        let es =
            Language { predecessor, ..Language::new(100, Profile::Es, Dialect::OpenGl, stage) };
        // The consoles' compilers knew only OpenGL's, so what they took must mean what it meant.
        let order =
            if predecessor.is_some() { [open_gl, vulkan, es] } else { [vulkan, open_gl, es] };
        let (mut furthest, mut has_version) = (0, false);
        for unstated in order {
            if has_version && unstated.is_es() {
                break;
            }
            let Refusal { progress, states_version, .. } =
                match (Attempt { unstated, is_trial: true }).read(text, request, storage) {
                    Ok(shader) => return Ok(shader),
                    Err(refusal) => refusal,
                };
            let wins_ties = !unstated.is_es() && !unstated.is_vulkan();
            if progress > furthest || progress == furthest && wins_ties {
                (chosen, furthest) = (unstated, progress);
            }
            if progress == Refusal::SETTLED {
                break;
            }
            has_version = states_version;
        }
    }
    Attempt { unstated: chosen, is_trial: false }
        .read(text, request, storage)
        .map_err(|refusal| refusal.error)
}
