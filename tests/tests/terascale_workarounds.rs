//! The compiler allows for each quirk of `terascale_quirks.rs`, at every optimisation level.

use warpsmith::Stage::{Compute, Fragment, Geometry, Vertex};
use warpsmith::{OptLevel, Options, Stage};
use warpsmith_tests::terascale::{listing, target, with_glsl};

const LATE: [&str; 2] = ["cedar", "cayman"];
const PIXEL: &str = "layout(location = 0) in vec4 at; layout(location = 0) out vec4 colour;";

/// The listings for each chip and level, of code that has been verified.
fn listings(chips: &[&str], stage: Stage, text: &str) -> Vec<String> {
    let levels = [OptLevel::None, OptLevel::Full];
    let compile = |chip, level| {
        let mut options = Options::new(target(chip));
        options.opt_level = level;
        let listed = with_glsl(options, stage, text, |it, values| {
            assert!(values > 0, "{text}");
            listing(it.code, it.target)
        });
        listed.unwrap()
    };
    chips.iter().flat_map(|chip| levels.map(|level| compile(chip, level))).collect()
}

#[test]
fn colour_gaps_get_masked_exports_before_evergreen() {
    let text = "layout(location = 2) out vec4 glow; void main() { glow = gl_FragCoord; }";
    assert!(listings(&["r600", "r700"], Fragment, text).iter().all(|it| it.contains("PIX0")));
    assert!(listings(&LATE, Fragment, text).iter().all(|it| !it.contains("PIX0")));
}

#[test]
fn a_geometry_program_for_r600_opens_with_a_cut() {
    let text = "layout(points) in; layout(points, max_vertices = 1) out;
        void main() { gl_Position = gl_in[0].gl_Position; if (gl_Position.x > 0.0) EmitVertex(); }";
    assert!(
        listings(&["r600", "rv610"], Geometry, text).iter().all(|it| it.contains("CUT_VERTEX"))
    );
}

#[test]
fn odd_triangles_of_a_strip_with_adjacency_turn_on_request() {
    let text = "layout(triangles_adjacency) in; layout(points, max_vertices = 2) out;
        layout(location = 0) flat in int pick[];
        void main() {
            gl_Position = gl_in[1].gl_Position; EmitVertex();
            gl_Position = gl_in[uint(pick[0]) % 6u].gl_Position; EmitVertex();
        }";
    for chip in ["r700", "cayman"] {
        let code = |turns| {
            let mut options = Options::new(target(chip));
            options.strip_adjacency = turns;
            with_glsl(options, Geometry, text, |it, _| it.code.to_vec()).unwrap()
        };
        assert_ne!(code(true), code(false));
    }
}

#[test]
fn gathers_of_integers_find_their_footprint() {
    for (kind, call) in [
        ("2D", "textureGather(map, at.xy, 1)"),
        ("2DArray", "textureGatherOffset(map, at.xyz, ivec2(3, -20))"),
        ("2DRect", "textureGather(map, at.xy * 8.0)"),
        ("Cube", "textureGather(map, at.xyz)"),
        (
            "2D",
            "textureGatherOffsets(map, at.xy, ivec2[](ivec2(1), ivec2(2), ivec2(0), ivec2(-3)))",
        ),
    ] {
        for prefix in ["", "i"] {
            let map = format!("layout(binding = 0) uniform {prefix}sampler{kind} map;");
            let text = format!("{PIXEL} {map} void main() {{ colour = vec4({call}); }}");
            let moves = !prefix.is_empty() && kind != "Cube";
            assert!(
                listings(&LATE, Fragment, &text).iter().all(|it| it.contains("FLOOR") == moves)
            );
        }
    }
}

#[test]
fn samples_are_found_through_the_fmask() {
    let text = format!(
        "{PIXEL} layout(binding = 0) uniform sampler2DMSArray map; layout(location = 1) flat in ivec4 n;
        void main() {{ colour = texelFetch(map, n.xyz & 1, 2) + texelFetch(map, n.zyx & 1, n.w & 11); }}"
    );
    assert!(listings(&LATE, Fragment, &text).iter().all(|it| it.contains("MOD(1)")));
    assert!(listings(&["r700"], Fragment, &text).iter().all(|it| !it.contains("MOD(1)")));
}

