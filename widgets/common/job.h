#pragma once

#include <QObject>

#include <functional>
#include <memory>
#include <stop_token>

namespace fixpoint {

/// Background work of one sort. Its tasks run one at a time, on the threads that all jobs share. A
/// new start cancels the one before, and only the newest result is delivered.
class Job : public QObject {
    Q_OBJECT

public:
    explicit Job(QObject* parent = nullptr);
    /// Asks the work to stop, but does not wait for it.
    ~Job() override;

    /// `work(stop)` runs on another thread, so it may only read what it has captured by value.
    /// `done(result)` runs on this object's thread.
    template <class Work, class Done>
    void start(const QString& title, Work work, Done done)
    {
        run(title, [work = std::move(work), done = std::move(done)](const std::stop_token& stop) {
            const auto result = std::make_shared<decltype(work(stop))>(work(stop));
            return Delivery([result, done] { done(std::move(*result)); });
        });
    }

    void cancel();
    /// For work with an effect, which may be done by the time of a cancel: that then only asks the
    /// work to stop, and its result tells how it ended.
    void setDeliversAfterCancel() { deliversAfterCancel_ = true; }
    bool isRunning() const { return isRunning_; }
    const QString& title() const { return title_; }
    /// From 0 to 1, or negative where it is not known.
    double progress() const;
    /// What the work calls with the share that it has done.
    std::function<void(double)> progressReporter() const;

    /// Until no thread is at work any more. The program must not end before that.
    static void waitForAll();

signals:
    void runningChanged();
    /// For what no code expects, such as running out of memory.
    void failed(const QString& message);
    /// From the thread that did the work.
    void finished(QPrivateSignal);

private:
    using Delivery = std::function<void()>;
    struct Queue;

    void run(const QString& title, std::function<Delivery(const std::stop_token&)> work);
    void deliver();

    std::stop_source stop_;
    QString title_;
    bool isRunning_ = false;
    bool deliversAfterCancel_ = false;
    std::shared_ptr<Queue> queue_;
};

} // namespace fixpoint
