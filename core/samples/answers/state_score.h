#pragma once

#include "core/samples/answers/score.h"

namespace fixpoint {

/// How one state of a model does beside the model as it was opened.
struct StateScore {
    /// Of its file and its weights. Nothing where it cannot be written.
    std::optional<std::uint64_t> bytes;
    /// Nothing without samples.
    std::optional<Result<Score>> score;
    /// As `Score::byChange` gives them.
    std::vector<std::size_t> order;
    /// For each of those, the gist of its answer.
    std::vector<std::string> headlines;

    /// Null unless there are answers.
    const Score* answers() const { return score && *score ? &**score : nullptr; }
};

/// Scores the states of one model, whose source it runs only once. Any thread may use it.
class StateScorer {
public:
    /// `samples` may be null.
    StateScorer(Model source, std::shared_ptr<const Samples> samples, RunSettings settings);

    const std::shared_ptr<const Samples>& samples() const { return samples_; }
    const RunSettings& settings() const { return options_.settings; }

    StateScore scoreSource(const Context& context);
    StateScore score(const Model& state, const Context& context);

private:
    StateScore scoreWith(const Model& state, const std::function<Score()>& work) const;

    Model source_;
    std::shared_ptr<const Samples> samples_;
    AnswerOptions options_;
    KeptAnswers kept_;
};

} // namespace fixpoint
