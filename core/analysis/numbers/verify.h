#pragma once

#include "core/analysis/numbers/drift.h"
#include "core/edit/edit.h"
#include "core/infer/options.h"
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
    /// In place of a model: what some of the values should be, under any names.
    NamedTensors arrays;
    RunSettings settings;
    /// For the other side. Without another model, this one is compared with itself.
    std::optional<RunSettings> otherSettings;
    /// Each step but the first takes its cache or state from the outputs of the one before.
    int steps = 1;
    /// Whether to check that it also loads with ONNX Runtime's default options.
    bool loadsByDefault = true;
};

/// A value as a run computed it; in a body or a function, the last time.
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
    /// The first that makes a narrow float infinite, and the values that are close to that.
    NodeId firstOverflow;
    std::vector<ValueId> nearOverflow;
    /// Why ONNX Runtime does not load it with its default options.
    std::optional<std::string> loadFailure;
    std::shared_ptr<const KeptRun> run;
    /// Null unless another model has run.
    std::shared_ptr<const KeptRun> otherRun;
    Drift drift;
    double tolerance = 0;
    bool hasOtherModel = false;
    /// Whether any output could be held against the other model's.
    bool wasCompared = false;
    std::vector<ValueDifference> differingOutputs;
    /// The first value that differs from its partner.
    std::optional<ValueDifference> firstDifference;
    /// What could not be compared.
    std::vector<std::string> notes;

    std::size_t disagreements() const;
    /// Every value has its inferred type and, with another model, outputs were compared and none
    /// differs. A NaN or an overflow alone is no failure, since random inputs can cause one in a
    /// sound model.
    bool passed() const;
};

/// Runs a model, and holds the real types against the inferred ones.
Result<Verification> verify(const Model& model, const VerifyOptions& options,
                            const Context& context);

/// The outcome in a few sentences.
std::vector<std::string> summaryOf(const Model& model, const Verification& verification);

/// The run node by node. It breaks where a NaN or an infinity first shows, and where a node adds
/// more error than `bound`.
std::vector<Rewrite> stepsOf(const Verification& verification, double bound);

} // namespace fixpoint
