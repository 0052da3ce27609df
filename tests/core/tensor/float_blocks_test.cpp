#include "core/tensor/constants.h"
#include "core/tensor/float_blocks.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/suite.h"

#include <random>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

Tensor singlesOf(const std::vector<double>& reals)
{
    return tensorOfReals(DType::Float32, {std::ssize(reals)}, reals);
}

/// Of all magnitudes, in more than one block, and not a whole number of vectors.
Tensor manySingles()
{
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): it must repeat
    std::vector<double> reals(70'003);
    for (double& real : reals)
        real = std::ldexp(std::normal_distribution()(random), static_cast<int>(random() % 60) - 35);
    return singlesOf(reals);
}

} // namespace

class FloatBlocksTest : public QObject {
    Q_OBJECT

private slots:
    void float16SaturatesAndKeepsWhatIsNoNumber()
    {
        const std::vector<double> halves =
            must(realsOf(asFloat16(singlesOf({1e9, -1e-30, 0, -HUGE_VAL, 2049, NAN}))));
        QCOMPARE(std::vector(halves.begin(), halves.end() - 1),
                 (std::vector<double>{65504, -0x1p-24, 0, -HUGE_VAL, 2048}));
        QVERIFY(std::isnan(halves.back()));
        QCOMPARE(greatestMagnitudeOf(singlesOf({2, -3, NAN, HUGE_VAL})), 3);
    }

    void theQuickPassesAgreeWithThoseOfDoubles()
    {
        const Tensor singles = manySingles();
        const Tensor doubles = must(castTensor(singles, DType::Float64));
        QVERIFY(sameTensor(asFloat16(singles), must(castTensor(doubles, DType::Float16))));
        const Statistics quick = statisticsOfFiniteSingles(singles).value();
        const Statistics slow = must(statisticsOf(doubles));
        QCOMPARE(std::tuple(quick.least, quick.greatest, quick.finite),
                 std::tuple(slow.least, slow.greatest, slow.finite));
        QVERIFY(std::abs(quick.mean / slow.mean - 1) < 1e-9);
        QVERIFY(!statisticsOfFiniteSingles(singlesOf({1, -HUGE_VAL})));
    }
};

FIXPOINT_SUITE(FloatBlocksTest)
#include "float_blocks_test.moc"
