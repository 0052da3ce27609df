# A few test programs, since each costs a link. Each file *_test.cpp holds one Qt Test class, which
# CTest runs as a test of its own.

find_package(absl CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX CONFIG REQUIRED)

# What takes time is in the libraries under test, so optimising the tests would not pay.
add_compile_options(-O0)

add_library(test_support STATIC)
fixpoint_add_sources(test_support support)
target_link_libraries(test_support PUBLIC Fixpoint::core Qt6::Test PRIVATE absl::strings)
target_precompile_headers(test_support PRIVATE ${FIXPOINT_COMMON_HEADERS} <QTest>)
add_dependencies(test_support fixpoint-runner)

file(GLOB python_packages ${CMAKE_PREFIX_PATH}/lib/python3.*/site-packages)
find_path(ONNX_NODE_TESTS test_abs PATHS ${python_packages} PATH_SUFFIXES onnx/backend/test/data/node
          DOC "The operator tests of ONNX's Python package" REQUIRED)
target_compile_definitions(test_support PRIVATE FIXPOINT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           PUBLIC FIXPOINT_ONNX_NODE_TESTS="${ONNX_NODE_TESTS}")

# What clang-tidy needs before it can read the sources.
add_custom_target(generated_sources)

function(add_test_program name)
  add_executable(${name})
  fixpoint_add_sources(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
  target_link_libraries(${name} PRIVATE test_support)
  target_precompile_headers(${name} PRIVATE ${FIXPOINT_COMMON_HEADERS} <QTest>)
  add_dependencies(generated_sources ${name}_autogen)
  get_target_property(suites ${name} SOURCES)
  list(FILTER suites INCLUDE REGEX "_test\\.cpp$")
  foreach(suite IN LISTS suites)
    cmake_path(GET suite STEM stem)
    add_test(NAME ${stem} COMMAND ${name} ${stem})
    set_tests_properties(${stem} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 900)
  endforeach()
endfunction()

add_test_program(core_tests core)
target_link_libraries(core_tests PRIVATE ${miniz_LIBRARY})

# What users bring to a run: a library of custom operators, and a runtime of their own.
fixpoint_find_runtime(oldest_runtime oldest)
target_compile_definitions(core_tests PRIVATE FIXPOINT_OLDEST_RUNTIME="${oldest_runtime}")
foreach(library custom_operators own_runtime)
  add_library(${library} MODULE runtime/${library}.cpp)
  target_include_directories(${library} SYSTEM PRIVATE ${CMAKE_PREFIX_PATH}/include)
  target_compile_definitions(${library} PRIVATE FIXPOINT_REAL_RUNTIME="${bundled_runtime}")
  target_compile_definitions(core_tests PRIVATE FIXPOINT_${library}="$<TARGET_FILE:${library}>")
  add_dependencies(core_tests ${library})
endforeach()

add_test(NAME install_test
         COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DDEPENDENCIES=${CMAKE_PREFIX_PATH}
                 -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/install -DCOMPILER=${CMAKE_CXX_COMPILER}
                 "-DFLAGS=${CMAKE_CXX_FLAGS}"
                 -DMODEL=${PROJECT_SOURCE_DIR}/resources/examples/broken_attention.onnxtxt
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/install/check.cmake)
# Also built here, so that the warnings and clang-tidy reach it.
add_executable(output_types install/output_types.cpp)
target_link_libraries(output_types PRIVATE Fixpoint::core)
# What the manual lets a program call must keep compiling.
add_executable(released_interface install/released_interface.cpp)
target_link_libraries(released_interface PRIVATE Fixpoint::core)
add_test(NAME released_interface_test COMMAND released_interface
         ${PROJECT_SOURCE_DIR}/resources/examples/broken_attention.onnxtxt)
add_subdirectory(fuzz)

if(FIXPOINT_BUILD_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME python_test COMMAND Python::Interpreter -B -m pytest -p no:cacheprovider
                                    ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(python_test PROPERTIES TIMEOUT 900
                       ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;QT_QPA_PLATFORM=offscreen")
endif()

add_executable(fixpoint-growth)
fixpoint_add_sources(fixpoint-growth growth)
target_link_libraries(fixpoint-growth PRIVATE test_support absl::strings)

if(FIXPOINT_BUILD_WINDOW)
  add_test_program(window_tests window app)
  target_link_libraries(window_tests PRIVATE fixpoint_widgets)
  add_dependencies(window_tests fixpoint fixpoint-cli)

  add_executable(fixpoint-bench)
  fixpoint_add_sources(fixpoint-bench bench)
  target_link_libraries(fixpoint-bench PRIVATE test_support fixpoint_widgets fixpoint_allocator
                        ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
endif()
