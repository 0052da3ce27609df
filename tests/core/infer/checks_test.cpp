#include "core/edit/wiring_edits.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

// What keeps a model from loading or running, although each node has a type.

using namespace fixpoint;
using namespace fixpoint::test;

class ChecksTest : public QObject {
    Q_OBJECT

private slots:
    void problemsAreNamed_data()
    {
        QTest::addColumn<QString>("model");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* title, const char* model, const char* expected) {
            QTest::newRow(title) << model << expected;
        };
        row("two nodes share a name",
            "g (float[2] x) => (float[2] y) { [n] a = Neg (x) [n] y = Abs (a) }",
            "error: Abs 'n': an earlier Neg has the same name");
        row("a warning does not hide an error at the same node",
            R"(<ir_version: 10, opset_import: ["" : 18]>
               g (float[1,4,2] x, float[2] s) => (y) { y = GroupNormalization (x, s, s) })",
            "error: GroupNormalization");
        row("a function has another opset than its model",
            R"(<ir_version: 9, opset_import: ["" : 13, "l" : 1]>
               g (float[2,3,4] x) => (float[2,3,4] y) { y = l.F (x) }
               <domain: "l", opset_import: ["" : 11]> F (a) => (b) { b = Softmax (a) })",
            "warning: The function 'F' has Softmax of opset 11, but ONNX Runtime runs the model's");
        row("an unused input", "g (float[2] x, float[2] k) => (float[2] y) { y = Neg (x) }",
            "warning: Nothing reads the input 'k'");
        row("dead nodes",
            "g (float[2] x) => (float[2] y) { y = Neg (x) [d] a = Abs (x) b = Abs (a) }",
            "no output of the graph depends on it, nor on 1 other node");
        row("a domain is not imported",
            R"(<ir_version: 10, opset_import: ["" : 17]>
               g (float[2] x) => (float[2] y) { y = ai.onnx.ml.Binarizer (x) })",
            "the model imports no opset of the domain 'ai.onnx.ml'");
        row("a function returns its input",
            R"(<ir_version: 10, opset_import: ["" : 17, "local" : 1]>
               g (float[2] x) => (float[2] y) { y = local.Same (x) }
               <domain: "local", opset_import: ["" : 17]> Same (a) => (a) { b = Neg (a) })",
            "returns its input 'a' as it is");
        row("a branch defines an outer name again",
            R"(g (bool c, float[2] x) => (float[2] y) { a = Neg (x)
               y = If (c) <then_branch = t () => (p) { a = Abs (x) p = Neg (a) },
                           else_branch = e () => (q) { q = Neg (a) }> })",
            "its output 'a' has the name of a value that a graph around it");
        row("a loop fails in its second trip",
            R"(g (float[2] x, float[2] k) => (y) <int64 n = {100}> {
               y = Loop (n, , x) <body = b (i, c, a) => (d, r) {
                   d = Identity (c) [add] s = Add (a, k) r = Concat <axis = 0> (s, k) }> })",
            "error: Add 'add'");
        row("a loop stacks items that grow",
            R"(g (float[2] x) => (y, all) <int64 n = {3}> {
               y, all = Loop (n, , x) <body = b (i, c, a) => (d, r, item) {
                   d = Identity (c) r = Concat <axis = 0> (a, x) item = Neg (r) }> })",
            "must keep its shape, but is [4] and then [6]");
        row("a loop's condition is no bool",
            R"(g (float[2] x, int64 n) => (y) {
               y = Loop (n, , x) <body = b (i, c, a) => (d, r) { d = Neg (i) r = Neg (a) }> })",
            "it must be bool");
        row("a scan's state grows",
            R"(g (float[2] s, float[T,2] x) => (y) {
               y = Scan (s, x) <num_scan_inputs = 1,
                                body = b (a, item) => (r) { r = Concat <axis = 0> (a, item) }> })",
            "state 0 must keep its shape");
        row("packed weights of another size",
            R"(g (float[N,32] x, uint8[4,2,9] w, float[8] scales) => (y) {
               y = com.microsoft.MatMulNBits <K = 32, N = 4, bits = 4, block_size = 16> (x, w, scales) })",
            "the bytes of a block");
        row("a skip of another length",
            R"(g (float[2,5,4] x, float[2,1,4] skip, float[4] gamma) => (y) {
               y = com.microsoft.SkipLayerNormalization (x, skip, gamma) })",
            "error: SkipLayerNormalization");
    }

    void problemsAreNamed()
    {
        QFETCH(QString, model);
        QFETCH(QString, expected);
        QString found;
        const Analysis analysis = analyse(modelFrom(model.toStdString()));
        for (const Problem& problem : analysis.problems())
            found += QString::fromStdString(
                fmt::format("{}: {}\n", toString(problem.severity), problem.message));
        VERIFY_CONTAINS(found, expected);
    }

    void anUpdateFindsARepeatedName()
    {
        const Model twice = modelFrom("g (float[2] x) => (y) { [n] a = Neg (x) [n] y = Abs (a) }");
        Model renamed = twice;
        renamed.nodes.edit(NodeId{0}).name = "m";
        const Model deleted = must(apply(ModelIndex(twice), DeleteNodes{{NodeId{0}}, true})).model;
        for (const Model& sound : {renamed, deleted}) {
            Inferencer inferencer;
            const Analysis before = inferencer.analyse(sound);
            const Analysis broken = inferencer.update(before, ModelIndex(twice, before.index()));
            QVERIFY(!before.hasErrors());
            QVERIFY(broken.hasErrors());
            QVERIFY(inferencer.update(broken, broken.index()).hasErrors());
            QVERIFY(!inferencer.update(broken, ModelIndex(sound, broken.index())).hasErrors());
        }
    }

    void siblingBodiesDoNotShareASize()
    {
        const Analysis analysis =
            analyse(modelFrom(R"(g (bool c, float[N] x, float[N] k) => (y, z) {
            y = If (c) <then_branch = t () => (p) { p = NonZero (x) },
                        else_branch = e () => (q) { q = NonZero (x) }>
            z = If (c) <then_branch = t () => (p) { p = NonZero (k) },
                        else_branch = e () => (q) { q = NonZero (k) }> })"));
        const auto& outputs = *analysis.model().main().outputs;
        const Dim first = analysis.type(outputs[0].value).shape->back();
        QVERIFY(!first.isKnown() || first != analysis.type(outputs[1].value).shape->back());
    }
};

FIXPOINT_SUITE(ChecksTest)
#include "checks_test.moc"
