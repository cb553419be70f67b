//! What a program cannot run without, where its output has no room for that.

use std::fs;
use std::path::{Path, PathBuf};

use warpsmith::Program;

use super::Emit;
use crate::failure::Result;
use crate::uniforms;

const UNIFORMS: &str = "initial_uniforms";

/// A file beside the output, or an array beside the output's.
pub struct Companion {
    /// What ends its name.
    pub word: String,
    /// Empty if the program does not need it.
    pub bytes: Vec<u8>,
}

impl Companion {
    /// `index` counts the programs of a container.
    fn new(word: &str, index: usize, bytes: Vec<u8>) -> Self {
        Self { word: if index == 0 { word.into() } else { format!("{word}{index}") }, bytes }
    }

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
        let mut add = |word, bytes| companions.push(Companion::new(word, index, bytes));
        if format == Emit::Raw {
            add("constant_data", program.data.to_vec());
            add(
                "copy_shader",
                program.copy_shader.map(|copy| copy.code.to_vec()).unwrap_or_default(),
            );
        }
        // A GSH file has a table of initial values.
        if matches!(format, Emit::Raw | Emit::Dksh | Emit::Cubin) {
            let used = program.reflection.resources.iter().filter(|it| it.slot.is_some());
            let mut block = Vec::new();
            uniforms::set_initial_values(used, |_| true, &mut block)?;
            add(UNIFORMS, block);
        }
    }
    Ok(companions)
}

/// Those that the programs past the first `kept` of an old DKSH file may have left beside it.
pub fn of_dropped_programs(output: &Path, kept: usize) -> Vec<Companion> {
    let old = fs::read(output).unwrap_or_default();
    let count = warpsmith::read_dksh(&old).map_or(0, |programs| programs.len());
    (kept..count).map(|index| Companion::new(UNIFORMS, index, Vec::new())).collect()
}
