#include "core/analysis/cost/profile.h"
#include "core/support/file.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

#include <fmt/ranges.h>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// As ONNX Runtime writes it, which escapes nothing.
std::string kernelEvent(std::string_view name, std::string_view opType, int start, int duration,
                        std::string_view provider = "CPUExecutionProvider")
{
    return fmt::format(
        R"({{"cat" : "Node","tid" :1,"dur" :{},"ts" :{},"name" :"{}_kernel_time","args" : {{"op_name" : "{}","provider" : "{}"}}}})",
        duration, start, name, opType, provider);
}

std::string otherEvent(std::string_view category, std::string_view name, int duration)
{
    return fmt::format(R"({{"cat" : "{}","dur" :{},"name" :"{}","args" : {{}}}})", category,
                       duration, name);
}

std::string runEvent(int duration)
{
    return otherEvent("Session", "model_run", duration);
}

/// "900 own y; 100 rest", or the refusal.
std::string timesLoadedFor(const Model& model, const std::vector<std::string>& events)
{
    const QTemporaryDir folder;
    const std::filesystem::path path = folder.filePath("profile.json").toStdString();
    must(writeFile(path, fmt::format("[{}]", fmt::join(events, ",\n"))));
    const Result<Profile> profile = loadProfile(model, path);
    if (!profile)
        return profile.error().message;
    std::vector<std::string> parts;
    for (const TimedKernel& kernel : *profile)
        parts.push_back(fmt::format("{} {}{}", kernel.microseconds, toString(kernel.origin),
                                    kernel.node ? " " + model.nameOf(kernel.node) : ""));
    return fmt::to_string(fmt::join(parts, "; "));
}

Model negation()
{
    return modelFrom("g (float[4] x) => (y) { [n] y = Neg (x) }");
}

} // namespace

class ProfileTest : public QObject {
    Q_OBJECT

private slots:
    void takesMediansAfterTheFirstRun()
    {
        std::vector<std::string> events;
        for (const int time : {5000, 10, 900, 12}) {
            events.push_back(kernelEvent("n", "Neg", 0, time));
            events.push_back(runEvent(time + 3));
        }
        QCOMPARE(timesLoadedFor(negation(), events), "12 own n; 3 rest");
    }

    void countsABodyOnce()
    {
        const Model model =
            modelFrom(R"(g (float[4] x, int64 n) => (y) { [loop] y = Loop (n, , x) <body = b
            (int64 i, bool c, float[4] s) => (bool d, float[4] t) { d = Identity (c) [in] t = Tanh (s) }> })");
        QCOMPARE(timesLoadedFor(model, {kernelEvent("in", "Tanh", 10, 400),
                                        kernelEvent("Identity_0", "Identity", 420, 5),
                                        kernelEvent("in", "Tanh", 450, 500),
                                        kernelEvent("loop", "Loop", 0, 1000)}),
                 "900 own in; 95 own loop; 5 own d");
    }

    void takesTheTimeOnTheDevice()
    {
        QCOMPARE(
            timesLoadedFor(negation(), {kernelEvent("n", "Neg", 10, 90, "WebGpuExecutionProvider"),
                                        runEvent(16000), otherEvent("Api", "n&Neg&First", 14000),
                                        otherEvent("Api", "n&Neg&Second", 1000)}),
            "15000 own n; 1000 rest");
        QCOMPARE(
            timesLoadedFor(
                negation(),
                {kernelEvent("n", "Neg", 10, 9, "CUDAExecutionProvider"),
                 R"({"cat": "Kernel", "name": "negate", "dur": 70, "args": {"parent_name": "n_kernel_time"}})"}),
            "70 own n");
    }

    void findsNodesByTheirNumbers()
    {
        const Model model = modelFrom("g (float[4] x) => (y) { c = Constant <value_float = 2.0> () "
                                      " a = Mul (x, c)  y = Mul (a, a) }");
        QCOMPARE(timesLoadedFor(model, {kernelEvent("Mul_0", "Mul", 0, 7),
                                        kernelEvent("Mul_1", "Mul", 10, 5)}),
                 "7 own a; 5 own y");
    }

    void givesEachExpandedNodeItsParts()
    {
        const Model model = modelFrom(
            "g (float[4] x) => (y) { [first] a = HardSwish (x)  [second] y = HardSwish (a) }");
        QCOMPARE(timesLoadedFor(model, {kernelEvent("HardSigmoid_2", "HardSigmoid", 0, 9),
                                        kernelEvent("Mul_3", "Mul", 10, 8),
                                        kernelEvent("HardSigmoid_4", "HardSigmoid", 20, 7),
                                        kernelEvent("Mul_5", "Mul", 30, 6)}),
                 "9 expanded first; 8 expanded first; 7 expanded second; 6 expanded second");
    }

    void givesAWidenedConvolutionToItsNode()
    {
        const Model model = modelFrom("g (float16[1,8,4,4] x, float16[8,8,1,1] w) => (y) { [conv] "
                                      "c = Conv (x, w)  [act] y = Relu (c) }");
        QCOMPARE(
            timesLoadedFor(model, {kernelEvent("InsertedPrecisionFreeCast_y_nchwc", "Conv", 0, 90),
                                   kernelEvent("InsertedPrecisionFreeCast_y", "Cast", 100, 4)}),
            "90 fused conv; 4 added");
    }

    void placesAFusionThatHasNoName()
    {
        const Model model = modelFrom(
            "g (float[4] x) => (y) { [n] a = Neg (x)  [gate] s = Sigmoid (a)  y = Mul (a, s) }");
        QCOMPARE(timesLoadedFor(model, {kernelEvent("n", "Neg", 0, 9),
                                        kernelEvent("QuickGelu_token_3", "QuickGelu", 10, 8),
                                        kernelEvent("ReorderOutput", "ReorderOutput", 20, 7)}),
                 "9 own n; 8 fused gate; 7 added");
    }

    void takesACompiledGraphButNoOtherModel()
    {
        const char* provider = "OpenVINOExecutionProvider";
        QCOMPARE(timesLoadedFor(negation(), {kernelEvent("OpenVINOExecutionProvider_subgraph_1_0",
                                                         "subgraph_1", 0, 50, provider)}),
                 "50 compiled");
        QCOMPARE(timesLoadedFor(negation(), {kernelEvent("other", "Conv", 0, 50)}),
                 "The profile names none of the model's nodes");
    }

    void readsANameWithQuotes()
    {
        const std::string name = R"(model\block "1")";
        Model model = negation();
        model.nodes.edit(model.main().nodes->front()).name = name;
        QCOMPARE(timesLoadedFor(model, {kernelEvent(name, "Neg", 0, 5)}), "5 own " + name);
        QCOMPARE(timesLoadedFor(model, {kernelEvent(R"(model\\block \"1\")", "Neg", 0, 5)}),
                 "5 own " + name);
    }

    void putsTimeOnFusedNodes()
    {
        const Model model =
            modelFrom("g (float[8,2] x) => (y) <float[2,2] w = {1,2,3,4}, float[2] b = {1,2}> { "
                      "[product] p = MatMul (x, w)  y = Add (p, b) } ");
        const Profile profile = must(profileOf(model, {}, context()));
        const auto fused = std::ranges::find(profile, KernelOrigin::Fused, &TimedKernel::origin);
        QVERIFY(fused != profile.end() && fused->opType == "Gemm");
        QCOMPARE(model.nameOf(fused->node), "product");
    }
};

FIXPOINT_SUITE(ProfileTest)
#include "profile_test.moc"
