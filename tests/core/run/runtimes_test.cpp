#include "core/analysis/numbers/verify.h"
#include "core/support/process.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_text.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

// Other libraries of ONNX Runtime than the bundled one, and providers.

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

const RunSettings oldest{.library = FIXPOINT_OLDEST_RUNTIME};

Model negation()
{
    return modelFrom("g (float[2] x) => (float[2] y) { y = Neg (x) }");
}

QString failureWith(const RunSettings& settings, const Context& with = context())
{
    return errorOf(loadInRuntime(negation(), settings, with));
}

} // namespace

class RuntimesTest : public QObject {
    Q_OBJECT

private slots:
    void theOldestGivesTheRightValues()
    {
        const Model model = modelFrom(fmt::format(
            R"(g (float[2] x, string[1] s) => (float[2] y, string[1] t, seq(float[2]) q)
            <float[300] w = {{{}}}> {{
            sum = ReduceSum (w)  inner = Add (x, sum)  y = Neg (inner)
            t = Identity (s)  q = SequenceConstruct (x, y) }})",
            fmt::join(std::vector(300, 1), ",")));
        const NamedTensors inputs{{"x", must(parseTensor("float32[2] = 1 2", {}))},
                                  {"s", tensorOfStrings({1}, std::array{std::string("word")})}};
        const ValueId inner = ModelIndex(model).findValue("inner");
        const RunResult result =
            must(run(model, {inputs, {{inner, inputs.at("x").type()}}, oldest}, context()));
        QCOMPARE(must(tensorText(*result.last(inner))), "[301, 302]");
        QCOMPARE(must(tensorText(result.outputs.at("y"))), "[-301, -302]");
        QCOMPARE(must(stringsOf(result.outputs.at("t"))).at(0), "word");
    }

    void theOldestOptimisesAndProfiles()
    {
        QCOMPARE(must(optimisedByRuntime(negation(), oldest, context())).nodes.size(), 1U);
        const NamedTensors inputs{{"x", must(parseTensor("float32[2] = 1 2", {}))}};
        QVERIFY(
            must(profileInRuntime(negation(), {inputs, {}, oldest}, 1, context())).contains("Neg"));
    }

    void aRefusalNamesTheVersionInUse()
    {
        RunSettings settings = oldest;
        settings.provider = "none";
        VERIFY_CONTAINS(failureWith(settings), "the model: version 1.19.0 has no provider 'none'");
        settings.providerLibrary = "plug_in.so";
        VERIFY_CONTAINS(failureWith(settings), "needs version 1.23 or later, not 1.19.0");
    }

    void optionsAndPlugInsAreNotIgnored()
    {
        VERIFY_CONTAINS(failureWith({.providerOptions = {{"device_id", "1"}}}), "takes no options");
        VERIFY_CONTAINS(failureWith({.providerLibrary = "absent_plug_in.so"}), "absent_plug_in.so");
    }

    void aWheelTakesTheRuntimeBesideIt()
    {
        namespace fs = std::filesystem;
        const TemporaryFolder packages;
        fs::create_directories(packages / "fixpoint/bin");
        fs::create_directory_symlink(context().runner.parent_path() / "../lib",
                                     packages / "fixpoint/lib");
        must(writeFile(packages / "fixpoint/__init__.py", ""));
        const Context installed{packages / "fixpoint/bin/fixpoint-runner"};
        fs::copy_file(context().runner, installed.runner);
        COMPARE_TEXT(failureWith({.provider = "none"}, installed),
                     failureWith({.provider = "none"}));
        fs::create_directory_symlink(oldest.library.parent_path().parent_path(),
                                     packages / "onnxruntime");
        VERIFY_CONTAINS(failureWith({.provider = "none"}, installed), "version 1.19.0");
    }
};

FIXPOINT_SUITE(RuntimesTest)
#include "runtimes_test.moc"
