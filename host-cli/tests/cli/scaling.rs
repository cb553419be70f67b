//! Storage grows in step with the shader. `benches/scaling.rs` measures time as well.

use serde_json::Value;

use crate::{Folder, fragment_shader, lines};

#[test]
fn variables_of_their_own_keep_levels_exits_and_cases_linear() {
    const STEP: &str = "float x = a.x * a.y; a.x = x * x + v.x;";
    let shapes: [fn(usize) -> String; 3] = [
        |count| lines(count, |n| format!("if (a.x > {n}.5) {{ {STEP}")) + &"}".repeat(count),
        |count| {
            format!(
                "do {{ {} }} while (a.x > 0);",
                lines(count, |n| format!("{{ {STEP} if (x > {n}.5) break; }}"))
            )
        },
        |count| {
            format!(
                "switch (int(a.w)) {{ {} }}",
                lines(count, |n| format!("case {n}: {{ {STEP} break; }}"))
            )
        },
    ];
    let (folder, mut names) = (Folder::new(), String::new());
    for (index, shape) in shapes.iter().enumerate() {
        for count in [200, 800] {
            folder.write(&format!("{index}-{count}.frag"), fragment_shader("", &shape(count)));
            names += &format!(" {index}-{count}.frag");
        }
    }
    let printed = folder.succeeds(&format!("compile -t sm50 --stats {names}"));
    let peak = |line| serde_json::from_str::<Value>(line).unwrap()["peak_bytes"].as_u64().unwrap();
    for pair in printed.lines().map(peak).collect::<Vec<_>>().chunks(2) {
        assert!(pair[1] < 5 * pair[0], "{printed}");
    }
}

/// Nesting this deep makes the front end narrow the scopes of variables, which `last`, `chosen`,
/// `carried` and `pair` outlast in different ways.
#[test]
fn narrowed_variables_keep_their_values() {
    const DEPTH: u32 = 300;
    let level = |n| {
        format!(
            "if (limit > {n}) {{ uint own = sum * 3 + {n}, chosen, carried; uvec2 pair;
            if (own % 2 == 0) chosen = 5; else chosen = own;
            pair.x = chosen; pair.y = 1;
            for (uint i = 0; i < 2; i++) {{ if (i > 0) sum += carried; carried = own + i; }}
            sum += twice(pair.x) + pair.y; last = own;"
        )
    };
    let expected = |limit: u32| {
        let (mut sum, mut own) = (1u32, 0);
        for n in 0..limit.min(DEPTH) {
            own = sum.wrapping_mul(3).wrapping_add(n);
            let chosen = if own % 2 == 0 { 5 } else { own };
            sum = sum.wrapping_add(own).wrapping_add(chosen.wrapping_mul(2)).wrapping_add(1);
        }
        (sum ^ own).to_string()
    };
    let script = format!(
        "[compute shader]\n#version 450
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Words {{ uint words[]; }};
        uint twice(uint x) {{ return 2 * x; }}
        void main() {{
            uint limit = words[gl_LocalInvocationIndex], sum = 1, last;
            {}{}
            words[gl_LocalInvocationIndex] = sum ^ last;
        }}\n[test]\nssbo 0 subdata uint 0 1 2 77 999\ncompute 1 1 1\nprobe ssbo uint 0 0 == {}",
        lines(DEPTH as usize, level),
        "}".repeat(DEPTH as usize),
        [1, 2, 77, 999].map(expected).join(" "),
    );
    let folder = Folder::new();
    folder.write("script", script);
    folder.succeeds("run script -t ir");
}
