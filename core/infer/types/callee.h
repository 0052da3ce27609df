#pragma once

#include "core/infer/problem.h"
#include "core/ir/model.h"
#include "core/ops/registry.h"
#include "core/support/hash.h"

#include <map>

namespace fixpoint {

/// What a node's operator name refers to.
struct Callee {
    const Operator* op = nullptr;
    const Function* function = nullptr;
    /// What is wrong with using it, as a clause; empty where nothing is.
    std::string complaint;
    Severity severity = Severity::Error;
};

/// Finds the functions of many nodes; for one, `functionOf` is sooner.
class FunctionLookup {
public:
    FunctionLookup() = default;
    explicit FunctionLookup(const Model& model);

    const Function* find(const Node& node) const;

private:
    /// By name, domain and overload.
    std::map<std::array<std::string_view, 3>, const Function*> functions_;
};

/// Resolves the operator names of a graph, each once.
class CalleeLookup {
public:
    CalleeLookup(const Model& model, std::span<const OpsetImport> opsets, const Registry& operators,
                 const FunctionLookup& functions);

    const Callee& find(const Node& node);

private:
    Callee resolve(const Node& node) const;
    Callee withoutImport(const Node& node, std::string_view domain) const;

    const Model& model_;
    std::span<const OpsetImport> opsets_;
    const Registry& operators_;
    const FunctionLookup& functions_;
    TextMap<Callee> known_;
};

/// The operator of a node under its graph's opsets; null for a function or an unknown operator.
const Operator* operatorOf(const Model& model, const Node& node,
                           const Registry& operators = builtInOperators());
const Function* functionOf(const Model& model, const Node& node);

/// Whether it is a Quantize or a Dequantize.
bool requantizes(const Node& node);

/// "Reshape 'to_rows'", or "Reshape with output 'y'" where the node has no name.
std::string describeNode(const Model& model, NodeId node);

} // namespace fixpoint
