#pragma once

#include "app/progress_bar.h"
#include "app/python/bindings.h"

#include <future>

// How a call leaves the interpreter, and comes back.

namespace fixpoint::python {

struct Failure : std::runtime_error {
    using runtime_error::runtime_error;
};

template <class T>
T valueOf(T value)
{
    return value;
}

template <class T>
T valueOf(Expected<T> result)
{
    if (!result)
        throw Failure(result.error());
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

/// Python kills a thread that asks for its lock during the exit, which aborts the process from
/// within C++. So the exit waits for as long as one of these lives, and a new one raises
/// SystemExit.
class Visit {
public:
    Visit();
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit();

    /// Whether another thread has begun the exit. It sets SystemExit then.
    static bool mustEnd();
};

/// Lets other threads run.
struct Unlocked {
    Visit visit;
    nb::gil_scoped_release released;
};

/// Only Python's main thread hears Ctrl+C, so the work goes to another while this one listens.
template <class Work>
auto interruptibly(const Work& work)
{
    constexpr std::chrono::milliseconds patience(50);
    const Visit visit;
    const std::stop_source stop;
    auto result = std::async(std::launch::async, work, stop.get_token());
    bool isInterrupted = false;
    for (bool isDone = false; !isDone;) {
        {
            const nb::gil_scoped_release released;
            isDone = result.wait_for(patience) == std::future_status::ready;
        }
        if (!isInterrupted && (PyErr_CheckSignals() != 0 || Visit::mustEnd())) {
            isInterrupted = true;
            std::stop_source(stop).request_stop();
        }
    }
    if (isInterrupted)
        throw nb::python_error();
    return valueOf(result.get());
}

/// A method of Model that may take long.
template <class Result, class... Arguments>
auto slow(Result (api::Model::*method)(Arguments...) const)
{
    return [method](const api::Model& model, Arguments... arguments) {
        ProgressBar bar;
        return interruptibly([&](const std::stop_token& stop) {
            const auto progress = [&](double share) { bar.show(share); };
            return (model.withStop(stop, progress).*method)(arguments...);
        });
    };
}

} // namespace fixpoint::python
