//! The SPIR-V front end.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use warpsmith::internals::harness::interpret::Interpreter;
use warpsmith::internals::harness::verify;
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::ir::{Folding, Op, Shader};
use warpsmith::internals::reference::world::{Binding, Device, Emission, Executor, InputPrimitive};
use warpsmith::{
    Abi, Language, Options, Source, Spacing, Specialization, Stage, Target, Winding,
    compile_pipeline, read_dksh, write_dksh,
};
use warpsmith_tests::front::{FOLDINGS, bytes_of, options, outside_files, read, run_vertex};
use warpsmith_tests::spirv::{assemble, sample, samples};

fn source(name: &str) -> String {
    fs::read_to_string(sample(&format!("{name}.spvasm"))).unwrap()
}

fn edited(name: &str, old: &str, new: &str) -> Vec<u8> {
    let text = source(name);
    assert!(text.contains(old), "{name} lacks `{old}`");
    assemble(&text.replacen(old, new, 1))
}

fn defaults() -> Options<'static> {
    options(Language::Spirv)
}

fn printed(module: &[u8], options: &Options) -> Result<String, String> {
    read(module, options, Folding::Inexact, |shader| shader.to_string())
        .map_err(|error| error.to_string())
}

fn in_each_folding(module: &[u8], options: &Options, check: impl Fn(&Shader)) {
    FOLDINGS.into_iter().for_each(|folding| read(module, options, folding, &check).unwrap());
}

#[track_caller]
fn assert_refused(module: &[u8], reason: &str) {
    let error = printed(module, &defaults()).unwrap_err();
    assert!(error.starts_with("word ") && error.contains(reason), "{error}");
}

#[test]
fn phis_switches_and_early_exits_give_the_right_values() {
    let expected = [
        [110, 0, 1, 100],
        [111, 1, 2, 10],
        [102, 1, 4, 3],
        [102, 2, 4, 3],
        [0, 3, 8, 21],
        [10, 5, 8, 21],
    ];
    in_each_folding(&assemble(&source("flow")), &defaults(), |shader| {
        for (n, expected) in (0..).zip(expected) {
            assert_eq!(run_vertex(shader, &mut Device::default(), &[n]), expected, "n = {n}");
        }
    });
}

#[test]
fn halves_round_as_the_modes_and_decorations_say() {
    const INPUTS: [u32; 3] = [0x8001_6800, 0x3e01_be01, 0x3c00_0003];
    // For each input: the sum, the product and the third.
    let nearest = [[0x6800, 0x8800, 0x6155], [0, 0xc082, 0xb801], [0x3c00, 3, 1]];
    let truncated = [[0x67ff, 0x8800, 0x6155], [0, 0xc081, 0xb801], [0x3c00, 3, 1]];
    let flushed = [[0x6800, 0x8000, 0x6155], [0, 0xc082, 0xb801], [0x3c00, 0, 0]];
    let with_thirds =
        |thirds: [u32; 3]| [0, 1, 2].map(|n| [nearest[n][0], nearest[n][1], thirds[n]]);
    let cases = [
        ("OpDecorate %in", "OpExecutionMode %main DenormPreserve 16\nOpDecorate %in", nearest),
        ("OpDecorate %in", "OpExecutionMode %main RoundingModeRTZ 16\nOpDecorate %in", truncated),
        ("OpDecorate %in", "OpExecutionMode %main DenormFlushToZero 16\nOpDecorate %in", flushed),
        ("FPRoundingMode 0", "FPRoundingMode 1", with_thirds([0x6155, 0xb800, 0])),
        ("FPRoundingMode 0", "FPRoundingMode 2", with_thirds([0x6156, 0xb800, 1])),
        ("FPRoundingMode 0", "FPRoundingMode 3", with_thirds([0x6155, 0xb801, 0])),
    ];
    for (old, new, expected) in cases {
        in_each_folding(&edited("halves", old, new), &defaults(), |shader| {
            for (input, expected) in INPUTS.into_iter().zip(expected) {
                let [low, high] = run_vertex(shader, &mut Device::default(), &[input]);
                assert_eq!([low & 0xffff, low >> 16, high & 0xffff], expected, "{new}: {input:#x}");
            }
        });
    }
}

