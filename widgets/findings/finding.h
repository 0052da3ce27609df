#pragma once

#include "core/run/runner.h"
#include "widgets/document/document.h"

namespace fixpoint {

/// Something that is worked out about a document's scene after it is on show. Panels and overlays
/// share one of each sort, through `Document::finding`.
class Finding : public QObject {
    Q_OBJECT

public:
    explicit Finding(Document& document) : document_(document)
    {
        connect(&document, &Document::analysisChanged, this, &Finding::catchUp);
    }

    void catchUp()
    {
        const QSignalBlocker quiet(this);
        if (document_.scene())
            follow();
    }

signals:
    /// Not for the changes that a new scene brings, which the document announces.
    void changed();

protected:
    /// The scene has a new analysis: of another model, or at other sizes.
    virtual void follow() = 0;
    /// For a finding that an overlay shows.
    void showOnCanvas() { connect(this, &Finding::changed, &document_, &Document::marksChanged); }

    Document& document() const { return document_; }
    const Scene& scene() const { return *document_.scene(); }

private:
    Document& document_;
};

enum class Standing { Absent, Pending, Cancelled, Ready };

/// A finding whose result is worked out in the background, from one scene.
template <class T>
class Derived : public Finding {
public:
    explicit Derived(Document& document) : Finding(document)
    {
        document.watch(job_);
        connect(&job_, &Job::runningChanged, this, [this] {
            if (standing_ == Standing::Pending && !job_.isRunning())
                setStanding(Standing::Cancelled);
        });
    }

    Standing standing() const { return standing_; }
    /// Null unless it is ready.
    std::shared_ptr<const T> result() const
    {
        return standing_ == Standing::Ready ? latest_ : nullptr;
    }
    /// The same, but the last result stands in while the next is pending.
    const std::shared_ptr<const T>& latest() const { return latest_; }

protected:
    /// `work(scene, stop)` runs as a job does, on the scene that is on show now.
    template <class Work>
    void derive(const QString& title, Work work)
    {
        job_.start(
            title,
            [work = std::move(work), scene = document().scene()](const std::stop_token& stop) {
                return std::make_shared<const T>(work(*scene, stop));
            },
            [this](std::shared_ptr<const T> result) {
                latest_ = std::move(result);
                arrived(*latest_);
                setStanding(Standing::Ready);
            });
        setStanding(Standing::Pending);
    }

    /// The same for `work(scene, context)`, which runs models and tells how far it is.
    template <class Work>
    void deriveByRunning(const QString& title, Work work)
    {
        derive(title, [work = std::move(work), progress = job_.progressReporter()](
                          const Scene& scene, const std::stop_token& stop) {
            return work(scene, Context{findRunner(), stop, progress});
        });
    }

    virtual void arrived(const T& /*result*/) {}

    void clear()
    {
        latest_.reset();
        if (std::exchange(standing_, Standing::Absent) == Standing::Absent)
            return;
        job_.cancel();
        emit changed();
    }

private:
    void setStanding(Standing standing)
    {
        standing_ = standing;
        emit changed();
    }

    Job job_;
    Standing standing_ = Standing::Absent;
    std::shared_ptr<const T> latest_;
};

} // namespace fixpoint
