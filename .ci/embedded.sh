# The steps that run the compiler on other processors, under QEMU.

# Each console's back end, and its chip.
BACK_ENDS=(maxwell:sm53 latte:latte)
# The C programs try the consoles' chips, since an adapter's build has no other.
CONSOLE_CHIPS=(sm53 latte)
# The most flash that an image with one front end and one console's back end may take.
SPIRV_FLASH_KIB=280
GLSL_FLASH_KIB=400

ADAPTERS=warpsmith-capi/libuam,warpsmith-capi/cafeglsl
C_OUT=target/c-programs

# The C library with its adapters, and host-cli. Naming a test gives every crate the features that it has under
# `cargo test`, so the core is not built again.
build_for_host() {
    cargo build --locked --quiet --lib --bins --test public_api --features "$ADAPTERS"
}

# The C programs, with std on the host, and without it on the Switch's and the Wii U's processors.
step_c_library() {
    local chip uam_arguments=() cafe_arguments=()
    local valgrind=(valgrind --quiet --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=all
        --suppressions=.ci/valgrind.supp)
    from_debian qemu-user gcc-{aarch64,powerpc}-linux-gnu libc6-dev-{arm64,powerpc}-cross valgrind cppcheck
    cppcheck --quiet --error-exitcode=1 --enable=warning,style,performance,portability --inline-suppr --std=c11 \
        -Icore/capi/include core/capi/examples core/capi/tests/c
    g++ -fsyntax-only -Wall -Wextra -Werror -x c++ /dev/null -Icore/capi/include \
        -include warpsmith.h -include libuam/libuam.h -include cafeglsl/CafeGLSLCompiler.h
    mkdir -p "$C_OUT"
    build_for_host
    write_adapters_expectations
    link_c_programs 'libuam cafeglsl' gcc target/debug/libwarpsmith_capi.a -lm
    for chip in "${CONSOLE_CHIPS[@]}"; do
        example_results "$chip" "$C_OUT/compile" >"$C_OUT/$chip.txt"
        grep -c '^Warpsmith .* registers$' "$C_OUT/$chip.txt"
    done
    run_released_examples
    "${valgrind[@]}" "$C_OUT/libuam" "${uam_arguments[@]}"
    "${valgrind[@]}" "$C_OUT/cafeglsl" "${cafe_arguments[@]}"
    try_switch_library
    try_wii_u_library
}

# It links as libnx does: at any address, with no relocation in code or in constants.
try_switch_library() {
    local triple=aarch64-nintendo-switch-freestanding
    for_console rustc "$triple" libuam --crate-type staticlib
    link_c_programs libuam aarch64-linux-gnu-gcc "target/$triple/debug/libwarpsmith_capi.a" -fPIE -static-pie -Wl,-z,text
    example_results sm53 qemu-aarch64 "$C_OUT/compile" | diff "$C_OUT/sm53.txt" -
    qemu-aarch64 "$C_OUT/libuam" "${uam_arguments[@]}"
}

# This is the only big-endian processor, so it runs both back ends.
try_wii_u_library() {
    local triple=powerpc-unknown-linux-gnu chip
    local library=target/$triple/debug/libwarpsmith_capi.a
    for_console check "$triple" cafeglsl
    for_console rustc "$triple" libuam,cafeglsl --crate-type staticlib
    check_rpx_relocations "$library"
    link_c_programs 'libuam cafeglsl' powerpc-linux-gnu-gcc "$library" -static
    for chip in "${CONSOLE_CHIPS[@]}"; do
        example_results "$chip" qemu-ppc "$C_OUT/compile" | diff "$C_OUT/$chip.txt" -
    done
    qemu-ppc "$C_OUT/libuam" "${uam_arguments[@]}"
    qemu-ppc "$C_OUT/cafeglsl" "${cafe_arguments[@]}"
}

# for_console CARGO-COMMAND TARGET FEATURES ARGUMENT...
for_console() {
    cross "$2" "$1" --locked -p warpsmith-capi --no-default-features --features "$3" "${@:4}" \
        --config 'profile.dev.panic = "abort"' --config profile.dev.package.warpsmith.opt-level=0
}

# wut links with --emit-relocs, and its elf2rpl refuses those of position-independent code. glibc has them too, so this
# links the library alone.
check_rpx_relocations() {
    local kinds
    powerpc-linux-gnu-ld --emit-relocs --whole-archive "$1" --entry=warpsmith_compile \
        --unresolved-symbols=ignore-all -o "$C_OUT/alone.elf"
    kinds=$(powerpc-linux-gnu-readelf --relocs --wide "$C_OUT/alone.elf" | grep -o 'R_PPC_\w*' | sort -u)
    if grep -vxE 'R_PPC_(NONE|ADDR32|ADDR16_(LO|HI|HA)|REL(14|24|32))' <<<"$kinds"; then
        echo 'an .rpx cannot have these relocations'
        return 1
    fi
}

