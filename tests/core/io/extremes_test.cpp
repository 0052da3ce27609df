#include "core/io/onnx_text.h"
#include "core/layout/layout.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

std::string repeated(int count, const std::function<std::string(int)>& part)
{
    std::string text;
    for (int number = 0; number < count; ++number)
        text += part(number);
    return text;
}

} // namespace

class ExtremesTest : public QObject {
    Q_OBJECT

private slots:
    void rules_data()
    {
        addRuleColumns();
        addRule("a huge fill is only a type", 17, "() <int64[2] s = {1000000000, 1000000000}>",
                "y = ConstantOfShape (s)", "y: float32[1000000000, 1000000000]");
        addRule("sizes that overflow have no formula", 17,
                "(float[4611686018427387904] x) <int64[1] r = {4}>", "y = Tile (x, r)",
                "y: float32[y:0]");
        addRule("a cycle", 17, "(float[1] x)", "a = Add (x, y) y = Neg (a)",
                "error: Neg with output 'y': it is part of a cycle: its input 'a' depends on its "
                "own output");
    }

    void rules() { checkRule(); }

    void limitsAreNamed()
    {
        VERIFY_CONTAINS(describeInference(analyse(modelFrom(
                            "g (int64[1000000] s, float[1] x) => (y) { y = Reshape (x, s) }"))),
                        "y: float32[...]");
        VERIFY_CONTAINS(
            describeInference(analyse(modelFrom("g () => (y) <float[3] w = {1}> { y = Neg (w) }"))),
            "The initializer 'w' cannot be read");
        VERIFY_CONTAINS(errorOf(parseModelText(std::string(100'000, '('))), "which is the limit");
        const Model recursive = modelFrom(
            R"(<ir_version: 8, opset_import: ["" : 17, "own" : 1]> g (float[1] x) => (y) { y = own.F (x) }
            <domain: "own", opset_import: ["own" : 1]> F (a) => (b) { c = own.F (a) b = own.F (c) })");
        VERIFY_CONTAINS(describeInference(analyse(recursive)), "the function calls itself");
        VERIFY_CONTAINS(errorOf(tryEdits(recursive, R"({"op": "inline_functions"})")),
                        "calls itself");
    }

    void formulasStopGrowing()
    {
        const std::string nodes = repeated(200, [](int n) {
            return fmt::format("a{0} = Add (v{0}, m) v{1} = Mul (a{0}, v{0}) ", n, n + 1);
        });
        COMPARE_TEXT(
            describeInference(analyse(modelFrom(
                "g (float[N] x, float[M] z) => (float[?] y) { v0 = Shape (x) m = Shape (z) " +
                nodes + "y = ConstantOfShape (v200) }"))),
            "y: float32[y:0]");
    }

    void aVeryLongChainNeedsNoDeepStack()
    {
        const ModelIndex start(modelFrom("g (float[N] x) => () {}"));
        Model model = start.model();
        Graph& graph = model.graphs.edit(Model::mainGraph);
        ValueId last = start.findValue("x");
        for (int number = 0; number < 200'000; ++number) {
            const ValueId next = model.values.add({std::to_string(number), Model::mainGraph});
            graph.nodes.edit().push_back(model.nodes.add({.opType = "Neg",
                                                          .inputs = {std::exchange(last, next)},
                                                          .outputs = {next},
                                                          .graph = Model::mainGraph}));
        }
        std::ranges::reverse(graph.nodes.edit());
        const Analysis analysis = analyse(model);
        QCOMPARE(toString(analysis.type(last)), "float32[N]");
        const View open{.expansion =
                            ModuleTree(analysis.index(), Model::mainGraph).fullExpansion()};
        QCOMPARE(std::ranges::count_if(layOut(analysis.index(), open)->boxes,
                                       [](const Box& box) { return bool(box.node); }),
                 200'000);
    }
};

FIXPOINT_SUITE(ExtremesTest)
#include "extremes_test.moc"
