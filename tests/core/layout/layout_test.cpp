#include "core/edit/interface_edits.h"
#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/layout/box_text.h"
#include "core/layout/layout.h"
#include "core/layout/picture.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <QXmlStreamReader>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

View expanded(const ModelIndex& index)
{
    return {.expansion = ModuleTree(index, Model::mainGraph).fullExpansion()};
}

bool hasOverlap(const Diagram& diagram)
{
    for (const Box& box : diagram.boxes) {
        for (const std::uint32_t other : diagram.between(box.rect.y, box.rect.bottom()).boxes) {
            if (&box != &diagram.boxes[other] && box.rect.intersects(diagram.boxes[other].rect))
                return true;
        }
    }
    return false;
}

} // namespace

class LayoutTest : public QObject {
    Q_OBJECT

private slots:
    void edgesRunDownAndNothingOverlaps()
    {
        const ModelIndex index(generatedTransformer(1000));
        const Diagram diagram = *layOut(index, expanded(index));
        QVERIFY(!hasOverlap(diagram));
        for (const Edge& edge : diagram.edges) {
            QVERIFY(std::ranges::is_sorted(diagram.pointsOf(edge), {}, &Point::y));
            QCOMPARE(diagram.pointsOf(edge).back().y, diagram[edge.to].rect.y);
        }
        // The mask reaches the first two of 38 layers by edges, and the others by stubs.
        QCOMPARE(diagram[diagram.portOf(index.findValue("bias"))].stubs, 36U);
    }

    void aLargeModelOpensAsItsArchitecture()
    {
        const Analysis analysis = analyse(generatedTransformer(1000));
        const Diagram diagram = *layOut(analysis.index(), {});
        QStringList titles;
        for (const Box& box : diagram.boxes)
            titles << QString::fromStdString(textOf(diagram, box, analysis, mainScope).title);
        QVERIFY(diagram.boxes.size() < 40);
        VERIFY_CONTAINS(titles.join("|"), "|layers.1 to 37  ×37|");
        VERIFY_CONTAINS(titles.join("|"), "|past1 +36 more|");
    }

    void anInsertedNodeGetsItsOwnRow()
    {
        const ModelIndex index(generatedTransformer(200));
        const auto old = std::make_shared<const Diagram>(*layOut(index, expanded(index)));
        const ModelIndex inserted(
            must(apply(index, InsertNode{index.findValue("p3"), "Neg"})).model);
        const auto patched = patch(old, index, inserted, expanded(index));
        QCOMPARE(patched->boxes.size(), old->boxes.size() + 1);
        QVERIFY(!hasOverlap(*patched));
        const auto rectOf = [&](NodeId node) { return (*patched)[patched->boxOf(node)].rect; };
        const ValueId value = inserted.findValue("p3");
        const Rect above = rectOf(inserted.definition(value).producer);
        const NodeId added = inserted.uses(value).front().node;
        const Rect below =
            rectOf(inserted.uses(inserted.model().nodes[added].outputs[0]).front().node);
        QVERIFY(above.bottom() < rectOf(added).y && rectOf(added).bottom() < below.y);
        for (const Box& box : old->boxes) {
            QVERIFY(!box.node || rectOf(box.node).x == box.rect.x);
            QVERIFY(!box.node || box.rect.y > above.y || rectOf(box.node) == box.rect);
        }
        const ModelIndex retyped(
            must(apply(index, SetType{index.findValue("x"), Type::tensor(DType::Float32)})).model,
            index);
        QCOMPARE(patch(old, index, retyped, expanded(index)), old);
    }

    void modulesOutlastEdits()
    {
        const ModelIndex index(generatedTransformer(200));
        const ModuleTree tree(index, Model::mainGraph);
        const NodeId softmax = index.findNode("/model/layers.3/attention/Softmax");
        const ModelIndex inserted(
            must(apply(index, InsertNode{index.findValue("p3"), "Neg"})).model);
        const ModuleTree grown = tree.carriedOverTo(inserted, Model::mainGraph).value();
        const ModuleId attention = grown.moduleOf(inserted.findNode("Neg"));
        QCOMPARE(attention, tree.moduleOf(softmax));
        QCOMPARE(grown[attention].nodeCount(), tree[attention].nodeCount() + 1);
        QCOMPARE(grown[ModuleTree::root].parameters, 20U);

        const ModelIndex emptied(
            must(apply(index, DeleteNodes{{index.findNode("/model/layers.3/mlp/MatMul"),
                                           index.findNode("/model/layers.3/mlp/Relu")},
                                          true}))
                .model);
        QVERIFY(!tree.carriedOverTo(emptied, Model::mainGraph));
    }

    void aNewEdgeGoesAroundTheBoxesInItsWay()
    {
        const ModelIndex index(modelFrom(
            "g (float[1] x) => (y) { a = Neg (x) [middle] b = Abs (a) [last] y = Add (b, b) }"));
        const auto old = std::make_shared<const Diagram>(*layOut(index, {}));
        const ModelIndex skipping(
            must(apply(index, Connect{index.findNode("last"), 1, index.findValue("x")})).model);
        const auto patched = patch(old, index, skipping, {});
        const Rect middle = (*patched)[patched->boxOf(index.findNode("middle"))].rect;
        const std::span<const Point> points =
            patched->pointsOf(patched->edgesInto(patched->boxOf(index.findNode("last")))[1]);
        QVERIFY(std::ranges::any_of(points, [&](Point point) {
            return point.y >= middle.bottom() && (point.x < middle.x || point.x > middle.right());
        }));
    }

    void shapeArithmeticFoldsAway()
    {
        const Analysis analysis = analyse(example("preference_chain"));
        const Diagram diagram =
            *layOut(analysis.index(), {.hidden = shapeArithmetic(analysis, mainScope)});
        QCOMPARE(diagram.boxes.size(), 4U);
        QCOMPARE(textOf(diagram, diagram[diagram.boxOf(analysis.index().findNode("to_rows"))],
                        analysis, mainScope)
                     .rows.at(0)
                     .text,
                 "[-1, 8*length]");
    }

    void aCycleIsDrawn()
    {
        const Diagram diagram = *layOut(
            ModelIndex(modelFrom("g (float[1] x) => (y) { a = Add (x, y) y = Add (a, y) }")), {});
        QCOMPARE(diagram.edges.size(), 5U);
        QVERIFY(!hasOverlap(diagram));
    }

    void namesStayTextInPictures()
    {
        const ModelIndex index(modelFrom("g (float[1] x) => (y) { y = Relu (x) }"));
        const Analysis analysis = analyse(
            must(apply(index, RenameValue{index.findValue("x"), "<b>\"&\x01\xFF\\"})).model);
        const Diagram diagram = *layOut(analysis.index(), {});
        QXmlStreamReader reader(QByteArray::fromStdString(toSvg(diagram, analysis, mainScope)));
        QString text;
        while (!reader.atEnd())
            text +=
                reader.readNext() == QXmlStreamReader::Characters ? reader.text().toString() : "";
        QVERIFY(!reader.hasError());
        VERIFY_CONTAINS(text.trimmed(), "<b>\"&\\x01\\xff\\");
        VERIFY_CONTAINS(QString::fromStdString(toDot(diagram, analysis, mainScope)),
                        "label=\"<b>\\\"&amp;\\\\x01\\\\xff\\\\\"");
    }
};

FIXPOINT_SUITE(LayoutTest)
#include "layout_test.moc"
