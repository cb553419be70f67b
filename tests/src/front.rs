//! Reading an input into the IR, and running that.

use warpsmith::internals::harness::interpret::Interpreter;
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::ir::{Folding, Shader, validate};
use warpsmith::internals::reference::world::{Attributes, Device, Draw, Executor, Vertex};
use warpsmith::internals::{compile, front};
use warpsmith::{Error, Language, Options, Target};

use crate::{files_in, shared};

pub const FOLDINGS: [Folding; 3] = [Folding::Off, Folding::Exact, Folding::Inexact];
const STORAGE_BYTES: usize = 256 << 20;

pub fn options(language: Language) -> Options<'static> {
    let mut options = Options::new(Target::from_name("sm50").unwrap());
    options.language = language;
    options
}

/// Panics if a front end accepts the input and makes IR that is not valid.
pub fn read<T>(
    input: &[u8],
    options: &Options,
    folding: Folding,
    look: impl FnOnce(&Shader) -> T,
) -> Result<T, Error> {
    let mut memory = Vec::<u8>::with_capacity(STORAGE_BYTES);
    let context = &mut compile::start(options, memory.spare_capacity_mut())?;
    context.folding = folding;
    let shader = front::read(input, context)?;
    if let Err(failure) = validate(&shader, context.storage.frame().arena()) {
        panic!("{failure:?}:\n{shader}");
    }
    Ok(look(&shader))
}

/// The first `N` output words of a vertex shader, given its first input words.
pub fn run_vertex<const N: usize>(shader: &Shader, device: &mut Device, words: &[u32]) -> [u32; N] {
    run_vertex_on(&mut Interpreter::new(shader), device, words)
}

pub fn run_vertex_on<const N: usize>(
    executor: &mut dyn Executor,
    device: &mut Device,
    words: &[u32],
) -> [u32; N] {
    let attribute = |index| Attribute::from_index(index).unwrap();
    let mut inputs = Attributes::default();
    words.iter().enumerate().for_each(|(index, &word)| inputs.set(attribute(index), word));
    let outputs = executor.vertices(device, &Draw::default(), &[Vertex { index: 0, inputs }]);
    let outputs = outputs.unwrap().remove(0);
    std::array::from_fn(|index| outputs.get(attribute(index)))
}

pub fn bytes_of(floats: &[f32]) -> Vec<u8> {
    floats.iter().flat_map(|float| float.to_le_bytes()).collect()
}

/// The files with an extension in the folders of one of the outside data sets.
pub fn outside_files(set: &str, extension: &str) -> Vec<std::path::PathBuf> {
    let folders = files_in(shared().join(set)).into_iter().filter(|path| path.is_dir());
    let files = folders.flat_map(files_in);
    let files: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    assert!(!files.is_empty(), "no .{extension} files in {set}");
    files
}
