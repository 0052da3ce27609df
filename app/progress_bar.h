#pragma once

#include "core/support/process.h"

#include <chrono>
#include <cstdio>
#include <mutex>
#include <string>

namespace fixpoint {

/// Shows on standard error how far slow work is, but only on a terminal.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { clear(); }

    /// From any thread.
    void show(double share)
    {
        constexpr std::size_t width = 30;
        constexpr std::chrono::seconds patience(1);
        if (!isOnTerminal_ || std::chrono::steady_clock::now() < start_ + patience)
            return;
        std::string bar(static_cast<std::size_t>(share * width), '#');
        bar.resize(width, '.');
        const std::scoped_lock lock(mutex_);
        isShown_ = true;
        write("\rRunning the model [" + bar + "] Ctrl+C cancels");
    }

    void clear()
    {
        const std::scoped_lock lock(mutex_);
        if (isShown_)
            write("\r\x1b[K");
        isShown_ = false;
    }

private:
    static void write(const std::string& text) { std::ignore = std::fputs(text.c_str(), stderr); }

    bool isOnTerminal_ = errorsGoToTerminal();
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
    bool isShown_ = false;
};

} // namespace fixpoint
