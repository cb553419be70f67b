//! The files of one shader, and the text that glslang gets for them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use glslang::include::{IncludeHandler, IncludeResult, IncludeType};

use super::{Flavour, Source, version};
use crate::failure::Failure;
use crate::files;

const MAX_INCLUDE_DEPTH: usize = 64;
const MAX_INCLUDES: usize = 4096;
const MAX_BYTES: usize = 4 << 20;

/// This has to follow `#version`, so it cannot go in glslang's preamble.
const EXTENSIONS: &str = "#extension GL_GOOGLE_include_directive : enable\n";

pub struct File {
    pub path: PathBuf,
    pub text: String,
}

/// glslang knows each file by its index here, so that no path has to survive its lexer or its log.
pub struct Sources<'a> {
    pub files: Vec<File>,
    /// Why an `#include` was refused.
    pub refusal: Option<Failure>,
    directories: &'a [PathBuf],
    identities: HashSet<PathBuf>,
    /// The size of all the text so far.
    bytes: &'a AtomicUsize,
}

pub fn check_size(bytes: usize) -> Result<(), Failure> {
    let over = || Failure::over_limit(MAX_BYTES, "bytes of GLSL, with its includes");
    (bytes <= MAX_BYTES).then_some(()).ok_or_else(over)
}

impl<'a> Sources<'a> {
    pub fn new(source: Source<'_>, directories: &'a [PathBuf], bytes: &'a AtomicUsize) -> Self {
        let text = "\n".repeat(source.lines_before) + source.text;
        Self {
            files: vec![File { path: source.path.to_owned(), text }],
            refusal: None,
            directories,
            identities: HashSet::from([files::identity(source.path)]),
            bytes,
        }
    }

    fn find(&self, kind: IncludeType, name: &str, includer: &str) -> Option<PathBuf> {
        let includer = self.files.get(includer.parse().unwrap_or(0))?;
        let beside = includer.path.parent().filter(|_| kind == IncludeType::Local);
        let directories = beside.into_iter().chain(self.directories.iter().map(PathBuf::as_path));
        directories.map(|directory| directory.join(name)).find(|path| path.is_file())
    }

    fn load(&mut self, path: &Path, depth: usize) -> Result<String, Failure> {
        let is_new = self.identities.insert(files::identity(path));
        let text = files::read_text(path)?;
        if !is_new && text.lines().any(|line| directive(line, "pragma") == Some("once")) {
            return Ok(String::new());
        }
        if depth > MAX_INCLUDE_DEPTH {
            return Err(Failure::over_limit(MAX_INCLUDE_DEPTH, "nested includes").in_file(path));
        }
        if self.files.len() > MAX_INCLUDES {
            return Err(Failure::over_limit(MAX_INCLUDES, "includes").in_file(path));
        }
        check_size(self.bytes.fetch_add(text.len(), Ordering::Relaxed) + text.len())?;
        Ok(text)
    }
}

impl IncludeHandler for Sources<'_> {
    fn include(
        &mut self,
        kind: IncludeType,
        name: &str,
        includer: &str,
        depth: usize,
    ) -> Option<IncludeResult> {
        let path = self.find(kind, name, includer).filter(|_| self.refusal.is_none())?;
        let text = self.load(&path, depth).map_err(|failure| self.refusal = Some(failure)).ok()?;
        let data = ascii(&text);
        self.files.push(File { path, text });
        Some(IncludeResult { name: (self.files.len() - 1).to_string(), data })
    }
}

/// The shader with a version that SPIR-V allows and with `#include` enabled, at its own line numbers.
pub fn main_text(source: Source<'_>, flavour: Flavour) -> String {
    let (body, version) = take_version(source.text).unwrap_or((source.text.to_owned(), "110"));
    let (version, prelude) = version::lift(version, flavour, source.stage);
    let first = source.lines_before + 1;
    ascii(&format!("#version {version}\n{EXTENSIONS}{prelude}#line {first}\n{body}"))
}

/// The text without its leading `#version` directive, and that directive's arguments.
fn take_version(text: &str) -> Option<(String, &str)> {
    let mut rest = text.trim_start();
    while rest.starts_with('/') {
        let end = if rest.starts_with("/*") { "*/" } else { "\n" };
        rest = rest.get(2..)?.split_once(end)?.1.trim_start();
    }
    let line = before_comment(rest.lines().next()?);
    let body = [&text[..text.len() - rest.len()], &rest[line.len()..]].concat();
    Some((body, directive(line, "version")?))
}

/// What follows `#name`, if the line is that directive.
fn directive<'t>(line: &'t str, name: &str) -> Option<&'t str> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix(name)?;
    Some(before_comment(rest).trim())
}

fn before_comment(line: &str) -> &str {
    line.split('/').next().unwrap_or_default()
}

/// glslang may quote one byte of a longer character in its log, and the bindings panic on that.
/// Outside comments and file names such characters are errors anyway, as their stand-in is.
fn ascii(text: &str) -> String {
    let mut result = String::with_capacity(text.len() + 1);
    for line in text.lines() {
        let keep = directive(line, "include").is_some();
        result.extend(line.chars().map(|c| if keep || c.is_ascii() { c } else { '`' }));
        result.push('\n');
    }
    result
}
