#pragma once

#include "core/compare/bench.h"

namespace fixpoint {

/// The bodies of two models that are not proven equal, and whether a trial has run each.
class Branches {
public:
    /// The pairing must outlive it.
    explicit Branches(const Pairing& pairing);

    /// Adds a value of each body, which a run has only where it came by there.
    void watch(Watched& watched) const;
    void noteReached(std::span<const Bout> bouts);

    /// Both models, with each If that has a branch still to be reached made to take it. Nothing
    /// where that would reach none.
    std::optional<Pairing> forced();
    /// A sentence on a body that data could lead to, and that no trial has reached.
    std::optional<std::string> firstUnreached() const;

private:
    struct Body {
        bool isOwn = true;
        GraphId graph;
        ValueId marker;
        bool isReached = false;
    };

    const Party& partyOf(const Body& body) const;
    bool isNext(const Body& body) const;
    /// The If of the other model; or no id.
    NodeId counterpartOf(const Body& body) const;

    const Pairing& pairing_;
    std::vector<Body> bodies_;
    /// The own If and the other's, and the condition that both are given.
    std::map<std::pair<NodeId, NodeId>, bool> conditions_;
};

} // namespace fixpoint
