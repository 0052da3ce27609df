#include "core/edit/changes.h"
#include "core/edit/declare.h"
#include "core/edit/graph_copy.h"
#include "core/infer/types/callee.h"
#include "core/io/model_decoder.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <algorithm>

namespace fixpoint {
namespace {

constexpr std::size_t mostInlinedNodes = 2'000'000;

/// Replaces a node by the contents of a graph, whose outputs become the node's.
void spliceIn(Draft& draft, GraphCopy& copy, NodeId replaced, GraphId body)
{
    const ModelIndex& index = draft.before();
    const Node& node = index.model().nodes[replaced];
    const std::vector<Declaration>& results = *index.model().graphs[body].outputs;
    if (node.outputs.size() > results.size())
        refuse("{} has more outputs than its body", describeNode(index.model(), replaced));
    std::vector<std::size_t> passedOn;
    for (std::size_t output = 0; output < node.outputs.size(); ++output) {
        const ValueId result = results[output].value;
        if (!node.outputs[output])
            continue;
        if (index.definition(result).producer && index.model().values[result].graph == body &&
            !copy.isMapped(result))
            copy.map(result, node.outputs[output]);
        else
            passedOn.push_back(output);
    }
    copy.contents(body, node.graph);
    for (const std::size_t output : passedOn) {
        if (const ValueId result = copy.value(results[output].value, node.graph))
            draft.addOperation(node.graph, "Identity", {result}, {}, node.outputs[output]);
    }
    draft.removeNode(replaced);
}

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
    spliceIn(draft, copy, call, function.body);
    if (draft.model().nodes.size() > mostInlinedNodes)
        refuse("The functions unfold to more than {} nodes, which is the limit", mostInlinedNodes);
}

/// One level of calls. False where there are none.
bool inlineCalls(Draft& draft)
{
    const Model& model = draft.before().model();
    bool found = false;
    for (const GraphId graph : draft.before().graphs()) {
        if (model.functionAround(graph))
            continue;
        for (const NodeId node : *model.graphs[graph].nodes) {
            if (const Function* function = functionOf(model, model.nodes[node])) {
                inlineCall(draft, node, *function);
                found = true;
            }
        }
    }
    return found;
}

} // namespace

void change(Draft& draft, const InlineBranch& edit)
{
    const Model& model = draft.before().model();
    const Node& node = model.nodes[edit.node];
    const Attribute* branch = node.attribute(edit.condition ? "then_branch" : "else_branch");
    if (!node.is("If") || !branch || !branch->graph())
        refuse("{} is not an If with that branch", describeNode(model, edit.node));
    for (const GraphId body : node.bodies())
        draft.releaseNames(body);
    GraphCopy copy(model, draft);
    copy.keepValuesOutside(branch->graph());
    spliceIn(draft, copy, edit.node, branch->graph());
    for (const ValueId input : draft.before().reads(edit.node))
        draft.dropIfUnused(input);
}

void change(Draft& draft, const InlineFunctions& /*edit*/)
{
    const TypedGraph types = typesOf(draft.before());
    if (const auto limit = std::ranges::find(types.problems(), ProblemKind::Limit, &Problem::kind);
        limit != types.problems().end())
        refuse("{}", limit->message);
    Edited state{draft.model()};
    bool found = true;
    for (int depth = 0; found; ++depth) {
        if (depth > maxGraphNesting)
            refuse("A function calls itself, or calls are nested more than {} deep",
                   maxGraphNesting);
        runPass(state, draft.stop(), [&](Draft& pass) { found = inlineCalls(pass); });
    }
    std::set<std::string> domains;
    for (const Function& function : *std::exchange(state.model.functions, {}))
        domains.insert(function.domain);
    const ModelIndex index(state.model);
    domains.erase("");
    for (const GraphId graph : index.graphs()) {
        for (const NodeId node : index.graph(graph).order)
            domains.erase(state.model.nodes[node].domain);
    }
    std::erase_if(state.model.header.edit().opsets,
                  [&](const OpsetImport& opset) { return domains.contains(opset.domain); });
    draft.replaceWith(std::move(state));
}

} // namespace fixpoint
