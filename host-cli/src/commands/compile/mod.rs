//! `compile`: its arguments, and which inputs go to which outputs.

mod arrays;
mod companions;
mod depfile;
mod dump;
mod emit;
mod entries;
mod listing;
mod pipelines;
mod reflection;
mod state;
mod statistics;
mod terascale;
mod unit;
mod views;

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde_json::Value;
use warpsmith::Stage;

use self::companions::Companion;
pub use self::emit::Emit;
use self::entries::Entry;
use self::pipelines::Pipeline;
pub use self::terascale::UniformMode;
use self::unit::{Compiler, Task, Unit};
use crate::abi_file::{self, NamedAbi, Preset};
use crate::arguments::{self, Machine, Passes, Tuning};
use crate::failure::{Failure, Message, Result};
use crate::outputs::{Claims, Outputs};
use crate::storage::Storage;
use crate::{batch, cubin, files, glsl, input};

#[derive(Default, clap::Args)]
pub struct Compile {
    /// GLSL, SPIR-V, Direct3D bytecode or IR text; `-` is standard input. The stages of a pipeline link by name
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The chip, or `ir` to stop before machine code
    #[arg(short, long, required = true, value_parser = arguments::machine)]
    pub target: Option<Machine>,
    /// The stage: vert, tesc, tese, geom, frag or comp
    #[arg(short, long, value_parser = arguments::stage)]
    pub stage: Option<Stage>,
    /// The stage of each input, where they differ and their names need not tell.
    #[arg(skip)]
    pub stages: Vec<Stage>,
    /// The entry point, in a module that has several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Where the driver puts resources: generic, deko3d, gx2, or a JSON file [default: the container's]
    #[arg(long)]
    pub abi: Option<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    pub glsl: glsl::Settings,
    #[command(flatten)]
    pub terascale: terascale::Settings,
    #[command(flatten)]
    study: Study,
}

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Output")]
struct Destination {
    /// The output; `-` is standard output. A container holds all of the inputs
    #[arg(short, long, value_name = "FILE", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// Write a file for each input here, named after it
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// What to write [default: by the output's extension, or else raw]
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Emit>,
    /// What a C or Rust array holds [default: raw]
    #[arg(long, value_name = "FORMAT", value_parser = emit::binary_format)]
    embed: Option<Emit>,
    /// Also write the reflection of all inputs, as JSON
    #[arg(long, value_name = "FILE")]
    reflect: Option<PathBuf>,
    /// Also write the files that each output depends on, for make or ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Checking and measuring")]
struct Study {
    /// Check the code, and compare it with the interpreter on seeded inputs
    #[arg(long)]
    verify: bool,
    /// Print a line of JSON for each input
    #[arg(long)]
    stats: bool,
    /// Report the best time of this many compilations
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroU32>,
    /// Lend the compiler this much memory, such as 128K [default: what it needs]
    #[arg(long, value_name = "SIZE", value_parser = arguments::size)]
    memory: Option<usize>,
    /// Print the shader to standard error after this pass, or after `all`
    #[arg(long, value_name = "PASS", value_parser = arguments::passes())]
    dump: Vec<Passes>,
}

/// Inputs, and the files that they become together. Either one job has all inputs, or each has one.
struct Job<'a> {
    inputs: &'a [PathBuf],
    outputs: Vec<(PathBuf, Emit)>,
}

#[derive(Default)]
struct Product {
    files: Vec<(PathBuf, Vec<u8>)>,
    /// The files that go beside those.
    companions: Vec<(PathBuf, Vec<u8>)>,
    /// Those that other code could have left there, and that a loader would take for this code's.
    stale: Vec<PathBuf>,
    warnings: Vec<Message>,
    stats: String,
    reflection: Vec<Value>,
    dependencies: Vec<PathBuf>,
}

/// `a.frag.spv` and `a.frag` both become `a.frag.bin`.
fn output_name(input: &Path, emit: Emit) -> PathBuf {
    let is_language =
        ["spv", "glsl", "ir", "tgsi", "dxbc", "cso"].contains(&files::extension(input).as_str());
    let name = if is_language { input.file_stem() } else { input.file_name() };
    PathBuf::from(name.unwrap_or_default()).with_added_extension(emit.extension())
}

