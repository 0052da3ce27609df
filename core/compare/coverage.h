#pragma once

#include "core/compare/twins.h"

// Equal outputs vouch only for the changes that they would have shown. A label hides the scores
// behind it, a selection what it did not select, and an empty list everything.

namespace fixpoint {

class Coverage {
public:
    /// The pairing must outlive it. Rounding that no output shows does no harm, so where only that
    /// has changed, fewer nodes count as hiding it.
    Coverage(const Pairing& pairing, bool isOnlyRounding);

    const Twins& twins() const { return twins_; }
    ValuePair pairOf(ValueId own) const { return {own, twins_.of.at(own)}; }

    /// The fewest inner twins which, with the outputs, would show every change.
    std::vector<ValueId> probes() const;
    /// The ends of the regions that differ in more than rounding, where there are only a few.
    std::vector<ValueId> fewChanges() const;
    /// What nodes read in place of each other, where that may not show in their results.
    std::vector<ValuePair> hiddenRewirings() const;
    /// The twins that the outputs depend on, and whose errors would not reach one of `confirmed`.
    /// They are in topological order.
    std::vector<ValueId> unshown(const ValueSet& confirmed) const;

private:
    /// Walks up the graph. `onUnshown` says whether a twin is to count as shown from now on.
    void sweep(ValueSet shown, const std::function<bool(ValueId)>& onUnshown) const;
    /// Whether the result of a Concat is only moved on its way to an output.
    bool joinsOutput(NodeId id) const;
    bool hides(NodeId node, ValueId input) const;
    bool onlyRounds(const ValuePair& pair) const;
    void findGates();

    const Pairing& pairing_;
    const TypedGraph& types_;
    bool isOnlyRounding_;
    Twins twins_;
    /// Floats that were made of masks or bools, and so may be 0 in every trial.
    ValueSet gates_;
};

} // namespace fixpoint
