#pragma once

#include <QWidget>

// Each panel shows one side of a document. All are plain widgets to whoever lays them out.

namespace fixpoint {

class Document;

// Below the canvas
QWidget* newChangesPanel(Document& document);
QWidget* newPreferencesPanel(Document& document);
QWidget* newReadBacksPanel(Document& document);
QWidget* newProblemsPanel(Document& document);
QWidget* newWhyPanel(Document& document);
QWidget* newRequirementsPanel(Document& document);
QWidget* newHistoryPanel(Document& document);
QWidget* newDiffPanel(Document& document);
QWidget* newVerifyPanel(Document& document);
QWidget* newLogPanel();

// Beside it
QWidget* newOutlinePanel(Document& document);
QWidget* newOperatorsPanel(Document& document);

// Around it
QWidget* newTimeline(Document& document);
QWidget* newBreadcrumb(Document& document);
/// Says what needs the user's decision: a preview, a refused size, a file that changed.
QWidget* newBanner(Document& document, std::function<void()> reload);

/// Sends the log to the log panels too.
void captureLog();

} // namespace fixpoint
