#include "widgets/canvas/canvas.h"
#include "widgets/document/findings.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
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

bool hasOneNode(const Document& document)
{
    return static_cast<bool>(selectionIn(document).node());
}

/// The selected value, or the first output of the selected node.
ValueId valueIn(const Document& document)
{
    const Selection& selection = selectionIn(document);
    return selection.node() ? document.scene()->model().nodes[selection.node()].output(0)
                            : selection.value();
}

bool hasValue(const Document& document)
{
    return static_cast<bool>(valueIn(document));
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

Commands::OnWorkspace previewOf(const Edit& edit)
{
    return [edit](Workspace& w) { w.document().startPreview({edit}); };
}

void goToNextProblem(Workspace& workspace)
{
    Document& document = workspace.document();
    const auto problems = document.scene()->analysis->problems();
    const std::size_t current = document.findings().diagnosedProblem().value_or(0);
    const bool isThere = problems[current].node == selectionIn(document).node();
    const std::size_t next = (current + (isThere ? 1 : 0)) % problems.size();
    document.findings().diagnose(next);
    document.navigator().reveal(problems[next]);
    workspace.showPanel("Problems");
}

void addBreakpointCommands(Commands& commands, QMenu* menu)
{
    commands.add(
        menu, "Toggle &Breakpoint", Qt::Key_F9,
        [](Workspace& w) {
            w.document().stepper().toggleBreakpoint(selectionIn(w.document()).node(),
                                                    selectionIn(w.document()).value());
        },
        [](const Document& d) { return selectionIn(d).node() || selectionIn(d).value(); });
    for (const auto& [text, flag] :
         {std::pair("Break on &Ignored Preference", &Breakpoints::onIgnoredPreference),
          std::pair("Break on &Error", &Breakpoints::onError)}) {
        commands.addToggle(
            menu, text, {},
            [flag](Workspace& w, bool isOn) {
                Breakpoints breakpoints = w.document().stepper().breakpoints();
                breakpoints.*flag = isOn;
                w.document().stepper().setBreakpoints(breakpoints);
            },
            [flag](const Document& d) { return d.stepper().breakpoints().*flag; });
    }
    commands.add(menu, "C&lear Breakpoints", {"Ctrl+Shift+F9"},
                 [](Workspace& w) { w.document().stepper().setBreakpoints({}); });
}

} // namespace

void addEditCommands(Commands& commands, QMenu* menu)
{
    commands.add(
        menu, "&Undo", QKeySequence::Undo,
        [](Workspace& w) {
            w.document().moveInHistory(w.document().history().position() -
                                       (w.document().preview() ? 0 : 1));
        },
        [](const Document& d) { return d.history().position() > 0 || d.preview(); });
    commands.add(
        menu, "&Redo", {"Ctrl+Shift+Z"},
        [](Workspace& w) { w.document().moveInHistory(w.document().history().position() + 1); },
        [](const Document& d) {
            return d.history().position() + 1 < d.history().revisions().size();
        });
    menu->addSeparator();
    const auto remove = [](bool reconnects) {
        return [reconnects](Workspace& w) {
            w.document().applyOrReport({DeleteNodes{selectionIn(w.document()).nodes, reconnects}});
        };
    };
    commands.add(
        menu, "Cu&t", QKeySequence::Cut,
        [remove](Workspace& w) {
            copySelection(w.document());
            remove(false)(w);
        },
        hasNodes);
    commands.add(
        menu, "&Copy", QKeySequence::Copy, [](Workspace& w) { copySelection(w.document()); },
        hasNodes);
    commands.add(menu, "&Paste", QKeySequence::Paste, [](Workspace& w) { paste(w.document()); });
    commands.add(menu, "Select &All", QKeySequence::SelectAll,
                 [](Workspace& w) { w.document().navigator().selectModule(ModuleTree::root); });
    menu->addSeparator();
    commands.add(menu, "Add &Node…", {"Ctrl+Shift+A"}, [](Workspace& w) {
        auto* filter = w.showPanel("Add")->findChild<QLineEdit*>();
        filter->setFocus();
        filter->selectAll();
    });
    commands.add(menu, "Edit in &Inspector", Qt::Key_F2, [](Workspace& w) {
        auto* dock = w.findChild<QDockWidget*>("Inspector dock");
        dock->show();
        if (auto* field = dock->findChildren<QLineEdit*>().value(0))
            field->setFocus(Qt::TabFocusReason);
    });
    commands.add(menu, "&Delete and Reconnect", QKeySequence::Delete, remove(true), hasNodes);
    commands.add(menu, "De&lete", {"Ctrl+Delete"}, remove(false), hasNodes);
    commands.add(
        menu, "Delete &Everything After", {},
        [](Workspace& w) { w.document().startPreview({DeleteAfter{valueIn(w.document())}}); },
        hasValue);
    menu->addSeparator();
    const auto hasPreview = [](const Document& d) { return d.preview().has_value(); };
    commands.add(
        menu, "Apply Pre&view", {"Ctrl+Return"}, [](Workspace& w) { w.document().acceptPreview(); },
        hasPreview);
    commands.add(
        menu, "Di&scard Preview", {}, [](Workspace& w) { w.document().discardPreview(); },
        hasPreview);
}

