#pragma once

#include <exception>
#include <expected>
#include <string>
#include <utility>

namespace fixpoint {

/// Why something could not be done, in a sentence for the user.
struct Error {
    std::string message;
};

template <class T = void>
using Result = std::expected<T, Error>;

/// Unwinds deep work, such as parsing, to the `attempt` at its public entry point.
struct Refusal : std::exception {
    explicit Refusal(std::string text) : message(std::move(text)) {}

    const char* what() const noexcept override { return message.c_str(); }

    std::string message;
};

/// Runs `work`, and turns a Refusal into an error value.
template <class Work>
auto attempt(Work&& work) -> Result<decltype(work())>
{
    try {
        if constexpr (std::is_void_v<decltype(work())>) {
            std::forward<Work>(work)();
            return {};
        } else {
            return std::forward<Work>(work)();
        }
    } catch (Refusal& refusal) {
        return std::unexpected(Error{std::move(refusal.message)});
    }
}

/// The inverse of `attempt`, for use inside one.
template <class T>
T orRefuse(Result<T> result)
{
    if (!result)
        throw Refusal{std::move(result.error().message)};
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

} // namespace fixpoint
