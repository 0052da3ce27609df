#pragma once

#include "widgets/document/scene.h"

#include <QImage>

// The pictures of recent models, each as it was when it was last closed.

namespace fixpoint {

/// Also removes the pictures of the models that are no longer recent.
void keepPictureOf(const QString& path, const Scene& scene);
/// Null where there is none.
QImage keptPictureOf(const QString& path);

} // namespace fixpoint
