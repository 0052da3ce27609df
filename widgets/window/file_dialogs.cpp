#include "core/io/protobuf_text.h"
#include "core/support/refuse.h"
#include "widgets/canvas/picture_export.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"
#include "widgets/document/storage.h"
#include "widgets/findings/verifier.h"
#include "widgets/panels/model_choice.h"
#include "widgets/window/dialogs.h"
#include "widgets/window/workspace.h"

#include <QAbstractButton>
#include <QCheckBox>
#include <QComboBox>
#include <QDir>
#include <QLabel>
#include <QLineEdit>

namespace fixpoint {
namespace {

QString suggestedPath(const Storage& storage, const QString& ending)
{
    const QFileInfo source(storage.path().isEmpty() ? QDir::current().filePath(storage.title())
                                                    : storage.path());
    return source.dir().filePath(source.completeBaseName() + ending);
}

/// What is on show would not be what is written.
bool refusesForPreview(Document& document)
{
    if (document.preview())
        emit document.refused("Apply or discard the preview first");
    return document.preview().has_value();
}

} // namespace

void askToExport(Workspace& workspace)
{
    Document& document = workspace.document();
    if (refusesForPreview(document))
        return;
    auto* dialog = new FormDialog(
        &workspace, "Export",
        "Writes the model with every inferred type. A name that ends in .onnxtxt gives ONNX text.");
    const Storage::Export last = document.storage().lastExport().value_or(
        Storage::Export{suggestedPath(document.storage(), ".fixed.onnx")});
    QLineEdit* path =
        dialog->addFileField("File", last.path, modelFileFilter, QFileDialog::AcceptSave);
    QComboBox* weights =
        dialog->addChoice("Weights", {"Where they are now", "Inside the file", "Beside the file"});
    weights->setCurrentIndex(static_cast<int>(last.weights));
    QCheckBox* verifies = dialog->addCheck("Then verify it in ONNX Runtime", false);
    if (document.scene()->analysis->hasErrors())
        dialog->form()
            .addText({}, "The model still has errors, at least at the sizes being tried.")
            ->setForegroundRole(QPalette::BrightText);
    dialog->ask("Export", [=, &document, confirmed = QString()]() mutable {
        if (path->text().isEmpty())
            refuse("Give the file a name");
        QStringList warnings;
        if (QFileInfo::exists(path->text()))
            warnings << "That file exists, and will be replaced.";
        if (const auto loss = lossOnSaving(document.history().current(), toPath(path->text())))
            warnings << shown(*loss);
        if (!warnings.isEmpty() && std::exchange(confirmed, path->text()) != path->text())
            refuse("{} Press Export again to go on.", warnings.join(' ').toStdString());
        document.storage().exportTo(path->text(),
                                    static_cast<WeightPlacement>(weights->currentIndex()),
                                    [&document, runs = verifies->isChecked(), file = path->text()] {
                                        if (runs)
                                            document.finding<Verifier>().verify(file);
                                    });
    });
}

void askToExportPicture(Workspace& workspace)
{
    Document& document = workspace.document();
    const QString path = QFileDialog::getSaveFileName(&workspace, "Export the picture",
                                                      suggestedPath(document.storage(), ".svg"),
                                                      "Pictures (*.svg *.png *.pdf)");
    if (!path.isEmpty())
        document.report(exportPicture(document, path), "Exported " + path);
}

void save(Workspace& workspace, bool asksForPath, const std::function<void()>& then)
{
    if (refusesForPreview(workspace.document()))
        return;
    Storage& storage = workspace.document().storage();
    QString path = storage.path();
    // Saving unasked would overwrite what another program has written.
    if (asksForPath || path.isEmpty() || protobufSpellingOf(toPath(path)) ||
        storage.isChangedOnDisk())
        path = QFileDialog::getSaveFileName(&workspace, "Save the model",
                                            suggestedPath(storage, ".onnx"), modelFileFilter);
    if (path.isEmpty())
        return;
    const QString loss =
        shown(lossOnSaving(workspace.document().history().current(), toPath(path)).value_or(""));
    if (loss.isEmpty() || workspace.acceptedLosses().contains(loss))
        return storage.save(path, then);
    QMessageBox* box = showMessage(&workspace, loss, QMessageBox::Save | QMessageBox::Cancel);
    box->button(QMessageBox::Save)->setText("Save anyway");
    QObject::connect(box, &QDialog::finished, &workspace, [=, &workspace, &storage](int answer) {
        if (answer != QMessageBox::Save)
            return;
        workspace.acceptedLosses() << loss;
        storage.save(path, then);
    });
}

} // namespace fixpoint
