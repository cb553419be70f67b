//! Generated GLSL, against the generator's own oracle.

use arbitrary::{Result, Unstructured};
use warpsmith::glsl::Dialect;
use warpsmith::internals::ir::Shader;
use warpsmith::internals::reference::world::{Binding, Device};
use warpsmith::{Stage, Target};

use super::front::assert_compiles_cleanly;
use crate::front::{FOLDINGS, read, run_vertex};
use crate::glsl::glsl_options;
use crate::glsl_programs::{MOST_SEEN, Program, STORE_BYTES};

/// A valid program is accepted, and its IR computes what the oracle does.
pub fn glsl_programs(u: &mut Unstructured) -> Result<bool> {
    let mut options = glsl_options(Stage::Vertex);
    options.glsl.dialect = *u.choose(&[None, Some(Dialect::OpenGl), Some(Dialect::Vulkan)])?;
    let folding = *u.choose(&FOLDINGS)?;
    let compiled_for = (u.int_in_range(0..=31)? == 31).then_some(*u.choose(Target::ALL)?);
    let Program { text, inputs, seen, is_defined } = Program::generate(u);

    let (mut device, log) = (Device::default(), Binding::new(0, 0));
    device.storage_buffers.insert(log, vec![0; (MOST_SEEN + 1) * size_of::<i32>()]);
    device.storage_buffers.insert(Binding::new(0, 1), vec![0; STORE_BYTES]);
    let run = |shader: &Shader| run_vertex::<0>(shader, &mut device, &inputs);
    if let Err(error) = read(text.as_bytes(), &options, folding, run) {
        panic!("{error}:\n{text}");
    }
    let words = device.storage_buffers[&log].as_chunks().0;
    let found = Vec::from_iter(words.iter().copied().map(i32::from_le_bytes));
    let (shown, rest) = found[..MOST_SEEN].split_at(seen.len());
    assert_eq!(shown, seen, "{folding:?}, with the inputs {inputs:x?}:\n{text}");
    assert!(!is_defined || rest.iter().all(|&word| word == 0), "too much is seen:\n{text}");

    if let Some(target) = compiled_for {
        options.target = target;
        assert_compiles_cleanly(text.as_bytes(), &options, false);
    }
    Ok(is_defined)
}
