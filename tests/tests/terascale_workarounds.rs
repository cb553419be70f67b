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
    for (body, marks) in [
        (wait, 1),
        (count, 1),
        (&format!("{count} {slope}"), 0),
        (&format!("{slope} {count}"), 1),
        (&format!("{wait} {slope}"), 1),
        (
            &format!(
                "for (uint i = atomicAdd(total, 0u) & 3u; i > 0u; i--) colour.x += 1.0; {slope}"
            ),
            1,
        ),
        (discarding, 2),
        (&format!("total = 1u; while (total != 1u) {{}} {slope}"), 1),
        (&format!("{} total = 1u;", bounded("alias", "colour.x += 1.0")), 0),
        (&format!("total = 1u; {}", bounded("alias", "total = 1u")), 1),
        (&format!("total = 1u; {}", bounded("fixed_count", "colour.x += 1.0")), 0),
        (&format!("total = 1u; {}", bounded("own", "colour.x += 1.0")), 0),
        (&format!("own = 2u; {}", bounded("own", "total = 1u")), 1),
        (
            &format!(
                "imageStore(cells, 0, uvec4(1)); {}",
                bounded("imageLoad(cells, 0).x", "total = 1u")
            ),
            1,
        ),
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
        assert_eq!(listed.lines().filter(is_marked).count(), marks, "{body}\n{listed}");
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
