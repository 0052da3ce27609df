#pragma once

#include "widgets/document/document.h"

namespace fixpoint {

/// Writes the diagram on show as .svg, .png or .pdf, as the name ends.
Result<> exportPicture(const Document& document, const QString& path);

} // namespace fixpoint
