//! What is too large, or would never end, is refused by the name of a limit.

use crate::{Folder, fragment_shader, lines, text};

#[test]
fn runaway_glsl_meets_a_limit() {
    let folder = Folder::new();
    let doubling = |first: &str, next: fn(usize, usize) -> String| {
        format!("{first}\n{}", lines(40, |n| next(n + 1, n)))
    };
    let calls = doubling("void f0() {}", |n, m| format!("void f{n}() {{ f{m}(); f{m}(); }}"));
    let macros = doubling("#define M0", |n, m| format!("#define M{n} M{m} M{m}"));
    let nested = |open: &str, depth| format!("{}1{}", open.repeat(depth), ")".repeat(depth));
    (0..20).for_each(|n| {
        folder.write(&format!("{n}.h"), format!("#include \"{}.h\"\n", n + 1).repeat(2))
    });
    folder.write("20.h", "");
    folder.write("large.h", " ".repeat(3 << 20));
    for (globals, body, limit) in [
        (&*calls, "f40();", "operations once calls are inlined"),
        (&macros, "M40", "2097152 steps of macro expansion"),
        ("", &format!("#if {}\n#endif", nested("(", 1 << 20)), "limit of 1024"),
        ("", &format!("a.x = {};", nested("(", 20_000)), "limit of 4096"),
        ("float huge[500000000];", "a.x = huge[int(a.y)];", "1048576 bytes in one variable"),
        ("#include \"0.h\"", "", "4096 includes"),
        (&"#include \"large.h\"\n".repeat(2), "", "4194304 bytes of GLSL"),
        (&" ".repeat(5 << 20), "", "4194304 bytes of GLSL"),
    ] {
        folder.write("x.frag", fragment_shader(globals, body));
        folder.fails(
            "compile x.frag -t sm50 -o x.bin --glsl vulkan",
            1,
            &["over the limit", limit],
        );
    }
}

#[test]
fn a_runaway_shader_costs_no_other_script_its_verdict() {
    let folder = Folder::new();
    let script = |body: &str| {
        let shader = format!("#version 450\n#define TWICE(x) x + x\nvoid main() {{ {body}; }}");
        format!("[compute shader]\n{shader}\n[test]\ncompute 1 1 1\n")
    };
    folder.write("bad", script(&format!("{}1{}", "TWICE(".repeat(50), ")".repeat(50))));
    folder.write("good", script("TWICE(1)"));
    folder.fails(
        "run bad good -t sm50",
        1,
        &["unsupported\tbad\tline 4: over the limit", "pass\tgood"],
    );
}

#[test]
fn huge_numbers_in_a_script_are_refused() {
    let folder = Folder::new();
    let textures = lines(9, |n| format!("texture {n} 2d rgba32f 2048 2048"));
    for (script, limit) in [
        ("[require]\nfbsize 100000 100000".to_owned(), "1 to 4096 pixels on a side"),
        ("ssbo 0 4000000000".into(), "67108864 bytes in a buffer"),
        ("ssbo 0 subdata int 4000000000 1".into(), "67108864 bytes in a buffer"),
        ("texture 0 3d rgba8 4096 4096 4096".into(), "4194304 texels"),
        (lines(9, |n| format!("ssbo {n} 67108864")), "268435456 bytes of buffers and textures"),
        (textures, "268435456 bytes of buffers and textures"),
        ("compute 65535 65535 65535".into(), "16777216 workgroups in a grid"),
        ("draw arrays POINT_LIST 0 4000000000".into(), "65536 vertices"),
        ("draw arrays instanced POINT_LIST 0 65536 65536".into(), "16777216 vertices in all"),
        (format!("[vertex data]\n0/R32_UINT\n{}", "0\n".repeat(140_000)), "131072 rows"),
    ] {
        folder.write("script", format!("[test]\n{script}"));
        folder.fails("run script -t sm50", 1, &["fail\tscript\tline ", limit]);
    }
}

#[test]
fn huge_numbers_in_arguments_and_other_files_are_refused() {
    let folder = Folder::new();
    folder.succeeds("compile prefix_sum.comp.spv -t sm50 -o sm50.bin");
    folder.succeeds("compile prefix_sum.comp.spv -t cayman -o cayman.bin");
    folder.write(
        "ids.spv",
        [0x0723_0203, 0x10000, 0, 4_000_000_000u32, 0].map(u32::to_le_bytes).concat(),
    );
    folder.write("far.s", "BRA 0xfffffffffff;");
    folder.write("long.s", " ".repeat(17 << 20));
    folder.write("bank.json", r#"{"version": 1, "driver_bank": 4000000000}"#);
    folder.write("table.json", r#"{"version": 1, "base_vertex": 4000000000}"#);
    for (line, phrase) in [
        ("compile ids.spv -t sm50 -o x.bin", "4194303 ids"),
        ("compile lit.frag.spv -t sm50 -o x.bin --abi bank.json", "18 constant banks"),
        ("compile lit.frag.spv -t sm50 -o x.bin --abi table.json", "ends past 64 KiB"),
        ("asm far.s -t sm50 -o x.bin", "out of range"),
        ("asm long.s -t sm50 -o x.bin", "16777216 bytes of text"),
        ("launch sm50.bin -t sm50 --block 1 --grid 65535,65535,2", "16777216 workgroups"),
        ("launch sm50.bin -t sm50 --block 65536,65536", "cannot run a block of 65536"),
        ("launch sm50.bin -t sm50 --block 1 --local 4000000000", "524288 bytes of local"),
        ("launch sm50.bin -t sm50 --block 1 --shared 4000000000", "98304 of shared"),
        ("launch cayman.bin -t cayman --block 65536,65536", "at most 1024 threads"),
        ("launch cayman.bin -t cayman --block 1 --shared 4000000000", "32 KiB of shared"),
    ] {
        folder.fails(line, 1, &[phrase]);
    }
}

#[test]
fn the_memory_that_an_error_suggests_leads_to_success() {
    let folder = Folder::new();
    let step = "#define A a = atan(a, a.yzwx) + asin(a);";
    folder.write("dense.frag", fragment_shader(step, "A A A A A A"));
    for (name, tries) in [("lit.frag.spv", 2..=2), ("dense.frag", 3..=6)] {
        let next = |size: &String| {
            let line = format!("compile {name} -t sm50 -o x.bin --memory {size}");
            let output = folder.command(&line).output().unwrap();
            let advice = || text(&output.stderr).split(['`', ' ']).rev().nth(1).unwrap().to_owned();
            (!output.status.success()).then(advice)
        };
        let sizes: Vec<_> = std::iter::successors(Some("0".to_owned()), next).take(9).collect();
        assert!(tries.contains(&sizes.len()), "{name}: {sizes:?}");
    }
}
