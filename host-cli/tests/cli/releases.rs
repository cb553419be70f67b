//! What an earlier release stored still opens. Each folder of `tests/releases` holds the files that
//! its commit wrote, so none of them may be made again.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::{Folder, sample, text};

/// The keys whose values follow the quality of the code.
const FIGURES: [&str; 3] = ["registers", "local_bytes", "stack_entries"];

fn entries(folder: PathBuf) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Runs `test` on each stored file with this ending, in a copy of its release's folder.
fn for_each(ending: &str, test: impl Fn(&Folder, &str)) {
    let releases = entries(sample("../releases"));
    assert!(!releases.is_empty());
    for release in releases {
        let (folder, mut names) = (Folder::new(), Vec::new());
        for path in entries(release) {
            let name = path.file_name().unwrap().to_str().unwrap();
            folder.write(name, fs::read(&path).unwrap());
            names.extend(name.ends_with(ending).then(|| name.to_owned()));
        }
        assert!(!names.is_empty(), "no stored file ends in {ending}");
        names.iter().for_each(|name| test(&folder, name));
    }
}

/// `new` may have more keys than `old`.
fn assert_kept(old: &Value, new: &Value, key: &str) {
    match (old, new) {
        (Value::Object(old), _) => old.iter().for_each(|(key, it)| assert_kept(it, &new[key], key)),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_kept(old, new, key));
        }
        _ if FIGURES.contains(&key) => assert!(new.is_u64(), "{key}"),
        _ => assert_eq!(old, new, "{key}"),
    }
}

#[test]
fn ir_text_compiles_and_verifies() {
    for_each(".ir", |folder, name| {
        for target in ["sm53", "evergreen"] {
            folder.succeeds(&format!("compile {name} -t {target} --verify"));
        }
    });
}

/// A listing is called `SHADER.TARGET.s`.
#[test]
fn listings_assemble_to_their_bytes() {
    for_each(".s", |folder, name| {
        let stem = name.trim_end_matches(".s");
        let target = stem.rsplit('.').next().unwrap();
        let code = folder.finish(&format!("asm {name} -t {target} -o -"), 0).stdout;
        assert_eq!(code, folder.read(&format!("{stem}.bin")), "{name}");
    });
}

/// The listing that the release made of a container is stored beside it.
#[test]
fn containers_hold_their_headers_and_code() {
    for (ending, target) in [(".dksh", "gm20b"), (".gsh", "latte")] {
        for_each(ending, |folder, name| {
            let programs = |listing: String| {
                let programs = listing.split("// program ").skip(1).map(|program| {
                    let (header, listing) = program.split_once('\n').unwrap();
                    folder.write("one.s", listing);
                    let line = format!("asm one.s -t {target} -o -");
                    (header.to_owned(), folder.finish(&line, 0).stdout)
                });
                programs.collect::<Vec<_>>()
            };
            let stored = programs(text(&folder.read(&format!("{name}.txt"))));
            assert_eq!(stored.len(), 2);
            assert_eq!(programs(folder.succeeds(&format!("disasm {name}"))), stored);
            folder.succeeds(&format!("check {name}"));
        });
    }
}

#[test]
fn an_abi_file_gives_the_same_reflection() {
    for_each("abi.json", |folder, name| {
        let stored = folder.json("reflection.json");
        let inputs = stored["programs"].as_array().unwrap().iter();
        let inputs: Vec<_> = inputs.map(|program| program["input"].as_str().unwrap()).collect();
        folder.succeeds(&format!("compile {} -t sm53 --abi {name} -o new.json", inputs.join(" ")));
        assert_kept(&stored, &folder.json("new.json"), "");
    });
}

#[test]
fn statistics_keep_their_keys_and_compare_with_new_ones() {
    for_each(".jsonl", |folder, name| {
        let old = folder.json(name);
        let [input, target] = ["input", "target"].map(|key| old[key].as_str().unwrap());
        let line = format!("compile {input} -t {target} --stats --verify");
        folder.write("new", folder.succeeds(&line));
        let new = folder.json("new");
        for (key, value) in old.as_object().unwrap() {
            assert!(new[key] == *value || new[key].is_number() && value.is_number(), "{key}");
        }
        let report = folder.succeeds(&format!("compare {name} new"));
        let row = report.lines().find(|row| row.starts_with("instructions")).unwrap();
        assert_eq!(row.split_whitespace().nth(1).unwrap(), old["instructions"].to_string());
    });
}
