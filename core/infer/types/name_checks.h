#pragma once

#include "core/infer/problem.h"
#include "core/ir/model_index.h"

namespace fixpoint {

/// Finds the names that ONNX forbids to repeat: those of two nodes of one graph, and that of a
/// node's output in a body, where a graph around it has defined the name before.
///
/// It keeps a hash of each name, since reading all names again would take longer than an edit.
class NameCheck {
public:
    explicit NameCheck(const ModelIndex& index);
    /// The same, sooner, from the check of another snapshot.
    NameCheck(const ModelIndex& index, const NameCheck& earlier, const ModelIndex& earlierIndex);

    /// Each has a node, but no scope yet.
    std::span<const Problem> problems() const { return problems_; }

private:
    void findRepeatedNodeNames(const ModelIndex& index);
    void findShadowedValues(const ModelIndex& index);

    /// By id; 0 for an empty name.
    std::vector<std::uint32_t> nodeHashes_;
    /// The same. Empty until a model has bodies.
    std::vector<std::uint32_t> valueHashes_;
    std::vector<Problem> problems_;
};

} // namespace fixpoint
