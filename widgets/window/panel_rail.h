#pragma once

#include "widgets/panels/panels.h"

#include <QHash>
#include <QToolBar>

class QStackedWidget;
class QTabWidget;

namespace fixpoint {

/// Makes the panels, and has a button for each group of them. A group opens at its side of the
/// graph when it is asked for, or has news.
class PanelRail : public QToolBar {
public:
    /// Where the groups of one side show. `frame` is what is hidden with them.
    struct Place {
        QWidget* frame = nullptr;
        QStackedWidget* pages = nullptr;
    };

    PanelRail(Document& document, Place left, Place right);

    /// Brings the panel with this id to the front, and returns it; null where there is none.
    QWidget* showPanel(const QString& id);
    void closePanels();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Group {
        Place place;
        QTabWidget* tabs = nullptr;
        QAction* button = nullptr;
    };

    Group addGroup(const PanelGroup& type);
    void showGroup(const Group& group);
    void markOpenGroups();

    Place left_;
    Place right_;
    QHash<QString, Panel*> panels_;
    QHash<const PanelGroup*, Group> groups_;
};

} // namespace fixpoint
