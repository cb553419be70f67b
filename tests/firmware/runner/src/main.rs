//! `firmware-runner IMAGE FLASH_KIB TARGET SHADER...`, with shaders that are all SPIR-V or all GLSL.

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use defmt_decoder::{DecodeError, Table};
use object::{Object, ObjectSegment};
use warpsmith::{Language, Options, Stage, Target};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const MAX_STACK_BYTES: usize = 32 << 10;
const STORAGE_BYTES: usize = 16 << 20;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [image, flash_kib, target, shaders @ ..] = &arguments[..] else {
        return Err("usage: firmware-runner IMAGE FLASH_KIB TARGET SHADER...".into());
    };
    let max_flash = flash_kib.parse::<u64>()? << 10;
    let directory = tempfile::tempdir()?;
    let file =
        |index: usize, extension: &str| directory.path().join(format!("{index:04}.{extension}"));
    fs::write(directory.path().join("target"), target)?;
    for (index, shader) in shaders.iter().chain(shaders.first()).enumerate() {
        fs::copy(shader, file(index, "in"))?;
        if let Some(stage) = glsl_stage(shader) {
            fs::write(file(index, "stage"), stage.name())?;
        }
    }
    fs::write(file(shaders.len(), "in"), "This is not a shader....")?;

    let elf = fs::read(image)?;
    let log = decode(&elf, &emulate(Path::new(image), directory.path())?)?;
    let stack = log.last().and_then(|line| line.strip_prefix("stack bytes: "));
    let stack: usize =
        stack.ok_or_else(|| format!("the log ends with {:?}", log.last()))?.parse()?;
    let refusal = format!("shader {}: Error {{ kind: Malformed", shaders.len());
    for expected in [&refusal, "read: "] {
        if !log.iter().any(|line| line.starts_with(expected)) {
            return Err(format!("the log has no line `{expected}`").into());
        }
    }

    let mut options = Options::new(Target::from_name(target).ok_or("no such target")?);
    let mut storage = Box::new_uninit_slice(STORAGE_BYTES);
    let mut compiled = 0;
    for (index, shader) in shaders.iter().enumerate() {
        options.stage = glsl_stage(shader);
        options.language = if options.stage.is_some() { Language::Glsl } else { Language::Spirv };
        let on_host = warpsmith::compile(&fs::read(shader)?, &options, &mut storage).ok();
        if on_host.map(|program| program.code) != fs::read(file(index, "bin")).ok().as_deref() {
            return Err(format!("{shader}: the firmware's result is not the host's").into());
        }
        compiled += usize::from(on_host.is_some());
    }

    let flash =
        object::File::parse(&*elf)?.segments().map(|segment| segment.file_range().1).sum::<u64>();
    println!(
        "{target}: {compiled} shaders equal the host's; {stack} bytes of stack, {flash} of flash"
    );
    if compiled == 0 || stack > MAX_STACK_BYTES || flash > max_flash {
        return Err(format!("the budgets are {MAX_STACK_BYTES} and {max_flash} bytes").into());
    }
    Ok(())
}

fn glsl_stage(path: &str) -> Option<Stage> {
    match path.rsplit_once('.')?.1 {
        "vert" => Some(Stage::Vertex),
        "tesc" => Some(Stage::TessControl),
        "tese" => Some(Stage::TessEvaluation),
        "geom" => Some(Stage::Geometry),
        "frag" => Some(Stage::Fragment),
        "comp" => Some(Stage::Compute),
        _ => None,
    }
}

/// Returns the encoded log.
fn emulate(image: &Path, directory: &Path) -> Result<Vec<u8>> {
    let output = Command::new("timeout")
        .args(["600", "qemu-system-arm", "-M", "mps2-an386", "-display", "none"])
        .args(["-serial", "none", "-monitor", "none", "-nic", "none"])
        .args(["-semihosting-config", "enable=on,target=native", "-kernel"])
        .arg(image.canonicalize()?)
        .current_dir(directory)
        .stderr(Stdio::inherit())
        .output()?;
    Ok(output.stdout)
}

fn decode(elf: &[u8], log: &[u8]) -> Result<Vec<String>> {
    let table = Table::parse(elf)?.ok_or("the image has no defmt table")?;
    let mut decoder = table.new_stream_decoder();
    decoder.received(log);
    let mut lines = Vec::new();
    loop {
        match decoder.decode() {
            Ok(frame) => lines.push(frame.display_message().to_string()),
            Err(DecodeError::UnexpectedEof) => return Ok(lines),
            Err(error) => return Err(error.into()),
        }
    }
}
