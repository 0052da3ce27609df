# Warnings, the compiler cache and the helper that every target of the project uses.

add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local>
                    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

# The Python module links the core too. Every target has these, so that all share its precompiled header.
add_compile_options(-fPIC -fvisibility=hidden)

set(CMAKE_UNITY_BUILD ON)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE} depend_mode=true max_size=20G compression_level=-4
      sloppiness=pch_defines,time_macros,include_file_mtime,include_file_ctime)
endif()

# What every target precompiles. The project's own are those that seldom change.
set(FIXPOINT_COMMON_HEADERS <algorithm> <array> <cmath> <deque> <expected> <filesystem>
    <functional> <map> <memory> <numeric> <optional> <ranges> <set> <span> <stop_token> <string>
    <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h> <fmt/ranges.h>
    <spdlog/spdlog.h> <core/edit/draft.h> <core/ir/type_text.h> <core/ops/rule_context.h>
    <core/script/history.h> <core/support/refuse.h>)

# Adds every source file below the given folders to a target. In a unity build the files of one
# folder are one unit, so they share the work on templates, and their private names must differ.
function(fixpoint_add_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
    target_sources(${target} PRIVATE ${sources})
    foreach(source IN LISTS sources)
      cmake_path(GET source PARENT_PATH parent)
      cmake_path(RELATIVE_PATH parent BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${parent} unit)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
    endforeach()
  endforeach()
endfunction()

# Lets a program use a library's precompiled headers, in the builds that have any.
function(fixpoint_reuse_headers program library)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${program} REUSE_FROM ${library})
  endif()
endfunction()
