#pragma once

#include "core/infer/analysis.h"
#include "core/transform/target/target.h"

namespace fixpoint {

struct FirstStep {
    /// As a lowering says it.
    std::string_view how;
    /// It takes the node's place.
    Model fragment;
    /// Of the whole chain: its steps, and the nodes that it ends in.
    double cost = 0;
};

/// A *chain* lowers a node, and then each new node that the target cannot run, until none is left.
/// Since each step costs something, taking first steps again and again comes to an end.
class ChainSearch {
public:
    explicit ChainSearch(Target target);

    /// Of the cheapest chain. Nothing where there is none, or where Casts around the node will do.
    std::optional<FirstStep> firstStep(const TypedGraph& types, const TargetGap& gap);

private:
    std::optional<FirstStep> cheapest(const TypedGraph& types, const TargetGap& gap, int stepsLeft);
    /// Infinite where no chain closes it.
    double costOfGap(const TypedGraph& types, const TargetGap& gap, int stepsLeft);
    double costOfFragment(const Model& fragment, int stepsLeft);

    Target target_;
    Inferencer inferencer_;
    /// By what a node's lowerings depend on.
    std::map<std::string, double> costs_;
};

} // namespace fixpoint
