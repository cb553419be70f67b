//! What GLSL computes, against values worked out from the specification.

use warpsmith::internals::harness::driver::simulator;
use warpsmith::internals::ir::Shader;
use warpsmith::internals::reference::world::{Binding, Device};
use warpsmith::{Constant, Options, Stage, compile};
use warpsmith_tests::front::{FOLDINGS, bytes_of, read, run_vertex, run_vertex_on};
use warpsmith_tests::glsl::glsl_options;

/// A vertex shader from `n` to `result`, which starts as zeros.
fn shader(declarations: &str, body: &str) -> String {
    format!(
        "#version 450
        layout(location = 0) in int n;
        layout(location = 0) out ivec4 result;
        {declarations}
        void main() {{ result = ivec4(0); {body} }}"
    )
}

#[track_caller]
fn assert_results(text: &str, options: &Options, device: &Device, expected: &[[i32; 4]]) {
    for folding in FOLDINGS {
        let run = |shader: &Shader| {
            let of = |n| run_vertex(shader, &mut device.clone(), &[n]).map(u32::cast_signed);
            (0..expected.len() as u32).map(of).collect::<Vec<[i32; 4]>>()
        };
        assert_eq!(read(text.as_bytes(), options, folding, run).unwrap(), expected, "{folding:?}");
    }
}

/// The results for `n` from 0 on.
#[track_caller]
fn assert_computes(declarations: &str, body: &str, expected: &[[i32; 4]]) {
    let options = glsl_options(Stage::Vertex);
    assert_results(&shader(declarations, body), &options, &Device::default(), expected);
}

#[test]
fn a_switch_falls_through_and_a_default_may_come_first() {
    let body = "
        for (int turn = 0; turn < 2; turn++) {
            switch (n) {
            default: result.x++;
            case 1: result.y++; break;
            case 2: if (turn == 0) continue;
            case 3: result.z++; if (n == 3) return;
            }
            result.w++;
        }";
    assert_computes("", body, &[[2, 2, 0, 2], [0, 2, 0, 2], [0, 0, 1, 1], [0, 0, 1, 0]]);
}

#[test]
fn continue_runs_the_step_and_the_condition() {
    let body = "
        for (int i = 0; i < 4; i++, result.y++) { if (i == n) continue; result.x += i; }
        do { if (++result.z > n) continue; result.w += 10; } while (result.z < 2);";
    assert_computes("", body, &[[6, 4, 2, 0], [5, 4, 2, 10], [4, 4, 2, 20]]);
}

#[test]
fn only_the_chosen_operand_has_its_effect() {
    let body = "
        bool b = n > 0 && ++result.x > 0;
        b = n > 0 || ++result.y > 0;
        n > 0 ? result.z++ : result.w--;";
    assert_computes("", body, &[[0, 1, 0, -1], [1, 0, 1, 0]]);
}

#[test]
fn arguments_are_copied_in_from_the_left_and_copied_out() {
    let functions = "
        int seen;
        int pair(int a, int b) { return 10 * a + b; }
        void bump(inout int v) { v += 5; seen = result.y; }
        void keep(int v) { v = 9; }";
    let body = "
        int i = n;
        result.x = pair(i, ++i);
        bump(result.y);
        result.z = seen;
        int list[2] = int[](0, 0);
        i = n;
        bump(list[i++]);
        keep(i);
        result.w = 100 * i + 10 * list[0] + list[1];";
    assert_computes(functions, body, &[[1, 5, 0, 150], [12, 5, 0, 205]]);
}

#[test]
fn a_function_returns_from_inside_its_loops() {
    let function = "
        int root(int square) {
            for (int i = 0; i < 3; i++) { while (true) { if (i * i == square) return i; break; } }
            return -1;
        }";
    let body = "result.xy = ivec2(root(n), root(n + 3));";
    assert_computes(function, body, &[[0, -1, 0, 0], [1, 2, 0, 0], [-1, -1, 0, 0]]);
}

