#pragma once

#include "core/ir/tensor.h"

namespace onnx {
class ModelProto;
class TensorProto;
} // namespace onnx

namespace fixpoint {

/// Writes ONNX text for onnx's parser. onnx's own printer rounds floats, and leaves out most
/// element types and the defaults of functions. Throws a Refusal for what the syntax lacks.
std::string printedModel(const onnx::ModelProto& model);

/// A number as the parser reads it back.
std::string spelledFloat(float real);
std::string spelledDouble(double real);

/// External data is not read.
Tensor tensorOfProto(const onnx::TensorProto& proto);

} // namespace fixpoint
