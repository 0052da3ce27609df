#pragma once

#include <QString>

#include <functional>
#include <string>

class QWidget;

namespace fixpoint {

/// Opens a dialog with the text of a built-in target or a file; for no name, with an example.
/// `saved` gets the path of the file that it has written.
void editTarget(QWidget* parent, const std::string& nameOrFile,
                const std::function<void(const QString&)>& saved);

} // namespace fixpoint
