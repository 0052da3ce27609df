#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QTest>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

constexpr std::string_view header = R"(<ir_version: 10, opset_import: ["" : 17, "f" : 1]>)";

/// `functions` are in the domain f, and each starts with '$'.
void addModel(const char* title, const char* graph, const char* functions, const char* expected)
{
    const QString declared = QString::fromUtf8(functions).replace(
        u'$', QStringLiteral(R"(<domain: "f", opset_import: ["" : 17, "f" : 1]>)"));
    QTest::newRow(title) << QString::fromUtf8(graph) + declared << QString::fromUtf8(expected);
}

} // namespace

class FunctionTest : public QObject {
    Q_OBJECT

private slots:
    void calls_data()
    {
        QTest::addColumn<QString>("model");
        QTest::addColumn<QString>("expected");
        addModel("each call has its own types",
                 "g (float[N] a, int64[2,3] b) => (y, z) { y = f.Twice (a) z = f.Twice (b) }",
                 "$Twice (x) => (r) { r = Concat <axis = 0> (x, x) }",
                 "y: float32[2*N]; z: int64[4, 3]");
        addModel("a reference passes through nested calls",
                 "g (float[N,3] a) => (y, z) { y = f.Outer <along = 1> (a) z = f.Outer (a) }",
                 "$Outer <along> (x) => (r) { r = f.Inner <k: int = @along> (x) }"
                 "$Inner <k: int = 0> (x) => (r) { r = Concat <axis: int = @k> (x, x) }",
                 "y: float32[N, 6]; z: float32[2*N, 3]");
        addModel("a branch sees the function's inputs and attributes",
                 "g (float[N,3] a, bool c) => (y) { y = f.Either <k = 1> (a, c) }",
                 "$Either <k> (x, c) => (r) { r = If (c) <"
                 "then_branch = t () => (p) { p = Concat <axis: int = @k> (x, x) },"
                 "else_branch = e () => (q) { q = Neg (x) }> }",
                 "y: float32[N, y:0/r:1]");
        addModel("a body calls a function on a captured value",
                 "g (float[N] a) => (y) <int64 n = {20}> { y = Loop (n, \"\") <body = "
                 "b (i, k) => (k, w) { w = f.Twice (a) }> }",
                 "$Twice (x) => (r) { r = Concat <axis = 0> (x, x) }", "y: float32[20, 2*N]");
        addModel("an input that is left out stays so inside",
                 "g (float[N,1] a) => (y) { y = f.Sum (a) }",
                 "$Sum (x, axes) => (r) { r = ReduceSum (x, axes) }", "y: float32[1, 1]");
        addModel("contents pass in and out",
                 "g (float[N,4] a) => (y) { s = f.Sizes (a) y = ConstantOfShape (s) }",
                 "$Sizes (x) => (r) { r = Shape (x) }", "y: float32[N, 4]");
        addModel("sizes from data differ between calls",
                 "g (float[N] a) => (y, z) { y = f.Find (a) z = f.Find (a) }",
                 "$Find (x) => (r) { r = NonZero (x) }",
                 "y: int64[1, y:0/r:1]; z: int64[1, z:0/r:1]");
        addModel("a function may not call itself", "g (float[N] a) => (y) { y = f.Again (a) }",
                 "$Again (x) => (r) { r = f.Again (x) }",
                 "error: Again with output 'r': the function calls itself, which ONNX forbids");
        addModel("too many inputs", "g (float[N] a) => (y) { y = f.Same (a, a) }",
                 "$Same (x) => (r) { r = Neg (x) }",
                 "error: Same with output 'y': it has 2 inputs and 1 output, but the function has "
                 "1 and 1");
    }

    void calls()
    {
        QFETCH(QString, model);
        QTEST(describeInference(analyse(modelFrom(std::string(header) + model.toStdString()))),
              "expected");
    }
};

FIXPOINT_SUITE(FunctionTest)
#include "function_test.moc"
