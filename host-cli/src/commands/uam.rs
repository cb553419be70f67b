//! The command line of uam, deko3d's shader compiler, so that a Makefile changes only a name.

use std::path::PathBuf;

use warpsmith::{Stage, Target};

use super::compile::{Compile, Emit};
use crate::arguments::{self, Machine};
use crate::failure::{Failure, Result};
use crate::glsl::{self, Preprocessor};

#[derive(clap::Args)]
#[command(next_help_heading = "With no command, as uam for the Nintendo Switch")]
#[group(args = ["file", "stage"], multiple = true)]
pub struct Uam {
    /// OpenGL GLSL, or SPIR-V
    file: PathBuf,
    /// vert, tess_ctrl, tess_eval, geom, frag or comp
    #[arg(short, long, value_parser = arguments::stage)]
    stage: Stage,
    /// Write a DKSH module
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the raw machine code
    #[arg(short, long, value_name = "FILE")]
    raw: Option<PathBuf>,
    /// Write the intermediate code, which here is Warpsmith's IR
    #[arg(short, long, value_name = "FILE")]
    tgsi: Option<PathBuf>,
    #[command(flatten)]
    preprocessor: Preprocessor,
}

impl Uam {
    pub fn perform(self) -> Result<()> {
        let wanted = [(self.out, Emit::Dksh), (self.raw, Emit::Raw), (self.tgsi, Emit::Ir)];
        let outputs: Vec<_> =
            wanted.into_iter().filter_map(|(path, emit)| Some((path?, emit))).collect();
        if outputs.is_empty() {
            return Err(Failure::usage("no output file; use `-o`, `-r` or `-t`"));
        }
        let mut compile = Compile::default();
        compile.inputs = vec![self.file];
        compile.target = Target::from_name("gm20b").map(Machine::Chip);
        compile.stage = Some(self.stage);
        compile.abi = Some("deko3d".into());
        compile.glsl = glsl::Settings::opengl(self.preprocessor);
        compile.perform_to(outputs)
    }
}
