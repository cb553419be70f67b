//! `--dump`: the shader after each pass.

use std::collections::HashMap;
use std::io::Write;

use warpsmith::Pass;
use warpsmith::inspect::Snapshot;

use super::unit::{Compiler, Task};
use crate::arguments::Passes;
use crate::failure::Result;
use crate::storage::Storage;

impl Compiler<'_> {
    /// A compilation of its own, so that printing is no part of the measured one.
    pub fn dump(&self, task: &Task<'_>, passes: &[Passes]) -> Result<()> {
        let input = task.input;
        let (mut text, mut idle) = (String::new(), passes.to_vec());
        let result = Storage::new(None).lend(|memory| {
            text = format!("// {}\n", input.path.display());
            let mut runs = HashMap::new();
            let show = |pass: Pass, form: &Snapshot<'_, '_>| {
                if passes.iter().any(|wanted| wanted.includes(pass)) {
                    let part = form.part().map(|part| format!(", in the {part}"));
                    let heading = format!("// after {pass}{}", part.unwrap_or_default());
                    text += &match *runs
                        .entry(heading.clone())
                        .and_modify(|run| *run += 1)
                        .or_insert(1)
                    {
                        1 => format!("{heading}\n{form}"),
                        run => format!("{heading}, run {run}\n{form}"),
                    };
                }
                idle.retain(|wanted| !wanted.includes(pass));
            };
            self.translate(task, memory, show).map(drop)
        });
        for wanted in idle.iter().filter(|_| result.is_ok()) {
            if let Passes::Only(pass) = wanted {
                text += &format!("// {pass} did not run for {}\n", input.path.display());
            }
        }
        let _ = std::io::stderr().write_all(text.as_bytes());
        result.map_err(|error| input.blame(error))
    }
}