#[test]
fn a_pointer_passes_through_phis_calls_and_variables_into_another_buffer() {
    let bytes = |words: [u32; 4]| Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes));
    let buffers = [0, 1].map(|binding| Binding::new(0, binding));
    in_each_folding(&assemble(&source("pointers")), &defaults(), |shader| {
        for (count, results, contents) in [
            (0, [0, 1, 1, 0], [[3, 2, 3, 4], [10, 20, 30, 40]]),
            (1, [1, 2, 0, u32::MAX], [[0, 4, 3, 4], [10, 20, 30, 40]]),
            (4, [53, 40, 0, u32::MAX], [[0, 1, 3, 4], [10, 2, 3, 42]]),
        ] {
            let mut device = Device::default();
            let given = [[1, 2, 3, 4], [10, 20, 30, 40]].map(bytes);
            device.storage_buffers.extend(buffers.into_iter().zip(given));
            assert_eq!(run_vertex(shader, &mut device, &[count]), results);
            assert_eq!(buffers.map(|it| device.storage_buffers[&it].clone()), contents.map(bytes));
        }
    });
    assert_refused(&edited("pointers", "OpDecorate %to_word ArrayStride 4", ""), "has no stride");
    let backwards = source("pointers")
        .replace("%Words = ", "%short = OpTypeInt 16 0\n%back = OpConstant %short 65535\n%Words = ")
        .replace("%from %1", "%from %back")
        .replace("%first %0 %0", "%first %0 %2");
    in_each_folding(&assemble(&backwards), &defaults(), |shader| {
        let mut device = Device::default();
        device.storage_buffers.extend(buffers.map(|it| (it, bytes([1, 2, 3, 4]))));
        assert_eq!(run_vertex(shader, &mut device, &[1]), [3, 2, 0, 1]);
    });
    assert_refused(&edited("pointers", "%jumps %other", "%jumps %count_at"), "this storage class");
}

/// What `body` makes of the input words `%x` and `%y`, which must be the same in each folding.
fn word_of(modes: &str, constants: &str, body: &str, inputs: [u32; 2]) -> u32 {
    let (steps, last) = body.rsplit_once('\n').unwrap_or(("", body));
    let module = assemble(&format!(
        "OpCapability Shader\nOpCapability DotProduct\nOpCapability DenormPreserve
        %glsl = OpExtInstImport \"GLSL.std.450\"
        OpMemoryModel Logical GLSL450\nOpEntryPoint Vertex %main \"main\" %in %out\n{modes}
        OpDecorate %in Location 0\nOpDecorate %out Location 0
        %void = OpTypeVoid\n%plain = OpTypeFunction %void\n%uint = OpTypeInt 32 0
        %float = OpTypeFloat 32\n%pair = OpTypeVector %uint 2\n{constants}
        %to_in = OpTypePointer Input %pair\n%to_out = OpTypePointer Output %uint
        %in = OpVariable %to_in Input\n%out = OpVariable %to_out Output
        %main = OpFunction %void None %plain\n%entry = OpLabel\n%xy = OpLoad %pair %in
        %x = OpCompositeExtract %uint %xy 0\n%y = OpCompositeExtract %uint %xy 1
        {steps}\n%result = {last}\nOpStore %out %result\nOpReturn\nOpFunctionEnd"
    ));
    let run = |shader: &Shader| run_vertex::<1>(shader, &mut Device::default(), &inputs)[0];
    let results = FOLDINGS.map(|folding| read(&module, &defaults(), folding, run).unwrap());
    assert_eq!(results, [results[0]; 3], "{body}");
    results[0]
}

