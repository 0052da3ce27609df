#include "core/edit/interface_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/transform/delete_after.h"
#include "widgets/canvas/canvas.h"
#include "widgets/canvas/overlays/overlays.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/advisor.h"
#include "widgets/findings/debugger.h"
#include "widgets/findings/edit_replay.h"
#include "widgets/findings/searcher.h"
#include "widgets/panels/panels.h"
#include "widgets/window/clipboard.h"
#include "widgets/window/commands.h"
#include "widgets/window/dialogs.h"
#include "widgets/window/workspace.h"

#include <QDockWidget>
#include <QLineEdit>
#include <QMenu>
#include <QTreeView>

namespace fixpoint {
namespace {

const Selection& selectionIn(const Document& document)
{
    return document.navigator().selection();
}

bool hasNodes(const Document& document)
{
    return !selectionIn(document).nodes.empty();
}

/// Of the selected inputs and outputs.
std::vector<Edit> removalsOfPorts(const Document& document)
{
    std::vector<Edit> edits;
    for (const ValueId value : selectionIn(document).values) {
        const Definition& source = document.scene()->index().definition(value);
        if (source.isOutput || source.isInput())
            edits.emplace_back(RemovePort{source.isOutput ? Side::Output : Side::Input, value});
    }
    return edits;
}

bool hasNodesOrPorts(const Document& document)
{
    return hasNodes(document) || !removalsOfPorts(document).empty();
}

/// The selected module, or the one around the selected node.
ModuleId moduleIn(const Document& document)
{
    const ModuleTree& tree = *document.scene()->diagram->modules;
    const Selection& selection = selectionIn(document);
    ModuleId module =
        selection.nodes.empty() ? ModuleTree::root : tree.moduleOf(selection.nodes[0]);
    while (module != ModuleTree::root && !selection.module.empty() &&
           tree[module].path != selection.module)
        module = tree[module].parent;
    if (module != ModuleTree::root &&
        !document.scene()->diagram->expansion->contains(tree[module].path))
        module = tree[module].parent;
    return module == ModuleTree::root ? ModuleId{} : module;
}

void goToNextProblem(Workspace& workspace)
{
    Document& document = workspace.document();
    auto& advisor = document.finding<Advisor>();
    const std::size_t current = advisor.problem().value_or(0);
    const bool isThere = advisor.causes()[current].problem.node == selectionIn(document).node();
    const std::size_t next = (current + (isThere ? 1 : 0)) % advisor.causes().size();
    advisor.diagnose(next);
    document.navigator().reveal(advisor.causes()[next].problem);
    workspace.showPanel("problems");
}

void applySureFix(Workspace& workspace)
{
    Document& document = workspace.document();
    const auto diagnosis = document.finding<Advisor>().result();
    if (diagnosis->fixes.front().isSure)
        return document.finding<Advisor>().apply(diagnosis->fixes.front());
    workspace.showPanel("problems");
    emit document.announced(
        "No fix is sure. Problems lists the choices, and what speaks for each.");
}

void addBreakpointCommands(Commands& commands, QMenu* menu)
{
    commands.add(
        menu, {"toggle_breakpoint", "Toggle &Breakpoint", Qt::Key_F9},
        [](Document& d) {
            d.stepper().toggleBreakpoint(selectionIn(d).node(), selectionIn(d).value());
        },
        [](const Document& d) { return selectionIn(d).node() || selectionIn(d).value(); });
    for (const auto& [command, flag] :
         {std::pair(Command{"break_on_ignored", "Break on &Ignored Preference"},
                    &Breakpoints::onIgnoredPreference),
          std::pair(Command{"break_on_error", "Break on &Error"}, &Breakpoints::onError)}) {
        commands.addToggle(
            menu, command,
            [flag](Document& d, bool isOn) {
                Breakpoints breakpoints = d.stepper().breakpoints();
                breakpoints.*flag = isOn;
                d.stepper().setBreakpoints(breakpoints);
            },
            [flag](const Document& d) { return d.stepper().breakpoints().*flag; });
    }
    commands.add(menu, {"clear_breakpoints", "C&lear Breakpoints", {"Ctrl+Shift+F9"}},
                 [](Document& d) {
                     d.stepper().setBreakpoints({});
                     d.finding<Debugger>().setBreakpoints({});
                 });
}

} // namespace

void addEditCommands(Commands& commands, QMenu* menu)
{
    commands.add(
        menu, {"undo", "&Undo", QKeySequence::Undo},
        [](Document& d) { d.moveInHistory(d.history().position() - (d.preview() ? 0 : 1)); },
        [](const Document& d) { return d.history().position() > 0 || d.preview(); });
    commands.add(
        menu, {"redo", "&Redo", {"Ctrl+Shift+Z"}},
        [](Document& d) { d.moveInHistory(d.history().position() + 1); },
        [](const Document& d) {
            return d.history().position() + 1 < d.history().revisions().size();
        });
    menu->addSeparator();
    const auto remove = [](bool reconnects) {
        return [reconnects](Document& d) {
            std::vector<Edit> edits = removalsOfPorts(d);
            if (hasNodes(d))
                edits.emplace_back(DeleteNodes{selectionIn(d).nodes, reconnects});
            d.applyOrReport(edits);
        };
    };
    commands.add(
        menu, {"cut", "Cu&t", QKeySequence::Cut},
        [remove](Document& d) {
            copySelection(d);
            remove(false)(d);
        },
        hasNodes);
    commands.add(menu, {"copy", "&Copy", QKeySequence::Copy}, copySelection, hasNodes);
    commands.add(menu, {"paste", "&Paste", QKeySequence::Paste}, paste);
    commands.add(menu, {"select_all", "Select &All", QKeySequence::SelectAll}, [](Workspace& w) {
        const QWidget* focused = w.focusWidget();
        if (focused && focused->objectName() == "Matches")
            w.document().finding<Searcher>().selectAll();
        else
            w.document().navigator().selectModule(ModuleTree::root);
    });
    menu->addSeparator();
    commands.add(menu, {"add_node", "Add &Node…", {"Ctrl+Shift+A"}}, [](Workspace& w) {
        auto* filter = w.showPanel("add")->findChild<QLineEdit*>();
        filter->setFocus();
        filter->selectAll();
    });
    commands.add(menu, {"inspect", "Edit in &Inspector", Qt::Key_F2}, [](Workspace& w) {
        auto* dock = w.findChild<QDockWidget*>("Inspector dock");
        dock->show();
        if (auto* field = dock->findChildren<QLineEdit*>().value(0))
            field->setFocus(Qt::TabFocusReason);
    });
    commands.add(menu, {"delete_and_reconnect", "&Delete and Reconnect", QKeySequence::Delete},
                 remove(true), hasNodesOrPorts);
    commands.add(menu, {"delete", "De&lete", {"Ctrl+Delete"}}, remove(false), hasNodesOrPorts);
    commands.add(
        menu, {"delete_after", "Delete &Everything After"},
        [](Document& d) { d.startPreview({DeleteAfter{.value = d.navigator().selectedValue()}}); },
        [](const Document& d) { return static_cast<bool>(d.navigator().selectedValue()); });
    menu->addSeparator();
    const auto hasPreview = [](const Document& d) { return d.preview().has_value(); };
    commands.add(
        menu, {"apply_preview", "Apply Pre&view", {"Ctrl+Return"}},
        [](Document& d) { d.acceptPreview(); }, hasPreview);
    commands.add(
        menu, {"discard_preview", "Di&scard Preview"}, [](Document& d) { d.discardPreview(); },
        hasPreview);
}

void addViewCommands(Commands& commands, QMenu* menu)
{
    constexpr double zoomStep = 1.25;
    commands
        .add(menu, {"zoom_in", "Zoom &In", QKeySequence::ZoomIn},
             [](Workspace& w) { w.canvas().zoomBy(zoomStep); })
        ->setShortcuts({QKeySequence::ZoomIn, {"Ctrl+="}});
    commands.add(menu, {"zoom_out", "Zoom &Out", QKeySequence::ZoomOut},
                 [](Workspace& w) { w.canvas().zoomBy(1 / zoomStep); });
    commands.add(menu, {"actual_size", "&Actual Size", {"Ctrl+0"}},
                 [](Workspace& w) { w.canvas().resetZoom(); });
    commands.add(menu, {"zoom_to_fit", "Zoom to &Fit", {"Ctrl+9"}},
                 [](Workspace& w) { w.canvas().zoomToFit(); });
    commands.add(menu, {"lay_out", "&Lay Out Again", {"Ctrl+L"}},
                 [](Document& d) { d.requestLayout(); });
    menu->addSeparator();
    commands.add(menu, {"expand_all", "&Expand All Modules", {"Ctrl+]"}},
                 [](Document& d) { d.navigator().expandAll(); });
    commands.add(menu, {"collapse_all", "&Collapse All Modules", {"Ctrl+["}},
                 [](Document& d) { d.navigator().collapseAll(); });
    commands.add(
        menu, {"collapse_module", "Collapse This &Module", Qt::Key_Backspace},
        [](Document& d) { d.navigator().setExpanded(moduleIn(d), false); },
        [](const Document& d) { return static_cast<bool>(moduleIn(d)); });
    commands.add(
        menu, {"leave_body", "Leave &Body", {"Alt+Left"}},
        [](Document& d) { d.navigator().leaveTo(d.navigator().viewpoint().path.size() - 1); },
        [](const Document& d) { return !d.navigator().viewpoint().path.empty(); });
    commands.addToggle(
        menu, {"fold_shape_arithmetic", "Fold &Shape Arithmetic", {"Ctrl+H"}},
        [](Document& d, bool isOn) { d.navigator().setFoldsShapeArithmetic(isOn); },
        [](const Document& d) { return d.navigator().viewpoint().foldsShapeArithmetic; });
    commands.addToggle(
        menu, {"neighbourhood", "Only This &Neighbourhood", {"Ctrl+J"}},
        [](Document& d, bool isOn) {
            d.navigator().focusOn(isOn ? selectionIn(d).node() : NodeId{});
        },
        [](const Document& d) { return static_cast<bool>(d.navigator().viewpoint().focus); });
    for (const OverlayType& type : overlayTypes()) {
        if (type.caption)
            commands.addToggle(
                menu, {QString("overlay_") + type.id, type.caption},
                [&type](Document& d, bool isOn) { d.navigator().setShowsOverlay(type.id, isOn); },
                [&type](const Document& d) { return d.navigator().showsOverlay(type.id); });
    }
    menu->addSeparator();
    commands.add(menu, {"go_to_graph", "Go to the &Graph", {"Alt+0"}},
                 [](Workspace& w) { w.canvas().setFocus(); });
    QMenu* panels = menu->addMenu("&Panels");
    for (const PanelType& type : panelTypes()) {
        commands.add(panels,
                     {.id = QString("panel_") + type.id,
                      .caption = QString(type.title) + " Panel",
                      .shortcut = {type.shortcut},
                      .keywords = type.keywords},
                     [&type](Workspace& w) {
                         QWidget* panel = w.showPanel(type.id);
                         auto* list = panel->findChild<QTreeView*>();
                         (list ? list : panel)->setFocus();
                     });
    }
    panels->addSeparator();
    for (const QString title : {"Outline", "Inspector"}) {
        commands.add(panels, {"dock_" + title.toLower(), "Show or Hide the " + title},
                     [title](Workspace& w) {
                         w.findChild<QDockWidget*>(title + " dock")->toggleViewAction()->trigger();
                     });
    }
    commands.add(panels, {"close_panels", "Close the Panels", {"Shift+Esc"}},
                 [](Workspace& w) { w.closePanels(); });
    commands.add(panels, {"reset_panels", "Reset the Panels"},
                 [](Workspace& w) { w.resetDocks(); });
}

void addInferenceCommands(Commands& commands, QMenu* menu)
{
    using enum Direction;
    commands.add(menu, {"continue", "&Continue", Qt::Key_F5},
                 [](Document& d) { d.stepper().runToBreakpoint(Forwards); });
    commands.add(menu, {"continue_backwards", "Continue Back&wards", {"Shift+F5"}},
                 [](Document& d) { d.stepper().runToBreakpoint(Backwards); });
    commands.add(menu, {"step", "&Step Over", Qt::Key_F10},
                 [](Document& d) { d.stepper().advance(Forwards); });
    commands.add(menu, {"step_into", "Step I&nto", Qt::Key_F11},
                 [](Document& d) { d.stepper().stepInto(); });
    commands.add(menu, {"step_out", "Step &Out", {"Shift+F11"}},
                 [](Document& d) { d.stepper().stepOut(); });
    commands.add(menu, {"step_back", "Step B&ack", {"Shift+F10"}},
                 [](Document& d) { d.stepper().advance(Backwards); });
    commands.add(
        menu, {"replay_edit", "&Replay This Edit", Qt::Key_F7},
        [](Document& d) { d.finding<EditReplay>().start(); },
        [](const Document& d) { return d.history().position() > 0 && !d.preview(); });
    commands.addToggle(
        menu, {"play", "&Play", Qt::Key_F6},
        [](Document& d, bool isOn) { d.stepper().setPlaying(isOn); },
        [](const Document& d) { return d.stepper().isPlaying(); });
    menu->addSeparator();
    addBreakpointCommands(commands, menu);
    menu->addSeparator();
    commands.add(menu, {"next_problem", "Ne&xt Problem", Qt::Key_F8}, goToNextProblem,
                 [](const Document& d) { return !d.scene()->analysis->problems().empty(); });
    commands.add(menu, {"apply_fix", "Apply the Sure &Fix", {"Ctrl+."}}, applySureFix,
                 [](const Document& d) {
                     return d.finding<Advisor>().result() &&
                            !d.finding<Advisor>().result()->fixes.empty();
                 });
    menu->addSeparator();
    addRunCommands(commands, menu);
    menu->addSeparator();
    commands.add(
        menu,
        {.id = "reduce", .caption = "Red&uce a Failure…", .keywords = "minimal repro bug report"},
        askToReduce);
}

} // namespace fixpoint
