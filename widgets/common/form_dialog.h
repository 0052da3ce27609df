#pragma once

#include "widgets/common/form.h"

#include <QFileDialog>
#include <QMessageBox>

class QCheckBox;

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

private:
    Form* form_;
};

/// Tells or asks the user something, without waiting for them. The box deletes itself.
QMessageBox* showMessage(QWidget* parent, const QString& text,
                         QMessageBox::StandardButtons buttons = QMessageBox::Ok);

} // namespace fixpoint
