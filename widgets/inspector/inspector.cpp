#include "widgets/inspector/inspector.h"

#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/debugger.h"
#include "widgets/inspector/pages.h"

#include <QLineEdit>
#include <QScrollBar>

namespace fixpoint {

Inspector::Inspector(Document& document, QWidget* parent) : QScrollArea(parent), document_(document)
{
    setObjectName("Inspector");
    setAccessibleName("Inspector");
    setWidgetResizable(true);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setMinimumWidth(280);
    soon_.setSingleShot(true);
    soon_.setInterval(0);
    const auto rebuildSoon = [this] { soon_.start(); };
    connect(&soon_, &QTimer::timeout, this, &Inspector::rebuild);
    // Not at once, so that the canvas is painted first.
    connect(&document, &Document::sceneChanged, this, rebuildSoon);
    connect(&document.finding<Debugger>(), &Finding::changed, this, rebuildSoon);
    connect(&document.stepper(), &Stepper::changed, this, [this] {
        if (!document_.navigator().selection().isEmpty())
            soon_.start();
    });
    connect(&document.navigator(), &Navigator::selectionChanged, this, [this] {
        hasNewSubject_ = true;
        soon_.start();
    });
}

void Inspector::rebuild()
{
    soon_.stop();
    // The application has no focus widget while a popup closes or another window is in front.
    const QWidget* focused =
        isAncestorOf(window()->focusWidget()) ? window()->focusWidget() : nullptr;
    const QString focusName = focused ? focused->objectName() : QString();
    const auto* field = qobject_cast<const QLineEdit*>(focused);
    const auto draft = field && field->isModified() && !hasNewSubject_
                           ? std::optional(field->text())
                           : std::nullopt;
    const int scrolled = std::exchange(hasNewSubject_, false) ? 0 : verticalScrollBar()->value();

    auto* form = new Form;
    const Selection& selection = document_.navigator().selection();
    if (selection.isEmpty())
        addModelPage(*form, document_);
    else if (selection.node() && selection.module.empty())
        addNodePage(*form, document_, selection.node());
    else if (selection.value())
        addValuePage(*form, document_, selection.value());
    else
        addGroupPage(*form, document_);

    if (QWidget* old = widget()) {
        // Losing the focus would commit a half-typed field.
        for (QLineEdit* oldField : old->findChildren<QLineEdit*>())
            oldField->blockSignals(true);
        takeWidget()->deleteLater();
    }
    setWidget(form);
    verticalScrollBar()->setValue(scrolled);
    if (auto* heir = focusName.isEmpty() ? nullptr : form->findChild<QWidget*>(focusName)) {
        heir->setFocus();
        if (auto* heirField = qobject_cast<QLineEdit*>(heir); heirField && draft) {
            heirField->setText(*draft);
            heirField->setModified(true);
        }
    }
}

} // namespace fixpoint
