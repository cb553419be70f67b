//! Other compilers' programs in the simulator, against the interpreter on their source.
//!
//! Our compiler takes no part in the code, so this shows that the simulator reads operand orders,
//! program headers and drivers' ABIs as uam and Mesa do.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use warpsmith::internals::chip::Isa;
use warpsmith::internals::harness::driver::nvidia::Driver;
use warpsmith::internals::harness::verify::{Batch, Spot, Suite};
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::interface::{Units, Usage};
use warpsmith::internals::ir::{Folding, Shader};
use warpsmith::internals::reference::nvidia::Rule;
use warpsmith::internals::reference::world::{Device, RasterPrimitive, sample_offset};
use warpsmith::{Abi, Language, Options, Program, Resource, ResourceKind, Stage, Table, Target};

/// The files of a folder of `vectors` that have this extension.
fn vectors(folder: &str, extension: &str) -> Vec<PathBuf> {
    warpsmith_tests::files_ending(warpsmith_tests::shared().join("vectors").join(folder), extension)
}

fn with_shader<T>(input: &[u8], options: &Options, work: impl FnOnce(&Shader) -> T) -> T {
    warpsmith_tests::front::read(input, options, Folding::Off, work).unwrap()
}

/// Both compilers use a binding as the slot.
fn by_binding<'s>(shader: &Shader<'s>) -> Vec<Resource<'s>> {
    let mut resources = shader.resources.to_vec();
    resources.iter_mut().for_each(|resource| resource.slot = Some(resource.binding));
    resources
}

/// How one program is compared. By default it gets the verifier's inputs, and must match closely.
#[derive(Clone, Copy)]
struct Terms {
    /// Whether every bit must match.
    exact: bool,
    /// If the verifier's inputs would make the source undefined: changes to one set of tame inputs.
    inputs: Option<fn(&mut Device, &mut Batch)>,
    /// The results that the other compiler gets wrong, or that the source leaves undefined, by their
    /// place and their expected and found bits.
    ignored: fn(Spot, u32, u32) -> bool,
}

const CLOSE: Terms = Terms { exact: false, inputs: None, ignored: |_, _, _| false };
const EXACT: Terms = Terms { exact: true, ..CLOSE };
const TAME: Option<fn(&mut Device, &mut Batch)> = Some(|_, _| {});
const SAMPLES: u32 = 4;

fn is_output(spot: Spot, test: impl Fn(Attribute) -> bool) -> bool {
    matches!(spot, Spot::Output { attribute, .. } if test(attribute))
}

/// Mesa forgets the perspective of an indexed input, which is harmless where w is 1.
fn without_perspective(_: &mut Device, batch: &mut Batch) {
    let Batch::Fragments(primitive, quads) = batch else { return };
    let mut vertices = primitive.vertices().clone();
    for vertex in &mut vertices {
        vertex.set_floats(Attribute::POSITION.offset(3).unwrap(), &[1.0]);
        // The index of an input, and of a sample.
        vertex.set(Attribute::generic(3, 0).unwrap(), 2);
    }
    *primitive = RasterPrimitive::triangle(vertices);
    primitive.samples = SAMPLES;
    for (quad, sample) in quads.iter_mut().zip((0..SAMPLES).cycle()) {
        (quad.sample, quad.coverage) = (sample, [1 << sample; 4]);
    }
}

fn twelve_elements(device: &mut Device, batch: &mut Batch) {
    device
        .storage_buffers
        .values_mut()
        .for_each(|buffer| buffer[..4].copy_from_slice(&12u32.to_le_bytes()));
    *batch = Batch::Compute([1; 3]);
}

fn cover_images<const DEPTH: u32>(device: &mut Device, batch: &mut Batch) {
    // The index into an array of two images.
    device
        .uniform_buffers
        .values_mut()
        .for_each(|buffer| buffer[..4].copy_from_slice(&1u32.to_le_bytes()));
    *batch = Batch::Compute([2, 1, DEPTH]);
}

/// Mesa shifts everything out when the count is too large, which GLSL leaves undefined. Each
/// invocation stores `results` values of `bytes`, of which `shifts` have a variable count.
fn is_long_shift(spot: Spot, found: u32, bytes: u32, results: u32, shifts: &[u32]) -> bool {
    matches!(found, 0 | u32::MAX)
        && matches!(spot, Spot::Storage { offset, .. } if shifts.contains(&(offset / bytes % results)))
}

