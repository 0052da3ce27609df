#include "core/explain/labels.h"
#include "core/layout/modules.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

/// The modules that lie directly in the main graph.
QString outlineOf(const Model& model)
{
    const ModelIndex index(model);
    const ModuleTree tree(index, Model::mainGraph);
    QStringList names;
    for (const ModuleId child : tree[ModuleTree::root].children)
        names << QString::fromStdString(tree[child].name);
    return names.join(" | ");
}

Label labelOfOutput(const Model& model)
{
    const Analysis analysis = analyse(model);
    return Labeller(analysis).labelOf(analysis.type(model.main().outputs->front().value));
}

} // namespace

class ReadingTest : public QObject {
    Q_OBJECT

private slots:
    void aLabelHasShortNamesAndBrackets()
    {
        Label label = labelOfOutput(modelFrom(
            R"(g (float["p2o.Dim.0", 1, "p2o.Dim.1", "p2o.Dim.2"] x) => (y) <float[1,1,1,1] w = {1}> {
            y = Conv <strides = [32, 2]> (x, w) })"));
        QCOMPARE(label.text(), "f32[N, 1, ⌈H/32⌉, ⌈W/2⌉]");
        while (label.shorten()) {
        }
        QCOMPARE(label.text(), "f32[N, 1, …, ⌈W/2⌉]");
    }

    void twoSizesNeverShareAnAlias()
    {
        QCOMPARE(
            labelOfOutput(
                modelFrom("g (float[seq, sequence, sequence_length] x) => (y) { y = Neg (x) }"))
                .text(),
            "f32[seq, seq2, seq3]");
    }

    void aLayerWithItsActivationIsOneCard()
    {
        COMPARE_TEXT(outlineOf(modelFrom(R"(g (float[1,1,4,4] x) => (y)
            <float[1,1,1,1] w = {1}, float[1] one = {1}> {
            c = Conv (x, w)  n = BatchNormalization (c, one, one, one, one)  r = Relu (n)
            d = Conv (r, w)  y = Add (d, r) })")),
                     "Conv · BatchNorm · Relu");
    }

    void unnamedLayersFormBlocks()
    {
        COMPARE_TEXT(outlineOf(modelFrom(numbered(30, R"(g (float[1,1,4,4] x0) => (x$)
            <float[1,1,1,1] w = {1}> {
            |c# = Conv (x#, w)  r# = Relu (c#)  d# = Conv (r#, w)  x$ = Add (d#, x#)| })"))),
                     "30 blocks of Conv ×2, Relu");
    }

    void namesOfFusedNodesEndAtTheFirst()
    {
        COMPARE_TEXT(outlineOf(modelFrom(R"(g (float[4] x) => (y) {
            ["head/Abs;other/Abs"] a = Abs (x)  ["head/Neg;other/Neg"] b = Neg (a)
            ["tail/Abs"] c = Abs (b)  ["tail/Neg"] y = Neg (c) })")),
                     "head | tail");
    }
};

FIXPOINT_SUITE(ReadingTest)
#include "reading_test.moc"
