#pragma once

#include "core/dim/dim.h"
#include "core/support/text.h"

namespace fixpoint {

inline bool namesChannels(Dim dim)
{
    const std::string name = dim.symbol() ? lowerCase(dim.symbol()->name) : "";
    return name == "c" || name.contains("chan");
}

inline bool namesBatch(Dim dim)
{
    const std::string name = dim.symbol() ? lowerCase(dim.symbol()->name) : "";
    return name == "b" || name.contains("batch");
}

} // namespace fixpoint
