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

class LayerRanker final : public Derived<Result<LayerRanking>> {
public:
    using Derived::Derived;

    void start();

private:
    void follow() override { clear(); }
};

class FailureReducer final : public Derived<Result<std::string>> {
public:
    using Derived::Derived;

    /// An empty command stands for ONNX Runtime. A difference is one from what Verify compares
    /// with.
    void start(const std::vector<std::string>& command, bool followsDifference,
               const QString& path);

private:
    /// It writes a file of its own, whatever becomes of the document meanwhile.
    void follow() override {}
    void arrived(const Result<std::string>& summary) override;
};

} // namespace fixpoint
