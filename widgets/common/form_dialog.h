#pragma once

#include "widgets/common/form.h"

#include <QFileDialog>
#include <QMessageBox>

class QCheckBox;
class QPushButton;

namespace fixpoint {

/// Asks for a few values. It stays open, and says why, as long as they are refused.
class FormDialog : public QDialog {
public:
    FormDialog(QWidget* parent, const QString& title, const QString& purpose);

    Form& form() { return *form_; }
    QLineEdit* addField(const QString& label, const QString& text = {});
    QLineEdit* addFileField(const QString& label, const QString& path, const QString& filter,
                            QFileDialog::AcceptMode mode);
    QComboBox* addChoice(const QString& label, const QStringList& options);
    QCheckBox* addCheck(const QString& text, bool isChecked);

    /// Shows the dialog, which deletes itself when it closes. `act` may throw a Refusal.
    void ask(const QString& verb, std::function<void()> act);

    /// The same for work in the background, which `start` begins and which ends in `conclude`.
    void askAndWait(const QString& verb, std::function<void()> start);
    /// Closes the dialog, or says why it stays open.
    void conclude(const Result<>& result);

private:
    void concludeAt(const QLineEdit* field, const Result<>& result);
    void setWaiting(bool isWaiting);
    const QLineEdit* likelyCause() const;

    Form* form_;
    QList<QLineEdit*> fields_;
    /// The texts that they started with.
    QStringList suggestions_;
    QPushButton* confirm_ = nullptr;
    QString verb_;
    Form::Report report_;
};

/// Throws a Refusal that a dialog shows below this field of its own.
[[noreturn]] void refuseField(const QLineEdit* field, const std::string& message);

/// The same for the failure of what was read from a field.
template <class T>
T orRefuseField(const QLineEdit* field, Result<T> result)
{
    if (!result)
        refuseField(field, result.error().message);
    return std::move(*result);
}

/// Tells or asks the user something, without waiting for them. The box deletes itself.
QMessageBox* showMessage(QWidget* parent, const QString& text,
                         QMessageBox::StandardButtons buttons = QMessageBox::Ok);

} // namespace fixpoint
