# The steps that run the compiler on other processors, under QEMU.

# Each back end's feature, and a chip to try it with.
BACK_ENDS=(nvidia:sm53 terascale:r700)
# The most flash that an image with one front end and one back end may take.
SPIRV_FLASH_KIB=400
GLSL_FLASH_KIB=600

# The C example, with std on the host, and without it on the Switch's and the Wii U's processors.
step_c_library() {
    local out=target/c-example triple processor
    local example=(-std=c11 -Wall -Wextra -Werror -Icore/capi/include core/capi/examples/compile.c)
    local quickly=(--config profile.dev.package.warpsmith.opt-level=0)
    from_debian qemu-user gcc-{aarch64,powerpc}-linux-gnu libc6-dev-{arm64,powerpc}-cross
    mkdir -p "$out"
    g++ -fsyntax-only -Wall -Werror -include core/capi/include/warpsmith.h -x c++ /dev/null
    cargo build --locked -p warpsmith-capi "${quickly[@]}"
    gcc "${example[@]}" target/debug/libwarpsmith_capi.a -lm -o "$out/host"
    example_results "$out/host" >"$out/host.txt"
    grep -c '^Warpsmith .* registers$' "$out/host.txt"
    for triple in aarch64-unknown-none powerpc-unknown-linux-gnu; do
        processor=${triple%%-*}
        cross "$triple" rustc --locked -p warpsmith-capi --crate-type staticlib \
            --no-default-features --features glsl,nvidia,terascale --config 'profile.dev.panic = "abort"' \
            "${quickly[@]}"
        "$processor-linux-gnu-gcc" -static "${example[@]}" "target/$triple/debug/libwarpsmith_capi.a" \
            -Wl,--gc-sections,--defsym=rust_eh_personality=0 -o "$out/$processor"
        example_results "qemu-${processor/powerpc/ppc}" "$out/$processor" | diff "$out/host.txt" -
    done
}

# What the example prints and writes for every fourth corpus shader, as SPIR-V and as GLSL. It may
# refuse some, with status 1.
example_results() {
    local output=target/c-example/output shaders=("$SHARED"/corpus/*/*.spv) index back_end input
    for ((index = 0; index < ${#shaders[@]}; index += 4)); do
        for back_end in "${BACK_ENDS[@]}"; do
            for input in "${shaders[index]}" "${shaders[index]%.spv}"; do
                rm -f "$output".* && : >"$output"
                "$@" "${back_end#*:}" "$input" "$output" 2>&1 || [[ $? -eq 1 ]]
                cat "$output"* | sha256sum
            done
        done
    done
    "$@" gm20b "${shaders[0]}" "$output" dksh
    sha256sum <"$output"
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
