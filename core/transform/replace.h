#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct Replace {
    static constexpr EditInfo info{
        .name = "replace",
        .title = "Replace a Pattern",
        .purpose =
            "Replaces every match of some nodes, in ONNX text, by others or by one operator. A "
            "name that is read and not defined stands for any value, and @name for any attribute.",
        .example = "--find 's = Sigmoid (x) y = Mul (x, s)' --with Relu",
        .sentence = "Replace a pattern"};

    std::string find;
    std::string with;
    std::string where;
    /// A glob for the name of a match's last node. With one, each node is replaced only once.
    std::string only;
    /// The names of such nodes to leave alone.
    std::vector<std::string> except;
    /// For the dialog.
    std::vector<std::string> matches;

    Parameters parameters();
    std::string suggest(const Situation& now);
    void apply(Draft& draft) const;
};

/// Edits that do elsewhere what led from one snapshot to the other: at every match or, with
/// `onlyLayers`, where a node's name differs from the example's only in its first number.
Result<std::vector<Edit>> repetitionsOf(const ModelIndex& before, const ModelIndex& after,
                                        bool onlyLayers);

} // namespace fixpoint
