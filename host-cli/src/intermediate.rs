//! Compilation that stops at the IR, for `-t ir` and `--emit ir`.

use std::mem::MaybeUninit;

use warpsmith::internals::device::Executor;
use warpsmith::internals::interpret::Interpreter;
use warpsmith::internals::ir::Shader;
use warpsmith::internals::pipeline::{self, Context, Observer};
use warpsmith::internals::storage::Storage;
use warpsmith::{Error, Options};

use crate::failure::Failure;

/// The optimised IR, and how much of `memory` it took.
pub fn read<'s>(
    input: &[u8],
    options: &Options<'_>,
    memory: &'s mut [MaybeUninit<u8>],
    observer: &mut Observer<'_>,
) -> Result<(Shader<'s>, usize), Error> {
    let context = &mut Context { options, storage: Storage::new(memory)?, observer };
    let shader = pipeline::read_optimized(input, context)?;
    Ok((shader, context.storage.peak_bytes()))
}

pub fn text(shader: &Shader<'_>) -> String {
    shader.to_string()
}

pub fn executor<'s>(shader: &'s Shader<'_>) -> Result<Box<dyn Executor + 's>, Failure> {
    Ok(Box::new(Interpreter::new(shader)))
}
