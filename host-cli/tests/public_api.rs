//! `compile`, `disasm`, `asm` and `check` need nothing that the library's users cannot have.

use std::fs;
use std::path::{Path, PathBuf};

/// The modules that simulate. They alone may use the core's `internals`.
const SIMULATING: [&str; 6] = ["launch", "rasterizer", "run", "script", "simulator", "trace"];
/// The files that only declare the modules, and choose a command.
const DISPATCHERS: [&str; 2] = ["lib.rs", "commands/mod.rs"];

fn sources(path: PathBuf) -> Vec<(PathBuf, String)> {
    if path.is_file() {
        return vec![(path.clone(), fs::read_to_string(path).unwrap())];
    }
    fs::read_dir(path).unwrap().flat_map(|entry| sources(entry.unwrap().path())).collect()
}

fn is_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The methods of public types that the documentation hides.
fn hidden_methods(source: &str) -> impl Iterator<Item = &str> {
    let items = source.split("#[doc(hidden)]").skip(1);
    items.filter_map(|item| item.split(['(', '{', ';']).next()?.split_once("fn ")).map(|it| it.1)
}

fn private_names<'s>(source: &'s str, hidden: &[&str]) -> Vec<&'s str> {
    let paths = source.split("use ").skip(1).filter_map(|item| item.split(';').next());
    let paths = paths.filter(|path| path.starts_with("crate") || path.starts_with("super"));
    let imported = paths.flat_map(|path| path.split(|letter| !is_name(letter)));
    let first_name = |text: &'s str| text.split(|letter| !is_name(letter)).next();
    let last_name = |text: &'s str| text.rsplit(|letter| !is_name(letter)).next();
    let qualified = source.split("::").skip(1).filter_map(first_name);
    let qualified = qualified.filter(|name| source.contains(&format!("::{name}::")));
    let modules = imported.chain(qualified).filter(|name| SIMULATING.contains(name));
    let opened = source.matches("internals").take(1);
    let called = source.split('(').filter_map(last_name).filter(|name| hidden.contains(name));
    let mut names: Vec<_> = opened.chain(modules).chain(called).collect();
    names.dedup();
    names
}

#[test]
fn only_the_commands_that_simulate_reach_past_the_public_api() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let core = sources(root.join("../core/src"));
    let hidden: Vec<_> = core.iter().flat_map(|(_, source)| hidden_methods(source)).collect();
    let mut files = sources(root.join("src"));
    files.retain(|(path, _)| {
        let path = path.strip_prefix(root.join("src")).unwrap();
        let simulates = |name: &&str| path.with_extension("").iter().any(|part| part == *name);
        !SIMULATING.iter().any(simulates) && !DISPATCHERS.iter().any(|it| path == Path::new(it))
    });
    assert!(files.iter().any(|(path, _)| path.ends_with("compile/unit.rs")));
    for (path, source) in &files {
        assert_eq!(private_names(source, &hidden), [""; 0], "{}", path.display());
    }
}

#[test]
fn each_way_past_it_is_seen() {
    let hidden = Vec::from_iter(hidden_methods("#[doc(hidden)]\n pub const fn modes(&self) {}"));
    for (source, name) in [
        ("use warpsmith::{Abi, internals::ir};", "internals"),
        ("use crate::{files, simulator};", "simulator"),
        ("let grid = crate::script::grid();", "script"),
        ("program.modes().per_sample", "modes"),
    ] {
        assert_eq!(private_names(source, &hidden), [name]);
    }
}
