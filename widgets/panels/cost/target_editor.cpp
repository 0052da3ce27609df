#include "widgets/panels/cost/target_editor.h"

#include "core/support/file.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/target/target.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"

#include <QCheckBox>
#include <QFontDatabase>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace fixpoint {
namespace {

constexpr std::string_view exampleTarget =
    "version 2\ntitle Our chip\nopsets 13-17\nrank 4\nstatic\nAdd\nConv\nRelu\n";

/// Any other can be typed into the text.
constexpr std::array usualTypes{DType::Float32, DType::Float16, DType::BFloat16, DType::Float64,
                                DType::Bool,    DType::Int8,    DType::UInt8,    DType::Int16,
                                DType::Int32,   DType::Int64};

void setHasType(QPlainTextEdit& editor, DType dtype, bool has)
{
    const std::string text = editor.toPlainText().toStdString();
    std::vector<DType> types = parseTarget(text).value_or(Target{}).elementTypes;
    if (types.empty())
        types.assign_range(usualTypes);
    std::erase(types, dtype);
    if (has)
        types.push_back(dtype);
    // Unlike setting the text, this can be undone.
    editor.selectAll();
    editor.insertPlainText(QString::fromStdString(withElementTypes(text, types)));
    editor.moveCursor(QTextCursor::Start);
}

/// They follow the text, and change it.
QWidget* newTypeBoxes(QPlainTextEdit* editor)
{
    constexpr int columns = 5;
    auto* boxes = new QWidget;
    auto* grid = new QGridLayout(boxes);
    grid->setContentsMargins({});
    std::map<DType, QCheckBox*> byType;
    for (int place = 0; const DType dtype : usualTypes) {
        auto* box = byType[dtype] = new QCheckBox(shown(toString(dtype)));
        box->setObjectName(box->text());
        grid->addWidget(box, place / columns, place % columns);
        ++place;
        QObject::connect(box, &QCheckBox::clicked, editor,
                         [editor, dtype](bool has) { setHasType(*editor, dtype, has); });
    }
    QObject::connect(editor, &QPlainTextEdit::textChanged, boxes, [editor, boxes, byType] {
        const Result<Target> target = parseTarget(editor->toPlainText().toStdString());
        boxes->setEnabled(target.has_value());
        for (const auto& [dtype, box] : byType)
            box->setChecked(target && target->hasType(dtype));
    });
    return boxes;
}

/// A target may replace only the file that it was read from.
void saveTarget(const std::string& text, const std::string& path, const std::string& source)
{
    if (const Result<Target> target = parseTarget(text); !target)
        refuse("The target cannot be read: {}", target.error().message);
    if (path.empty())
        refuse("The target needs a file");
    if (std::error_code error; path != source && std::filesystem::exists(path, error))
        refuse("{} exists already. Choose a new name", inQuotes(path));
    orRefuse(writeFile(path, text));
}

} // namespace

void editTarget(QWidget* parent, const std::string& nameOrFile,
                const std::function<void(const QString&)>& saved)
{
    constexpr QSize leastSize{520, 300};
    const Result<std::string> text =
        nameOrFile.empty() ? std::string(exampleTarget) : textOfTarget(nameOrFile);
    if (!text) {
        showMessage(parent, shown(text.error().message));
        return;
    }
    auto* dialog = new FormDialog(
        parent, "Edit the Target",
        "After its settings, each line names an operator that the target runs, and may limit it.");
    auto* editor = new QPlainTextEdit;
    editor->setObjectName("Target text");
    editor->setAccessibleName("Target text");
    editor->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    editor->setLineWrapMode(QPlainTextEdit::NoWrap);
    editor->setTabChangesFocus(true);
    editor->setMinimumSize(leastSize);
    dialog->form().addRow({}, editor);
    dialog->form().addRow("Element types", newTypeBoxes(editor));
    const bool isBuiltIn = std::ranges::contains(builtInTargets(), nameOrFile);
    editor->setPlainText(QString::fromStdString(
        isBuiltIn ? asOwnTarget(*text) : std::string(withoutByteOrderMark(*text))));

    const std::string source = isBuiltIn ? "" : nameOrFile;
    const QLineEdit* file = dialog->addFileField("File", QString::fromStdString(source),
                                                 "Targets (*.txt)", QFileDialog::AcceptSave);
    dialog->ask("Save", [=] {
        saveTarget(editor->toPlainText().toStdString(), file->text().toStdString(), source);
        saved(file->text());
    });
}

} // namespace fixpoint
