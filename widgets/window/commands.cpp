#include "widgets/window/commands.h"

#include "widgets/common/form.h"
#include "widgets/window/workspace.h"

#include <QMenu>

namespace fixpoint {

Commands::Commands(QObject* parent, std::function<Workspace*()> current)
    : QObject(parent), current_(std::move(current))
{
}

QAction* Commands::add(QMenu* menu, const Command& command, const std::function<void()>& run)
{
    auto* action = new QAction(command.caption, this);
    action->setObjectName(command.id);
    action->setShortcut(command.shortcut);
    action->setData(command.keywords);
    if (!command.shortcut.isEmpty())
        action->setToolTip(titleOf(*action) + " (" +
                           command.shortcut.toString(QKeySequence::NativeText) + ")");
    connect(action, &QAction::triggered, this, [this, action, run] {
        if (Workspace* workspace = current_(); workspace && !commitTyping(*workspace)) {
            emit workspace->document().announced(titleOf(*action) +
                                                 " did not run, since a field refuses its text");
            update();
        } else if (action->isEnabled()) { // The text may have changed that.
            run();
        }
    });
    menu->addAction(action);
    return action;
}

QAction* Commands::add(QMenu* menu, const Command& command, const OnWorkspace& run,
                       const Test& isEnabled)
{
    QAction* action = add(menu, command, [this, run] { run(*current_()); });
    entries_.push_back({action, command.needsScene, isEnabled});
    return action;
}

QAction* Commands::add(QMenu* menu, const Command& command, const OnDocument& run,
                       const Test& isEnabled)
{
    return add(
        menu, command, [run](Workspace& workspace) { run(workspace.document()); }, isEnabled);
}

QAction* Commands::addToggle(QMenu* menu, const Command& command,
                             const std::function<void(Document&, bool)>& set, const Test& isOn,
                             const Test& isEnabled)
{
    QAction* action = add(
        menu, command, [set, isOn](Document& document) { set(document, !isOn(document)); },
        isEnabled);
    action->setCheckable(true);
    entries_.back().isOn = isOn;
    return action;
}

QAction* Commands::action(const QString& id) const
{
    auto* found = findChild<QAction*>(id);
    if (!found)
        qFatal("No command has the id '%s'", qPrintable(id));
    return found;
}

QList<QAction*> Commands::all() const
{
    return findChildren<QAction*>();
}

void Commands::update()
{
    const Workspace* workspace = current_();
    for (const auto& [action, needsScene, isEnabled, isOn] : entries_) {
        const Document* document = workspace && (workspace->document().scene() || !needsScene)
                                       ? &workspace->document()
                                       : nullptr;
        action->setEnabled(document && (!isEnabled || isEnabled(*document)));
        action->setChecked(document && isOn && isOn(*document));
    }
}

QString titleOf(const QAction& action)
{
    return action.text().remove('&').remove("…");
}

QString keywordsOf(const QAction& action)
{
    return action.data().toString();
}

} // namespace fixpoint
