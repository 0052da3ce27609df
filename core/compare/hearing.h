#pragma once

#include "core/compare/judge.h"

// The judge's way with two models: trials, and then a look at what their outputs have not shown.

namespace fixpoint {

enum class Subject { WholeModels, RegionAlone };

/// Against `options.against`.
Judgement judgeModels(const Model& model, const VerifyOptions& options, const Context& context,
                      Subject subject);

/// A Refusal of the work becomes the reason of an undecided verdict.
Judgement orUndecided(const std::function<Judgement()>& work);
std::string asSentence(const std::string& text);

} // namespace fixpoint
