#include "core/ir/relinking.h"

#include "core/ir/model_changes.h"
#include "core/support/sorted.h"

#include <algorithm>
#include <map>

namespace fixpoint {
namespace {

/// Past this, linking anew is about as quick.
constexpr std::size_t mostTouched = 256;

bool editsOnlyMainGraph(const Model& earlier, const Model& later)
{
    const auto isOfMain = [&](ValueId value) {
        return std::ranges::all_of(std::array{&earlier, &later}, [&](const Model* model) {
            return value.index >= model->values.size() ||
                   model->values[value].graph == Model::mainGraph;
        });
    };
    return later.functions.sharesWith(earlier.functions) &&
           std::ranges::all_of(editedGraphs(earlier, later),
                               [](GraphId graph) { return graph == Model::mainGraph; }) &&
           std::ranges::all_of(editedValues(earlier, later), isOfMain) &&
           listSameValues(earlier.main().inputs, later.main().inputs) &&
           listSameValues(earlier.main().outputs, later.main().outputs);
}

class Relinker {
public:
    Relinker(const Model& model, const Model& earlier, const Links& old,
             std::span<const NodeId> edited)
        : model_(model),
          earlier_(earlier),
          old_(old),
          links_{.ports = NodePorts(model, old.ports, edited),
                 .graphIds = old.graphIds,
                 .graphs = old.graphs},
          touched_(std::from_range, edited)
    {
    }

    std::optional<Links> relink() &&
    {
        if (!placeNodes() || !defineValues())
            return std::nullopt;
        spliceUses();
        if (!std::ranges::all_of(touched_, [&](NodeId node) { return isInOrder(node); }))
            return std::nullopt;
        return std::move(links_);
    }

private:
    GraphIndex& main() { return links_.graphs[Model::mainGraph.index]; }

    /// Adds the nodes that come or go to `touched_`. The others must keep their order.
    bool placeNodes()
    {
        const std::vector<NodeId> was = std::exchange(main().order, *model_.main().nodes);
        links_.positions = old_.positions;
        for (const NodeId node : was)
            links_.positions[node.index] = Links::noPosition;
        links_.positions.resize(model_.nodes.size(), Links::noPosition);
        std::uint32_t latest = 0;
        for (std::uint32_t position = 0; const NodeId node : main().order) {
            links_.positions[node.index] = position++;
            if (!old_.holds(node))
                touched_.push_back(node);
            else if (std::exchange(latest, old_.positions[node.index]) > old_.positions[node.index])
                return false;
        }
        std::ranges::copy_if(was, std::back_inserter(touched_),
                             [&](NodeId node) { return !links_.holds(node); });
        sortUnique(touched_);
        return touched_.size() <= mostTouched && std::ranges::all_of(touched_, [&](NodeId node) {
                   return isPlain(earlier_, old_, node) && isPlain(model_, links_, node);
               });
    }

    static bool isPlain(const Model& model, const Links& links, NodeId node)
    {
        return !links.holds(node) ||
               (model.nodes[node].graph == Model::mainGraph && !links.ports.traits(node).hasBodies);
    }

    std::vector<ValueId> formerOutputs() const
    {
        std::vector<ValueId> values;
        for (const NodeId node : touched_) {
            if (old_.holds(node))
                values.append_range(old_.ports.outputs(node));
        }
        std::erase(values, ValueId{});
        return values;
    }

    bool defineValues()
    {
        std::vector<Definition>& definitions = links_.definitions;
        const std::size_t count = model_.values.size();
        definitions.reserve(std::max(count, old_.definitions.size()));
        definitions.append_range(old_.definitions);
        for (const ValueId value : formerOutputs()) {
            definitions[value.index].producer = {};
            definitions[value.index].output = 0;
        }
        for (const Initializer& initializer : *earlier_.main().initializers)
            definitions[initializer.value.index].initializer = Definition::none;
        for (; definitions.size() > count; definitions.pop_back())
            main().values.pop_back();
        while (definitions.size() < count) {
            definitions.push_back({.slot = static_cast<std::uint32_t>(main().values.size())});
            main().values.emplace_back(definitions.size() - 1);
        }
        for (std::uint32_t position = 0; const Initializer& entry : *model_.main().initializers) {
            if (definitions[entry.value.index].producer)
                return false;
            definitions[entry.value.index].initializer = position++;
        }
        return std::ranges::all_of(touched_, [&](NodeId node) {
            return !links_.holds(node) || links_.defineOutputs(node).empty();
        });
    }

