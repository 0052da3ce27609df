find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# Neither nanobind's warnings nor its units are ours.
set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
set(CMAKE_UNITY_BUILD OFF)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN fixpoint)
fixpoint_add_sources(_core .)
get_target_property(warnings_are_errors fixpoint_core COMPILE_WARNING_AS_ERROR)
set_target_properties(_core PROPERTIES UNITY_BUILD ON COMPILE_WARNING_AS_ERROR ${warnings_are_errors})
target_compile_definitions(_core PRIVATE FIXPOINT_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE Fixpoint::core)
target_link_options(_core PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
add_dependencies(_core fixpoint-runner)

# The package as a wheel lays it out, for PYTHONPATH=build/python.
set(package ${PROJECT_BINARY_DIR}/python/fixpoint)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/fixpoint fixpoint/*.py*)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/fixpoint/${file} ${package}/${file} SYMBOLIC)
endforeach()

install(TARGETS _core COMPONENT python LIBRARY DESTINATION . EXCLUDE_FROM_ALL)
# The module's libraries must not meet those of onnx, ONNX Runtime or PyTorch in one process.
install(CODE "execute_process(COMMAND \"${Python_EXECUTABLE}\"
                \"${PROJECT_SOURCE_DIR}/packaging/isolate_module.py\"
                \"\${CMAKE_INSTALL_PREFIX}/$<TARGET_FILE_NAME:_core>\" COMMAND_ERROR_IS_FATAL ANY)"
        COMPONENT python EXCLUDE_FROM_ALL)
