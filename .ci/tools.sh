# Installs what the checks need, under $TOOLS where that is possible. A tool that cannot be had
# fails the run.

# from_conda NAME PACKAGE...
from_conda() {
    local prefix=$TOOLS/$1
    shift
    if [[ ! -e $prefix/complete ]]; then
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
        touch "$prefix/complete"
    fi
    PATH=$prefix/bin:$PATH
}

# from_debian PACKAGE...
from_debian() {
    dpkg --status "$@" &>/dev/null && return
    local as_root=()
    [[ $EUID -eq 0 ]] || as_root=(sudo)
    # The steps that run beside each other may both get here.
    mkdir -p "$TOOLS"
    flock "$TOOLS/apt.lock" "${as_root[@]}" apt-get update -qq
    flock "$TOOLS/apt.lock" "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
}

need_shader_tools() {
    # Version 13 no longer reads Maxwell.
    [[ $(nvdisasm --version 2>&1) == *"release 12."* ]] || from_conda nvdisasm cuda-nvdisasm=12.1
    command -v spirv-opt >/dev/null || from_conda spirv-tools spirv-tools
    command -v glslangValidator >/dev/null || from_conda glslang glslang
}

# Version 12 no longer builds for Kepler, and conda-forge has no earlier one.
need_ptxas() {
    local prefix=$TOOLS/ptxas
    if [[ ! -e $prefix/complete ]]; then
        rm -rf "$prefix"
        python3 -m pip install --quiet --no-deps --target "$prefix" nvidia-cuda-nvcc-cu11==11.8.89
        chmod +x "$prefix/nvidia/cuda_nvcc/bin/ptxas"
        touch "$prefix/complete"
    fi
    PATH=$prefix/nvidia/cuda_nvcc/bin:$PATH
}

# Only Debian's unstable suite has a version that compiles every stage. It is unpacked with its own C
# library, which comes to 4 MB, and the system stays as it is.
need_vkd3d() {
    local prefix=$TOOLS/vkd3d mirror package
    local libraries=$prefix/root/usr/lib/x86_64-linux-gnu
    if [[ ! -e $prefix/complete ]]; then
        rm -rf "$prefix"
        mkdir -p "$prefix"/{bin,lists/partial,archives/partial,none}
        # shellcheck disable=SC2016 # The field is apt's.
        mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -v security | sed -n 1p)
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$prefix/sources.list"
        touch "$prefix/status"
        local apt=(apt-get -qq -o "Dir::Etc::SourceList=$prefix/sources.list" -o "Dir::Etc::SourceParts=$prefix/none"
            -o "Dir::State::Lists=$prefix/lists" -o "Dir::State::Status=$prefix/status" -o "Dir::Cache=$prefix"
            -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none)
        "${apt[@]}" update
        "${apt[@]}" install --yes --download-only --no-install-recommends vkd3d-compiler >/dev/null
        for package in "$prefix"/archives/*.deb; do dpkg --extract "$package" "$prefix/root"; done
        rm -rf "$prefix"/{lists,archives,*.bin}
        printf '#!/bin/sh\nexec "%s/ld-linux-x86-64.so.2" --library-path "%s" "%s" "$@"\n' \
            "$libraries" "$libraries" "$prefix/root/usr/bin/vkd3d-compiler" >"$prefix/bin/vkd3d-compiler"
        chmod +x "$prefix/bin/vkd3d-compiler"
        touch "$prefix/complete"
    fi
    PATH=$prefix/bin:$PATH
}

need_case_tools() {
    need_shader_tools
    command -v jq >/dev/null || from_debian jq
    command -v cc >/dev/null || from_debian gcc libc6-dev
    command -v python3 >/dev/null || from_debian python3
}

need_script_linters() {
    from_conda linters shellcheck=0.11 ruff=0.16 mypy=2.3
}

need_cargo_fuzz() {
    PATH=$PATH:$TOOLS/cargo-fuzz/bin
    command -v cargo-fuzz >/dev/null ||
        cargo install --quiet --locked --debug --root "$TOOLS/cargo-fuzz" cargo-fuzz@0.13.2
}

# need_sysroot TARGET RUSTC-FLAG...
# Builds `core` alone for a target, which needs no rustup and leaves out `alloc`.
need_sysroot() {
    local target=$1 version
    shift
    version=$(rustc --version | cut -d ' ' -f 2)
    SYSROOT=$TOOLS/sysroot-$version$(tr -d ' \n' <<<"$*")
    local libraries=$SYSROOT/lib/rustlib/$target/lib crate=$TOOLS/empty-crate
    [[ -d $libraries ]] && return
    from_conda "rust-src-$version" "rust-src=$version"
    rm -rf "$crate"
    mkdir -p "$crate/src" "$libraries.partial"
    printf '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n' >"$crate/Cargo.toml"
    echo '#![no_std]' >"$crate/src/lib.rs"
    RUSTC_BOOTSTRAP=1 \
        RUSTFLAGS="$* -Cembed-bitcode=yes --remap-path-prefix=$TOOLS/rust-src-$version/lib/rustlib/src/rust/=" \
        __CARGO_TESTS_ONLY_SRC_ROOT=$TOOLS/rust-src-$version/lib/rustlib/src/rust/library \
        cargo build --quiet --release --manifest-path "$crate/Cargo.toml" --target "$target" \
        --target-dir "$crate/target" -Zbuild-std=core -Zbuild-std-features=compiler-builtins-mem
    cp "$crate/target/$target"/release/deps/lib{core,compiler_builtins}-*.{rlib,rmeta} "$libraries.partial"
    mv "$libraries.partial" "$libraries"
}

# cross TARGET CARGO-COMMAND ARGUMENT...
# Panics name their source files, so paths are cut short: flash must not depend on where the checkout is.
cross() {
    local target=$1 command=$2 flags=() list
    shift 2
    # PowerPC stands for the Wii U, with the flags that docs/embedding.md gives.
    [[ $target != powerpc-* ]] || flags=(-Crelocation-model=static -Ctarget-cpu=750 -Cpanic=abort)
    mkdir -p "$TOOLS"
    { flock 9; need_sysroot "$target" "${flags[@]}"; } 9>"$TOOLS/sysroot.lock"
    list=$(printf "'%s', " "${flags[@]}" --sysroot "$SYSROOT" "--remap-path-prefix=$PWD/=")
    cargo "$command" --target "$target" --config "target.$target.rustflags = [$list]" "$@"
}
