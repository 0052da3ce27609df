#include "core/io/onnx_text.h"
#include "core/ir/attribute_text.h"
#include "core/layout/graphviz.h"
#include "tests/support/decimal_comma.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <clocale>

using namespace fixpoint;
using namespace fixpoint::test;

/// A program that uses the library may have set any locale.
class LocaleTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { useDecimalComma(); }

    void textAndScriptsKeepTheirFractions()
    {
        const Model model = modelFrom(R"(g (float[1] x) => (float[1] y) <float[1] k = {0.25}> {
            [leaky] a = LeakyRelu <alpha = 0.5> (x) y = Mul (a, k) })");
        const QString text = QString::fromStdString(must(modelText(model)));
        VERIFY_CONTAINS(text, "{0.25}");
        VERIFY_CONTAINS(text, "= 0.5>");
        const Model changed = edited(model, R"({"op": "set_attribute", "node": "leaky",
            "attribute": {"name": "alpha", "type": "float", "value": 0.75}})");
        QCOMPARE(valueText(changed.nodes[NodeId{0}].attributes[0]), "0.75");
        QCOMPARE(std::strtod("0,5", nullptr), 0.5);
    }

    void theStandardsDefinitionsKeepTheirFractions_data()
    {
        QTest::addColumn<QString>("op");
        QTest::newRow("one that is built for the node") << "Gelu";
        QTest::newRow("one that is read with the schema") << "HardSwish";
    }

    void theStandardsDefinitionsKeepTheirFractions()
    {
        QFETCH(QString, op);
        const Model model =
            modelFrom("g (float[8] x) => (float[8] y) { y = " + op.toStdString() + " (x) }", 20);
        const Model expanded = edited(
            model, QString(R"({"op": "expand_operator", "operator": "%1"})").arg(op).toStdString());
        COMPARE_TEXT(comparisonOf(expanded, model), "same");
    }

    void graphvizReadsTheWidthsOfBoxes()
    {
        const Chunk chunk{
            {{.row = 0, .width = 50}, {.row = 1, .width = 130}, {.row = 1, .width = 130}},
            {{0, 1, 1}, {0, 2, 1}}};
        const std::vector<double> withComma = arrange(chunk);
        std::setlocale(LC_NUMERIC, "C"); // NOLINT(concurrency-mt-unsafe)
        QCOMPARE(withComma, arrange(chunk));
    }
};

FIXPOINT_SUITE(LocaleTest)
#include "locale_test.moc"