/// The survey takes each of these variables, or nearly takes it, for a name of one value.
#[test]
fn a_variable_has_the_value_of_the_last_store_on_the_way() {
    let constants = "%bool = OpTypeBool\n%0 = OpConstant %uint 0\n%1 = OpConstant %uint 1
        %to_word = OpTypePointer Function %uint\n%to_pair = OpTypePointer Function %pair
        %2 = OpConstant %uint 2\n%Words = OpTypeArray %uint %2\n%to_words = OpTypePointer Function %Words";
    let choice = "%less = OpULessThan %bool %x %y\nOpSelectionMerge %end None
        OpBranchConditional %less %then %else\n%then = OpLabel";
    let cases = [
        (
            "%v = OpVariable %to_word Function\nCHOICE\nOpStore %v %y\nOpBranch %end
            %else = OpLabel\nOpBranch %end\n%end = OpLabel\nOpLoad %uint %v",
            [5, 0],
        ),
        (
            "%v = OpVariable %to_word Function\nCHOICE\nOpStore %v %y\nOpBranch %end
            %else = OpLabel\n%unset = OpLoad %uint %v\nOpBranch %end
            %end = OpLabel\nOpPhi %uint %x %then %unset %else",
            [3, 0],
        ),
        (
            "%v = OpVariable %to_pair Function\nOpStore %v %xy\n%part = OpAccessChain %to_word %v %0
            %yx = OpVectorShuffle %pair %xy %xy 1 0\nOpStore %v %yx\nOpLoad %uint %part",
            [5, 3],
        ),
        (
            "%v = OpVariable %to_word Function\nOpStore %v %x\n%same = OpExpectKHR %to_word %v %v
            OpStore %same %y\nOpLoad %uint %v",
            [5, 3],
        ),
        (
            "%v = OpVariable %to_word Function\nOpBranch %loop\n%loop = OpLabel
            %old = OpLoad %uint %v\n%new = OpIAdd %uint %old %1\nOpStore %v %new
            %again = OpULessThan %bool %new %x\nOpLoopMerge %end %loop None
            OpBranchConditional %again %loop %end\n%end = OpLabel\nOpLoad %uint %v",
            [3, 5],
        ),
        (
            "%v = OpVariable %to_words Function\n%w = OpVariable %to_words Function
            %both = OpCompositeConstruct %Words %x %y\nOpStore %v %both\n%copy = OpLoad %Words %v
            OpStore %w %copy\n%part = OpAccessChain %to_word %v %1\nOpStore %part %0
            %other = OpAccessChain %to_word %w %1\nOpLoad %uint %other",
            [5, 3],
        ),
    ];
    for (body, expected) in cases {
        let body = body.replace("CHOICE", choice);
        assert_eq!(
            [[3, 5], [5, 3]].map(|xy| word_of("", constants, &body, xy)),
            expected,
            "{body}"
        );
    }
}

#[test]
fn the_only_return_may_be_inside_a_construct() {
    let body = "%less = OpULessThan %bool %x %y\nOpSelectionMerge %never None
        OpBranchConditional %less %on %never\n%never = OpLabel\nOpUnreachable\n%on = OpLabel
        OpIAdd %uint %x %y";
    assert_eq!(word_of("", "%bool = OpTypeBool", body, [3, 5]), 8);
}

#[test]
fn integer_dot_products_extend_and_saturate_by_their_signs() {
    let ends = "%most = OpConstant %uint 2147483647\n%least = OpConstant %uint -2147483648
        %ones = OpConstant %uint -1";
    for (body, expected) in [
        ("OpSDot %uint %x %y 0", -20),
        ("OpUDot %uint %x %y 0", 4076),
        ("OpSUDot %uint %x %y 0", 492),
        ("OpSDotAccSat %uint %x %y %least 0", i32::MIN),
        ("OpSDotAccSat %uint %x %y %most 0", i32::MAX - 20),
        ("OpUDotAccSat %uint %x %y %ones 0", -1),
        ("OpUDotAccSat %uint %x %y %most 0", i32::MIN + 4075),
        ("OpSUDotAccSat %uint %x %y %most 0", i32::MAX),
    ] {
        assert_eq!(
            word_of("", ends, body, [0x04fd_02ff, 0x0506_f908]).cast_signed(),
            expected,
            "{body}"
        );
    }
    assert_eq!(word_of("", "", "OpSDot %uint %xy %xy", [-3i32 as u32, 4]), 25);
}

