#include "core/transform/extract.h"

#include "core/edit/declare.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/dead_parts.h"
#include "core/transform/sizes/size_sources.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

void checkInMainGraph(const Model& model, ValueId value)
{
    if (model.values[value].graph != Model::mainGraph)
        refuse("{} lies inside a body or function; only the main graph can be cut",
               inQuotes(model.values[value].name));
}

Declaration boundaryOf(const TypedGraph& types, ValueId value)
{
    checkInMainGraph(types.model(), value);
    for (const auto list : {&Graph::inputs, &Graph::outputs}) {
        const std::vector<Declaration>& declared = *(types.model().main().*list);
        const auto found = std::ranges::find(declared, value, &Declaration::value);
        if (found != declared.end() && found->type.shape)
            return *found;
    }
    return {value, declarableType(types, value)};
}

/// Makes a computed or stored value an input.
void openUp(Draft& draft, Declaration input)
{
    const Definition& source = draft.before().definition(input.value);
    const ValueId value = input.value;
    if (source.isInput())
        return;
    if (input.type.category == Type::Category::Unknown)
        refuse("The type of {} is unknown; declare it first", inQuotes(draft.nameOf(value)));
    if (source.producer)
        draft.rewire(source.producer).outputs[source.output] =
            draft.addValue(Model::mainGraph, draft.nameOf(value) + "_unused");
    Graph& graph = draft.graph(Model::mainGraph);
    std::erase_if(graph.initializers.edit(), [&](const auto& each) { return each.value == value; });
    graph.inputs.edit().push_back(std::move(input));
}

bool holdsKnownElements(const Type& type)
{
    return type.contents && std::ranges::all_of(*type.contents, &Element::isKnown);
}

/// By value: whether an output depends on its elements, and not only on its shape.
std::vector<bool> neededForData(const TypedGraph& types)
{
    const ModelIndex& index = types.index();
    std::vector<bool> isNeeded(index.model().values.size());
    for (const Declaration& output : *index.model().main().outputs)
        isNeeded[output.value.index] = true;
    for (const NodeId node : index.graph(Model::mainGraph).order | std::views::reverse) {
        const bool readsData =
            traitsOf(types.at(types.site(mainScope, node)).op).data != DataRole::Unread;
        if (!readsData || std::ranges::none_of(index.ports().outputs(node), [&](ValueId output) {
                return output && isNeeded[output.index];
            }))
            continue;
        for (const ValueId input : index.reads(node)) {
            if (input)
                isNeeded[input.index] = true;
        }
    }
    return isNeeded;
}

/// Takes sizes from the inputs that stay, so that nothing is kept only for its shape.
void readShapesFromInputs(Draft& draft)
{
    const TypedGraph& types = draft.types();
    const std::vector<bool> isNeeded = neededForData(types);
    SizeSources sources(draft);
    for (const Declaration& input : *types.model().main().inputs) {
        if (isNeeded[input.value.index])
            sources.add(input.value, types.type(input.value));
    }
    for (const NodeId id : types.index().graph(Model::mainGraph).order) {
        const Node& node = types.model().nodes[id];
        if (!node.is("Shape") || !node.input(0) || !node.output(0) ||
            isNeeded[node.input(0).index] || !isNeeded[node.output(0).index])
            continue;
        const std::vector<Dim> sizes(std::from_range,
                                     types.type(node.output(0)).contents.value_or(Contents{}) |
                                         std::views::transform(&Element::value));
        if (sizes.empty() ||
            !std::ranges::all_of(sizes, [&](Dim size) { return sources.canCompute(size); }))
            continue;
        draft.removeNode(id);
        sources.compute(sizes, node.output(0));
    }
    draft.settle();
}

} // namespace

FIXPOINT_EDIT(Extract)

std::string Extract::suggest(const Situation& now)
{
    const ModelIndex& index = now.types.index();
    const std::unordered_set<NodeId> chosen(now.nodes.begin(), now.nodes.end());
    const auto isChosen = [&](ValueId value) {
        return value && chosen.contains(index.definition(value).producer);
    };
    const bool isRegion = std::ranges::any_of(now.nodes, [&](NodeId node) {
        return index.model().nodes[node].graph == Model::mainGraph &&
               std::ranges::any_of(index.ports().inputs(node), isChosen);
    });
    if (!isRegion) {
        outputs.assign_range(now.values);
        return {};
    }
    // Sizes are computed again on either side, so they are no part of the boundary.
    const auto isData = [&](ValueId value) {
        const NodeId producer = value ? index.definition(value).producer : NodeId{};
        return producer && !index.isStoredConstant(value) &&
               !holdsKnownElements(now.types.type(value)) &&
               !(index.ports().traits(producer).isIdentity &&
                 index.isStoredConstant(index.model().nodes[producer].input(0)));
    };
    const auto readsData = [&](NodeId node) {
        return index.model().nodes[node].graph != Model::mainGraph ||
               traitsOf(now.types.at(now.types.site(mainScope, node)).op).data != DataRole::Unread;
    };
    for (const ValueId value : index.graph(Model::mainGraph).values | std::views::filter(isData)) {
        const bool crosses = std::ranges::any_of(index.uses(value), [&](const Use& use) {
            return chosen.contains(use.node) != isChosen(value) && readsData(use.node);
        });
        if (isChosen(value) && (crosses || index.definition(value).isOutput))
            outputs.push_back(value);
        else if (crosses)
            inputs.push_back(value);
    }
    return "The values that enter and leave the selection are proposed.";
}

void Extract::apply(Draft& draft) const
{
    PortMap& ports = draft.promise().ports;
    ports.outputsMayChange = true;
    for (const ValueId input : std::set(inputs.begin(), inputs.end())) {
        openUp(draft, boundaryOf(draft.types(), input));
        ports.joints.push_back({draft.nameOf(input), draft.nameOf(input)});
    }
    std::vector<Declaration> declared;
    for (std::unordered_set<ValueId> listed; const ValueId output : outputs) {
        if (listed.insert(output).second)
            declared.push_back(boundaryOf(draft.types(), output));
    }
    if (!declared.empty())
        draft.graph(Model::mainGraph).outputs = std::move(declared);
    draft.settle();
    if (!draft.types().hasErrors())
        readShapesFromInputs(draft);
    removeDeadParts(draft);
    dropUnusedInputs(draft);
}

} // namespace fixpoint
