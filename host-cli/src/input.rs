//! A shader file, and the language that it is in.

use std::path::{Path, PathBuf};

use warpsmith::{Language, Options, Place, Stage};

use crate::failure::{Failure, Message, Result};
use crate::glsl::{self, Includes};
use crate::{arguments, files};

/// The text formats that are known by extension.
const TEXT_LANGUAGES: &[(&str, Language)] = &[("ir", Language::Ir), ("tgsi", Language::Tgsi)];
/// The binary ones, which are also known by how they start.
const BINARY_LANGUAGES: &[(&str, &str, Language)] = &[
    ("spv", files::SPIRV, Language::Spirv),
    ("dxbc", files::DXBC, Language::Dxbc),
    ("cso", files::DXBC, Language::Dxbc),
];

pub struct Input {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    language: Language,
    /// The stage that it must have.
    stage: Option<Stage>,
    /// Its entry point, where one run takes several from a module.
    pub entry_point: Option<String>,
    /// Only GLSL has any.
    pub includes: Option<Includes>,
}

impl Input {
    pub fn load(path: &Path, stage: Option<Stage>, settings: &glsl::Settings) -> Result<Self> {
        let (bytes, extension) = (files::read(path)?, files::extension(path));
        if bytes.is_empty() {
            return Err(Failure::new("the file is empty").in_file(path));
        }
        let by_magic = BINARY_LANGUAGES.iter().find(|it| files::binary_kind(&bytes) == Some(it.1));
        let by_name = || BINARY_LANGUAGES.iter().find(|it| it.0 == extension);
        if let Some(&(_, kind, language)) = by_magic.or_else(by_name) {
            files::refuse_other_kinds(&bytes, kind).map_err(|it| it.in_file(path))?;
            return Ok(Self::new(path, language, bytes, stage));
        }
        let text = files::text(&bytes).map_err(|failure| failure.in_file(path))?;
        if let Some(&(_, language)) = TEXT_LANGUAGES.iter().find(|(name, _)| *name == extension) {
            return Ok(Self::new(path, language, text.into_bytes(), stage));
        }
        let stage = glsl_stage(path, stage).map_err(|failure| failure.in_file(path))?;
        Ok(Self::glsl(path, text, stage, Includes::new(path, 0, settings)))
    }

    pub fn new(path: &Path, language: Language, bytes: Vec<u8>, stage: Option<Stage>) -> Self {
        Self { path: path.to_owned(), bytes, language, stage, entry_point: None, includes: None }
    }

    pub fn glsl(path: &Path, text: String, stage: Stage, includes: Includes) -> Self {
        let plain = Self::new(path, Language::Glsl, text.into_bytes(), Some(stage));
        Self { includes: Some(includes), ..plain }
    }

    pub fn options<'a>(&'a self, mut options: Options<'a>) -> Options<'a> {
        (options.language, options.stage) = (self.language, self.stage);
        options.entry_point = self.entry_point.as_deref().or(options.entry_point);
        if let Some(includes) = &self.includes {
            options.glsl.name = &includes.name;
            options.glsl.host = Some(includes);
        }
        options
    }

    /// The files that compiling it has read.
    pub fn included_paths(&self) -> Vec<PathBuf> {
        self.includes.as_ref().map(Includes::paths).unwrap_or_default()
    }

    /// The errors and warnings that compiling it has given.
    pub fn messages(&self) -> Vec<Message> {
        self.includes.as_ref().map(Includes::messages).unwrap_or_default()
    }

    /// An error that the core found in this input.
    pub fn blame(&self, mut error: warpsmith::Error) -> Failure {
        // The number of an instruction means nothing to the author of GLSL.
        error.place.take_if(|place| self.includes.is_some() && matches!(place, Place::Value(_)));
        let (failure, mut messages) = (Failure::from_core(error, &self.bytes), self.messages());
        if messages.iter().all(|message| message.is_warning) {
            messages.extend(failure.messages);
        }
        Failure { messages, ..failure }.in_file(&self.path)
    }
}

pub fn stage_of_extension(path: &Path) -> Option<Stage> {
    arguments::stage(&files::extension(path)).ok()
}

/// The stage in a name such as `x.frag` or `x.frag.glsl`.
pub fn named_stage(path: &Path) -> Option<Stage> {
    stage_of_extension(path).or_else(|| stage_of_extension(&path.with_extension("")))
}

/// The stage in the name, or else the requested one.
fn glsl_stage(path: &Path, requested: Option<Stage>) -> Result<Stage> {
    match (named_stage(path), requested) {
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
