#pragma once

#include "core/analysis/cost/profile.h"
#include "core/analysis/numbers/quantised_layers.h"
#include "core/analysis/numbers/reduce.h"
#include "core/analysis/numbers/verify.h"
#include "core/infer/analysis.h"
#include "core/repair/repair.h"
#include "core/script/history.h"
#include "fixpoint/fixpoint.h"

// What the commands print. docs/command-line.md gives the keys of each report.

namespace fixpoint {

struct Target;

using api::Format;
using api::Report;

struct AnswerSection;

/// Only the problems.
Report problemsReport(const TypedGraph& types, Format format);
/// `title` is what the summary calls the model.
Report inferReport(const Analysis& analysis, std::string_view title, Format format);
/// For all values, where none is given.
Report traceReport(const Analysis& analysis, ValueId only, Format format);
/// For all axes, the element type and the kind, where no axis is given.
Report explainReport(const Analysis& analysis, SlotId slot, std::optional<std::int64_t> only,
                     Format format);
struct Explanation;
Report fusionReport(const Analysis& analysis, SlotId slot, const Explanation& why, Format format);
/// `types` are those of the result, here and in the next.
Report editReport(const TypedGraph& types, const Revision& revision, Format format);
Report repairReport(const TypedGraph& types, const Repair& repair, Format format);
std::string warningAboutGuess(const AppliedFix& fix);
Report fixesReport(const TypedGraph& types, const VerifyOptions& reference, const Context& context,
                   Format format);
Report diffReport(const TypedGraph& first, const TypedGraph& second, Format format);
/// `answers` is null without samples.
Report verifyReport(const Model& model, const Verification& verification, bool withAllValues,
                    const AnswerSection* answers, Format format);
Report costReport(const TypedGraph& types, Format format);
/// `runtime` is the version that ran, or empty; here and in `reduceReport`.
Report profileReport(const Model& model, const Profile& profile, std::string_view runtime,
                     Format format);
Report targetReport(const TypedGraph& types, const Target& target, Format format);
Report harmReport(const Model& model, const LayerRanking& ranking, Format format);
Report reduceReport(const Reduction& reduction, std::string_view runtime, Format format);
/// For a model whose errors keep it from running.
Report failedRunReport(const TypedGraph& types, const Error& error, Format format);

} // namespace fixpoint
