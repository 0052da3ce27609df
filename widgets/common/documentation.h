#pragma once

#include "core/ops/registry.h"

#include <QString>

namespace fixpoint {

/// The schema's description and the processor's note, as plain paragraphs that can wrap.
QString documentationOf(const Operator& op);

} // namespace fixpoint