#[test]
fn images_are_read_through_their_rats() {
    for (kind, at) in [("2D", "ivec2(n, 1)"), ("1DArray", "ivec2(n, 1)"), ("Buffer", "n")] {
        let text = format!(
            "layout(local_size_x = 4) in; layout(binding = 0, rgba8) coherent uniform image{kind} cells;
            void main() {{
                int n = int(gl_LocalInvocationID.x);
                imageStore(cells, {at}, imageLoad(cells, {at}).yzwx);
                memoryBarrierImage();
                imageStore(cells, {at}, imageLoad(cells, {at}) * 0.5);
            }}"
        );
        assert!(listings(&LATE, Compute, &text).iter().all(|it| it.contains("NOP_RTN")));
    }
}

#[test]
fn only_fragment_and_compute_shaders_store() {
    let resources = "layout(binding = 0) buffer B { uint n; }; layout(binding = 1, r32ui) uniform uimage2D cells;";
    let text =
        |statement| format!("{resources} void main() {{ gl_Position = vec4(1); {statement}; }}");
    for statement in ["n = 1u", "atomicAdd(n, 1u)", "imageStore(cells, ivec2(0), uvec4(1))"] {
        let error = with_glsl(Options::new(target("cedar")), Vertex, &text(statement), |_, _| ());
        assert!(error.unwrap_err().to_string().contains("outside fragment and compute shaders"));
    }
    listings(&LATE, Vertex, &text("gl_Position.x = float(n + imageLoad(cells, ivec2(1)).x)"));
}

#[test]
fn helpers_leave_a_loop_unless_a_derivative_needs_them_and_they_cannot_spin() {
    let wait =
        "uint seen; do seen = total; while (atomicCompSwap(total, seen, seen + 1u) != seen);";
    let count =
        "for (int i = 0; i < (rounds & 3); i++) { atomicAdd(total, 1u); colour += at * colour; }";
    let slope = "colour = dFdx(colour);";
    let bounded = |bound, step| format!("for (uint i = {bound} & 3u; i > 0u; i--) {step}; {slope}");
    let discarding = "for (int i = 0; i < (rounds & 3); i++) { if (at[i] < 0.0) discard; atomicAdd(total, 1u); }";
    let image = format!(
        "imageStore(cells, 0, uvec4(1)); {}",
        bounded("imageLoad(cells, 0).x", "total = 1u")
    );
    // The loop instructions that skip helpers, and the loops that limit their trips.
    for (body, expected) in [
        (wait, (1, 0)),
        (count, (1, 0)),
        (&format!("{count} {slope}"), (0, 0)),
        (&format!("{slope} {count}"), (1, 0)),
        (&format!("{wait} {slope}"), (1, 0)),
        (&bounded("atomicAdd(total, 0u)", "colour.x += 1.0"), (1, 0)),
        (discarding, (2, 0)),
        (&format!("total = 1u; while (total != 1u) {{}} {slope}"), (0, 1)),
        (&format!("{} total = 1u;", bounded("alias", "colour.x += 1.0")), (0, 0)),
        (&format!("total = 1u; {}", bounded("alias", "total = 1u")), (0, 1)),
        (&format!("total = 1u; {}", bounded("fixed_count", "colour.x += 1.0")), (0, 0)),
        (&format!("total = 1u; {}", bounded("own", "colour.x += 1.0")), (0, 0)),
        (&format!("own = 2u; {}", bounded("own", "total = 1u")), (0, 1)),
        (&image, (0, 1)),
    ] {
        let text = format!(
            "{PIXEL} layout(binding = 0) volatile buffer Sum {{ uint total; }};
            layout(binding = 2) buffer Other {{ uint alias; }};
            layout(binding = 4) buffer Fixed {{ readonly uint fixed_count; }};
            layout(binding = 5) restrict volatile buffer Own {{ uint own; }};
            layout(binding = 3, r32ui) volatile uniform uimage1D cells;
            layout(binding = 1) uniform Count {{ int rounds; }};
            void main() {{ colour = at; {body} }}"
        );
        let is_marked = |line: &&str| line.contains("LOOP_") && line.contains("VALID_PIX");
        let options = Options::new(target("cypress"));
        let listed =
            with_glsl(options, Fragment, &text, |it, _| listing(it.code, it.target)).unwrap();
        let found = (listed.lines().filter(is_marked).count(), listed.matches("/* 1024,").count());
        assert_eq!(found, expected, "{body}\n{listed}");
    }
}

#[test]
fn a_discarded_lane_still_serves_derivatives() {
    let text = format!(
        "{PIXEL} layout(binding = 0) uniform sampler2D map;
        void main() {{ if (at.x < 0.5) discard; colour = texture(map, at.yz * at.w) + dFdy(at * at); }}"
    );
    listings(&["r600", "latte", "cayman"], Fragment, &text);
}