#[test]
fn float_controls_reach_arithmetic_signs_and_specialisation_constants() {
    const ONE: u32 = 0x3f80_0000;
    const SIGN: u32 = 1 << 31;
    let narrowed = "%double = OpTypeFloat 64\n%nearly_one = OpConstant %double -1 1072693247
        %narrowed = OpSpecConstantOp %float FConvert %nearly_one\n%vec2 = OpTypeVector %float 2";
    let half = "%both = OpExtInst %vec2 %glsl UnpackHalf2x16 %x\nOpCompositeExtract %float %both 1";
    let low = "%wide = OpBitcast %double %xy\n%both = OpExtInst %pair %glsl UnpackDouble2x32 %wide
        OpCompositeExtract %uint %both 0";
    for (mode, body, inputs, usual, controlled) in [
        ("DenormPreserve 32", "OpFAdd %float %x %y", [1, 2], 0, 3),
        ("DenormFlushToZero 32", "OpFNegate %float %x", [1, 0], 0x8000_0001, 0x8000_0000),
        (
            "DenormFlushToZero 32",
            "OpExtInst %float %glsl FaceForward %x %y %y",
            [1, ONE],
            SIGN | 1,
            SIGN,
        ),
        ("DenormFlushToZero 16", half, [0x8200_0000, 0], SIGN | 0x3800_0000, SIGN),
        ("DenormFlushToZero 32", half, [0x0200_0000, 0], 0x3800_0000, 0x3800_0000),
        ("DenormFlushToZero 64", low, [7, 0], 7, 0),
        ("DenormFlushToZero 64", low, [7, ONE], 7, 7),
        ("RoundingModeRTZ 32", "OpFSub %float %x %y", [ONE, 0x0100_0000], ONE, ONE - 1),
        ("RoundingModeRTZ 32", "OpFMul %float %x %x", [0x7f00_0000, 0], 0x7f80_0000, 0x7f7f_ffff),
        ("RoundingModeRTZ 64", "OpFSub %float %x %y", [ONE, 0x0100_0000], ONE, ONE),
        ("RoundingModeRTZ 32", "OpCopyObject %float %narrowed", [0, 0], ONE, ONE - 1),
    ] {
        let modes = ["", &format!("OpExecutionMode %main {mode}")];
        assert_eq!(
            modes.map(|modes| word_of(modes, narrowed, body, inputs)),
            [usual, controlled],
            "{mode}"
        );
    }
}

#[test]
fn cases_fall_into_each_other_in_any_order_of_blocks() {
    in_each_folding(&assemble(&source("scattered_cases")), &defaults(), |shader| {
        for (n, expected) in [(1, 32), (11, 8), (2, 4), (5, 17)] {
            assert_eq!(run_vertex(shader, &mut Device::default(), &[n]), [expected], "n = {n}");
        }
    });
}

#[test]
fn a_row_major_block_is_read_and_its_products_keep_their_order() {
    in_each_folding(&assemble(&source("blocks")), &defaults(), |shader| {
        let mut device = Device::default();
        let rows = [[1., 2., 0., 0.], [3., 4., 0., 0.], [9., 0., 0., 0.], [16., 0., 0., 0.]];
        device.uniform_buffers.insert(Binding::new(2, 5), bytes_of(rows.as_flattened()));
        // The chain's rows are (27, 61) and (59, 133).
        for (which, root) in [(0, 3.0), (1, 4.0)] {
            assert_eq!(
                run_vertex(shader, &mut device, &[which]).map(f32::from_bits),
                [637.0, 1391.0, root]
            );
        }
    });
}

#[test]
fn a_vector_skips_a_product_of_matrices_unless_that_is_precise() {
    let text = source("blocks")
        .replace("%corner_again = OpLoad %float %corner", "%corner_again = OpLoad %float %address");
    let text = text
        .replace("%column %row 0 3", "%column %column 0 1")
        .replace("%vec2 %one %ten", "%vec2 %ten %ten");
    let products = |text: &str| {
        let count = |shader: &Shader| shader.body.ops().filter(|&op| op == Op::FMul).count();
        read(&assemble(text), &defaults(), Folding::Inexact, count).unwrap()
    };
    assert_eq!(products(&text), 3 * 4);
    let precise =
        text.replace("OpDecorate %in ", "OpDecorate %column NoContraction\nOpDecorate %in ");
    assert!(products(&precise) > 4 * 4);
}

#[test]
fn reflection_follows_specialisation_constants() {
    let mut options = defaults();
    options.specializations = &[Specialization { id: 7, bits: 4 }];
    in_each_folding(&assemble(&source("blocks")), &options, |shader| {
        let [block] = shader.resources[..] else { panic!("{shader}") };
        assert_eq!((block.name, block.set, block.binding, block.size), ("scene", 2, 5, 112));
        let members: Vec<_> =
            block.members.iter().map(|it| (it.name, it.offset, it.size)).collect();
        assert_eq!(members, [("turn", 0, 32), ("weights", 32, 80)]);
        let outputs: Vec<_> =
            shader.outputs.iter().map(|it| (it.name, it.location, it.component)).collect();
        assert_eq!(
            (shader.inputs[0].name, &outputs[..]),
            ("which", &[("moved", 0, 0), ("", 0, 2)][..])
        );
    });
}

