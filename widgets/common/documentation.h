#pragma once

#include "core/ops/registry.h"

#include <QString>

namespace fixpoint {

/// As HTML.
QString documentationOf(const Operator& op);

} // namespace fixpoint
