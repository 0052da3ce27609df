#include "core/ir/model_index.h"

#include "core/ir/model_changes.h"
#include "core/ir/relinking.h"

#include <algorithm>

namespace fixpoint {
namespace {

bool areWiredAlike(const Model& a, const Model& b, std::span<const NodeId> edited)
{
    const auto sameNode = [&](NodeId id) {
        const Node& was = a.nodes[id];
        const Node& is = b.nodes[id];
        return was.inputs == is.inputs && was.outputs == is.outputs && was.graph == is.graph &&
               was.bodies() == is.bodies() &&
               NodePorts::Traits::of(was) == NodePorts::Traits::of(is);
    };
    const auto sameValue = [&](ValueId id) { return a.values[id].graph == b.values[id].graph; };
    const auto sameGraph = [&](GraphId id) {
        const Graph& was = a.graphs[id];
        const Graph& is = b.graphs[id];
        return *was.nodes == *is.nodes && was.parent == is.parent &&
               listSameValues(was.inputs, is.inputs) && listSameValues(was.outputs, is.outputs) &&
               listSameValues(was.initializers, is.initializers);
    };
    return a.nodes.size() == b.nodes.size() && a.values.size() == b.values.size() &&
           a.graphs.size() == b.graphs.size() && a.functions.sharesWith(b.functions) &&
           std::ranges::all_of(edited, sameNode) &&
           std::ranges::all_of(editedValues(a, b), sameValue) &&
           std::ranges::all_of(editedGraphs(a, b), sameGraph);
}

} // namespace

ModelIndex::ModelIndex(Model model)
    : model_(std::move(model)),
      links_(std::make_shared<const Links>(Links::of(model_, NodePorts(model_))))
{
}

ModelIndex::ModelIndex(Model model, const ModelIndex& earlier)
    : model_(std::move(model)), links_(earlier.links_)
{
    const std::vector<NodeId> edited = editedNodes(earlier.model_, model_);
    if (areWiredAlike(earlier.model_, model_, edited))
        return;
    std::optional<Links> mended = relinked(model_, earlier.model_, *earlier.links_, edited);
    links_ = std::make_shared<const Links>(
        mended ? std::move(*mended)
               : Links::of(model_, NodePorts(model_, earlier.ports(), edited)));
}

bool ModelIndex::contains(ValueId value) const
{
    return value.index < links_->definitions.size() &&
           (definition(value).exists() || definition(value).isOutput || !uses(value).empty());
}

const Tensor* ModelIndex::initializerOf(ValueId value) const
{
    const Definition& source = definition(value);
    if (!source.isInitializer())
        return nullptr;
    return &*(*model_.graphs[model_.values[value].graph].initializers)[source.initializer].tensor;
}

bool ModelIndex::isStoredConstant(ValueId value) const
{
    const Definition& source = definition(value);
    if (source.producer)
        return ports().traits(source.producer).isConstant;
    return source.isInitializer() && (!source.isInput() || model_.listsConstantsAsInputs());
}

NodeId ModelIndex::findNode(std::string_view name) const
{
    for (const GraphId id : graphs()) {
        for (const NodeId node : *model_.graphs[id].nodes) {
            if (model_.nodes[node].name == name)
                return node;
        }
    }
    return {};
}

ValueId ModelIndex::findValue(std::string_view name) const
{
    for (const GraphId id : graphs()) {
        for (const ValueId value : graph(id).values) {
            if (model_.values[value].name == name && contains(value))
                return value;
        }
    }
    return {};
}

} // namespace fixpoint
