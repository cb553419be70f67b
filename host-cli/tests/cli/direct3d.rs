//! Direct3D bytecode as an input.

use std::fs;

use crate::{Folder, sample};

fn terrain(entry: &str) -> Vec<u8> {
    fs::read(sample(&format!("../modules/dxbc/terrain.{entry}.dxbc"))).unwrap()
}

#[test]
fn a_container_is_known_by_its_name_or_its_magic() {
    let folder = Folder::new();
    let codes = ["a.dxbc", "a.CSO", "a.frag", "a"].map(|name| {
        folder.write(name, terrain("shade"));
        folder.finish(&format!("compile {name} -t evergreen -o - --reflect a.json"), 0).stdout
    });
    assert!(!codes[0].is_empty() && codes.iter().all(|code| *code == codes[0]));

    folder.succeeds("compile a.dxbc -t sm53 --verify -o a.dksh --reflect a.json");
    assert_eq!(folder.json("a.json")["programs"][0]["resources"][1]["members"][1]["name"], "sun");

    folder.write("text.cso", "float4 main();\n");
    folder.fails("compile text.cso -t sm53 -o x.bin", 1, &["text, not Direct3D bytecode"]);
    folder.write("short.cso", &terrain("shade")[..100]);
    folder.fails("compile short.cso -t sm53 -o x.bin", 1, &["byte 0x0", "past the end"]);
}

#[test]
fn containers_of_several_stages_are_a_pipeline() {
    let folder = Folder::new();
    for entry in ["place", "divide", "raise", "shade"] {
        folder.write(&format!("{entry}.cso"), terrain(entry));
    }
    for flags in ["-t evergreen", "-t sm53 --link"] {
        folder.succeeds(&format!(
            "compile shade.cso raise.cso divide.cso place.cso {flags} --verify --out-dir out"
        ));
    }
    assert!(!folder.read("out/divide.bin").is_empty());
}
