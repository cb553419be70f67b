//! What TGSI's opcodes compute with textures and memory, on both families.

use super::Folder;

const ALL: &[&str] = &["ir", "sm20", "sm50", "r700", "evergreen"];
const WITH_MEMORY: &[&str] = &["ir", "sm20", "sm50", "evergreen"];

/// Runs the shader's IR in a script, since scripts do not hold TGSI.
#[track_caller]
fn check(shader: &str, commands: &str, targets: &[&str]) {
    let folder = Folder::new();
    folder.write("in.tgsi", format!("{shader}\nEND\n"));
    let ir = folder.succeeds("compile in.tgsi -t ir -o -");
    let stages = match shader.starts_with("COMP") {
        true => "[compute shader ir]",
        false => "[vertex shader passthrough]\n[fragment shader ir]",
    };
    let commands = commands.replace("draw\n", "draw rect -1 -1 2 2\n");
    folder.write(
        "in.shader_test",
        format!("[require]\nfbsize 2 1\n{stages}\n{ir}\n[test]\n{commands}"),
    );
    for target in targets {
        folder.succeeds(&format!("run in.shader_test -t {target}"));
    }
}

#[test]
fn views_and_samplers_are_named_apart() {
    let declarations = "FRAG\nDCL OUT[0], COLOR\nDCL SAMP[0..1]\nDCL SVIEW[0], 2D, FLOAT\nDCL TEMP[0]
        IMM[0] FLT32 {1.25, 0.25, 1.0, 0.3}\nIMM[1] INT32 {1, 0, 2, 0}\nIMM[2] FLT32 {0.25, 0.0, 0.5, 0.0}";
    let textures = "texture 0 2d rg32f 2 2 levels 2
        texture 0 data level 0 vec2 0.2 0.1 0.4 0.3 0.6 0.5 0.8 0.7\ntexture 0 data level 1 vec2 1 0.9
        sampler 0 filter nearest mip nearest\nsampler 1 filter nearest mip nearest wrap clamp_to_edge";
    let quartered = "U2F TEMP[0], TEMP[0]\nMUL OUT[0], TEMP[0], IMM[2].xxxx";
    let size = |level| format!("SVIEWINFO TEMP[0], IMM[1].{level}, SVIEW[0]\n{quartered}");
    for (body, color, targets) in [
        ("SAMPLE OUT[0], IMM[0], SVIEW[0].wyxz, SAMP[0]", "1 0.1 0.2 0", ALL),
        ("SAMPLE OUT[0], IMM[0], SVIEW[0], SAMP[1]", "0.4 0.3 0 1", ALL),
        ("SAMPLE OUT[0], IMM[0].yyyy, SVIEW[0], SAMP[0], IMM[1].yxy", "0.6 0.5 0 1", ALL),
        ("SAMPLE_L OUT[0], IMM[0], SVIEW[0], SAMP[1], IMM[0].zzzz", "1 0.9 0 1", ALL),
        ("SAMPLE_D OUT[0], IMM[0], SVIEW[0], SAMP[0], IMM[0].zzzz, IMM[2].yyyy", "1 0.9 0 1", ALL),
        ("SAMPLE_C OUT[0], IMM[0], SVIEW[0].xxxx, SAMP[0], IMM[0].wwww", "0 0 0 0", ALL),
        ("SAMPLE_C_LZ OUT[0], IMM[0], SVIEW[0].xxxx, SAMP[1], IMM[0].wwww", "1 1 1 1", ALL),
        ("SAMPLE_I OUT[0], IMM[1].xxyy, SVIEW[0]", "0.8 0.7 0 1", ALL),
        ("SAMPLE_I OUT[0], IMM[1].yyyx, SVIEW[0]", "1 0.9 0 1", ALL),
        ("GATHER4 OUT[0], IMM[2].zzzz, SVIEW[0], SAMP[0].yyyy", "0.5 0.7 0.3 0.1", WITH_MEMORY),
        (&size("yyyy"), "0.5 0.5 0 0.5", ALL),
        (&size("xxxx"), "0.25 0.25 0 0.5", ALL),
        (&size("zzzz"), "0 0 0 0.5", ALL),
        (&format!("SAMPLE_INFO TEMP[0], SVIEW[0].yxzw\n{quartered}"), "0 0.25 0 0", ALL),
    ] {
        let commands = format!("{textures}\ndraw\nprobe all rgba {color}");
        check(&format!("{declarations}\n{body}"), &commands, targets);
    }
}

#[test]
fn one_sampler_serves_its_own_view_and_another_on_the_consoles() {
    let folder = Folder::new();
    let shader = "FRAG\nDCL IN[0], GENERIC[0], LINEAR\nDCL OUT[0], COLOR\nDCL SAMP[0]
        DCL SVIEW[0..1], 2D, FLOAT\nSAMPLE OUT[0].xy, IN[0], SVIEW[0], SAMP[0]
        SAMPLE OUT[0].zw, IN[0], SVIEW[1], SAMP[0]\nEND";
    folder.write("in.tgsi", shader);
    for console in ["sm53 --abi deko3d", "latte --abi gx2"] {
        folder.succeeds(&format!("compile in.tgsi -t {console} --verify -o out.bin"));
    }
}

