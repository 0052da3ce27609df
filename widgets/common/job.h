#pragma once

#include <QObject>
#include <QThreadPool>

#include <stop_token>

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

private:
    using Delivery = std::function<void()>;

    void run(const QString& title, std::function<Delivery(const std::stop_token&)> work);

    QThreadPool pool_;
    std::stop_source stop_;
    QString title_;
    std::atomic<double> progress_ = -1;
    bool isRunning_ = false;
};

} // namespace fixpoint