/// What holds for a source, whichever of the two compiled it.
fn terms(name: &str, target: Target) -> Terms {
    // On Fermi Mesa reaches only the first slice of a 3D image.
    let cover_images =
        if target.isa() == Isa::Sm20 { cover_images::<1> } else { cover_images::<3> };
    match name {
        // Mesa clamps the depth, which we leave to the viewport.
        "derivatives.frag" => Terms {
            ignored: |spot, expected, _| {
                is_output(spot, |it| it == Attribute::DEPTH) && expected > 1f32.to_bits()
            },
            ..CLOSE
        },
        "int_arith.comp" => Terms {
            ignored: |spot, _, found| is_long_shift(spot, found, 4, 49, &[39, 40, 43, 44]),
            ..EXACT
        },
        "int64_arith.comp" => Terms {
            ignored: |spot, _, found| is_long_shift(spot, found, 8, 22, &[6, 7, 8]),
            ..EXACT
        },
        "double_arith.comp" | "uint_bits.comp" => EXACT,
        "vote.comp" | "vote_shuffle.comp" => EXACT,
        // The results depend on the order of the lanes, which is the same on both sides.
        "atomic_buffer_a.comp" | "atomic_shared_a.comp" => Terms { inputs: TAME, ..EXACT },
        "image_atomic.comp" => Terms { inputs: Some(cover_images), ..EXACT },
        "image_float_a.comp" => Terms { inputs: Some(cover_images), ..CLOSE },
        // Three of its four outputs are never written.
        "indirect_io.vert" => Terms {
            inputs: TAME,
            ignored: |spot, expected, _| {
                expected == 0 && is_output(spot, |it| it.location().is_some())
            },
            ..EXACT
        },
        "interpolation.frag" => Terms { inputs: Some(without_perspective), ..CLOSE },
        // Its last five invocations index past their arrays.
        "local_array.comp" => Terms {
            inputs: Some(twelve_elements),
            ignored: |spot, _, _| matches!(spot, Spot::Storage { offset, .. } if offset >= 16 + 11 * 16),
            ..CLOSE
        },
        // Mesa stores all the levels to change one, so the invocations undo each other's work.
        "quad_patch.tesc" => Terms {
            inputs: TAME,
            ignored: |spot, _, _| {
                is_output(spot, |it| (Attribute::TESS_OUTER..Attribute::PATCH).contains(&it))
            },
            ..CLOSE
        },
        _ => CLOSE,
    }
}

fn is_close(expected: u32, found: u32) -> bool {
    let [a, b] = [expected, found].map(f32::from_bits);
    a.is_nan() && b.is_nan()
        || !a.is_subnormal() && !b.is_subnormal() && (a - b).abs() <= 1e-4 * a.abs().max(0.1)
}

/// Gives how many values were compared.
fn compare(shader: &Shader, driver: &mut Driver, terms: Terms) -> Result<u64, String> {
    let suite = match terms.inputs {
        None => Suite::record(shader, 32),
        Some(adjust) => Suite::record_one(shader, 32, adjust)
            .map_err(|trap| format!("in the interpreter: {trap}"))?,
    };
    // A geometry shader need not write each output of each vertex.
    let suite = if shader.stage == Stage::Geometry { suite.with_optional_zeros() } else { suite };
    let mut ignored = 0;
    let mut excuses = |spot, expected, found| {
        let is_ignored = (terms.ignored)(spot, expected, found);
        ignored += u64::from(is_ignored);
        is_ignored || !terms.exact && is_close(expected, found)
    };
    suite.replay_loosely(driver, &mut excuses).map_err(|difference| difference.to_string())?;
    Some(suite.report().values.saturating_sub(ignored))
        .filter(|&values| values > 0)
        .ok_or("nothing was compared".into())
}

/// Runs `test` on each file, by the name of its source.
fn expect_all(paths: &[PathBuf], test: impl Fn(&Path, &str) -> Result<u64, String>) {
    let (mut values, mut failures) = (0, Vec::new());
    for path in paths {
        let name = path.file_stem().unwrap().to_str().unwrap();
        match test(path, name) {
            Ok(count) => values += count,
            Err(failure) => failures.push(format!("{name}: {failure}")),
        }
    }
    println!("{} programs, {values} values", paths.len());
    assert!(paths.len() > 20 && failures.is_empty(), "\n{}", failures.join("\n"));
}

fn spirv(glsl: &Path) -> Vec<u8> {
    let output = Path::new(env!("CARGO_TARGET_TMPDIR")).join(glsl.file_name().unwrap());
    let run = Command::new("glslangValidator")
        .arg("-G")
        .arg(glsl)
        .arg("-o")
        .arg(&output)
        .output()
        .unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stdout));
    fs::read(output).unwrap()
}

/// From GM200 on Mesa reads sample positions from a table, for eight samples in each of 2 by 4 pixels.
fn programmable_sample_positions() -> Vec<u32> {
    // Each half has the offset from the centre, and above it the position in the pixel.
    let half = |offset: i32| ((offset + 8) << 12 | (offset & 0xf) << 8) as u32;
    (0..64)
        .map(|index| sample_offset(SAMPLES, index % 8))
        .map(|[x, y]| half(y) << 16 | half(x))
        .collect()
}

