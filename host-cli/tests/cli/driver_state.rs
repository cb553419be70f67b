//! The reflection's JSON has all the state that Rust has.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use warpsmith::{Options, Target};

use crate::Folder;

/// The names of the fields in a value's `Debug` text.
fn fields(value: impl std::fmt::Debug) -> BTreeSet<String> {
    let text = format!("{value:#?}");
    text.lines().filter_map(|line| Some(line.split_once(": ")?.0.trim().to_owned())).collect()
}

fn keys(value: &Value) -> BTreeSet<String> {
    let entries = value.as_object().into_iter().flatten();
    entries.flat_map(|(key, inner)| keys(inner).into_iter().chain([key.clone()])).collect()
}

#[test]
fn every_field_of_the_state_is_a_key() {
    let folder = Folder::new();
    folder.succeeds("compile lit.frag.spv -t cayman -o lit.json");
    let json = &folder.json("lit.json")["programs"][0];
    let (options, mut memory) =
        (Options::new(Target::from_name("cayman").unwrap()), Box::new_uninit_slice(1 << 20));
    let program = warpsmith::compile(&folder.read("lit.frag.spv"), &options, &mut memory).unwrap();
    assert_eq!(keys(&json["state"]), fields(program.state()));
    assert_eq!(keys(&json["used_inputs"][0]), fields(program.used_inputs().next()));
    assert_eq!(json["state"]["terascale"]["color_mask"], 15);
    assert_eq!(json["used_inputs"][0]["interpolation"], "perspective");
}

#[test]
fn raw_nvidia_code_gets_its_header_there() {
    let folder = Folder::new();
    folder.succeeds("compile skinned.vert.spv prefix_sum.comp.spv -t sm53 -o both.json");
    let [vertex, compute] = [0, 1].map(|at| folder.json("both.json")["programs"][at].clone());
    assert_eq!(vertex["program_header"].as_array().unwrap()[..3], [0x61, 0x04, 0x06]);
    assert_eq!(
        [&compute["program_header"], &compute["uses_barrier"]],
        [&Value::Null, &json!(true)]
    );
}

#[test]
fn the_primitive_id_reaches_a_fragment_shader_with_no_geometry_shader() {
    let folder = Folder::new();
    let fragment = "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(gl_PrimitiveID); }";
    let test = "draw rect -1 -1 2 2\nprobe rect rgba (0, 0, 1, 1) (0, 0, 0, 0)\nprobe rect rgba (3, 3, 1, 1) (1, 1, 1, 1)";
    folder.write("a.shader_test", format!("[require]\nfbsize 4 4\n[vertex shader passthrough]\n[fragment shader]\n{fragment}\n[test]\n{test}\n"));
    for target in ["sm53", "r700", "evergreen --link"] {
        folder.succeeds(&format!("run a.shader_test -t {target}"));
    }
    folder.write("id.frag", fragment);
    folder.write("id.vert", "#version 450\nvoid main() { gl_Position = vec4(1.0); }");
    folder.succeeds("compile id.vert id.frag -t r700 --verify -o id.json");
    assert_eq!(
        folder.json("id.json")["programs"][0]["used_outputs"][1]["semantic"],
        "primitive_id"
    );
    folder.fails("compile id.vert id.frag -t latte -o id.gsh", 1, &["gl_PrimitiveID"]);
}
