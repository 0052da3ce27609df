#pragma once

#include "core/infer/problem.h"
#include "core/ir/model.h"
#include "core/ops/registry.h"
#include "core/support/hash.h"

namespace fixpoint {

/// What a node's operator name refers to.
struct Callee {
    const Operator* op = nullptr;
    const Function* function = nullptr;
    /// What is wrong with using it, as a clause; empty where nothing is.
    std::string complaint;
    Severity severity = Severity::Error;
};

/// Resolves the operator names of a graph, each once.
class CalleeLookup {
public:
    CalleeLookup(const Model& model, std::span<const OpsetImport> opsets,
                 const Registry& operators);

    const Callee& find(const Node& node);

private:
    Callee resolve(const Node& node) const;
    Callee withoutImport(const Node& node, std::string_view domain) const;

    const Model& model_;
    std::span<const OpsetImport> opsets_;
    const Registry& operators_;
    TextMap<Callee> known_;
};

/// The operator of a node under its graph's opsets; null for a function or an unknown operator.
const Operator* operatorOf(const Model& model, const Node& node,
                           const Registry& operators = builtInOperators());
const Function* functionOf(const Model& model, const Node& node);

/// "Reshape 'to_rows'", or "Reshape with output 'y'" where the node has no name.
std::string describeNode(const Model& model, NodeId node);

} // namespace fixpoint
