#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"
#include "widgets/findings/number_searches.h"
#include "widgets/window/dialogs.h"
#include "widgets/window/workspace.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QProcess>

#include <ranges>

// The dialogs of the searches that run a model many times.

namespace fixpoint {

void askForFloat32Set(Workspace& workspace)
{
    auto* dialog = new FormDialog(
        &workspace, "Find the Smallest Float32 Set",
        "Converts to float16, and keeps in float32 only the nodes that the outputs need. It runs "
        "the "
        "model on Verify's inputs, with the rounding of real hardware, so give it real ones.");
    const QLineEdit* field = dialog->addField("Tolerance in %", "1");
    dialog->ask("Search", [field, &workspace] {
        const double percent = field->text().replace(',', '.').remove('%').toDouble();
        if (!(percent > 0))
            refuseField(field, "The tolerance must be a number above 0");
        workspace.document().finding<Float16Finder>().start(percent / 100);
    });
}

void askToReduce(Workspace& workspace)
{
    auto* dialog = new FormDialog(
        &workspace, "Reduce a Failure",
        "Cuts the model down to the fewest nodes on which a command "
        "still fails, and writes them with "
        "their inputs. In the command, {} stands for the model, and {inputs} for those.");
    QLineEdit* command = dialog->addField("Command");
    command->setPlaceholderText("ONNX Runtime");
    const QCheckBox* differs = dialog->addCheck("Follow the difference that Verify finds", false);
    const QLineEdit* path = dialog->addFileField("File", QDir::current().filePath("reduced.onnx"),
                                                 "ONNX models (*.onnx)", QFileDialog::AcceptSave);
    dialog->ask("Reduce", [=, &workspace] {
        if (QFileInfo::exists(path->text()))
            refuseField(path, "That file exists; choose another name");
        if (const auto inputs = toPath(path->text()).replace_extension(".npz");
            QFileInfo::exists(toQString(inputs)))
            refuseField(path, fmt::format("Its inputs would replace {}; choose another name",
                                          inputs.filename().string()));
        workspace.document().finding<FailureReducer>().start(
            {std::from_range, QProcess::splitCommand(command->text()) |
                                  std::views::transform(&QString::toStdString)},
            differs->isChecked(), path->text());
    });
}

} // namespace fixpoint
