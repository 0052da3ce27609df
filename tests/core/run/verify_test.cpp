#include "core/run/verify.h"
#include "core/support/process.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QScopeGuard>

#include <thread>

using namespace fixpoint;
using namespace fixpoint::test;

class VerifyTest : public QObject {
    Q_OBJECT

private slots:
    void picksSizesAndIndicesThatFit()
    {
        const Verification unet =
            must(verify(edited(example("image_unet"),
                               R"({"op": "rename_size", "size": "height", "name": "rows"})"),
                        {}));
        QCOMPARE(unet.sizes.at("rows") % 4, 0);
        QCOMPARE(unet.values.size(), 10U);
        QVERIFY(unet.passed());
        const Model lookUp = modelFrom("g (int32[200] ids) => (y) <float[3] table = {5,6,7}> { i = "
                                       "Cast <to = 7> (ids) y = Gather (table, i) }");
        const Statistics picked = *must(verify(lookUp, {})).values.back().statistics;
        QCOMPARE(std::pair(picked.least, picked.greatest), std::pair(5.0, 7.0));
    }

    void findsTheFirstNaN()
    {
        const Model model =
            modelFrom("g (float[N] x) => (y) { a = Neg (x) [root] r = Sqrt (a) y = Exp (r) }");
        const Verification run = must(verify(
            model,
            {.inputs = {{"x", tensorOfReals(DType::Float32, {3}, std::array{1.0, -4.0, 2.0})}}}));
        QCOMPARE(model.nameOf(run.firstNaN), "root");
        QCOMPARE(toString(*run.values[1].statistics), "from 2 to 2, mean 2, 2 NaN");
        QCOMPARE(run.sizes.at("N"), 3);
    }

    void namesTheFirstValueThatDiffers()
    {
        const Model model = example("image_unet");
        VERIFY_CONTAINS(
            comparisonOf(
                edited(model, R"({"op": "set_operator", "node": "activate", "operator": "Neg"})"),
                model),
            "The first value that differs is 'deep'");
    }

    void aFalseDeclarationOfAnUnknownOperatorIsCaught()
    {
        const Model model = modelFrom(
            R"(g (float[2] x) => (y) <int64[2] p = {1, 1}, float[3] a> { a = com.microsoft.Pad (x, p) y = Relu (a) })");
        QCOMPARE(must(verify(model, {})).disagreements(), 2U);
    }

    void aCrashOrACancelIsOnlyAMessage()
    {
        const TemporaryFolder folder;
        const auto restore = qScopeGuard([] { qunsetenv("FIXPOINT_RUNNER"); });
        const auto runWith = [&](std::string_view script, const std::stop_token& stop) {
            must(writeFile(folder / "runner", fmt::format("#!/bin/sh\n{}\n", script)));
            std::filesystem::permissions(folder / "runner", std::filesystem::perms::owner_all);
            qputenv("FIXPOINT_RUNNER", (folder / "runner").c_str());
            return errorOf(verify(example("decoder_loop"), {}, stop));
        };
        COMPARE_TEXT(runWith("kill -SEGV $$", {}),
                     "ONNX Runtime crashed on this model (segmentation fault)");
        std::stop_source stop;
        const std::jthread canceller([&] {
            while (!std::filesystem::exists(folder / "started"))
                std::this_thread::yield();
            stop.request_stop();
        });
        COMPARE_TEXT(
            runWith(fmt::format("touch '{}'; exec sleep 600", (folder / "started").string()),
                    stop.get_token()),
            "The run was cancelled");
    }
};

FIXPOINT_SUITE(VerifyTest)
#include "verify_test.moc"
