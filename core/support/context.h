#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>

namespace fixpoint {

struct RunSettings;

/// What long work gets from the program that asks for it.
struct Context {
    /// The path of fixpoint-runner. Without one, no model can be run.
    std::filesystem::path runner;
    std::stop_token stop;
    /// Takes the share that is done, from 0 to 1.
    std::function<void(double)> progress = [](double /*share*/) {};
    /// The user's, for the runs that a transform takes for its own work. Null for the defaults.
    std::shared_ptr<const RunSettings> runtime;

    /// For a part of the work, whose progress goes from `first` to `last` of the whole.
    Context part(double first, double last) const
    {
        return {runner, stop,
                [whole = progress, first, last](double share) {
                    whole(first + share * (last - first));
                },
                runtime};
    }
};

} // namespace fixpoint
