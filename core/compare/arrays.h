#pragma once

#include "core/compare/judge.h"

namespace fixpoint {

/// The judge's way without another model: one run, held against `options.arrays` if there are any.
/// Throws a Refusal where there can be no inputs.
Judgement judgeByArrays(const Model& model, const VerifyOptions& options, const Context& context);

/// The array with a value's name, which an .npz file keeps without a leading slash; or null.
const Tensor* arrayNamed(const NamedTensors& arrays, std::string_view name);

} // namespace fixpoint
