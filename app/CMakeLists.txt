find_package(CLI11 CONFIG REQUIRED)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Otherwise CMake pads the path with an empty entry, which loads libraries from the working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# A sanitizer has to see every allocation itself.
add_library(fixpoint_allocator INTERFACE)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_package(mimalloc CONFIG REQUIRED)
  target_sources(fixpoint_allocator INTERFACE allocator.cpp)
  target_link_libraries(fixpoint_allocator INTERFACE mimalloc)
endif()

add_executable(fixpoint-cli)
fixpoint_add_sources(fixpoint-cli cli)
target_link_libraries(fixpoint-cli PRIVATE Fixpoint::core fixpoint_allocator CLI11::CLI11)
fixpoint_reuse_headers(fixpoint-cli fixpoint_core)
target_compile_definitions(fixpoint-cli PRIVATE FIXPOINT_VERSION="${PROJECT_VERSION}")

add_executable(fixpoint-runner)
fixpoint_add_sources(fixpoint-runner runner)
target_link_libraries(fixpoint-runner PRIVATE Fixpoint::core $<COMPILE_ONLY:onnxruntime::onnxruntime>)
fixpoint_reuse_headers(fixpoint-runner fixpoint_core)
add_dependencies(fixpoint-cli fixpoint-runner)

if(FIXPOINT_BUILD_WINDOW)
  add_executable(fixpoint window/main.cpp)
  target_link_libraries(fixpoint PRIVATE fixpoint_widgets fixpoint_allocator CLI11::CLI11)
  target_compile_options(fixpoint PRIVATE $<TARGET_PROPERTY:fixpoint_widgets,COMPILE_OPTIONS>)
  fixpoint_reuse_headers(fixpoint fixpoint_widgets)
  target_compile_definitions(fixpoint PRIVATE FIXPOINT_VERSION="${PROJECT_VERSION}")
  add_dependencies(fixpoint fixpoint-runner)
endif()

if(FIXPOINT_BUILD_PYTHON)
  add_subdirectory(python)
endif()
