#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace fixpoint {

/// Calls `work` with each number below `count`, on all cores. The first exception ends it.
template <class Work>
void forEachInParallel(std::size_t count, const Work& work)
{
    std::atomic<std::size_t> next = 0;
    const auto takeTurns = [&] {
        try {
            for (std::size_t number = next++; number < count; number = next++)
                work(number);
        } catch (...) {
            next = count;
            throw;
        }
    };
    std::vector<std::future<void>> workers(
        std::min<std::size_t>(count, std::max(std::thread::hardware_concurrency(), 1U)));
    for (std::future<void>& worker : workers)
        worker = std::async(std::launch::async, takeTurns);
    for (std::future<void>& worker : workers)
        worker.get();
}

} // namespace fixpoint
