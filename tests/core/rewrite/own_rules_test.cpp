#include "core/transform/replace.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

Result<Edited> replacedInSample(std::string with, std::string where)
{
    const Model model = modelFrom(R"(g (float[N,8] x, float[N,6] k, float[N,1] mask) => (y, z) {
        [wide] a = LeakyRelu <alpha = 0.1> (x)  [narrow] z = LeakyRelu <alpha = 0.5> (k)
        y = Add (a, a)  sum = ReduceSum (y) })");
    return apply(ModelIndex(model), Replace{.find = "r = LeakyRelu <alpha: float = @slope> (v)",
                                            .with = std::move(with),
                                            .where = std::move(where)});
}

} // namespace

class OwnRulesTest : public QObject {
    Q_OBJECT

private slots:
    void aConditionPicksTheMatches_data()
    {
        QTest::addColumn<QString>("where");
        QTest::addColumn<QString>("replaced");
        const auto row = [](const char* where, const char* replaced) {
            QTest::newRow(where) << where << replaced;
        };
        row("size(v, -1) % 4 == 0", "a = Relu(x)");
        row("size(v, 1) < 8", "z = Relu(k)");
        row("@slope <= 0.1", "a = Relu(x)");
        row("@slope != 0.1\r\n\r\nrank(v) == 2\r\n", "z = Relu(k)");
        row("readers(r) >= 2", "a = Relu(x)");
        row("dtype(v) == float32\nsize(v, 0) == size(r, 0)\nsize(v, 1) > 2 * 3", "a = Relu(x)");
    }

    void aConditionPicksTheMatches()
    {
        QFETCH(QString, where);
        QFETCH(QString, replaced);
        const QString wiring = wiringOf(must(replacedInSample("Relu", where.toStdString())).model);
        VERIFY_CONTAINS(wiring, replaced);
        QCOMPARE(wiring.count("LeakyRelu"), 1);
    }

    void aMatchThatStaysHasItsReason()
    {
        const Edited result =
            must(replacedInSample("Relu", "size(v, 1) == 8 else its rows are short"));
        QVERIFY(
            result.notes.at(0).ends_with("leaves LeakyRelu 'narrow', since its rows are short."));
        VERIFY_CONTAINS(errorOf(replacedInSample("Relu", "size(v, 0) > 0")),
                        "and 1 other node, since 'size(v, 0) > 0' is not known to hold");
    }

    void aBadConditionNamesItsLine_data()
    {
        QTest::addColumn<QString>("where");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* where, const char* cause) {
            QTest::newRow(where) << where << cause;
        };
        row("rank(v)", "two sides must be compared");
        row("rank(w) == 2", "the pattern to find has no 'w'");
        row("@alpha > 0", "the pattern to find has no '@alpha'");
        row("size(v) == 2", "size takes a name and an axis");
        row("dtype(v) == flaot32", "'flaot32' is no number");
    }

    void aBadConditionNamesItsLine()
    {
        QFETCH(QString, where);
        QFETCH(QString, cause);
        VERIFY_CONTAINS(errorOf(replacedInSample("Relu", "\n" + where.toStdString())),
                        "In line 2 of the conditions, " + cause);
    }

    void aReplacementMayReadTheModelsValues()
    {
        VERIFY_CONTAINS(wiringOf(must(replacedInSample("r = Mul (v, mask)", "")).model),
                        "a = Mul(x, mask);");
    }

    void aReplacementMakesNoCycle()
    {
        const Edited result = must(replacedInSample("r = Mul (v, sum)", ""));
        VERIFY_CONTAINS(wiringOf(result.model), "z = Mul(k, sum)");
        QVERIFY(result.notes.at(0).ends_with("'wide', since 'sum' is computed from it."));
    }
};

FIXPOINT_SUITE(OwnRulesTest)
#include "own_rules_test.moc"
