find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX 1.22 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_path(GRAPHVIZ_INCLUDE graphviz/gvc.h REQUIRED)
find_library(GRAPHVIZ_CGRAPH cgraph REQUIRED)
find_library(GRAPHVIZ_GVC gvc REQUIRED)
find_library(GRAPHVIZ_DOT gvplugin_dot_layout PATH_SUFFIXES graphviz REQUIRED)

foreach(library miniz png jpeg exif sndfile soxr)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  list(APPEND array_libraries ${${library}_LIBRARY})
endforeach()

add_library(fixpoint_core STATIC)
add_library(Fixpoint::core ALIAS fixpoint_core)
set_target_properties(fixpoint_core PROPERTIES EXPORT_NAME core)
fixpoint_add_sources(fixpoint_core .)
target_compile_features(fixpoint_core PUBLIC cxx_std_23)
target_include_directories(fixpoint_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(fixpoint_core SYSTEM PRIVATE ${GRAPHVIZ_INCLUDE})
target_link_libraries(fixpoint_core
  PUBLIC fmt::fmt spdlog::spdlog nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf utf8_range::utf8_validity
          $<BUILD_LOCAL_INTERFACE:Eigen3::Eigen> absl::strings absl::crc32c ${array_libraries}
          ${GRAPHVIZ_CGRAPH} ${GRAPHVIZ_GVC} ${GRAPHVIZ_DOT})
target_precompile_headers(fixpoint_core PRIVATE ${FIXPOINT_COMMON_HEADERS})
# onnx's headers cost more than a whole folder, so the folder is not built with them.
set(with_onnx transform/onnx_definition.cpp io/onnx_printer.cpp io/onnx_text.cpp
              io/protobuf_text.cpp ops/onnx_schemas.cpp)
set_source_files_properties(${with_onnx} PROPERTIES UNITY_GROUP with_onnx)
# Under ThreadSanitizer, protobuf's headers give each message a member that onnx's library lacks.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  file(CONFIGURE OUTPUT generated/plain_messages.h
       CONTENT "#include <absl/base/config.h>\n#undef ABSL_HAVE_THREAD_SANITIZER\n")
  set_source_files_properties(${with_onnx} PROPERTIES
    COMPILE_OPTIONS "-include;plain_messages.h" SKIP_PRECOMPILE_HEADERS ON)
endif()

# onnx can only register all its schemas at once. This list of them lets ops/onnx_schemas.cpp
# build just the ones that a model uses.
get_target_property(onnx_include ONNX::onnx INTERFACE_INCLUDE_DIRECTORIES)
set(schemas "")
foreach(header operator_sets.h operator_sets_ml.h operator_sets_preview.h)
  file(STRINGS ${onnx_include}/onnx/defs/${header} lines REGEX "^class ONNX_.*_CLASS_NAME")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^class ONNX_PREVIEW_[A-Z_]+\\(" "(OnnxPreview, " line "${line}")
    string(REGEX MATCH "\\(.*\\)" arguments "${line}")
    string(APPEND schemas "FIXPOINT_SCHEMA${arguments}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT generated/onnx_schema_list.inc CONTENT "${schemas}")

# The catalogue of edits, so that a new one needs no entry in any list.
file(GLOB_RECURSE edit_sources edit/*.cpp transform/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${edit_sources})
set(edits "")
foreach(source IN LISTS edit_sources)
  file(STRINGS ${source} lines REGEX "^FIXPOINT_EDIT\\(")
  foreach(line IN LISTS lines)
    string(REPLACE FIXPOINT_EDIT FIXPOINT_LISTED line "${line}")
    string(APPEND edits "${line}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT generated/edit_list.inc CONTENT "${edits}")

file(GLOB target_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/targets/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${target_files})
set(targets "")
foreach(file IN LISTS target_files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND targets "{\"${name}\", R\"target(${text})target\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/target_list.inc CONTENT "${targets}" @ONLY)

target_include_directories(fixpoint_core SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