#[test]
#[ignore = "needs ../shared and glslangValidator"]
fn uam_modules_agree_with_their_glsl() {
    expect_all(&vectors("dksh", "dksh"), |path, name| {
        let file = fs::read(path).unwrap();
        let program: Program = warpsmith::read_dksh(&file).unwrap().next().unwrap();
        with_shader(&spirv(&path.with_extension("")), &Options::new(program.target), |shader| {
            let (mut program, resources) = (program, by_binding(shader));
            program.reflection.resources = &resources;
            // uam multiplies offsets and derivatives in y by a constant that it leaves 0.
            let upright = 1f32.to_le_bytes();
            if matches!(name, "derivatives.frag" | "interpolation.frag") {
                assert_eq!(program.data, [0; 16]);
                program.data = &upright;
            }
            let mut driver = Driver::new(&program, &Abi::DEKO3D).unwrap();
            // At the end of a block uam waits on a barrier one cycle after setting it.
            driver.tolerate(Rule::WaitTooSoon);
            driver.set_constants(0x830, &programmable_sample_positions());
            compare(shader, &mut driver, terms(name, program.target))
        })
    });
}

/// Where Mesa's driver puts resources. A uniform buffer's slot is its bank.
fn mesa_abi(target: Target, stage: Stage) -> Abi {
    let table = |offset, slots| Table { offset, slots };
    let mut abi = Abi::DEKO3D;
    abi.driver_bank = if stage == Stage::Compute && target.isa() != Isa::Sm20 { 7 } else { 15 };
    (abi.first_uniform_bank, abi.workgroup_count) = (0, 0x10c);
    (abi.base_vertex, abi.base_instance, abi.draw_index) = (0x1a0, 0x1a4, 0x1a8);
    for tables in &mut abi.stages {
        (tables.textures, tables.images) = (table(0x20, 32), table(0xa0, 8));
        (tables.storage_buffers, tables.image_records) = (table(0x2a0, 32), table(0x4a0, 8));
        tables.uniform_addresses = table(0, 0);
    }
    abi
}

/// Gives the interpreter the poison that the simulator's shared memory starts with.
const FILL_SHARED: &str = "IMM[3] UINT32 {3688618971, 16, 0, 0}
  0: UMUL TEMP[0].x, SV[0].xxxx, IMM[3].yyyy
  0: STORE MEMORY[1], TEMP[0].xxxx, IMM[3].xxxx
  0: BARRIER
  0: ";

fn compare_mesa(target: Target, path: &Path, name: &str) -> Result<u64, String> {
    let mut options = Options::new(target);
    options.language = Language::Tgsi;
    let code = fs::read(path.with_extension("bin")).unwrap();
    let mut source = fs::read_to_string(path).unwrap();
    if name == "atomic_shared_a.comp" {
        source = source.replacen("  0: ", FILL_SHARED, 1);
    }
    with_shader(source.as_bytes(), &options, |shader| {
        let mut resources = by_binding(shader);
        // Bank 0 has the uniforms outside blocks.
        for resource in resources.iter_mut().filter(|it| it.kind == ResourceKind::UniformBuffer) {
            resource.slot = Some(resource.binding + 1);
        }
        let mut program = Program::bare(target, shader.stage, &code)
            .described(shader.modes, with_all_units(shader));
        // The code comes without its header, so these are only ample.
        (program.registers, program.local_bytes, program.stack_entries) = (255, 1024, 64);
        program.reflection.resources = &resources;
        let mut driver = Driver::new(&program, &mesa_abi(target, shader.stage))
            .map_err(|trap| trap.to_string())?;
        if shader.stage == Stage::Fragment {
            let offsets = (0..SAMPLES).flat_map(|sample| sample_offset(SAMPLES, sample));
            let positions = offsets.map(|offset| ((offset + 8) as f32 / 16.0).to_bits());
            driver.set_constants(0x1a0, &positions.collect::<Vec<_>>());
        }
        let result = compare(shader, &mut driver, terms(name, target));
        // Mesa learned only later to store the primitive id and the layer apart.
        if name == "triangles.geom" && target.isa().is_maxwell() {
            assert!(result.unwrap_err().contains("vector store at the primitive id"));
            return Ok(0);
        }
        result
    })
}

fn mesa_programs_agree_with_their_tgsi(target: &str) {
    let paths = vectors(target, "tgsi");
    expect_all(&paths, |path, name| compare_mesa(Target::from_name(target).unwrap(), path, name));
}

#[test]
#[ignore = "needs ../shared"]
fn mesa_sm20_programs_agree() {
    mesa_programs_agree_with_their_tgsi("sm20");
}

#[test]
#[ignore = "needs ../shared"]
fn mesa_sm30_programs_agree() {
    mesa_programs_agree_with_their_tgsi("sm30");
}

#[test]
#[ignore = "needs ../shared"]
fn mesa_sm35_programs_agree() {
    mesa_programs_agree_with_their_tgsi("sm35");
}

#[test]
#[ignore = "needs ../shared"]
fn mesa_sm50_programs_agree() {
    mesa_programs_agree_with_their_tgsi("sm50");
}

/// Mesa's header is not among the vectors.
fn with_all_units(shader: &warpsmith::internals::ir::Shader<'_>) -> Usage {
    let mut usage = shader.usage();
    usage.units = Units { memory: true, global_stores: true, doubles: true };
    usage
}
