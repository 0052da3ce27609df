#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/infer/analysis.h"
#include "core/io/model_file.h"
#include "core/repair/diagnosis.h"
#include "tests/bench/measure.h"
#include "tests/support/editing.h"

#include <QCoreApplication>
#include <QProcess>
#include <QTemporaryDir>

#include <onnx/shape_inference/implementation.h>

#include <ranges>

namespace fixpoint::bench {
namespace {

using test::must;

constexpr int runs = 11;

void measureOnnx(const std::string& path, const std::string& target)
{
    std::vector<double> inferring;
    std::vector<double> inMemory;
    const auto rewrite = [&](const std::string& bytes) {
        onnx::ModelProto proto;
        std::ignore = proto.ParseFromString(bytes);
        inferring.push_back(millisecondsOf([&] {
            onnx::shape_inference::InferShapes(proto, onnx::OpSchemaRegistry::Instance(),
                                               onnx::ShapeInferenceOptions(false, 0, true));
        }));
        return proto.SerializeAsString();
    };
    report("onnx: read, infer and write",
           percentile(0.5, runs,
                      [&](int) {
                          std::string bytes = must(readFile(path, INT32_MAX));
                          inMemory.push_back(millisecondsOf([&] { bytes = rewrite(bytes); }));
                          must(writeFile(target, bytes));
                      }),
           "ms");
    report("  without the files", percentile(0.5, inMemory), "ms");
    report("  inference alone", percentile(0.5, inferring), "ms");
}

/// Swaps the last two axes of a Transpose in the middle of the model.
void measureFixes(const ModelIndex& index)
{
    const std::vector<NodeId>& order = index.graph(Model::mainGraph).order;
    Inferencer inferencer;
    inferencer.analyse(index.model());
    for (const NodeId id : order | std::views::drop(order.size() / 2)) {
        const Attribute* perm = index.model().nodes[id].attribute("perm");
        std::vector<std::int64_t> axes =
            perm ? *perm->get<std::vector<std::int64_t>>() : std::vector<std::int64_t>{};
        if (axes.size() < 4)
            continue;
        std::swap(axes[1], axes[2]);
        std::swap(axes[2], axes[3]);
        const Model broken =
            must(apply(index, SetAttribute{id, Attribute::of("perm", axes)})).model;
        InferenceOptions options;
        for (const NamedSize& size : InputSizes(index, {}).all()) {
            if (!size.isFormula)
                options.bindings.emplace(size.name, 5 + 2 * options.bindings.size());
        }
        std::optional<Analysis> analysis;
        const double inferring =
            millisecondsOf([&] { analysis = inferencer.analyse(broken, options); });
        const auto error =
            std::ranges::find(analysis->problems(), Severity::Error, &Problem::severity);
        if (error == analysis->problems().end())
            continue;
        report("a planted error is shown", inferring, "ms");
        report("its fixes follow", millisecondsOf([&] { diagnose(*analysis, *error); }), "ms");
        return;
    }
}

/// Without the window, and so beside "inference alone".
void measureUpdates(const ModelIndex& index)
{
    const std::vector<NodeId>& order = index.graph(Model::mainGraph).order;
    const NodeId node = order[order.size() / 2];
    const auto timeUpdate = [&](const char* what, const Model& model,
                                const std::function<InferenceOptions(int)>& options) {
        Inferencer inferencer;
        const Analysis first = inferencer.analyse(index.model(), options(0));
        report(what,
               percentile(0.5, runs,
                          [&](int run) {
                              inferencer.update(first, ModelIndex(model, first.index()),
                                                options(run + 1));
                          }),
               "ms");
    };
    const auto unbound = [](int) { return InferenceOptions{}; };
    timeUpdate("  again after an edit of one node",
               must(apply(index, RenameNode{node, "renamed"})).model, unbound);
    timeUpdate(
        "  again after inserting a node",
        must(apply(index, InsertNode{index.model().nodes[node].output(0), "Identity"})).model,
        unbound);
    if (const InputSizes sizes(index, {}); !sizes.all().empty())
        timeUpdate("  again after a change of every shape", index.model(), [&](int run) {
            return InferenceOptions{{{sizes.all().front().name, run + 2}}};
        });
}

void measureUndo(const ModelIndex& index)
{
    const std::vector<NodeId>& order = index.graph(Model::mainGraph).order;
    History history(index.model());
    ModelIndex current = index;
    const double before = residentMegabytes();
    for (std::size_t step = 0; step < 1000 && order.size() < 50'000; ++step) {
        current = ModelIndex(history.current(), current);
        const NodeId node = order[step * 7919 % order.size()];
        const Edit edit = step % 4 == 0
                              ? Edit(InsertNode{current.model().nodes[node].output(0), "Identity"})
                              : RenameNode{node, fmt::format("renamed{}", step)};
        history.push(must(revise(current, std::array{edit})));
    }
    if (history.position() > 0)
        report("1,000 steps of undo", residentMegabytes() - before, "MB");
}

} // namespace

void measureCore(const QString& path)
{
    const QTemporaryDir folder;
    report("fixpoint-cli infer -o, the whole process",
           percentile(0.5, runs,
                      [&](int) {
                          QProcess cli;
                          cli.start(QCoreApplication::applicationDirPath() + "/fixpoint-cli",
                                    {"infer", path, "-o", folder.filePath("out.onnx")});
                          cli.waitForFinished(-1);
                      }),
           "ms");
    const ModelIndex index(must(loadModel(path.toStdString())));
    report("inference alone, from an empty cache",
           percentile(0.5, runs, [&](int) { analyse(index.model()); }), "ms");
    measureUpdates(index);
    measureUndo(index);
    measureFixes(index);
    measureOnnx(path.toStdString(), folder.filePath("out.onnx").toStdString());
}

} // namespace fixpoint::bench
