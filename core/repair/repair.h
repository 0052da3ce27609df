#pragma once

#include "core/repair/diagnosis.h"

namespace fixpoint {

struct RepairOptions {
    /// Whether to apply no guess.
    bool onlySure = false;
    VerifyOptions reference;
    /// With a runner, the result is run.
    Context context;
    /// A round mends all independent errors that show. Those that they hid take another.
    std::size_t mostRounds = 2000;
};

struct AppliedFix : Fix {
    /// The titles of the fixes that were passed over.
    std::vector<std::string> otherChoices;
};

struct Repair {
    Model model;
    std::vector<AppliedFix> fixes;
    /// Where the rounds ran out, a sentence that says so.
    std::optional<std::string> limitReached;
    /// Of the result, where fixes were applied and no error is left.
    std::optional<Judgement> judgement;
    /// Whether a guess was there to be applied, but only sure fixes were wanted.
    bool hasLeftGuesses = false;

    bool hasVerdict(Verdict verdict) const { return judgement && judgement->verdict() == verdict; }
};

/// Applies the best fix for each error, then for each warning that has one, until none is left.
/// Where the result fails in a run, or differs from the reference, other guesses are tried.
Repair repair(const Model& model, const InferenceOptions& inference,
              const RepairOptions& options = {});

} // namespace fixpoint
