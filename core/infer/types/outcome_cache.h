#pragma once

#include "core/ops/evaluate.h"
#include "core/support/hash.h"

#include <deque>
#include <unordered_set>

namespace fixpoint {

/// An outcome whose output types are interned.
struct NodeResult {
    Outcome outcome;
    std::vector<const Type*> outputs;
};

/// Remembers what rules gave for each operator, attributes and input types.
///
/// Layers repeat, and an edit changes few of them, so most nodes of most runs are found here.
/// Since a result depends on nothing but its key, a warm cache gives just what a fresh one does.
/// One thread adds to it; any may read what it has handed out, which never moves.
class OutcomeCache {
public:
    /// Equal types get the same address.
    const Type* intern(Type type);
    /// Takes over an outcome that is of no use to other nodes.
    const NodeResult* keep(Outcome outcome);
    /// For a node without bodies, whose input types are interned.
    const NodeResult* evaluate(const Operator& op, const NodeView& node, RuleHost& host);

    std::size_t size() const { return types_.size() + results_.size(); }
    /// How often a rule had to run.
    std::size_t evaluations() const { return evaluations_; }

private:
    struct TypeHash {
        std::size_t operator()(const Type& type) const { return type.hash(); }
    };

    bool buildKey(const Operator& op, const NodeView& node, bool imitatesOnnx);

    std::unordered_set<Type, TypeHash> types_;
    std::deque<NodeResult> results_;
    TextMap<const NodeResult*> byKey_;
    std::string key_;
    std::size_t evaluations_ = 0;
};

} // namespace fixpoint
