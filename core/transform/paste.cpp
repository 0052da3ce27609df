#include "core/transform/paste.h"

#include "core/edit/fragment.h"
#include "core/edit/graph_copy.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/opset/opset.h"

namespace fixpoint {
namespace {

Model inOpsetOf(const Model& fragment, Draft& draft, GraphId graph)
{
    const int opset = defaultOpset(draft.model(), graph);
    if (defaultOpset(fragment, Model::mainGraph) == opset)
        return fragment;
    Result<Edited> converted =
        apply(ModelIndex(fragment), SetOpset{.version = opset}, draft.context());
    if (!converted) {
        draft.note("The nodes keep the form of their own opset. " + converted.error().message);
        return fragment;
    }
    for (const Warning& warning : converted->warnings)
        draft.note("In the pasted nodes: " + warning.text);
    return converted->model;
}

} // namespace

FIXPOINT_EDIT(Paste)

std::string Paste::describe(const Model& /*before*/) const
{
    return "Paste " + counted(fragment.main().nodes->size(), "node");
}

void Paste::apply(Draft& draft) const
{
    const Model added = inOpsetOf(fragment, draft, graph);
    if (added.main().nodes->empty())
        refuse("There are no nodes to paste");
    const ModelIndex pasted(added);
    GraphCopy copy(added, draft);
    bool continuesModel = false;
    for (const ValueId value : pasted.graph(Model::mainGraph).values) {
        const Definition& source = pasted.definition(value);
        if (source.producer || source.isInitializer() || !pasted.contains(value))
            continue;
        if (const ValueId same =
                visibleValueNamed(draft.before(), graph, added.values[value].name)) {
            copy.map(value, same);
            continuesModel = continuesModel || (source.isInput() && draft.isOutput(same));
        } else if (source.isInput() && graph == Model::mainGraph) {
            Declaration input = (*added.main().inputs)[source.input];
            input.value = copy.value(value, graph);
            draft.graph(graph).inputs.edit().push_back(std::move(input));
        }
    }
    const std::size_t first = draft.model().nodes.size();
    copy.contents(Model::mainGraph, graph);
    copyCalledFunctions(added, draft, first);
    if (!continuesModel || graph != Model::mainGraph)
        return;
    for (Declaration output : *added.main().outputs) {
        output.value = copy.value(output.value, graph);
        if (!draft.isOutput(output.value))
            draft.addOutput(std::move(output));
    }
}

} // namespace fixpoint
