#pragma once

#include "core/compare/judge.h"
#include "core/script/history.h"

#include <QString>

namespace fixpoint::test {

/// With the runner that was built beside the tests.
Context context(std::stop_token stop = {});

/// Replays the edits of a script, given without the object around them, and gets the result ready
/// to save.
Result<Revision> tryEdits(const Model& model, std::string_view edits);
/// The same, with each transform checked.
Revision checkedEdits(const Model& model, std::string_view edits,
                      const VerifyOptions& options = {});
/// A refusal ends the test program.
Model edited(const Model& model, std::string_view edits);

/// The main graph's nodes: "y = Relu(x); z = Add(y, k)".
QString wiringOf(const Model& model);
/// The declared inputs and outputs: "x: float32[N] -> y: float32[N]".
QString portsOf(const Model& model);
/// "same" where Verify passes, and else what it says after its first line.
QString comparisonOf(const Model& model, const Model& against, const Bindings& sizes = {});

Model example(const std::string& name);

/// The value of a result that must have one.
template <class T, class E>
T must(std::expected<T, E> result)
{
    if (!result)
        qFatal("%s", result.error().message.c_str());
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

/// The message of a result that must have none.
template <class T>
QString errorOf(const Result<T>& result)
{
    return result ? "no error" : QString::fromStdString(result.error().message);
}

} // namespace fixpoint::test

/// As QCOMPARE, which would cut long texts short.
#define COMPARE_TEXT(actual, expected)                                                             \
    do {                                                                                           \
        const QString& actualText = (actual);                                                      \
        QVERIFY2(actualText == (expected),                                                         \
                 qPrintable("\n   actual: " + actualText + "\n expected: " + (expected)));         \
    } while (false)

#define VERIFY_CONTAINS(actual, part)                                                              \
    do {                                                                                           \
        const QString& actualText = (actual);                                                      \
        QVERIFY2(actualText.contains(part),                                                        \
                 qPrintable("\n   actual: " + actualText + "\n    lacks: " + (part)));             \
    } while (false)
