#pragma once

#include "core/samples/answers/answer_sheet.h"

// Answers in words.

namespace fixpoint {

/// One thing that an answer says, such as a label, a box or a near sample.
struct Statement {
    /// As the model or its folder has it, and so not yet printable.
    std::string text;
    /// A probability, or a cosine.
    std::optional<double> score;
    std::optional<Detection> box;
};

/// For each of these samples, the strongest first: the five best labels, the boxes, the classes of
/// a mask, the nearest samples, or the text. Throws a Refusal for a sample without an answer.
std::vector<std::vector<Statement>> statementsOf(const AnswerSheet& sheet,
                                                 std::span<const std::size_t> samples);

/// Such as "71.2%". Empty without a score.
std::string scoreText(const Statement& statement, AnswerKind kind);
/// Printable, such as "tabby 71.2%".
std::string toString(const Statement& statement, AnswerKind kind);

} // namespace fixpoint
