#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <thread>

namespace fixpoint {

/// Asks for a stop after some time, or when another token does.
class Deadline {
public:
    Deadline(std::chrono::seconds time, const std::stop_token& outer)
        : onOuterStop_(outer, [this] { source_.request_stop(); }),
          clock_([this, time](const std::stop_token& isOver) {
              std::mutex mutex;
              std::unique_lock lock(mutex);
              std::condition_variable_any().wait_for(lock, isOver, time, [] { return false; });
              if (!isOver.stop_requested())
                  source_.request_stop();
          })
    {
    }

    std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    std::stop_callback<std::function<void()>> onOuterStop_;
    std::jthread clock_;
};

} // namespace fixpoint
