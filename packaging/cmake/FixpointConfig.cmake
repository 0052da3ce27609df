# What the static library links. Its one header needs only the standard library.
include(CMakeFindDependencyMacro)
find_dependency(Protobuf CONFIG)
find_dependency(ONNX CONFIG)
find_dependency(fmt CONFIG)
find_dependency(spdlog CONFIG)
find_dependency(nlohmann_json CONFIG)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/FixpointTargets.cmake)
