#include "core/edit/interface_edits.h"
#include "core/ir/attribute_text.h"
#include "core/support/refuse.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/window/dialogs.h"
#include "widgets/window/value_choices.h"
#include "widgets/window/workspace.h"

#include <QComboBox>
#include <QLineEdit>

namespace fixpoint {

void askToExpose(Workspace& workspace)
{
    Document& document = workspace.document();
    const ValueId value = document.navigator().selectedValue();
    auto* dialog =
        new FormDialog(&workspace, "Expose a value",
                       "Adds " + describeValue(*document.scene(), value) + " as the last output.");
    QLineEdit* name = dialog->addField("Name", shown(document.scene()->model().values[value].name));
    name->selectAll();
    dialog->ask("Expose", [=, &document] {
        orRefuse(document.apply({AddOutput{value, name->text().toStdString()}}));
    });
}

void askToConvertPort(Workspace& workspace)
{
    Document& document = workspace.document();
    const Scene& scene = *document.scene();
    std::vector<ConvertPort> ports;
    for (const ValueId input : realInputs(scene))
        ports.push_back({Side::Input, input});
    for (const Declaration& output : *scene.model().main().outputs)
        ports.push_back({Side::Output, output.value});
    QStringList names;
    for (const ConvertPort& port : ports)
        names << (port.side == Side::Input ? "Input " : "Output ") +
                     describeValue(scene, port.value);
    QStringList dtypes{"As it is"};
    for (const DType dtype : allDTypes())
        dtypes << shown(toString(dtype));
    const std::map<QString, QString> layouts{{"NCHW to NHWC", "0, 2, 3, 1"},
                                             {"NHWC to NCHW", "0, 3, 1, 2"}};

    auto* dialog = new FormDialog(
        &workspace, "Convert an input or output",
        "Changes what the caller passes or gets. A Cast and a Transpose keep the inside as it is.");
    QComboBox* which = dialog->addChoice("Port", names);
    const auto selected =
        std::ranges::find(ports, document.navigator().selection().value(), &ConvertPort::value);
    which->setCurrentIndex(selected == ports.end() ? 0
                                                   : static_cast<int>(selected - ports.begin()));
    QComboBox* dtype = dialog->addChoice("Element type", dtypes);
    QComboBox* layout = dialog->addChoice("Layout", {"As it is", "NCHW to NHWC", "NHWC to NCHW"});
    layout->setEditable(true);
    layout->setToolTip("Or type an order of the axes, such as 1, 0, 2");
    askToPreview(*dialog, document, [=, &document] {
        if (ports.empty())
            refuse("The model has no input or output");
        ConvertPort edit = ports[static_cast<std::size_t>(which->currentIndex())];
        edit.dtype = parseDType(dtype->currentText().toStdString()).value_or(DType::Unknown);
        if (const QString order = layout->currentText(); order != "As it is")
            edit.perm = orRefuse(
                parseIntegers((layouts.contains(order) ? layouts.at(order) : order).toStdString()));
        document.startPreview({edit});
    });
}

} // namespace fixpoint
