#pragma once

#include "core/samples/answers/answer.h"

// How far two answers to one sample agree. docs/samples.md defines each measure.

namespace fixpoint {

struct AnswerAgreement {
    /// Greater is better: a share, a cosine, or decibels.
    double value = 0;
    /// For classes and tokens: the KL divergence from the source's probabilities.
    std::optional<double> divergence;
    /// The place of the first token that differs.
    std::optional<std::size_t> partingToken;
};

AnswerAgreement agreementOf(AnswerKind kind, const Answer& answer, const Answer& source);

/// Such as "top-1".
std::string_view measureOf(AnswerKind kind);
/// Such as "98.5%" or "41.2 dB".
std::string agreementText(AnswerKind kind, double value);

/// Of two embeddings; 0 where their lengths differ.
double cosineOf(const Answer& a, const Answer& b);

} // namespace fixpoint
