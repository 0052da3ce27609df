#pragma once

#include "core/edit/transform.h"

namespace fixpoint {

struct Paste : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "paste",
        .purpose = "Adds the nodes of another model. Its inputs connect to values of the same "
                   "name. If one of those is an output, its own outputs become outputs too.",
        .example = "--model 'y = Relu (x)'",
        .isWholeModel = false};

    Model fragment;
    GraphId graph = Model::mainGraph;

    std::vector<Parameter> parameters()
    {
        return {
            {"model", "ONNX text: a model, a graph or only nodes", &fragment},
            {"graph", "The body or function to add them to", &graph, Parameter::Need::Optional}};
    }
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

} // namespace fixpoint