    /// The new lists of the values that a touched node reads, or did read.
    std::map<ValueId, std::vector<Use>> changedUses() const
    {
        std::map<ValueId, std::vector<Use>> changed;
        for (const Links* links : {&old_, &links_}) {
            for (const NodeId node : touched_) {
                const auto inputs =
                    links->holds(node) ? links->ports.inputs(node) : std::span<const ValueId>();
                for (std::uint32_t input = 0; input < inputs.size(); ++input) {
                    std::vector<Use>& uses = changed[inputs[input]];
                    if (links == &links_)
                        uses.push_back({node, input});
                }
            }
        }
        changed.erase(ValueId{});
        for (auto& [value, uses] : changed) {
            std::vector<Use> inBodies;
            if (value.index < old_.definitions.size()) {
                for (const Use& use : old_.usesOf(value)) {
                    if (!std::ranges::binary_search(touched_, use.node))
                        (model_.nodes[use.node].graph == Model::mainGraph ? uses : inBodies)
                            .push_back(use);
                }
            }
            std::ranges::sort(uses, {}, [&](const Use& use) {
                return std::pair(links_.positions[use.node.index], use.input);
            });
            uses.append_range(inBodies);
        }
        return changed;
    }

    void spliceUses()
    {
        const std::size_t count = model_.values.size();
        links_.firstUse.reserve(count + 1);
        links_.uses.reserve(old_.uses.size() + 4 * touched_.size());
        for (const auto& [value, uses] : changedUses()) {
            if (value.index >= count)
                break;
            copyUsesUpTo(value.index);
            links_.firstUse.push_back(static_cast<std::uint32_t>(links_.uses.size()));
            links_.uses.append_range(uses);
        }
        copyUsesUpTo(count);
        links_.firstUse.push_back(static_cast<std::uint32_t>(links_.uses.size()));
    }

    void copyUsesUpTo(std::size_t end)
    {
        const std::size_t first = links_.firstUse.size();
        const std::size_t known = std::min(end, old_.definitions.size());
        if (first < known) {
            const std::uint32_t from = old_.firstUse[first];
            const auto to = static_cast<std::uint32_t>(links_.uses.size());
            links_.firstUse.append_range(std::span(old_.firstUse).subspan(first, known - first));
            for (std::uint32_t& start : std::span(links_.firstUse).subspan(first))
                start = start - from + to;
            links_.uses.append_range(
                std::span(old_.uses).subspan(from, old_.firstUse[known] - from));
        }
        links_.firstUse.resize(end, static_cast<std::uint32_t>(links_.uses.size()));
    }

    /// A value that a body reads or returns would have to be followed to the body's owner.
    bool isInOrder(NodeId node) const
    {
        if (!links_.holds(node))
            return true;
        const auto comesLater = [&](NodeId a, NodeId b) {
            return links_.positions[a.index] > links_.positions[b.index];
        };
        const auto isAtHand = [&](ValueId input) {
            const NodeId producer = input ? links_.definitions[input.index].producer : NodeId{};
            return !producer || comesLater(node, producer);
        };
        const auto isReadLater = [&](ValueId output) {
            const auto captures = [&](const GraphIndex& graph) {
                return std::ranges::binary_search(graph.captures, output);
            };
            return !output || (std::ranges::none_of(links_.graphs, captures) &&
                               std::ranges::all_of(links_.usesOf(output), [&](const Use& use) {
                                   return comesLater(use.node, node);
                               }));
        };
        return std::ranges::all_of(links_.ports.inputs(node), isAtHand) &&
               std::ranges::all_of(links_.ports.outputs(node), isReadLater);
    }

    const Model& model_;
    const Model& earlier_;
    const Links& old_;
    Links links_;
    /// Edited, added or removed.
    std::vector<NodeId> touched_;
};

} // namespace

std::optional<Links> relinked(const Model& model, const Model& earlier, const Links& earlierLinks,
                              std::span<const NodeId> edited)
{
    const GraphIndex& main = earlierLinks.graphs[Model::mainGraph.index];
    if (edited.size() > mostTouched || main.firstUnsorted || !main.cycles.empty() ||
        !main.redefinitions.empty() || !editsOnlyMainGraph(earlier, model))
        return std::nullopt;
    return Relinker(model, earlier, earlierLinks, edited).relink();
}

} // namespace fixpoint
