//! Bindings, locations and reflection.

use warpsmith::internals::harness::verify;
use warpsmith::{
    Abi, Program, Source, Spacing, Stage, Variable, Winding, compile_pipeline, read_dksh,
    write_dksh,
};
use warpsmith_tests::dxbc::assemble;
use warpsmith_tests::programs::AMPLE_BYTES;

use super::{compiled, listing, options, terrain};

fn resources(program: &Program) -> Vec<String> {
    let described = program.reflection.resources.iter();
    described.map(|it| format!("{} {} {}.{}", it.kind, it.name, it.set, it.binding)).collect()
}

fn variables(list: &[Variable]) -> Vec<String> {
    let patch = |it: &Variable| if it.per_patch { " patch" } else { "" };
    list.iter()
        .map(|it| format!("{} {}.{}{}", it.name, it.location, it.component, patch(it)))
        .collect()
}

#[test]
fn names_and_members_come_from_the_container() {
    compiled(&terrain("shade"), &options("sm53"), |program| {
        let expected = [
            "uniform_buffer $Globals 0.0",
            "uniform_buffer Scene 0.1",
            "sampler smooth 0.0",
            "texture heights 0.0",
            "texture layers[1] 0.3",
        ];
        assert_eq!(resources(program), expected);
        let [globals, scene, ..] = program.reflection.resources else { panic!() };
        assert_eq!(globals.members[0].initial_value, 0.25f32.to_le_bytes());
        let members: Vec<_> =
            scene.members.iter().map(|it| (it.name, it.offset, it.size)).collect();
        assert_eq!(
            members,
            [("view", 0, 64), ("sun", 64, 12), ("octaves", 76, 4), ("tints", 80, 64)]
        );
        assert_eq!(scene.size, 144);
        assert_eq!(variables(program.reflection.inputs), ["TEXCOORD1 1.0", "TILE0 2.0"]);
        assert_eq!(variables(program.reflection.outputs), ["SV_Target0 0.0"]);
    })
    .unwrap();
}

#[test]
fn a_stripped_container_gives_the_same_code() {
    let mut stripped = terrain("shade");
    let tag = stripped.windows(4).position(|tag| tag == b"RDEF").unwrap();
    stripped[tag] = b'_';
    let [named, nameless] = [terrain("shade"), stripped].map(|bytecode| {
        compiled(&bytecode, &options("latte"), |it| (it.code.to_vec(), resources(it))).unwrap()
    });
    assert_eq!(named.0, nameless.0);
    assert_eq!(nameless.1[1], "uniform_buffer  0.1");
}

#[test]
fn the_consoles_have_a_slot_for_each_register() {
    for (target, abi, sampler) in [("sm53", &Abi::DEKO3D, 16), ("latte", &Abi::GX2, 0)] {
        let (bytecode, mut options) = (terrain("shade"), options(target));
        options.abi = abi;
        compiled(&bytecode, &options, |program| {
            let slots: Vec<_> =
                program.reflection.resources.iter().filter_map(|it| it.slot).collect();
            assert_eq!(slots, [0, 1, sampler, 0, 3]);
            assert!(verify::verify(&bytecode, &options, program).unwrap().values > 0);
        })
        .unwrap();
    }
}

#[test]
fn a_counter_is_a_buffer_of_its_own() {
    for (abi, expected) in [(&Abi::GENERIC, "1.0"), (&Abi::DEKO3D, "0.8")] {
        let mut options = options("sm53");
        options.abi = abi;
        let all = compiled(&assemble(&listing("counters")), &options, resources).unwrap();
        assert_eq!(all.last(), Some(&format!("storage_buffer .counter {expected}")));
    }
}

#[test]
fn stages_meet_by_register_whether_linked_or_not() {
    use Stage::{Fragment, TessControl, TessEvaluation, Vertex};
    let stages = [
        ("place", Vertex),
        ("divide", TessControl),
        ("raise", TessEvaluation),
        ("shade", Fragment),
    ];
    let inputs = stages.map(|(entry, stage)| (terrain(entry), stage));
    let sources = inputs.each_ref().map(|(input, stage)| {
        let mut options = options("sm53");
        options.stage = Some(*stage);
        Source { input, options }
    });
    let mut memory = Box::new_uninit_slice(AMPLE_BYTES);
    let programs = compile_pipeline(&sources, false, &mut memory).unwrap();
    for pair in programs.windows(2) {
        assert_eq!(variables(pair[0].reflection.outputs), variables(pair[1].reflection.inputs));
    }
    assert_eq!(variables(programs[1].reflection.outputs)[2], "LIFT0 0.1 patch");
    assert_eq!(programs[2].state().clip_mask, 1);
    assert_eq!(compile_pipeline(&sources, true, &mut memory).unwrap().len(), 4);
}

#[test]
fn a_dksh_file_has_the_hull_shaders_partitioning_or_is_refused() {
    let (mut hull, domain) = (terrain("divide"), terrain("raise"));
    // `dcl_tessellator_output_primitive`, whose counter-clockwise is also the file's default.
    let [counter_clockwise, clockwise] =
        [4, 3].map(|it| (1u32 << 24 | it << 11 | 151).to_le_bytes());
    let at = hull.windows(4).position(|token| token == counter_clockwise).unwrap();
    hull[at..][..4].copy_from_slice(&clockwise);
    let stages = [(&hull, Stage::TessControl), (&domain, Stage::TessEvaluation)];
    let sources = stages.map(|(input, stage)| {
        let mut options = options("sm53");
        (options.stage, options.abi) = (Some(stage), &Abi::DEKO3D);
        Source { input, options }
    });
    let (mut memory, mut file) = (Box::new_uninit_slice(AMPLE_BYTES), vec![0; 1 << 16]);
    for linked in [false, true] {
        let programs = compile_pipeline(&sources, linked, &mut memory).unwrap();
        let size = write_dksh(&programs[1..], &mut file).unwrap();
        let read = read_dksh(&file[..size]).unwrap().next().unwrap();
        assert_eq!(read.state().spacing, Some(Spacing::FractionalEven));
        assert_eq!(read.state().winding, Some(Winding::Clockwise));
    }
    let alone = compile_pipeline(&sources[1..], false, &mut memory).unwrap();
    assert!(write_dksh(alone, &mut file).unwrap_err().to_string().contains("compiled without it"));
}
