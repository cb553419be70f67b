# What `find_package(Warpsmith)` reads: functions that compile shaders for the Switch and the Wii U.
#
# The compiler is WARPSMITH_EXECUTABLE, or else the `host-cli` on the path. Each target names its files in the
# property DKP_FILE. devkitPro's `dkp_install_assets` and `dkp_add_embedded_binary_library` read one file from there, so
# they take a single shader's target, and a folder's has the option ASSETS.

# Makefile generators read depfiles from this version on.
if(CMAKE_VERSION VERSION_LESS 3.20)
  set(Warpsmith_FOUND FALSE)
  set(Warpsmith_NOT_FOUND_MESSAGE "Warpsmith needs CMake 3.20")
  return()
endif()

# It runs on the host, so a console's root is no place to look.
find_program(WARPSMITH_EXECUTABLE host-cli NO_CMAKE_FIND_ROOT_PATH DOC "The Warpsmith shader compiler")
if(NOT WARPSMITH_EXECUTABLE)
  set(Warpsmith_FOUND FALSE)
  set(Warpsmith_NOT_FOUND_MESSAGE "host-cli is not on the path; set WARPSMITH_EXECUTABLE")
  return()
endif()

# A function keeps the policies of its definition, whatever version the project asks for.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.31)

# Adds the command that makes `output` from a list of sources. Further arguments go to the compiler.
function(_warpsmith_command target output sources)
  cmake_path(GET output FILENAME name)
  cmake_path(GET output PARENT_PATH folder)
  set(depfiles "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.depfiles")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}" "${depfiles}"
    COMMAND "${WARPSMITH_EXECUTABLE}" compile ${sources} ${ARGN} -o "${output}" --depfile "${depfiles}/${name}.d"
    COMMAND "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/RereadDepfiles.cmake"
    DEPENDS ${sources} "${WARPSMITH_EXECUTABLE}"
    DEPFILE "${depfiles}/${name}.d"
    COMMENT "Compiling shader ${name}"
    VERBATIM)
endfunction()

# The compiler's arguments for the options that both public functions have. Paths are absolute, as a depfile's must be.
function(_warpsmith_arguments result)
  set(arguments ${arg_OPTIONS})
  foreach(definition IN LISTS arg_DEFINITIONS)
    list(APPEND arguments -D "${definition}")
  endforeach()
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND arguments -I "${folder}")
  endforeach()
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Warpsmith: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  set(${result} ${arguments} PARENT_SCOPE)
endfunction()

