#pragma once

#include <QKeySequence>
#include <QObject>

class QAction;
class QMenu;

namespace fixpoint {

class Document;
class Workspace;

struct Command {
    /// What code calls it, and its action's object name. It stays when the caption is reworded.
    QString id;
    QString caption;
    QKeySequence shortcut;
    /// False for one that works on a document whose graph is not on show yet.
    bool needsScene = true;
    /// Other words by which the palette finds it.
    QString keywords;
};

/// Every action of a window. Menus, the toolbar, context menus and the palette all draw on it.
/// Before one runs, the text that is being typed takes effect.
class Commands : public QObject {
public:
    using OnWorkspace = std::function<void(Workspace&)>;
    using OnDocument = std::function<void(Document&)>;
    using Test = std::function<bool(const Document&)>;

    /// `current` gives the tab in front, or null.
    Commands(QObject* parent, std::function<Workspace*()> current);

    QAction* add(QMenu* menu, const Command& command, const std::function<void()>& run);
    /// These are enabled while a document is on show that passes the test.
    QAction* add(QMenu* menu, const Command& command, const OnWorkspace& run,
                 const Test& isEnabled = {});
    QAction* add(QMenu* menu, const Command& command, const OnDocument& run,
                 const Test& isEnabled = {});
    QAction* addToggle(QMenu* menu, const Command& command,
                       const std::function<void(Document&, bool)>& set, const Test& isOn,
                       const Test& isEnabled = {});

    /// An unknown id ends the program, so ask while the window is built, where any test sees it.
    QAction* action(const QString& id) const;
    QList<QAction*> all() const;
    void update();

private:
    struct Entry {
        QAction* action;
        bool needsScene;
        Test isEnabled;
        Test isOn;
    };

    std::function<Workspace*()> current_;
    std::vector<Entry> entries_;
};

/// The caption, without "&" and "…".
QString titleOf(const QAction& action);
QString keywordsOf(const QAction& action);

// The commands that work on the document in front, menu by menu.
void addEditCommands(Commands& commands, QMenu* menu);
void addViewCommands(Commands& commands, QMenu* menu);
void addInferenceCommands(Commands& commands, QMenu* menu);
void addRunCommands(Commands& commands, QMenu* menu);
void addToolCommands(Commands& commands, QMenu* menu);

} // namespace fixpoint
