#pragma once

#include "core/report/report_writer.h"
#include "core/samples/answers/score.h"

namespace fixpoint {

/// The answers to samples, as `answer` and `verify` report them.
struct AnswerSection {
    /// An error where there are none.
    Result<Score> score;
    std::optional<double> leastAgreement;
    /// How many entries get their pictures and sounds, as data URLs.
    std::size_t previews = 0;

    /// No output has a NaN, and any least agreement is reached.
    bool passed() const;
    void writeTo(ReportWriter& report) const;
};

Report answerReport(const AnswerSection& answers, Format format);
Report setupReport(const Setup& setup, Format format);

} // namespace fixpoint