#[test]
fn an_overload_that_converts_least_wins() {
    let functions = "
        int which(float v) { return 1; }
        int which(double v) { return 2; }
        int which(uvec2 v) { return 3; }
        int which(bool v) { return 4; }";
    let body = "result = ivec4(which(n), which(1.0lf), which(ivec2(n)), which(n > 0));";
    assert_computes(functions, body, &[[1, 2, 3, 4]]);
}

#[test]
fn swizzles_and_indices_are_written_through() {
    let body = "result.wzx.yx = ivec2(1, 2); result.yx[n] = 7; result.zw.yx[n] += 10;";
    assert_computes("", body, &[[0, 7, 1, 12], [7, 0, 11, 2]]);
}

#[test]
fn matrices_are_made_and_multiplied_by_columns() {
    let body = "
        mat2 m = mat2(1, 2, 3, n);
        result.xy = ivec2(m * vec2(10, 1));
        result.zw = ivec3(vec3(10, 1, 100) * mat3(m)).yz;";
    assert_computes("", body, &[[13, 20, 30, 100], [13, 21, 31, 100]]);
}

#[test]
fn structs_and_arrays_are_copied_and_compared_whole() {
    let declarations = "
        struct Entry { int key; ivec2 pair[2]; };
        const Entry entries[] = { {1, {{2, 3}, {4, 5}}}, Entry(6, ivec2[](ivec2(7), ivec2(8, 9))) };";
    let body = "
        Entry copy = entries[n];
        copy.pair[n].y = 3;
        result = ivec4(copy.pair[1], copy == entries[0], entries.length());";
    assert_computes(declarations, body, &[[4, 5, 1, 2], [8, 3, 0, 2]]);
}

#[test]
fn an_initialiser_sees_the_name_that_it_hides() {
    let body = "int x = n + 1; { int x = x * 10, y = x; result.xy = ivec2(x, y); } result.z = x;";
    assert_computes("", body, &[[10, 10, 1, 0], [20, 20, 2, 0]]);
}

#[test]
fn globals_are_initialised_in_order_before_main() {
    let declarations = "int first = n + 1; int second = first++ * 10;";
    assert_computes(declarations, "result.xy = ivec2(first, second);", &[[2, 10, 0, 0]]);
}

#[test]
fn constant_expressions_call_built_in_functions() {
    let declarations = "
        const int count = int(pow(2.0, 2.0)) + bitCount(7);
        float list[count][clamp(9, 1, 3)];
        const uint top = 1u << 31;";
    let body = "result = ivec4(list.length(), list[0].length(), top >> 30, int(top) >> 30);";
    assert_computes(declarations, body, &[[7, 3, 2, -2]]);
}

#[test]
fn a_specialisation_constant_reaches_lengths_and_other_constants() {
    let declarations = "
        layout(constant_id = 3) const int count = 1;
        layout(constant_id = 4) const float scale = 1.0;
        const int twice = 2 * count;
        int list[twice];";
    let text = shader(declarations, "result.xyz = ivec3(twice, list.length(), scale * 2.0);");
    let mut options = glsl_options(Stage::Vertex);
    assert_results(&text, &options, &Device::default(), &[[2, 2, 2, 0]]);
    options.constants = &[(3, Constant::Integer(5)), (4, Constant::Integer(4))];
    assert_results(&text, &options, &Device::default(), &[[10, 10, 8, 0]]);
}

#[test]
fn constant_expressions_are_not_the_chips_approximations() {
    let declarations = "const int hundred = int(pow(10.0, 2.0)); float pi = 4.0 * atan(1.0);";
    let body = "
        result = ivec4(hundred, pow(vec2(5, 10), vec2(3, 6)), -7 % 3);
        if (n > 0) result = floatBitsToInt(vec4(pi, 2.0 * asin(1.0), acos(-1.0), sinh(1e-8)));";
    let [pi, tiny] = [std::f32::consts::PI, 1e-8].map(|it| it.to_bits().cast_signed());
    assert_computes(declarations, body, &[[100, 125, 1_000_000, -1], [pi, pi, pi, tiny]]);
}

