#include "core/ir/model_index.h"

#include "core/ir/model_changes.h"
#include "core/ir/relinking.h"
#include "core/support/hash.h"

#include <algorithm>
#include <mutex>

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

/// Finds ids by name. It looks through all names for the first few, which beats hashing them.
template <class Id>
class NameTable {
public:
    /// `forEach` calls its argument with each name and id.
    std::vector<Id> find(std::string_view wanted, const auto& forEach)
    {
        const std::scoped_lock lock(mutex_);
        std::vector<Id> found;
        if (++lookUps_ <= mostScans) {
            forEach([&](const std::string& name, Id id) {
                if (name == wanted)
                    found.push_back(id);
            });
            return found;
        }
        if (byName_.empty())
            forEach([&](const std::string& name, Id id) { byName_[name].push_back(id); });
        const auto entry = byName_.find(wanted);
        return entry == byName_.end() ? found : entry->second;
    }

private:
    static constexpr std::size_t mostScans = 24;

    std::mutex mutex_;
    std::size_t lookUps_ = 0;
    TextMap<std::vector<Id>> byName_;
};

struct ModelIndex::Names {
    NameTable<NodeId> nodes;
    NameTable<ValueId> values;
};

ModelIndex::ModelIndex(Model model)
    : model_(std::move(model)),
      links_(std::make_shared<const Links>(Links::of(model_, NodePorts(model_)))),
      names_(std::make_shared<Names>())
{
}

ModelIndex::ModelIndex(Model model, const ModelIndex& earlier)
    : model_(std::move(model)), links_(earlier.links_), names_(std::make_shared<Names>())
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
    const std::vector<ValueId> values = valuesNamed(name);
    return values.empty() ? ValueId{} : values.front();
}

std::vector<NodeId> ModelIndex::nodesNamed(std::string_view name) const
{
    return names_->nodes.find(name, [&](const auto& visit) {
        for (const GraphId id : graphs()) {
            for (const NodeId node : *model_.graphs[id].nodes)
                visit(model_.nameOf(node), node);
        }
    });
}

std::vector<ValueId> ModelIndex::valuesNamed(std::string_view name) const
{
    std::vector<ValueId> values = names_->values.find(name, [&](const auto& visit) {
        for (const GraphId id : graphs()) {
            for (const ValueId value : graph(id).values)
                visit(model_.values[value].name, value);
        }
    });
    std::erase_if(values, [&](ValueId value) { return !contains(value); });
    return values;
}

} // namespace fixpoint
