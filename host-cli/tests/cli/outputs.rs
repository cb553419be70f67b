//! What `compile` writes and prints.

use serde_json::{Value, json};

use crate::{Folder, lines, text};

#[test]
fn stats_are_a_line_of_json_for_each_input() {
    let printed = Folder::new().succeeds(
        "compile lit.frag.spv skinned.vert.spv -t sm50 --stats --repeat 2 --memory 1M --verify",
    );
    let lines: Vec<Value> =
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        lines.iter().map(|stats| &stats["stage"]).collect::<Vec<_>>(),
        ["fragment", "vertex"]
    );
    for stats in lines {
        assert_eq!(stats["storage_bytes"], 1 << 20);
        for key in ["registers", "compile_us", "peak_bytes", "verified_values", "verified_coverage"]
        {
            assert!(stats[key].as_f64().unwrap() > 0.0, "{key}");
        }
    }
}

#[test]
fn a_comparison_totals_the_shaders_that_both_runs_have() {
    let folder = Folder::new();
    let row = |input: &str, size: u32| {
        format!("{}\n", json!({"input": input, "instructions": size, "occupancy": size}))
    };
    folder.write("before", [row("a", 60), row("b", 30), row("c", 10), row("old", 5)].concat());
    folder.write("after", [row("c", 15), row("b", 20), row("a", 40)].concat());
    let report = folder.succeeds("compare before after --list instructions");
    let report = report.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(report.starts_with("lost: old helped 60 40 -33.33% a"), "{report}");
    assert!(
        report.ends_with("instructions 100 75 -25.00% 2 1 occupancy 100 75 -25.00% 1 2"),
        "{report}"
    );
    folder.fails("compare before lit.frag.spv", 1, &["lit.frag.spv"]);
}

#[test]
fn the_register_limit_holds() {
    let printed =
        Folder::new().succeeds("compile lit.frag.spv -t sm50 --stats --verify --max-registers 16");
    assert!(serde_json::from_str::<Value>(&printed).unwrap()["registers"].as_u64().unwrap() <= 16);
}

#[test]
fn reflection_names_what_the_shader_declares() {
    let folder = Folder::new();
    folder.succeeds("compile skinned.vert.spv -t sm50 -o x.bin --reflect x.json");
    let program = &folder.json("x.json")["programs"][0];
    let resources = program["resources"].as_array().unwrap();
    let camera = resources.iter().find(|resource| resource["name"] == "Camera").unwrap();
    assert_eq!((&camera["kind"], &camera["size"]), (&json!("uniform_buffer"), &json!(128)));
    assert_eq!(camera["members"][1], json!({"name": "light_projection", "offset": 64, "size": 64}));
    let inputs = program["inputs"].as_array().unwrap();
    assert_eq!(inputs.iter().find(|input| input["name"] == "joints").unwrap()["location"], 3);
}

#[test]
fn arrays_hold_the_bytes_under_a_valid_name() {
    let folder = Folder::new();
    folder.succeeds("compile lit.frag.spv -t sm53 -o x.dksh");
    for (file, name) in [("3d~\"sky\".h", " n3d_sky_shader["), ("fn.rs", " FN_SHADER:")] {
        folder.succeeds(&format!("compile lit.frag.spv -t sm53 --embed dksh -o {file}"));
        let source = text(&folder.read(&file.replace('~', " ")));
        assert!(source.contains(name), "{source}");
        let bytes =
            source.split("0x").skip(1).map(|rest| u8::from_str_radix(&rest[..2], 16).unwrap());
        assert_eq!(bytes.collect::<Vec<u8>>(), folder.read("x.dksh"));
    }
}

#[test]
fn names_from_a_shader_stay_text() {
    const NAME: &str = "\"*/\n\\$#??/ x";
    let folder = Folder::new();
    let escaped: String = NAME.bytes().map(|byte| format!("\\{byte:02x}")).collect();
    let declarations = format!(".resource @0 sampler \"{escaped}\"\n.input \"{escaped}\"");
    folder.write("x.ir", format!("warpsmith-ir 1\n.stage vertex\n{declarations}"));
    folder.write("plain.ir", "warpsmith-ir 1\n.stage vertex");
    folder.succeeds("compile x.ir -t ir -o again.ir");
    folder.succeeds("compile again.ir -t sm50 -o x.json");
    let program = &folder.json("x.json")["programs"][0];
    assert_eq!([&program["resources"][0]["name"], &program["inputs"][0]["name"]], [NAME; 2]);
    for output in ["out.h", "out.rs"] {
        let source = |input| {
            folder.succeeds(&format!("compile {input} -t sm50 -o {output}"));
            folder.read(output)
        };
        assert_eq!(source("x.ir"), source("plain.ir"));
    }
}

#[test]
#[cfg(unix)]
fn a_depfile_refuses_names_that_make_would_misread() {
    let folder = Folder::new();
    for name in ["a\nb: c.spv", "a\\.spv", "a\".spv", "a;b.spv", "??.spv"] {
        folder.write(name, folder.read("lit.frag.spv"));
        let output =
            folder.command("compile -t sm50 -o x.bin --depfile d").arg(name).output().unwrap();
        assert!(text(&output.stderr).contains("a depfile cannot spell"), "{name}");
        assert!(output.status.code() == Some(1) && !folder.path("x.bin").exists());
    }
}

#[test]
fn printed_ir_compiles_and_verifies() {
    let folder = Folder::new();
    folder.succeeds("compile lit.frag.spv -t ir -o x.ir");
    folder.succeeds("compile x.ir -t sm50 --verify");
}

