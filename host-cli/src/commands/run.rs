//! `run`: compiles scripts' shaders, executes them and judges the probes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use warpsmith::internals::harness::interpret::Interpreter;
use warpsmith::{Abi, Language, Program, Stage, inspect};

use crate::arguments::{self, Machine, Tuning};
use crate::failure::{Blame, Failure, Result};
use crate::input::Input;
use crate::outputs;
use crate::rasterizer::{Pipeline, Shader};
use crate::script::{self, Script, ShaderSection};
use crate::storage::Storage;
use crate::trace::Trace;
use crate::{abi_file, batch, files, glsl, simulator};

/// Run VkRunner scripts in the simulator, and judge their probes
#[derive(clap::Args)]
pub struct Run {
    /// Each gets a line: `pass`, `fail` or `unsupported`, its path, and any reason, between tabs
    #[arg(required = true, value_name = "SCRIPT")]
    scripts: Vec<PathBuf>,
    /// The chip, or `ir` for the interpreter
    #[arg(short, long, value_parser = arguments::machine)]
    target: Machine,
    /// Save the framebuffer of one script, even if a probe fails
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Write a line of JSON for each instruction that one script runs, even if it then fails. With
    /// `-`, its verdict goes to standard error
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Where the driver puts resources: generic, deko3d, or a JSON file
    #[arg(long, default_value = "generic")]
    abi: PathBuf,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    glsl: glsl::Settings,
}

impl Run {
    pub fn perform(&self) -> Result<()> {
        if let Some(png) = &self.png {
            let [script] = &self.scripts[..] else {
                return Err(Failure::usage("`--png` takes one script"));
            };
            [script, &self.abi].iter().try_for_each(|input| files::refuse_overwrite(png, input))?;
        }
        let abi = abi_file::load(&self.abi)?.abi;
        let trace = self.trace.as_deref().map(|path| self.trace(path)).transpose()?;
        let results = batch::map(&self.scripts, |path| self.run(path, &abi, trace.as_ref()));
        let passed = results.iter().all(Result::is_ok);
        trace.map_or(Ok(()), |trace| trace.finish(passed))?;
        let lines = self.scripts.iter().zip(&results).map(|(path, result)| verdict(path, result));
        let lines: String = lines.collect();
        if self.trace.as_deref().is_some_and(files::is_standard_output) {
            // There is nowhere left to report a failure to report.
            let _ = io::stderr().write_all(lines.as_bytes());
        } else {
            files::print(lines)?;
        }
        if passed { Ok(()) } else { Err(Failure::shown()) }
    }

    fn trace(&self, path: &Path) -> Result<Trace> {
        if matches!(self.target, Machine::Ir) {
            return Err(Failure::usage(
                "`--trace` lists machine instructions, so it needs a chip, not `-t ir`",
            ));
        }
        let [script] = &self.scripts[..] else {
            return Err(Failure::usage("`--trace` takes one script"));
        };
        Trace::create(path, [script, &self.abi], &self.png)
    }

    fn run(&self, path: &Path, abi: &Abi, trace: Option<&Trace>) -> Result<()> {
        let text = files::read_text(path)?;
        let script = Script::parse(&text)?;
        let inputs = script.shaders.iter().map(|section| self.input(path, section));
        let inputs = inputs.collect::<Result<Vec<Input>>>()?;
        for include in inputs.iter().flat_map(|input| &input.includes) {
            let mut outputs = self.png.iter().chain(&self.trace);
            outputs.try_for_each(|output| files::refuse_overwrite(output, include))?;
        }
        let mut storages: Vec<Storage> = inputs.iter().map(|_| Storage::new(None)).collect();
        let mut compiled = Vec::new();
        for ((section, input), storage) in script.shaders.iter().zip(&inputs).zip(&mut storages) {
            let result = self.compile(section.stage, input, abi, storage);
            compiled.push(
                result.map_err(|error| input.blame(error).at_line(&text, section.lines_before))?,
            );
        }
        let shaders =
            compiled.iter().map(|shader| shader.load(abi, trace)).collect::<Result<_>>()?;
        let mut pipeline = Pipeline::new(shaders, script.size);
        let result = script::execute(&script, &mut pipeline);
        if let Some(png) = &self.png {
            outputs::write(png, pipeline.framebuffer.to_png().map_err(Failure::new)?)?;
        }
        result
    }

    fn input(&self, path: &Path, section: &ShaderSection<'_>) -> Result<Input> {
        let &ShaderSection { stage, is_ir, text, lines_before } = section;
        if is_ir {
            let in_place = "\n".repeat(lines_before) + text;
            return Ok(Input::original(path, Language::Ir, in_place.into_bytes()));
        }
        Input::from_glsl(glsl::Source { path, text, lines_before, stage }, &self.glsl)
    }

    fn compile<'s>(
        &self,
        stage: Stage,
        input: &Input,
        abi: &Abi,
        storage: &'s mut Storage,
    ) -> std::result::Result<Compiled<'s>, warpsmith::Error> {
        let mut options = input.options(self.tuning.options(self.target, abi));
        options.stage = Some(stage);
        storage.lend(|memory| match self.target {
            Machine::Chip(_) => warpsmith::compile(&input.bytes, &options, memory)
                .map(|program| Compiled::Code(Box::new(program))),
            Machine::Ir => inspect::optimize(&input.bytes, &options, memory, |_, _| {})
                .map(|ir| Compiled::Ir(Box::new(ir))),
        })
    }
}

enum Compiled<'s> {
    Code(Box<Program<'s>>),
    Ir(Box<inspect::Ir<'s>>),
}

impl Compiled<'_> {
    fn load<'a>(&'a self, abi: &'a Abi, trace: Option<&Trace>) -> Result<Shader<'a>> {
        let (stage, modes, executor) = match self {
            Self::Code(program) => {
                (program.stage, *program.modes(), simulator::executor(program, abi, trace)?)
            }
            Self::Ir(ir) => {
                (ir.stage(), ir.shader().modes, Box::new(Interpreter::new(ir.shader())) as _)
            }
        };
        Ok(Shader { stage, modes, executor })
    }
}

fn verdict(path: &Path, result: &Result<()>) -> String {
    let Err(failure) = result else { return format!("pass\t{}\n", path.display()) };
    let word = if failure.blame == Blame::Unsupported { "unsupported" } else { "fail" };
    let reason = failure.within(path).replace(char::is_control, " ");
    format!("{word}\t{}\t{reason}\n", path.display())
}
