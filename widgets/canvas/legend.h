#pragma once

class QWidget;

namespace fixpoint {

class Canvas;

/// The colour and line style of each kind that is in view, in one row.
QWidget* newLegend(Canvas& canvas);

} // namespace fixpoint
