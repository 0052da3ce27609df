#pragma once

#include "widgets/document/scene.h"

#include <QString>

// The values that dialogs offer.

namespace fixpoint {

/// The model's inputs, less the weights among them.
std::vector<ValueId> realInputs(const Scene& scene);
/// Its name and type.
QString describeValue(const Scene& scene, ValueId value);

} // namespace fixpoint
