#pragma once

#include "core/ir/tensor.h"

// What the judge finds.

namespace fixpoint {

/// From the best to the worst. Only Same is green.
enum class Verdict { Same, Undecided, Differs };

/// What a verdict rests on. The order is that of the verdicts.
enum class Ground {
    Proven,   ///< both models compute it in the same way
    Measured, ///< within the tolerance, in trials that showed every change
    NotRun,   ///< there was no run, or nothing to hold it against
    Unshown,  ///< no trial has shown one of the changes
    NoKernel, ///< the runtime has the kernels of the other model only
    Hidden,   ///< values differ inside, though no output has shown it
    Noise,    ///< it differs, but rounding alone moves it as far
    Numbers,  ///< in a trial
    Ports,    ///< it is missing, or of another type
    Fails,    ///< the other model runs, and this one does not
};

Verdict verdictOf(Ground ground);
std::string_view toString(Verdict verdict);

/// One element that shows a difference.
struct Witness {
    /// Such as "on large numbers".
    std::string trial;
    std::vector<std::int64_t> index;
    double actual = 0;
    double expected = 0;
};

struct OutputVerdict {
    std::string name;
    Ground ground = Ground::Proven;
    /// A sentence.
    std::string reason;
    /// The greatest over all trials, as `deviationOf` measures it. Nothing where none was measured.
    std::optional<double> error;
    double tolerance = 0;
    std::optional<Witness> witness;

    Verdict verdict() const { return verdictOf(ground); }
};

/// What each model got in one trial.
struct TrialInputs {
    NamedTensors own;
    NamedTensors other;
};

struct Judgement {
    Ground ground = Ground::NotRun;
    /// A sentence or two.
    std::string reason;
    std::vector<OutputVerdict> outputs;
    /// Of the trial that shows the worst difference, or else of the first that ran.
    std::optional<TrialInputs> inputs;
    /// Whether the model ran in any trial.
    bool hasRun = false;
    /// The version of ONNX Runtime. Empty where nothing ran.
    std::string runtime;

    Verdict verdict() const { return verdictOf(ground); }
    /// The greatest of any output.
    double error() const;
    double tolerance() const;
    /// Takes the ground and the reason from the worst output, if there is one.
    void sumUp(std::size_t trials);
};

/// "0.35%", or "infinite".
std::string asPercent(double error);

} // namespace fixpoint
