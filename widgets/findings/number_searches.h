#pragma once

#include "core/analysis/numbers/quantised_layers.h"
#include "core/analysis/numbers/reduce.h"
#include "widgets/findings/finding.h"

// The searches that run a model many times, on the inputs that Verify has.

namespace fixpoint {

/// Ends in a preview of the conversion.
class Float16Finder final : public Derived<Result<Revision>> {
public:
    using Derived::Derived;

    void start(double tolerance);

private:
    void follow() override { clear(); }
    void arrived(const Result<Revision>& revision) override;
};

struct RankedLayers {
    /// The snapshot that the layers and their edits refer to.
    ModelIndex index;
    Result<LayerRanking> ranking;
    bool hadOwnInputs = false;
};

/// A ranking takes a run for each layer, so it outlasts edits.
class LayerRanker final : public Derived<RankedLayers> {
public:
    using Derived::Derived;

    void start();

private:
    void follow() override {}
};

struct ReducedModel {
    QString path;
    std::string summary;
};

class FailureReducer final : public Derived<Result<ReducedModel>> {
public:
    using Derived::Derived;

    /// An empty command stands for ONNX Runtime. A difference is one from what Verify compares
    /// with.
    void start(const std::vector<std::string>& command, bool followsDifference,
               const QString& path);

private:
    /// It writes a file of its own, whatever becomes of the document meanwhile.
    void follow() override {}
    void arrived(const Result<ReducedModel>& reduced) override;
};

} // namespace fixpoint
