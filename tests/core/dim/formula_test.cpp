#include "core/dim/condition.h"
#include "core/dim/parser.h"
#include "tests/support/suite.h"

using namespace fixpoint;

namespace {

std::optional<Dim> parse(const QString& text)
{
    return parseFormula(text.toStdString(),
                        [](std::string_view name) { return Dim::named(std::string(name)); });
}

} // namespace

class FormulaTest : public QObject {
    Q_OBJECT

private slots:
    void poolingTwiceNestsNoBound()
    {
        const Dim size = Dim::named("H");
        QCOMPARE(toString(max(max(size / 2, 1) / 2, 1)), "max(H//4, 1)");
        QCOMPARE(toString(max(max(size / 2, 6) / 2, 1)), "max(H//2, 6)//2");
    }

    void simplifies_data()
    {
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* text, const char* expected) {
            QTest::newRow(text) << QString::fromUtf8(expected);
        };
        row("B*S*768 // (12*B*S)", "64");
        row("(P + S)*B*4 // (2*S + 2*P)", "2*B");
        row("min(S, 3) + max(S - 3, 0)", "S");
        row("min(S, 9223372036854775807)", "S");
        row("min(S + 1, min(S, 512), 600)", "min(S, 512)");
        row("((H + 1)//2 + 1)//2", "(H + 3)//4");
        row("H + (7 - H % 7) % 7", "7*((H + 6)//7)");
        row("H - H//2", "(H + 1)//2");
        row("H//2 + (H + 1)//2", "H");
        row("H//4 + 1 + (H//4 + 1) % 2", "2*(H//8) + 2");
        row("H % 2", "H % 2");
        row("(H//4 + 1)*(W//4 + 1)", "(H//4 + 1)*(W//4 + 1)");
        row("broadcast(6*(H//2), 3*H)", "3*H");
        row("broadcast(max(S - 4, 0), S - 4)", "S - 4");
        row("broadcast(A, 1, B, A)", "broadcast(A, B)");
        row("\"a b\"*2", "2*\"a b\"");
    }

    void simplifies()
    {
        const auto dim = parse(QString::fromUtf8(QTest::currentDataTag()));
        QVERIFY(dim);
        QTEST(QString::fromStdString(toString(*dim)), "expected");
    }

    void refusesWhatHasNoValue()
    {
        for (const char* text : {"", "S +", "(S", "S // 0", "S % 0", "sqrt(S)", "S / 2",
                                 "9223372036854775807 + 1", "4611686018427387904*S*2"})
            QVERIFY2(!parse(QString::fromUtf8(text)), text);
    }

    void survivesTheEndsOfInt64()
    {
        const Dim size = Dim::named("S");
        const std::vector<Dim> dims{INT64_MIN,        INT64_MAX,       -1, size, size + INT64_MIN,
                                    size * INT64_MAX, size / INT64_MAX};
        for (const Dim a : dims) {
            for (const Dim b : dims) {
                for (const Dim result :
                     {a + b, a - b, a * b, a / b, a % b, ceilDiv(a, b), min(a, b)})
                    QVERIFY(!toString(result).empty());
                for (const Condition& condition : {equal(a, b), atLeast(a, b), divisible(a, b)})
                    QVERIFY(!proves(normalized(condition)) || !refutes(condition));
            }
        }
        QVERIFY(!(Dim(INT64_MIN) / -1).isKnown());
    }

    void normalizesConditions()
    {
        const Dim b = Dim::named("B");
        const Dim s = Dim::named("S");
        QCOMPARE(toString(normalized(equal(8 * b * s, 56 * b))), "S == 7");
        QCOMPARE(toString(normalized(equal(s, min(s, 512)))), "S <= 512");
        QCOMPARE(toString(normalized(equal(s, s / 2 * 2))), "S % 2 == 0");
        QCOMPARE(toString(normalized(divisible(6 * s, 4))), "S % 2 == 0");
    }
};

FIXPOINT_SUITE(FormulaTest)
#include "formula_test.moc"
