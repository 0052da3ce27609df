#include "tests/support/models.h"

#include "core/io/onnx_text.h"
#include "core/ir/type_text.h"
#include "core/support/text.h"

#include <QTest>

#include <fmt/ranges.h>

namespace fixpoint::test {

Model modelFrom(std::string_view text, int opset)
{
    const std::string header = fmt::format(
        R"(<ir_version: 10, opset_import: ["" : {}, "com.microsoft" : 1, "ai.onnx.ml" : 3, )"
        R"("com.microsoft.nchwc" : 1]>)",
        opset);
    auto model = parseModelText((trimmed(text).starts_with('<') ? "" : header) + std::string(text));
    if (!model)
        qFatal("%s", model.error().message.c_str());
    return std::move(*model);
}

QString describeInference(const Analysis& analysis)
{
    std::vector<std::string> parts;
    const auto addOnce = [&](std::string part) {
        if (!std::ranges::contains(parts, part))
            parts.push_back(std::move(part));
    };
    if (!analysis.hasErrors()) {
        for (const Declaration& output : *analysis.model().main().outputs) {
            const Type& type = analysis.type(output.value);
            addOnce(fmt::format("{}: {}{}{}", analysis.model().values[output.value].name, type,
                                type.contents ? " = " : "", contentsText(type)));
        }
        for (const SiteId site : analysis.order()) {
            if (const NodeResult* result = analysis.at(site).result) {
                for (const OpenCondition& open : result->outcome.requirements)
                    addOnce("requires " + toString(open.condition));
            }
        }
    }
    for (const Problem& problem : analysis.problems()) {
        const bool repeatsRequirement =
            problem.kind == ProblemKind::PinnedSize && problem.severity != Severity::Error;
        if (problem.kind != ProblemKind::UndeclaredOutput && problem.kind != ProblemKind::Unused &&
            !repeatsRequirement && (problem.severity == Severity::Error || !analysis.hasErrors()))
            addOnce(fmt::format("{}: {}", toString(problem.severity), problem.message));
    }
    return QString::fromStdString(fmt::format("{}", fmt::join(parts, "; ")));
}

void addRuleColumns()
{
    QTest::addColumn<int>("opset");
    QTest::addColumn<QString>("graph");
    QTest::addColumn<QString>("expected");
}

void addRule(const char* title, int opset, const char* inputs, const char* nodes,
             const char* expected)
{
    QString signature = QString::fromUtf8(inputs);
    const qsizetype initializers = signature.indexOf(QStringLiteral(") <"));
    signature.insert(initializers < 0 ? signature.size() : initializers + 1,
                     QStringLiteral(" => ()"));
    QTest::newRow(title) << opset
                         << QStringLiteral("g %1 { %2 }").arg(signature, QString::fromUtf8(nodes))
                         << QString::fromUtf8(expected);
}

void checkRule()
{
    QFETCH(int, opset);
    QFETCH(QString, graph);
    QFETCH(QString, expected);
    Model model = modelFrom(graph.toStdString(), opset);
    for (const ValueId output : model.nodes[model.main().nodes->back()].outputs) {
        if (output)
            model.graphs.edit(Model::mainGraph).outputs.edit().push_back({output});
    }
    const QString actual = describeInference(analyse(model));
    // QCOMPARE would cut long texts short.
    QVERIFY2(actual == expected, qPrintable("\n   actual: " + actual + "\n expected: " + expected));
}

} // namespace fixpoint::test
