#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct Paste {
    static constexpr EditInfo info{
        .name = "paste",
        .purpose = "Adds the nodes of another model. Its inputs connect to values of the same "
                   "name. If one of those is an output, its own outputs become outputs too.",
        .example = "--model 'y = Relu (x)'",
        .isWholeModel = false};

    Model fragment;
    GraphId graph = Model::mainGraph;

    Parameters parameters()
    {
        return {needs("model", &fragment, "A model, a graph or only nodes"),
                takes("graph", &graph, "The body or function to add them to")};
    }
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

} // namespace fixpoint
