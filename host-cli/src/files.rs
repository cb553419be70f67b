//! Reading inputs, and telling where a path leads.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Mark, Message, Result};

/// In place of a file name, this means standard input or output.
pub const STANDARD_STREAM: &str = "-";

const DESCRIPTORS: &str = "/dev/fd";
const STANDARD_OUTPUT: &str = "/dev/fd/1";
const STANDARD_ERROR: &str = "/dev/fd/2";
/// As many symbolic links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// Most shaders then take one call to read.
const FIRST_READ_BYTES: usize = 8 << 10;
const MAX_INPUT_BYTES: u64 = 128 << 20;
const MAX_TEXT_BYTES: usize = 16 << 20;

pub const SPIRV: &str = "a SPIR-V module";
pub const DXBC: &str = "Direct3D bytecode";

/// How the binary files start that may be given in place of one another.
const SIGNATURES: [(&[u8], &str); 7] = [
    (b"DXBC", DXBC),
    (b"\x03\x02\x23\x07", SPIRV),
    (b"\x07\x23\x02\x03", SPIRV),
    (b"DKSH", "a DKSH module"),
    (b"Gfx2", "a GSH file"),
    (b"\x7fELF", "an ELF file"),
    (b"\x89PNG", "a PNG image"),
];

/// What a file is, if its first bytes tell.
pub fn binary_kind(bytes: &[u8]) -> Option<&'static str> {
    SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)).map(|&(_, kind)| kind)
}

/// Refuses a file that is plainly something other than the `expected` binary format.
pub fn refuse_other_kinds(bytes: &[u8], expected: &str) -> Result<()> {
    let is_text = || {
        let is_printed = |c: char| c.is_whitespace() || !c.is_control();
        bytes.contains(&b'\n') && str::from_utf8(bytes).is_ok_and(|it| it.chars().all(is_printed))
    };
    match binary_kind(bytes).or_else(|| is_text().then_some("text")) {
        Some(kind) if kind != expected => {
            Err(Failure::new(format!("this is {kind}, not {expected}")))
        }
        _ => Ok(()),
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(FIRST_READ_BYTES);
    let mut fill = |source: &mut dyn Read| source.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes);
    let length = if path == STANDARD_STREAM {
        fill(&mut io::stdin())
    } else {
        fs::File::open(path).and_then(|mut file| fill(&mut file))
    };
    match length {
        Ok(length) if length as u64 <= MAX_INPUT_BYTES => Ok(bytes),
        Ok(_) => Err(Failure::over_limit(MAX_INPUT_BYTES, "bytes in a file")),
        Err(error) => Err(Failure::new(format!("cannot read: {error}"))),
    }
    .map_err(|failure| failure.in_file(path))
}

pub fn read_text(path: &Path) -> Result<String> {
    text(&read(path)?).map_err(|failure| failure.in_file(path))
}

/// Every line of the result ends in a line feed alone.
pub fn text(bytes: &[u8]) -> Result<String> {
    if let Some(kind) = binary_kind(bytes) {
        return Err(Failure::new(format!("this is {kind}, not a text file")));
    }
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(Failure::over_limit(MAX_TEXT_BYTES, "bytes of text"));
    }
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    match text.lines().position(|line| line.contains('\0')) {
        None => Ok(text),
        Some(0) => Err(Failure::new("a NUL byte in the first line: this is not a text file")),
        Some(index) => Err(Message::new("a NUL byte in a text file")
            .at_line(&text, index + 1, Mark::Token("\0"))
            .into()),
    }
}

/// One spelling for all the paths that lead to a file, whether it exists yet or not. It stops at an
/// open descriptor, since that is more than the file which it links to.
pub fn identity(path: &Path) -> PathBuf {
    if path == STANDARD_STREAM {
        return STANDARD_OUTPUT.into();
    }
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { break };
        let folder = existing_part_resolved(folder);
        if holds_descriptors(&folder) {
            return Path::new(DESCRIPTORS).join(name);
        }
        let file = folder.join(name);
        match file.read_link() {
            Ok(linked) => path = folder.join(linked),
            // Elsewhere, this gives the name the case that it has on the disk.
            Err(_) if !cfg!(target_os = "linux") => return file.canonicalize().unwrap_or(file),
            Err(_) => return file,
        }
    }
    path
}

/// The name is compared first, since a look into `/proc` is slow.
fn holds_descriptors(folder: &Path) -> bool {
    let descriptors = Path::new(DESCRIPTORS);
    folder.file_name() == descriptors.file_name()
        && descriptors.canonicalize().is_ok_and(|resolved| resolved == folder)
}

fn existing_part_resolved(path: &Path) -> PathBuf {
    let resolve = |part: &Path| Some(part.canonicalize().ok()?.join(path.strip_prefix(part).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

/// Whether `path` is a descriptor, a pipe or a device, which can be written to but not replaced.
pub fn is_stream(path: &Path) -> bool {
    identity(path).starts_with(DESCRIPTORS) || fs::metadata(path).is_ok_and(|it| !it.is_file())
}

pub fn is_standard_output(path: &Path) -> bool {
    identity(path) == Path::new(STANDARD_OUTPUT)
}

pub fn is_null_device(path: &Path) -> bool {
    identity(path) == Path::new("/dev/null")
}

/// Opens a stream at its present end, or a file for new contents.
pub fn open_output(path: &Path) -> io::Result<Box<dyn Write + Send>> {
    Ok(match identity(path).to_str() {
        Some(STANDARD_OUTPUT) => Box::new(io::stdout()),
        Some(STANDARD_ERROR) => Box::new(io::stderr()),
        _ if is_stream(path) => Box::new(fs::File::options().append(true).open(path)?),
        _ => Box::new(fs::File::create(path)?),
    })
}

pub fn refuse_overwrite(output: &Path, input: &Path) -> Result<()> {
    if input != STANDARD_STREAM && input.is_file() && identity(output) == identity(input) {
        return Err(Failure::usage("an output would overwrite this input").in_file(input));
    }
    Ok(())
}

/// The last extension, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush());
    written.map_err(cannot_print)
}

pub fn cannot_print(error: io::Error) -> Failure {
    Failure::new(format!("cannot write to standard output: {error}"))
}

pub fn create_directory(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| cannot_write(path, error))
}

pub fn cannot_write(path: &Path, error: io::Error) -> Failure {
    if path == STANDARD_STREAM {
        return cannot_print(error);
    }
    Failure::new(format!("cannot write: {error}")).in_file(path)
}
