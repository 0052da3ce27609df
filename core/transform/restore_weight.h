#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

/// It names the weight and does not hold it, so that a script also fits the next export.
struct RestoreWeight {
    static constexpr EditInfo info{
        .name = "restore_weight",
        .purpose = "Gives a node, in place of a quantised weight, the float model's own.",
        .example = "--node fc --input 1 --file float.onnx --weight fc.weight",
        .sentence = "Give {node} its float weight",
        .isWholeModel = false};

    NodeId node;
    std::size_t input = 0;
    std::filesystem::path file;
    std::string weight;
    /// Of both weights when the edit was made. If only one has changed, they do not belong
    /// together.
    std::string quantisedChecksum;
    std::string floatChecksum;

    /// For a weight of a model that has a file.
    static RestoreWeight of(const ModelIndex& quantised, NodeId node, std::size_t input,
                            const ModelIndex& floats, ValueId weight);

    Parameters parameters();
    void apply(Draft& draft) const;
};

} // namespace fixpoint
