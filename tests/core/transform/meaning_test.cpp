#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

#include <random>

// Every transform gives the same results, or a warning, or a refusal.

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// Each takes a float32 [N, 4, 6] from `in` to `out`, the way that exporters write things.
constexpr auto exportedLayers = std::to_array<const char*>({
    "$out = Tanh ($in)",
    "$out = MatMul ($in, square)",
    "$out = Add ($in, six)",
    "$out = Mul ($in, unit)",
    "$out = Softmax <axis = 1> ($in)",
    "$out = LayerNormalization ($in, six)",
    "$out = local.Swish ($in)",
    "$out_t = Transpose <perm = [1,0,2]> ($in) $out = Transpose <perm = [1,0,2]> ($out_t)",
    "$out_s = Shape ($in) $out_f = Reshape ($in, flat) $out = Reshape ($out_f, $out_s)",
    "$out_f = Flatten ($in) $out = Reshape ($out_f, whole)",
    "$out_q = Mul ($in, $in) $out_m = ReduceMean <axes = [2]> ($out_q) $out_e = Add ($out_m, unit) "
    "$out_r = Sqrt ($out_e) $out = Div ($in, $out_r)",
    "$out_a = Relu ($in) $out_b = Relu ($in) $out = Add ($out_a, $out_b)",
    "$out_a, $out_b = Split <axis = 2> ($in) $out = Concat <axis = -1> ($out_b, $out_a)",
    "$out_c = Cos (six) $out = Sub ($in, $out_c)",
    "$out_s = Shape <end = 1> ($in) $out_c = Greater ($out_s, zero) $out = If ($out_c) "
    "<then_branch = t () => (float[?,4,6] $out_p) { $out_p = Neg ($in) }, "
    "else_branch = e () => (float[?,4,6] $out_q) { $out_q = Abs ($in) }>",
    "$out = Loop (two, , $in) <body = b (int64 $out_i, bool $out_c, float[?,4,6] $out_a) => "
    "(bool $out_d, float[?,4,6] $out_b) { $out_d = Identity ($out_c) $out_b = Add ($out_a, six) }>",
    "$out_m = ReduceMax <axes = [0]> ($in) $out = Sub ($in, $out_m)",
});

QString randomExportedLayers(unsigned seed)
{
    constexpr int count = 4;
    std::mt19937 random(seed);
    QString nodes = "v0 = Identity (x) ";
    for (int placed = 0; placed < count; ++placed)
        nodes += QString(exportedLayers[random() % exportedLayers.size()])
                     .replace("$in", QString("v%1").arg(placed))
                     .replace("$out", QString("v%1").arg(placed + 1)) +
                 '\n';
    return nodes + QString("y = Identity (v%1)").arg(count);
}

/// With a number for the batch, the targets of its Reshapes hold that number too.
Model exportedModel(const QString& nodes, std::optional<int> batch = std::nullopt)
{
    std::string square;
    for (int element = 0; element < 36; ++element)
        square += fmt::format("{}{}", element > 0 ? "," : "", (element * 7 % 11 - 5) / 8.0);
    return modelFrom(fmt::format(
        R"(<ir_version: 10, opset_import: ["" : 17, "local" : 1]>
        g (float[{0},4,6] x) => (float[{0},4,6] y)
        <int64[1] zero = {{0}}, int64 two = {{2}}, int64[2] flat = {{{2}, 6}},
         int64[3] whole = {{{1}, 4, 6}}, float unit = {{1}}, float[6] six = {{1, 2, 0.5, -1, 3, 0.25}},
         float[6,6] square = {{{3}}}> {{ {4} }}
        <domain: "local", opset_import: ["" : 17]>
        Swish (x) => (y) {{ s = Sigmoid (x) y = Mul (x, s) }})",
        batch ? std::to_string(*batch) : "N", batch.value_or(-1), batch ? *batch * 4 : -1, square,
        nodes.toStdString()));
}

QString trialOf(const Model& before, const Model& after, const Bindings& sizes = {})
{
    const Judgement found = judge(after, {.bindings = sizes, .against = before}, context());
    return QString::fromStdString(fmt::format("{}: {}", toString(found.verdict()), found.reason));
}

constexpr unsigned graphsPerTransform = 12;

} // namespace