#[test]
fn specialisation_may_put_an_index_out_of_range_in_dead_code() {
    let declarations = "layout(constant_id = 0) const int k = 0; const int next = k + 1;";
    let text = shader(declarations, "result.x = 5; if (next < 4) result[next] = 7;");
    let mut options = glsl_options(Stage::Vertex);
    assert_results(&text, &options, &Device::default(), &[[5, 7, 0, 0]]);
    options.constants = &[(0, Constant::Integer(3))];
    assert_results(&text, &options, &Device::default(), &[[5, 0, 0, 0]]);
    let declarations = "layout(constant_id = 0) const int k = 4; int list[k];";
    let text = shader(declarations, "list[0] = 5; if (k > 3) list[3] = 7; result.x = list[0];");
    assert_results(&text, &options, &Device::default(), &[[5, 0, 0, 0]]);
}

#[test]
fn a_parameter_that_holds_a_sampler_has_numbers_of_its_own() {
    let declarations = "
        struct Light { sampler2D map; float power; };
        uniform Light light;
        int pair(Light first, float second) { return int(10.0 * first.power + second); }
        int doubled(Light own) {
            for (int i = 0; i < n; i++) own.power *= 2.0;
            if (n > 9) own.power = texture(own.map, vec2(0)).x;
            return pair(own, own.power = 1.0);
        }";
    let text = shader(declarations, "result.xy = ivec2(doubled(light), light.power);");
    let device = Device { push_constants: bytes_of(&[3.0]), ..Device::default() };
    assert_results(&text, &glsl_options(Stage::Vertex), &device, &[[31, 3, 0, 0], [61, 3, 0, 0]]);
}

#[test]
fn a_block_is_read_by_its_layout() {
    let declarations = "
        layout(std140, binding = 2) uniform Block {
            float first; float list[2]; layout(row_major) mat2 m; vec3 v; float last;
        };";
    let text = shader(declarations, "result = ivec4(list[n], m[n], last);");
    let mut device = Device::default();
    let words: Vec<f32> = (0..24u8).map(f32::from).collect();
    device.uniform_buffers.insert(Binding::new(0, 2), bytes_of(&words));
    let expected = [[4, 12, 16, 23], [8, 13, 17, 23]];
    assert_results(&text, &glsl_options(Stage::Vertex), &device, &expected);
}

#[test]
fn precise_and_invariant_hold_through_built_in_functions() {
    // The square needs one bit more than a float has, which only a fused operation would keep.
    let inputs = [1.0 + 2f32.powi(-12), -1.0 - 2f32.powi(-11)].map(f32::to_bits);
    let result = |qualifier: &str| {
        let text = format!(
            "#version 450
            in vec2 v;
            {qualifier} out float result;
            void main() {{ result = dot(v.x, v.x) + v.y; }}"
        );
        let (options, mut memory) =
            (glsl_options(Stage::Vertex), Vec::<u8>::with_capacity(1 << 20));
        let program = compile(text.as_bytes(), &options, memory.spare_capacity_mut()).unwrap();
        let mut chip = simulator(&program, options.abi).unwrap();
        let [bits] = run_vertex_on(&mut *chip, &mut Device::default(), &inputs);
        f32::from_bits(bits)
    };
    assert_eq!(["", "precise", "invariant"].map(result), [2f32.powi(-24), 0.0, 0.0]);
}

#[test]
fn a_variable_keeps_the_swizzle_of_a_temporary_element() {
    let body = "
        ivec4 turned = ivec4[](ivec4(1, 2, 3, 4), ivec4(5, 6, 7, 8))[n].zwyx;
        result = turned;";
    assert_computes("", body, &[[3, 4, 2, 1], [7, 8, 6, 5]]);
}
