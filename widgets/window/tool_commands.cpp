#include "widgets/document/navigator.h"
#include "widgets/window/commands.h"
#include "widgets/window/dialogs.h"
#include "widgets/window/workspace.h"

// The edits of the whole model.

namespace fixpoint {
namespace {

/// Null unless just one node is selected.
const Node* selectedNode(const Document& document)
{
    const NodeId node = document.navigator().selection().node();
    return node ? &document.scene()->model().nodes[node] : nullptr;
}

Commands::OnDocument previewOf(const Edit& edit)
{
    return [edit](Document& d) { d.startPreview({edit}); };
}

} // namespace

void addToolCommands(Commands& commands, QMenu* menu)
{
    commands.add(menu, {"make_dynamic", "Make an Axis &Dynamic…"}, askToMakeDynamic);
    commands.add(menu, {"bind", "&Bind Sizes…"}, askToBind,
                 [](const Document& d) { return !d.scene()->analysis->sizes().all().empty(); });
    commands.add(menu, {"simplify", "&Simplify"}, previewOf(Simplify{}));
    commands.add(menu, {"extract", "E&xtract a Sub-graph…"}, askToExtract,
                 [](const Document& d) { return !d.navigator().selection().isEmpty(); });
    commands.add(menu, {"add_output", "&Expose as an Output…"}, askToExpose, [](const Document& d) {
        return static_cast<bool>(d.navigator().selectedValue());
    });
    commands.add(menu, {"convert_port", "&Convert an Input or Output…"}, askToConvertPort);
    commands.add(menu, {"convert_to_float16", "Convert to &Float16…"}, askToConvertToFloat16);
    commands.add(menu, {"set_opset", "Change the &Opset…"}, askToSetOpset);
    commands.add(menu, {"inline_functions", "&Inline Functions"}, previewOf(InlineFunctions{}),
                 [](const Document& d) { return !d.scene()->model().functions->empty(); });
    commands.add(menu, {"inline_branch", "Inline a B&ranch…"}, askToInlineBranch,
                 [](const Document& d) {
                     return selectedNode(d) && selectedNode(d)->attribute("then_branch");
                 });
    commands.add(
        menu, {"expand_operator", "Replace an Operator by Its Defi&nition"},
        [](Document& d) { d.startPreview({ExpandOperator{selectedNode(d)->opType}}); },
        [](const Document& d) { return selectedNode(d) != nullptr; });
}

} // namespace fixpoint
