#include "widgets/common/job.h"

#include "widgets/common/text.h"

namespace fixpoint {

Job::Job(QObject* parent) : QObject(parent)
{
    pool_.setMaxThreadCount(1);
}

Job::~Job()
{
    stop_.request_stop();
    pool_.waitForDone();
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
    pool_.start([this, title, work = std::move(work), stop = stop_.get_token()] {
        if (stop.stop_requested())
            return;
        Delivery deliver;
        try {
            deliver = work(stop);
        } catch (const std::exception& error) {
            deliver = [this, message = title + " failed: " + shown(error.what())] {
                emit failed(message);
            };
        }
        QMetaObject::invokeMethod(this, [this, deliver, stop] {
            if (stop.stop_requested())
                return;
            isRunning_ = false;
            deliver();
            emit runningChanged();
        });
    });
    emit runningChanged();
}

} // namespace fixpoint
