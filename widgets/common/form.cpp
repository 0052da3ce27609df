#include "widgets/common/form.h"

#include "widgets/common/link_label.h"
#include "widgets/common/text.h"

#include <QComboBox>
#include <QCompleter>
#include <QFormLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QToolButton>

namespace fixpoint {
namespace {

constexpr int widestLabel = 120;

/// Long names have no spaces to wrap at, and must not widen the form.
QLabel* narrowable(QLabel* label)
{
    QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    label->setSizePolicy(policy);
    return label;
}

/// Until something is typed into it, undo and redo belong to the document.
class Field final : public QLineEdit {
protected:
    bool event(QEvent* event) override
    {
        const auto* key =
            event->type() == QEvent::ShortcutOverride ? static_cast<QKeyEvent*>(event) : nullptr;
        if (key && !isModified() &&
            (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)))
            return false;
        return QLineEdit::event(event);
    }
};

QWidget* rowOf(QWidget* first, const std::vector<Form::Button>& buttons)
{
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->setSpacing(first ? 0 : 4);
    if (first)
        layout->addWidget(first, 1);
    for (const auto& [text, action, toolTip] : buttons) {
        auto* button = new QToolButton;
        button->setText(asCaption(text));
        button->setObjectName(toolTip.isEmpty() ? text : toolTip);
        button->setAccessibleName(button->objectName());
        button->setToolTip(asToolTip(toolTip));
        button->setAutoRaise(first != nullptr);
        QObject::connect(button, &QToolButton::clicked, row, action);
        layout->addWidget(button);
    }
    if (!first)
        layout->addStretch();
    return row;
}

} // namespace

Form::Form(QWidget* parent) : QWidget(parent), layout_(new QFormLayout(this))
{
    layout_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    layout_->setContentsMargins(10, 6, 10, 10);
    layout_->setVerticalSpacing(4);
}

void Form::addHeading(const QString& text)
{
    QLabel* heading = narrowable(plainLabel(text));
    QFont font = heading->font();
    font.setBold(true);
    heading->setFont(font);
    heading->setContentsMargins(0, layout_->rowCount() == 0 ? 0 : 9, 0, 0);
    layout_->addRow(heading);
}

void Form::addRow(const QString& label, QWidget* widget)
{
    if (label.isEmpty())
        return layout_->addRow(widget);
    QLabel* name = plainLabel(fontMetrics().elidedText(label, Qt::ElideMiddle, widestLabel));
    name->setWordWrap(false);
    name->setToolTip(asToolTip(label));
    name->setForegroundRole(QPalette::PlaceholderText);
    layout_->addRow(name, widget);
}

QLabel* Form::addText(const QString& label, const QString& text)
{
    QLabel* value = narrowable(plainLabel(text));
    value->setTextInteractionFlags(Qt::TextSelectableByMouse);
    addRow(label, value);
    return value;
}

QLabel* Form::addNote(const QString& text)
{
    QLabel* note = addText({}, text);
    note->setForegroundRole(QPalette::PlaceholderText);
    return note;
}

QLabel* Form::addLink(const QString& label, const QString& text, std::function<void()> action)
{
    QLabel* link = narrowable(new LinkLabel(text, std::move(action)));
    link->setToolTip(asToolTip(text));
    addRow(label, link);
    return link;
}

QLabel* Form::addRefusal()
{
    QLabel* refusal = addText({}, {});
    refusal->setObjectName("refusal");
    refusal->setForegroundRole(QPalette::BrightText);
    layout_->setRowVisible(refusal, false);
    return refusal;
}

QLineEdit* Form::addField(const QString& label, const QString& text, Commit commit,
                          const std::vector<Button>& buttons)
{
    auto* field = new Field;
    field->setMaxLength(INT32_MAX);
    field->setText(text);
    // The end of a path says more than its start.
    field->setCursorPosition(text.startsWith('/') ? static_cast<int>(text.size()) : 0);
    field->setObjectName(label);
    field->setAccessibleName(label);
    addRow(label, buttons.empty() ? field : rowOf(field, buttons));
    QLabel* refusal = addRefusal();
    connect(field, &QLineEdit::editingFinished, this,
            [this, field, refusal, last = text, commit = std::move(commit)]() mutable {
                const Result<> result = field->text() == last ? Result<>() : commit(field->text());
                if (result) {
                    last = field->text();
                    field->setModified(false);
                }
                refusal->setText(result ? QString() : shown(result.error().message));
                layout_->setRowVisible(refusal, !result);
            });
    return field;
}

QComboBox* Form::addChoice(const QString& label, const QStringList& options, const QString& current,
                           Commit commit)
{
    auto* choice = new QComboBox;
    choice->setObjectName(label);
    choice->setAccessibleName(label);
    choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    choice->addItems(options);
    if (!options.contains(current))
        choice->addItem(current);
    choice->setCurrentText(current);
    addRow(label, choice);
    QLabel* refusal = addRefusal();
    connect(choice, &QComboBox::textActivated, this,
            [this, refusal, commit = std::move(commit)](const QString& text) {
                const Result<> result = commit(text);
                refusal->setText(result ? QString() : shown(result.error().message));
                layout_->setRowVisible(refusal, !result);
            });
    return choice;
}

void Form::addButtons(const std::vector<Button>& buttons, const QString& label)
{
    addRow(label, rowOf(nullptr, buttons));
}

void Form::addWithButtons(const QString& text, const std::vector<Button>& buttons)
{
    QWidget* row = rowOf(narrowable(plainLabel(text)), buttons);
    row->layout()->setSpacing(4);
    for (QToolButton* button : row->findChildren<QToolButton*>())
        button->setAutoRaise(false);
    addRow({}, row);
}

FormHolder::FormHolder(const QString& name)
{
    setObjectName(name);
    (new QVBoxLayout(this))->setContentsMargins({});
    hide();
}

Form& FormHolder::renew()
{
    if (form_) {
        form_->hide();
        form_->deleteLater();
    }
    form_ = new Form;
    form_->layout()->setContentsMargins(8, 4, 8, 4);
    layout()->addWidget(form_);
    return *form_;
}

void addCompletions(QLineEdit* field, std::function<QStringList()> texts)
{
    // The list may be long, so it waits for the first key.
    QObject::connect(
        field, &QLineEdit::textEdited, field,
        [field, texts = std::move(texts)] {
            auto* completer = new QCompleter(texts(), field);
            completer->setCaseSensitivity(Qt::CaseInsensitive);
            completer->setFilterMode(Qt::MatchContains);
            field->setCompleter(completer);
        },
        Qt::SingleShotConnection);
}

} // namespace fixpoint
