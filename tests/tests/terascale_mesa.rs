//! Mesa's programs in the simulator, against the interpreter on the same shaders. This is the outside
//! check on the conventions for inputs, interpolation, constants, textures and exports.

use std::fs;
use std::slice::from_ref;

use warpsmith::internals::harness::driver::terascale::Driver;
use warpsmith::internals::harness::interpret::Interpreter;
use warpsmith::internals::harness::verify::Suite;
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::ir::{Op, Shader};
use warpsmith::internals::reference::world::{
    Attributes, Device, Draw, Emission, Executor, Fragment, InputPrimitive, Patch, Quad,
    RasterPrimitive, Trap, Vertex,
};
use warpsmith::{Abi, Domain, Language, Options, Program, Resource, ResourceKind, Stage, inspect};
use warpsmith_tests::terascale::{GENERATIONS, MesaProgram, mesa_programs, shared, target};

/// Mesa fuses and reassociates, so results agree only this closely.
const TOLERANCE: f32 = 1e-3;

/// OpenGL's constants for turning the window's y axis over, set to leave it alone.
const UNFLIPPED: [f32; 4] = [1.0, 0.0, 1.0, 0.0];

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    compared: u32,
    close: u32,
}

impl Tally {
    fn add(&mut self, expected: u32, found: Option<u32>) {
        let [a, b] = [Some(expected), found].map(|bits| bits.map_or(f32::NAN, f32::from_bits));
        self.compared += 1;
        self.close +=
            u32::from(found == Some(expected) || (a - b).abs() <= TOLERANCE * a.abs().max(1.0));
    }

    /// Small integers are all close as floats, so only values of some size get the tolerance.
    fn add_vertices(&mut self, expected: &[Attributes], found: &[Attributes]) {
        for (expected, found) in expected.iter().zip(found) {
            for at in expected.written().iter() {
                let (expected, found) = (expected.get(at), found.get(at));
                let is_integer = !f32::from_bits(expected).is_normal();
                self.add(expected, Some(found).filter(|_| !is_integer || found == expected));
            }
        }
    }
}

/// Gives the interpreter's results, and counts how many the simulator shares.
struct Both<'a> {
    interpreter: Interpreter<'a>,
    simulator: Driver,
    has_distances: bool,
    tally: Tally,
}

/// Mesa numbers the parameter of the first four distances before the locations, not after them.
fn in_mesa_order(output: Attribute, has_distances: bool) -> Attribute {
    match output.index().wrapping_sub(Attribute::DISTANCE.index()) {
        distance @ 0..4 if has_distances => Attribute::from_index(distance).unwrap(),
        _ if has_distances && output.location().is_some() => output.offset(4).unwrap(),
        _ => output,
    }
}

fn with_opengl_state(device: &Device) -> Device {
    Device { push_constants: UNFLIPPED.map(f32::to_le_bytes).concat(), ..device.clone() }
}

