#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/io/model_file.h"
#include "core/io/save.h"
#include "core/transform/replace.h"
#include "tests/bench/measure.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"
#include "widgets/canvas/canvas.h"
#include "widgets/canvas/geometry.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/document/storage.h"
#include "widgets/findings/costing.h"
#include "widgets/window/main_window.h"
#include "widgets/window/workspace.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QFile>
#include <QTest>

#include <cmath>
#include <ranges>

namespace fixpoint::bench {
namespace {

using test::must;

void waitUntil(const std::function<bool()>& isDone)
{
    while (!isDone())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

class Session {
public:
    explicit Session(const QString& path)
    {
        window_.resize(1440, 900);
        window_.show();
        window_.open(path);
        waitUntil([&] { return window_.current() && document().scene(); });
        canvas().repaint();
    }

    Document& document() const { return window_.current()->document(); }
    Canvas& canvas() const { return window_.current()->canvas(); }

    void finish() const
    {
        waitUntil([&] { return !window_.isBusy(); });
        // The panels follow in several rounds of events, which belong to no later measurement.
        QTest::qWait(15);
    }

    /// The milliseconds until the next scene is painted.
    double untilShown(const std::function<void()>& action) const
    {
        QElapsedTimer timer;
        std::optional<double> elapsed;
        QObject::connect(
            &document(), &Document::sceneChanged, &canvas(),
            [&] {
                canvas().repaint();
                elapsed = static_cast<double>(timer.nsecsElapsed()) / 1e6;
            },
            Qt::SingleShotConnection);
        timer.start();
        action();
        waitUntil([&] { return elapsed.has_value(); });
        return *elapsed;
    }

private:
    MainWindow window_;
};

void measureEdits(const Session& session)
{
    Document& document = session.document();
    const std::vector<NodeId> order = document.scene()->index().graph(Model::mainGraph).order;
    const NodeId node =
        *std::ranges::find_if(order | std::views::drop(order.size() / 2), [&](NodeId id) {
            return document.scene()->model().nodes[id].is("Softmax");
        });
    document.navigator().reveal(node);
    const auto timeEdits = [&](const char* what, const std::function<void(int)>& edit) {
        constexpr int runs = 100;
        std::vector<double> times;
        for (int run = 0; run < runs; ++run) {
            session.finish();
            times.push_back(session.untilShown([&] { edit(run); }));
        }
        report(what, percentile(0.95, std::move(times)), "ms");
    };
    const ValueId output = document.scene()->model().nodes[node].output(0);
    timeEdits("an attribute edit to the picture, p95", [&](int run) {
        must(document.apply(
            {SetAttribute{node, Attribute::of("axis", std::int64_t{-1 - run % 2})}}));
    });
    timeEdits("inserting or deleting a node to the picture, p95", [&](int run) {
        const NodeId inserted = document.scene()->index().uses(output).front().node;
        must(document.apply(
            {run % 2 == 0 ? Edit(InsertNode{output, "Relu"}) : DeleteNodes{{inserted}, true}}));
    });
    timeEdits("undoing that to the picture, p95",
              [&](int) { document.moveInHistory(document.history().position() - 1); });
    const std::string size = document.scene()->analysis->sizes().all().front().name;
    timeEdits("a change of every shape to the picture, p95",
              [&](int run) { must(document.trySize(size, run + 2)); });
    session.finish();
    auto& coster = document.finding<Coster>();
    coster.setWanted(true);
    std::vector<double> coloured;
    std::vector<double> counted;
    for (int run = 0; run < 20; ++run) {
        session.finish();
        coloured.push_back(millisecondsOf([&] {
            must(document.trySize(size, run + 200));
            waitUntil([&] { return coster.hasAmounts(); });
            session.canvas().repaint();
        }));
        counted.push_back(coloured.back() + millisecondsOf([&] { session.finish(); }));
    }
    report("a new size to the colours of its cost", percentile(0.5, coloured), "ms");
    report("  and to its totals", percentile(0.5, counted), "ms");
    coster.setWanted(false);
    const Replace replace{.find = "y = Softmax <axis: int = @axis> (x)", .with = "Relu"};
    report("replacing a pattern in every layer",
           percentile(0.5, 5, [&](int) { must(apply(document.scene()->index(), replace)); }), "ms");
}

/// What an edit would cost if nothing were kept: reading, inference, layout and painting.
void measureFreshRun(const Session& session, const QString& path)
{
    const std::shared_ptr<const Scene> scene = session.document().scene();
    report("a fresh run from the file to the picture",
           percentile(0.5, 5,
                      [&](int) {
                          Inferencer inferencer;
                          buildScene(inferencer,
                                     {must(loadModel(toPath(path))), {}, scene->viewpoint}, nullptr,
                                     {});
                          session.canvas().repaint();
                      }),
           "ms");
}

} // namespace

void measureWindow(const QString& path)
{
    std::optional<Session> session;
    report("start to drawn and inferred", millisecondsOf([&] { session.emplace(path); }), "ms");
    report("  memory", residentMegabytes(true), "MB");
    session->finish();
    Document& document = session->document();
    Canvas& canvas = session->canvas();
    report("expanding every module", session->untilShown([&] { document.navigator().expandAll(); }),
           "ms");
    report("  memory", residentMegabytes(true), "MB");
    // From box to box, so that no frame is empty.
    const auto lookAt = [&](int run) {
        const std::vector<Box>& boxes = document.scene()->diagram->boxes;
        const Box& box =
            boxes[(boxes.size() / 2 + 3 * static_cast<std::size_t>(run)) % boxes.size()];
        canvas.centreOn(toQt(box.rect.centre()));
    };
    canvas.resetZoom();
    report("a frame while panning, p95",
           percentile(0.95, 100,
                      [&](int run) {
                          lookAt(run);
                          canvas.repaint();
                      }),
           "ms");
    report("a frame while zooming out to the whole graph, p95",
           percentile(0.95, 100,
                      [&](int run) {
                          canvas.zoomBy(run < 50 ? 0.82 : 1 / 0.82);
                          canvas.repaint();
                      }),
           "ms");
    canvas.resetZoom();
    lookAt(0);
    report("a timeline step, p95",
           percentile(0.95, 100,
                      [&](int run) {
                          document.stepper().setPace(run % 2 == 0 ? Stepper::Pace::Node
                                                                  : Stepper::Pace::Iteration);
                          document.stepper().advance(Direction::Forwards);
                          canvas.repaint();
                      }),
           "ms");
    document.stepper().goTo(UINT32_MAX);
    measureFreshRun(*session, path);
    if (std::ranges::any_of(
            *document.scene()->model().main().nodes,
            [&](NodeId id) { return document.scene()->model().nodes[id].is("Softmax"); }) &&
        !document.scene()->analysis->sizes().all().empty())
        measureEdits(*session);
}

void measureWeights(const QString& folder, double gigabytes)
{
    // A file with holes gives any amount of zeros without taking memory.
    const auto count = static_cast<std::int64_t>(std::round(gigabytes * (1 << 28)));
    QFile zeros(folder + "/zeros");
    if (!zeros.open(QIODevice::WriteOnly) || !zeros.resize(4 * count))
        qFatal("Cannot write to %s", qPrintable(folder));
    const ModelIndex index(
        test::modelFrom("g (float[1] x) => (y) <float w = {0}> { [add] y = Add (x, w) }"));
    const Tensor weight{DType::Float32,
                        {count},
                        Tensor::Encoding::Raw,
                        Bytes(must(InputFile::open(toPath(zeros.fileName()))))};
    must(saveModel(must(apply(index, SetConstant{index.findValue("w"), weight})).model,
                   toPath(folder + "/heavy.onnx")));

    report("open, edit and export", millisecondsOf([&] {
               const Session session(folder + "/heavy.onnx");
               session.untilShown([&] {
                   must(session.document().apply({SetOperator{index.findNode("add"), "Mul"}}));
               });
               session.document().storage().exportTo(folder + "/out.onnx",
                                                     WeightPlacement::AsSource);
               session.finish();
           }),
           "ms");
    report("  memory", residentMegabytes(true), "MB");
}

} // namespace fixpoint::bench
