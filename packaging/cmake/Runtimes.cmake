# The libraries of ONNX Runtime that packaging/environment.sh takes from its makers' wheels. The
# environment's own package gives only the headers.

find_package(onnxruntime CONFIG REQUIRED)

# Sets `variable` to the library for a role: bundled or oldest.
function(fixpoint_find_runtime variable role)
  find_path(FIXPOINT_RUNTIME_${role} ThirdPartyNotices.txt PATHS ${CMAKE_PREFIX_PATH}
            PATH_SUFFIXES opt/onnxruntime-${role}/onnxruntime NO_DEFAULT_PATH REQUIRED
            DOC "The folder of the Python package onnxruntime, in the ${role} version")
  file(GLOB library CONFIGURE_DEPENDS ${FIXPOINT_RUNTIME_${role}}/capi/libonnxruntime.so.*)
  set(${variable} ${library} PARENT_SCOPE)
endfunction()

# The runner looks for it at this place, in the build as in an installation.
fixpoint_find_runtime(bundled_runtime bundled)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/fixpoint)
file(CREATE_LINK ${bundled_runtime} ${PROJECT_BINARY_DIR}/lib/fixpoint/libonnxruntime.so SYMBOLIC)
# Likewise for the Python that has `tokenizers`. An installation takes the user's.
find_program(FIXPOINT_TOKENIZER_PYTHON python3 REQUIRED)
file(CREATE_LINK ${FIXPOINT_TOKENIZER_PYTHON} ${PROJECT_BINARY_DIR}/lib/fixpoint/python SYMBOLIC)
install(PROGRAMS ${bundled_runtime} DESTINATION lib/fixpoint RENAME libonnxruntime.so
        COMPONENT programs)
install(FILES ${FIXPOINT_RUNTIME_bundled}/LICENSE ${FIXPOINT_RUNTIME_bundled}/ThirdPartyNotices.txt
        DESTINATION share/licenses/onnxruntime COMPONENT programs)
