#include "widgets/common/form.h"

#include "widgets/common/flow_layout.h"
#include "widgets/common/icons.h"
#include "widgets/common/link_label.h"
#include "widgets/common/text.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QCompleter>
#include <QFormLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QStyleOptionFrame>
#include <QStylePainter>
#include <QToolButton>

namespace fixpoint {
namespace {

/// Long names have no spaces to wrap at, and must not widen the form.
QLabel* narrowable(QLabel* label)
{
    QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    label->setSizePolicy(policy);
    return label;
}

class Field final : public QLineEdit {
public:
    Field(const QString& text, Form::Commit commit) : commit_(std::move(commit)), committed_(text)
    {
        setMaxLength(INT32_MAX);
        setText(text);
        connect(this, &QLineEdit::editingFinished, this, &Field::commit);
    }

    void setReport(Form::Report report) { report_ = std::move(report); }
    void report(const Result<>& result) const { report_(result); }

    void setBrief(const QString& brief)
    {
        brief_ = brief;
        setAttribute(Qt::WA_Hover);
        setFixedHeight(fontMetrics().height() + 4);
    }

    /// False where the text is refused, unless the user has seen that refusal before.
    bool commit()
    {
        const Result<> result = text() == committed_ ? Result<>() : commit_(text());
        report_(result);
        if (!result)
            return std::exchange(refused_, text()) == text();
        committed_ = text();
        refused_.reset();
        setModified(false);
        return true;
    }

protected:
    /// At rest, a text that is too long is shortened, and not cut through.
    void paintEvent(QPaintEvent* event) override
    {
        constexpr int inset = 6;
        const QRect inner = rect().adjusted(inset, 0, -inset, 0);
        const bool isBrief = !brief_.isEmpty() && !refused_;
        if (hasFocus() || (!isBrief && fontMetrics().horizontalAdvance(text()) <= inner.width()))
            return QLineEdit::paintEvent(event);
        QStylePainter painter(this);
        QStyleOptionFrame frame;
        initStyleOption(&frame);
        if (!isBrief || underMouse())
            painter.drawPrimitive(QStyle::PE_PanelLineEdit, frame);
        // The end of a path says more than its start.
        const Qt::TextElideMode mode = text().startsWith('/') ? Qt::ElideLeft : Qt::ElideMiddle;
        painter.drawText(inner, Qt::AlignVCenter,
                         fontMetrics().elidedText(isBrief ? brief_ : text(), mode, inner.width()));
    }

    bool event(QEvent* event) override
    {
        // Until something is typed into it, undo and redo belong to the document.
        const auto* key =
            event->type() == QEvent::ShortcutOverride ? static_cast<QKeyEvent*>(event) : nullptr;
        if (key && !isModified() &&
            (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)))
            return false;
        return QLineEdit::event(event);
    }

private:
    Form::Commit commit_;
    Form::Report report_;
    QString committed_;
    QString brief_;
    std::optional<QString> refused_;
};

/// Without a first widget, the buttons wrap.
QWidget* rowOf(QWidget* first, const std::vector<Form::Button>& buttons)
{
    auto* row = new QWidget;
    if (first)
        (new QHBoxLayout(row))->addWidget(first, 1);
    else
        row->setLayout(new FlowLayout);
    row->layout()->setContentsMargins({});
    row->layout()->setSpacing(first ? 0 : 4);
    for (const Form::Button& each : buttons) {
        QToolButton* button = newButton(each);
        button->setAutoRaise(first != nullptr);
        row->layout()->addWidget(button);
    }
    return row;
}

} // namespace

QToolButton* newButton(const Form::Button& description)
{
    // The texts that stand for an icon.
    static const QHash<QString, QString> icons{
        {"×", "close"}, {"↑", "arrow-up"}, {"→", "arrow-right"}};
    const auto& [text, action, toolTip] = description;
    auto* button = new QToolButton;
    button->setText(asCaption(text));
    if (icons.contains(text)) {
        button->setIcon(icon(icons.value(text)));
        button->setIconSize({14, 14});
        button->setFixedSize(20, 20);
    }
    button->setObjectName(toolTip.isEmpty() ? text : toolTip);
    button->setAccessibleName(button->objectName());
    button->setToolTip(asToolTip(toolTip));
    QObject::connect(button, &QToolButton::clicked, button, action);
    return button;
}

Form::Form(QWidget* parent) : QWidget(parent), layout_(new QFormLayout(this))
{
    layout_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    layout_->setContentsMargins(12, 10, 12, 12);
    layout_->setLabelAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    layout_->setHorizontalSpacing(8);
    layout_->setVerticalSpacing(4);
}

void Form::addHeading(const QString& text)
{
    QLabel* heading = narrowable(plainLabel(text));
    QFont font = heading->font();
    font.setWeight(QFont::DemiBold);
    heading->setFont(font);
    heading->setContentsMargins(0, layout_->rowCount() == 0 ? 0 : 12, 0, 2);
    layout_->addRow(heading);
}

void Form::addRow(const QString& label, QWidget* widget)
{
    if (label.isEmpty())
        return layout_->addRow(widget);
    QLabel* name = plainLabel(fontMetrics().elidedText(label, Qt::ElideMiddle, widestLabel_));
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

QLabel* Form::addLink(const QString& label, const QString& text, std::function<void()> action,
                      const std::vector<Button>& buttons)
{
    QLabel* link = narrowable(new LinkLabel(text, std::move(action)));
    link->setToolTip(asToolTip(text));
    addRow(label, buttons.empty() ? link : rowOf(link, buttons));
    return link;
}

Form::Report Form::addRefusal()
{
    QLabel* refusal = addText({}, {});
    refusal->setObjectName("refusal");
    refusal->setForegroundRole(QPalette::BrightText);
    layout_->setRowVisible(refusal, false);
    return [this, refusal](const Result<>& result) {
        refusal->setText(result ? QString() : shown(result.error().message));
        layout_->setRowVisible(refusal, !result);
    };
}

QLineEdit* Form::addField(const QString& label, const QString& text, Commit commit,
                          const std::vector<Button>& buttons)
{
    auto* field = new Field(text, std::move(commit));
    // The end of a path says more than its start.
    field->setCursorPosition(text.startsWith('/') ? static_cast<int>(text.size()) : 0);
    field->setObjectName(label);
    field->setAccessibleName(label);
    addRow(label, buttons.empty() ? field : rowOf(field, buttons));
    field->setReport(addRefusal());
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
    connect(choice, &QComboBox::textActivated, this,
            [report = addRefusal(), commit = std::move(commit)](const QString& text) {
                report(commit(text));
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
        button->setAutoRaise(!button->icon().isNull());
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
    form_->layout()->setContentsMargins(12, 4, 8, 4);
    layout()->addWidget(form_);
    return *form_;
}

void showBriefly(QLineEdit* field, const QString& brief)
{
    dynamic_cast<Field&>(*field).setBrief(brief);
}

void reportBelow(const QLineEdit* field, const Result<>& result)
{
    dynamic_cast<const Field&>(*field).report(result);
}

bool commitTyping(const QWidget& parent)
{
    QWidget* focused = parent.focusWidget();
    if (auto* field = dynamic_cast<Field*>(focused))
        return field->commit();
    // A cell's editor lies in the viewport of its table, and commits when it loses the focus.
    if (qobject_cast<QLineEdit*>(focused)) {
        if (auto* table = qobject_cast<QAbstractItemView*>(focused->parent()->parent()))
            table->setFocus();
    }
    return true;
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