#[test]
fn an_output_that_a_loop_writes_after_emitting_is_stored() {
    let mut options = defaults();
    options.entry_point = Some("points");
    in_each_folding(&assemble(&source("late_output")), &options, |shader| {
        let point = [InputPrimitive { id: 0, vertices: vec![Default::default()] }];
        let emitted =
            Interpreter::new(shader).geometry(&mut Device::default(), &point).unwrap().remove(0);
        let values = emitted.iter().map(|emission| match emission {
            Emission::Vertex { outputs, .. } => outputs.get(Attribute::GENERIC),
            Emission::EndPrimitive { .. } => panic!("{emitted:?}"),
        });
        assert_eq!(values.collect::<Vec<_>>(), [1, 2]);
    });
}

#[test]
fn a_name_or_a_stage_chooses_the_entry_point() {
    let choose = |name, stage| {
        let mut options = defaults();
        (options.entry_point, options.stage) = (name, stage);
        let outcome = read(&assemble(&source("late_output")), &options, Folding::Exact, |shader| {
            shader.stage
        });
        outcome.map_or_else(|error| error.to_string(), |stage| stage.to_string())
    };
    assert_eq!(choose(Some("plain"), None), "vertex");
    assert_eq!(choose(None, Some(Stage::Geometry)), "geometry");
    assert!(choose(None, None).starts_with("several entry points"));
    assert_eq!(choose(Some("point"), None), "no such entry point");
    assert_eq!(
        choose(Some("plain"), Some(Stage::Compute)),
        "this is a vertex shader, not a compute shader"
    );
}

#[test]
fn subgroup_operations_see_the_active_lanes() {
    in_each_folding(&assemble(&source("subgroups")), &defaults(), |shader| {
        let mut device = Device::default();
        device.storage_buffers.insert(Binding::new(0, 0), vec![0; 8 * 16]);
        Interpreter::new(shader).dispatch(&mut device, [1; 3]).unwrap();
        let rows =
            (0..8u32).flat_map(|i| [(0..i).sum(), i | 3, i.saturating_sub(2), 3 * 7 * 8 + (i ^ 2)]);
        assert_eq!(
            device.storage_buffers[&Binding::new(0, 0)],
            rows.flat_map(u32::to_le_bytes).collect::<Vec<_>>()
        );
    });
}

#[test]
fn a_bindless_handle_comes_from_an_integer() {
    let text = source("textures")
        .replace("OpLoad %Shadow %shadow", "OpConvertUToSampledImageNV %Shadow %old");
    let text = text.replace("GLSL450\n", "GLSL450\nOpSamplerImageAddressingModeNV 32\n");
    in_each_folding(
        &assemble(&format!("OpCapability BindlessTextureNV\n{text}")),
        &defaults(),
        |shader| {
            let body = &shader.body;
            let handle = body.values().find(|&value| body.op(value) == Op::Bindless).unwrap();
            assert!(matches!(body.op(body.args(handle)[0]), Op::Image { .. }), "{shader}");
        },
    );
}

#[test]
fn byte_order_and_alignment_change_nothing() {
    for name in ["flow", "blocks", "textures", "subgroups", "patch"] {
        let module = assemble(&source(name));
        let expected = printed(&module, &defaults()).unwrap();
        let swapped = module.chunks(4).flat_map(|word| word.iter().rev().copied());
        let shifted: Vec<u8> = std::iter::once(0).chain(swapped).collect();
        assert_eq!(printed(&shifted[1..], &defaults()).unwrap(), expected);
    }
}

