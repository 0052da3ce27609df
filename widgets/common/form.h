#pragma once

#include "core/support/error.h"

#include <QWidget>

class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QToolButton;

namespace fixpoint {

/// A column of labelled rows. A field takes effect when it is left, and shows a refusal below.
class Form : public QWidget {
public:
    using Commit = std::function<Result<>(const QString& text)>;
    /// Shows or hides the refusal below a field.
    using Report = std::function<void(const Result<>&)>;

    struct Button {
        QString text;
        std::function<void()> action;
        QString toolTip;
    };

    explicit Form(QWidget* parent = nullptr);

    /// A longer label is shortened. This holds for the rows that follow.
    void setWidestLabel(int pixels) { widestLabel_ = pixels; }

    void addHeading(const QString& text);
    /// Without a label, a row takes the whole width.
    void addRow(const QString& label, QWidget* widget);
    QLabel* addText(const QString& label, const QString& text);
    QLabel* addNote(const QString& text);
    QLabel* addLink(const QString& label, const QString& text, std::function<void()> action,
                    const std::vector<Button>& buttons = {});
    /// The label is also the field's object name, by which the focus returns after a rebuild.
    QLineEdit* addField(const QString& label, const QString& text, Commit commit,
                        const std::vector<Button>& buttons = {});
    QComboBox* addChoice(const QString& label, const QStringList& options, const QString& current,
                         Commit commit);
    /// Text that wraps, with buttons at its right.
    void addWithButtons(const QString& text, const std::vector<Button>& buttons);
    void addButtons(const std::vector<Button>& buttons, const QString& label = {});
    Report addRefusal();

private:
    QFormLayout* layout_;
    int widestLabel_ = 120;
};

/// Holds a form that is replaced as a whole, even from within one of its own buttons.
class FormHolder : public QWidget {
public:
    /// It starts hidden.
    explicit FormHolder(const QString& name);

    Form& renew();

private:
    Form* form_ = nullptr;
};

QToolButton* newButton(const Form::Button& description);

// For the fields that a form has made

/// Until it gets the focus, the field reads as this plain text.
void showBriefly(QLineEdit* field, const QString& brief);
void reportBelow(const QLineEdit* field, const Result<>& result);

/// Has the text that is being typed inside this widget take effect, as leaving its field would.
/// False where it is refused for the first time, which the user should get to see.
bool commitTyping(const QWidget& parent);

/// Suggests these texts while the user types any part of one.
void addCompletions(QLineEdit* field, std::function<QStringList()> texts);

} // namespace fixpoint
