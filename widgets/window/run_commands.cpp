#include "core/support/text.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/debugger.h"
#include "widgets/panels/answers/sample_dialogs.h"
#include "widgets/window/commands.h"
#include "widgets/window/workspace.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QMenu>

// The commands that debug the last run.

namespace fixpoint {
namespace {

ValueId valueIn(const Document& document)
{
    return document.navigator().selectedValue();
}

bool hasRun(const Document& document)
{
    return document.finding<Debugger>().run() != nullptr;
}

bool canChangeValue(const Document& document)
{
    return hasRun(document) && document.finding<Debugger>().canChange(valueIn(document));
}

void changeValue(Document& document, const std::optional<Change>& change)
{
    document.finding<Debugger>().change(valueIn(document), change);
}

void askForNumbers(Workspace& workspace)
{
    const QString path = QFileDialog::getOpenFileName(&workspace, "The value's numbers", {},
                                                      "Tensors (*.npy *.pb);;All files (*)");
    if (!path.isEmpty())
        changeValue(workspace.document(),
                    Change{Change::Source::File, FileStamp::of(toPath(path))});
}

void askForCondition(Workspace& workspace)
{
    Document& document = workspace.document();
    const ValueId value = valueIn(document);
    auto* dialog = new FormDialog(
        &workspace, "Break on a Condition",
        "Continue (F5) stops in the run where a value meets it. Write nan, inf, or a comparison of "
        "max, min, abs, mean or error, such as max > 1e4 or error > 1%.");
    const QLineEdit* field = dialog->addField("Condition");
    const QCheckBox* isLocal =
        value
            ? dialog->addCheck(
                  "Only at " + shown(inQuotes(document.scene()->model().values[value].name)), false)
            : nullptr;
    dialog->ask("Add", [=, &debugger = document.finding<Debugger>()] {
        std::vector<RunBreakpoint> breakpoints = debugger.breakpoints();
        breakpoints.push_back(
            {isLocal && isLocal->isChecked() ? value : ValueId{},
             orRefuseField(field, parseRunCondition(field->text().toStdString()))});
        debugger.setBreakpoints(std::move(breakpoints));
        debugger.stepThrough();
    });
}

void addChangeCommands(Commands& commands, QMenu* menu)
{
    constexpr const char* keywords = "change override ablate patch tensor continue run";
    commands.add(
        menu, {.id = "set_to_zeros", .caption = "Set the Value to &Zeros", .keywords = keywords},
        [](Document& d) { changeValue(d, Change{Change::Source::Zeros}); }, canChangeValue);
    commands.add(
        menu,
        {.id = "set_from_file", .caption = "Set the Value from a &File…", .keywords = keywords},
        askForNumbers, canChangeValue);
    commands.add(
        menu,
        {.id = "set_to_reference",
         .caption = "Set the Value to the &Other Side's",
         .keywords = keywords},
        [](Document& d) { changeValue(d, Change{Change::Source::Reference}); },
        [](const Document& d) {
            return canChangeValue(d) && d.finding<Debugger>().run()->find(valueIn(d))->drift;
        });
    commands.add(
        menu, {"restore_numbers", "&Restore the Value's Numbers"},
        [](Document& d) { changeValue(d, std::nullopt); },
        [](const Document& d) {
            return hasRun(d) && d.finding<Debugger>().run()->changes.contains(valueIn(d));
        });
}

} // namespace

void addRunCommands(Commands& commands, QMenu* menu)
{
    commands.add(menu,
                 {.id = "choose_samples",
                  .caption = "Run on a Folder of Sa&mples…",
                  .keywords = "photos images sounds dataset calibration"},
                 [](Workspace& w) { askForSamples(&w, w.document(), SampleSource::Folder); });
    commands.add(
        menu, {"step_through_run", "Step &Through the Run"},
        [](Document& d) { d.finding<Debugger>().stepThrough(); }, hasRun);
    commands.add(menu,
                 {.id = "break_on_condition",
                  .caption = "Break on a Con&dition…",
                  .keywords = "breakpoint NaN overflow"},
                 askForCondition, hasRun);
    commands.addToggle(
        menu, {"watch", "Watc&h the Value"},
        [](Document& d, bool /*isOn*/) { d.finding<Debugger>().toggleWatch(valueIn(d)); },
        [](const Document& d) {
            return std::ranges::contains(d.finding<Debugger>().watched(), valueIn(d));
        },
        [](const Document& d) { return hasRun(d) && valueIn(d); });
    addChangeCommands(commands, menu->addMenu("Chan&ge the Value"));
}

} // namespace fixpoint
