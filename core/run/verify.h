#pragma once

#include "core/infer/options.h"
#include "core/run/runner.h"
#include "core/tensor/tensor_statistics.h"

namespace fixpoint {

struct VerifyOptions {
    Bindings bindings;
    /// Any other input is random.
    NamedTensors inputs;
    std::uint64_t seed = 0;
    /// A model whose results must be the same.
    std::optional<Model> against;
    /// Results may differ by this share of their largest element; nothing picks it by their type.
    std::optional<double> tolerance;
};

/// A value of the main graph, as a run computed it.
struct ObservedValue {
    ValueId value;
    Type real;
    Type inferred;
    bool agrees = true;
    std::optional<Statistics> statistics;
};

struct ValueDifference {
    std::string name;
    /// "float32[2] against float32[3]", or "by up to 0.3, where the largest element is 1.2".
    std::string how;
};

struct Verification {
    Bindings sizes;
    /// In topological order.
    std::vector<ObservedValue> values;
    /// The first node that makes a NaN out of none.
    NodeId firstNaN;
    bool hasOtherModel = false;
    /// Whether any output could be held against the other model's.
    bool wasCompared = false;
    std::vector<ValueDifference> differingOutputs;
    /// The first value of both models, by name, that differs.
    std::optional<ValueDifference> firstDifference;
    /// What could not be compared.
    std::vector<std::string> notes;

    std::size_t disagreements() const;
    /// Every value has its inferred type and, with another model, outputs were compared and none
    /// differs. A NaN alone is no failure, since random inputs can cause one in a sound model.
    bool passed() const;
};

/// Runs a model, and holds the real types against the inferred ones.
Result<Verification> verify(const Model& model, const VerifyOptions& options,
                            const Context& context);

/// The outcome in a few sentences.
std::vector<std::string> summaryOf(const Model& model, const Verification& verification);

} // namespace fixpoint
