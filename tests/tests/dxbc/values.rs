//! The results that Direct3D's specification gives, from machine code of both families.

use warpsmith::internals::harness::{driver, verify};
use warpsmith::internals::interface::{Attribute, Dimension, ImageFormat, Shape};
use warpsmith::internals::reference::world::{
    Attributes, Binding, Device, Draw, Emission, Executor, Extent, InputPrimitive, Quad,
    RasterPrimitive, Sampler, Texture, Vertex,
};
use warpsmith::{Abi, OptLevel};
use warpsmith_tests::dxbc::{assemble, samples};
use warpsmith_tests::front::run_vertex_on;

use super::{compiled, listing, options};

const TARGETS: [&str; 3] = ["sm53", "sm30", "evergreen"];
const ONES: u32 = u32::MAX;
const NAN: u32 = f32::NAN.to_bits();

const fn float(value: f32) -> u32 {
    value.to_bits()
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn on_each(targets: &[&str], text: &str, check: impl Fn(&mut dyn Executor, &str)) {
    for &target in targets {
        for opt_level in [OptLevel::None, OptLevel::Full] {
            let mut options = options(target);
            options.opt_level = opt_level;
            let context = format!("{target}, {opt_level:?}:\n{text}");
            compiled(&assemble(text), &options, |program| {
                check(&mut *driver::simulator(program, &Abi::GENERIC).unwrap(), &context)
            })
            .unwrap_or_else(|error| panic!("{error}: {context}"));
        }
    }
}

/// Runs code from `v0` to `o0` on each case, and compares as many words as the case has.
fn assert_gives_with(device: &Device, declarations: &str, code: &str, cases: &[(&[u32], &[u32])]) {
    let head = "vs_5_0\n.in word 0 v0.xyzw\n.out word 0 o0.xyzw\ndcl_globalflags:1\ndcl_temps 2";
    on_each(&TARGETS, &format!("{head}\n{declarations}\n{code}\nret"), |executor, context| {
        for &(inputs, expected) in cases {
            let found: [u32; 4] = run_vertex_on(executor, &mut device.clone(), inputs);
            assert_eq!(&found[..expected.len()], expected, "{inputs:x?} on {context}");
        }
    });
}

fn assert_gives(code: &str, cases: &[(&[u32], &[u32])]) {
    assert_gives_with(&Device::default(), "", code, cases);
}

/// Each word is its own index plus 100.
fn numbered_texture(dimension: Dimension, multisampled: bool, extent: Extent) -> Texture {
    let shape = Shape { dimension, arrayed: false, multisampled };
    let (mut texture, mut next) = (Texture::new(shape, ImageFormat::R32ui, extent), 100..);
    texture.fill(|_| [next.next().unwrap(), 0, 0, 1]);
    texture
}

#[test]
fn shifts_and_fields_take_five_bits() {
    let shifts = "ishl o0.x, v0.x, v0.y\nishr o0.y, v0.x, v0.y\nushr o0.z, v0.x, v0.y";
    let top = 0x8000_0001;
    assert_gives(shifts, &[(&[top, 33], &[2, 0xc000_0000, 0x4000_0000]), (&[top, 32], &[top; 3])]);
    assert_gives(
        "ubfe o0.x, v0.x, v0.y, v0.z\nibfe o0.y, v0.x, v0.y, v0.z\nbfi o0.z, v0.x, v0.y, v0.w, v0.z",
        &[
            (&[4, 4, 0xab, 5], &[0xa, 0xffff_fffa, 0x5b]),
            (&[36, 36, 0xab, 5], &[0xa, 0xffff_fffa, 0x5b]),
            (&[32, 0, 0xab, 5], &[0, 0, 0xab]),
            (&[8, 28, 0x9000_0000, 0x13], &[9, 0xffff_fff9, 0x3000_0000]),
        ],
    );
    assert_gives(
        "firstbit_hi o0.x, v0.x\nfirstbit_shi o0.y, v0.x\nfirstbit_lo o0.z, v0.x",
        &[
            (&[0x1000_0000], &[3, 3, 28]),
            (&[0], &[ONES; 3]),
            (&[ONES], &[0, ONES, 0]),
            (&[!0xff], &[0, 24, 8]),
        ],
    );
}

#[test]
fn integer_arithmetic_has_both_of_its_results() {
    assert_gives("udiv o0.x, o0.y, v0.x, v0.y", &[(&[17, 5], &[3, 2]), (&[17, 0], &[ONES; 2])]);
    assert_gives(
        "imul o0.x, o0.y, v0.x, v0.y\numul o0.z, null, v0.x, v0.y",
        &[(&[ONES, 3], &[ONES, !2, 2])],
    );
    assert_gives(
        "uaddc o0.x, o0.y, v0.x, v0.y\nusubb o0.z, o0.w, v0.x, v0.y",
        &[(&[ONES, 2], &[1, 1, !2, 0]), (&[1, 2], &[3, 0, ONES, 1])],
    );
    assert_gives(
        "msad o0.x, v0.x, v0.y, v0.z",
        &[(&[0x10_00_ff_05, 0x20_77_01_05, 1000], &[1270])],
    );
    assert_gives(
        "mov r0.xy, v0.yzyy\nswapc r0.x, r0.y, v0.x, r0.x, r0.y\nmov o0.xy, r0.xyxx",
        &[(&[0, 1, 2], &[1, 2]), (&[4, 1, 2], &[2, 1])],
    );
}

#[test]
fn nans_and_conversions_follow_direct3d() {
    let two = float(2.0);
    assert_gives(
        "min o0.x, v0.x, v0.y\nmax o0.y, v0.x, v0.y\nmov_sat o0.z, v0.x\nmin r0.x, v0.x, l(1.0)\nmax o0.w, r0.x, l(0)",
        &[(&[NAN, two], &[two, two, 0, float(1.0)])],
    );
    assert_gives(
        "eq o0.x, v0.x, v0.y\nne o0.y, v0.x, v0.y\nge o0.z, v0.x, v0.y\nlt r0.x, v0.x, v0.y\nmovc o0.w, r0.x, v0.x, v0.y",
        &[(&[two, NAN], &[0, ONES, 0, NAN])],
    );
    assert_gives(
        "ftoi o0.x, v0.x\nftou o0.y, v0.x",
        &[
            (&[NAN], &[0, 0]),
            (&[float(-2.9)], &[!1, 0]),
            (&[float(3e9)], &[0x7fff_ffff, 3_000_000_000]),
            (&[float(f32::INFINITY)], &[0x7fff_ffff, ONES]),
            (&[float(-1e20)], &[0x8000_0000, 0]),
        ],
    );
    assert_gives(
        "f32tof16 o0.x, v0.x\nf16tof32 o0.y, v0.y",
        &[
            (&[float(1.0009), 0xffff_4000], &[0x3c00, two]),
            (&[float(-1e9)], &[0xfbff]),
            (&[float(f32::INFINITY)], &[0x7c00]),
            (&[float(5e-8)], &[0]),
            (&[float(-2.3e-7), 3], &[0x8003, float(3.0 / 16_777_216.0)]),
        ],
    );
    assert_gives(
        "itod r0.xyzw, v0.xyxy\nddiv r0.zw, r0.xyxy, r0.zwzw\ndtoi o0.x, r0.zwzw\ndtou o0.y, r0.zwzw",
        &[(&[!6, 2], &[!2, 0]), (&[0, 0], &[0, 0]), (&[1, 0], &[0x7fff_ffff, ONES])],
    );
}

#[test]
fn arithmetic_flushes_denormals_and_moves_keep_them() {
    assert_gives(
        "add o0.x, v0.x, v0.x\neq o0.y, v0.x, l(0)\nmovc o0.z, v0.x, v0.x, l(9)\nround_pi o0.w, v0.x",
        &[(&[5], &[0, ONES, 5, 0])],
    );
}

#[test]
fn without_leave_to_refactor_zero_times_infinity_stays_a_nan() {
    let text = "vs_4_0\n.in A 0 v0.x\n.out A 0 o0.x\nmul o0.x, v0.x, l(0.0)\nret";
    let flagged = text.replace("mul ", "dcl_globalflags:1\nmul_precise ");
    for text in [text, &flagged] {
        on_each(&["sm53", "latte"], text, |executor, context| {
            let [product] =
                run_vertex_on(executor, &mut Device::default(), &[float(f32::INFINITY)]);
            assert!(f32::from_bits(product).is_nan(), "{context}");
        });
    }
}

#[test]
fn constants_and_arrays_read_as_zero_out_of_range() {
    let mut device = Device::default();
    device.uniform_buffers.insert(Binding::new(0, 2), bytes(&[1, 2, 3, 4, 5, 6, 7, 8]));
    assert_gives_with(
        &device,
        "dcl_constantbuffer cb2[2].xyzw\nicb 1, 2, 3, 4, 5, 6, 7, 8\ndcl_indexabletemp 0, 2, 1",
        "mov o0.x, cb2[v0.x + 1].y\nmov o0.y, icb[v0.x + 1].y\nmov x0[0].x, l(2)\nmov x0[1].x, l(6)\n\
         mov x0[v0.y + 0].x, l(9)\nmov o0.z, x0[v0.x + 1].x\nmov o0.w, cb2[2].x",
        &[
            (&[0, 1], &[6, 6, 9, 0]),
            (&[0, 2], &[6, 6, 6]),
            (&[ONES, 1 << 30], &[2, 2, 2]),
            (&[1, 2], &[0; 3]),
            (&[!1, 2], &[0; 3]),
            (&[4096, 2], &[0; 3]),
            (&[1 << 28, 2], &[0; 3]),
        ],
    );
}

#[test]
fn a_constant_buffer_without_a_bank_is_checked_by_the_code() {
    let text = "cs_5_0\ndcl_constantbuffer cb7[1].xyzw\ndcl_uav_raw u0\ndcl_temps 1\ndcl_thread_group 2, 1, 1\n\
        ishl r0.x, vFlat, l(2)\nstore_raw u0.x, r0.x, cb7[vFlat + 0].x\nret";
    let (mut device, mut options) = (Device::default(), options("sm53"));
    options.abi = &Abi::DEKO3D;
    device.uniform_buffers.insert(Binding::new(0, 7), bytes(&[5; 4]));
    device.storage_buffers.insert(Binding::new(0, 0), bytes(&[9; 2]));
    compiled(&assemble(text), &options, |program| {
        driver::simulator(program, options.abi).unwrap().dispatch(&mut device, [1; 3]).unwrap()
    })
    .unwrap();
    assert_eq!(device.storage_buffers[&Binding::new(0, 0)], bytes(&[5, 0]));
}

#[test]
fn views_read_as_zero_out_of_range() {
    let extent = Extent { size: [6, 1, 1], layers: 1, levels: 1, samples: 1 };
    let mut device = Device::default();
    device.textures.insert(Binding::new(0, 0), numbered_texture(Dimension::Buffer, false, extent));
    assert_gives_with(
        &device,
        "dcl_resource_raw t0",
        "ld_raw o0.xyz, v0.x, t0.xyzx\nbufinfo o0.w, t0.xyzw",
        &[(&[4], &[101, 102, 103, 24]), (&[17], &[104, 105, 0]), (&[!3], &[0; 3])],
    );
    assert_gives_with(
        &device,
        "dcl_resource_structured t0, 12",
        "ld_structured o0.xy, v0.x, l(4), t0.yxxx\nbufinfo o0.z, t0.xyzw",
        &[(&[1], &[105, 104, 2]), (&[2], &[0; 2]), (&[0x5555_5556], &[0; 2])],
    );
    let extent = Extent { size: [4, 2, 1], levels: 2, ..extent };
    device.textures.insert(Binding::new(0, 0), numbered_texture(Dimension::D2, false, extent));
    assert_gives_with(
        &device,
        "dcl_resource:3 t0, 0x4444",
        "ld@1@0 o0.x, v0.xyzz, t0.xxxx\nresinfo:2 o0.yzw, v0.z, t0.xxzw",
        &[
            (&[1, 1, 0], &[106, 4, 0, 2]),
            (&[0, 0, 1], &[109, 2]),
            (&[3, 0, 0], &[0]),
            (&[0, 0, 2], &[0, 0, 0, 2]),
        ],
    );
    assert_gives_with(
        &device,
        "dcl_resource:3 t0, 0x4444",
        "resinfo:1 o0.xyzw, l(0), t0.xyzw",
        &[(&[], &[0.25, 0.5, 0.0, 2.0].map(float))],
    );
    let extent = Extent { levels: 1, samples: 4, ..extent };
    device.textures.insert(Binding::new(0, 0), numbered_texture(Dimension::D2, true, extent));
    assert_gives_with(
        &device,
        "dcl_resource:4 t0, 0x4444",
        "samplepos o0.xy, t0.xyxx, v0.x\nsampleinfo:1 o0.zw, t0.xxxy",
        &[(&[1], &[float(0.375), float(-0.125), 4, 0]), (&[4], &[0; 2])],
    );
}

#[test]
fn writes_out_of_range_are_dropped() {
    let text = "cs_5_0
        dcl_uav_raw u0
        dcl_uav_structured u1, 8
        dcl_uav_raw u2
        dcl_tgsm_raw g0, 4
        dcl_tgsm_raw g1, 4
        dcl_temps 2
        dcl_thread_group 1, 1, 1
        ld_raw r0.xyz, l(0), u2.xyzx
        store_raw u0.xyz, r0.x, l(7, 8, 9, 0)
        ld_raw r1.xy, r0.x, u0.yzxx
        store_structured u1.x, r0.y, l(4), l(5)
        store_structured u1.x, r0.z, l(0), l(6)
        atomic_iadd u1, r0.zxxx, l(1)
        store_raw g1.x, l(0), l(3)
        store_raw g0.x, r0.x, l(4)
        ld_raw r1.z, l(0), g1.xxxx
        imm_atomic_consume r1.w, u1
        store_raw u2.xyzw, l(0), r1.xyzw
        ret";
    on_each(&TARGETS, text, |executor, context| {
        let mut device = Device::default();
        let bindings =
            [(0, 0), (0, 1), (0, 2), (1, 1)].map(|(set, binding)| Binding::new(set, binding));
        let before: [&[u32]; 4] = [&[1; 3], &[1; 4], &[4, 1, 1 << 29, 0], &[10]];
        let after: [&[u32]; 4] = [&[1, 7, 8], &[1, 1, 1, 5], &[8, 0, 3, 9], &[9]];
        device.storage_buffers.extend(bindings.into_iter().zip(before.map(bytes)));
        executor.dispatch(&mut device, [1; 3]).unwrap();
        assert_eq!(
            Vec::from_iter(device.storage_buffers.into_values()),
            after.map(bytes),
            "{context}"
        );
    });
}

#[test]
fn subroutines_switches_and_indexed_registers_steer_rightly() {
    on_each(&["sm53", "latte"], &listing("flow"), |executor, context| {
        for ([choice, calls], expected) in [
            ([0, 0], [5, 0, 4, 104, 1, 2]),
            ([1, 1], [5, 1000, 4, 93, 1, 60]),
            ([2, 0], [100, 0, 4, 83, 50, 2]),
            ([2, 1], [100, 2000, 4, 83, 50, 2]),
            ([9, 0], [7, 0, 4, 104, 1, 60]),
        ] {
            let inputs = [choice, calls, 0, 0, 50, 0, 0, 0, 60];
            let found: [u32; 9] = run_vertex_on(executor, &mut Device::default(), &inputs);
            assert_eq!([0, 1, 2, 3, 4, 8].map(|word| found[word]), expected, "{context}");
        }
    });
}

#[test]
fn the_driver_gives_the_rasterisers_count_of_samples() {
    let mut device = Device::default();
    device.uniform_buffers.insert(Binding::new(0, 14), bytes(&[4, 0, 0, 0]));
    assert_gives_with(&device, "", "sampleinfo o0.xy, rasterizer.xyxx", &[(&[], &[float(4.0), 0])]);
}

#[test]
fn coverage_is_the_whole_pixels_for_each_sample() {
    let text = "ps_5_0\n.in sample 0 v0.x 10\n.out both 0 o0.xy\ndcl_input_ps_sgv:1 v0.x\n\
        mov o0.x, vCoverage\nmov o0.y, v0.x\nret";
    let mut primitive = RasterPrimitive::point(Attributes::default(), 2.0);
    primitive.samples = 4;
    let quad = Quad { coverage: [0b0100; 4], sample: 2, ..Quad::default() };
    on_each(&TARGETS, text, |executor, context| {
        let shaded = executor.fragments(&mut Device::default(), &primitive, &[quad]).unwrap();
        assert_eq!(shaded[0][0].colors[..2], [0b1111, 2], "{context}");
    });
    let (bytecode, options) = (assemble(text), options("evergreen"));
    compiled(&bytecode, &options, |it| verify::verify(&bytecode, &options, it).unwrap()).unwrap();
}

#[test]
fn a_gathers_offset_takes_six_bits() {
    let extent = Extent { size: [4, 4, 1], layers: 1, levels: 1, samples: 1 };
    let mut device = Device::default();
    device.textures.insert(Binding::new(0, 0), numbered_texture(Dimension::D2, false, extent));
    device.samplers.insert(Binding::new(0, 0), Sampler::default());
    let texels = [106, 107, 103, 102];
    assert_gives_with(
        &device,
        "dcl_resource:3 t0, 0x4444\ndcl_sampler s0",
        "gather4_po o0.xyzw, l(0.5), v0.xyxx, t0.xyzw, s0",
        &[(&[1, ONES], &texels), (&[65, 63], &texels)],
    );
}

#[test]
fn typed_views_are_not_reached_out_of_range() {
    let text = "cs_5_0
        dcl_uav_typed:3 u0, 0x4444
        dcl_uav_raw u1
        dcl_temps 2
        dcl_thread_group 1, 1, 1
        ld_raw r0.xy, l(0), u1.xyxx
        store_uav_typed u0.xyzw, r0.xyyy, l(7)
        atomic_iadd u0, r0.xyxx, l(1)
        ld_uav_typed r1.x, r0.xyyy, u0.xyzw
        ld_uav_typed r1.y, l(0, 1, 0, 0), u0.xxxx
        store_raw u1.xy, l(0), r1.xyxx
        ret";
    let extent = Extent { size: [4, 2, 1], layers: 1, levels: 1, samples: 1 };
    let (image, buffer) = (Binding::new(0, 0), Binding::new(0, 1));
    on_each(&TARGETS, text, |executor, context| {
        for place in [[4, 0], [ONES, 1], [1 << 16, 1], [0, 1 << 16 | 1], [1 << 30, 1]] {
            let mut device = Device::default();
            device.images.insert(image, numbered_texture(Dimension::D2, false, extent));
            device.storage_buffers.insert(buffer, bytes(&place));
            executor.dispatch(&mut device, [1; 3]).unwrap();
            assert_eq!(device.storage_buffers[&buffer], bytes(&[0, 104]), "{place:x?} {context}");
        }
    });
}

#[test]
fn vertices_count_from_the_base_of_the_draw() {
    let text = "vs_4_0\n.in vertex 0 v0.x 6\n.in instance 0 v0.y 8\n.out both 0 o0.xy\nmov o0.xy, v0.xyxx\nret";
    on_each(&TARGETS, text, |executor, context| {
        let draw = Draw { base_vertex: 10, base_instance: 20, instance_id: 2, ..Draw::default() };
        let vertex = Vertex { index: 13, ..Vertex::default() };
        let outputs = executor.vertices(&mut Device::default(), &draw, &[vertex]).unwrap();
        assert_eq!(outputs[0].floats(Attribute::GENERIC).map(float), [3, 2], "{context}");
    });
}

#[test]
fn each_stream_and_instance_has_its_own_vertices() {
    let [color, instance, second] =
        [1, 1, 2].map(|location| Attribute::generic(location, 0).unwrap());
    let vertex = |x: f32| {
        let mut vertex = Attributes::default();
        vertex.set_floats(Attribute::POSITION, &[x]);
        vertex.set_floats(color, &[x + 1.0, x + 2.0]);
        vertex
    };
    let line = [InputPrimitive { id: 0, vertices: [10.0, 20.0].map(vertex).into() }];
    on_each(&["sm53", "evergreen"], &listing("streams"), |executor, context| {
        let emissions = executor.geometry(&mut Device::default(), &line).unwrap().concat();
        let words = |wanted, attribute| {
            Vec::from_iter(emissions.iter().filter_map(|emission| match emission {
                Emission::Vertex { stream, outputs } if *stream == wanted => {
                    Some(outputs.get(attribute))
                }
                _ => None,
            }))
        };
        assert_eq!(words(0, Attribute::POSITION), [10.0, 20.0].map(float), "{context}");
        assert_eq!(words(0, instance), [0, 1]);
        assert_eq!(words(1, second), [float(22.0); 2]);
    });
}

#[test]
fn a_hull_shaders_phases_see_each_others_results() {
    let vertex = |at: [f32; 2]| {
        let mut vertex = Attributes::default();
        vertex.set_floats(Attribute::GENERIC, &at);
        vertex
    };
    let input =
        InputPrimitive { id: 0, vertices: [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]].map(vertex).into() };
    let whole = listing("phases");
    let (start, end) = (whole.find("hs_control").unwrap(), whole.find("hs_fork").unwrap());
    let passing = [&whole[..start], &whole[end..]].concat();
    for (text, [dx, dy]) in [(&whole, [1.0, 2.0]), (&passing, [0.0; 2])] {
        on_each(&["sm53", "evergreen"], text, |executor, context| {
            let patch = executor.control(&mut Device::default(), &input).unwrap();
            assert_eq!(
                patch.vertices[2].floats(Attribute::GENERIC),
                [5.0 + dx, 6.0 + dy],
                "{context}"
            );
            assert_eq!(patch.shared.floats(Attribute::TESS_OUTER), [1.0 + dx, 3.0 + dx, 5.0 + dx]);
            assert_eq!(patch.shared.floats(Attribute::TESS_INNER), [6.0 + 2.0 * dx]);
            assert_eq!(patch.shared.floats(Attribute::patch(4, 0).unwrap()), [4.0, 3.0]);
        });
    }
}

