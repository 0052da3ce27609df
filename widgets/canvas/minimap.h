#pragma once

class QWidget;

namespace fixpoint {

class Canvas;

/// The whole diagram, stretched into a strip beside the canvas. A click or a drag goes there.
QWidget* newMinimap(Canvas& canvas);

} // namespace fixpoint
