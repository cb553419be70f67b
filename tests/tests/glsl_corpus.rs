//! Real shaders' GLSL, against the SPIR-V that glslang made of it.

use std::fs;
use std::path::Path;

use warpsmith::internals::harness::interpret::Interpreter;
use warpsmith::internals::harness::verify;
use warpsmith::internals::ir::validate;
use warpsmith::internals::{compile, front};
use warpsmith::{ErrorKind, Language, OptLevel, Options, Target, compile, estimate_storage};
use warpsmith_tests::front::{options, outside_files};
use warpsmith_tests::glsl::stage_of;
use warpsmith_tests::programs::AMPLE_BYTES;

/// A shader in one of its two languages.
struct Input {
    bytes: Vec<u8>,
    options: Options<'static>,
}

impl Input {
    /// The GLSL and the SPIR-V.
    fn pair(module: &Path) -> [Self; 2] {
        let source = module.with_extension("");
        let stage = Some(stage_of(source.extension().unwrap().to_str().unwrap()));
        [(&*source, Language::Glsl), (module, Language::Spirv)].map(|(path, language)| {
            let mut options = options(language);
            options.stage = stage;
            Self { bytes: fs::read(path).unwrap(), options }
        })
    }

    fn code_bytes(&self, target: Target) -> Option<usize> {
        let (mut options, mut memory) = (self.options, Vec::<u8>::with_capacity(AMPLE_BYTES));
        options.target = target;
        compile(&self.bytes, &options, memory.spare_capacity_mut()).ok().map(|made| made.code.len())
    }
}

#[test]
#[ignore = "needs the corpus"]
fn glsl_computes_what_its_spirv_computes() {
    let (mut memory, mut faults) = (Box::new_uninit_slice(AMPLE_BYTES), Vec::new());
    for path in outside_files("corpus", "spv") {
        let [glsl, spirv] = Input::pair(&path);
        let suite = verify::record_raw(&spirv.bytes, &spirv.options).unwrap();
        // The two readers see at different times that a lookup is dead, and only live ones have textures.
        let mut options = glsl.options;
        options.opt_level = OptLevel::Exact;
        let context = &mut compile::start(&options, &mut memory).unwrap();
        let mut shader = front::read(&glsl.bytes, context).unwrap();
        validate(&shader, context.storage.frame().arena()).unwrap();
        compile::optimize(&mut shader, context).unwrap();
        if let Err(difference) = suite.replay(&mut Interpreter::new(&shader)) {
            faults.push(format!("{}: {difference}", path.display()));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs the corpus"]
fn glsl_gives_code_that_is_on_average_no_longer() {
    for name in ["sm53", "latte"] {
        let target = Target::from_name(name).unwrap();
        let mut ratios = Vec::new();
        for path in outside_files("corpus", "spv") {
            match Input::pair(&path).map(|input| input.code_bytes(target)) {
                [Some(glsl), Some(spirv)] => ratios.push(glsl as f64 / spirv as f64),
                [None, Some(_)] => panic!("{}: only the SPIR-V compiles", path.display()),
                [_, None] => {}
            }
        }
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("{name}: {mean:.4} of the SPIR-V's size, over {} shaders", ratios.len());
        assert!(mean <= 1.0, "{name}: {mean}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_estimate_of_storage_nearly_always_suffices() {
    let (mut memory, mut ratios) = (Box::new_uninit_slice(AMPLE_BYTES), Vec::new());
    for input in outside_files("corpus", "spv").iter().flat_map(|module| Input::pair(module)) {
        let peak = compile(&input.bytes, &input.options, &mut memory).unwrap().peak_bytes;
        ratios.push(estimate_storage(&input.bytes, &input.options) as f64 / peak as f64);
    }
    ratios.sort_by(f64::total_cmp);
    let (low, median) = (ratios[ratios.len() / 50], ratios[ratios.len() / 2]);
    assert!(low >= 1.0 && median <= 3.0, "{low} {median}");
}

#[test]
#[ignore = "needs the corpus"]
fn four_shaders_in_five_compile_from_glsl_in_64_kib_and_all_in_1_mib() {
    let (mut memory, modules) = (Box::new_uninit_slice(1 << 20), outside_files("corpus", "spv"));
    for name in ["sm20", "sm30", "sm35", "sm50", "r600", "r700", "evergreen", "cayman"] {
        let mut peaks = Vec::new();
        for module in &modules {
            let [mut glsl, _] = Input::pair(module);
            glsl.options.target = Target::from_name(name).unwrap();
            match compile(&glsl.bytes, &glsl.options, &mut memory) {
                Ok(program) => peaks.push(program.peak_bytes),
                Err(error) => {
                    assert_ne!(error.kind, ErrorKind::StorageFull, "{module:?} on {name}")
                }
            }
        }
        let small = peaks.iter().filter(|&&peak| peak <= 64 << 10).count();
        assert!(5 * small >= 4 * modules.len(), "{small} of {} on {name}", modules.len());
    }
}
