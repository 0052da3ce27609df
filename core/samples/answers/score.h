#pragma once

#include "core/samples/answers/agreement.h"
#include "core/samples/answers/answer_sheet.h"

namespace fixpoint {

/// Among the samples in folders that are named after labels.
struct Accuracy {
    std::size_t right = 0;
    std::size_t labelled = 0;

    double share() const { return static_cast<double>(right) / static_cast<double>(labelled); }
};

/// A model's answers, held against its source's and against the folders' names.
struct Score {
    std::shared_ptr<const AnswerSheet> own;
    /// Null where there is nothing to agree with.
    std::shared_ptr<const AnswerSheet> source;
    /// For each sample that the source answers. Where this model does not, the agreement is 0.
    std::map<std::size_t, AnswerAgreement> samples;
    /// Their means. Nothing without a source.
    std::optional<double> agreement;
    std::optional<double> divergence;
    std::optional<Accuracy> accuracy;
    std::optional<Accuracy> sourceAccuracy;

    /// The samples that have an answer: with a source, those that changed most come first.
    std::vector<std::size_t> byChange() const;
};

/// Both sheets are for the same samples. Throws a Refusal where their kinds differ.
Score scoreOf(std::shared_ptr<const AnswerSheet> own, std::shared_ptr<const AnswerSheet> source);

/// Such as "12.5 ms".
std::string durationText(double milliseconds);
/// The outcome in a few sentences.
std::vector<std::string> summaryOf(const Score& score);

} // namespace fixpoint