class MeaningTest : public QObject {
    Q_OBJECT

private slots:
    void randomGraphsKeepTheirResults_data()
    {
        QTest::addColumn<QString>("edits");
        QTest::newRow("simplify") << R"({"op": "simplify"})";
        QTest::newRow("bind") << R"({"op": "bind", "dims": {"N": 3}}, {"op": "simplify"})";
        QTest::newRow("inline") << R"({"op": "inline_functions"})";
        QTest::newRow("float16") << R"({"op": "convert_to_float16"})";
        QTest::newRow("opset down") << R"({"op": "set_opset", "version": 11})";
        QTest::newRow("opset up") << R"({"op": "set_opset", "version": 21}, {"op": "simplify"})";
    }

    void randomGraphsKeepTheirResults()
    {
        QFETCH(QString, edits);
        const auto firstSeed = static_cast<unsigned>(edits.size()) * graphsPerTransform;
        for (unsigned seed = firstSeed; seed < firstSeed + graphsPerTransform; ++seed) {
            const QString nodes = randomExportedLayers(seed);
            const Model source = exportedModel(nodes);
            const Revision result = must(tryEdits(source, edits.toStdString()));
            QVERIFY2(result.warnings.empty(), qPrintable(nodes));
            VERIFY_CONTAINS(nodes + trialOf(source, result.model, {{"N", 3}}), "same: ");
        }
    }

    void aFreedBatchGivesWhatAnOpenOneDoes()
    {
        for (unsigned seed = 0; seed < 2 * graphsPerTransform; ++seed) {
            const QString nodes = randomExportedLayers(seed);
            const Revision result = must(
                tryEdits(exportedModel(nodes, 2),
                         R"({"op": "make_dynamic", "inputs": ["x"], "axis": 0, "name": "N"})"));
            // A Loop, or a maximum over the samples, keeps the source's two samples together.
            const bool staysInPairs = nodes.contains("Loop (") || nodes.contains("ReduceMax");
            const auto saysSo = [](const std::string& note) {
                return note.contains("multiple of 2");
            };
            QVERIFY2(std::ranges::any_of(result.notes, saysSo) == staysInPairs, qPrintable(nodes));
            const int count = nodes.contains("ReduceMax") ? 2 : 6;
            VERIFY_CONTAINS(nodes + trialOf(exportedModel(nodes), result.model,
                                            {{"N", staysInPairs ? count : 5}}),
                            "same: ");
        }
    }

    void simplifyKeepsAGuardAgainstEmptyInputs()
    {
        const Model source = modelFrom(R"(g (float[N] x) => (float y) <int64 none = {0}> {
            n = Size (x)  isEmpty = Equal (n, none)
            y = If (isEmpty) <then_branch = t () => (float z) { z = Constant <value_float = 7.0> () },
                              else_branch = e () => (float m) { m = ReduceMax <keepdims = 0> (x) }> })");
        VERIFY_CONTAINS(trialOf(source, edited(source, R"({"op": "simplify"})"), {{"N", 0}}),
                        "same: ");
    }

    void aTrialSaysWhatCameOfIt_data()
    {
        QTest::addColumn<QString>("after");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* title, const char* after, const char* expected) {
            QTest::newRow(title) << after << expected;
        };
        row("the same", "(float[2] x, float k) => (float[2] y) { y = Mul (k, x) }",
            "same: The outputs are the same in");
        row("an axis was freed", "(float[N] x, float k) => (float[N] y) { y = Mul (k, x) }",
            "same: ");
        row("an input was fixed", "(float[2] x) => (float[2] y) <float k = {3}> { y = Mul (x, k) }",
            "same: ");
        row("other numbers", "(float[2] x, float k) => (float[2] y) { y = Add (x, k) }",
            "differs: On random inputs, the output 'y' differs by");
        row("it no longer runs", "(float[2] x, float k) => (float[2] y) { y = MatMul (x, k) }",
            "differs: It fails on random inputs, where the other model runs.");
        row("a new input",
            "(float[2] x, float k, float more) => (float[2] y) { y = Sum (x, k, more) }",
            "But the other model lacks an input that this one reads.");
        row("noise", "(float[2] x, float k) => (float[2] y) { y = RandomNormalLike (x) }",
            "differs: ");
    }

    void aTrialSaysWhatCameOfIt()
    {
        QFETCH(QString, after);
        QFETCH(QString, expected);
        const Model before =
            modelFrom("g (float[2] x, float k) => (float[2] y) { y = Mul (x, k) }");
        VERIFY_CONTAINS(trialOf(before, modelFrom("g " + after.toStdString())), expected);
    }
};

FIXPOINT_SUITE(MeaningTest)
#include "meaning_test.moc"
