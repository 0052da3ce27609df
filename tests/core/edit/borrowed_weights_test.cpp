#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/script/borrowed_weights.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// Each weight has 2 KB. The two in the branches have one name.
Model modelWithFourWeights()
{
    const auto elements = [](int value) {
        return fmt::format("{{{}}}", fmt::join(std::vector(512, value), ","));
    };
    const auto branch = [&](int value) {
        return "b () => (float[512] r) <float[512] k = " + elements(value) + "> { r = Neg (k) }";
    };
    return modelFrom("g (bool p) => (float[512] y) <float[512] w = " + elements(1) +
                     "> { c = Constant <value = float[512] " + elements(2) +
                     "> () i = If <then_branch = " + branch(3) + ", else_branch = " + branch(4) +
                     "> (p) y = Sum (w, c, i) }");
}

Model savedAndLoaded(const Model& model)
{
    return must(decodeModel(Bytes(must(modelBytes(model))), std::nullopt));
}

} // namespace

class BorrowedWeightsTest : public QObject {
    Q_OBJECT

private slots:
    void aCopyIsSmallAndComesBackWhole()
    {
        const Model model = modelWithFourWeights();
        const Model lender = edited(model, R"({"op": "rename_value", "value": "w", "name": "v"})");
        const Model copy = savedAndLoaded(withoutWeightsOf(model, lender));
        QCOMPARE(must(modelBytes(copy)).size() / 2048, 2U);
        QVERIFY(must(modelBytes(must(withWeightsFrom(copy, savedAndLoaded(lender))))) ==
                must(modelBytes(model)));
        COMPARE_TEXT(errorOf(withWeightsFrom(copy, model)), "it no longer has the weight 'v'");
    }
};

FIXPOINT_SUITE(BorrowedWeightsTest)
#include "borrowed_weights_test.moc"
