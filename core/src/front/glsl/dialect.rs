//! Finds the dialect of a text whose caller gave none, by trying each.

use super::attempt::Attempt;
use super::language::Profile;
use super::preprocess::{self, suits_vulkan};
use crate::error::Error;
use crate::error::{Result, malformed};
use crate::front::shared::Request;
use crate::ir::Shader;
use crate::options::glsl::Dialect;
use crate::storage::Storage;

/// What a text is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guess {
    Vulkan,
    OpenGl,
    /// ES 1.00, which needs no `#version`.
    Es,
}

/// If every attempt fails, the errors are those of the one that read furthest.
pub fn read<'s>(
    text: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>, Error> {
    use Guess::{Es, OpenGl, Vulkan};
    let options = request.options;
    let stage = options.stage.ok_or(malformed!("GLSL needs to be told its stage"))?;
    let (mut best, mut trials): (_, &[Guess]) = match options.glsl.dialect {
        Some(Dialect::Vulkan) => (Vulkan, &[]),
        Some(_) => (OpenGl, &[]),
        None if !suits_vulkan(text) => (OpenGl, &[OpenGl, Es]),
        // The consoles' compilers knew only OpenGL's, so what they took must mean what it meant.
        None if options.abi.predecessor.is_some() => (OpenGl, &[OpenGl, Vulkan, Es]),
        None => (OpenGl, &[Vulkan, OpenGl, Es]),
    };
    let mut furthest = 0;
    loop {
        let (trial, later) = trials.split_first().unzip();
        let guess = *trial.unwrap_or(&best);
        let dialect = if guess == Vulkan { Dialect::Vulkan } else { Dialect::OpenGl };
        let mut attempt = Attempt {
            unstated: preprocess::unstated(options, dialect, stage),
            is_trial: trial.is_some(),
            progress: 0,
            states_version: false,
        };
        if guess == Es {
            attempt.unstated.set_version(100, Profile::Es);
        }
        let outcome = attempt.read(text, request, storage);
        let Some(later) = later.filter(|_| outcome.is_err()) else { return outcome };
        if attempt.progress > furthest || attempt.progress == furthest && guess == OpenGl {
            (best, furthest) = (guess, attempt.progress);
        }
        let is_over =
            furthest == Attempt::SETTLED || attempt.states_version && matches!(later, [Es]);
        trials = if is_over { &[] } else { later };
    }
}
