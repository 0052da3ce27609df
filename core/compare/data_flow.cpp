#include "core/compare/data_flow.h"

#include "core/compare/measure.h"
#include "core/infer/types/callee.h"

namespace fixpoint {
namespace {

double toleranceOfType(const Type& type)
{
    return toleranceOf(type.isContainer() ? type.heldType().dtype : type.dtype);
}

/// Of all values in the bodies of a node, or in the function that it calls.
double toleranceInside(const TypedGraph& types, SiteId site)
{
    double tolerance = 0;
    std::vector<ScopeId> pending = types.scopesInside(site);
    while (!pending.empty()) {
        const ScopeId scope = pending.back();
        pending.pop_back();
        pending.append_range(types.scope(scope).children);
        for (const ValueId value : types.index().graph(types.scope(scope).graph).values)
            tolerance = std::max(tolerance, toleranceOfType(types.type(types.slot(scope, value))));
    }
    return tolerance;
}

} // namespace

std::vector<ValueId> requiredInputsOf(const ModelIndex& index)
{
    std::vector<ValueId> inputs;
    for (const Declaration& input : *index.model().main().inputs) {
        if (!index.initializerOf(input.value))
            inputs.push_back(input.value);
    }
    return inputs;
}

ValueSet dependantsOf(const TypedGraph& types, std::span<const ValueId> sources)
{
    const Model& model = types.model();
    ValueSet found;
    std::unordered_set<NodeId> reached;
    std::vector pending(std::from_range, sources);
    const auto reach = [&](NodeId id) {
        for (; id && reached.insert(id).second;
             id = types.index().graph(model.nodes[id].graph).owner) {
            const Node& node = model.nodes[id];
            pending.append_range(node.outputs);
            std::vector<GraphId> inner = node.bodies();
            if (const Function* function = functionOf(model, node))
                inner.push_back(function->body);
            for (const GraphId graph : inner) {
                for (const Declaration& formal : *model.graphs[graph].inputs)
                    pending.push_back(formal.value);
            }
        }
    };
    while (!pending.empty()) {
        const ValueId value = pending.back();
        pending.pop_back();
        if (!value || !found.insert(value).second)
            continue;
        for (const Use& use : types.index().uses(value)) {
            const Node& reader = model.nodes[use.node];
            const Traits& traits =
                builtInOperators().ownTraitsOf(canonicalDomain(reader.domain), reader.opType);
            if (traits.data != DataRole::Unread)
                reach(use.node);
        }
    }
    return found;
}

std::unordered_map<ValueId, double> tolerancesOf(const TypedGraph& types,
                                                 const std::function<bool(ValueId)>& isExact)
{
    const ModelIndex& index = types.index();
    std::unordered_map<ValueId, double> tolerances;
    for (const ValueId value : index.graph(Model::mainGraph).values)
        tolerances[value] = isExact(value) ? 0 : toleranceOfType(types.type(value));
    for (const NodeId node : index.graph(Model::mainGraph).order) {
        if (traitsAt(types, node).data == DataRole::Unread)
            continue;
        double above = toleranceInside(types, types.site(mainScope, node));
        for (const ValueId input : index.reads(node))
            above = std::max(above, tolerances[input]);
        for (const ValueId output : index.ports().outputs(node)) {
            if (output && !isExact(output))
                tolerances[output] = std::max(tolerances[output], above);
        }
    }
    return tolerances;
}

bool comesFromActivation(const TypedGraph& types, ValueId value)
{
    for (std::size_t step = 0; value && step < types.siteCount(); ++step) {
        const NodeId producer = types.index().definition(value).producer;
        const Operator* op = producer ? types.at(types.site(mainScope, producer)).op : nullptr;
        if (!op || (op->traits.data != DataRole::Moved && op->kinds.placement != Placement::Cast))
            return op && op->purpose == Purpose::Activation;
        value = types.model().nodes[producer].input(0);
    }
    return false;
}

const Traits& traitsAt(const TypedGraph& types, NodeId node)
{
    return traitsOf(types.at(types.site(mainScope, node)).op);
}

} // namespace fixpoint
