#pragma once

#include "core/ir/dtype.h"

#define ORT_API_MANUAL_INIT
#include <onnxruntime/core/session/onnxruntime_cxx_api.h>

#include <filesystem>

// Which library of ONNX Runtime is used, and what differs between its versions. The C++ header
// calls whatever its own version has, so each call must be tried with the oldest: runtimes_test.

namespace fixpoint::runner {

/// Version 1.19, the first whose wheel has the library.
inline constexpr std::uint32_t oldestApi = 19;

/// Comes before any other call of ONNX Runtime, and returns its version. An empty path takes the
/// one that is installed beside Fixpoint's wheel, or else the bundled one.
std::string useRuntime(const std::filesystem::path& library);
const std::string& runtimeVersion();
/// Whether it is version 1.`api` or later.
bool hasApi(std::uint32_t api);

DType fromRuntime(ONNXTensorElementDataType number);
ONNXTensorElementDataType toRuntime(DType dtype);
const char* dataOf(Ort::ConstValue tensor);

} // namespace fixpoint::runner
