//! The core's time from SPIR-V to machine code, on the sample shaders.

use std::path::Path;

use divan::Bencher;
use divan::counter::BytesCount;
use host_cli::glsl::Settings;
use host_cli::input::Input;
use warpsmith::{Options, Target};

const SHADERS: [&str; 3] = ["skinned.vert", "lit.frag", "knot.frag"];
const STORAGE_BYTES: usize = 4 << 20;

fn main() {
    divan::main();
}

fn compile(bencher: Bencher<'_, '_>, target: &str, shader: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/shaders").join(shader);
    let spirv = Input::load(&path, None, &Settings::default()).unwrap().bytes;
    let options = Options::new(Target::from_name(target).unwrap());
    let mut storage = Box::new_uninit_slice(STORAGE_BYTES);
    bencher
        .counter(BytesCount::of_slice(&spirv))
        .bench_local(|| warpsmith::compile(&spirv, &options, &mut storage).unwrap().code.len());
}

#[divan::bench(args = SHADERS)]
fn maxwell(bencher: Bencher<'_, '_>, shader: &str) {
    compile(bencher, "sm53", shader);
}