#[test]
fn help_comes_in_every_form() {
    let folder = Folder::new();
    let targets = folder.succeeds("targets");
    let row = |name: &str| targets.lines().find(|line| line.starts_with(name)).unwrap();
    assert!(row("gm20b").ends_with("geometry tessellation compute images doubles subgroups"));
    assert!(!row("latte").contains("compute"));
    assert!(folder.succeeds("completions bash").contains("--out-dir"));
    folder.succeeds("manual man");
    assert!(text(&folder.read("man/host-cli-compile.1")).contains("depfile"));
}

#[test]
fn the_arrays_of_a_batch_have_names_of_their_own() {
    let folder = Folder::new();
    for name in ["é", "ü", "a-b", "a_b"] {
        folder.write(&format!("{name}.spv"), folder.read("lit.frag.spv"));
    }
    folder.succeeds("compile é.spv ü.spv -t sm50 --emit c --out-dir .");
    assert!(text(&folder.read("é.h")).contains(" u00e9_shader["));
    assert!(text(&folder.read("ü.h")).contains(" u00fc_shader["));
    let line = "compile a-b.spv a_b.spv -t sm50 --emit c --out-dir .";
    folder.fails(line, 2, &["a-b.spv and a_b.spv would both define a_b_shader"]);
}

#[test]
fn a_comparison_drops_no_figure_in_silence() {
    let folder = Folder::new();
    folder.write("before", r#"{"input": "a", "instructions": 100, "registers": 8}"#);
    for figure in ["\"150\"", "null", "[150]", "true"] {
        folder.write("after", format!(r#"{{"input": "a", "instructions": {figure}}}"#));
        folder.fails("compare before after", 1, &["after", "`instructions` must be a number"]);
    }
    folder.write("after", r#"{"input": "a", "registers": 8}"#);
    assert!(folder.succeeds("compare before after").starts_with("lost: `instructions` of a\n"));
}

#[test]
fn a_dump_takes_any_pass_whether_or_not_it_runs() {
    let folder = Folder::new();
    folder.fails("compile missing.spv -t sm50 --dump unrol", 2, &["unrol", "tail-breaks"]);
    folder.write("plain.ir", "warpsmith-ir 1\n.stage vertex");
    let line = "compile plain.ir prefix_sum.comp.spv -t sm50 --dump unroll";
    let said = text(&folder.finish(line, 0).stderr);
    assert!(said.contains("// unroll did not run for plain.ir\n"), "{said}");
    assert!(
        said.contains("// after unroll\nwarpsmith-ir") && !said.contains("after read"),
        "{said}"
    );
}

/// What `--dump all` prints for `dumped.ir`, whose headings must all differ and include these, in order.
fn dump_all(shader: &str, flags: &str, wanted: &[&str]) -> String {
    let folder = Folder::new();
    folder.write("dumped.ir", format!("warpsmith-ir 1\n{shader}"));
    let said = text(&folder.finish(&format!("compile dumped.ir {flags} --dump all"), 0).stderr);
    let sections = said.strip_prefix("// dumped.ir\n").unwrap().split("// after ").skip(1);
    let mut headings = Vec::new();
    for (heading, body) in sections.map(|section| section.split_once('\n').unwrap()) {
        assert!(!body.is_empty() && !headings.contains(&heading), "{heading}\n{said}");
        headings.push(heading);
    }
    let mut rest = headings.iter();
    assert!(wanted.iter().all(|wanted| rest.any(|heading| heading == wanted)), "{headings:#?}");
    said
}

#[test]
fn a_dump_tells_nvidias_routines_from_the_main_program() {
    let shader = ".stage vertex
        %a = input(location0.x) 0
        %wide = convert(f32, f64, nearest) %a
        %quotient = fdiv 1.0:b64, %wide
        %root = fsqrt %quotient
        %high = high %root
        output(position.x) %high";
    let wanted = [
        "read",
        "final",
        "select, in the division routine",
        "allocate, in the division routine",
        "select, in the square root routine",
        "select",
        "schedule",
        "allocate",
        "layout",
        "control",
    ];
    assert!(dump_all(shader, "-t sm50", &wanted).contains("; stall="));
}

#[test]
fn a_dump_tells_terascales_copy_shader_and_attempts_apart() {
    let vertex = "%a = input(location0.x) 0
        %b = fexp2 %a
        output(position.x) %b
        emit(0)";
    let modes = ".mode input_primitive points
        .mode output_primitive points
        .mode output_vertices 1";
    let steps = ["final", "select", "vectors", "schedule", "allocate", "layout"];
    let wanted = [&steps[..], &["select, in the copy shader", "layout, in the copy shader"]];
    let said =
        dump_all(&format!(".stage geometry\n{modes}\n{vertex}"), "-t r700", &wanted.concat());
    assert!(said.contains("EXPORT(") && !said.contains("Unlocked"), "{said}");

    let chain = lines(40, |n| format!("%v{} = fexp2 %v{n}", n + 1));
    let back = lines(40, |n| format!("%v{} = fadd %v{}, %v{}", n + 41, n + 40, 39 - n));
    let crowded = format!(
        ".stage vertex\n%v0 = input(location0.x) 0\n{chain}\n{back}\noutput(position.x) %v80"
    );
    dump_all(
        &crowded,
        "-t r700 --max-registers 4",
        &["select", "select, run 2", "spill", "layout"],
    );
}
