//! The core's time from SPIR-V to machine code, on the sample shaders.

use std::path::Path;

use divan::Bencher;
use divan::counter::BytesCount;
use host_cli::glsl::{self, Settings, Source};
use warpsmith::{Options, Stage, Target};

const SHADERS: [&str; 3] = ["skinned.vert", "lit.frag", "knot.frag"];
const STORAGE_BYTES: usize = 4 << 20;

fn main() {
    divan::main();
}

fn compile(bencher: Bencher<'_, '_>, target: &str, shader: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/shaders").join(shader);
    let text = &std::fs::read_to_string(&path).unwrap();
    let stage = if shader.ends_with(".vert") { Stage::Vertex } else { Stage::Fragment };
    let source = Source { path: &path, text, lines_before: 0, stage };
    let spirv = glsl::in_this_process(source, &Settings::default()).unwrap().spirv;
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
