#pragma once

class QWidget;

namespace fixpoint {

/// Opens the manual, which the program holds, at its page on the window.
void showManual(QWidget* parent);

} // namespace fixpoint
