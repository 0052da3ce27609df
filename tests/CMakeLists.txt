# A few test programs, since each costs a link. Each file *_test.cpp holds one Qt Test class, which
# CTest runs as a test of its own.

add_library(test_support STATIC)
fixpoint_add_sources(test_support support)
target_link_libraries(test_support PUBLIC Fixpoint::core Qt6::Test)
add_dependencies(test_support fixpoint-runner)

file(GLOB python_packages ${CMAKE_PREFIX_PATH}/lib/python3.*/site-packages)
find_path(ONNX_NODE_TESTS test_abs PATHS ${python_packages} PATH_SUFFIXES onnx/backend/test/data/node
          DOC "The operator tests of ONNX's Python package" REQUIRED)
target_compile_definitions(test_support PUBLIC FIXPOINT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           FIXPOINT_ONNX_NODE_TESTS="${ONNX_NODE_TESTS}")

function(add_test_program name folder)
  add_executable(${name})
  fixpoint_add_sources(${name} ${folder})
  set_target_properties(${name} PROPERTIES AUTOMOC ON)
  target_link_libraries(${name} PRIVATE test_support ${ARGN})
  file(GLOB_RECURSE suites CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  foreach(suite IN LISTS suites)
    cmake_path(GET suite STEM stem)
    add_test(NAME ${stem} COMMAND ${name} ${stem})
    set_tests_properties(${stem} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen)
  endforeach()
endfunction()

add_test_program(core_tests core)
target_precompile_headers(core_tests PRIVATE ${FIXPOINT_STANDARD_HEADERS} <QTest>)
