#include "core/analysis/numbers/quantised_layers.h"
#include "core/compare/harm.h"
#include "core/io/save.h"
#include "core/run/sample_inputs.h"
#include "core/tensor/tensor_statistics.h"
#include "core/transform/dequantise/dequantise.h"
#include "core/transform/dequantise/quantised_node.h"
#include "core/transform/quantise/quantise.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/quantisable.h"
#include "tests/support/sample_files.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

#include <fmt/ranges.h>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// On inputs that no quantiser has seen, and as an application runs it.
double freshErrorOf(const Model& model, const Model& source,
                    Optimisation optimisation = Optimisation::All)
{
    constexpr SampleStyle style{SampleStyle::Sizes::Long, SampleStyle::Fill::Plain};
    const TypedGraph types =
        Inferencer().types(source, {.bindings = must(sampleSizes(source, {}, {}, style))});
    const NamedTensors inputs = must(sampleInputs(types, {}, 99, style));
    return std::sqrt(harmOf(must(runModel(model, inputs, context(), {optimisation})),
                            must(runModel(source, inputs, context()))));
}

int bitsOfLayer(const Model& model, std::string_view name)
{
    const ModelIndex index(model);
    return bitsOfWeights(index, index.findNode(name)).value_or(32);
}

QString notesOf(const Edited& result)
{
    return QString::fromStdString(fmt::to_string(fmt::join(result.notes, "\n")));
}

const std::map<QString, Model (*)()> quantisables{
    {"perceptron", [] { return perceptronWithOutliers(); }},
    {"residual", residualNet},
    {"decoder", tiedDecoder}};

} // namespace

class QuantiseTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    int folders_ = 0;

    Edited quantised(const Model& model, Quantise request)
    {
        request.samples =
            writeRandomSamples(folder_.filePath(QString::number(++folders_)).toStdString(), model);
        return must(apply(ModelIndex(model), request, context()));
    }

