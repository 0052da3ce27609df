#pragma once

#include "widgets/document/document.h"

#include <QMainWindow>

class QSplitter;

namespace fixpoint {

class Canvas;
class PanelRail;

/// One tab: a document, with its canvas, its panels and its inspector.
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
    /// For the tabs that open later.
    void rememberLayout() const;
    /// What the user has agreed to lose by saving, and so is not asked about again.
    QStringList& acceptedLosses() { return acceptedLosses_; }

private:
    QDockWidget* addDock(const QString& title, Qt::DockWidgetArea area);
    void setPanelWidth(int width);

    std::unique_ptr<Document> document_;
    Canvas* canvas_;
    /// Between the graph and the panels to its right.
    QSplitter* splitter_;
    QDockWidget* outline_;
    QDockWidget* inspector_;
    PanelRail* rail_ = nullptr;
    int panelWidth_ = 0;
    QStringList acceptedLosses_;
};

} // namespace fixpoint
