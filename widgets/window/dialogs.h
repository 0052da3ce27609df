#pragma once

#include <QList>

#include <functional>

class QAction;
class QWidget;

// Each asks for what a command needs, and then starts it.

namespace fixpoint {

class Document;
class FormDialog;
class Edit;
class Workspace;

void askToExport(Workspace& workspace);
void askToExportPicture(Workspace& workspace);
/// `then` is called once the model is saved. Without a file yet, or with `asksForPath`, asks for
/// one.
void save(Workspace& workspace, bool asksForPath, const std::function<void()>& then = {});

void askToExpose(Workspace& workspace);
void askToConvertPort(Workspace& workspace);
void askForFloat32Set(Workspace& workspace);
void askToReduce(Workspace& workspace);

/// Shows a dialog whose button calls `start`, which starts a preview or throws a Refusal. The
/// dialog stays open until that is there, and after a refusal.
void askToPreview(FormDialog& dialog, Document& document, std::function<void()> start);

bool isOffered(const Edit& transform, const Document& document);
/// Has a field for each parameter that the selection does not settle. With none, it asks nothing.
void askToTransform(Workspace& workspace, Edit transform);

/// Runs any command by its name.
void showCommandPalette(QWidget* parent, const QList<QAction*>& actions);

} // namespace fixpoint
