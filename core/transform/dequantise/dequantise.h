#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct DequantiseNode {
    static constexpr EditInfo info =
        smallEdit("dequantise_node",
                  "Lets one quantised node compute in floats, and hand its result on without "
                  "rounding. Its weights keep their rounding.",
                  "--node head", "Take {node} back to float");

    NodeId node;

    Parameters parameters() { return {needs("node", &node, "The node")}; }
    void apply(Draft& draft) const;
};

struct RemoveQuantisation {
    static constexpr EditInfo info{
        .name = "remove_quantisation",
        .title = "Remove the Quantisation",
        .purpose = "Takes Quantize pairs, QLinear operators, dynamic quantisation and weights in "
                   "blocks back to float. Weights keep their rounding.",
        .sentence = "Remove the quantisation"};

    static void apply(Draft& draft);
};

/// Whether a QuantizeLinear reads the node's first output.
bool hasQuantisedResult(const ModelIndex& index, NodeId node);

} // namespace fixpoint
