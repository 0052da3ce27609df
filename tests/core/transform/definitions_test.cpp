#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

// Operators that are replaced by simpler ones, on the numbers where the obvious form fails.

using namespace fixpoint;
using namespace fixpoint::test;

class DefinitionsTest : public QObject {
    Q_OBJECT

    static Model modelWith(const QString& nodes, int opset)
    {
        return modelFrom(fmt::format(R"(<ir_version: 11, opset_import: ["" : {}]>
            g (float[N,4,3,2] x) => (y)
            <float hundred = {{100}}, float far = {{1000}}, float twenty = {{20}},
             float[2] two = {{2, -3}}, float[4] four = {{1, -2, 3, 0.5}}, int64[1] last = {{-1}},
             int64[2] pair = {{0, 2}}, int64[3] flat = {{0, 4, 6}}, bool[3,3] padded = {{0,1,1, 0,1,1, 0,1,1}},
             float[3,3] bias = {{0,1,2, 3,0,1, 2,3,0}}> {{ {} }})",
                                     opset, nodes.toStdString()));
    }

private slots:
    void aDefinitionGivesWhatTheKernelDoes_data()
    {
        QTest::addColumn<QString>("op");
        QTest::addColumn<int>("opset");
        QTest::addColumn<QString>("nodes");
        const auto row = [](const char* title, const char* op, int opset, const char* nodes) {
            QTest::newRow(title) << op << opset << nodes;
        };
        row("Softplus of large numbers", "Softplus", 18, "a = Mul (x, hundred)  y = Softplus (a)");
        row("Softplus far below 0", "Softplus", 13,
            "a = Sub (x, twenty)  s = Softplus (a)  y = Log (s)");
        row("ReduceLogSumExp of large numbers", "ReduceLogSumExp", 18,
            "a = Add (x, far)  y = ReduceLogSumExp <keepdims = 0> (a, last)");
        row("ReduceLogSumExp with an attribute", "ReduceLogSumExp", 13,
            "a = Sub (x, far)  y = ReduceLogSumExp <axes = [1, 2]> (a)");
        row("LayerNormalization far from 0", "LayerNormalization", 17,
            "d = Cast <to = 11> (x)  f = CastLike (far, d)  s = CastLike (two, d)  a = Add (d, f)  "
            "y = LayerNormalization <axis = 1> (a, s)");
        row("LayerNormalization with a short scale", "LayerNormalization", 17,
            "y = LayerNormalization <axis = 2> (x, two, two)");
        row("GroupNormalization", "GroupNormalization", 21,
            "y = GroupNormalization <num_groups = 2> (x, four, four)");
        row("MeanVarianceNormalization", "MeanVarianceNormalization", 13,
            "y = MeanVarianceNormalization (x)");
        row("Attention with a row of padding", "Attention", 23,
            "y = Attention <is_causal = 1> (x, x, x, padded)");
        row("Attention in float16", "Attention", 23,
            "h = Cast <to = 10> (x)  m = Cast <to = 10> (bias)  y = Attention <is_causal = 1> (h, "
            "h, h, m)");
        row("Attention with grouped heads and a past", "Attention", 23,
            R"(k = Gather <axis = 1> (x, pair)  y, keys, values = Attention <is_causal = 1, scale = 0.3> (x, k, k, "", k, k))");
        row("Attention of three axes", "Attention", 24,
            "f = Reshape (x, flat)  y = Attention <q_num_heads = 2, kv_num_heads = 2, softcap = "
            "1.5> (f, f, f)");
    }

    void aDefinitionGivesWhatTheKernelDoes()
    {
        QFETCH(QString, op);
        QFETCH(int, opset);
        QFETCH(QString, nodes);
        const Model source = modelWith(nodes, opset);
        const Model expanded =
            edited(source, fmt::format(R"({{"op": "expand_operator", "operator": "{}"}})",
                                       op.toStdString()));
        QVERIFY(!wiringOf(expanded).contains("= " + op + '('));
        COMPARE_TEXT(comparisonOf(expanded, source), "same");
    }

    void anOlderOpsetGetsTheSameDefinition()
    {
        const Model source = modelWith("y = Attention <is_causal = 1> (x, x, x, padded)", 23);
        COMPARE_TEXT(comparisonOf(edited(source, R"({"op": "set_opset", "version": 17})"), source),
                     "same");
    }

    void anEinsumStillStretchesTheAxisThatItSums()
    {
        const Model source = modelFrom(R"(g (float[n,3] x, float[m,3] u) => (float[3] y) {
            y = Einsum <equation = "ij,ij->j"> (x, u) })",
                                       12);
        const Model older = edited(source, R"({"op": "set_opset", "version": 11})");
        COMPARE_TEXT(comparisonOf(older, source, {{"n", 4}, {"m", 1}}), "same");
        COMPARE_TEXT(comparisonOf(older, source, {{"n", 1}, {"m", 4}}), "same");
    }

    void theRuntimeCannotMergeThePaddingBackIntoAPool()
    {
        const Model source =
            modelFrom(R"(g (float[1,2,8,8] x) => (y) { y = AveragePool <kernel_shape = [3,3],
            strides = [2,2], pads = [1,1,1,1], ceil_mode = 1, count_include_pad = 1> (x) })",
                      19);
        const Model older = edited(source, R"({"op": "set_opset", "version": 17})");
        const Node& pool = older.nodes[older.main().nodes->back()];
        QCOMPARE(*pool.attribute("pads")->get<std::vector<std::int64_t>>(),
                 (std::vector<std::int64_t>{0, 0, 1, 1}));
        QCOMPARE(*pool.attribute("count_include_pad")->get<std::int64_t>(), 0);
        COMPARE_TEXT(comparisonOf(older, source), "same");
    }
};

FIXPOINT_SUITE(DefinitionsTest)
#include "definitions_test.moc"
