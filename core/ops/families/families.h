#pragma once

#include "core/ops/processor.h"

// Each group has a folder, with one file for each of its families.

namespace fixpoint {

/// Element-wise operators, shapes, indexing and reductions: all that carry contents.
std::vector<Family> tensorFamilies();
/// The layers of neural networks.
std::vector<Family> networkFamilies();
/// Sequences, optionals, strings and ai.onnx.ml.
std::vector<Family> containerFamilies();
/// What ONNX Runtime and TensorRT add to the standard.
std::vector<Family> vendorFamilies();

Family controlFlowFamily();

} // namespace fixpoint
