# A project that `.ci/run build_systems` copies elsewhere and builds, with CONSOLE set to switch or wiiu.
cmake_minimum_required(VERSION 3.13)
project(Shaders NONE)

find_package(Warpsmith REQUIRED)
warpsmith_add_shaders(shaders ${CONSOLE} CONSOLE ${CONSOLE} OUTPUT_DIRECTORY "${PROJECT_SOURCE_DIR}/romfs"
  DEFINITIONS "LEVEL=(1.0 / 2.0)" INCLUDE_DIRECTORIES "common files")

warpsmith_add_shader_program(single switch/plain_vsh.glsl vert)