# link_c_programs ADAPTERS COMPILER LIBRARY FLAG...: the example, and those adapters' tests.
link_c_programs() {
    local adapter
    link_c_program core/capi/examples/compile.c "$C_OUT/compile" "${@:2}"
    for adapter in $1; do
        link_c_program "core/capi/tests/c/$adapter.c" "$C_OUT/$adapter" "${@:2}" \
            -D_POSIX_C_SOURCE=200809L -Wl,--wrap=malloc
    done
}

# link_c_program SOURCE OUTPUT COMPILER LIBRARY FLAG...
link_c_program() {
    # The source is piped in, so that no older header beside it is found first.
    "$3" -std=c11 -Wall -Wextra -Werror -Icore/capi/include -Icore/capi/tests/c -x c - -x none \
        "${@:4}" -Wl,--gc-sections -o "$2" <"$1"
}

# Each release's example builds with today's header, and writes what host-cli does.
run_released_examples() {
    local source module=host-cli/tests/cli/modules/prefix_sum.comp.spv
    target/debug/host-cli compile "$module" -t gm20b -o "$C_OUT/expected.dksh"
    for source in tests/releases/*/compile.c; do
        link_c_program "$source" "$C_OUT/released" gcc target/debug/libwarpsmith_capi.a -lm
        "$C_OUT/released" gm20b "$module" "$C_OUT/released.dksh" dksh | grep -c ': slot [0-9]'
        cmp "$C_OUT/expected.dksh" "$C_OUT/released.dksh"
    done
}

# Has host-cli compile our own shaders and some homebrew's, and lists them as the adapters' tests take them.
write_adapters_expectations() {
    local own=core/capi/tests/shaders homebrew=$SHARED/glsl/programs shader file
    for shader in "$own"/{*.tesc,*.tese,*.geom,*.comp} "$homebrew"/{deko3d_examples,lovepotion}/*.{vert,frag}; do
        file=$C_OUT/${#uam_arguments[@]}.dksh
        target/debug/host-cli -s "${shader##*.}" "$shader" -o "$file"
        uam_arguments+=("$shader" "$file")
    done
    expect_of_cafe auto "$own/sprite.vert" - "$own/plain.frag"
    expect_of_cafe block "$own/sprite.vert" - "$own/plain.frag"
    expect_of_cafe auto "$own/sprite.vert" - "$own/sprite.frag"
    expect_of_cafe auto "$own/sprite.vert" "$own/sprite.geom" "$own/sprite.frag"
    expect_of_cafe register "$own/captured.vert" - -
    expect_of_cafe auto - - "$own/sprite.frag"
    for shader in "$homebrew"/{UntitledSandGame,WiiU-GX2-Shader-Examples}/*.vert; do
        expect_of_cafe auto "$shader" - "${shader%.vert}.frag"
    done
}

# expect_of_cafe MODE VERTEX GEOMETRY PIXEL, where `-` is no shader.
expect_of_cafe() {
    local file=$C_OUT/${#cafe_arguments[@]}.gsh shaders=() shader
    for shader in "${@:2}"; do
        [[ $shader == - ]] || shaders+=("$shader")
    done
    target/debug/host-cli compile "${shaders[@]}" -t latte --glsl opengl --uniform-mode "$1" -o "$file"
    cafe_arguments+=("$@" "$file")
}

# example_results CHIP COMMAND...
# What the example prints and writes for every twelfth corpus shader, as SPIR-V and as GLSL. It may
# refuse some, with status 1.
example_results() {
    local chip=$1 output=$C_OUT/output shaders=("$SHARED"/corpus/*/*.spv) index input
    shift
    for ((index = 0; index < ${#shaders[@]}; index += 12)); do
        for input in "${shaders[index]}" "${shaders[index]%.spv}"; do
            rm -f "$output".* && : >"$output"
            "$@" "$chip" "$input" "$output" 2>&1 || [[ $? -eq 1 ]]
            cat "$output"* | sha256sum
        done
    done
    if [[ $chip == sm53 ]]; then
        "$@" gm20b "${shaders[0]}" "$output" dksh
        sha256sum <"$output"
    fi
}

# The whole corpus on a Cortex-M4, in each language, within the budgets for stack and flash.
step_firmware() {
    local triple=thumbv7em-none-eabihf back_end
    local workspace=(--locked --manifest-path "$FIRMWARE" --target-dir target/firmware)
    local modules=("$SHARED"/corpus/*/*.spv)
    from_debian qemu-system-arm
    cargo clippy "${workspace[@]}" -p firmware-runner -- -D warnings
    cross "$triple" clippy "${workspace[@]}" -p firmware-image --all-features -- -D warnings
    for back_end in "${BACK_ENDS[@]}"; do
        run_image spirv "$SPIRV_FLASH_KIB" "${modules[@]}"
        run_image glsl "$GLSL_FLASH_KIB" "${modules[@]%.spv}"
    done
}

# run_image FRONT-END FLASH-KIB SHADER..., within `step_firmware`.
run_image() {
    DEFMT_LOG=trace cross "$triple" build "${workspace[@]}" -p firmware-image --release \
        --features "$1,${back_end%:*}"
    cargo run --quiet "${workspace[@]}" -p firmware-runner -- \
        "target/firmware/$triple/release/firmware-image" "$2" "${back_end#*:}" "${@:3}"
}