impl Executor for Both<'_> {
    fn vertices(
        &mut self,
        device: &mut Device,
        draw: &Draw,
        vertices: &[Vertex],
    ) -> Result<Vec<Attributes>, Trap> {
        let found = self.simulator.vertices(&mut with_opengl_state(device), draw, vertices)?;
        let expected = self.interpreter.vertices(device, draw, vertices)?;
        for (expected, found) in expected.iter().zip(found) {
            expected.written().iter().for_each(|at| {
                self.tally
                    .add(expected.get(at), Some(found.get(in_mesa_order(at, self.has_distances))))
            });
        }
        Ok(expected)
    }

    fn fragments(
        &mut self,
        device: &mut Device,
        primitive: &RasterPrimitive,
        quads: &[Quad],
    ) -> Result<Vec<[Fragment; 4]>, Trap> {
        // Mesa leaves out the centre's pair if only the centroid's is read. With one sample they agree.
        let primitive = &mut primitive.clone();
        primitive.samples = 1;
        let found = self.simulator.fragments(&mut with_opengl_state(device), primitive, quads)?;
        let expected = self.interpreter.fragments(device, primitive, quads)?;
        for (expected, found) in expected.as_flattened().iter().zip(found.as_flattened()) {
            if expected.discarded || found.discarded {
                self.tally.compared += u32::from(expected.discarded != found.discarded);
                continue;
            }
            for at in (0..Attribute::COUNT).filter_map(Attribute::from_index) {
                expected.get(at).into_iter().for_each(|bits| self.tally.add(bits, found.get(at)));
            }
        }
        Ok(expected)
    }

    fn control(&mut self, device: &mut Device, input: &InputPrimitive) -> Result<Patch, Trap> {
        // The stand-in driver makes patch 0 the only one of its instance, which Mesa's division cannot number.
        let input = &InputPrimitive { id: input.id % 4 + 1, ..input.clone() };
        let (found, expected) =
            (self.simulator.control(device, input)?, self.interpreter.control(device, input)?);
        self.tally.add_vertices(&expected.vertices, &found.vertices);
        self.tally.add_vertices(from_ref(&expected.shared), &[found.shared]);
        Ok(expected)
    }

    fn evaluate(
        &mut self,
        device: &mut Device,
        patch: &Patch,
        points: &[[f32; 2]],
    ) -> Result<Vec<Attributes>, Trap> {
        let patch = &Patch { id: patch.id % 4 + 1, ..patch.clone() };
        let expected = self.interpreter.evaluate(device, patch, points)?;
        self.tally.add_vertices(&expected, &self.simulator.evaluate(device, patch, points)?);
        Ok(expected)
    }

    fn geometry(
        &mut self,
        _: &mut Device,
        _: &[InputPrimitive],
    ) -> Result<Vec<Vec<Emission>>, Trap> {
        unreachable!("no such shader is run")
    }

    fn dispatch(&mut self, _: &mut Device, _: [u32; 3]) -> Result<(), Trap> {
        unreachable!("no such shader is run")
    }
}

/// OpenGL numbers the used resources in order, with its own state in bank 0.
fn opengl_slots<'s>(shader: &Shader<'s>) -> Vec<Resource<'s>> {
    let used = shader.body.ops().filter_map(|op| match op {
        Op::Resource(id) => Some(shader.resources[id]),
        _ => None,
    });
    let mut resources: Vec<_> = used.collect();
    resources.sort_by_key(|resource| resource.binding);
    resources.dedup();
    let (mut banks, mut textures) = (1, 0);
    for resource in &mut resources {
        let is_bank = resource.kind == ResourceKind::UniformBuffer;
        let next = if is_bank { &mut banks } else { &mut textures };
        resource.slot = Some(*next);
        *next += resource.count;
    }
    if let Some(mut state) = resources.first().copied() {
        (state.kind, state.slot, state.count) = (ResourceKind::PushConstants, Some(0), 1);
        resources.push(state);
    }
    resources
}

fn compare(generation: &str, mesa: &MesaProgram, spirv: &[u8]) -> Result<Tally, String> {
    let options = &Options::new(target(generation));
    let mut memory = Box::new_uninit_slice(16 << 20);
    let ir = inspect::optimize(spirv, options, &mut memory, |_, _| {}).unwrap();
    let shader = ir.shader();

    let resources = opengl_slots(shader);
    let mut program = Program::bare(options.target, shader.stage, &mesa.code);
    (program.registers, program.stack_entries) = (mesa.registers, mesa.stack);
    program.reflection.resources = &resources;
    let mut usage = shader.usage();
    let outputs = std::mem::take(&mut usage.outputs);
    let has_distances = outputs.contains(Attribute::DISTANCE);
    outputs.iter().for_each(|output| usage.outputs.insert(in_mesa_order(output, has_distances)));
    let program = program.described(shader.modes, usage);
    // Those distances are a position export too.
    let mut state = program.state();
    state.terascale.iter_mut().for_each(|it| it.position_exports += u32::from(has_distances));
    let mut both = Both {
        interpreter: Interpreter::new(shader).with_subgroup_size(64).strict(),
        simulator: Driver::with_state(&program, state, &Abi::GENERIC)
            .map_err(|trap| trap.to_string())?,
        has_distances,
        tally: Tally::default(),
    };
    // The suite only supplies inputs: the tally does the comparing.
    let replayed = Suite::record(shader, 64).replay_loosely(&mut both, &mut |_, _, _| true);
    replayed.map_err(|difference| difference.to_string())?;
    Ok(both.tally)
}

