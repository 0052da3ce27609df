#include "core/edit/wiring_edits.h"
#include "core/layout/layout.h"
#include "core/layout/resketch.h"
#include "core/layout/sketch.h"
#include "core/script/script.h"
#include "tests/support/editing.h"
#include "tests/support/generated.h"
#include "tests/support/models.h"
#include "tests/support/random_edits.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

using namespace fixpoint;
using namespace fixpoint::test;

namespace {

std::string nameOf(const Box& box)
{
    return fmt::format("box {} {} {} {} x{}", std::to_underlying(box.kind), box.node.index,
                       box.module.index, box.value.index, box.count);
}

/// What a diagram shows, whatever its order and its places are. A stub counts as a whole edge.
std::multiset<std::string> contentsOf(const Diagram& diagram)
{
    std::multiset<std::string> lines;
    for (const Box& box : diagram.boxes) {
        if (box.kind != Box::Kind::Stub)
            lines.insert(nameOf(box));
    }
    for (std::size_t node = 0; node < diagram.boxOfNode.size(); ++node) {
        if (const BoxId box = diagram.boxOfNode[node])
            lines.insert(fmt::format("node {} in {}", node, nameOf(diagram[box])));
    }
    for (std::size_t value = 0; value < diagram.portOfValue.size(); ++value) {
        if (const PortId port = diagram.portOfValue[value])
            lines.insert(fmt::format("value {} as {} from {}", value, diagram[port].value.index,
                                     nameOf(diagram[diagram[port].box])));
    }
    for (const Edge& edge : diagram.edges)
        lines.insert(fmt::format("edge {} to {} of {}", diagram[edge.from].value.index, edge.input,
                                 nameOf(diagram[edge.to])));
    return lines;
}

bool edgesMeetTheirBoxes(const Diagram& diagram)
{
    return std::ranges::all_of(diagram.edges, [&](const Edge& edge) {
        const Point start = diagram.pointsOf(edge).front();
        const Point end = diagram.pointsOf(edge).back();
        const std::vector<std::uint32_t> nearby = diagram.between(start.y, start.y).edges;
        return diagram[diagram[edge.from].box].rect.grown(0.01).intersects({start.x, start.y}) &&
               diagram[edge.to].rect.grown(0.01).intersects({end.x, end.y}) &&
               std::ranges::contains(nearby, &edge - diagram.edges.data());
    });
}

bool stubsAreCounted(const Diagram& diagram)
{
    std::vector<std::uint32_t> counts(diagram.ports.size());
    for (const Box& box : diagram.boxes) {
        if (box.kind == Box::Kind::Stub)
            ++counts.at(diagram.portOf(box.value).index);
    }
    return std::ranges::equal(counts, diagram.ports, {}, {}, &Port::stubs);
}

/// A new row may push nodes down.
bool nodesKeepTheirColumn(const Diagram& old, const Diagram& patched)
{
    return std::ranges::all_of(old.boxes, [&](const Box& box) {
        const BoxId id = patched.boxOf(box.node);
        return !id || !patched[id].node ||
               (patched[id].rect.y >= box.rect.y &&
                std::abs(patched[id].rect.centre().x - box.rect.centre().x) < 0.01);
    });
}

View viewOf(const ModelIndex& index, GraphId graph, bool isExpanded)
{
    View view{graph};
    if (isExpanded)
        view.expansion = ModuleTree(index, graph).fullExpansion();
    return view;
}

} // namespace

class PatchTest : public QObject {
    Q_OBJECT

private slots:
    void aPatchShowsWhatAFreshSketchDoes_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<unsigned>("graph");
        QTest::addColumn<bool>("isExpanded");
        QTest::newRow("open layers with stubs") << "" << 0U << true;
        QTest::newRow("collapsed layers") << "" << 0U << false;
        QTest::newRow("weights") << "image_unet" << 0U << true;
        QTest::newRow("constants") << "broken_attention" << 0U << true;
        QTest::newRow("around a loop") << "decoder_loop" << 0U << true;
        QTest::newRow("inside a loop") << "decoder_loop" << 1U << true;
    }

    void aPatchShowsWhatAFreshSketchDoes()
    {
        QFETCH(QString, name);
        QFETCH(unsigned, graph);
        QFETCH(bool, isExpanded);
        const ModelIndex start(name.isEmpty() ? generatedTransformer(160)
                                              : example(name.toStdString()));
        const auto first = std::make_shared<const Diagram>(
            *layOut(start, viewOf(start, GraphId{graph}, isExpanded)));
        int patches = 0;
        for (unsigned seed = 0; seed < 20; ++seed) {
            RandomEdits edits(seed);
            History history(start.model());
            ModelIndex index = start;
            std::shared_ptr<const Diagram> diagram = first;
            for (int step = 1; step <= 20 && diagram; ++step) {
                const Edit edit = edits.next(index);
                if (step % 5 == 0)
                    history.moveTo(history.position() / 2);
                else if (auto revision = revise(index, std::array{edit});
                         revision && !revision->isWholeModel)
                    history.push(std::move(*revision));
                const ModelIndex before = std::exchange(index, {history.current(), index});
                if (!std::ranges::contains(index.graphs(), first->graph))
                    break;
                const auto old =
                    std::exchange(diagram, patch(diagram, before, index, {first->graph}));
                if (!diagram || diagram == old)
                    continue;
                ++patches;
                const Diagram fresh =
                    sketchOf(index, {diagram->graph, diagram->expansion}, diagram->modules);
                const std::string where =
                    fmt::format("seed {}, step {}: {}", seed, step, joinScript(history.lines()));
                QVERIFY2(contentsOf(*diagram) == contentsOf(fresh), where.c_str());
                QVERIFY2(edgesMeetTheirBoxes(*diagram), where.c_str());
                QVERIFY2(stubsAreCounted(*diagram), where.c_str());
                QVERIFY2(nodesKeepTheirColumn(*old, *diagram), where.c_str());
            }
        }
        QVERIFY(patches > 40);
    }

    void anInsertionSketchesOnlyItsNeighbours()
    {
        const ModelIndex index(generatedTransformer(200));
        const Diagram old = *layOut(index, viewOf(index, Model::mainGraph, true));
        const ModelIndex inserted(
            must(apply(index, InsertNode{index.findValue("p3"), "Neg"})).model);
        const Resketch sketch =
            resketch(old, index, inserted,
                     std::make_shared<ModuleTree>(
                         old.modules->carriedOverTo(inserted, Model::mainGraph).value()))
                .value();
        QStringList sketched;
        for (const Box& box : std::span(sketch.diagram.boxes).subspan(sketch.keptBoxes))
            sketched << QString::fromStdString(inserted.model().nodes[box.node].opType);
        QCOMPARE(sketched.join(' '), "Neg MatMul Transpose");
    }
};

FIXPOINT_SUITE(PatchTest)
#include "patch_test.moc"
