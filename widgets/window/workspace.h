#pragma once

#include "widgets/document/document.h"

#include <QMainWindow>

class QTabWidget;

namespace fixpoint {

class Canvas;
class FindPanel;

/// One tab: a document, with its canvas and its docks.
class Workspace : public QMainWindow {
public:
    /// `reload` is what the banner offers once another program has changed the file.
    Workspace(std::unique_ptr<Document> document, const std::function<void(Workspace&)>& reload);
    ~Workspace() override;

    Document& document() const { return *document_; }
    Canvas& canvas() const { return *canvas_; }
    FindPanel& findPanel() const { return *find_; }

    /// Brings the panel with this title to the front, and returns it.
    QWidget* showPanel(const QString& title);
    void resetDocks();

private:
    QDockWidget* addDock(const QString& title, Qt::DockWidgetArea area, QWidget* content);
    void addPanels();
    void followDocument();

    std::unique_ptr<Document> document_;
    Canvas* canvas_;
    FindPanel* find_;
    QTabWidget* side_;
    QTabWidget* bottom_;
    bool hadErrors_ = false;
};

} // namespace fixpoint
