#include "core/rewrite/pattern_text.h"
#include "core/transform/catalogue.h"
#include "core/transform/replace.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/like_finder.h"
#include "widgets/window/commands.h"
#include "widgets/window/dialogs.h"
#include "widgets/window/tool_goals.h"
#include "widgets/window/workspace.h"

#include <QCheckBox>
#include <QComboBox>
#include <QMenu>

// The Tools menu: the edits of inputs and outputs, and every transform that has a title.

namespace fixpoint {
namespace {

/// Marks the first letter that no other entry of the menu has as its key.
QString withFreeMnemonic(QString caption, const QMenu& menu)
{
    for (qsizetype position = 0; position < caption.size(); ++position) {
        const auto hasIt = [&](const QAction* action) {
            return action->text().contains(QString('&') + caption[position], Qt::CaseInsensitive);
        };
        if (caption[position].isLetter() && std::ranges::none_of(menu.actions(), hasIt))
            return caption.insert(position, '&');
    }
    return caption;
}

void askToFindAlike(Workspace& workspace)
{
    auto* dialog =
        new FormDialog(&workspace, "Find All Like This",
                       "Marks every place that has the selected nodes. Weights may always differ.");
    const QCheckBox* constants = dialog->addCheck("Small constants may differ", false);
    const QCheckBox* attributes = dialog->addCheck("Attributes may differ", false);
    dialog->ask("Find", [=, &document = workspace.document()] {
        document.finding<LikeFinder>().find(
            patternLike(document.scene()->index(), document.navigator().selection().nodes,
                        {constants->isChecked(), attributes->isChecked()}));
    });
}

void askToRepeat(Workspace& workspace)
{
    const History& history = workspace.document().history();
    auto* dialog =
        new FormDialog(&workspace, "Apply to the Other Layers",
                       "Does elsewhere what you did to one place. Each keeps its own weights.");
    QStringList starts;
    for (std::size_t position = history.position(); position > 0; --position)
        starts << shown(history.revisions()[position].title);
    const QComboBox* first = dialog->addChoice("From the edit", starts);
    const QCheckBox* anywhere = dialog->addCheck("At every match, whatever its name", false);
    askToPreview(*dialog, workspace.document(), [=, &history, &document = workspace.document()] {
        const Model& before = history
                                  .revisions()[history.position() - 1 -
                                               static_cast<std::size_t>(first->currentIndex())]
                                  .model;
        document.startPreview(orRefuse(repetitionsOf(ModelIndex(before), document.scene()->index(),
                                                     !anywhere->isChecked())),
                              "Apply to the other layers");
    });
}

/// Puts each command into the submenu of its goal.
class ToolMenu {
public:
    ToolMenu(Commands& commands, QMenu* menu) : commands_(commands), menu_(menu)
    {
        for (const ToolEntry& entry : toolEntries()) {
            if (!submenus_.contains(entry.goal))
                submenus_[entry.goal] = menu->addMenu(entry.goal);
        }
    }

    void add(Command command, const Commands::OnWorkspace& run,
             const Commands::Test& isEnabled = {})
    {
        const auto entry =
            std::ranges::find(toolEntries(), command.id.toStdString(), &ToolEntry::id);
        const bool hasGoal = entry != toolEntries().end();
        QMenu* menu = hasGoal ? submenus_.value(entry->goal) : menu_;
        command.caption = withFreeMnemonic(command.caption, *menu);
        command.keywords = hasGoal ? entry->keywords : "";
        commands_.add(menu, command, run, isEnabled);
    }

private:
    Commands& commands_;
    QMenu* menu_;
    QHash<QString, QMenu*> submenus_;
};

void addPatternCommands(ToolMenu& tools)
{
    tools.add({"find_alike", "Find All Like This…", {"Ctrl+Shift+F"}}, askToFindAlike,
              [](const Document& d) { return !d.navigator().selection().nodes.empty(); });
    tools.add(
        {"replace_matches", "Replace the Matches…"},
        [](Workspace& w) {
            askToTransform(w, Replace{.find = w.document().finding<LikeFinder>().pattern()});
        },
        [](const Document& d) { return d.finding<LikeFinder>().standing() != Standing::Absent; });
    tools.add({"repeat_edit", "Apply to the Other Layers…"}, askToRepeat,
              [](const Document& d) { return d.history().position() > 0 && !d.preview(); });
}

} // namespace

void addToolCommands(Commands& commands, QMenu* menu)
{
    ToolMenu tools(commands, menu);
    tools.add({"add_output", "Expose as an Output…"}, askToExpose,
              [](const Document& d) { return static_cast<bool>(d.navigator().selectedValue()); });
    tools.add({"convert_port", "Convert an Input or Output…"}, askToConvertPort);
    addPatternCommands(tools);

    std::vector<Edit> listed(std::from_range, allEdits());
    std::ranges::sort(listed, {}, [](const Edit& each) { return each.info().title; });
    for (Edit& transform : listed) {
        const EditInfo& info = transform.info();
        if (info.title.empty())
            continue;
        tools.add(
            {shown(info.name), shown(info.title) + (transform.parameters().empty() ? "" : "…")},
            [transform](Workspace& w) { askToTransform(w, transform); },
            [transform](const Document& d) { return isOffered(transform, d); });
    }
    tools.add({"find_float32_set", "Find the Smallest Float32 Set…"}, askForFloat32Set);
}

} // namespace fixpoint