#[test]
fn a_module_that_is_cut_short_anywhere_is_refused() {
    let module = assemble(&source("flow"));
    (0..module.len()).for_each(|len| assert_refused(&module[..len], "malformed input"));
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("OpCapability Shader", "OpCapability Vector16", "capability Vector16"),
        ("OpIAdd %uint %a %b", "OpConvertPtrToU %uint %a", "instruction OpConvertPtrToU"),
        ("OpIAdd %uint %a %b", "OpIAdd %uint %a %bool", "not a value"),
        ("OpIAdd %uint %d %c10", "OpIAdd %bool %d %c10", "wrong type"),
        ("OpIAdd %uint %a %b", "OpIAdd %uint %a", "an operand is missing"),
        ("OpReturnValue %chosen", "OpReturnValue %t100", "used where it is not defined"),
        ("%c0 %before %b %loop", "%c0 %before", "a phi lacks a predecessor"),
        ("OpLoopMerge %never %double None", "", "not structured"),
        ("OpIMul %uint %p %c2", "OpFunctionCall %uint %returns %p", "calls itself"),
        ("OpFunctionCall %uint %cases %n", "OpFunctionCall %uint %cases", "number of arguments"),
        ("OpStore %out %result", "OpStore %in %n", "read-only"),
        ("OpStore %out %result", "OpEmitVertex", "not allowed in this stage"),
        ("%out Location 0", "%out Location 32", "limit of 32 input or output locations"),
    ];
    for (old, new, reason) in cases {
        assert_refused(&edited("flow", old, new), reason);
    }
    assert_refused(
        &edited("blocks", "ArrayStride 16", "RelaxedPrecision"),
        "lacks an offset or a stride",
    );
    assert_refused(&edited("textures", "%texture %filter", "%texture %texture"), "wrong type");
    let strays = source("flow").replace("%swaps %z", "%stray %z")
        + "%stray = OpFunction %uint None %unary\n%unused = OpFunctionParameter %uint\n\
           %rest_too = OpLabel\nOpBranch %merge\nOpFunctionEnd";
    let strays = strays.replace("%twice %rest", "%c0 %rest_too");
    assert_refused(&assemble(&strays), "leaves its function");
    assert_refused(&edited("blocks", "Offset 32", "Offset 34"), "not aligned");
    assert_refused(&edited("blocks", "OpAccessChain %float_type", "OpAccessChain %one"), "a type");
}

#[test]
fn an_uncalled_function_cannot_take_a_globals_decorations() {
    for id in ["%scene", "%Scene", "%count"] {
        let uncalled = format!(
            "%uncalled = OpFunction %void None %main_type\n%start = OpLabel
            {id} = OpVariable %float_type Function\nOpReturn\nOpFunctionEnd"
        );
        assert_refused(&assemble(&(source("blocks") + &uncalled)), "defined twice");
    }
}

/// A build without GLSL does not know these names, and must give the same code.
#[test]
fn a_name_from_the_compatibility_profile_does_not_place_an_output() {
    let module = assemble(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint Vertex %main \"main\" %out
        OpMemberName %Block 1 \"gl_FogFragCoord\"\nOpMemberDecorate %Block 0 BuiltIn PointSize
        %void = OpTypeVoid\n%plain = OpTypeFunction %void\n%float = OpTypeFloat 32
        %Block = OpTypeStruct %float %float\n%to_block = OpTypePointer Output %Block
        %out = OpVariable %to_block Output
        %main = OpFunction %void None %plain\n%entry = OpLabel\nOpReturn\nOpFunctionEnd",
    );
    in_each_folding(&module, &defaults(), |shader| assert_eq!(shader.outputs[0].location, 0));
}

#[test]
fn limits_are_named() {
    let header = [spirv::MAGIC_NUMBER, 0x10000, 0, u32::MAX, 0].map(u32::to_le_bytes);
    assert_refused(header.as_flattened(), "limit of 4194303 ids");
    assert_refused(
        &edited("blocks", "SpecConstant %uint 1", "SpecConstant %uint 99999"),
        "scalars in one value",
    );
    assert_refused(
        &edited("blocks", "SpecConstant %uint 1", "SpecConstant %uint 999999"),
        "bytes in one variable",
    );

    let nest = |level| format!("%t{} = OpTypeArray %t{level} %c1\n", level + 1);
    let types = format!("%t0 = OpTypeStruct\n{}%c2 =", (0..70).map(nest).collect::<String>());
    assert_refused(&edited("flow", "%c2 =", &types), "levels of nested types");
    let types: String = (0..1 << 16).map(|n| format!("%empty{n} = OpTypeStruct\n")).collect();
    assert_refused(&edited("flow", "%c2 =", &(types + "%c2 =")), "limit of 65533 types");

    let open = |n| {
        format!(
            "OpSelectionMerge %m{n} None\nOpBranchConditional %b{n} %l{n} %m{n}\n%m{n} = OpLabel\nOpReturn\n%l{n} = OpLabel\n"
        )
    };
    let ifs = (0..5000).map(|n| format!("%b{n} = OpIEqual %bool %x %y\n{}", open(n)));
    assert_refused(
        &edited("flow", "; An arm", &format!("{}; An arm", ifs.collect::<String>())),
        "levels of nesting",
    );

    let calls_twice = |n| {
        let call = |result, argument| {
            format!("%{result}{n} = OpFunctionCall %uint %f{} %{argument}{n}", n + 1)
        };
        let head = format!(
            "%f{n} = OpFunction %uint None %unary\n%u{n} = OpFunctionParameter %uint\n%e{n} = OpLabel"
        );
        format!(
            "{head}\n{}\n{}\nOpReturnValue %w{n}\nOpFunctionEnd\n",
            call("v", "u"),
            call("w", "v")
        )
    };
    let text = source("flow").replace("%cases %n", "%f0 %n").replace("%cases", "%f40");
    assert_refused(
        &assemble(&(text + &(0..40).map(calls_twice).collect::<String>())),
        "once calls are inlined",
    );
}

