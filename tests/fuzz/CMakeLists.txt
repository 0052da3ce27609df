# Only the preset `fuzz` can link it; the others compile it, so that it cannot rot.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fixpoint-fuzz fuzz.cpp)
  target_link_options(fixpoint-fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(fixpoint-fuzz OBJECT fuzz.cpp)
endif()
target_link_libraries(fixpoint-fuzz PRIVATE Fixpoint::core)
target_compile_definitions(fixpoint-fuzz PRIVATE FIXPOINT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
