#include "core/transform/inline_functions.h"

#include "core/edit/graph_copy.h"
#include "core/infer/types/callee.h"
#include "core/io/model_decoder.h"
#include "core/support/refuse.h"

#include <algorithm>

namespace fixpoint {
namespace {

constexpr std::size_t mostInlinedNodes = 2'000'000;

void adoptOpsets(Draft& draft, const Function& function)
{
    for (const OpsetImport& opset : function.opsets) {
        if (!opsetVersion(draft.model().header->opsets, opset.domain))
            draft.model().header.edit().opsets.push_back(opset);
    }
}

void inlineCall(Draft& draft, NodeId call, const Function& function)
{
    const Model& model = draft.before().model();
    const Node& node = model.nodes[call];
    adoptOpsets(draft, function);
    GraphCopy copy(model, draft, model.nameOf(call) + "/");
    copy.resolveReferences(node.attributes, function.defaults);
    for (std::size_t input = 0; const Declaration& formal : *model.graphs[function.body].inputs)
        copy.map(formal.value, node.input(input++));
    copy.splice(function.body, call);
    if (draft.model().nodes.size() > mostInlinedNodes)
        refuse("The functions unfold to more than {} nodes, which is the limit", mostInlinedNodes);
}

/// One level of calls. False where there are none.
bool inlineCalls(Draft& draft)
{
    const Model& model = draft.before().model();
    const FunctionLookup functions(model);
    bool found = false;
    for (const GraphId graph : draft.before().graphs()) {
        if (model.functionAround(graph))
            continue;
        for (const NodeId node : *model.graphs[graph].nodes) {
            if (const Function* function = functions.find(model.nodes[node])) {
                inlineCall(draft, node, *function);
                found = true;
            }
        }
    }
    return found;
}

} // namespace

FIXPOINT_EDIT(InlineFunctions)

void InlineFunctions::apply(Draft& draft)
{
    const TypedGraph& types = draft.types();
    if (const auto limit = std::ranges::find(types.problems(), ProblemKind::Limit, &Problem::kind);
        limit != types.problems().end())
        refuse("{}", limit->message);
    for (int depth = 0; inlineCalls(draft); ++depth) {
        if (depth >= maxGraphNesting)
            refuse("A function calls itself, or calls are nested more than {} deep",
                   maxGraphNesting);
        draft.settle();
    }
    std::set<std::string> domains;
    for (const Function& function : *std::exchange(draft.model().functions, {}))
        domains.insert(function.domain);
    draft.settle();
    domains.erase("");
    for (const GraphId graph : draft.before().graphs()) {
        for (const NodeId node : draft.before().graph(graph).order)
            domains.erase(draft.model().nodes[node].domain);
    }
    std::erase_if(draft.model().header.edit().opsets,
                  [&](const OpsetImport& opset) { return domains.contains(opset.domain); });
    draft.settle();
}

} // namespace fixpoint