fn piped_through(program: &str, arguments: &str, module: &[u8]) -> Vec<u8> {
    let mut command = Command::new(program);
    let mut child = command
        .args(arguments.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(module).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{program} failed");
    output.stdout
}

#[test]
#[ignore = "needs spirv-val"]
fn the_sample_modules_are_valid() {
    for path in samples("spvasm") {
        println!("{}", path.display());
        piped_through("spirv-val", "-", &assemble(&fs::read_to_string(path).unwrap()));
    }
}

/// The second set of passes changes no arithmetic, so the results must agree to the bit.
#[test]
#[ignore = "needs spirv-opt and the corpus"]
fn the_corpus_means_the_same_after_spirv_opt() {
    const RESTRUCTURE: &str = "--wrap-opkill --merge-return --inline-entry-points-exhaustive \
        --scalar-replacement --convert-local-access-chains --ssa-rewrite --if-conversion --merge-blocks - -o -";
    let mut faults = Vec::new();
    for path in outside_files("corpus", "spv") {
        let module = fs::read(&path).unwrap();
        in_each_folding(&piped_through("spirv-opt", "-O - -o -", &module), &defaults(), |_| ());
        let suite = verify::record_raw(&module, &defaults()).unwrap();
        let restructured = piped_through("spirv-opt", RESTRUCTURE, &module);
        let replay = |shader: &Shader| suite.replay(&mut Interpreter::new(shader));
        if let Err(difference) = read(&restructured, &defaults(), Folding::Exact, replay).unwrap() {
            faults.push(format!("{}: {difference}", path.display()));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn a_dksh_file_has_the_settings_that_only_the_control_shader_declares() {
    let module = |model: &str, modes: &[&str]| {
        let modes: String =
            modes.iter().map(|it| format!("OpExecutionMode %main {it}\n")).collect();
        assemble(&format!(
            "OpCapability Tessellation
            OpEntryPoint {model} %main \"main\"
            {modes}%void = OpTypeVoid
            %signature = OpTypeFunction %void
            %main = OpFunction %void None %signature
            %entry = OpLabel
            OpReturn
            OpFunctionEnd"
        ))
    };
    let modes = ["OutputVertices 4", "SpacingFractionalOdd", "VertexOrderCw"];
    let stages = [
        (module("TessellationControl", &modes), Stage::TessControl),
        (module("TessellationEvaluation", &["Quads"]), Stage::TessEvaluation),
    ];
    let sources = stages.each_ref().map(|(input, stage)| {
        let mut options = Options::new(Target::from_name("sm53").unwrap());
        (options.stage, options.abi) = (Some(*stage), &Abi::DEKO3D);
        Source { input, options }
    });
    let (mut memory, mut file) = (Box::new_uninit_slice(1 << 20), vec![0; 1 << 16]);
    let programs = compile_pipeline(&sources, false, &mut memory).unwrap();
    let size = write_dksh(&programs[1..], &mut file).unwrap();
    let state = read_dksh(&file[..size]).unwrap().next().unwrap().state();
    assert_eq!(state.spacing, Some(Spacing::FractionalOdd));
    assert_eq!(state.winding, Some(Winding::Clockwise));

    let alone = compile_pipeline(&sources[1..], false, &mut memory).unwrap();
    assert!(write_dksh(alone, &mut file).unwrap_err().to_string().contains("compiled without it"));
}
