//! A shader file, brought into a language that the core reads.

use std::path::{Path, PathBuf};

use warpsmith::{Language, Options, Stage};

use crate::failure::{Failure, Result};
use crate::{arguments, files, glsl};

/// The text formats that the core reads itself, by extension.
const TEXT_LANGUAGES: &[(&str, Language)] = &[("ir", Language::Ir), ("tgsi", Language::Tgsi)];

pub struct Input {
    pub path: PathBuf,
    pub language: Language,
    pub bytes: Vec<u8>,
    pub includes: Vec<PathBuf>,
    /// Whether `bytes` are the file's own, so that a place in them means something to the user.
    is_original: bool,
}

impl Input {
    pub fn load(path: &Path, stage: Option<Stage>, settings: &glsl::Settings) -> Result<Self> {
        let (bytes, extension) = (files::read(path)?, files::extension(path));
        if bytes.is_empty() {
            return Err(Failure::new("the file is empty").in_file(path));
        }
        if extension == "spv" || files::binary_kind(&bytes) == Some(files::SPIRV) {
            files::refuse_other_kinds(&bytes, files::SPIRV).map_err(|it| it.in_file(path))?;
            return Ok(Self::original(path, Language::Spirv, bytes));
        }
        let text = files::text(&bytes).map_err(|failure| failure.in_file(path))?;
        if let Some(&(_, language)) = TEXT_LANGUAGES.iter().find(|(name, _)| *name == extension) {
            return Ok(Self::original(path, language, text.into_bytes()));
        }
        let stage = glsl_stage(path, stage).map_err(|failure| failure.in_file(path))?;
        Self::from_glsl(glsl::Source { path, text: &text, lines_before: 0, stage }, settings)
    }

    pub fn original(path: &Path, language: Language, bytes: Vec<u8>) -> Self {
        Self { path: path.to_owned(), language, bytes, includes: Vec::new(), is_original: true }
    }

    pub fn from_glsl(source: glsl::Source<'_>, settings: &glsl::Settings) -> Result<Self> {
        let glsl::Module { spirv, includes } = glsl::translate(source, settings)?;
        Ok(Self {
            includes,
            is_original: false,
            ..Self::original(source.path, Language::Spirv, spirv)
        })
    }

    pub fn options<'a>(&self, mut options: Options<'a>) -> Options<'a> {
        options.language = self.language;
        options
    }

    /// An error that the core found in this input.
    pub fn blame(&self, error: warpsmith::Error) -> Failure {
        let error = if self.is_original { error } else { error.kind.into() };
        Failure::from_core(error, &self.bytes).in_file(&self.path)
    }
}

/// The stage in a name such as `x.frag` or `x.frag.glsl`, or else the requested one.
fn glsl_stage(path: &Path, requested: Option<Stage>) -> Result<Stage> {
    let of_extension = |path: &Path| arguments::stage(&files::extension(path)).ok();
    match (of_extension(path).or_else(|| of_extension(&path.with_extension(""))), requested) {
        (Some(named), Some(requested)) if named != requested => Err(Failure::new(format!(
            "by its name this is a {named} shader, not a {requested} shader"
        ))),
        (Some(stage), _) | (_, Some(stage)) => Ok(stage),
        (None, None) => Err(Failure::usage(
            "this is not SPIR-V, and its name gives no GLSL stage; use `--stage`, or an extension \
             such as `.frag`",
        )),
    }
}
