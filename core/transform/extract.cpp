#include "core/transform/extract.h"

#include "core/edit/declare.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/dead_parts.h"

#include <algorithm>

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

} // namespace

FIXPOINT_TRANSFORM(Extract)

std::string Extract::suggest(const Situation& now)
{
    outputs.assign_range(now.values);
    return {};
}

void Extract::apply(Draft& draft) const
{
    for (const ValueId input : std::set(inputs.begin(), inputs.end()))
        openUp(draft, boundaryOf(draft.types(), input));
    std::vector<Declaration> declared;
    for (std::unordered_set<ValueId> listed; const ValueId output : outputs) {
        if (listed.insert(output).second)
            declared.push_back(boundaryOf(draft.types(), output));
    }
    if (!declared.empty())
        draft.graph(Model::mainGraph).outputs = std::move(declared);
    draft.settle();
    removeDeadParts(draft);
    dropUnusedInputs(draft);
}

} // namespace fixpoint
