//! Who may import whom in the core. `docs/contributing/architecture.md` gives each module's job.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

const GROUND: &str = "names storage chip error interface options ir pass";
/// Plain data and memory management. `chip::capabilities` is a row of its own, and not among them.
const NEUTRAL: &str = "names storage chip error interface";
/// All that `reference` may take from `interface`. The rest, such as attribute addresses and the order
/// of varyings, is the compiler's reading of the hardware, which `reference` is there to check.
const REFERENCE_TERMS: &str = "Attribute AttributeSet Channel Dimension Domain ImageFormat Interpolation Program Resource Shape Stage";

/// Each part, and the parts that it may use. Those are always above it, so there is no cycle.
const TABLE: &[(&str, &[&str])] = &[
    // `chip`, the IR and `reference` all need its macro, and none of them should own it.
    ("names", &[]),
    ("storage", &[]),
    ("chip", &["names"]),
    ("chip::capabilities", &["chip"]),
    // `Stage` is in `chip`, since an ABI has tables for each stage and an error can name one.
    ("error", &["storage chip"]),
    ("interface", &["names storage chip"]),
    ("options", &["chip error interface"]),
    ("ir", &[NEUTRAL]),
    ("pass", &[NEUTRAL, "options ir"]),
    ("link", &[GROUND]),
    // Locations must be known while a front end is building, since the IR's operations name them.
    ("front::shared", &[GROUND, "chip::capabilities link"]),
    ("front::glsl", &[GROUND, "chip::capabilities front::shared"]),
    ("front::spirv", &[GROUND, "front::shared"]),
    ("front::dxbc", &[GROUND, "front::shared"]),
    ("front::tgsi", &[GROUND, "front::shared"]),
    ("front::text", &[GROUND, "front::shared"]),
    ("front::calls", &[GROUND, "front::shared front::text"]),
    (
        "front",
        &[GROUND, "front::shared front::glsl front::spirv front::tgsi front::dxbc front::text"],
    ),
    ("opt", &[GROUND]),
    ("lower", &[GROUND, "chip::capabilities"]),
    // Fusing and tail breaks run between lowerings, whose order is the back end's.
    ("back::nvidia", &[GROUND, "chip::capabilities opt lower"]),
    ("back::terascale", &[GROUND, "chip::capabilities opt lower"]),
    ("back", &[GROUND, "chip::capabilities back::nvidia back::terascale"]),
    // The stand-in drivers and the containers both take a program's settings from it.
    ("state", &[GROUND, "chip::capabilities"]),
    ("container", &[GROUND, "state"]),
    ("warnings", &["interface"]),
    ("compile", &[GROUND, "front link opt lower back"]),
    ("pipeline", &[GROUND, "front link compile"]),
    // The texture unit and decoded instructions both name memory spaces.
    ("reference::terms", &[NEUTRAL]),
    // It serves the interpreter too, so `trace`, which holds decoded instructions, is outside it.
    ("reference::world", &[NEUTRAL, "reference::terms"]),
    ("reference", &[NEUTRAL, "reference::terms reference::world"]),
    ("assemble", &[NEUTRAL, "back::nvidia back::terascale"]),
    ("description", &[GROUND, "front::shared front::text assemble"]),
    ("harness", &[GROUND, "front back::terascale state compile reference::world reference"]),
    ("build", &[GROUND, "front::calls compile"]),
    ("inspect", &[GROUND, "front compile"]),
    ("verify", &[GROUND, "harness"]),
    ("decode", &["reference"]),
    ("simulate", &["interface reference::world reference"]),
];

/// The innermost row that holds a path from the crate's root.
fn part_of(path: &[String]) -> Option<&'static str> {
    let holds = |part: &&str| {
        let names: Vec<_> = part.split("::").collect();
        path.get(..names.len()).is_some_and(|start| start == names)
    };
    TABLE.iter().map(|&(part, _)| part).filter(holds).max_by_key(|part| part.len())
}

fn may_use(part: &str) -> impl Iterator<Item = &'static str> {
    let row = TABLE.iter().find(|row| row.0 == part).unwrap();
    row.1.iter().flat_map(|parts| parts.split(' '))
}

