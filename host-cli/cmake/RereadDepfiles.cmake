# A script that runs in the build folder after a shader is compiled.
#
# Makefile generators only ever add to a target's record of its depfiles, so a deleted include would stay there and
# force every build. Any target that depends on a shader may have a copy of its rule, so all the records go, and CMake
# makes them again from the depfiles.
file(GLOB RECORDS CMakeFiles/*.dir/compiler_depend.internal)
if(RECORDS)
  file(REMOVE ${RECORDS})
endif()
