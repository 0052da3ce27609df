#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/dead_parts.h"
#include "core/transform/extract.h"

#include <ranges>

// The transforms that take whole stretches out of the main graph.

namespace fixpoint {
namespace {

/// The values that are computed from these, and they themselves.
std::unordered_set<ValueId> dependantsOf(const ModelIndex& index, std::span<const ValueId> values)
{
    std::unordered_set<ValueId> found(std::from_range, values);
    for (const NodeId node : index.graph(Model::mainGraph).order) {
        if (std::ranges::any_of(index.reads(node),
                                [&](ValueId input) { return input && found.contains(input); }))
            found.insert_range(index.ports().outputs(node));
    }
    return found;
}

} // namespace

struct Split : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "split",
        .title = "Split at the Selected Values",
        .purpose =
            "Keeps one of the two halves of a model. The second has all outputs that depend on "
            "the values, and the first has the rest. Join puts them together again.",
        .example = "--values hidden --second"};

    std::vector<ValueId> values;
    bool keepsSecond = false;

    std::vector<Parameter> parameters()
    {
        return {{"values", "Values", &values},
                {"second", "Keep the second half", &keepsSecond, Parameter::Need::Optional}};
    }
    static bool isOffered(const Situation& now) { return !now.values.empty(); }
    std::string suggest(const Situation& now)
    {
        values.assign_range(now.values);
        return {};
    }
    std::string describe(const Model& /*before*/) const
    {
        return keepsSecond ? "Keep the second half" : "Keep the first half";
    }

    void apply(Draft& draft) const
    {
        const std::unordered_set<ValueId> later = dependantsOf(draft.before(), values);
        Extract half;
        (keepsSecond ? half.inputs : half.outputs) = values;
        for (const Declaration& output : *draft.model().main().outputs) {
            if (later.contains(output.value) == keepsSecond)
                half.outputs.push_back(output.value);
        }
        if (values.empty() || half.outputs.empty())
            refuse("No output depends on those values");
        half.apply(draft);
    }
};

FIXPOINT_TRANSFORM(Split)

struct DropLayers : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "drop_layers",
        .title = "Drop Layers",
        .purpose =
            "Removes modules, with their weights and their cache ports. What followed one reads "
            "its input instead.",
        .example = "--layers /model/layers.2 --layers /model/layers.3"};

    /// The starts of their nodes' names.
    std::vector<std::string> layers;

    std::vector<Parameter> parameters() { return {{"layers", "Modules", &layers}}; }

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
        const auto source = std::ranges::find(entering, types.type(leaving.back()),
                                              [&](ValueId input) { return types.type(input); });
        if (source == entering.end())
            refuse("{} has no input of the type of its result, {}", inQuotes(layer),
                   types.type(leaving.back()));
        for (const ValueId other : leaving) {
            if (other != leaving.back() && types.type(other) == types.type(leaving.back()))
                draft.warn(index.definition(other).producer,
                           "it gives a second result of the layer, and stays while that is read");
        }
        draft.redirect(leaving.back(), *source);
    }
};

FIXPOINT_TRANSFORM(DropLayers)

} // namespace fixpoint
