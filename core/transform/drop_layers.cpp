#include "core/edit/edit.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/dead_parts.h"

#include <ranges>

namespace fixpoint {

struct DropLayers {
    static constexpr EditInfo info{
        .name = "drop_layers",
        .title = "Drop Layers",
        .purpose =
            "Removes modules, with their weights and their cache ports. What followed one reads "
            "its input instead.",
        .example = "--layers /model/layers.2 --layers /model/layers.3"};

    /// The starts of their nodes' names.
    std::vector<std::string> layers;

    Parameters parameters()
    {
        return {needs("layers", &layers, "The modules, each as the start of its nodes' names")
                    .labelled("Modules")};
    }

    std::string suggest(const Situation& now)
    {
        for (const NodeId node : now.nodes) {
            const std::string& name = now.types.model().nodes[node].name;
            const std::string layer =
                name.substr(0, name.find('/', name.find_first_of("0123456789")));
            if (layer != name && !std::ranges::contains(layers, layer))
                layers.push_back(layer);
        }
        return {};
    }

    std::string describe(const Model& /*before*/) const
    {
        return "Drop " + counted(layers.size(), "layer");
    }

    void apply(Draft& draft) const
    {
        draft.promise() = {.changesNumbers = true, .ports = {.outputsMayChange = true}};
        const TypedGraph& types = draft.types();
        const ModelIndex& index = types.index();
        const NodesByLayer members = nodesOfLayers(index);
        std::unordered_set<NodeId> dropped;
        for (const auto& [layer, nodes] : members) {
            bypass(draft, types, layer, nodes);
            dropped.insert_range(nodes);
        }
        std::erase_if(draft.graph(Model::mainGraph).outputs.edit(), [&](const Declaration& output) {
            return dropped.contains(index.definition(output.value).producer);
        });
        draft.settle();
        removeDeadParts(draft);
        dropUnusedInputs(draft);
    }

private:
    /// A layer's name has no slash at its end.
    using NodesByLayer = std::map<std::string_view, std::vector<NodeId>>;

    static NodesByLayer::iterator outermostAround(std::string_view name, NodesByLayer& members)
    {
        for (std::size_t end = name.find('/'); end != std::string_view::npos;
             end = name.find('/', end + 1)) {
            if (const auto layer = members.find(name.substr(0, end)); layer != members.end())
                return layer;
        }
        return members.end();
    }

    /// In topological order. A layer inside another is not listed.
    NodesByLayer nodesOfLayers(const ModelIndex& index) const
    {
        NodesByLayer members;
        for (const std::string_view layer : layers)
            members.try_emplace(layer.substr(0, layer.size() - (layer.ends_with('/') ? 1 : 0)));
        std::erase_if(members, [&](const auto& layer) {
            return outermostAround(layer.first, members) != members.end();
        });
        for (const NodeId node : index.graph(Model::mainGraph).order) {
            const auto layer = outermostAround(index.model().nodes[node].name, members);
            if (layer != members.end())
                layer->second.push_back(node);
        }
        return members;
    }

    /// The values that reach the result around the module's layers and activations.
    static std::unordered_set<ValueId> shortcutsTo(ValueId result, const TypedGraph& types,
                                                   const std::unordered_set<NodeId>& inside)
    {
        std::unordered_set<ValueId> found{result};
        for (std::vector open{result}; !open.empty();) {
            const NodeId node = types.index().definition(open.back()).producer;
            open.pop_back();
            const Operator* op =
                inside.contains(node) ? types.at(types.site(mainScope, node)).op : nullptr;
            const bool handsOn = op && op->purpose != Purpose::Layer &&
                                 (op->purpose != Purpose::Activation || op->traits.isNoOp);
            if (!handsOn)
                continue;
            for (const ValueId input : types.model().nodes[node].inputs) {
                if (input && found.insert(input).second)
                    open.push_back(input);
            }
        }
        return found;
    }

    /// The input that the layer adds to. Positions and an encoder's states may have its type too.
    static ValueId residualAmong(std::span<const ValueId> inputs, ValueId result,
                                 const TypedGraph& types, std::string_view layer,
                                 const std::unordered_set<NodeId>& inside)
    {
        std::set<ValueId> candidates(std::from_range, inputs);
        std::erase_if(candidates,
                      [&](ValueId input) { return types.type(input) != types.type(result); });
        if (candidates.empty())
            refuse("{} has no input of the type of its result, {}", inQuotes(layer),
                   types.type(result));
        const auto prefer = [&](const auto& isLikelier) {
            if (std::ranges::any_of(candidates, isLikelier))
                std::erase_if(candidates, std::not_fn(isLikelier));
        };
        const std::unordered_set<ValueId> shortcuts = shortcutsTo(result, types, inside);
        prefer([&](ValueId input) { return shortcuts.contains(input); });
        prefer([&](ValueId input) {
            return std::ranges::all_of(types.index().uses(input),
                                       [&](const Use& use) { return inside.contains(use.node); });
        });
        if (candidates.size() > 1)
            refuse("{} takes both {} and {}, and either could stand in for its result",
                   inQuotes(layer), inQuotes(types.model().values[*candidates.begin()].name),
                   inQuotes(types.model().values[*candidates.rbegin()].name));
        return *candidates.begin();
    }

    static void bypass(Draft& draft, const TypedGraph& types, std::string_view layer,
                       std::span<const NodeId> nodes)
    {
        const ModelIndex& index = types.index();
        const std::unordered_set<NodeId> inside(nodes.begin(), nodes.end());
        const auto isInside = [&](NodeId node) { return inside.contains(node); };
        std::vector<ValueId> entering;
        std::vector<ValueId> leaving;
        for (const NodeId node : nodes) {
            std::ranges::copy_if(index.reads(node), std::back_inserter(entering),
                                 [&](ValueId input) {
                                     return input && !isInside(index.definition(input).producer) &&
                                            !index.isStoredConstant(input);
                                 });
            std::ranges::copy_if(
                index.ports().outputs(node), std::back_inserter(leaving), [&](ValueId output) {
                    return output && isFloat(types.type(output).dtype) &&
                           !std::ranges::all_of(index.uses(output), isInside, &Use::node);
                });
        }
        if (leaving.empty())
            refuse("The model has no module {} whose result other nodes read", inQuotes(layer));
        const ValueId source = residualAmong(entering, leaving.back(), types, layer, inside);
        for (const ValueId other : leaving) {
            if (other != leaving.back() && types.type(other) == types.type(leaving.back()))
                draft.warn(index.definition(other).producer,
                           "it gives a second result of the layer, and stays while that is read");
        }
        draft.redirect(leaving.back(), source);
    }
};

FIXPOINT_EDIT(DropLayers)

} // namespace fixpoint
