#include "core/analysis/numbers/verify.h"
#include "core/edit/node_edits.h"
#include "core/io/model_file.h"
#include "core/io/save.h"
#include "core/run/run_files.h"
#include "core/support/process.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QScopeGuard>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

using namespace fixpoint;
using namespace fixpoint::test;

class VerifyTest : public QObject {
    Q_OBJECT

private slots:
    void aRunTakesWeightsFromTheFileAsItWasOpened()
    {
        const TemporaryFolder folder;
        const auto modelOf = [](double number) {
            const ModelIndex index(modelFrom("g () => (y) <float w = {0}> { y = ReduceMax (w) }"));
            const Tensor weight =
                tensorOfReals(DType::Float32, {20'000}, std::vector(20'000, number));
            return must(apply(index, SetConstant{index.findValue("w"), weight})).model;
        };
        must(saveModel(modelOf(1), folder / "m.onnx"));
        const Model replaced = must(loadModel(folder / "m.onnx"));
        must(saveModel(modelOf(2), folder / "m.onnx"));
        QCOMPARE(must(realsOf(must(runModel(replaced, {}, context())).at("y"))), {1});

        const Model cut = must(loadModel(folder / "m.onnx"));
        std::filesystem::resize_file(folder / "m.onnx", 100);
        VERIFY_CONTAINS(errorOf(runModel(cut, {}, context())), "Another program has changed");
    }

    void picksSizesAndIndicesThatFit()
    {
        const Verification unet =
            must(verify(edited(example("image_unet"),
                               R"({"op": "rename_size", "size": "height", "name": "rows"})"),
                        {}, context()));
        QCOMPARE(unet.sizes.at("rows") % 4, 0);
        QCOMPARE(unet.values.size(), 10U);
        QVERIFY(unet.passed());
        const Model lookUp = modelFrom("g (int32[200] ids) => (y) <float[3] table = {5,6,7}> { i = "
                                       "Cast <to = 7> (ids) y = Gather (table, i) }");
        const Statistics picked = *must(verify(lookUp, {}, context())).values.back().statistics;
        QCOMPARE(std::pair(picked.least, picked.greatest), std::pair(5.0, 7.0));
    }

    void findsTheFirstNaN()
    {
        const Model model =
            modelFrom("g (float[N] x) => (y) { a = Neg (x) [root] r = Sqrt (a) y = Exp (r) }");
        const Verification run = must(verify(
            model,
            {.inputs = {{"x", tensorOfReals(DType::Float32, {3}, std::array{1.0, -4.0, 2.0})}}},
            context()));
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
        QCOMPARE(must(verify(model, {}, context())).disagreements(), 2U);
    }

    void largeIntegersAreComparedExactly()
    {
        const auto giving = [](std::string_view dtype, std::string_view number) {
            return modelFrom(
                fmt::format("g () => (y) <{} k = {{{}}}> {{ y = Identity (k) }}", dtype, number));
        };
        VERIFY_CONTAINS(
            comparisonOf(giving("int64", "9007199254740993"), giving("int64", "9007199254740992")),
            "it is 9007199254740993, not 9007199254740992");
        VERIFY_CONTAINS(
            comparisonOf(giving("int64", "-1"), giving("uint64", "18446744073709551615")),
            "is int64[], not uint64[]");
    }

    void twoBitTypesPassBothWays()
    {
        for (const auto& [dtype, number] :
             {std::pair(DType::Int2, -2), std::pair(DType::UInt2, 3)}) {
            const Model model = modelFrom(
                fmt::format("g ({}[2] x) => (y) {{ f = Cast <to = 1> (x) y = Cast <to = {}> (f) }}",
                            dtype, static_cast<int>(dtype)),
                25);
            const std::array<std::int64_t, 2> numbers{number, number};
            const Verification run = must(verify(
                model, {.inputs = {{"x", tensorOfIntegers(dtype, {2}, numbers)}}}, context()));
            QVERIFY(run.passed());
            QCOMPARE(run.values.back().statistics->mean, number);
        }
    }

    void aComparisonOfNothingDoesNotPass()
    {
        const Model model = modelFrom("g (float[9] x) => (y) { y = Sqrt (x) }");
        const Verification withNaNs = must(verify(model, {.against = model}, context()));
        QVERIFY(withNaNs.firstNaN && withNaNs.passed());
        const Model broken = modelFrom("g (float[9] x) => (y) { y = Unknown (x) }");
        QVERIFY(!must(verify(model, {.against = broken}, context())).passed());
        const Model allNaN = modelFrom("g (float[9] x) => (y) { z = Sub (x, x) y = Div (z, z) }");
        const Model alsoNaN =
            modelFrom("g (float[9] x) => (y) { z = Sub (x, x) l = Log (z) y = Sub (l, l) }");
        QVERIFY(!must(verify(allNaN, {.against = alsoNaN}, context())).passed());
    }

    void aComparisonTakesTheSizesThatTheOtherModelFixes()
    {
        const Model open = modelFrom("g (float[batch,3] x) => (y) { y = Abs (x) }");
        const Model fixed = modelFrom("g (float[1,3] x) => (y) { y = Abs (x) }");
        const Verification same = must(verify(open, {.against = fixed}, context()));
        QVERIFY(same.passed());
        QCOMPARE(same.sizes.at("batch"), 1);

        const Verification refused =
            must(verify(open, {.bindings = {{"batch", 2}}, .against = fixed}, context()));
        QVERIFY(!refused.passed());
        VERIFY_CONTAINS(QString::fromStdString(refused.judgement->reason),
                        "takes 'x' as float32[1, 3], and this one as float32[2, 3]");
    }