# deko3d's examples end a name in its stage, and take any other .glsl file for a compute shader.
function(_warpsmith_switch_stage result source)
  set(endings vsh tcsh tesh gsh fsh)
  set(stages vert tesc tese geom frag)
  set(${result} comp PARENT_SCOPE)
  foreach(ending stage IN ZIP_LISTS endings stages)
    if(source MATCHES "(_${ending}\\.glsl|\\.${stage}(\\.glsl)?)$")
      set(${result} ${stage} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Compiles one shader for the Switch. It takes the arguments of devkitPro's `nx_add_shader_program`, and more:
#
#   warpsmith_add_shader_program(<target> <source> <stage> [OUTPUT <file>]
#     [DEFINITIONS <macro>...] [INCLUDE_DIRECTORIES <folder>...] [OPTIONS <argument>...])
function(warpsmith_add_shader_program target source stage)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "OUTPUT" "DEFINITIONS;INCLUDE_DIRECTORIES;OPTIONS")
  _warpsmith_arguments(arguments)
  set(output "${target}.dksh")
  if(DEFINED arg_OUTPUT)
    set(output "${arg_OUTPUT}")
  endif()
  cmake_path(ABSOLUTE_PATH output BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  _warpsmith_command(${target} "${output}" "${source}" -t gm20b -s ${stage} --emit dksh ${arguments})
  add_custom_target(${target} DEPENDS "${output}" COMMENT "Shader ${target} is up to date")
  set_target_properties(${target} PROPERTIES DKP_FILE "${output}")
endfunction()

# Compiles a folder of shaders as part of every build. Under devkitPro's toolchains the console is known.
# ASSETS names a target of `dkp_add_asset_target`: the results go in its folder, and whatever packs it depends on them.
#
#   warpsmith_add_shaders(<target> <folder> [CONSOLE switch|wiiu]
#     [OUTPUT_DIRECTORY <folder> | ASSETS <asset target> [DESTINATION <subfolder>]]
#     [DEFINITIONS <macro>...] [INCLUDE_DIRECTORIES <folder>...] [OPTIONS <argument>...])
function(warpsmith_add_shaders target folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "CONSOLE;OUTPUT_DIRECTORY;ASSETS;DESTINATION"
    "DEFINITIONS;INCLUDE_DIRECTORIES;OPTIONS")
  _warpsmith_arguments(arguments)
  if(arg_CONSOLE STREQUAL "switch" OR (NINTENDO_SWITCH AND NOT DEFINED arg_CONSOLE))
    set(console switch)
    set(patterns *.glsl *.vert *.tesc *.tese *.geom *.frag *.comp)
  elseif(arg_CONSOLE STREQUAL "wiiu" OR (NINTENDO_WIIU AND NOT DEFINED arg_CONSOLE))
    set(console wiiu)
    set(patterns *.vert *.vs *.geom *.gs *.frag *.fs *.ps)
  else()
    message(FATAL_ERROR "warpsmith_add_shaders: CONSOLE must be switch or wiiu")
  endif()
  _warpsmith_destination(destination ${target})
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  list(TRANSFORM patterns PREPEND "${folder}/")
  file(GLOB sources LIST_DIRECTORIES false CONFIGURE_DEPENDS ${patterns})
  if(NOT sources)
    message(FATAL_ERROR "warpsmith_add_shaders: no shaders in ${folder}")
  endif()
  cmake_language(CALL _warpsmith_${console}_commands outputs ${target} "${destination}" "${sources}" ${arguments})
  add_custom_target(${target} ALL DEPENDS ${outputs} COMMENT "Shaders of ${target} are up to date")
  set_target_properties(${target} PROPERTIES DKP_FILE "${outputs}")
  if(DEFINED arg_ASSETS)
    set_property(TARGET ${arg_ASSETS} APPEND PROPERTY DKP_ASSET_FILES ${outputs})
    add_dependencies(${arg_ASSETS} ${target})
  endif()
endfunction()

# The folder that the options of `warpsmith_add_shaders` choose for its results.
function(_warpsmith_destination result target)
  set(destination "${target}")
  if(DEFINED arg_ASSETS AND DEFINED arg_OUTPUT_DIRECTORY)
    message(FATAL_ERROR "warpsmith_add_shaders: give ASSETS or OUTPUT_DIRECTORY, not both")
  elseif(DEFINED arg_ASSETS)
    get_target_property(destination ${arg_ASSETS} DKP_ASSET_FOLDER)
    if(NOT destination)
      message(FATAL_ERROR "warpsmith_add_shaders: ${arg_ASSETS} is not a target of dkp_add_asset_target")
    endif()
    if(DEFINED arg_DESTINATION)
      string(APPEND destination "/${arg_DESTINATION}")
    endif()
  elseif(DEFINED arg_DESTINATION)
    message(FATAL_ERROR "warpsmith_add_shaders: DESTINATION needs ASSETS")
  elseif(DEFINED arg_OUTPUT_DIRECTORY)
    set(destination "${arg_OUTPUT_DIRECTORY}")
  endif()
  cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  set(${result} "${destination}" PARENT_SCOPE)
endfunction()

# Each shader is a module of its own.
function(_warpsmith_switch_commands result target destination sources)
  set(outputs "")
  foreach(source IN LISTS sources)
    cmake_path(GET source FILENAME name)
    string(REGEX REPLACE "\\.glsl$" "" name "${name}")
    cmake_path(APPEND destination "${name}.dksh" OUTPUT_VARIABLE output)
    _warpsmith_switch_stage(stage "${source}")
    _warpsmith_command(${target} "${output}" "${source}" -t gm20b -s ${stage} ${ARGN})
    list(APPEND outputs "${output}")
  endforeach()
  set(${result} ${outputs} PARENT_SCOPE)
endfunction()

# Stages that share a name share a file, and with it a mode for their uniforms.
function(_warpsmith_wiiu_commands result target destination sources)
  set(stems "")
  set(outputs "")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM LAST_ONLY stem)
    string(HEX "${stem}" key)
    list(APPEND stems "${stem}")
    list(APPEND _warpsmith_stages_${key} "${source}")
  endforeach()
  list(REMOVE_DUPLICATES stems)
  foreach(stem IN LISTS stems)
    string(HEX "${stem}" key)
    cmake_path(APPEND destination "${stem}.gsh" OUTPUT_VARIABLE output)
    _warpsmith_command(${target} "${output}" "${_warpsmith_stages_${key}}" -t latte ${ARGN})
    list(APPEND outputs "${output}")
  endforeach()
  set(${result} ${outputs} PARENT_SCOPE)
endfunction()

cmake_policy(POP)
