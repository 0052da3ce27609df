#include "widgets/window/commands.h"

#include "widgets/window/workspace.h"

#include <QMenu>

namespace fixpoint {

Commands::Commands(QObject* parent, std::function<Workspace*()> current)
    : QObject(parent), current_(std::move(current))
{
}

QAction* Commands::add(QMenu* menu, const QString& text, const QKeySequence& shortcut,
                       const std::function<void()>& run)
{
    auto* action = new QAction(text, this);
    action->setObjectName(QString(text).remove('&').remove("…"));
    action->setShortcut(shortcut);
    if (!shortcut.isEmpty())
        action->setToolTip(action->objectName() + " (" +
                           shortcut.toString(QKeySequence::NativeText) + ")");
    connect(action, &QAction::triggered, this, run);
    menu->addAction(action);
    return action;
}

QAction* Commands::add(QMenu* menu, const QString& text, const QKeySequence& shortcut,
                       const OnWorkspace& run, const Test& isEnabled)
{
    QAction* action = add(menu, text, shortcut, [this, run] { run(*current_()); });
    entries_.push_back({action, isEnabled});
    return action;
}

QAction* Commands::addToggle(QMenu* menu, const QString& text, const QKeySequence& shortcut,
                             const std::function<void(Workspace&, bool)>& set, const Test& isOn)
{
    QAction* action = add(menu, text, shortcut, [set, isOn](Workspace& workspace) {
        set(workspace, !isOn(workspace.document()));
    });
    action->setCheckable(true);
    entries_.back().isOn = isOn;
    return action;
}

QAction* Commands::named(const QString& name) const
{
    return findChild<QAction*>(name);
}

QList<QAction*> Commands::all() const
{
    return findChildren<QAction*>();
}

void Commands::update()
{
    const Workspace* workspace = current_();
    const Document* document =
        workspace && workspace->document().scene() ? &workspace->document() : nullptr;
    for (const auto& [action, isEnabled, isOn] : entries_) {
        action->setEnabled(document && (!isEnabled || isEnabled(*document)));
        action->setChecked(document && isOn && isOn(*document));
    }
}

} // namespace fixpoint
