# The step that builds tests/project outside the checkout, with the Make fragment and with the CMake package.

step_build_systems() {
    local elsewhere tool console
    from_debian cmake cmake-format make ninja-build
    from_conda checkmake checkmake=0.3
    # `find_package` dictates the names that it reads, and a fragment has no `all`, `clean` or `test`.
    cmake-lint --suppress-decorations --line-width 120 --public-var-pattern '(Warpsmith_)?[A-Z][0-9A-Z_]+' \
        -- host-cli/cmake/*.cmake tests/project/CMakeLists.txt
    checkmake --config <(printf '[minphony]\ndisabled = true\n') host-cli/make/*.mk tests/project/Makefile
    build_for_host
    elsewhere=$(mktemp -d)
    mkdir -p "$elsewhere/the tools/bin"
    cp -r host-cli/cmake host-cli/make "$elsewhere/the tools"
    cp target/debug/host-cli "$elsewhere/the tools/bin"
    for tool in make Ninja 'Unix Makefiles'; do
        for console in switch wiiu; do
            echo "-- $tool, $console"
            cp -r tests/project "$elsewhere/a project"
            (cd "$elsewhere/a project" && PATH="$elsewhere/the tools/bin:$PATH" try_project)
            rm -r "$elsewhere/a project"
        done
    done
    rm -r "$elsewhere"
}

# The functions below run in a copy of the project, for one `tool` and one `console`.
try_project() {
    local flags=(-D 'LEVEL=(1.0 / 2.0)' -I 'common files') header='common files/the tint.h' all tinted shader added
    local recipe=CMakeLists.txt
    [[ $tool != make ]] || recipe=Makefile
    if [[ $console == switch ]]; then
        all='count.dksh plain_vsh.dksh tinted_fsh.dksh white.frag.dksh'
        tinted=tinted_fsh.dksh shader=switch/tinted_fsh.glsl added=frag.dksh
    else
        all='tinted.gsh white.gsh' tinted=tinted.gsh shader=wiiu/tinted.ps added=gsh
    fi
    [[ $tool == make ]] || cmake -S . -B 'the build' -G "$tool" -Werror=dev --warn-uninitialized --log-level=ERROR \
        -DCONSOLE="$console" -DWarpsmith_DIR="$elsewhere/the tools/cmake" >/dev/null
    expect_to_build "$all"
    expect_to_build ''

    edit "$header" 's/0.25/0.125/'
    expect_to_build "$tinted"
    expect_to_build ''
    if [[ $console == switch ]]; then
        host-cli -s frag "$shader" "${flags[@]}" -o expected
    else
        host-cli -vs wiiu/tinted.vs -ps "$shader" "${flags[@]}" -o expected
    fi
    cmp expected "romfs/shaders/$tinted"

    edit "$recipe" 's/LEVEL=(1.0/LEVEL=(0.5/'
    expect_to_build "$all"
    cp "romfs/shaders/$tinted" expected

    edit "$shader" 's/= TINT/= TYPO/'
    expect_to_fail TYPO
    expect_to_fail TYPO
    cmp expected "romfs/shaders/$tinted"

    # The depfile still names the header.
    rm "$header"
    edit "$shader" '/#include/d; s/TYPO/vec4(0.0)/'
    expect_to_build "$tinted"

    # Make cannot spell a space in a list of names.
    local name='one more'
    [[ $tool != make ]] || name='more'
    cp "$console/white.frag" "$console/$name.frag"
    expect_to_build "$name.$added"

    if [[ $console == wiiu ]]; then
        cp wiiu/white.vert "wiiu/$name.vert"
        touch -t 200001010000 "wiiu/$name.vert"
        expect_to_build "$name.gsh"
        cmp romfs/shaders/{white,"$name"}.gsh
    fi

    if [[ $tool != make && $console == switch ]]; then
        build_project --target single >/dev/null
        cmp 'the build/single.dksh' romfs/shaders/plain_vsh.dksh
    fi
}

build_project() {
    if [[ $tool == make ]]; then
        make --warn-undefined-variables CONSOLE="$console" WARPSMITH_MK='../the\ tools/make/warpsmith.mk'
    else
        cmake --build 'the build' "$@"
    fi
}

# edit FILE SED-SCRIPT. File times are coarse, so this lets the clock move on first.
edit() {
    sleep 0.05
    sed -i "$2" "$1"
}

# expect_to_build NAMES: a build succeeds with no warning, writes just these results, and packs if there are any.
expect_to_build() {
    local said written packed
    touch mark
    sleep 0.05
    said=$(build_project 2>&1) || { echo "$said"; return 1; }
    written=$(find romfs/shaders -type f -newer mark -printf '%P\n' | LC_ALL=C sort | paste -sd ' ')
    [[ $written == "$1" && ${said,,} != *warning* ]] || { echo "$said"$'\n'"wrote '$written', not '$1'"; return 1; }
    packed=$(find package -newer mark)
    [[ $packed == "${1:+package}" ]] || { echo "$said"$'\n'"wrote '$written', but packed '$packed'"; return 1; }
}

# expect_to_fail PHRASE
expect_to_fail() {
    local said
    if said=$(build_project 2>&1) || [[ $said != *"$1"* ]]; then
        echo "$said"$'\n'"expected an error about $1"
        return 1
    fi
}
