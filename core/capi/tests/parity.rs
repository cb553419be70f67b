//! C reaches all that Rust does to compile, and keeps all that its releases had.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

const HEADER: &str = include_str!("../include/warpsmith.h");

/// Rust's types that a caller fills in or chooses from, where C has another name for them.
const RENAMED: [(&str, &str); 2] = [("Abi", "CustomAbi"), ("Constant", "ConstantKind")];
/// The structs from which those types are found, by following their fields.
const ROOTS: [&str; 4] = ["Options", "Source", "VertexAttribute", "Fixups"];
/// Those that C gives by name, by a handle, or by a function.
const OPAQUE: [&str; 4] = ["Target", "Reflection", "Link", "Host"];

/// The members that C has in another form.
const OTHERWISE: [(&str, &str, &str); 3] = [
    ("Options", "link", "warpsmith_compile_pipeline"),
    ("Options", "skipped", "skipped_passes"),
    ("Glsl", "host", "(*include)"),
];

/// Each function at the root of the Rust crate, and C's. Those with none play no part in compiling.
const FUNCTIONS: &[(&str, Option<&str>)] = &[
    ("compile", Some("warpsmith_compile(")),
    ("compile_pipeline", Some("warpsmith_compile_pipeline(")),
    ("link", Some("bool linked")),
    ("estimate_storage", Some("warpsmith_estimate_memory(")),
    ("write_dksh", Some("WARPSMITH_CONTAINER_DKSH")),
    ("write_gsh", Some("WARPSMITH_CONTAINER_GSH")),
    ("write_fetch_shader", Some("warpsmith_write_fetch_shader(")),
    ("glsl", Some("WarpsmithGlsl")),
    ("assemble", None),
    ("assemble_programs", None),
    ("check", None),
    ("check_with_banks", None),
    ("disassemble", None),
    ("read_dksh", None),
    ("read_gsh", None),
];

fn path(from_crate: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(from_crate)
}

fn files(path: PathBuf) -> Vec<String> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![fs::read_to_string(path).unwrap()],
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|it| !it.is_empty())
}

fn without_comments(text: &str) -> String {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with(['/', '#']));
    lines.collect::<Vec<_>>().join("\n")
}

/// The lines between the braces of each struct and enum, by its name without the prefix.
fn c_types(header: &str) -> BTreeMap<String, Vec<String>> {
    let header = without_comments(header);
    let types = header.split("typedef ").filter_map(|text| {
        let (head, body) = text.split_once(" {\n")?;
        let name = head.split_once(" Warpsmith").filter(|_| !head.contains(';'))?.1;
        Some((name.to_owned(), body.split_once("\n}")?.0.lines().map(str::to_owned).collect()))
    });
    types.collect()
}

/// The lines between the braces of a public struct or enum, which rustfmt has laid out.
fn rust_type(sources: &[String], name: &str) -> Option<Vec<String>> {
    let heads = ["\npub struct NAME {", "\npub struct NAME<", "\npub enum NAME {", "\n    NAME {"];
    let heads = heads.map(|head| head.replace("NAME", name));
    sources.iter().find_map(|source| {
        let rest = heads.iter().find_map(|head| source.split_once(head))?.1.split_once('\n')?.1;
        let body = without_comments(rest);
        Some(body.lines().take_while(|&line| line != "}").map(str::to_owned).collect())
    })
}

fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

/// The members of the Rust types that `header` lacks.
fn missing(header: &str) -> Vec<String> {
    let parts = ["options", "chip/abi.rs", "chip/stage.rs", "pipeline.rs", "back"];
    let sources: Vec<_> = parts.iter().flat_map(|part| files(path("../src").join(part))).collect();
    let (own, exports) = (c_types(header), fs::read_to_string(path("../src/lib.rs")).unwrap());
    let is_public =
        |name: &str| ["Glsl", "Dialect"].contains(&name) || words(&exports).any(|it| it == name);
    let (mut names, mut missing) = (Vec::from(ROOTS.map(str::to_owned)), Vec::new());
    for index in 0.. {
        let Some(name) = names.get(index).cloned() else { break };
        let c_name = RENAMED.iter().find(|it| it.0 == name).map_or(&*name, |it| it.1);
        let in_c = own.get(c_name).map(|lines| lines.join(" ")).unwrap_or_default();
        for line in rust_type(&sources, &name).unwrap_or_else(|| panic!("where is {name}?")) {
            let mut parts = words(&line).skip_while(|word| ["pub", "crate"].contains(word));
            let Some(member) = parts.next().filter(|&it| it != "predecessor") else { continue };
            let other = OTHERWISE.iter().find(|it| (it.0, it.1) == (&*name, member));
            let spellings = [plain(member), plain(&format!("Warpsmith{c_name}{member}"))];
            if !other.is_some_and(|it| header.contains(it.2))
                && !words(&in_c).any(|word| spellings.contains(&plain(word)))
            {
                missing.push(format!("{name}::{member}"));
            }
            for part in parts.filter(|it| it.starts_with(char::is_uppercase) && is_public(it)) {
                if !OPAQUE.contains(&part) && !names.iter().any(|name| name == part) {
                    names.push(part.to_owned());
                }
            }
        }
    }
    missing
}

#[test]
fn every_option_and_choice_of_rust_is_in_the_header() {
    assert_eq!(missing(HEADER), [""; 0]);
}

#[test]
fn a_member_that_c_lacks_is_noticed_at_any_depth() {
    let gone = ["bool feeds_geometry;", "WARPSMITH_LANGUAGE_TGSI,", "uint32_t slots;"];
    let header = gone.iter().fold(HEADER.to_owned(), |header, line| header.replace(line, ""));
    assert_eq!(missing(&header), ["Options::feeds_geometry", "Language::Tgsi", "Table::slots"]);
}

#[test]
fn every_function_of_rust_is_accounted_for() {
    let root = without_comments(&fs::read_to_string(path("../src/lib.rs")).unwrap());
    let exports =
        root.split("pub use ").skip(1).filter_map(|it| it.split(';').next()?.rsplit("::").next());
    for name in exports.flat_map(words).filter(|name| name.starts_with(char::is_lowercase)) {
        let row = FUNCTIONS.iter().find(|row| row.0 == name);
        let (_, in_c) = row.unwrap_or_else(|| panic!("C has nothing for `{name}`"));
        assert!(in_c.is_none_or(|text| HEADER.contains(text)), "{name}");
    }
}

/// Members are only ever added at the end, so that initialisers by position keep their meaning.
#[test]
fn the_header_keeps_what_each_release_declared() {
    let flat = |header: &str| without_comments(header).split_whitespace().collect::<String>();
    let (types, mut functions) = (c_types(HEADER), 0);
    for release in fs::read_dir(path("../../tests/releases")).unwrap() {
        let old = fs::read_to_string(release.unwrap().path().join("warpsmith.h")).unwrap();
        for (name, members) in c_types(&old) {
            assert!(types[&name].starts_with(&members), "{name}");
        }
        for function in flat(&old).split_once("extern\"C\"{").unwrap().1.split_inclusive(");") {
            functions += usize::from(function.ends_with(';'));
            assert!(!function.ends_with(';') || flat(HEADER).contains(function), "{function}");
        }
    }
    assert!(functions > 0 && types.contains_key("Options"));
}
