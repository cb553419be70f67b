//! Shaders with more live values than there are registers.

use std::fmt::Write;

use warpsmith::{ErrorKind, Language, Options, Stage, Target};
use warpsmith_tests::programs::{Case, Verdict};

/// Every sample is alive across a divergent branch, and so is a predicate for each of the first twenty.
fn crowded_fragment_shader(samples: usize) -> String {
    let mut text = String::from(
        "warpsmith-ir 1\n.stage fragment\n.resource @0 sampled_texture shape 2d\n%t = resource(@0) 0\n\
         %u = interpolate(location0.x, perspective, center)\n%sum0 = interpolate(location0.y, linear, center)\n",
    );
    for n in 0..samples {
        writeln!(text, "%v{n} = fadd %u, {n}.25\n%s{n} = texture(implicit, 2d) %t, %t, %u, %v{n}")
            .unwrap();
        writeln!(text, "%r{n} = extract(0) %s{n}\n%g{n} = extract(1) %s{n}").unwrap();
    }
    for n in 0..20 {
        writeln!(text, "%p{n} = fcmp(lt, ordered) %r{n}, %g{n}").unwrap();
    }
    text += "if %p0\n%late = texture(explicit, 2d) %t, %t, %r1, %g1, 0.0\n%b = extract(2) %late\nend\n%c = phi %b, 1.0\n";
    for n in 0..samples {
        writeln!(
            text,
            "%e{n} = select %p{}, %r{n}, %g{n}\n%sum{} = ffma %sum{n}, 0.5, %e{n}",
            n % 20,
            n + 1
        )
        .unwrap();
    }
    text + &format!("output(location0.x) %sum{samples}\noutput(location0.y) %c\n")
}

#[test]
fn hundreds_of_live_values_spill_and_run_right() {
    for (target, max_registers) in
        [("sm53", None), ("sm50", Some(16)), ("sm20", None), ("sm30", None)]
    {
        let case = Case {
            max_registers,
            ..Case::new(crowded_fragment_shader(160), Target::from_name(target).unwrap())
        };
        let mut memory = Vec::<u8>::with_capacity(4 << 20);
        let program =
            warpsmith::compile(case.text.as_bytes(), &case.options(), memory.spare_capacity_mut())
                .unwrap();
        assert!(program.local_bytes > 0 && program.registers <= max_registers.unwrap_or(255));
        assert!(matches!(case.run().unwrap(), Verdict::Verified(report) if report.values > 0));
    }
}

/// Copies a run of words from a buffer to shared, private and buffer memory in turn, with all of them alive at once.
fn copying_shader(words: u32, first: u32) -> String {
    let mut text = String::from(
        "warpsmith-ir 1\n.stage compute\n.mode workgroup_size 4 1 1\n.mode shared_bytes 512\n\
         .resource @0 storage_buffer size 1024\n%buffer = resource(@0) 0\n%shared = shared\n%array = array(0, 1024)\n\
         %id = system(local_id_x)\n%base = shl %id, 7\n",
    );
    let offsets =
        || (0..3).flat_map(|run| (0..words).map(move |word| 32 * run + 4 * (first + word)));
    for (from, to, shift) in
        [("buffer", "shared", 0), ("shared", "array", 0), ("array", "buffer", 512)]
    {
        offsets().for_each(|at| {
            writeln!(text, "%{from}{at} = load(cached, {at}) %{from}, %base").unwrap()
        });
        offsets().for_each(|at| {
            writeln!(text, "store(cached, {}) %{to}, %base, %{from}{at}", at + shift).unwrap()
        });
    }
    text
}

#[test]
fn runs_of_words_load_store_and_spill_at_each_alignment() {
    for target in ["sm20", "sm30", "sm35", "sm50"].map(|name| Target::from_name(name).unwrap()) {
        for (words, first) in (2..=4).flat_map(|words| (0..4).map(move |first| (words, first))) {
            for max_registers in [None, Some(12)] {
                let case = Case {
                    max_registers,
                    is_exact: true,
                    ..Case::new(copying_shader(words, first), target)
                };
                let verdict = case.run().unwrap();
                assert!(
                    matches!(verdict, Verdict::Verified(report) if report.values > 0),
                    "{words} words from {first} on {target}"
                );
            }
        }
    }
}

/// Each value lives through a loop that reads it, through an if with a phi, and through ifs with an arm that leaves.
fn shader_with_long_lives(values: usize, ifs: usize) -> String {
    let mut text = String::from(
        "warpsmith-ir 1\n.stage compute\n.mode workgroup_size 4 1 1\n.resource @0 storage_buffer size 1024\n\
         %buffer = resource(@0) 0\n%id = system(local_id_x)\n%at = shl %id, 2\n%v0 = load(cached, 0) %buffer, %at\n",
    );
    for n in 0..values {
        writeln!(text, "%t{n} = imul %v{n}, %v{n}\n%v{} = iadd %t{n}, {n}", n + 1).unwrap();
    }
    text += "loop $steps\n%i = phi %id, %next\n%sum0 = phi 0, %sum\n\
             %bit = and %i, 1\n%odd = icmp(ne, unsigned) %bit, 0\n\
             if %odd\n%a = iadd %i, 7\nstore(cached, 128) %buffer, %at, %sum0\n\
             else\n%b = xor %sum0, 9\nstore(cached, 192) %buffer, %at, %i\nend\n%joined = phi %a, %b\n";
    for n in 0..ifs {
        writeln!(text, "%p{n} = icmp(eq, unsigned) %i, {}\nif %p{n}", n + 5).unwrap();
        writeln!(text, "store(cached, 64) %buffer, %at, %sum0\nbreak $steps\nend").unwrap();
    }
    for n in 0..values {
        writeln!(text, "%u{n} = imul %sum{n}, 3\n%sum{} = xor %u{n}, %v{}", n + 1, values - n)
            .unwrap();
    }
    text + &format!("%sum = iadd %sum{values}, %joined\n%next = iadd %i, 1\nend\n")
}

