#pragma once

#include <QIcon>

namespace fixpoint {

/// One of the Codicons, by its name in that set. Without a colour, it has that of the text at the
/// time that it is drawn. An unknown name ends the program.
QIcon icon(const QString& name, const QColor& colour = {});

} // namespace fixpoint
