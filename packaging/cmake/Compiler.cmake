# Warnings, the compiler cache and the helper that every target of the project uses.

add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local>)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With a base directory, a fresh clone hits the cache of any other.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE} base_dir=${PROJECT_SOURCE_DIR} hash_dir=false
      depend_mode=true max_size=20G compression_level=-4
      sloppiness=pch_defines,time_macros,include_file_mtime,include_file_ctime)
endif()

set(FIXPOINT_STANDARD_HEADERS <algorithm> <array> <expected> <filesystem> <functional> <map>
    <memory> <optional> <ranges> <set> <span> <stop_token> <string> <unordered_map> <unordered_set>
    <variant> <vector> <fmt/format.h> <fmt/ranges.h>)

# Adds every source file below the given folders to a target.
function(fixpoint_add_sources target)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
    target_sources(${target} PRIVATE ${sources})
  endforeach()
endfunction()
