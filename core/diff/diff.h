#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

struct Difference {
    enum class What {
        Added,
        Removed,
        Operator,
        Attribute,
        Input,
        Weight,
        Name,
        Type,
        Model,
        Quantised
    };

    What what = What::Model;
    /// A sentence.
    std::string text;
    /// In the second model; neither is there for what was removed.
    NodeId node;
    ValueId value;
    /// For what was removed: a node of the second model near its place.
    NodeId neighbour;
    /// Of the node, also of one that was removed.
    std::string opType;
};

std::string_view toString(Difference::What what);

/// What turns the first model into the second. Nodes are matched by name or, where names differ,
/// by their operator and what they read. Changed types come last.
std::vector<Difference> diff(const TypedGraph& before, const TypedGraph& after);

} // namespace fixpoint
