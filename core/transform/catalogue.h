#pragma once

#include "core/edit/transform.h"

namespace fixpoint {

/// Every transform with its default arguments, by name.
std::span<const Transform> transforms();
std::optional<Transform> findTransform(std::string_view name);

/// The text of docs/transforms.md.
std::string transformReference();

} // namespace fixpoint
