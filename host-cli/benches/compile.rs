//! The core's time from GLSL to machine code, on the sample shaders.

use std::path::Path;

use divan::Bencher;
use divan::counter::BytesCount;
use warpsmith::glsl::{File, Host, Include};
use warpsmith::{Language, Options, Stage, Target};

const SHADERS: [&str; 3] = ["skinned.vert", "lit.frag", "knot.frag"];
const STORAGE_BYTES: usize = 4 << 20;

/// The one file that a sample includes.
struct Knot;

impl Host for Knot {
    fn include(&self, _: &Include<'_>) -> Result<File<'_>, &str> {
        Ok(File { name: "knot.glsl", text: include_bytes!("../../tests/shaders/knot.glsl") })
    }
}

fn main() {
    divan::main();
}

fn compile(bencher: Bencher<'_, '_>, target: &str, shader: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/shaders").join(shader);
    let text = std::fs::read(path).unwrap();
    let stage = if shader.ends_with(".vert") { Stage::Vertex } else { Stage::Fragment };
    let mut options = Options::new(Target::from_name(target).unwrap());
    (options.language, options.stage) = (Language::Glsl, Some(stage));
    options.glsl.host = Some(&Knot);
    let mut storage = Box::new_uninit_slice(STORAGE_BYTES);
    bencher
        .counter(BytesCount::of_slice(&text))
        .bench_local(|| warpsmith::compile(&text, &options, &mut storage).unwrap().code.len());
}

#[divan::bench(args = SHADERS)]
fn maxwell(bencher: Bencher<'_, '_>, shader: &str) {
    compile(bencher, "sm53", shader);
}
