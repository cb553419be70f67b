//! One reading of a text, from its first byte to the IR.

use super::language::{Feature, Language};
use super::preprocess::Preprocessor;
use super::reader::Reader;
use crate::error::{Cause, Error, Failure, Result, internal, malformed};
use crate::front::shared::{Draft, Request, Sizes, Source};
use crate::interface::Stage;
use crate::ir::{Folding, Shader};
use crate::storage::Storage;

/// Real shaders have about this many bytes for each operation, with their comments and their layout.
const BYTES_PER_OPERATION: usize = 8;
/// A guess past this would waste more than growing does.
const MOST_EXPECTED: usize = 512;

#[derive(Clone, Copy)]
pub struct Attempt {
    /// The dialect and the stage, and the version unless the text states one.
    pub unstated: Language,
    /// Whether the host hears nothing, and the first error ends it.
    pub is_trial: bool,
}

pub struct Refusal {
    pub error: Error,
    /// How far the text had been read.
    pub progress: u32,
    pub states_version: bool,
}

impl Refusal {
    /// The progress of an attempt that did not fail for its dialect.
    pub const SETTLED: u32 = u32::MAX;
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self { error: failure.into(), progress: Self::SETTLED, states_version: true }
    }
}

impl Attempt {
    pub fn read<'s>(
        self,
        text: &[u8],
        request: &Request<'_>,
        storage: &mut Storage<'s>,
    ) -> Result<Shader<'s>, Refusal> {
        let (lasting, frame) = (storage.arena(), storage.frame());
        let (scratch, expected) =
            (frame.arena(), (text.len() / BYTES_PER_OPERATION).min(MOST_EXPECTED));
        let mut input = Preprocessor::new(text, request.options, self.unstated, scratch)?;
        input.sources.is_quiet = self.is_trial;
        let sizes = Sizes { results: expected / 2, types: 16, members: 16 };
        let draft = Draft::new(request, self.unstated.stage, scratch, lasting, sizes)?;
        let mut reader = Reader::new(input, draft, expected)?;
        reader.faults.is_trial = self.is_trial;
        if let Err(failure) = reader.translate()
            && Some(failure) != reader.faults.first
        {
            reader.report(failure);
        }
        let is_meant = reader.faults.first_at.is_some_and(|at| reader.input.is_for_dialect(at));
        let Reader { input: Preprocessor { sources, states_version, .. }, faults, draft, .. } =
            reader;
        match faults.first {
            None if sources.has_withheld_warnings() => {
                Err(internal!("the text must be read again").into())
            }
            None => Ok(draft.finish()?),
            Some(first) => Err(Refusal {
                error: sources.error(first, faults.first_at),
                progress: match first.cause() {
                    Cause::Malformed(_) if !is_meant => faults.progress,
                    _ => Refusal::SETTLED,
                },
                states_version,
            }),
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
        self.draft.shader.line_offset = self.language().line_offset();
        self.emit_shader(main)
    }
}
