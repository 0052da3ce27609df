#pragma once

#include "core/samples/answers/state_score.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

/// The document's samples, and how each state of its history and any preview does on them. The
/// states are scored one after another in the background, that on show first.
class Scoreboard final : public Finding {
    Q_OBJECT

public:
    explicit Scoreboard(Document& document);

    /// They are also the trials of every check from now on. An empty path takes them away.
    void useSamples(const QString& path);
    /// Reads the set-up again, with these on top.
    void choose(SetupChoices choices);
    const SetupChoices& choices() const { return choices_; }
    /// Null where there are none.
    const Samples* samples() const { return scorer_ ? scorer_->samples().get() : nullptr; }
    /// Even without samples, each state gets its size from now on.
    void watchSizes();

    /// Null until it is scored.
    std::shared_ptr<const StateScore> scoreOf(const Model& state) const;
    /// Of the preview, or else of the current state.
    std::shared_ptr<const StateScore> shownScore() const;
    bool isScoring() const { return opening_.isRunning() || scoring_.isRunning(); }

signals:
    void samplesArrived();

private:
    struct Entry {
        Model state;
        std::shared_ptr<const StateScore> score;
    };

    void follow() override;
    void startOver(std::shared_ptr<const Samples> samples);
    /// In the order in which they are wanted.
    std::vector<Model> states() const;
    void score(const Model& state);

    SetupChoices choices_;
    /// Null until anyone asks for a score.
    std::shared_ptr<StateScorer> scorer_;
    std::vector<Entry> entries_;
    Model beingScored_;
    Job opening_;
    Job scoring_;
};

} // namespace fixpoint