/// A program's name is its shader's path, with dashes for the slash and the dots.
fn corpus_shader(program: &str) -> Vec<u8> {
    let (application, name) = program.split_once('-').unwrap();
    let mut files = fs::read_dir(shared("corpus").join(application)).unwrap().flatten();
    let wanted = format!("{name}-spv");
    let file = files.find(|file| file.file_name().to_string_lossy().replace('.', "-") == wanted);
    fs::read(file.unwrap().path()).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn mesa_programs_compute_what_the_interpreter_does() {
    let (mut programs, mut total, mut wrong) = (0, Tally::default(), Vec::new());
    for generation in GENERATIONS {
        for mesa in mesa_programs(generation).iter().filter(|it| !it.name.starts_with("probe")) {
            let spirv = corpus_shader(mesa.name.trim_end_matches("-sb"));
            programs += 1;
            match compare(generation, mesa, &spirv) {
                Ok(Tally { compared, close }) if close == compared => {
                    total =
                        Tally { compared: total.compared + compared, close: total.close + close };
                }
                other => wrong.push(format!("{generation} {}: {other:?}", mesa.name)),
            }
        }
    }
    println!("{programs} programs: {total:?}");
    assert!(total.compared > 100_000 && wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Runs Mesa's code for a shader of `tests/mesa` under the state that our own code would have.
fn run_patch_program(
    chip: &str,
    stage: Stage,
    name: &str,
    domain: Domain,
) -> Result<Tally, String> {
    // Mesa sends to R123 the results that it wants only forwarded.
    const REGISTERS: u32 = 124;
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("mesa");
    let source = fs::read(folder.join(&name[.."patch.vert".len()])).unwrap();
    let code = fs::read(folder.join(format!("{name}.{chip}.bin"))).unwrap();
    let mut options = Options::new(target(chip));
    (options.language, options.stage) = (Language::Glsl, Some(stage));
    options.feeds_tessellation = true;
    let [mut for_ir, mut for_ours] = [(); 2].map(|()| Box::new_uninit_slice(1 << 20));
    let ir = inspect::optimize(&source, &options, &mut for_ir, |_, _| {}).unwrap();
    let mut program = warpsmith::compile(&source, &options, &mut for_ours).unwrap();
    (program.code, program.registers, program.stack_entries) = (&code, REGISTERS, 1);
    let mut state = program.state();
    state.domain = Some(domain);
    let driver = Driver::with_state(&program, state, &Abi::GENERIC);
    let mut both = Both {
        interpreter: Interpreter::new(ir.shader()).with_subgroup_size(64).strict(),
        simulator: driver.map_err(|trap| trap.to_string())?.with_layout_as_data(),
        has_distances: false,
        tally: Tally::default(),
    };
    let replayed = Suite::record(ir.shader(), 64).replay_loosely(&mut both, &mut |_, _, _| true);
    replayed.map(|()| both.tally).map_err(|difference| difference.to_string())
}

#[test]
fn mesas_tessellation_programs_run_under_our_conventions() {
    for chip in ["cypress", "cayman"] {
        for (stage, name, domain) in [
            (Stage::Vertex, "patch.vert", Domain::Quads),
            (Stage::TessControl, "patch.tesc.isolines", Domain::Isolines),
            (Stage::TessControl, "patch.tesc.triangles", Domain::Triangles),
            (Stage::TessControl, "patch.tesc.quads", Domain::Quads),
            (Stage::TessEvaluation, "patch.tese", Domain::Quads),
        ] {
            let tally = run_patch_program(chip, stage, name, domain).unwrap();
            println!("{chip} {name}: {tally:?}");
            assert!(tally.compared > 100 && tally.close == tally.compared, "{chip} {name}");
        }
        let mixed =
            run_patch_program(chip, Stage::TessControl, "patch.tesc.quads", Domain::Triangles);
        assert!(mixed.is_err(), "{chip}");
    }
}
