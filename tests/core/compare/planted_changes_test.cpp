#include "core/compare/judge.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

#include <random>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// Two forms of a step that compute different things. A and B are earlier values,
/// and R is the result.
struct StepForms {
    const char* first;
    const char* second;
};

constexpr auto unlikeSteps = std::to_array<StepForms>({
    {"R = Tanh (A)", "R = Softsign (A)"},
    {"R = Relu (A)", "R = Clip (A, zero, six)"},
    {"R = Add (A, B)", "R = Sub (A, B)"},
    {"R = Max (A, B)", "R = Identity (A)"},
    {"R = Mul (A, row)", "R = Mul (A, nearRow)"},
    {"R = Softmax <axis = 1> (A)", "R = Softmax <axis = 0> (A)"},
    {"R = Where (keep, A, B)", "R = Identity (A)"},
    {"R_m = Cast <to = 1> (mask) R = Mul (A, R_m)", "R = Identity (A)"},
    {"R_c = Cast <to = 1> (count) R = Add (A, R_c)",
     "R_c = Cast <to = 1> (count) R_q = Mul (R_c, R_c) R = Add (A, R_q)"},
    {"R = If (flag) <then_branch = t () => (R_t) { R_t = Sin (A) }, else_branch = e () => (R_e) { "
     "R_e = Neg (B) }>",
     "R = If (flag) <then_branch = t () => (R_t) { R_t = Sin (A) }, else_branch = e () => (R_e) { "
     "R_e = Abs (B) }>"},
    {"R_u = ReduceMean <axes = [0]> (A) R = Sub (A, R_u)",
     "R_u = ReduceMean <axes = [1]> (A) R = Sub (A, R_u)"},
});

constexpr std::array endings{"y = Identity (Z)", "y = ArgMax <axis = 1> (Z)",
                             "h = Mul (x, huge) y = Concat <axis = 1> (h, Z)",
                             "p = Add (Z, prior) y = ArgMax <axis = 1> (p)",
                             "y = Add (Z, suppressed)"};

/// A graph, and the same with one step in its other form.
std::pair<Model, Model> plantedPair(std::mt19937& random)
{
    constexpr std::size_t length = 5;
    const std::size_t planted = random() % length;
    QString source;
    QString mutant;
    QString last = "x";
    QStringList values{last};
    for (std::size_t step = 0; step < length; ++step) {
        const StepForms& forms = unlikeSteps.at(random() % unlikeSteps.size());
        const QString other = values[static_cast<qsizetype>(random() % values.size())];
        const QString result = QString("v%1").arg(step);
        const auto written = [&](QString form) {
            return form.replace(QRegularExpression(R"(\bR(?=\b|_))"), result)
                       .replace(QRegularExpression(R"(\bA\b)"), last)
                       .replace(QRegularExpression(R"(\bB\b)"), other) +
                   '\n';
        };
        source += written(forms.first);
        mutant += written(step == planted ? forms.second : forms.first);
        values << (last = result);
    }
    const QString ending = QString(endings.at(random() % endings.size())).replace("Z", last);
    const auto modelOf = [&](const QString& nodes) {
        return modelFrom(fmt::format(
            R"(g (float[n,4] x, bool[n,4] keep, int64[n,4] mask, int64[n,4] count, bool flag) => (y)
            <float zero = {{0}}, float six = {{6}}, float huge = {{1000}}, float[4] row = {{1, 2, -1, 0.5}},
             float[4] nearRow = {{1, 2, -1, 0.51}}, float[4] prior = {{9, 0, 0, 0}},
             float[4] suppressed = {{0, 0, 0, -1e9}}> {{ {} {} }})",
            nodes.toStdString(), ending.toStdString()));
    };
    return {modelOf(source), modelOf(mutant)};
}

/// Made without the judge's own ways, so that they can prove it wrong.
std::vector<NamedTensors> manyInputs(std::mt19937& random)
{
    std::vector<NamedTensors> all(40);
    for (NamedTensors& inputs : all) {
        const auto rows = static_cast<std::int64_t>(1 + random() % 6);
        const double scale = std::pow(3.0, random() % 4);
        const auto drawn = [&](DType dtype, std::vector<std::int64_t> dims, auto distribution) {
            std::vector<double> reals(dims.empty() ? 1 : static_cast<std::size_t>(rows) * 4);
            std::ranges::generate(reals, [&] { return distribution(random); });
            return tensorOfReals(dtype, std::move(dims), reals);
        };
        inputs = {{"x", drawn(DType::Float32, {rows, 4}, std::normal_distribution(0.0, scale))},
                  {"keep", drawn(DType::Bool, {rows, 4}, std::bernoulli_distribution())},
                  {"mask", drawn(DType::Int64, {rows, 4}, std::bernoulli_distribution())},
                  {"count", drawn(DType::Int64, {rows, 4}, std::uniform_int_distribution(0, 5))},
                  {"flag", drawn(DType::Bool, {}, std::bernoulli_distribution())}};
    }
    return all;
}

bool doesAnyRunShow(const Model& source, const Model& mutant, std::mt19937& random)
{
    const RunSeries series{manyInputs(random)};
    const auto expected = runEach(source, series, context());
    const auto actual = runEach(mutant, series, context());
    for (std::size_t run = 0; run < expected.size(); ++run) {
        const std::vector<double> xs = must(realsOf(must(actual[run]).outputs.at("y")));
        const std::vector<double> ys = must(realsOf(must(expected[run]).outputs.at("y")));
        if (!std::ranges::equal(xs, ys, [](double x, double y) {
                return std::abs(x - y) <= 0.01 * (std::abs(y) + 0.1);
            }))
            return true;
    }
    return false;
}

} // namespace

class PlantedChangesTest : public QObject {
    Q_OBJECT

private slots:
    void noChangeThatARunCanShowPasses()
    {
        const auto graphs = qEnvironmentVariableIntegerValue("FIXPOINT_GRAPHS").value_or(60);
        // Its change shows only where one mask hides what the other does not.
        constexpr int ofTwoMasks = 1361;
        std::vector seeds(std::from_range, std::views::iota(0, static_cast<int>(graphs)));
        seeds.push_back(ofTwoMasks);
        int shown = 0;
        for (const int seed : seeds) {
            std::mt19937 random(static_cast<unsigned>(seed));
            const auto [source, mutant] = plantedPair(random);
            if (!doesAnyRunShow(source, mutant, random))
                continue;
            ++shown;
            const Judgement found = judge(mutant, {.against = source}, context());
            QVERIFY2(
                found.verdict() != Verdict::Same,
                qPrintable(
                    QString("seed %1\n%2\n%3").arg(seed).arg(wiringOf(source), wiringOf(mutant))));
        }
        QVERIFY(shown > graphs / 2);
    }
};

FIXPOINT_SUITE(PlantedChangesTest)
#include "planted_changes_test.moc"
