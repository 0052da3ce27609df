#include "core/io/onnx_text.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/pattern_cases.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

#include <random>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

QStringList allMatches(const QString& text, const char* expression)
{
    QStringList found;
    for (const QRegularExpressionMatch& match : QRegularExpression(expression).globalMatch(text))
        found << match.captured();
    return found;
}

/// Makes one small change to the example of a pattern, after which it may no longer apply.
class Bender {
public:
    Bender(const PatternCase& example, unsigned seed)
        : example_(example), nodes_(example.nodes), random_(seed)
    {
    }

    std::string bend() &&
    {
        constexpr const char* operand = R"((?<=\(|, )[a-z]\w*(?=[,)]))";
        const QStringList numbers{"-2", "-1", "0", "1", "2", "3"};
        QString outputs = "(y)";
        switch (random_() % 5) {
        case 0:
            replaceOne(operand, allMatches(nodes_, operand) << "half" << "two" << "a" << "c");
            break;
        case 1:
            replaceOne(R"((?<![\w.-])-?\d(?![\w.]))", numbers);
            break;
        case 2:
            replaceOne(R"(\b(Add|Sub|Mul|Div)\b)", {"Add", "Sub", "Mul", "Div"});
            break;
        case 3:
            swapOperands();
            break;
        default:
            if (const QString inner = anyOf(allMatches(nodes_, R"(\w+(?= = [A-Z]))")); inner != "y")
                outputs = "(y, " + inner + ")";
        }
        const std::string nodes = nodes_.toStdString();
        example_.nodes = nodes.c_str();
        return QString::fromStdString(graphOfCase(example_))
            .replace("=> (y)", "=> " + outputs)
            .toStdString();
    }

private:
    template <class T>
    T anyOf(const QList<T>& all)
    {
        return all.isEmpty() ? T{} : all[static_cast<qsizetype>(random_()) % all.size()];
    }

    QRegularExpressionMatch anyMatch(const char* expression)
    {
        QList<QRegularExpressionMatch> matches;
        for (const auto& match : QRegularExpression(expression).globalMatch(nodes_))
            matches << match;
        return anyOf(matches);
    }

    void replaceOne(const char* expression, const QStringList& others)
    {
        if (const QRegularExpressionMatch match = anyMatch(expression); match.hasMatch())
            nodes_.replace(match.capturedStart(), match.capturedLength(), anyOf(others));
    }

    void swapOperands()
    {
        if (const QRegularExpressionMatch match = anyMatch(R"(\((\w+), (\w+)\))"); match.hasMatch())
            nodes_.replace(match.capturedStart(), match.capturedLength(),
                           QString("(%1, %2)").arg(match.captured(2), match.captured(1)));
    }

    PatternCase example_;
    QString nodes_;
    std::mt19937 random_;
};

} // namespace

class BentPatternsTest : public QObject {
    Q_OBJECT

private slots:
    void whatAlmostMatchesKeepsItsResults()
    {
        const std::vector<PatternCase> examples = patternCases();
        const auto graphs = qEnvironmentVariableIntegerValue("FIXPOINT_GRAPHS").value_or(200);
        int compared = 0;
        for (unsigned seed = 0; seed < graphs; ++seed) {
            const PatternCase& example = examples[seed % examples.size()];
            const std::string graph = Bender(example, seed).bend();
            const Result<Model> source = parseModelText(fmt::format(
                R"(<ir_version: 10, opset_import: ["" : {}]> {})", example.opset, graph));
            if (!source || analyse(*source).hasErrors())
                continue;
            const Model simple = edited(*source, R"({"op": "simplify"})");
            const Judgement found = judge(simple, {.against = *source}, context());
            QVERIFY2(!analyse(simple).hasErrors() && found.verdict() != Verdict::Differs,
                     fmt::format("seed {}: {}\n{}", seed, found.reason, graph).c_str());
            compared += found.hasRun && found.verdict() == Verdict::Same;
        }
        QVERIFY(compared > graphs / 4);
    }
};

FIXPOINT_SUITE(BentPatternsTest)
#include "bent_patterns_test.moc"
