//! The shaders that an input holds.

use std::path::Path;

use warpsmith::{Stage, inspect};

use crate::files;

/// A shader: its input, and what chooses it there.
#[derive(Clone)]
pub struct Entry<'a> {
    pub path: &'a Path,
    pub stage: Option<Stage>,
    pub name: Option<String>,
}

impl<'a> Entry<'a> {
    /// Each entry point of a SPIR-V module that is called `wanted`, if that is given. Any other input
    /// stays one shader, and so does one whose stage is chosen or that can be read only once.
    pub fn all_in_module(self, wanted: Option<&str>) -> Vec<Self> {
        let is_open = self.stage.is_none()
            && self.path != files::STANDARD_STREAM
            && !files::is_stream(self.path);
        // Loading it will report a failure.
        let bytes = is_open.then(|| files::read(self.path).ok()).flatten().unwrap_or_default();
        let entry = |(stage, name): (_, Vec<u8>)| Self {
            path: self.path,
            stage: Some(stage),
            name: String::from_utf8(name).ok(),
        };
        let entries: Vec<_> = inspect::entry_points(&bytes)
            .map(|(stage, name)| entry((stage, name.collect())))
            .filter(|it| wanted.is_none() || it.name.as_deref() == wanted)
            .collect();
        if entries.is_empty() { vec![self] } else { entries }
    }
}
