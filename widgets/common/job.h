#pragma once

#include <QObject>

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

namespace fixpoint {

/// Background work of one sort, on a thread of its own. A new start cancels the one before, and
/// only the newest result is delivered.
class Job : public QObject {
    Q_OBJECT

public:
    explicit Job(QObject* parent = nullptr);
    ~Job() override;

    /// `work(stop)` runs on the job's thread, so it may only read what it has captured by value.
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
    bool isRunning() const { return isRunning_; }
    const QString& title() const { return title_; }
    /// From 0 to 1, or negative where it is not known. Any thread may set it.
    double progress() const { return progress_; }
    void setProgress(double share) { progress_ = share; }

signals:
    void runningChanged();
    /// For what no code expects, such as running out of memory.
    void failed(const QString& message);
    /// From the job's thread.
    void finished(QPrivateSignal);

private:
    using Delivery = std::function<void()>;

    struct Task {
        QString title;
        std::function<Delivery(const std::stop_token&)> work;
        std::stop_token stop;
    };

    void run(const QString& title, std::function<Delivery(const std::stop_token&)> work);
    void serve(const std::stop_token& closing);
    Delivery perform(const Task& task);
    void deliver();

    std::stop_source stop_;
    QString title_;
    std::atomic<double> progress_ = -1;
    bool isRunning_ = false;

    /// Guards the next two. Qt's own hand-over would be invisible to ThreadSanitizer.
    std::mutex mutex_;
    std::optional<Task> waiting_;
    std::pair<Delivery, std::stop_token> finished_;
    std::condition_variable_any wake_;
    /// Started by the first task. It is last, so that it ends before what it uses.
    std::jthread thread_;
};

} // namespace fixpoint
