#pragma once

#include "core/repair/cone.h"
#include "core/repair/examiner.h"

namespace fixpoint {

/// A node or a constant that may be the cause of a problem.
struct Suspect {
    std::string name;
    NodeId node;
    ValueId value;
    /// The values from it to the node that fails.
    std::vector<SlotId> path;
};

/// Gathers the suspects of a problem, the likeliest first.
class Suspects {
public:
    Suspects(const TypedGraph& types, const Problem& problem, const Cone& cone)
        : types_(types), problem_(problem), cone_(cone)
    {
    }

    /// Those of them that feed the failing node.
    void addEditedSince(const Model& earlier);
    void addConstants(std::span<const ValueId> constants);
    /// What the changes alter, and where the conflicting sizes or types were made.
    std::vector<Suspect> finish(std::span<const Examined> changes) &&;

private:
    void add(NodeId node, ValueId value);

    const TypedGraph& types_;
    const Problem& problem_;
    const Cone& cone_;
    std::vector<Suspect> suspects_;
};

} // namespace fixpoint
