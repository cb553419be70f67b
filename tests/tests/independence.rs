//! The reference tools share no code with the compiler, or they would agree with its mistakes.

use std::fs;
use std::path::Path;

/// Plain data, memory management and the simulated device.
const NEUTRAL: &[&str] = &["device", "error", "interface", "isa", "reference", "storage", "target"];

/// Each way in which a file `depth` modules below `reference` names something outside these.
fn foreign_paths(source: &str, depth: usize) -> Vec<String> {
    let first_name =
        |path: &str| path.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let out_of_reference = "super::".repeat(depth + 1);
    let (source, _tests) = source.split_once("#[cfg(test)]\nmod tests {").unwrap_or((source, ""));
    let paths = source.split("crate::").skip(1).chain(source.split(&out_of_reference).skip(1));
    paths.map(first_name).filter(|name: &String| !NEUTRAL.contains(&name.as_str())).collect()
}

fn assert_independent(folder: &Path, depth: usize) -> usize {
    let check = |path: &Path| {
        if path.is_dir() {
            return assert_independent(path, depth + 1);
        }
        let depth = depth + usize::from(!path.ends_with("mod.rs"));
        assert_eq!(foreign_paths(&fs::read_to_string(path).unwrap(), depth), [""; 0], "{path:?}");
        1
    };
    fs::read_dir(folder).unwrap().map(|entry| check(&entry.unwrap().path())).sum()
}

#[test]
fn the_reference_imports_nothing_from_the_compiler() {
    let files =
        assert_independent(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/src/reference"), 0);
    assert!(files > 30);
}

#[test]
fn an_import_from_the_compiler_would_be_seen() {
    assert_eq!(foreign_paths("use crate::isa::X; use crate::nvidia::encode;", 1), ["nvidia"]);
    assert_eq!(foreign_paths("use super::code; use super::super::ir::Op;", 1), ["ir"]);
    assert_eq!(foreign_paths("use crate::{isa, opt};", 1), [""]);
}
