//! Finds one shader's includes for the core, and keeps what the core says about them.
//!
//! One input may be compiled several times: to verify it, to time it, or in a larger buffer. Each
//! file is read once for all of those, and each message is kept once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use elsa::sync::FrozenMap;
use warpsmith::ErrorKind;
use warpsmith::glsl::{Diagnostic, File, Host, Include, Severity};

use super::Settings;
use crate::failure::Message;
use crate::files;

pub struct Source {
    /// The first path that led to it, as text.
    pub name: String,
    pub text: String,
    path: PathBuf,
    identity: PathBuf,
}

/// The name of the including file, what it asks for, and whether that is in quotes.
type Question = (String, String, bool);

pub struct Includes {
    /// The main file's.
    pub name: String,
    path: PathBuf,
    /// How many lines of the main file come before the shader.
    lines_before: usize,
    directories: Vec<PathBuf>,
    answers: FrozenMap<Question, Box<Result<Arc<Source>, String>>>,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    sources: Vec<Arc<Source>>,
    paths: Vec<PathBuf>,
    messages: Vec<Message>,
}

impl Includes {
    pub fn new(path: &Path, lines_before: usize, settings: &Settings) -> Self {
        Self {
            name: path.display().to_string(),
            path: path.to_owned(),
            lines_before,
            directories: settings.preprocessor.include_directories.clone(),
            answers: FrozenMap::new(),
            record: Mutex::default(),
        }
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Those that have been included so far.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.record().paths.clone()
    }

    /// The errors and warnings so far.
    pub fn messages(&self) -> Vec<Message> {
        self.record().messages.clone()
    }

    pub(super) fn find(&self, from: &str, name: &str, is_quoted: bool) -> Result<&Source, &str> {
        let question = (from.to_owned(), name.to_owned(), is_quoted);
        let load = || Box::new(self.load(from, name, is_quoted));
        self.answers.insert_with(question, load).as_deref().map_err(String::as_str)
    }

    fn load(&self, from: &str, name: &str, is_quoted: bool) -> Result<Arc<Source>, String> {
        let Record { sources, paths, .. } = &mut *self.record();
        let includer = sources.iter().find(|source| source.name == from);
        let beside = includer.map_or(&self.path, |source| &source.path).parent();
        let directories = self.directories.iter().map(PathBuf::as_path);
        let directories = beside.filter(|_| is_quoted).into_iter().chain(directories);
        let mut candidates = directories.map(|directory| directory.join(name));
        let path = candidates.find(|path| path.is_file()).ok_or(match is_quoted {
            true => "it is neither beside this file nor in a directory that `-I` names",
            false => "it is in no directory that `-I` names",
        })?;
        paths.push(path.clone());
        let identity = files::identity(&path);
        if let Some(known) = sources.iter().find(|source| source.identity == identity) {
            return Ok(known.clone());
        }
        let text = files::read_text(&path).map_err(|failure| failure.within(&path))?;
        let path = if identity == files::identity(&self.path) { self.path.clone() } else { path };
        let source = Arc::new(Source { name: path.display().to_string(), text, path, identity });
        sources.push(source.clone());
        Ok(source)
    }
}

impl Host for Includes {
    fn include(&self, include: &Include<'_>) -> Result<File<'_>, &str> {
        let source = self.find(include.from, include.path, include.is_quoted)?;
        Ok(File { name: &source.name, text: source.text.as_bytes() })
    }

    fn report(&self, diagnostic: &Diagnostic<'_>) {
        let Diagnostic { severity, name, line, column, file, ref bytes, .. } = *diagnostic;
        let mut message = match severity {
            Severity::Error(ErrorKind::StorageFull) => return,
            Severity::Warning => Message::warning(diagnostic.message),
            _ => Message::new(diagnostic.message),
        };
        if column > 0 {
            let before = if name == self.name { self.lines_before } else { 0 };
            let text = String::from_utf8_lossy(file.text);
            message = message.at_bytes(&text, before + line as usize, bytes.clone());
        }
        let (message, messages) = (message.in_file(Path::new(name)), &mut self.record().messages);
        if !messages.contains(&message) {
            messages.push(message);
        }
    }
}
