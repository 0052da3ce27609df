#include "core/io/save.h"
#include "core/tensor/tensor_data.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

// Join, Drop Layers and Add Pre-processing.

using namespace fixpoint;
using namespace fixpoint::test;

class AssemblingTest : public QObject {
    Q_OBJECT

    std::string joinWith(std::string_view second, std::string_view connect = "") const
    {
        must(saveModel(modelFrom(second), folder_ / "second.onnx"));
        return fmt::format(R"({{"op": "join", "file": "{}", "connect": [{}]}})",
                           (folder_ / "second.onnx").string(), connect);
    }

    static std::vector<double> numbersOf(const Model& model, std::string_view constant)
    {
        const ModelIndex index(model);
        return must(realsOf(*index.initializerOf(index.findValue(constant))));
    }

    TemporaryFolder folder_;

private slots:
    void thePortsOfAJoin_data()
    {
        QTest::addColumn<QString>("first");
        QTest::addColumn<QString>("second");
        QTest::addColumn<QString>("connect");
        QTest::addColumn<QString>("expected");
        const char* encoder = "g (float[b,n] ids) => (float[b,n] h) { h = Relu (ids) }";
        const char* decoder = "g (float[b,n] ids, float[b,m] h) => (float[b,n] y) { s = ReduceMax "
                              "<axes = [1]> (h)  y = Add (ids, s) }";
        QTest::newRow("inputs and sizes of one name")
            << encoder << decoder << ""
            << "ids: float32[b, n], ids_1: float32[b, n_2] -> y: float32[b, n_2]";
        QTest::newRow("an input that the user shares")
            << encoder << decoder << R"("ids=ids")" << "ids: float32[b, n] -> y: float32[b, n]";
        QTest::newRow("outputs of one name")
            << "g (float[N] input) => (float[N] output) { output = Relu (input) }"
            << "g (float[N] input) => (float[N] output) { output = Neg (input) }" << ""
            << "input: float32[N] -> output: float32[N]";
        QTest::newRow("an input with a default")
            << encoder
            << "g (float[b,n] h, float gain) => (float[b,n] y) <float gain = {0.5}> { y = Mul (h, "
               "gain) }"
            << ""
            << "ids: float32[b, n], gain: float32[] -> y: float32[b, n]";
    }

    void thePortsOfAJoin()
    {
        QFETCH(QString, first);
        QFETCH(QString, second);
        QFETCH(QString, connect);
        QFETCH(QString, expected);
        const Revision joined = checkedEdits(modelFrom(first.toStdString()),
                                             joinWith(second.toStdString(), connect.toStdString()));
        COMPARE_TEXT(portsOf(joined.model), expected);
        QVERIFY(joined.checks.at(0)->verdict() == Verdict::Same);
    }

    void aJoinTakesTheVersionOfADomainThatServesBoth()
    {
        const Model scaler = modelFrom(R"(<ir_version: 8, opset_import: ["" : 17, "ai.onnx.ml" : 1]>
            g (float[2] x) => (float[2] y) { y = ai.onnx.ml.Scaler <offset = [1.0], scale = [2.0]> (x) })");
        const Model joined = edited(scaler, joinWith(R"(g (float[2] y) => (int64[2] z) {
            z = ai.onnx.ml.LabelEncoder <keys_floats = [0.0], values_int64s = [5]> (y) })"));
        QCOMPARE(opsetVersion(joined.header->opsets, "ai.onnx.ml"), 3);

        const Model own = modelFrom(R"(<ir_version: 8, opset_import: ["" : 17, "our" : 1]>
            g (float[2] x) => (float[2] y) { y = our.Step (x) })");
        VERIFY_CONTAINS(
            errorOf(tryEdits(own, joinWith(R"(<ir_version: 8, opset_import: ["" : 17, "our" : 2]>
            g (float[2] y) => (float[2] z) { z = our.Step (y) })"))),
            "neither is known to serve both");
    }

    void aDroppedLayerLeavesItsResidual_data()
    {
        QTest::addColumn<QString>("layer");
        QTest::addColumn<QString>("expected");
        QTest::newRow("positions go into the branch")
            << R"(["/l/a"] q = Add (pos, h)  ["/l/b"] a = Tanh (q)  ["/l/c"] r = Add (h, a)  y = Neg (r))"
            << "y = Neg(h)";
        QTest::newRow("positions are added in each layer")
            << R"(["/l/a"] q = Add (pos, h)  ["/l/b"] a = Tanh (q)  ["/l/c"] r = Add (q, a)  y = Add (r, pos))"
            << "y = Add(h, pos)";
        QTest::newRow("nothing tells them apart") << R"(["/l/a"] r = Add (pos, h)  y = Neg (r))"
                                                  << "either could stand in for its result";
    }

    void aDroppedLayerLeavesItsResidual()
    {
        QFETCH(QString, layer);
        QFETCH(QString, expected);
        const Model source =
            modelFrom("g (float[4] x, float[4] pos) => (float[4] y) { h = Relu (x) " +
                      layer.toStdString() + " }");
        const Result<Revision> result =
            tryEdits(source, R"({"op": "drop_layers", "layers": ["/l"]})");
        VERIFY_CONTAINS(result ? wiringOf(result->model) : errorOf(result), expected);
    }

    void thePortOfAnImage_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("options");
        QTest::addColumn<QString>("expected");
        const char* openChannels =
            "(float[1,c,8,8] x) => (y) <float[1,3,1,1] k = {1, 2, 3}> { y = Conv (x, k) }";
        QTest::newRow("six bands, last")
            << "(float[1,224,224,6] x) => (y) { y = Neg (x) }"
            << R"("uint8": true, "channels_last": true)" << "x: uint8[1, 224, 224, 6]";
        QTest::newRow("a Conv takes them first")
            << "(float[1,2,8,3] x) => (y) <float[1,2,1,1] k = {1, 2}> { y = Conv (x, k) }"
            << R"("channels_last": true)" << "x: float32[1, 8, 3, 2]";
        QTest::newRow("open channels")
            << openChannels << R"("mean": "3,2,1")" << "x: float32[1, 3, 8, 8]";
        QTest::newRow("too many means")
            << openChannels << R"("mean": "4,3,2,1")" << "does not take an image of 4 channels";
        QTest::newRow("two ranges")
            << openChannels << R"("uint8": true, "mean": "0.5", "deviation": "58")"
            << "for the same range";
    }

    void thePortOfAnImage()
    {
        QFETCH(QString, graph);
        QFETCH(QString, options);
        QFETCH(QString, expected);
        const Result<Revision> result = tryEdits(
            modelFrom("g " + graph.toStdString()),
            fmt::format(R"({{"op": "preprocess", "input": "x", {}}})", options.toStdString()));
        VERIFY_CONTAINS(result ? portsOf(result->model) : errorOf(result), expected);
    }

    void bytesTakeAMeanOfEitherRange()
    {
        const Model source = modelFrom("g (float[1,3,2,2] x) => (y) { y = Neg (x) }");
        for (const char* numbers : {R"("mean": "0.5", "deviation": "0.25")",
                                    R"("mean": "127.5", "deviation": "63.75")"}) {
            const Model result = edited(
                source,
                fmt::format(R"({{"op": "preprocess", "input": "x", "uint8": true, {}}})", numbers));
            QCOMPARE(numbersOf(result, "mean"), std::vector{127.5});
            QCOMPARE(numbersOf(result, "deviation"), std::vector{63.75});
        }
    }
};

FIXPOINT_SUITE(AssemblingTest)
#include "assembling_test.moc"
