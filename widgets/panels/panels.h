#pragma once

#include <QWidget>

#include <span>

namespace fixpoint {

class Document;
class Panel;

/// The panels that answer one question of the user's. A group has a button on the rail.
struct PanelGroup {
    /// Of the graph. On either, the panels have its full height.
    enum class Side { Left, Right };

    const char* icon;
    const char* title;
    const char* question;
    Side side = Side::Right;
};

struct PanelType {
    /// What code and `--panel` call it. It stays when the title is reworded.
    const char* id;
    const char* title;
    const PanelGroup* group;
    Panel* (*create)(Document&);
    const char* shortcut = "";
    /// Other words by which the palette finds it.
    const char* keywords = "";
};

/// In the order of their tabs.
std::span<const PanelType> panelTypes();

// The bars around the canvas
QWidget* newTimeline(Document& document);
QWidget* newBreadcrumb(Document& document);
/// Says what needs the user's decision: a preview, a stopped script, a refused size, a changed
/// file, a cancel.
QWidget* newBanner(Document& document, std::function<void()> reload);

/// Sends the log to the log panels too.
void captureLog();

} // namespace fixpoint
