#pragma once

#include <QHash>
#include <QToolBar>

class QDockWidget;
class QTabWidget;

namespace fixpoint {

class Document;
class Panel;
struct PanelGroup;

/// Makes the panels, and has a button for each group of them. A group opens in its dock when it is
/// asked for, or has news.
class PanelRail : public QToolBar {
public:
    PanelRail(Document& document, QDockWidget* side, QDockWidget* bottom);

    /// Brings the panel with this id to the front, and returns it; null where there is none.
    QWidget* showPanel(const QString& id);

private:
    struct Group {
        QDockWidget* dock = nullptr;
        QTabWidget* tabs = nullptr;
        QAction* button = nullptr;
    };

    Group addGroup(const PanelGroup& type, QDockWidget* dock);
    void showGroup(const Group& group);
    void markOpenGroups();

    QHash<QString, Panel*> panels_;
    QHash<const PanelGroup*, Group> groups_;
};

} // namespace fixpoint
