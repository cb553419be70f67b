//! Reading inputs, and writing outputs so that a failure leaves the old ones as they were.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::{Failure, Mark, Message, Result};

/// In place of a file name, this means standard input or output.
pub const STANDARD_STREAM: &str = "-";

const MAX_INPUT_BYTES: u64 = 128 << 20;
const MAX_TEXT_BYTES: usize = 16 << 20;

pub const SPIRV: &str = "a SPIR-V module";

/// How the binary files start that may be given in place of one another.
const SIGNATURES: [(&[u8], &str); 6] = [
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
    let mut bytes = Vec::new();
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

/// One spelling for all the paths that lead to a file, whether it exists yet or not.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

pub fn refuse_overwrite(output: &Path, input: &Path) -> Result<()> {
    if input.is_file() && identity(output) == identity(input) {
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

pub fn write(path: &Path, bytes: impl Into<Vec<u8>>) -> Result<()> {
    let mut outputs = Outputs::default();
    outputs.add(path, bytes)?;
    outputs.commit()
}

/// Files that take their places only once all of them are complete.
#[derive(Default)]
pub struct Outputs {
    files: Vec<(PathBuf, TempPath)>,
    /// Pipes and devices, which cannot be replaced.
    streams: Vec<(PathBuf, Vec<u8>)>,
}

impl Outputs {
    pub fn add(&mut self, path: &Path, bytes: impl Into<Vec<u8>>) -> Result<()> {
        let existing = fs::metadata(path).ok();
        if path == STANDARD_STREAM || existing.as_ref().is_some_and(|found| !found.is_file()) {
            self.streams.push((path.to_owned(), bytes.into()));
            return Ok(());
        }
        // Through a symbolic link, it is the linked file that is replaced.
        let destination = identity(path);
        let file = write_beside(&destination, &bytes.into(), existing)
            .map_err(|error| cannot_write(path, error))?;
        self.files.push((destination, file));
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        for (path, bytes) in self.streams {
            if path == Path::new(STANDARD_STREAM) {
                print(bytes)?;
            } else {
                fs::write(&path, bytes).map_err(|error| cannot_write(&path, error))?;
            }
        }
        for (path, file) in self.files {
            file.persist(&path).map_err(|error| cannot_write(&path, error.error))?;
        }
        Ok(())
    }
}

fn write_beside(path: &Path, bytes: &[u8], old: Option<fs::Metadata>) -> io::Result<TempPath> {
    let directory = path.parent().unwrap_or(Path::new(""));
    // Created like any other file, so that the user's umask decides who may read it.
    let mut file =
        tempfile::Builder::new().make_in(directory, |name| fs::File::create_new(name))?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(file.into_temp_path())
}

pub fn cannot_write(path: &Path, error: io::Error) -> Failure {
    Failure::new(format!("cannot write: {error}")).in_file(path)
}
