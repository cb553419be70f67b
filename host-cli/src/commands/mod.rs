//! The command line.

mod asm;
mod binary;
mod cafe;
mod compare;
mod compile;
mod launch;
mod run;
mod targets;
mod uam;

use clap::{CommandFactory, Parser, Subcommand};

pub use self::cafe::Cafe;
use crate::failure::{Failure, Result};
use crate::files;

/// Compiles shaders to GPU machine code, and lists, checks and simulates that code
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, arg_required_else_help = true)]
#[command(disable_version_flag = true, subcommand_negates_reqs = true)]
#[command(after_help = "Exit status: 0 success, 1 bad input or a failed check, 2 wrong usage.")]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print the version
    #[arg(short = 'v', short_alias = 'V', long, action = clap::ArgAction::Version)]
    version: (),
    #[command(flatten)]
    uam: Option<uam::Uam>,
}

// Only the command that is called has its arguments built, which spares every start the others'.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Compile shaders
    Compile(Box<compile::Compile>),
    /// List machine code
    Disasm(binary::Disasm),
    /// Assemble a listing
    Asm(asm::Asm),
    /// Look for hazards and illegal code on every path
    Check(binary::Check),
    /// Run VkRunner scripts in the simulator, and judge their probes
    Run(run::Run),
    /// Run a raw compute kernel in the simulator
    Launch(launch::Launch),
    /// Compare two outputs of `compile --stats`
    Compare(compare::Compare),
    /// List the chips and what each supports
    Targets,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write manual pages into a directory
    Manual { directory: std::path::PathBuf },
}

impl Cli {
    pub fn perform(self) -> Result<()> {
        let Some(command) = self.command else {
            return self.uam.ok_or_else(|| Failure::usage("no command; see `--help`"))?.perform();
        };
        match command {
            Command::Compile(compile) => compile.perform(),
            Command::Disasm(disasm) => disasm.perform(),
            Command::Asm(asm) => asm.perform(),
            Command::Check(check) => check.perform(),
            Command::Run(run) => run.perform(),
            Command::Launch(launch) => launch.perform(),
            Command::Compare(compare) => compare.perform(),
            Command::Targets => targets::perform(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "host-cli", &mut script);
                files::print(script)
            }
            Command::Manual { directory } => {
                files::create_directory(&directory)?;
                clap_mangen::generate_to(Self::command(), &directory)
                    .map_err(|error| files::cannot_write(&directory, error))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arguments_are_consistent() {
        Cli::command().debug_assert();
    }
}
