#include "core/edit/graph_copy.h"

#include "core/infer/types/callee.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint {

GraphCopy::GraphCopy(const Model& source, Draft& draft, std::string prefix)
    : source_(source), draft_(draft), prefix_(std::move(prefix))
{
}

void GraphCopy::resolveReferences(std::span<const Attribute> given,
                                  std::span<const Attribute> defaults)
{
    arguments_.emplace(given.begin(), given.end());
    arguments_->append_range(defaults);
}

ValueId GraphCopy::value(ValueId source, GraphId target)
{
    if (!source)
        return {};
    if (const auto known = values_.find(source); known != values_.end())
        return known->second;
    const Value& original = source_.values[source];
    if (root_ && original.graph != root_ && isVisible(source_, source, root_))
        return source;
    // A value that a body captures belongs to the copy of its own graph.
    const auto owner = bodies_.find(original.graph);
    return values_[source] = draft_.addValue(owner == bodies_.end() ? target : owner->second,
                                             prefix_ + original.name);
}

std::optional<Attribute> GraphCopy::attribute(const Attribute& source, GraphId graph)
{
    Attribute copy = source;
    if (!source.reference.empty() && arguments_) {
        const Attribute* argument = findAttribute(*arguments_, source.reference);
        if (!argument)
            return std::nullopt;
        if (!argument->graphs().empty())
            refuse("The body {} is passed to a function, which cannot be inlined",
                   inQuotes(argument->name));
        return Attribute{source.name, argument->type, argument->value, argument->reference};
    }
    std::vector<GraphId> bodies;
    for (const GraphId original : source.graphs())
        bodies.push_back(body(original, graph));
    if (!bodies.empty())
        copy.value = source.graph() ? AttributeValue(bodies[0]) : bodies;
    return copy;
}

NodeId GraphCopy::node(NodeId source, GraphId target)
{
    const Node& original = source_.nodes[source];
    bodies_.try_emplace(original.graph, target);
    Node copy = original;
    copy.graph = target;
    copy.name = prefix_ + (original.name.empty() ? original.opType : original.name);
    for (auto* list : {&copy.inputs, &copy.outputs}) {
        for (ValueId& port : *list)
            port = value(port, target);
    }
    copy.attributes.clear();
    for (const Attribute& each : original.attributes) {
        if (auto copied = attribute(each, target))
            copy.attributes.push_back(std::move(*copied));
    }
    return draft_.addNode(std::move(copy));
}

void GraphCopy::contents(GraphId source, GraphId target)
{
    bodies_[source] = target;
    for (const Initializer& initializer : *source_.graphs[source].initializers) {
        // An input that is connected has no use for its default.
        if (!isMapped(initializer.value))
            draft_.defineConstant(value(initializer.value, target), *initializer.tensor);
    }
    for (const NodeId id : *source_.graphs[source].nodes) {
        if (!root_ || !draft_.isRemoved(id))
            node(id, target);
    }
}

void GraphCopy::splice(GraphId source, NodeId replaced)
{
    const Node caller = draft_.model().nodes[replaced];
    const std::vector<Declaration>& results = *source_.graphs[source].outputs;
    if (caller.outputs.size() > results.size())
        refuse("{} has more outputs than its body", describeNode(draft_.model(), replaced));
    std::unordered_set<ValueId> computed;
    for (const NodeId id : *source_.graphs[source].nodes) {
        if (!root_ || !draft_.isRemoved(id))
            computed.insert_range(source_.nodes[id].outputs);
    }
    std::vector<std::size_t> passedOn;
    for (std::size_t output = 0; output < caller.outputs.size(); ++output) {
        const ValueId result = results[output].value;
        if (!caller.outputs[output])
            continue;
        if (computed.contains(result) && !isMapped(result))
            map(result, caller.outputs[output]);
        else
            passedOn.push_back(output);
    }
    contents(source, caller.graph);
    for (const std::size_t output : passedOn) {
        if (const ValueId result = value(results[output].value, caller.graph))
            draft_.addOperation(caller.graph, "Identity", {result}, {}, caller.outputs[output]);
    }
    draft_.removeNode(replaced);
}

void GraphCopy::inlineBody(Draft& draft, NodeId owner, GraphId body)
{
    for (const GraphId each : draft.model().nodes[owner].bodies())
        draft.releaseNames(each);
    GraphCopy copy(draft.model(), draft);
    copy.root_ = body;
    copy.splice(body, owner);
}

GraphId GraphCopy::body(GraphId source, GraphId parent)
{
    const Graph& original = source_.graphs[source];
    const GraphId id = draft_.model().graphs.add(
        {.name = original.name, .parent = parent, .otherFields = original.otherFields});
    contents(source, id);
    for (const auto list : {&Graph::inputs, &Graph::outputs}) {
        for (Declaration declaration : *(original.*list)) {
            declaration.value = value(declaration.value, id);
            (draft_.graph(id).*list).edit().push_back(std::move(declaration));
        }
    }
    return id;
}

} // namespace fixpoint
