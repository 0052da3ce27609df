#pragma once

#include "core/compare/judge.h"
#include "core/ir/model_index.h"

// Which ports of two models belong together.

namespace fixpoint {

/// Values of the main graphs.
struct ValuePair {
    ValueId own;
    ValueId other;
};

struct PairedPorts {
    /// At least one of each pair is an input.
    std::vector<ValuePair> inputs;
    /// At least one of each pair is an output.
    std::vector<ValuePair> outputs;
    /// The outputs that only one model has, unless they may come and go.
    std::vector<OutputVerdict> strays;
    /// Whether the own model computes what nothing is compared with.
    bool hasNewParts = false;
    /// Whether it reads an input for which the other has nothing.
    bool hasOwnInputs = false;
    /// Whether it takes batches anew, so that it gives a list where the other gives one number.
    bool gainsBatch = false;
};

/// By the map, then by name, and then by position where both have as many.
PairedPorts pairPorts(const ModelIndex& own, const ModelIndex& other, const PortMap& map);

/// No id where the main graph defines no value of that name.
ValueId mainValueNamed(const ModelIndex& index, std::string_view name);

/// False only where the ranks, or two numbers, differ.
bool couldBeOneShape(const Type& a, const Type& b);

/// The same numbers, for an input of another element type.
Tensor convertedInput(const Tensor& tensor, DType dtype);

} // namespace fixpoint
