#pragma once

#include <exception>
#include <expected>
#include <string>
#include <utility>

namespace fixpoint {

/// What code may branch on. It never reads a message.
enum class ErrorKind {
    Other,
    NoRuntime,     ///< no model could be run: the runner, a library or a provider is missing
    Limit,         ///< of a run's time or memory
    Crash,         ///< of ONNX Runtime
    NoKernel,      ///< the model is valid, but this runtime lacks one of its operators
    ModelRefused,  ///< by ONNX Runtime, on loading
    InputsRefused, ///< by ONNX Runtime, during a run
};

/// Why something could not be done, in a sentence for the user.
struct Error {
    std::string message;
    ErrorKind kind = ErrorKind::Other;
};

template <class T = void>
using Result = std::expected<T, Error>;

/// Unwinds deep work, such as parsing, to the `attempt` at its public entry point.
struct Refusal : std::exception {
    explicit Refusal(std::string text, ErrorKind ofKind = ErrorKind::Other)
        : message(std::move(text)), kind(ofKind)
    {
    }

    const char* what() const noexcept override { return message.c_str(); }

    std::string message;
    ErrorKind kind;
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
        return std::unexpected(Error{std::move(refusal.message), refusal.kind});
    }
}

/// The inverse of `attempt`, for use inside one.
template <class T>
T orRefuse(Result<T> result)
{
    if (!result)
        throw Refusal{std::move(result.error().message), result.error().kind};
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

} // namespace fixpoint