    void largeWeightsReachTheRun()
    {
        const ModelIndex index(modelFrom("g () => (y) <float w = {0}> { y = ReduceSum (w) }"));
        const Tensor weight = tensorOfReals(DType::Float32, {100'000}, std::vector(100'000, 2.0));
        const Model model = must(apply(index, SetConstant{index.findValue("w"), weight})).model;
        QCOMPARE(must(verify(model, {}, context())).values.back().statistics->mean, 200'000);
    }

    void piecesGiveTheNumbersOfTheWhole()
    {
        const Model model =
            modelFrom(R"(g (float[n,2] x) => (y, first, w) <float[2,2] w = {1, 2, 3, 4},
            float[2,2] v = {0, 1, -1, 0.5}, int64 zero = {0}> {
            t = Transpose (w)  first = MatMul (x, t)  list = SequenceConstruct (first, x)
            b = MatMul (first, v)  c = SequenceAt (list, zero)  d = MatMul (c, t)  e = MatMul (d, v)
            y = Sum (b, e, x) })");
        const ValueId inner = ModelIndex(model).findValue("d");
        const auto input = [](std::int64_t columns) {
            return NamedTensors{
                {"x", tensorOfReals(DType::Float32, {1, columns},
                                    std::vector(static_cast<std::size_t>(columns), 2.0))}};
        };
        const RunSeries series{{input(3), input(2)}, {{inner, Type::tensor(DType::Float32)}}};
        const auto whole = runEach(model, series, context());
        const auto pieces = runEach(model, series, context(), 4);
        QCOMPARE(pieces.at(0).error().kind, ErrorKind::InputsRefused);
        QCOMPARE(pieces.at(1)->outputs.size(), 3U);
        for (const auto& [name, tensor] : whole.at(1)->outputs)
            QVERIFY(sameTensor(pieces[1]->outputs.at(name), tensor));
        QVERIFY(sameTensor(*pieces[1]->last(inner), *whole[1]->last(inner)));
    }

    void aNaNFromTheUsersInputsFails()
    {
        const Model model = modelFrom("g (float[2] x) => (y) { y = Sqrt (x) }");
        const auto on = [&](double number) {
            const Tensor x = tensorOfReals(DType::Float32, {2}, std::array{1.0, number});
            return must(verify(model, {.inputs = {{"x", x}}}, context())).passed();
        };
        QVERIFY(on(4) && !on(-4));
    }

    void theWeightsOfBodiesCanMoveOut()
    {
        Model model = modelFrom(R"(g (bool c) => (float y) { y = If (c) <
            then_branch = t () => (float a) <float w = {0}> { a = ReduceSum <keepdims = 0> (w) },
            else_branch = e () => (float b) <float w = {0}> { b = ReduceMax <keepdims = 0> (w) }> })");
        for (const std::size_t body : {1U, 2U}) {
            model.graphs.edit(GraphId{body}).initializers.edit().front().tensor = tensorOfReals(
                DType::Float32, {20'000}, std::vector(20'000, static_cast<double>(body)));
        }
        const Model moved = withWeightsInMainGraph(model);
        QCOMPARE(moved.main().initializers->size(), 2U);
        COMPARE_TEXT(comparisonOf(moved, model), "same");
    }

    void aKillLeavesNoFileAndNoRunner()
    {
        const TemporaryFolder folder;
        const Model endless = modelFrom(R"(g () => (float y) <bool go = {1}, float x = {1}> {
            y = Loop ("", go, x) <body = b (int64 i, bool c, float a) => (bool d, float z) {
                d = Identity (c) z = Neg (a) }> })");
        // The runner becomes a child of this process once its own parent is gone.
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        const auto restore = qScopeGuard([] { prctl(PR_SET_CHILD_SUBREAPER, 0); });
        const pid_t parent = fork();
        if (parent == 0) {
            qputenv("TMPDIR", (folder / "").c_str());
            _exit(verify(endless, {}, context()) ? 0 : 1);
        }
        pid_t runner = 0;
        const std::string children = fmt::format("/proc/{0}/task/{0}/children", parent);
        QTRY_VERIFY_WITH_TIMEOUT((std::ifstream(children) >> runner, runner != 0), 60'000);
        const auto tidy = qScopeGuard([&] {
            if (waitpid(runner, nullptr, WNOHANG) == 0)
                kill(runner, SIGKILL);
        });
        QTest::qSleep(300);
        kill(parent, SIGKILL);
        waitpid(parent, nullptr, 0);
        QTRY_VERIFY_WITH_TIMEOUT(waitpid(runner, nullptr, WNOHANG) != 0, 60'000);
        QVERIFY(std::filesystem::is_empty(folder / ""));
    }

    void aCrashOrACancelIsOnlyAMessage()
    {
        const TemporaryFolder folder;
        const auto runWith = [&](std::string_view script, const std::stop_token& stop) {
            must(writeFile(folder / "runner", fmt::format("#!/bin/sh\n{}\n", script)));
            std::filesystem::permissions(folder / "runner", std::filesystem::perms::owner_all);
            return errorOf(verify(example("decoder_loop"), {}, {folder / "runner", stop}));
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
