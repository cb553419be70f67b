//! What a program cannot run without, where its output has no room for that.

use std::path::{Path, PathBuf};

use warpsmith::Program;

use super::Emit;
use crate::failure::Result;
use crate::uniforms;

/// A file beside the output, or an array beside the output's.
pub struct Companion {
    /// What ends its name.
    pub word: String,
    /// Empty if the program does not need it.
    pub bytes: Vec<u8>,
}

impl Companion {
    pub fn is_needed(&self) -> bool {
        !self.bytes.is_empty()
    }

    pub fn beside(&self, output: &Path) -> PathBuf {
        output.with_added_extension(&self.word)
    }
}

/// All that an output of this format can have, needed or not.
pub fn of<'s>(
    format: Emit,
    programs: impl IntoIterator<Item = &'s Program<'s>>,
) -> Result<Vec<Companion>> {
    let mut companions = Vec::new();
    for (index, program) in programs.into_iter().enumerate() {
        let mut add = |word: &str, bytes| {
            let word = if index == 0 { word.into() } else { format!("{word}{index}") };
            companions.push(Companion { word, bytes });
        };
        if format == Emit::Raw {
            add("data", program.data.to_vec());
            add("copy", program.copy_shader.map(|copy| copy.code.to_vec()).unwrap_or_default());
        }
        // A GSH file has a table of initial values.
        if matches!(format, Emit::Raw | Emit::Dksh | Emit::Cubin) {
            let used = program.reflection.resources.iter().filter(|it| it.slot.is_some());
            let mut block = Vec::new();
            uniforms::set_initial_values(used, &mut block)?;
            add("uniforms", block);
        }
    }
    Ok(companions)
}
