#pragma once

#include <QWidget>

#include <span>

namespace fixpoint {

class Document;
class Panel;

/// The panels that answer one question of the user's. A group has a button on the rail.
struct PanelGroup {
    enum class Dock { Side, Bottom };

    /// Also the name of its icon.
    const char* id;
    const char* title;
    const char* question;
    Dock dock;
};

struct PanelType {
    /// What code and `--panel` call it. It stays when the title is reworded.
    const char* id;
    const char* title;
    const PanelGroup* group;
    Panel* (*create)(Document&);
    const char* shortcut = "";
};

/// In the order of their tabs.
std::span<const PanelType> panelTypes();

// The bars around the canvas
QWidget* newTimeline(Document& document);
QWidget* newBreadcrumb(Document& document);
/// Says what needs the user's decision: a preview, a refused size, a changed file, a cancel.
QWidget* newBanner(Document& document, std::function<void()> reload);

/// Sends the log to the log panels too.
void captureLog();

} // namespace fixpoint