#[test]
fn a_hull_shader_reads_its_own_point_of_the_patch_that_is_drawn() {
    let text = "hs_5_0\n.in word 0 v0.x\n.out word 0 o0.x\nhs_decls\ndcl_input_control_point_count:3\n\
        dcl_output_control_point_count:4\ndcl_tessellator_domain:3\nhs_control_point_phase\n\
        mov o0.x, v[vPoint + 0][0].x\nret";
    let vertex = |x: &f32| {
        let mut vertex = Attributes::default();
        vertex.set_floats(Attribute::GENERIC, &[*x]);
        vertex
    };
    on_each(&["sm53", "evergreen"], text, |executor, context| {
        for drawn in [&[1.0, 2.0, 3.0][..], &[1.0, 2.0, 3.0, 4.0]] {
            let input = InputPrimitive { id: 0, vertices: drawn.iter().map(vertex).collect() };
            let patch = executor.control(&mut Device::default(), &input).unwrap();
            let [found] = patch.vertices[3].floats(Attribute::GENERIC);
            assert_eq!(Some(&found), drawn.last(), "{context}");
        }
    });
    let (bytecode, options) = (assemble(text), options("sm53"));
    compiled(&bytecode, &options, |it| verify::verify(&bytecode, &options, it).unwrap()).unwrap();
}

#[test]
fn the_samples_verify() {
    for (path, bytecode) in samples() {
        let options = options("sm35");
        let report =
            compiled(&bytecode, &options, |program| verify::verify(&bytecode, &options, program));
        assert!(matches!(report, Ok(Ok(report)) if report.values > 0), "{path:?}: {report:?}");
    }
}
