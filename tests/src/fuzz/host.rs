//! Damaged scripts and ABI files, which only the command line reads.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use host_cli::rasterizer::{Pipeline, Shader};
use host_cli::script::{Script, execute};
use warpsmith::internals::front::text;
use warpsmith::internals::harness::interpret::Interpreter;
use warpsmith::internals::ir::Denormals;
use warpsmith::internals::storage::Storage;
use warpsmith::{Options, Target};

use super::damaged_text;
use super::front::{MODULES, assert_compiles_cleanly};

/// They stand in for a script's own GLSL, whose parser is not ours.
const SHADERS: [&str; 2] = [
    "warpsmith-ir 1\n.stage vertex
    %x = input(location0.x) 0\n%y = input(location0.y) 0\n%w = input(location0.w) 0
    output(position.x) %x\noutput(position.y) %y\noutput(position.z) %x\noutput(position.w) %w
    output(point_size) %y\noutput(location0.x) %y",
    "warpsmith-ir 1\n.stage fragment
    %y = interpolate(location0.x, perspective, center)\noutput(location0.y) %y",
];

const ABI: &str = r#"{ "version": 1 , "base": "deko3d" , "numbering": "by_binding" ,
    "sets": [ { "uniform": 2 , "texture": 4 } , null ] , "push_constant_slot": 1 , "driver_bank": 0 ,
    "data_bank": 1 , "first_uniform_bank": 2 , "base_vertex": 0 , "workgroup_count": 16 ,
    "stages": { "vertex": { "uniform_banks": 4 , "textures": { "offset": 32 , "slots": 8 } } } }"#;

static SCRIPTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let paths = crate::files_in(Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders/scripts"));
    paths.iter().map(|path| without_glsl(&fs::read_to_string(path).unwrap())).collect()
});

fn without_glsl(script: &str) -> String {
    let mut is_shader = false;
    let kept = script.split_inclusive('\n').filter(|line| {
        let is_heading = line.starts_with('[');
        is_shader = if is_heading { line.contains("shader") } else { is_shader };
        is_heading || !is_shader
    });
    kept.collect()
}

/// A script may ask for hours of drawing, which is no finding.
fn is_long(text: &str) -> bool {
    let mut words =
        text.lines().filter(|line| line.contains("arrays")).flat_map(str::split_whitespace);
    words.any(|word| word.len() > 2 && word.contains(|letter: char| letter.is_ascii_digit()))
}

/// A script is refused, or its commands run to their end or to a failure. A script's own file is
/// taken as it stands, and any other input says how to damage a sample.
pub fn script(u: &mut Unstructured) -> Result<bool> {
    let text = match u.peek_bytes(1) {
        Some(b"[" | b"#") => String::from_utf8_lossy(u.bytes(u.len())?).into_owned(),
        _ => damaged_text(u.choose(&SCRIPTS)?, u)?,
    };
    let script = match Script::parse(&text) {
        Ok(script) if !is_long(&text) => script,
        other => return Ok(other.is_ok()),
    };
    let mut memory = Box::new_uninit_slice(1 << 16);
    let mut storage = Storage::new(&mut memory).unwrap();
    let shaders = SHADERS
        .map(|shader| text::parse(shader.as_bytes(), Denormals::Keep, &mut storage).unwrap());
    let loaded = shaders.iter().map(|shader| Shader {
        stage: shader.stage,
        state: warpsmith::internals::state::of_shader(shader),
        reads_primitive_id: false,
        executor: Box::new(Interpreter::new(shader)),
    });
    let _ =
        execute(&script, &mut Pipeline::new(loaded.collect(), script.size.map(|side| side.min(8))));
    Ok(true)
}

/// An ABI file is refused, or a shader compiles cleanly for it. A file of one's own is taken as it
/// stands, and any other input says how to damage a sample.
pub fn abi_file(u: &mut Unstructured) -> Result<bool> {
    let text = match u.peek_bytes(1) {
        Some(b"{") => String::from_utf8_lossy(u.bytes(u.len())?).into_owned(),
        _ => damaged_text(ABI, u)?,
    };
    let Ok(named) = host_cli::abi_file::parse(&text) else { return Ok(false) };
    let mut options = Options::new(*u.choose(Target::ALL)?);
    options.abi = &named.abi;
    assert_compiles_cleanly(u.choose(&MODULES)?, &options, false);
    Ok(true)
}

#[test]
fn the_abi_file_is_valid_until_it_is_damaged() {
    assert!(host_cli::abi_file::parse(ABI).is_ok());
}
