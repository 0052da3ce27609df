#pragma once

#include "core/support/error.h"

#include <fmt/format.h>

namespace fixpoint {

/// Gives up the enclosing `attempt` with a message.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args)
{
    throw Refusal{fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
std::unexpected<Error> failure(fmt::format_string<Args...> format, Args&&... args)
{
    return std::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

} // namespace fixpoint