/// Every path that starts at `text`. Braces hold several.
fn paths_at(text: &mut &str, mut path: Vec<String>, found: &mut Vec<Vec<String>>) {
    loop {
        *text = text.trim_start();
        if let Some(inside) = text.strip_prefix('{') {
            *text = inside;
            while !text.trim_start().starts_with('}') {
                paths_at(text, path.clone(), found);
                *text = text[text.find([',', '}']).unwrap()..].trim_start_matches(',');
            }
            *text = &text.trim_start()[1..];
            return;
        }
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        match &text[..end] {
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            "self" => {}
            name => path.push(name.to_owned()),
        }
        *text = &text[end..];
        match text.strip_prefix("::") {
            Some(rest) => *text = rest,
            None => return found.push(path),
        }
    }
}

/// What a module's source names outside its own part, and may not.
fn forbidden(module: &[String], source: &str) -> BTreeSet<String> {
    let own = part_of(module).unwrap_or_else(|| panic!("{module:?} has no row"));
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: Vec<_> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let (code, mut found) = (code.join("\n"), Vec::new());
    for (at, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if !code[..at].ends_with("::") {
            paths_at(&mut &code[at..], module.to_vec(), &mut found);
        }
    }
    // A name that `lib.rs` exports has no row, and would hide where it comes from.
    let is_allowed = |part| part == own || may_use(own).any(|allowed| allowed == part);
    let is_term = |name: &String| REFERENCE_TERMS.split(' ').any(|term| term == name);
    let is_withheld = |path: &[String]| {
        module[0] == "reference" && path[0] == "interface" && !path.get(1).is_some_and(is_term)
    };
    found
        .iter()
        .filter(|path| !part_of(path).is_some_and(is_allowed) || is_withheld(path))
        .map(|path| path.join("::"))
        .collect()
}

fn visit(path: &Path, module: &[String], faults: &mut Vec<String>) -> usize {
    if path.is_file() {
        let names = forbidden(module, &fs::read_to_string(path).unwrap());
        faults.extend(names.iter().map(|name| format!("{} uses {name}", module.join("::"))));
        return 1;
    }
    let mut files = 0;
    for path in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
        files += match path.file_stem().unwrap().to_str().unwrap() {
            "lib" | "internals" | "tests" => 0,
            "mod" => visit(&path, module, faults),
            name => visit(&path, &[module, &[name.to_owned()]].concat(), faults),
        };
    }
    files
}

#[test]
fn every_module_imports_only_what_the_table_allows() {
    let mut faults = Vec::new();
    let files = visit(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/src"), &[], &mut faults);
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(files > 400);
}

#[test]
fn the_table_has_no_cycle() {
    for (index, &(part, _)) in TABLE.iter().enumerate() {
        for used in may_use(part) {
            assert!(TABLE[..index].iter().any(|row| row.0 == used), "{part} uses {used}");
        }
    }
}

#[test]
fn a_forbidden_import_is_seen_however_it_is_spelled() {
    let module = ["reference", "nvidia"].map(String::from);
    let seen = |source| forbidden(&module, source).into_iter().collect::<Vec<_>>();
    assert_eq!(seen("use crate::chip::X; use crate::back::nvidia;"), ["back::nvidia"]);
    assert_eq!(seen("use super::code; use super::super::ir::Op;"), ["ir::Op"]);
    assert_eq!(seen("use crate::{chip::{self, X as Y}, opt};"), ["opt"]);
    assert_eq!(seen("f(crate::chip::capabilities::X)"), ["chip::capabilities::X"]);
    assert_eq!(seen("use crate::Options;"), ["Options"]);
    assert_eq!(seen("use crate::interface::{Shape, Varyings};"), ["interface::Varyings"]);
    assert_eq!(seen("f(crate::interface::attribute_address)"), ["interface::attribute_address"]);
    assert_eq!(
        seen("use crate::interface; use crate::interface::*;"),
        ["interface", "interface::"]
    );
}

/// They would hide whatever a real driver cannot learn.
#[test]
fn the_stand_in_drivers_read_no_private_field_of_a_program() {
    let core = Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/src");
    let program = fs::read_to_string(core.join("interface/program.rs")).unwrap();
    let fields = program
        .lines()
        .filter_map(|line| line.trim().strip_prefix("pub(crate) ")?.split_once(": "));
    let private: Vec<_> =
        fields.map(|(name, _)| name).filter(|name| !name.starts_with("fn ")).collect();
    assert!(private.contains(&"usage") && private.contains(&"modes"));
    for family in ["nvidia", "terascale"] {
        for file in fs::read_dir(core.join("harness/driver").join(family)).unwrap() {
            let path = file.unwrap().path();
            let source: String = fs::read_to_string(&path).unwrap().split_whitespace().collect();
            let read = private.iter().find(|name| source.contains(&format!("program.{name}")));
            assert_eq!(read, None, "{}", path.display());
        }
    }
}