#[test]
fn the_framebuffer_is_a_texture_after_the_declared_ones() {
    let shader = "FRAG\nDCL OUT[0], COLOR\nDCL SAMP[0..2]\nFBFETCH OUT[0], OUT[0].yxzw";
    let commands = "texture 3 2d rg32f 2 1\ntexture 3 data vec2 0.2 0.4 0.6 0.8\ndraw
        probe rgba (0, 0) (0.4 0.2 0 1)\nprobe rgba (1, 0) (0.8 0.6 0 1)";
    check(shader, commands, ALL);
}

#[test]
fn zero_wins_over_infinities_and_nans() {
    let shader = "FRAG\nPROPERTY LEGACY_MATH_RULES 1\nDCL OUT[0], COLOR\nDCL CONST[0]
        LRP OUT[0].x, CONST[0].xxxx, CONST[0].yyyy, CONST[0].wwww
        FMA OUT[0].y, CONST[0].zzzz, CONST[0].xxxx, CONST[0].wwww
        DP2 OUT[0].z, CONST[0].xwww, CONST[0].zwww\nMAD OUT[0].w, -CONST[0].yyyy, CONST[0].xxxx, CONST[0].wwww";
    let commands = "push vec4 0 0 0x7f800000 0x7fc00000 0.6\ndraw\nprobe all rgba 0.6 0.6 0.36 0.6";
    check(shader, commands, ALL);
    let shader =
        "FRAG\nPROPERTY LEGACY_MATH_RULES 1\nDCL OUT[0], COLOR\nDCL CONST[0]\nDCL TEMP[0..1]
        LOG TEMP[0], CONST[0].xxxx\nDST TEMP[1], CONST[0].xxxx, CONST[0].yyyy
        ADD OUT[0].xy, TEMP[0].yyyy, CONST[0].wwww\nADD OUT[0].zw, TEMP[1].yyyy, CONST[0].wwww";
    check(shader, &commands.replace("0.36", "0.6"), ALL);
}

const COMPUTE: &str = "COMP\nPROPERTY CS_FIXED_BLOCK_WIDTH 4\nPROPERTY CS_FIXED_BLOCK_HEIGHT 1
    PROPERTY CS_FIXED_BLOCK_DEPTH 1\nDCL SV[0], THREAD_ID\nDCL BUFFER[0]\nDCL ADDR[0]";

#[test]
fn counters_count_and_floats_add_atomically() {
    let shader = format!(
        "{COMPUTE}\nDCL HWATOMIC[2][0]\nDCL HWATOMIC[2][1..2], ARRAY(1)\nDCL TEMP[0]
        DCL IMAGE[0], 1D, PIPE_FORMAT_R32_FLOAT, WR\nIMM[0] UINT32 {{0, 1, 4, 0x3fc00000}}
        AND ADDR[0].x, SV[0].xxxx, IMM[0].yyyy
        ATOMUADD TEMP[0].x, HWATOMIC[2][ADDR[0].x+1](1), IMM[0].zzzz, SV[0].xxxx
        LOAD TEMP[0].x, HWATOMIC[2][0], IMM[0].xxxx\nSTORE BUFFER[0].x, IMM[0].xxxx, TEMP[0].xxxx
        ATOMFADD TEMP[0].x, BUFFER[0], IMM[0].zzzz, IMM[0].wwww
        ATOMFADD TEMP[0].x, IMAGE[0], IMM[0].xxxx, IMM[0].wwww, 1D"
    );
    let commands = "ssbo 1:2 subdata uvec3 0 7 10 20\nssbo 0 subdata vec2 0 0 0.25
        image 0 1d r32f 1\nimage 0 data float 1\ncompute 1 1 1\nprobe ssbo uvec3 1:2 0 == 7 12 24
        probe ssbo uint 0 0 == 7\nprobe ssbo float 0 4 == 6.25\nprobe image float 0 0 == 7";
    check(&shader, commands, WITH_MEMORY);
}

#[test]
fn an_index_with_no_array_reaches_every_temporary() {
    let shader = format!(
        "{COMPUTE}\nDCL TEMP[0]\nDCL TEMP[1..2], ARRAY(1)\nDCL TEMP[3..4]\nIMM[0] UINT32 {{5, 6, 7, 4}}
        MOV TEMP[0].x, IMM[0].xxxx\nMOV TEMP[1].x, IMM[0].yyyy\nMOV TEMP[2].x, IMM[0].zzzz
        MOV TEMP[3].x, IMM[0].wwww\nUARL ADDR[0].x, SV[0].xxxx\nUMUL TEMP[4].x, SV[0].xxxx, IMM[0].wwww
        STORE BUFFER[0].x, TEMP[4].xxxx, TEMP[ADDR[0].x].xxxx"
    );
    check(&shader, "ssbo 0 16\ncompute 1 1 1\nprobe ssbo uvec4 0 0 == 5 6 7 4", WITH_MEMORY);
}
