#pragma once

#include "core/analysis/numbers/origin.h"
#include "core/compare/judge.h"
#include "core/edit/edit.h"
#include "core/tensor/tensor_statistics.h"

namespace fixpoint {

/// A value as a run computed it; in a body or a function, the last time.
struct ObservedValue {
    ValueId value;
    Type real;
    Type inferred;
    bool agrees = true;
    std::optional<Statistics> statistics;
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
    /// With a reference.
    std::optional<Judgement> judgement;
    /// Where the outputs differ, and the place is found. It may lie in a body.
    std::optional<TestedOrigin> origin;
    /// Against arrays: the module of the first that differs.
    std::string module;
    /// An output in which the user's own inputs give a NaN.
    std::optional<std::string> outputWithNaN;
    /// What could not be compared.
    std::vector<std::string> notes;

    NodeId originNode() const { return origin ? origin->node : NodeId{}; }
    std::size_t disagreements() const;
    /// The error of an inner value that counts as rounding.
    double tolerance() const;
    /// Whether something is wrong, rather than unknown. A NaN or an overflow is not, where random
    /// inputs may have caused it in a sound model.
    bool hasFailed() const;
    /// The same, whatever the verdict.
    bool hasFailedAlone() const;
    /// It has not failed and, with a reference, the verdict is same.
    bool passed() const;
};

/// Runs a model, and holds the real types against the inferred ones. With a reference it asks the
/// judge, and keeps the values of the trial that the verdict rests on.
Result<Verification> verify(const Model& model, const VerifyOptions& given, const Context& context);

/// The outcome in a few sentences.
std::vector<std::string> summaryOf(const Model& model, const Verification& verification);

} // namespace fixpoint