void addViewCommands(Commands& commands, QMenu* menu)
{
    constexpr double zoomStep = 1.25;
    commands
        .add(menu, "Zoom &In", QKeySequence::ZoomIn,
             [](Workspace& w) { w.canvas().zoomBy(zoomStep); })
        ->setShortcuts({QKeySequence::ZoomIn, {"Ctrl+="}});
    commands.add(menu, "Zoom &Out", QKeySequence::ZoomOut,
                 [](Workspace& w) { w.canvas().zoomBy(1 / zoomStep); });
    commands.add(menu, "&Actual Size", {"Ctrl+0"}, [](Workspace& w) { w.canvas().resetZoom(); });
    commands.add(menu, "Zoom to &Fit", {"Ctrl+9"}, [](Workspace& w) { w.canvas().zoomToFit(); });
    commands.add(menu, "&Lay Out Again", {"Ctrl+L"},
                 [](Workspace& w) { w.document().requestLayout(); });
    menu->addSeparator();
    commands.add(menu, "&Expand All Modules", {"Ctrl+]"},
                 [](Workspace& w) { w.document().navigator().expandAll(); });
    commands.add(menu, "&Collapse All Modules", {"Ctrl+["},
                 [](Workspace& w) { w.document().navigator().collapseAll(); });
    commands.add(
        menu, "Collapse This &Module", Qt::Key_Backspace,
        [](Workspace& w) { w.document().navigator().setExpanded(moduleIn(w.document()), false); },
        [](const Document& d) { return static_cast<bool>(moduleIn(d)); });
    commands.add(
        menu, "Leave &Body", {"Alt+Left"},
        [](Workspace& w) {
            w.document().navigator().leaveTo(w.document().navigator().viewpoint().path.size() - 1);
        },
        [](const Document& d) { return !d.navigator().viewpoint().path.empty(); });
    commands.addToggle(
        menu, "Fold &Shape Arithmetic", {"Ctrl+H"},
        [](Workspace& w, bool isOn) { w.document().navigator().setFoldsShapeArithmetic(isOn); },
        [](const Document& d) { return d.navigator().viewpoint().foldsShapeArithmetic; });
    commands.addToggle(
        menu, "Only This &Neighbourhood", {"Ctrl+J"},
        [](Workspace& w, bool isOn) {
            w.document().navigator().focusOn(isOn ? selectionIn(w.document()).node() : NodeId{});
        },
        [](const Document& d) { return static_cast<bool>(d.navigator().viewpoint().focus); });
    menu->addSeparator();
    commands.add(menu, "Go to the &Graph", {"Alt+0"}, [](Workspace& w) { w.canvas().setFocus(); });
    QMenu* panels = menu->addMenu("&Panels");
    int number = 0;
    for (const QString title : {"Outline", "Changes", "Preferences", "Problems", "Why",
                                "Requirements", "History", "Diff", "Verify", "Read-backs", "Log"}) {
        commands.add(panels, title + " Panel",
                     ++number < 10 ? QKeySequence(QString("Alt+%1").arg(number)) : QKeySequence(),
                     [title](Workspace& w) {
                         QWidget* panel = w.showPanel(title);
                         auto* list = panel->findChild<QTreeView*>();
                         (list ? list : panel)->setFocus();
                     });
    }
    panels->addSeparator();
    for (const QString title : {"Outline", "Inspector", "Timeline"}) {
        commands.add(panels, "Show or Hide the " + title, {}, [title](Workspace& w) {
            w.findChild<QDockWidget*>(title + " dock")->toggleViewAction()->trigger();
        });
    }
    commands.add(panels, "Reset the Panels", {}, [](Workspace& w) { w.resetDocks(); });
}

