#pragma once

#include "widgets/findings/health.h"

#include <QToolButton>

namespace fixpoint {

/// Shows a model's health. A click leads to its cause.
class VerdictButton : public QToolButton {
public:
    VerdictButton();

    /// Null clears it.
    void showHealthOf(Document* document);

private:
    QPointer<Document> document_;
    ModelHealth health_;
    QColor colour_;
};

} // namespace fixpoint
