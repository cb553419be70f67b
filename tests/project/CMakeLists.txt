# A project that `.ci/run build_systems` copies elsewhere and builds, with CONSOLE set to switch or wiiu.
cmake_minimum_required(VERSION 3.13)
project(Shaders NONE)

find_package(Warpsmith REQUIRED)

if(CONSOLE STREQUAL "wiiu")
  # What devkitPro's `dkp_add_asset_target` makes, and what its `wut_create_wuhb` depends on.
  add_custom_target(content COMMENT "The content is up to date")
  set_target_properties(content PROPERTIES DKP_ASSET_FOLDER "${PROJECT_SOURCE_DIR}/romfs" DKP_ASSET_FILES "")
  set(PLACE ASSETS content DESTINATION shaders)
  set(PACKED content $<TARGET_PROPERTY:content,DKP_ASSET_FILES>)
else()
  set(PLACE OUTPUT_DIRECTORY "${PROJECT_SOURCE_DIR}/romfs/shaders")
  set(PACKED shaders $<TARGET_PROPERTY:shaders,DKP_FILE>)
endif()
warpsmith_add_shaders(shaders ${CONSOLE} CONSOLE ${CONSOLE} ${PLACE}
  DEFINITIONS "LEVEL=(1.0 / 2.0)" INCLUDE_DIRECTORIES "common files")

set(PACKAGE "${PROJECT_SOURCE_DIR}/package")
add_custom_command(OUTPUT "${PACKAGE}" COMMAND "${CMAKE_COMMAND}" -E touch "${PACKAGE}" DEPENDS ${PACKED}
  COMMENT "Packing" VERBATIM)
add_custom_target(packed ALL DEPENDS "${PACKAGE}" COMMENT "The package is up to date")

warpsmith_add_shader_program(single switch/plain_vsh.glsl vert)
