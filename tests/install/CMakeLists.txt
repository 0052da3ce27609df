# A user's project. It takes Fixpoint from an installation or, given FIXPOINT_GIT_URL, from git.
cmake_minimum_required(VERSION 3.28)
project(OutputTypes LANGUAGES CXX)

if(FIXPOINT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Fixpoint GIT_REPOSITORY ${FIXPOINT_GIT_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(Fixpoint)
else()
  find_package(Fixpoint REQUIRED)
endif()

add_executable(output_types output_types.cpp)
set_target_properties(output_types PROPERTIES CXX_SCAN_FOR_MODULES OFF)
target_link_libraries(output_types PRIVATE Fixpoint::core)
