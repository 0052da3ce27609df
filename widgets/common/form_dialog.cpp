#include "widgets/common/form_dialog.h"

#include "widgets/common/text.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QVBoxLayout>

namespace fixpoint {
namespace {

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
    setMinimumWidth(520);
    (new QVBoxLayout(this))->addWidget(form_);
    form_->addText({}, purpose)->setContentsMargins(0, 0, 0, 8);
}

QLineEdit* FormDialog::addField(const QString& label, const QString& text)
{
    return form_->addField(label, text, acceptAnything);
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
    return field;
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
    const Form::Report report = form_->addRefusal();
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Ok)->setText(verb);
    layout()->addWidget(buttons);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [this, report, act = std::move(act)] {
        if (const Result<> done = attempt(act))
            accept();
        else
            report(done);
    });
    open();
    const QList<QWidget*> parts = form_->findChildren<QWidget*>();
    const auto first = std::ranges::find_if(
        parts, [](const QWidget* part) { return (part->focusPolicy() & Qt::TabFocus) != 0; });
    if (first != parts.end())
        (*first)->setFocus(Qt::TabFocusReason);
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
