#include "widgets/common/form_dialog.h"

#include "widgets/common/text.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScreen>
#include <QVBoxLayout>

namespace fixpoint {
namespace {

struct FieldRefusal : Refusal {
    FieldRefusal(const QLineEdit* at, const std::string& text) : Refusal(text), field(at) {}

    const QLineEdit* field;
};

Result<> acceptAnything(const QString& /*text*/)
{
    return {};
}

} // namespace

FormDialog::FormDialog(QWidget* parent, const QString& title, const QString& purpose)
    : QDialog(parent), form_(new Form)
{
    setWindowTitle(title);
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(600);
    form_->setWidestLabel(300);
    (new QVBoxLayout(this))->addWidget(form_);
    form_->addText({}, purpose)->setContentsMargins(0, 0, 0, 8);
}

QLineEdit* FormDialog::addField(const QString& label, const QString& text)
{
    return fields_.emplace_back(form_->addField(label, text, acceptAnything));
}

QLineEdit* FormDialog::addFileField(const QString& label, const QString& path,
                                    const QString& filter, QFileDialog::AcceptMode mode)
{
    const auto browse = [=, this] {
        auto* field = form_->findChild<QLineEdit*>(label);
        const QString chosen =
            mode == QFileDialog::AcceptOpen
                ? QFileDialog::getOpenFileName(this, windowTitle(), field->text(), filter)
                : QFileDialog::getSaveFileName(this, windowTitle(), field->text(), filter, nullptr,
                                               QFileDialog::DontConfirmOverwrite);
        if (!chosen.isEmpty())
            field->setText(chosen);
    };
    QLineEdit* field = form_->addField(label, path, acceptAnything, {{"Browse…", browse}});
    field->selectAll();
    return fields_.emplace_back(field);
}

QComboBox* FormDialog::addChoice(const QString& label, const QStringList& options)
{
    return form_->addChoice(label, options, options.value(0), acceptAnything);
}

QCheckBox* FormDialog::addCheck(const QString& text, bool isChecked)
{
    auto* check = new QCheckBox(asCaption(text));
    check->setObjectName(text);
    check->setChecked(isChecked);
    form_->addRow({}, check);
    return check;
}

void FormDialog::ask(const QString& verb, std::function<void()> act)
{
    askAndWait(verb, [this, act = std::move(act)] {
        act();
        conclude({});
    });
}

void FormDialog::conclude(const Result<>& result)
{
    concludeAt(nullptr, result);
}

void FormDialog::concludeAt(const QLineEdit* field, const Result<>& result)
{
    if (result)
        return accept();
    setWaiting(false);
    if (!field)
        field = likelyCause();
    if (field)
        reportBelow(field, result);
    else
        report_(result);
}

/// The only field, or the only one that the user has changed. Null where there is no such one.
const QLineEdit* FormDialog::likelyCause() const
{
    QList<const QLineEdit*> changed;
    for (const auto& [field, text] : std::views::zip(fields_, suggestions_)) {
        if (field->text() != text || fields_.size() == 1)
            changed << field;
    }
    return changed.size() == 1 ? changed.front() : nullptr;
}

void FormDialog::setWaiting(bool isWaiting)
{
    confirm_->setEnabled(!isWaiting);
    confirm_->setText(isWaiting ? "Working…" : verb_);
}

void FormDialog::askAndWait(const QString& verb, std::function<void()> start)
{
    verb_ = verb;
    for (const QLineEdit* field : std::as_const(fields_))
        suggestions_ << field->text();
    report_ = form_->addRefusal();
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    confirm_ = buttons->button(QDialogButtonBox::Ok);
    setWaiting(false);
    layout()->addWidget(buttons);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [this, start = std::move(start)] {
        report_({});
        for (const QLineEdit* field : std::as_const(fields_))
            reportBelow(field, {});
        setWaiting(true);
        try {
            start();
        } catch (const FieldRefusal& refusal) {
            concludeAt(refusal.field, std::unexpected(Error{refusal.message}));
        } catch (const Refusal& refusal) {
            conclude(std::unexpected(Error{refusal.message}));
        }
    });
    // Qt would keep it to two thirds of the screen, at the cost of the wrapped texts.
    const int width = std::max(sizeHint().width(), minimumWidth());
    resize(width, std::min(std::max(heightForWidth(width), sizeHint().height()),
                           screen()->availableSize().height()));
    open();

    const QList<QWidget*> parts = form_->findChildren<QWidget*>();
    const auto first = std::ranges::find_if(
        parts, [](const QWidget* part) { return (part->focusPolicy() & Qt::TabFocus) != 0; });
    if (first != parts.end())
        (*first)->setFocus(Qt::TabFocusReason);
}

void refuseField(const QLineEdit* field, const std::string& message)
{
    throw FieldRefusal(field, message);
}

QMessageBox* showMessage(QWidget* parent, const QString& text, QMessageBox::StandardButtons buttons)
{
    auto* box =
        new QMessageBox(buttons == QMessageBox::Ok ? QMessageBox::Warning : QMessageBox::Question,
                        "Fixpoint", {}, buttons, parent);
    box->setTextFormat(Qt::PlainText);
    box->setText(text);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
    return box;
}

} // namespace fixpoint
