#include "widgets/common/job.h"

#include "widgets/common/text.h"

#include <utility>

namespace fixpoint {

Job::Job(QObject* parent) : QObject(parent)
{
    connect(this, &Job::finished, this, &Job::deliver, Qt::QueuedConnection);
}

Job::~Job()
{
    stop_.request_stop();
}

void Job::cancel()
{
    stop_.request_stop();
    if (std::exchange(isRunning_, false))
        emit runningChanged();
}

void Job::run(const QString& title, std::function<Delivery(const std::stop_token&)> work)
{
    std::exchange(stop_, {}).request_stop();
    title_ = title;
    progress_ = -1;
    isRunning_ = true;
    {
        const std::scoped_lock lock(mutex_);
        waiting_ = {title, std::move(work), stop_.get_token()};
    }
    if (!thread_.joinable())
        thread_ = std::jthread([this](const std::stop_token& closing) { serve(closing); });
    wake_.notify_one();
    emit runningChanged();
}

void Job::serve(const std::stop_token& closing)
{
    std::unique_lock lock(mutex_);
    while (wake_.wait(lock, closing, [this] { return waiting_.has_value(); })) {
        std::optional<Task> task = std::exchange(waiting_, std::nullopt);
        lock.unlock();
        std::pair result{perform(*task), task->stop};
        task.reset();
        lock.lock();
        std::swap(finished_, result);
        emit finished(QPrivateSignal());
    }
}

Job::Delivery Job::perform(const Task& task)
{
    try {
        return task.stop.stop_requested() ? Delivery() : task.work(task.stop);
    } catch (const std::exception& error) {
        return [this, message = task.title + " failed: " + shown(error.what())] {
            emit failed(message);
        };
    }
}

void Job::deliver()
{
    std::unique_lock lock(mutex_);
    const auto [delivery, stop] = std::exchange(finished_, {});
    lock.unlock();
    if (!delivery || stop.stop_requested())
        return;
    isRunning_ = false;
    delivery();
    emit runningChanged();
}

} // namespace fixpoint