void addInferenceCommands(Commands& commands, QMenu* menu)
{
    using enum Direction;
    const auto step = [](Direction direction, std::optional<Stride> stride) {
        return [=](Workspace& w) { w.document().stepper().advance(direction, stride); };
    };
    commands.add(menu, "&Continue", Qt::Key_F5,
                 [](Workspace& w) { w.document().stepper().runToBreakpoint(Forwards); });
    commands.add(menu, "Continue Back&wards", {"Shift+F5"},
                 [](Workspace& w) { w.document().stepper().runToBreakpoint(Backwards); });
    commands.add(menu, "&Step", Qt::Key_F10, step(Forwards, std::nullopt));
    commands.add(menu, "Step B&ack", {"Shift+F10"}, step(Backwards, std::nullopt));
    commands.add(menu, "Step by &Node", Qt::Key_F11, step(Forwards, Stride::Node));
    commands.add(menu, "Step Back by N&ode", {"Shift+F11"}, step(Backwards, Stride::Node));
    commands.addToggle(
        menu, "&Play", Qt::Key_F6,
        [](Workspace& w, bool isOn) { w.document().stepper().setPlaying(isOn); },
        [](const Document& d) { return d.stepper().isPlaying(); });
    menu->addSeparator();
    addBreakpointCommands(commands, menu);
    menu->addSeparator();
    commands.add(menu, "Ne&xt Problem", Qt::Key_F8, goToNextProblem,
                 [](const Document& d) { return !d.scene()->analysis->problems().empty(); });
    commands.add(
        menu, "Apply the Best &Fix", {"Ctrl+."},
        [](Workspace& w) {
            const Fix fix = w.document().findings().diagnosis()->fixes.front();
            w.document().applyInPlaceOfPreview(fix.edits, QString::fromStdString(fix.title));
        },
        [](const Document& d) {
            return d.findings().diagnosis() && !d.findings().diagnosis()->fixes.empty();
        });
}

void addToolCommands(Commands& commands, QMenu* menu)
{
    commands.add(menu, "&Verify", {"Ctrl+R"}, [](Workspace& w) {
        w.showPanel("Verify");
        w.document().findings().verify();
    });
    menu->addSeparator();
    commands.add(menu, "Make an Axis &Dynamic…", {}, askToMakeDynamic);
    commands.add(menu, "&Bind Sizes…", {}, askToBind,
                 [](const Document& d) { return !d.scene()->analysis->sizes().all().empty(); });
    commands.add(menu, "&Simplify", {}, previewOf(Simplify{}));
    commands.add(menu, "E&xtract a Sub-graph…", {}, askToExtract,
                 [](const Document& d) { return !selectionIn(d).isEmpty(); });
    commands.add(menu, "&Expose as an Output…", {}, askToExpose, hasValue);
    commands.add(menu, "&Convert an Input or Output…", {}, askToConvertPort);
    commands.add(menu, "Convert to &Float16…", {}, askToConvertToFloat16);
    commands.add(menu, "Change the &Opset…", {}, askToSetOpset);
    commands.add(menu, "&Inline Functions", {}, previewOf(InlineFunctions{}),
                 [](const Document& d) { return !d.scene()->model().functions->empty(); });
    commands.add(menu, "Inline a B&ranch…", {}, askToInlineBranch, [](const Document& d) {
        return hasOneNode(d) && d.scene()->model().nodes[selectionIn(d).node()].is("If");
    });
    commands.add(
        menu, "Replace an Operator by Its Defi&nition", {},
        [](Workspace& w) {
            w.document().startPreview({ExpandOperator{
                w.document().scene()->model().nodes[selectionIn(w.document()).node()].opType}});
        },
        hasOneNode);
}

} // namespace fixpoint
