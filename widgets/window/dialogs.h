#pragma once

#include <QList>

class QAction;
class QWidget;

// Each asks for what a command needs, and then starts it.

namespace fixpoint {

class Workspace;

void askToExport(Workspace& workspace);
void askToExportPicture(Workspace& workspace);
/// `then` is called once the model is saved. Without a file yet, or with `asksForPath`, asks for
/// one.
void save(Workspace& workspace, bool asksForPath, const std::function<void()>& then = {});

void askToMakeDynamic(Workspace& workspace);
void askToBind(Workspace& workspace);
void askToExtract(Workspace& workspace);
void askToExpose(Workspace& workspace);
void askToConvertPort(Workspace& workspace);
void askToConvertToFloat16(Workspace& workspace);
void askToSetOpset(Workspace& workspace);
void askToInlineBranch(Workspace& workspace);

/// Runs any command by its name.
void showCommandPalette(QWidget* parent, const QList<QAction*>& actions);

} // namespace fixpoint
