//! One reading of a text, from its first byte to the IR.

use super::language::{Feature, Language};
use super::reader::Reader;
use crate::error::{Cause, Error};
use crate::error::{Result, internal, malformed, require};
use crate::front::shared::{Request, Source};
use crate::interface::Stage;
use crate::ir::{Folding, Shader};
use crate::storage::Storage;

pub struct Attempt {
    /// The dialect and the stage, and the version unless the text states one.
    pub unstated: Language,
    /// Whether the host hears nothing, and the first error ends it.
    pub is_trial: bool,
    /// How far the text had been read when it failed.
    pub progress: u32,
    pub states_version: bool,
}

impl Attempt {
    /// The progress of an attempt that did not fail for its dialect.
    pub const SETTLED: u32 = u32::MAX;

    /// A trial's error has no place.
    #[inline(never)]
    pub fn read<'s>(
        &mut self,
        text: &[u8],
        request: &Request<'_>,
        storage: &mut Storage<'s>,
    ) -> Result<Shader<'s>, Error> {
        self.progress = Self::SETTLED;
        let (lasting, frame) = (storage.arena(), storage.frame());
        let mut reader = Reader::new(text, request, &self.unstated, frame.arena(), lasting)?;
        (reader.faults.is_trial, reader.input.sources.is_quiet) = (self.is_trial, self.is_trial);
        if let Err(failure) = reader.translate()
            && Some(failure) != reader.faults.first
        {
            reader.report(failure);
        }
        let (input, at) = (&reader.input, reader.faults.first_at);
        let Some(first) = reader.faults.first else {
            require(
                !input.sources.has_withheld_warnings(),
                internal!("the text must be read again"),
            )?;
            return Ok(reader.draft.finish()?);
        };
        if matches!(first.cause(), Cause::Malformed)
            && !at.is_some_and(|at| input.is_for_dialect(at))
        {
            self.progress = reader.faults.progress;
        }
        self.states_version = input.states_version;
        Err(input.sources.error(first, at.filter(|_| !self.is_trial)))
    }
}

impl Reader<'_, '_, '_> {
    fn translate(&mut self) -> Result<()> {
        self.input.start()?;
        self.draft.habits.source = if self.is_vulkan() { Source::Vulkan } else { Source::OpenGl };
        // Constant expressions are worked out at every level of optimisation, and alike.
        self.draft.builder.set_folding(Folding::Exact);
        self.translation_unit()?;
        let has_stage = match self.stage() {
            Stage::Vertex | Stage::Fragment => true,
            Stage::TessControl | Stage::TessEvaluation => self.has(Feature::TessellationShader),
            Stage::Geometry => self.has(Feature::GeometryShader),
            Stage::Compute => self.has(Feature::ComputeShader),
        };
        self.faults.require_none()?;
        let main = self.check_whole_shader()?;
        require(
            has_stage,
            malformed!("this stage needs a later version of GLSL, or an extension"),
        )?;
        self.draft.builder.set_folding(self.draft.request.folding);
        self.draft.builder.set_precise(self.settings.is_precise || self.input.invariant_all);
        self.draft.shader.line_offset = self.language().line_offset();
        self.emit_shader(main)
    }
}
