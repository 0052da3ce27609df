#include "widgets/common/job.h"

#include "widgets/common/text.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

namespace fixpoint {
namespace {

/// It adds a thread whenever all are busy, so no job waits for another. Unlike QThreadPool it takes
/// the first idle one, so edits keep meeting the thread whose caches and heap are warm.
class Pool {
public:
    void post(std::function<void()> task)
    {
        const std::scoped_lock lock(mutex_);
        const auto idle = std::ranges::find(workers_, false, &Worker::isBusy);
        Worker& worker = idle == workers_.end() ? workers_.emplace_back() : *idle;
        worker.task = std::move(task);
        worker.isBusy = true;
        if (!worker.thread.joinable())
            worker.thread =
                std::jthread([this, &worker](const std::stop_token& end) { serve(worker, end); });
        worker.wake.notify_one();
    }

    /// Also ends the threads, since libraries that clean up at exit expect them to be gone.
    void wait()
    {
        std::deque<Worker> ending;
        std::unique_lock lock(mutex_);
        rested_.wait(lock, [this] { return std::ranges::none_of(workers_, &Worker::isBusy); });
        ending.swap(workers_);
    }

private:
    struct Worker {
        std::function<void()> task;
        bool isBusy = false;
        std::condition_variable_any wake;
        std::jthread thread;
    };

    void serve(Worker& worker, const std::stop_token& end)
    {
        std::unique_lock lock(mutex_);
        while (worker.wake.wait(lock, end, [&] { return worker.isBusy; })) {
            lock.unlock();
            std::exchange(worker.task, {})();
            lock.lock();
            worker.isBusy = false;
            rested_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable rested_;
    std::deque<Worker> workers_;
};

Pool& pool()
{
    static Pool shared;
    return shared;
}

} // namespace

/// What a job shares with the thread that works for it, which may outlive the job.
struct Job::Queue {
    struct Outcome {
        Delivery delivery;
        std::stop_token stop;
    };

    void serve()
    {
        std::unique_lock lock(mutex);
        while (waiting) {
            std::function<Outcome()> task = std::exchange(waiting, {});
            lock.unlock();
            Outcome outcome = std::exchange(task, {})();
            lock.lock();
            std::swap(finished, outcome);
            if (job)
                emit job->finished(QPrivateSignal());
        }
        isServed = false;
    }

    std::atomic<double> progress = -1;
    /// Guards the rest. Qt's own hand-over would be invisible to ThreadSanitizer.
    std::mutex mutex;
    Job* job = nullptr;
    std::function<Outcome()> waiting;
    bool isServed = false;
    Outcome finished;
};

Job::Job(QObject* parent) : QObject(parent), queue_(std::make_shared<Queue>())
{
    queue_->job = this;
    connect(this, &Job::finished, this, &Job::deliver, Qt::QueuedConnection);
}

Job::~Job()
{
    stop_.request_stop();
    const std::scoped_lock lock(queue_->mutex);
    queue_->job = nullptr;
}

void Job::cancel()
{
    stop_.request_stop();
    if (!deliversAfterCancel_ && std::exchange(isRunning_, false))
        emit runningChanged();
}

double Job::progress() const
{
    return queue_->progress;
}

std::function<void(double)> Job::progressReporter() const
{
    return [queue = queue_](double share) { queue->progress = share; };
}

void Job::waitForAll()
{
    pool().wait();
}

void Job::run(const QString& title, std::function<Delivery(const std::stop_token&)> work)
{
    std::exchange(stop_, {}).request_stop();
    title_ = title;
    queue_->progress = -1;
    isRunning_ = true;
    std::unique_lock lock(queue_->mutex);
    queue_->waiting = [this, title, work = std::move(work), mustRun = deliversAfterCancel_,
                       stop = stop_.get_token()]() -> Queue::Outcome {
        try {
            return {stop.stop_requested() && !mustRun ? Delivery() : work(stop), stop};
        } catch (const std::bad_alloc&) {
            return {[this, title] { emit failed(title + " failed: there is not enough memory"); },
                    stop};
        } catch (const std::exception& error) {
            const QString message = title + " failed: " + shown(error.what());
            return {[this, message] { emit failed(message); }, stop};
        }
    };
    const bool wasServed = std::exchange(queue_->isServed, true);
    lock.unlock();
    if (!wasServed)
        pool().post([queue = queue_] { queue->serve(); });
    emit runningChanged();
}

void Job::deliver()
{
    std::unique_lock lock(queue_->mutex);
    const auto [delivery, stop] = std::exchange(queue_->finished, {});
    lock.unlock();
    if (!delivery || !isRunning_ || stop != stop_.get_token())
        return;
    isRunning_ = false;
    delivery();
    emit runningChanged();
}

} // namespace fixpoint
