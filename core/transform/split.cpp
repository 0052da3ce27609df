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
        for (const std::string& layer : layers)
            drop(draft, layer);
        dropUnusedInputs(draft);
    }

private:
    static void drop(Draft& draft, const std::string& layer)
    {
        const TypedGraph& types = draft.types();
        const ModelIndex& index = types.index();
        const auto isInside = [&](NodeId node) {
            return node && index.model().nodes[node].name.starts_with(
                               layer.ends_with('/') ? layer : layer + '/');
        };
        std::vector<ValueId> entering;
        std::vector<ValueId> leaving;
        for (const NodeId node :
             index.graph(Model::mainGraph).order | std::views::filter(isInside)) {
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
        std::erase_if(draft.graph(Model::mainGraph).outputs.edit(), [&](const Declaration& output) {
            return isInside(index.definition(output.value).producer);
        });
        draft.settle();
        removeDeadParts(draft);
    }
};

FIXPOINT_TRANSFORM(DropLayers)

} // namespace fixpoint
