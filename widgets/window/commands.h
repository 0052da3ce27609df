#pragma once

#include <QKeySequence>
#include <QObject>

class QAction;
class QMenu;

namespace fixpoint {

class Document;
class Workspace;

/// Every action of a window. Menus, the toolbar, context menus and the palette all draw on it.
class Commands : public QObject {
public:
    using OnWorkspace = std::function<void(Workspace&)>;
    using Test = std::function<bool(const Document&)>;

    /// `current` gives the tab in front, or null.
    Commands(QObject* parent, std::function<Workspace*()> current);

    /// The action's object name is its text, without "&" and "…".
    QAction* add(QMenu* menu, const QString& text, const QKeySequence& shortcut,
                 const std::function<void()>& run);
    /// Enabled while a document is on show that passes the test.
    QAction* add(QMenu* menu, const QString& text, const QKeySequence& shortcut,
                 const OnWorkspace& run, const Test& isEnabled = {});
    QAction* addToggle(QMenu* menu, const QString& text, const QKeySequence& shortcut,
                       const std::function<void(Workspace&, bool)>& set, const Test& isOn);

    QAction* named(const QString& name) const;
    QList<QAction*> all() const;
    void update();

private:
    struct Entry {
        QAction* action;
        Test isEnabled;
        Test isOn;
    };

    std::function<Workspace*()> current_;
    std::vector<Entry> entries_;
};

// The commands that work on the document in front, menu by menu.
void addEditCommands(Commands& commands, QMenu* menu);
void addViewCommands(Commands& commands, QMenu* menu);
void addInferenceCommands(Commands& commands, QMenu* menu);
void addToolCommands(Commands& commands, QMenu* menu);

} // namespace fixpoint
