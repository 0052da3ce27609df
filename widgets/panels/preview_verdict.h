#pragma once

#include "widgets/document/document.h"

#include <QColor>

namespace fixpoint {

/// What the check of a preview has found so far.
struct PreviewVerdict {
    QString sentence;
    /// Green only where the outputs are the same.
    QColor colour;
};

PreviewVerdict verdictOnPreview(const Document& document);

} // namespace fixpoint
