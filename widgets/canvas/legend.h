#pragma once

class QWidget;

namespace fixpoint {

/// The colour and line style of each kind, in one row.
QWidget* newLegend();

} // namespace fixpoint