#[test]
fn more_values_than_any_chip_has_registers_live_through_a_loop() {
    for target in ["sm20", "sm50"].map(|name| Target::from_name(name).unwrap()) {
        let case = Case { is_exact: true, ..Case::new(shader_with_long_lives(300, 3), target) };
        assert!(matches!(case.run().unwrap(), Verdict::Verified(report) if report.values > 0));
    }
}

/// Liveness allows itself only so many deaths, and then leaves values alive.
#[test]
fn many_values_die_in_each_of_many_arms_that_leave() {
    let text = shader_with_long_lives(200, 150);
    let case = Case { is_exact: true, ..Case::new(text, Target::from_name("sm50").unwrap()) };
    assert!(matches!(case.run().unwrap(), Verdict::Verified(report) if report.values > 0));
}

#[test]
fn storage_grows_with_values_plus_blocks_and_not_with_their_product() {
    let [small, large] = [400, 3200].map(|size| {
        let case =
            Case::new(shader_with_long_lives(size, size), Target::from_name("sm50").unwrap());
        let mut memory = Vec::<u8>::with_capacity(32 << 20);
        let program =
            warpsmith::compile(case.text.as_bytes(), &case.options(), memory.spare_capacity_mut());
        program.unwrap().peak_bytes
    });
    assert!(large < 12 * small, "{small} and {large} bytes");
}

/// The longer program is seen to need spills before anything is scheduled.
#[test]
fn more_values_than_terascale_has_channels_live_through_a_loop() {
    for (target, values) in [("evergreen", 600), ("evergreen", 1200), ("cayman", 1200)] {
        let text = shader_with_long_lives(values, 3);
        let case = Case { is_exact: true, ..Case::new(text, Target::from_name(target).unwrap()) };
        assert!(matches!(case.run().unwrap(), Verdict::Verified(report) if report.values > 0));
    }
}

/// A full buffer is noted where it happens and reported later, so the steps between must bear with it.
#[test]
fn terascale_spills_and_reports_any_storage_that_is_too_small() {
    for target in ["r600", "r700", "evergreen"].map(|name| Target::from_name(name).unwrap()) {
        let text = crowded_fragment_shader(24).replace("linear", "perspective");
        let case = Case { max_registers: Some(6), ..Case::new(text, target) };
        assert!(matches!(case.run().unwrap(), Verdict::Verified(report) if report.values > 0));
        let mut memory = Vec::<u8>::with_capacity(1 << 20);
        let mut compile = |bytes: usize| {
            let storage = &mut memory.spare_capacity_mut()[..bytes];
            let program = warpsmith::compile(case.text.as_bytes(), &case.options(), storage);
            program.map(|it| (it.peak_bytes, it.local_bytes)).map_err(|error| error.kind)
        };
        let (peak, local_bytes) = compile(1 << 20).unwrap();
        assert!(local_bytes > 0);
        for bytes in (0..peak).step_by(56) {
            assert_eq!(compile(bytes), Err(ErrorKind::StorageFull));
        }
    }
}

/// The first arm writes the if's phis before the loop starts, but they are dead until it is left.
#[test]
fn a_loop_in_an_else_arm_holds_each_value_in_one_register() {
    const VALUES: u32 = 16;
    let text = "#version 450
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Data { uvec4 words[]; };
        void main() {
            uint id = gl_LocalInvocationID.x;
            uvec4 a = words[id], b = words[id + 4], c = words[id + 8], d = words[id + 12];
            if (a.x == 0) {
                words[16] = a;
            } else {
                for (;;) {
                    a >>= 1; b >>= 1; c >>= 1; d >>= 1;
                    if (a.y < 9) break;
                    a ^= d; b ^= a; c ^= b; d ^= c;
                    if (a.z < 9) break;
                }
            }
            words[id] = a; words[id + 4] = b; words[id + 8] = c; words[id + 12] = d;
        }";
    let mut options = Options::new(Target::from_name("sm50").unwrap());
    (options.language, options.stage) = (Language::Glsl, Some(Stage::Compute));
    let mut memory = Vec::<u8>::with_capacity(1 << 20);
    let program = warpsmith::compile(text.as_bytes(), &options, memory.spare_capacity_mut());
    assert!(program.unwrap().registers < 2 * VALUES);
}

/// Each level keeps four values for its else arm, and none of them is live in the levels inside it.
#[test]
fn deep_nesting_needs_no_more_registers_than_shallow() {
    let registers = |depth: usize, target: &str| {
        let mut text = String::from(
            "#version 450
            layout(location = 0) in vec4 v;
            layout(location = 0) out vec4 color;
            layout(binding = 0) uniform sampler2D image;
            void main() { vec4 a = v;",
        );
        for n in 0..depth {
            write!(text, "if (a.x > -{n}.5) {{ a = a * textureLod(image, a.xy, 0) + v;").unwrap();
        }
        text += &("}".repeat(depth) + "color = a; }");
        let mut options = Options::new(Target::from_name(target).unwrap());
        (options.language, options.stage) = (Language::Glsl, Some(Stage::Fragment));
        let mut memory = Vec::<u8>::with_capacity(4 << 20);
        warpsmith::compile(text.as_bytes(), &options, memory.spare_capacity_mut())
            .unwrap()
            .registers
    };
    for target in ["sm20", "sm50"] {
        assert!(registers(200, target) <= registers(20, target) + 2, "{target}");
    }
}
