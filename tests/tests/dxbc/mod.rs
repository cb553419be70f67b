//! Direct3D bytecode.

mod interface;
mod refusals;
mod values;
mod vkd3d;

use std::fs;

use warpsmith::{Error, Language, Options, Program, Target, compile};
use warpsmith_tests::programs::AMPLE_BYTES;
use warpsmith_tests::spirv::sample;

fn listing(name: &str) -> String {
    fs::read_to_string(sample(&format!("dxbc/{name}.asm"))).unwrap()
}

/// What `vkd3d-compiler` 2.1 made of an entry point of `terrain.hlsl`.
fn terrain(entry: &str) -> Vec<u8> {
    fs::read(sample(&format!("dxbc/terrain.{entry}.dxbc"))).unwrap()
}

fn options(target: &str) -> Options<'static> {
    let mut options = Options::new(Target::from_name(target).unwrap());
    options.language = Language::Dxbc;
    options
}

fn compiled<T>(
    bytecode: &[u8],
    options: &Options,
    look: impl FnOnce(&Program) -> T,
) -> Result<T, Error> {
    compile(bytecode, options, &mut Box::new_uninit_slice(AMPLE_BYTES))
        .map(|program| look(&program))
}
