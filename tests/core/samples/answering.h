#pragma once

#include "core/samples/answers/answer_text.h"
#include "core/samples/answers/score.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/sample_files.h"
#include "tests/support/suite.h"

namespace fixpoint::test {

inline std::shared_ptr<const AnswerSheet>
sheetOf(const Model& model, const std::filesystem::path& samples, const SetupChoices& choices = {})
{
    return must(attempt([&] {
        return std::make_shared<const AnswerSheet>(
            model, must(Samples::open(samples, must(setupOf(model, choices)))), AnswerOptions{},
            context());
    }));
}

/// Such as "cat 90.0%; dog 10.0%".
inline QString answerOf(const AnswerSheet& sheet, std::size_t sample)
{
    QStringList parts;
    for (const Statement& statement : statementsOf(sheet, {&sample, 1}).front())
        parts << QString::fromStdString(toString(statement, sheet.kind()));
    return parts.join("; ");
}

inline bool isNear(double actual, double expected, double slack = 1e-4)
{
    const bool fits = std::abs(actual - expected) <= slack;
    if (!fits)
        qWarning("%.8g is not %.8g", actual, expected);
    return fits;
}

} // namespace fixpoint::test
