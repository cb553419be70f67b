//! `firmware-runner IMAGE TARGET SHADER.spv...`

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use defmt_decoder::{DecodeError, Table};
use object::{Object, ObjectSegment};
use warpsmith::{Options, Target};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const MAX_STACK_BYTES: usize = 32 << 10;
const MAX_FLASH_BYTES: u64 = 400 << 10;
const STORAGE_BYTES: usize = 16 << 20;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [image, target, shaders @ ..] = &arguments[..] else {
        return Err("usage: firmware-runner IMAGE TARGET SHADER.spv...".into());
    };
    let directory = tempfile::tempdir()?;
    let file =
        |index: usize, extension: &str| directory.path().join(format!("{index}.{extension}"));
    fs::write(directory.path().join("target"), target)?;
    for (index, shader) in shaders.iter().enumerate() {
        fs::copy(shader, file(index, "spv"))?;
    }
    fs::write(file(shaders.len(), "spv"), "not a SPIR-V module.")?;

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

    let options = Options::new(Target::from_name(target).ok_or("no such target")?);
    let mut storage = Box::new_uninit_slice(STORAGE_BYTES);
    let mut compiled = 0;
    for (index, shader) in shaders.iter().enumerate() {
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
    if compiled == 0 || stack > MAX_STACK_BYTES || flash > MAX_FLASH_BYTES {
        return Err(format!("the budgets are {MAX_STACK_BYTES} and {MAX_FLASH_BYTES} bytes").into());
    }
    Ok(())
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
