//! `targets`: the chips, and what each supports.

use std::fmt::Write;

use warpsmith::{Language, Options, Target};

use crate::failure::{Blame, Failure, Result};
use crate::files;
use crate::storage::Storage;

const COMPUTE: &str = ".stage compute\n.mode workgroup_size 1, 1, 1";
const GEOMETRY: &str = ".stage geometry
    .mode input_primitive points
    .mode output_primitive points
    .mode output_vertices 1
    .mode invocations 1";
const DOUBLES: &str = ".stage vertex
    %0 = input(location0.x) 0
    %1:b64 = convert(f32, f64, nearest) %0
    %2:b64 = fmul %1, %1
    %3 = convert(f64, f32, nearest) %2
    output(position.x) %3";
const IMAGES: &str = ".stage fragment
    .resource @0 image binding 0 shape 2d format r32ui
    %0 = resource(@0) 0
    image(store, 2d, cached) %0, 0, 0, 0, 0, 0, 0";
const SHUFFLES: &str = ".stage vertex
    %0 = input(location0.x) 0
    %1 = shuffle %0, 1
    output(position.x) %1";

/// What not every chip has, each with IR that needs it. Asking the compiler keeps the table true.
const FEATURES: [(&str, &str); 6] = [
    ("geometry", GEOMETRY),
    ("tessellation", ".stage tess_evaluation\n.mode domain quads"),
    ("compute", COMPUTE),
    ("images", IMAGES),
    ("doubles", DOUBLES),
    ("subgroups", SHUFFLES),
];

fn features(target: Target, storage: &mut Storage) -> Result<String> {
    let mut options = Options::new(target);
    options.language = Language::Ir;
    let mut names = vec!["vertex", "fragment"];
    for (name, body) in FEATURES {
        let text = format!("warpsmith-ir 1\n{body}\n");
        let result = storage.lend(|memory| warpsmith::compile(text.as_bytes(), &options, memory));
        match result.map_err(|error| Failure::from_core(error, text.as_bytes())) {
            Ok(_) => names.push(name),
            Err(failure) if failure.blame == Blame::Unsupported => {}
            Err(failure) => return Err(failure),
        }
    }
    Ok(names.join(" "))
}

pub fn perform() -> Result<()> {
    let (mut table, mut storage) = (String::new(), Storage::new(None));
    let _ = writeln!(table, "{:10} {:10} supports", "target", "code");
    for &target in Target::ALL {
        let code = format!("{:?}", target.isa()).to_lowercase();
        let _ = writeln!(table, "{target:10} {code:10} {}", features(target, &mut storage)?);
    }
    files::print(table)
}
