//! The GLSL front end.
//!
//! One pass preprocesses, parses and checks the text, and leaves every function as [`code`]. Then
//! [`emit`] runs that from `main` on, inlining as it goes, through the builder.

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

use language::Feature;
use preprocess::Preprocessor;
use reader::Reader;

use super::shared::{Draft, Request, Source};
use crate::error::{Cause, Error, Failure, Result, malformed};
use crate::interface::Stage;
use crate::ir::{Folding, Shader};
use crate::options::glsl::Dialect;
use crate::storage::Storage;

/// Real shaders have about this many bytes for each operation, with their comments and their layout.
const BYTES_PER_OPERATION: usize = 8;
/// A guess past this would waste more than growing does.
const MOST_EXPECTED: usize = 512;

/// One way to read a text.
#[derive(Clone, Copy)]
struct Attempt {
    dialect: Dialect,
    /// Whether the host hears nothing, and the first error ends it.
    is_trial: bool,
}

/// Why an attempt failed, and how far it had read the text by then.
struct Refusal {
    error: Error,
    progress: u32,
}

pub fn read<'s>(
    text: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>, Error> {
    let mut attempt =
        |dialect, is_trial| read_as(text, request, Attempt { dialect, is_trial }, storage);
    let dialect = match request.options.glsl.dialect {
        Some(dialect) => dialect,
        None => {
            let as_vulkan = match attempt(Dialect::Vulkan, true) {
                Ok(shader) => return Ok(shader),
                Err(refusal) => refusal.progress,
            };
            match attempt(Dialect::OpenGl, true) {
                Ok(shader) => return Ok(shader),
                Err(refusal) if refusal.progress < as_vulkan => Dialect::Vulkan,
                Err(_) => Dialect::OpenGl,
            }
        }
    };
    attempt(dialect, false).map_err(|refusal| refusal.error)
}

fn read_as<'s>(
    text: &[u8],
    request: &Request<'_>,
    attempt: Attempt,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>, Refusal> {
    let refuse = |failure: Failure| Refusal { error: failure.into(), progress: 0 };
    let stage = request
        .options
        .stage
        .ok_or(malformed!("GLSL needs to be told its stage"))
        .map_err(refuse)?;
    let (lasting, frame) = (storage.arena(), storage.frame());
    let (scratch, expected) =
        (frame.arena(), (text.len() / BYTES_PER_OPERATION).min(MOST_EXPECTED));
    let mut input = Preprocessor::new(text, request.options, attempt.dialect, stage, scratch)
        .map_err(refuse)?;
    input.sources.is_quiet = attempt.is_trial;
    let draft = Draft::new(request, stage, scratch, lasting, expected / 2).map_err(refuse)?;
    let mut reader = Reader::new(input, draft, expected).map_err(refuse)?;
    reader.faults.is_trial = attempt.is_trial;
    if let Err(failure) = reader.translate()
        && Some(failure) != reader.faults.first
    {
        reader.report(failure);
    }
    match reader.faults.first {
        None => reader.draft.finish().map_err(refuse),
        Some(first) => {
            let progress = if *first.cause() == Cause::StorageFull {
                u32::MAX
            } else {
                reader.faults.progress
            };
            Err(Refusal { error: reader.input.sources.error(first), progress })
        }
    }
}

impl Reader<'_, '_, '_> {
    fn translate(&mut self) -> Result<()> {
        self.draft.habits.source =
            if self.language().is_vulkan() { Source::Vulkan } else { Source::OpenGl };
        // Constant expressions are worked out at every level of optimisation, and alike.
        self.draft.builder.set_folding(Folding::Exact);
        self.translation_unit()?;
        let has_stage = match self.language().stage {
            Stage::Vertex | Stage::Fragment => true,
            Stage::TessControl | Stage::TessEvaluation => self.has(Feature::TessellationShader),
            Stage::Geometry => self.has(Feature::GeometryShader),
            Stage::Compute => self.has(Feature::ComputeShader),
        };
        self.faults.first.map_or(Ok(()), Err)?;
        let main = self.check_whole_shader()?;
        self.rule(
            has_stage,
            malformed!("this stage needs a later version of GLSL, or an extension"),
        );
        self.faults.first.map_or(Ok(()), Err)?;
        self.draft.builder.set_folding(self.draft.request.folding);
        self.draft.builder.set_precise(self.settings.is_precise || self.input.invariant_all);
        self.emit_shader(main)
    }
}
