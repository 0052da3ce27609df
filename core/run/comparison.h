#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/run/runner.h"

// Giving two models the same inputs, and holding their results against each other.

namespace fixpoint {

struct Deviation {
    /// The greatest difference of two elements. It is infinite where just one of them is NaN.
    long double error = 0;
    /// The greatest finite magnitude that was expected.
    long double largest = 0;
};

/// Nothing for other shapes, and for texts that differ.
std::optional<Deviation> deviationOf(const Tensor& actual, const Tensor& expected);

/// "float32[2] against float32[3]", or "by up to 0.3, where the largest element is 1.2". Nothing
/// where floats differ by at most this share of the largest one, and all else not at all.
std::optional<std::string> differenceOf(const Tensor& actual, const Tensor& expected,
                                        double tolerance);

bool isAllNaN(const Tensor& tensor);

bool computesInNarrowFloats(const TypedGraph& types);
/// The share of the largest element that rounding may cost in this model.
double toleranceFor(const TypedGraph& types);

/// The numbers that another model has for the open axes of this one's inputs.
Bindings sizesFixedBy(const Model& other, const ModelIndex& index);

/// The same inputs for another model, which may call them otherwise, want another element type, or
/// take as an input what this one stores.
NamedTensors inputsFor(const Model& other, const ModelIndex& index, const NamedTensors& inputs);

/// Among the results of the other model, the one with an output's name, or else with its position.
/// Null where there is none.
const Tensor* partnerOfOutput(const Model& model, std::size_t position, const Model& other,
                              const NamedTensors& results);

} // namespace fixpoint