private slots:
    void eachFormIsNearItsSourceAndGoesBack_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("form");
        QTest::addColumn<QString>("wanted");
        QTest::addColumn<double>("bound");
        const auto row = [](const char* name, const char* form, const char* wanted, double bound) {
            QTest::addRow("%s %s", name, form) << name << form << wanted << bound;
        };
        row("perceptron", "auto", "MatMulInteger", 0.04);
        row("perceptron", "static", "QuantizeLinear", 0.05);
        row("perceptron", "weights", "MatMulNBits", 0.4);
        row("residual", "auto", "QuantizeLinear", 0.04);
        row("decoder", "auto", "GatherBlockQuantized", 0.4);
        row("decoder", "dynamic", "GatherBlockQuantized", 0.04);
    }

    void eachFormIsNearItsSourceAndGoesBack()
    {
        QFETCH(QString, name);
        QFETCH(QString, form);
        QFETCH(QString, wanted);
        QFETCH(double, bound);
        const Model source = quantisables.at(name)();
        const Model small = quantised(source, {.form = form.toStdString()}).model;
        QVERIFY(!analyse(small).hasErrors());
        VERIFY_CONTAINS(wiringOf(small), wanted);
        QCOMPARE(portsOf(small), portsOf(source));
        QCOMPARE_LT(savedSizeOf(small), savedSizeOf(source) * 0.6);
        QCOMPARE_LT(freshErrorOf(small, source), bound);
        QCOMPARE_LT(freshErrorOf(small, source, Optimisation::None), bound);

        const Edited wide = must(apply(ModelIndex(small), RemoveQuantisation{}, context()));
        QVERIFY2(
            !wiringOf(wide.model).contains(QRegularExpression("(Quantize\\w*|NBits|Integer)\\(")),
            qPrintable(wiringOf(wide.model)));
        QVERIFY(wide.warnings.empty() && !analyse(wide.model).hasErrors());
        QCOMPARE_LT(freshErrorOf(wide.model, source), bound);
    }

    void convolutionsRunInIntegersThroughout()
    {
        const Model small = quantised(residualNet(), {.form = "static", .slowdown = 0}).model;
        const QString run = wiringOf(
            must(optimisedByRuntime(small, {.optimisation = Optimisation::All}, context())));
        QCOMPARE(run.count("QLinearConv("), 4);
        QCOMPARE(run.count("QLinearAdd("), 1);
    }

    void equalisingTamesOutlyingChannels()
    {
        const Model source = perceptronWithOutliers();
        const auto errorWithout = [&](std::vector<std::string> methods) {
            return freshErrorOf(
                quantised(source, {.form = "dynamic", .slowdown = 0, .skip = std::move(methods)})
                    .model,
                source);
        };
        QCOMPARE_LT(errorWithout({}), errorWithout({"equalise"}) / 3);
    }

    void roundingAgainstTheInputsLowersTheError()
    {
        // The channels of a running sum go closely together.
        const Model source = edited(
            perceptronWithOutliers(),
            R"({"op": "insert_node", "value": "x", "operator": "CumSum", "constants": ["int64[] = 1"]})");
        const auto errorWithout = [&](std::vector<std::string> methods) {
            return freshErrorOf(quantised(source, {.form = "weights",
                                                   .pins = {"first=4", "second=32", "head=32"},
                                                   .skip = std::move(methods)})
                                    .model,
                                source);
        };
        QCOMPARE_LT(errorWithout({}), 0.6 * errorWithout({"rounding"}));
    }

    void aTiedEmbeddingIsStoredOnce()
    {
        const Model small = quantised(tiedDecoder(), {.pins = {"embed=8"}}).model;
        QCOMPARE(bitsOfLayer(small, "head"), 8);
        const auto isTable = [](const Initializer& each) {
            return each.tensor->data.size() >= std::uint64_t{96} * 64;
        };
        QCOMPARE(std::ranges::count_if(*small.main().initializers, isTable), 1);
    }

    void aLargerBudgetGivesMoreBits()
    {
        const Model source = perceptronWithOutliers();
        double last = HUGE_VAL;
        for (const double megabytes : {0.008, 0.013, 0.05}) {
            const Edited result =
                quantised(source, {.form = "weights", .megabytes = megabytes, .slowdown = 10});
            QVERIFY(!result.shortfall);
            QCOMPARE_LE(savedSizeOf(result.model), megabytes * 1e6);
            const double error = freshErrorOf(result.model, source);
            QCOMPARE_LT(error, last / 2);
            last = error;
        }
    }

    void aBudgetBelowEightBitsTakesFour()
    {
        const Edited result =
            quantised(perceptronWithOutliers(), {.form = "dynamic", .megabytes = 0.011});
        QVERIFY(!result.shortfall);
        VERIFY_CONTAINS(wiringOf(result.model), "MatMulNBits");
        VERIFY_CONTAINS(
            QString::fromStdString(
                quantised(perceptronWithOutliers(), {.megabytes = 0.001}).shortfall.value_or("")),
            "the file takes at least");
    }

    void aToleranceIsMetAndTheJudgeAgrees()
    {
        const Model source = perceptronWithOutliers();
        const std::string samples =
            writeRandomSamples(folder_.filePath("judged").toStdString(), source);
        const Revision result = checkedEdits(
            source,
            fmt::format(
                R"({{"op": "quantise", "form": "weights", "samples": "{}", "tolerance": 0.05}})",
                samples));
        QVERIFY(!result.refusal);
        QVERIFY2(result.checks.at(0)->verdict() == Verdict::Same, result.checks[0]->reason.c_str());
        QCOMPARE(bitsOfLayer(result.model, "first"), 8);
    }

    void randomInputsStayWithinATableOfPositions()
    {
        const Model source =
            edited(modelFrom(R"(g (float[1,tokens,64] x) => (y)
        <float table = {0}, float w = {0}, int64 zero = {0}, int64 one = {1}> {
            sizes = Shape (x)  count = Gather (sizes, one)  places = Range (zero, count, one)
            rows = Gather (table, places)  placed = Add (x, rows)  [layer] y = MatMul (placed, w) })"),
                   R"({"op": "set_constant", "value": "table", "tensor": "float32[16, 64] = 0.5"},
           {"op": "set_constant", "value": "w", "tensor": "float32[64, 64] = 0.25"})");
        const Edited result =
            must(apply(ModelIndex(source), Quantise{.form = "dynamic"}, context()));
        QCOMPARE(bitsOfLayer(result.model, "layer"), 8);
    }

    void sevenBitsLeaveRoomForTwoProducts()
    {
        const Model small = quantised(perceptronWithOutliers(),
                                      {.form = "dynamic", .slowdown = 0, .hasSevenBits = true})
                                .model;
        const ModelIndex index(small);
        const Statistics codes = must(statisticsOf(*index.initializerOf(index.findValue("u_q8"))));
        QCOMPARE(std::max(codes.greatest, -codes.least), 63);
    }

    void aTargetWithoutUint8GetsZeroPointsOfZero()
    {
        const std::filesystem::path target = folder_.filePath("npu.txt").toStdString();
        writeBytes(
            target,
            "version 1\ntitle NPU\nQuantizeLinear T2=int8\nDequantizeLinear\nMatMul\nGemm\n");
        const Model source = perceptronWithOutliers();
        const Edited result = quantised(source, {.slowdown = 0, .target = target});
        VERIFY_CONTAINS(notesOf(result), "The form is static");
        for (const Initializer& each : *result.model.main().initializers)
            QVERIFY(each.tensor->dtype == DType::Int8 || each.tensor->dtype == DType::Float32);
        QCOMPARE_LT(freshErrorOf(result.model, source), 0.06);
    }

    void whatCannotBeDoneIsRefused()
    {
        const auto errorFor = [](const Model& model, const Quantise& request) {
            return errorOf(apply(ModelIndex(model), request, context()));
        };
        const Model source = perceptronWithOutliers();
        VERIFY_CONTAINS(errorFor(source, {.form = "static"}), "needs samples");
        VERIFY_CONTAINS(errorFor(source, {.form = "int8"}), "The form is auto, dynamic");
        VERIFY_CONTAINS(errorFor(source, {.megabytes = -1}), "from 0 up");
        VERIFY_CONTAINS(errorFor(source, {.pins = {"head=5"}}), "A pin is NAME=BITS");
        VERIFY_CONTAINS(errorFor(source, {.pins = {"tail=8"}}), "No layer with weights");
        VERIFY_CONTAINS(errorFor(modelFrom("g (float[2] x) => (y) { y = Neg (x) }"), {}),
                        "has no MatMul");
    }

    void harmRanksEveryForm_data()
    {
        QTest::addColumn<QString>("form");
        for (const char* form : {"dynamic", "weights", "static"})
            QTest::newRow(form) << form;
    }

    void harmRanksEveryForm()
    {
        QFETCH(QString, form);
        const Model source = perceptronWithOutliers();
        const Model small =
            quantised(source,
                      {.form = form.toStdString(), .slowdown = 0, .skip = {"equalise", "channels"}})
                .model;
        const LayerRanking ranking = must(rankQuantisedLayers(
            must(verify(small, {.against = source}, context())), {}, context()));
        QCOMPARE_GE(ranking.layers.size(), 3U);
        QCOMPARE_LT(ranking.layers[0].errorWithout, ranking.error);
        if (form == "dynamic")
            QCOMPARE(small.nameOf(ranking.layers[0].node), "second");
        QVERIFY(!ranking.layers[0].advice.empty());
    }

    void operatorsOnIntegersGoBackWithTheirRelu()
    {
        const Model model = modelFrom(R"(g (float[1,1,2,2] x) => (float[1,1,1,1] y)
            <float s = {0.5}, uint8 middle = {128}, uint8 zero = {0}, int8[1,1,1,1] w = {-4}, int8 none = {0}, int32[1] b = {2}> {
            q = QuantizeLinear (x, s, middle)  c = QLinearConv (q, s, middle, w, s, none, s, zero, b)
            m = MaxPool <kernel_shape = [2,2]> (c)  y = DequantizeLinear (m, s, zero) })");
        const Model wanted = modelFrom(
            R"(g (float[1,1,2,2] x) => (float[1,1,1,1] y) <float[1,1,1,1] w = {-2}, float[1] b = {0.5}> {
            c = Conv (x, w, b)  r = Relu (c)  y = MaxPool <kernel_shape = [2,2]> (r) })");
        COMPARE_TEXT(comparisonOf(edited(model, R"({"op": "remove_quantisation"})"), wanted),
                     "same");
    }
};

FIXPOINT_SUITE(QuantiseTest)
#include "quantise_test.moc"
