#pragma once

#include "core/compare/assessment.h"
#include "core/compare/trials.h"

namespace fixpoint {

/// What both models gave in one trial.
struct Bout {
    std::string title;
    TrialKind kind = TrialKind::Ordinary;
    TrialInputs inputs;
    Result<RunResult> own;
    Result<RunResult> other;

    bool isExtreme() const { return kind == TrialKind::Extreme; }
    bool isComplete() const { return own && other; }
};

/// Values of any graph that a run is to keep, beside the outputs.
struct Watched {
    std::vector<ValueId> own;
    std::vector<ValueId> other;

    void add(const ValuePair& pair);
};

/// Runs two models side by side, and keeps what they gave.
class Bench {
public:
    /// The pairing must outlive it.
    Bench(const Pairing& pairing, Watched watched, std::optional<double> tolerance);

    /// Adds a bout for each trial. Each model is loaded once. Throws a Refusal once it is
    /// cancelled.
    void run(std::span<const Trial> trials, const Context& context);
    /// The same where each model has its inputs already.
    void run(std::vector<Bout> bouts, const Context& context);

    std::span<const Bout> bouts() const { return bouts_; }
    /// Those in which both models ran, to run again.
    std::vector<Bout> completeBouts() const;

    /// Over the complete bouts.
    Assessment assess(const ValuePair& pair, std::string_view subject, const Context& context);

private:
    std::vector<Result<RunResult>> runParty(const TypedGraph& types, bool isOwn,
                                            std::span<const Bout> bouts,
                                            const Context& context) const;
    /// Runs the extreme trials again in float32, since float16 may only have overflowed in them.
    void widenExtremes(const Context& context);
    double noiseOf(ValueId other, std::size_t bout, double share, const Context& context);

    const Pairing& pairing_;
    Watched watched_;
    std::optional<double> tolerance_;
    std::vector<Bout> bouts_;
    bool areExtremesWidened_ = false;
    /// The other model's results in all bouts, by the share of the noise.
    std::map<double, std::vector<Result<RunResult>>> noisy_;
};

} // namespace fixpoint