#[test]
fn the_clock_is_read_in_one_group() {
    let text = "#extension GL_ARB_shader_clock : require
        layout(local_size_x = 1) in; layout(binding = 0) buffer Times { uvec2 time; uint done; };
        void main() { time = clock2x32ARB(); done = 1u; }";
    for listed in listings(&LATE, Compute, text) {
        let mut lines = listed.lines().skip_while(|line| !line.contains("TIME_LO")).skip(1);
        let high = lines.next().unwrap().trim_start();
        assert!(high.starts_with("y: MOV") && high.contains("TIME_HI"), "{listed}");
    }
}

#[test]
fn a_level_beside_a_layer_and_a_reference_goes_as_gradients() {
    let text = format!(
        "#extension GL_EXT_texture_shadow_lod : require
        {PIXEL} layout(binding = 0) uniform sampler2DArrayShadow map;
        layout(binding = 1) uniform samplerCubeShadow lamp;
        void main() {{
            colour = vec4(textureLod(map, at, at.x), texture(map, at, at.y),
                          textureLod(lamp, at, at.z), textureLod(lamp, at, 0.0));
        }}"
    );
    for listed in listings(&["r600", "r700", "cedar", "cayman"], Fragment, &text) {
        assert_eq!(["SAMPLE_C_G ", "SAMPLE_C_LZ"].map(|op| listed.matches(op).count()), [3, 1]);
    }
}

/// How many instructions are predicated, and how many selects and branches are left.
fn predication(chip: &str, stage: Stage, text: &str) -> [usize; 3] {
    let listed = with_glsl(Options::new(target(chip)), stage, text, |it, values| {
        assert!(values > 0, "{text}");
        listing(it.code, it.target)
    });
    ["PRED_SEL", "CND", "JUMP"].map(|word| listed.as_ref().unwrap().matches(word).count())
}

#[test]
fn selects_that_can_overwrite_an_arm_are_predicated_but_not_for_cemu() {
    let shader =
        |body| format!("{PIXEL} void main() {{ vec4 v = at * at.wxyz; {body} colour = v; }}");
    for chip in ["rv610", "r600", "r700", "cedar", "cayman"] {
        let counts = |body| predication(chip, Fragment, &shader(body));
        assert_eq!(counts("if (at.x > at.y) v += 2.0;"), [4, 0, 0], "{chip}");
        assert_eq!(counts("v = at.x > v.y ? v : v.yzwx - at;"), [4, 0, 0], "{chip}");
        assert_eq!(counts("if (at.x > at.y) v.x += 2.0;"), [0, 1, 0], "{chip}");
        let both_needed = "vec4 w = v + 2.0; v = (at.x > at.y ? v : w) * v * w;";
        assert_eq!(counts(both_needed), [0, 4, 0], "{chip}");
    }
    assert_eq!(predication("latte", Fragment, &shader("if (at.x > at.y) v += 2.0;")), [0, 4, 0]);
}

#[test]
fn a_short_if_with_an_effect_is_predicated() {
    let shader = |body: &str| {
        format!(
            "layout(local_size_x = 8) in; layout(binding = 0) buffer Words {{ uint words[8]; }};
            shared uint cells[8];
            void main() {{
                uint i = gl_LocalInvocationIndex, word = words[i];
                cells[i] = 0u; {body} barrier(); words[i] = cells[7u - i] + word;
            }}"
        )
    };
    let long = format!("if (word > i) {{ {} cells[i] = word; }}", "word ^= word << 3;".repeat(6));
    for chip in LATE {
        let is_predicated = |body| match predication(chip, Compute, &shader(body)) {
            [(1..), _, 0] => true,
            [0, _, 1] => false,
            counts => panic!("{counts:?} for {body}"),
        };
        assert!(is_predicated("if (word > i) cells[i] = word;"));
        assert!(is_predicated("if (i < 3u) word = atomicAdd(cells[i], word); else cells[i] = 9u;"));
        assert!(!is_predicated("if (word > i) words[i] = 0u;"));
        assert!(!is_predicated(&long));
    }
    let array = format!(
        "{PIXEL} void main() {{
            float cells[20];
            for (int i = 0; i < 20; i++) cells[i] = at.w;
            if (at.x > at.y) cells[int(at.z) & 15] = at.x;
            colour = vec4(cells[int(at.y) & 15]);
        }}"
    );
    for chip in ["r600", "r700"] {
        assert!(matches!(predication(chip, Fragment, &array), [(1..), _, 0]), "{chip}");
    }
}
