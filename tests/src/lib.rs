//! Support shared by the end-to-end tests.

pub mod dxbc;
pub mod front;
pub mod fuzz;
pub mod glsl;
pub mod glsl_programs;
pub mod hosts;
pub mod programs;
pub mod spirv;
pub mod terascale;

use std::path::{Path, PathBuf};

/// Other people's code and listings, which stand beside the repository.
pub fn shared() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared")
}

/// What a folder holds, in order. It must hold something, so that no test passes by looping over nothing.
#[track_caller]
pub fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let folder = folder.as_ref();
    let entries = std::fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty(), "{folder:?} is empty");
    paths.sort();
    paths
}

/// The files of a folder that have this extension. There must be one.
#[track_caller]
pub fn files_ending(folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let mut paths = files_in(&folder);
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    assert!(!paths.is_empty(), "no .{extension} file in {:?}", folder.as_ref());
    paths
}
