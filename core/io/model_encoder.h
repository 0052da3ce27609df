#pragma once

#include "core/io/tensor_codec.h"
#include "core/ir/model.h"

namespace fixpoint {

/// Protobuf reads no larger message.
inline constexpr std::uint64_t largestProtobuf = INT32_MAX;

/// Encodes a ModelProto. Throws a Refusal where a tensor's data is missing.
WireWriter encodeModel(const Model& model, TensorWriter& tensors);

/// The whole model in memory, with its weights inside.
Result<std::string> modelBytes(const Model& model, TensorWriter tensors = {});

} // namespace fixpoint