/// The arrays of one batch must be able to share a program.
fn refuse_equal_arrays(jobs: &[Job<'_>]) -> Result<()> {
    let mut owners = HashMap::new();
    for Job { inputs, outputs } in jobs {
        for (path, emit) in outputs.iter().filter(|(_, emit)| matches!(emit, Emit::C | Emit::Rust))
        {
            let name = arrays::name(path, &inputs[0]);
            let name = if *emit == Emit::Rust { name.to_uppercase() } else { name };
            if let Some(other) = owners.insert(name.clone(), &inputs[0]) {
                let (other, input) = (other.display(), inputs[0].display());
                return Err(Failure::usage(format!(
                    "{other} and {input} would both define {name}"
                )));
            }
        }
    }
    Ok(())
}

impl Compile {
    fn machine(&self) -> Machine {
        self.target.unwrap_or(Machine::Ir)
    }

    pub fn perform(&self) -> Result<()> {
        let Destination { output, out_dir, emit, reflect, .. } = &self.destination;
        let by_extension = output.as_deref().and_then(Emit::of_file);
        let usual = if self.machine() == Machine::Ir { Emit::Ir } else { Emit::Raw };
        let emit = emit.or(by_extension).unwrap_or(usual);
        if let Some(output) = output {
            return self.perform_to(vec![(output.clone(), emit)]);
        }
        let Study { verify, stats, dump, .. } = &self.study;
        if out_dir.is_none() && reflect.is_none() && !verify && !stats && dump.is_empty() {
            return Err(Failure::usage("no output; use `-o`, `--out-dir` or `--stats`"));
        }
        let jobs = self.inputs.iter().map(|input| {
            let outputs = out_dir.iter().map(|dir| (dir.join(output_name(input, emit)), emit));
            Job { inputs: std::slice::from_ref(input), outputs: outputs.collect() }
        });
        self.run(&jobs.collect::<Vec<_>>())
    }

    /// Compiles all inputs into each of `outputs`.
    pub fn perform_to(&self, outputs: Vec<(PathBuf, Emit)>) -> Result<()> {
        self.run(&[Job { inputs: &self.inputs, outputs }])
    }

    fn run(&self, jobs: &[Job<'_>]) -> Result<()> {
        let mut claims = self.claim_outputs(jobs)?;
        let abi_file = self.abi.iter().filter(|name| Preset::from_name(name).is_none());
        claims.spare(self.inputs.iter().chain(abi_file.clone()))?;
        refuse_equal_arrays(jobs)?;
        let abi = self.abi(&jobs[0])?;
        let compiler = Compiler::new(self, &abi);
        let (mut products, mut worst) = (Vec::new(), None);
        for result in self.build_all(jobs, &compiler) {
            match result {
                Ok(product) => {
                    product.warnings.iter().for_each(Message::show);
                    products.push(product);
                }
                Err(failure) => {
                    failure.show();
                    worst = worst.max(Some(failure.blame));
                }
            }
        }
        files::print(products.iter().map(|product| product.stats.as_str()).collect::<String>())?;
        if let Some(blame) = worst {
            return Err(Failure { blame, messages: Vec::new() });
        }
        // Only now are the includes known, and what goes beside the outputs.
        for (job, product) in jobs.iter().zip(&products) {
            for (path, _) in &product.companions {
                claims.add(path, job.inputs[0].display())?;
            }
        }
        let sources =
            || products.iter().flat_map(|product| &product.dependencies).chain(abi_file.clone());
        claims.spare(sources())?;
        let mut outputs = Outputs::default();
        let stale = products.iter().flat_map(|product| &product.stale);
        claims.leftovers(stale, sources()).into_iter().for_each(|path| outputs.remove(path));
        self.write(outputs, products, abi.file.as_deref())
    }

    /// Also makes sure that each format suits the inputs and the target.
    fn abi(&self, job: &Job<'_>) -> Result<NamedAbi> {
        let mut preset = Preset::Generic;
        for &(_, emit) in &job.outputs {
            let format = emit.payload(self.destination.embed);
            self.destination.embed.map_or(Ok(()), |embed| format.admit_embed(embed))?;
            format.admit(self.machine(), job.inputs.len())?;
            preset = format.abi().unwrap_or(preset);
            if let (Emit::Cubin, Machine::Chip(target)) = (format, self.machine()) {
                if self.abi.is_some() {
                    return Err(Failure::usage("a cubin has CUDA's ABI; leave out `--abi`"));
                }
                return Ok(NamedAbi { abi: cubin::abi(target), ..preset.into() });
            }
        }
        self.abi.as_deref().map_or(Ok(preset.into()), abi_file::load)
    }

    fn claim_outputs(&self, jobs: &[Job<'_>]) -> Result<Claims> {
        let Destination { reflect, depfile, .. } = &self.destination;
        let mut claims = Claims::default();
        for job in jobs {
            job.outputs
                .iter()
                .try_for_each(|(path, _)| claims.add(path, job.inputs[0].display()))?;
        }
        let stats = self.study.stats.then(|| files::STANDARD_STREAM.into());
        for (path, flag) in [(reflect, "--reflect"), (depfile, "--depfile"), (&stats, "--stats")] {
            path.iter().try_for_each(|path| claims.add(path, flag))?;
        }
        Ok(claims)
    }

    /// What can go beside the output at `path`, such as `x.bin.constant_data` for `x.bin`.
    fn companions(&self, path: &Path, emit: Emit, units: &[Unit<'_>]) -> Result<Vec<Companion>> {
        let all = companions::of(emit, units.iter().flat_map(|unit| &unit.result.program))?;
        if all.is_empty() || !files::is_stream(path) {
            return Ok(all);
        }
        let is_kept = self.destination.reflect.is_some() || files::is_null_device(path);
        if is_kept || !all.iter().any(Companion::is_needed) {
            return Ok(Vec::new());
        }
        Err(Failure::new(
            "this code needs its constant data, its copy shader or its uniforms' initial values, and \
             nothing can go beside a stream; write to a file, or add `--reflect`, which holds them",
        ))
    }

    /// The shaders of a job's inputs, of which the first has the index `first`. A container takes every
    /// entry point that it has a place for.
    fn entries<'j>(&self, job: &Job<'j>, first: usize) -> Vec<Entry<'j>> {
        let mut formats = job.outputs.iter().map(|(_, emit)| emit.payload(self.destination.embed));
        let container = formats.find(|format| format.abi().is_some());
        let of_input = |(index, path): (usize, &'j PathBuf)| {
            let stage = self.stages.get(first + index).copied().or(self.stage);
            let whole = Entry { path, stage, name: None };
            let Some(container) = container else { return vec![whole] };
            let mut entries = whole.all_in_module(self.entry.as_deref());
            let is_graphics = |entry: &Entry<'_>| entry.stage != Some(Stage::Compute);
            if container == Emit::Gsh
                && entries.iter().any(is_graphics)
                && !entries.iter().all(is_graphics)
            {
                entries.retain(is_graphics);
                let text = "the module's compute shaders are left out, since a GSH file holds none";
                Message::warning(text).in_file(path).show();
            }
            entries
        };
        job.inputs.iter().enumerate().flat_map(of_input).collect()
    }

    /// A result for each job.
    fn build_all(&self, jobs: &[Job<'_>], compiler: &Compiler<'_>) -> Vec<Result<Product>> {
        let (mut owners, mut entries) = (Vec::new(), Vec::new());
        for (index, job) in jobs.iter().enumerate() {
            entries.extend(self.entries(job, index));
            owners.resize(entries.len(), index);
        }
        let stage = |&Entry { path, stage, .. }: &Entry<'_>| {
            let is_bytecode = ["dxbc", "cso"].contains(&files::extension(path).as_str());
            let is_needed = (self.tuning.link || is_bytecode) && !files::is_stream(path);
            stage
                .or(input::named_stage(path))
                .or_else(|| is_needed.then(|| compiler.stage_within(path))?)
        };
        let staged = Vec::from_iter(entries.iter().map(|entry| (entry.path, stage(entry))));
        let groups = pipelines::by_output(&staged, &owners);
        if self.tuning.link && groups.iter().flatten().all(|pipeline| pipeline.len() == 1) {
            let why = "`--link` needs a pipeline: one shader each of several graphics stages, or shaders whose names differ only in the stage";
            return vec![Err(Failure::usage(why))];
        }
        let build = |pipelines: &Vec<Pipeline>| {
            self.compile(&entries, pipelines, compiler, |units, compiler| {
                let mut of_jobs = BTreeMap::<_, Vec<_>>::new();
                for (index, unit) in units {
                    of_jobs.entry(owners[index]).or_default().push(unit);
                }
                let build = |(job, units): (usize, Vec<Result<Unit<'_>>>)| {
                    let units = Failure::gather(units);
                    (job, units.and_then(|units| self.build(&jobs[job], &units, compiler)))
                };
                Vec::from_iter(of_jobs.into_iter().map(build))
            })
        };
        let results =
            if let [group] = &groups[..] { vec![build(group)] } else { batch::map(&groups, build) };
        BTreeMap::from_iter(results.into_iter().flatten()).into_values().collect()
    }

    /// Compiles pipelines that are drawn together, and lends the results by the indices of their entries.
    /// A stage after one that fails is compiled alone, for the sake of its own errors.
    fn compile<T>(
        &self,
        entries: &[Entry<'_>],
        pipelines: &[Pipeline],
        compiler: &Compiler<'_>,
        finish: impl FnOnce(BTreeMap<usize, Result<Unit<'_>>>, &Compiler<'_>) -> T,
    ) -> T {
        let load = |&(index, _): &(usize, _)| compiler.load(&entries[index]);
        let inputs: Vec<_> = pipelines.iter().flatten().map(load).collect();
        let compiler = &compiler.with_uniform_mode(inputs.iter().flatten());
        let mut storages: Vec<_> = inputs.iter().map(|_| Storage::new(self.study.memory)).collect();
        let spares = |_| [Storage::new(None), Storage::new(self.study.memory)];
        let mut spare_storages: Vec<_> = pipelines.iter().map(spares).collect();
        let (mut inputs, mut storages, mut units) =
            (inputs.iter(), storages.iter_mut(), BTreeMap::<_, Result<Unit<'_>>>::new());
        for (pipeline, [link_storage, second_storage]) in pipelines.iter().zip(&mut spare_storages)
        {
            let inputs: Vec<_> = inputs.by_ref().take(pipeline.len()).collect();
            let stages = inputs
                .iter()
                .zip(pipeline)
                .map(|(input, &(_, stage))| Some((input.as_ref().ok()?, stage)));
            let stages =
                stages.collect::<Option<Vec<_>>>().filter(|it| self.tuning.link && it.len() > 1);
            let mut links =
                stages.map(|stages| compiler.link(&stages, link_storage)).into_iter().flatten();
            let mut previous = None;
            for (position, (input, storage)) in inputs.into_iter().zip(&mut storages).enumerate() {
                let (next, link) = (
                    pipeline.get(position + 1).and_then(|&(_, stage)| stage),
                    links.next().transpose(),
                );
                let unit = input.as_ref().map_err(Failure::clone).and_then(|input| {
                    compiler.compile(
                        Task {
                            previous,
                            next,
                            link: link?.unwrap_or_default(),
                            ..Task::alone(input)
                        },
                        storage,
                    )
                });
                previous = unit.as_ref().ok().map(|unit| unit.result.reflection);
                units.insert(pipeline[position].0, unit);
            }
            if let [.., (first, _), (second, _)] = pipeline[..]
                && let (Ok(vertex), Ok(fragment)) = (&units[&first], &units[&second])
                && let Some((earlier, later)) = vertex.result.program.zip(fragment.result.program)
                && later.lacks_primitive_id_from(&earlier)
            {
                let task = Task { exports_primitive_id: true, ..vertex.task };
                units.insert(first, compiler.compile(task, second_storage));
            }
        }
        finish(units, compiler)
    }

    fn build(&self, job: &Job<'_>, units: &[Unit<'_>], compiler: &Compiler<'_>) -> Result<Product> {
        let mut product = Product::default();
        for (path, emit) in &job.outputs {
            let bytes = emit.render(self.destination.embed, path, units, compiler);
            product.files.push((path.clone(), bytes.map_err(|failure| failure.in_file(path))?));
            let companions = self.companions(path, *emit, units);
            let mut companions = companions.map_err(|failure| failure.in_file(&job.inputs[0]))?;
            let is_replaced = !files::is_stream(path) && path.is_file();
            if is_replaced && *emit == Emit::Dksh {
                companions.extend(companions::of_dropped_programs(path, units.len()));
            }
            for companion in companions {
                if companion.is_needed() {
                    product.companions.push((companion.beside(path), companion.bytes));
                } else if is_replaced {
                    product.stale.push(companion.beside(path));
                }
            }
        }
        let is_module = |(_, emit): &(_, Emit)| emit.payload(self.destination.embed) == Emit::Dksh;
        let is_for_deko3d = compiler.preset == Preset::Deko3d || job.outputs.iter().any(is_module);
        for unit in units {
            if self.study.stats {
                product.stats += &format!("{}\n", unit.stats());
            }
            product
                .reflection
                .extend(self.destination.reflect.is_some().then(|| reflection::of(unit)));
            let input = unit.task.input;
            product.warnings.extend(input.messages());
            let warnings = unit.result.program.iter().flat_map(|it| it.warnings(is_for_deko3d));
            product.warnings.extend(warnings.map(|it| Message::warning(it).in_file(&input.path)));
            product.dependencies.push(input.path.clone());
            product.dependencies.extend(input.included_paths());
        }
        Ok(product)
    }

    fn write(
        &self,
        mut outputs: Outputs,
        products: Vec<Product>,
        abi_file: Option<&Path>,
    ) -> Result<()> {
        let Destination { out_dir, reflect, depfile, .. } = &self.destination;
        out_dir.as_deref().map(files::create_directory).transpose()?;
        let (mut programs, mut rules) = (Vec::new(), Vec::new());
        for Product { files, companions, reflection, mut dependencies, .. } in products {
            dependencies.extend(abi_file.map(Path::to_owned));
            programs.extend(reflection);
            for (path, bytes) in files {
                outputs.add(&path, bytes);
                rules.push((path, dependencies.clone()));
            }
            // They get no rule, since ninja refuses one for a file that the build does not declare.
            companions.into_iter().for_each(|(path, bytes)| outputs.add(&path, bytes));
        }
        if let Some(path) = reflect {
            outputs.add(path, reflection::document(programs));
        }
        if let Some(path) = depfile {
            outputs.add(path, depfile::render(&rules)?);
        }
        outputs.commit()
    }
}
