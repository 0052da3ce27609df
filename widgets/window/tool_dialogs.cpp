#include "core/edit/draft.h"
#include "core/ir/attribute_text.h"
#include "core/ops/onnx_schemas.h"
#include "core/support/refuse.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/window/dialogs.h"
#include "widgets/window/workspace.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>

#include <ranges>

namespace fixpoint {
namespace {

std::int64_t numberIn(const QLineEdit* field)
{
    bool isNumber = false;
    const std::int64_t number = field->text().trimmed().toLongLong(&isNumber);
    if (!isNumber)
        refuse("{} needs a whole number", field->objectName().toStdString());
    return number;
}

/// The selected values, and the first outputs of the selected nodes.
std::vector<ValueId> selectedValues(const Document& document)
{
    const Selection& selection = document.navigator().selection();
    std::vector<ValueId> values = selection.values;
    for (const NodeId node :
         selection.module.empty() ? selection.nodes : std::vector{selection.nodes.back()})
        values.push_back(document.scene()->model().nodes[node].output(0));
    std::erase(values, ValueId{});
    return values;
}

std::vector<ValueId> realInputs(const Scene& scene)
{
    std::vector<ValueId> inputs;
    for (const Declaration& input : *scene.model().main().inputs) {
        if (!scene.index().initializerOf(input.value))
            inputs.push_back(input.value);
    }
    return inputs;
}

QString describeValue(const Scene& scene, ValueId value)
{
    const SlotId slot = scene.slotOf(value);
    return shown(scene.model().values[value].name +
                 (slot ? ": " + label(scene.analysis->type(slot)) : ""));
}

/// Gives a function that tells which of the values are checked.
std::function<std::vector<ValueId>()> addChecklist(FormDialog& dialog, const QString& label,
                                                   const Scene& scene,
                                                   const std::vector<ValueId>& values,
                                                   bool areChecked)
{
    auto* list = new QListWidget;
    list->setObjectName(label);
    list->setAccessibleName(label);
    list->setMaximumHeight(120);
    for (const ValueId value : values)
        (new QListWidgetItem(describeValue(scene, value), list))
            ->setCheckState(areChecked ? Qt::Checked : Qt::Unchecked);
    dialog.form().addRow(label, list);
    return [list, values] {
        std::vector<ValueId> checked;
        for (int row = 0; row < list->count(); ++row) {
            if (list->item(row)->checkState() == Qt::Checked)
                checked.push_back(values[static_cast<std::size_t>(row)]);
        }
        return checked;
    };
}

} // namespace

void askToMakeDynamic(Workspace& workspace)
{
    Document& document = workspace.document();
    auto* dialog = new FormDialog(
        &workspace, "Make an axis dynamic",
        "Names an axis of the inputs, and changes every constant that has its number baked in.");
    QLineEdit* name = dialog->addField("Name", "batch");
    QLineEdit* axis = dialog->addField("Axis", "0");
    std::vector<ValueId> withAxes = realInputs(*document.scene());
    std::erase_if(withAxes, [&](ValueId input) {
        return document.scene()->analysis->type(input).rank() == 0;
    });
    const auto inputs = addChecklist(*dialog, "Inputs", *document.scene(), withAxes, true);
    dialog->ask("Preview", [=, &document] {
        document.startPreview(
            {MakeDynamic{inputs(), numberIn(axis), name->text().trimmed().toStdString()}});
    });
}

void askToBind(Workspace& workspace)
{
    Document& document = workspace.document();
    auto* dialog = new FormDialog(
        &workspace, "Bind sizes",
        "Writes numbers into the model in place of names. An empty field keeps its name.");
    std::map<std::string, QLineEdit*> fields;
    for (const NamedSize& size : document.scene()->analysis->sizes().all() | std::views::take(24)) {
        if (!size.isFormula)
            fields[size.name] = dialog->addField(
                shown(size.name), size.dim.isNumber() ? shown(toString(size.dim)) : "");
    }
    QCheckBox* simplifies = dialog->addCheck("Then simplify", true);
    dialog->ask("Preview", [=, &document] {
        Bind bind;
        for (const auto& [name, field] : fields) {
            if (!field->text().trimmed().isEmpty())
                bind.dims[name] = numberIn(field);
        }
        if (bind.dims.empty())
            refuse("Give at least one size a number");
        orRefuse(checkBindings(document.scene()->index(), bind.dims));
        const QString title = shown(describe(document.scene()->model(), bind)) +
                              (simplifies->isChecked() ? ", and simplify" : "");
        document.startPreview(simplifies->isChecked() ? std::vector<Edit>{bind, Simplify{}}
                                                      : std::vector<Edit>{bind},
                              title);
    });
}

void askToExtract(Workspace& workspace)
{
    Document& document = workspace.document();
    const std::vector<ValueId> values = selectedValues(document);
    auto* dialog = new FormDialog(
        &workspace, "Extract a sub-graph",
        "Keeps what computes the outputs. With no output checked, the model keeps its own. "
        "A value that is checked as an input is cut off there.");
    const auto outputs = addChecklist(*dialog, "Outputs", *document.scene(), values, true);
    const auto inputs = addChecklist(*dialog, "Inputs", *document.scene(), values, false);
    dialog->ask("Preview", [=, &document] {
        Extract extract{inputs(), outputs()};
        std::erase_if(extract.outputs,
                      [&](ValueId value) { return std::ranges::contains(extract.inputs, value); });
        document.startPreview({extract});
    });
}

void askToExpose(Workspace& workspace)
{
    Document& document = workspace.document();
    const ValueId value = selectedValues(document).front();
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
    dialog->ask("Preview", [=, &document] {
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

void askToConvertToFloat16(Workspace& workspace)
{
    auto* dialog = new FormDialog(
        &workspace, "Convert to float16",
        "Halves the weights. What needs float32, such as Resize's scales, keeps it.");
    QCheckBox* keepsPorts = dialog->addCheck("Keep the inputs and outputs in float32", true);
    dialog->ask("Preview", [=, &workspace] {
        workspace.document().startPreview({ConvertToFloat16{keepsPorts->isChecked()}});
    });
}

void askToSetOpset(Workspace& workspace)
{
    const int current = defaultOpset(workspace.document().scene()->model(), Model::mainGraph);
    auto* dialog = new FormDialog(
        &workspace, "Change the opset",
        QString("The model has opset %1. The newest is %2.").arg(current).arg(newestOpset("")));
    QLineEdit* opset = dialog->addField("Opset", QString::number(current));
    opset->selectAll();
    dialog->ask("Preview", [=, &workspace] {
        workspace.document().startPreview({SetOpset{numberIn(opset)}});
    });
}

void askToInlineBranch(Workspace& workspace)
{
    Document& document = workspace.document();
    const Scene& scene = *document.scene();
    const NodeId node = document.navigator().selection().node();
    const SlotId slot = scene.slotOf(scene.model().nodes[node].input(0));
    const std::string known = slot ? contentsText(scene.analysis->type(slot)) : "";
    const bool isDecided = known.contains("true") || known.contains("false");
    auto* dialog = new FormDialog(
        &workspace, "Inline a branch",
        isDecided ? "The condition is always " + shown(known) + "."
                  : "The condition is not known, so this can change what the model computes.");
    QComboBox* branch = dialog->addChoice("Branch", {"then", "else"});
    branch->setCurrentIndex(known.contains("false") ? 1 : 0);
    dialog->ask("Preview", [=, &document] {
        document.startPreview({InlineBranch{node, branch->currentIndex() == 0}});
    });
}

} // namespace fixpoint
