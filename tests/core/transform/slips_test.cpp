#include "core/support/file.h"
#include "core/transform/target/target.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <nlohmann/json.hpp>

// Mistyped words in targets and patterns.

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

Result<Revision> tryRule(const Model& model, const std::string& find, const std::string& with)
{
    return tryEdits(model,
                    nlohmann::json{{"op", "replace"}, {"find", find}, {"with", with}}.dump());
}

} // namespace

class SlipsTest : public QObject {
    Q_OBJECT

private slots:
    void inTargets_data()
    {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("expected");
        QTest::newRow("a keyword")
            << "opset 7-11" << "in line 2, 'opset' is unknown. Write 'opsets'";
        QTest::newRow("its case") << "Static" << "Write 'static'";
        QTest::newRow("an invented keyword") << "max_rank 4" << "one of version, title";
        QTest::newRow("an operator") << "Rleu" << "Write 'Relu'";
        QTest::newRow("a domain") << "com.microsft.Gelu" << "Write 'com.microsoft.Gelu'";
        QTest::newRow("a type variable")
            << "Relu t=int8" << "in line 2, Relu has no type variable 't', but only T";
        QTest::newRow("an attribute") << "Conv groups:1" << "Conv has no attribute 'groups'";
        QTest::newRow("a range") << "opsets 17-11" << "ends before it starts";
        QTest::newRow("an old attribute") << "Squeeze axes:0" << "no error";
        QTest::newRow("an operator of one's own") << "our.Fold U=int8 k:2" << "no error";
        QTest::newRow("a plug-in") << "EfficientNMS_TRT" << "no error";
    }

    void inTargets()
    {
        QFETCH(QString, line);
        QFETCH(QString, expected);
        const Result<Target> target = parseTarget("Add\n" + line.toStdString());
        const bool isRemarked = target && !target->remarks.empty();
        VERIFY_CONTAINS(isRemarked ? QString::fromStdString(target->remarks[0]) : errorOf(target),
                        expected);
    }

    void aNameInQuotesIsNoSlip()
    {
        const Target target = must(parseTarget("\"Silu\""));
        QVERIFY(target.kernels.contains("Silu") && target.remarks.empty());
    }

    void anOwnOperatorNearAKnownOneIsOnlyRemarkedOn()
    {
        const Target target = must(parseTarget("version 1\nSilu\nRank\nFold T=int8"));
        QCOMPARE(target.kernels.size(), 3UZ);
        QCOMPARE(target.remarks.size(), 3UZ);
    }

    void theBuiltInTargetsHaveNone()
    {
        for (const std::string& name : builtInTargets()) {
            const auto text =
                readFile(sourcePath("resources/targets/" + name + ".txt"), UINT32_MAX);
            const Result<Target> target = parseTarget(must(text));
            COMPARE_TEXT(errorOf(target), "no error");
            QCOMPARE(fmt::to_string(fmt::join(target->remarks, " ")), "");
        }
    }

    void inPatterns_data()
    {
        QTest::addColumn<QString>("find");
        QTest::addColumn<QString>("with");
        QTest::addColumn<QString>("expected");
        const QString leak = "y = LeakyRelu <alpha: float = @a> (x)";
        QTest::newRow("a reference")
            << leak << "t = Abs (x)\ny = Elu <alpha: float = @alpha> (t)"
            << "In line 2 of the replacement, the pattern to find has no '@alpha'";
        QTest::newRow("an operator")
            << "t = Abs (x)\n\ny = LeakyRleu (t)" << "Relu"
            << "In line 3 of the pattern to find, 'LeakyRleu' is no operator; the nearest is";
        QTest::newRow("an attribute")
            << leak << "y = Elu <alhpa: float = @a> (x)"
            << "In line 1 of the replacement, Elu has no attribute 'alhpa'";
        QTest::newRow("a slip of the model's") << "z = Rleu (y)" << "Relu" << "no error";
    }

    void inPatterns()
    {
        QFETCH(QString, find);
        QFETCH(QString, with);
        QFETCH(QString, expected);
        const Model model =
            modelFrom("g (float[2] x) => (z) { y = LeakyRelu <alpha = 0.3> (x)  z = Rleu (y) }");
        VERIFY_CONTAINS(errorOf(tryRule(model, find.toStdString(), with.toStdString())), expected);
    }

    void aLongPatternThatAlmostFitsIsQuicklyMissed()
    {
        std::string ladder;
        for (int rung = 0; rung < 20; ++rung)
            ladder += fmt::format("p{0} = Sin (x{0}) q{0} = Sin (x{0}) x{1} = Add (p{0}, q{0}) ",
                                  rung, rung + 1);
        const Model model = modelFrom("g (float[2] x) => (x20) { x0 = Abs (x) " + ladder + "}");
        VERIFY_CONTAINS(errorOf(tryRule(model, "x0 = Neg (x) " + ladder, "Relu")),
                        "Nothing in the model matches");
    }
};

FIXPOINT_SUITE(SlipsTest)
#include "slips_test.moc"
