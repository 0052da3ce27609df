#pragma once

#include "widgets/document/document.h"

#include <QMainWindow>

namespace fixpoint {

class Canvas;
class PanelRail;

/// One tab: a document, with its canvas and its docks.
class Workspace : public QMainWindow {
public:
    /// `reload` is what the banner offers once another program has changed the file.
    Workspace(std::unique_ptr<Document> document, const std::function<void(Workspace&)>& reload);
    ~Workspace() override;

    Document& document() const { return *document_; }
    Canvas& canvas() const { return *canvas_; }

    /// Brings the panel with this id to the front, and returns it; null where there is none.
    QWidget* showPanel(const QString& id);
    /// Leaves the graph and the inspector.
    void closePanels();
    void resetDocks();
    /// What the user has agreed to lose by saving, and so is not asked about again.
    QStringList& acceptedLosses() { return acceptedLosses_; }

private:
    QDockWidget* addDock(const QString& title, Qt::DockWidgetArea area);

    std::unique_ptr<Document> document_;
    Canvas* canvas_;
    QDockWidget* side_;
    QDockWidget* bottom_;
    QDockWidget* inspector_;
    PanelRail* rail_;
    QStringList acceptedLosses_;
};

} // namespace fixpoint
