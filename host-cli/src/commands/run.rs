//! `run`: compiles scripts' shaders, executes them and judges the probes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use warpsmith::internals::harness::driver::VertexLayout;
use warpsmith::internals::harness::interpret::Interpreter;
use warpsmith::internals::state;
use warpsmith::{Abi, Language, Member, Program, Reflection, Semantic, Source, Stage, inspect};

use crate::arguments::{self, Machine, Tuning};
use crate::failure::{Blame, Failure, Result};
use crate::glsl::Includes;
use crate::input::Input;
use crate::outputs;
use crate::rasterizer::{Pipeline, Shader};
use crate::script::{self, Script, ShaderSection};
use crate::storage::Storage;
use crate::trace::Trace;
use crate::{abi_file, batch, files, glsl, linking, simulator, uniforms};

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
        let mut sections: Vec<_> = script.shaders.iter().collect();
        sections.sort_by_key(|section| section.stage as u8);
        let inputs: Vec<Input> = sections.iter().map(|section| self.input(path, section)).collect();
        let mut storages: Vec<Storage> = inputs.iter().map(|_| Storage::new(None)).collect();
        let blame = |index: usize, error| {
            inputs[index].blame(error).at_line(&text, sections[index].lines_before)
        };
        let (defines, mut link_storage) = (self.glsl.defines(), Storage::new(None));
        let sources: Vec<_> =
            inputs.iter().map(|input| self.source(input, abi, &defines)).collect();
        let linked =
            sections.iter().filter(|it| self.tuning.link && it.stage != Stage::Compute).count();
        let links = linking::links(&sources[..linked], &mut link_storage)
            .map_err(|(index, error)| blame(index, error))?;
        let mut second_storage = Storage::new(None);
        let mut compiled: Vec<Compiled<'_>> = Vec::new();
        let in_pipeline = |index: usize| {
            let (mut source, next) = (sources[index], sections.get(index + 1).map(|it| it.stage));
            source.options.feeds_geometry = next == Some(Stage::Geometry);
            source.options.feeds_tessellation =
                matches!(next, Some(Stage::TessControl | Stage::TessEvaluation));
            source.options.link = links.get(index).copied().unwrap_or_default();
            source
        };
        for (index, (input, storage)) in inputs.iter().zip(&mut storages).enumerate() {
            let previous = compiled
                .last()
                .filter(|it| it.stage().can_feed(sections[index].stage))
                .map(Compiled::reflection);
            let mut source = in_pipeline(index);
            source.options.previous_stage = previous.as_ref();
            let result = self.compile(&source, storage);
            for include in input.included_paths() {
                let mut outputs = self.png.iter().chain(&self.trace);
                outputs.try_for_each(|output| files::refuse_overwrite(output, &include))?;
            }
            compiled.push(result.map_err(|error| blame(index, error))?);
        }
        let graphics = sections.iter().filter(|it| it.stage != Stage::Compute).count();
        if let [earlier @ .., Compiled::Code(last), Compiled::Code(fragment)] =
            &compiled[..graphics]
            && fragment.lacks_primitive_id_from(last)
        {
            let (index, previous) = (earlier.len(), earlier.last().map(Compiled::reflection));
            let mut source = in_pipeline(index);
            (source.options.previous_stage, source.options.exports_primitive_id) =
                (previous.as_ref(), true);
            compiled[index] =
                self.compile(&source, &mut second_storage).map_err(|error| blame(index, error))?;
        }
        let layout = script.vertices.as_ref().map(|table| table.layout());
        let shaders = compiled
            .iter()
            .map(|shader| shader.load(abi, layout.as_ref(), trace))
            .collect::<Result<_>>()?;
        let mut pipeline = Pipeline::new(shaders, script.size);
        for shader in &compiled {
            let block = &mut pipeline.device.push_constants;
            // The stages share this block, and each one's driver adds the rest.
            let is_declared = |member: &Member<'_>| !member.is_supplied();
            uniforms::set_initial_values(shader.reflection().resources, is_declared, block)?;
        }
        let result = script::execute(&script, &mut pipeline);
        if let Some(png) = &self.png {
            outputs::write(png, pipeline.framebuffer.to_png().map_err(Failure::new)?)?;
        }
        result
    }

    fn input(&self, path: &Path, section: &ShaderSection<'_>) -> Input {
        let &ShaderSection { stage, is_ir, text, lines_before } = section;
        if is_ir {
            let in_place = "\n".repeat(lines_before) + text;
            return Input::new(path, Language::Ir, in_place.into_bytes(), Some(stage));
        }
        Input::glsl(path, text.to_owned(), stage, Includes::new(path, lines_before, &self.glsl))
    }

    fn source<'a>(
        &'a self,
        input: &'a Input,
        abi: &'a Abi,
        defines: &'a [(&'a str, &'a str)],
    ) -> Source<'a> {
        let mut options = input.options(self.tuning.options(self.target, abi));
        options.glsl.defines = defines;
        self.glsl.apply(&mut options);
        Source { input: &input.bytes, options }
    }

    fn compile<'s>(
        &self,
        Source { input, options }: &Source<'_>,
        storage: &'s mut Storage,
    ) -> std::result::Result<Compiled<'s>, warpsmith::Error> {
        storage.lend(|memory| match self.target {
            Machine::Chip(_) => warpsmith::compile(input, options, memory)
                .map(|program| Compiled::Code(Box::new(program))),
            Machine::Ir => inspect::optimize(input, options, memory, |_, _| {})
                .map(|ir| Compiled::Ir(Box::new(ir))),
        })
    }
}

enum Compiled<'s> {
    Code(Box<Program<'s>>),
    Ir(Box<inspect::Ir<'s>>),
}

impl Compiled<'_> {
    fn stage(&self) -> Stage {
        match self {
            Self::Code(program) => program.stage,
            Self::Ir(ir) => ir.stage(),
        }
    }

    fn reflection(&self) -> Reflection<'_> {
        match self {
            Self::Code(program) => program.reflection,
            Self::Ir(ir) => ir.shader().reflection(),
        }
    }

    fn load<'a>(
        &'a self,
        abi: &'a Abi,
        layout: Option<&VertexLayout>,
        trace: Option<&Trace>,
    ) -> Result<Shader<'a>> {
        let (state, executor) = match self {
            Self::Code(program) => {
                (program.state(), simulator::executor(program, abi, layout, trace)?)
            }
            Self::Ir(ir) => {
                (state::of_shader(ir.shader()), Box::new(Interpreter::new(ir.shader())) as _)
            }
        };
        let reads_primitive_id = matches!(self, Self::Code(program) if program.used_inputs().any(|it| it.semantic == Semantic::PrimitiveId));
        Ok(Shader { stage: self.stage(), state, reads_primitive_id, executor })
    }
}

fn verdict(path: &Path, result: &Result<()>) -> String {
    let Err(failure) = result else { return format!("pass\t{}\n", path.display()) };
    let word = if failure.blame == Blame::Unsupported { "unsupported" } else { "fail" };
    let reason = failure.within(path).replace(char::is_control, " ");
    format!("{word}\t{}\t{reason}\n", path.display())
}
