//! Writing outputs so that a failure or an interruption leaves the old ones, and nothing else.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::{Failure, Result};
use crate::files::{self, cannot_write};

/// Who will write each file.
#[derive(Default)]
pub struct Claims(HashMap<PathBuf, String>);

impl Claims {
    pub fn add(&mut self, path: &Path, owner: impl Display) -> Result<()> {
        let Some(other) = self.0.insert(files::identity(path), owner.to_string()) else {
            return Ok(());
        };
        Err(Failure::usage(format!("{other} and {owner} would both write {}", path.display())))
    }

    /// Fails if one of the inputs is claimed.
    pub fn spare<'p>(&self, inputs: impl IntoIterator<Item = &'p PathBuf>) -> Result<()> {
        let mut claimed = inputs.into_iter().filter(|it| self.0.contains_key(&files::identity(it)));
        claimed.try_for_each(|input| files::refuse_overwrite(input, input))
    }

    /// Those of `paths` that are files, and neither claimed nor among the inputs.
    pub fn leftovers<'p>(
        &self,
        paths: impl Iterator<Item = &'p PathBuf>,
        inputs: impl Iterator<Item = &'p PathBuf>,
    ) -> Vec<&'p PathBuf> {
        let inputs =
            LazyCell::new(|| HashSet::<_>::from_iter(inputs.map(|it| files::identity(it))));
        let is_free = |place| !self.0.contains_key(&place) && !inputs.contains(&place);
        paths.filter(|path| path.is_file() && is_free(files::identity(path))).collect()
    }
}

pub fn write(path: &Path, bytes: impl Into<Vec<u8>>) -> Result<()> {
    let mut outputs = Outputs::default();
    outputs.add(path, bytes);
    outputs.commit()
}

/// Files that take their places only once all of them are complete.
#[derive(Default)]
pub struct Outputs {
    files: Vec<(PathBuf, Vec<u8>)>,
    streams: Vec<(PathBuf, Vec<u8>)>,
    removals: Vec<PathBuf>,
}

impl Outputs {
    pub fn add(&mut self, path: &Path, bytes: impl Into<Vec<u8>>) {
        let list = if files::is_stream(path) { &mut self.streams } else { &mut self.files };
        list.push((path.to_owned(), bytes.into()));
    }

    /// Of a symbolic link, only the link goes.
    pub fn remove(&mut self, path: &Path) {
        self.removals.push(path.to_owned());
    }

    /// A stream can wait for ever, so no temporary file exists while one is written.
    pub fn commit(self) -> Result<()> {
        if !self.streams.is_empty() {
            // What has gone to a stream cannot be taken back, so the files are tried first.
            uninterrupted(|| self.stage().map(drop))?;
        }
        for (path, bytes) in &self.streams {
            let send =
                |mut stream: Box<dyn Write + Send>| stream.write_all(bytes).and(stream.flush());
            files::open_output(path).and_then(send).map_err(|error| cannot_write(path, error))?;
        }
        uninterrupted(|| {
            let staged = self.stage()?;
            for path in &self.removals {
                let refusal = |error| Failure::new(format!("cannot remove: {error}")).in_file(path);
                fs::remove_file(path).map_err(refusal)?;
            }
            staged.into_iter().try_for_each(|(file, path)| {
                file.persist(&path).map_err(|error| cannot_write(&path, error.error))
            })
        })
    }

    /// Each file under a temporary name, with the name that it is to have.
    fn stage(&self) -> Result<Vec<(TempPath, PathBuf)>> {
        let stage = |(path, bytes): &(PathBuf, Vec<u8>)| {
            // Through a symbolic link, it is the linked file that is replaced.
            let place = files::identity(path);
            Ok((write_beside(&place, bytes).map_err(|error| cannot_write(path, error))?, place))
        };
        self.files.iter().map(stage).collect()
    }
}

fn write_beside(path: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    let old = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        other => Some(other?),
    };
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

/// Holds back the signals that ask for an end until `work` is done. No other thread may be running.
#[cfg(unix)]
fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    use nix::sys::signal::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SigmaskHow};
    let before = (SIGHUP | SIGINT | SIGQUIT | SIGTERM).thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let result = work();
    // Neither call can fail with a valid set.
    let _ = before.and_then(|mask| mask.thread_set_mask());
    result
}

#[cfg(not(unix))]
fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(all(test, unix))]
mod tests {
    use nix::sys::signal::{SIGINT, SigSet};

    #[test]
    fn an_interrupt_waits_only_while_temporary_files_exist() {
        let waits = || SigSet::thread_get_mask().unwrap().contains(SIGINT);
        assert_eq!([super::uninterrupted(waits), waits()], [true, false]);
    }
}
