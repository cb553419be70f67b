//! The command line of CafeGLSL, the Wii U's GLSL compiler, so that a Makefile changes only a name.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Parser;
use warpsmith::{Stage, Target};

use super::compile::{Compile, Emit, UniformMode};
use crate::arguments::Machine;
use crate::failure::{Failure, Result};
use crate::files;
use crate::glsl::{self, Preprocessor};

/// Compiles shaders for the Wii U, as CafeGLSL does
#[derive(Parser)]
pub struct Cafe {
    /// A vertex shader, also as `-vs`
    #[arg(long, value_name = "FILE")]
    vs: Vec<PathBuf>,
    /// A geometry shader, also as `-gs`. It goes between one vertex and one pixel shader
    #[arg(long, value_name = "FILE")]
    gs: Option<PathBuf>,
    /// A pixel shader, also as `-ps`
    #[arg(long, value_name = "FILE")]
    ps: Vec<PathBuf>,
    /// The .gsh file to write
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the code
    #[arg(short)]
    verbose: bool,
    /// Where uniforms outside blocks go [default: auto]
    #[arg(long, value_name = "MODE")]
    uniform_mode: Option<UniformMode>,
    #[command(flatten)]
    preprocessor: Preprocessor,
}

impl Cafe {
    /// `None` unless the arguments have `-vs`, `-gs` or `-ps`, which no other command does.
    pub fn recognize() -> Option<std::result::Result<Self, clap::Error>> {
        let is_own = |argument: &OsString| ["-vs", "-gs", "-ps"].iter().any(|it| argument == it);
        let respell = |argument: OsString| match is_own(&argument) {
            true => ["-".as_ref(), argument.as_os_str()].into_iter().collect(),
            false => argument,
        };
        std::env::args_os()
            .any(|it| is_own(&it))
            .then(|| Self::try_parse_from(std::env::args_os().map(respell)))
    }

    pub fn perform(self) -> Result<()> {
        let listing = self.verbose.then(|| (files::STANDARD_STREAM.into(), Emit::Asm));
        let outputs: Vec<_> =
            self.output.map(|path| (path, Emit::Gsh)).into_iter().chain(listing).collect();
        if outputs.is_empty() {
            return Err(Failure::usage("no output; use `-o` or `-v`"));
        }
        if self.gs.is_some() && self.vs.len().max(self.ps.len()) > 1 {
            return Err(Failure::usage("`-gs` goes with one `-vs` and one `-ps`"));
        }
        let mut compile = Compile::default();
        let geometry = Vec::from_iter(self.gs);
        for (stage, paths) in
            [(Stage::Vertex, self.vs), (Stage::Geometry, geometry), (Stage::Fragment, self.ps)]
        {
            compile.stages.extend(paths.iter().map(|_| stage));
            compile.inputs.extend(paths);
        }
        compile.target = Target::from_name("latte").map(Machine::Chip);
        compile.abi = Some("gx2".into());
        compile.glsl = glsl::Settings::opengl(self.preprocessor);
        compile.terascale.uniform_mode = self.uniform_mode;
        compile.perform_to(outputs)
    }
}
