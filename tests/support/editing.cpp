#include "tests/support/editing.h"

#include "core/analysis/numbers/verify.h"
#include "core/io/model_file.h"
#include "core/ir/type_text.h"

#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint::test {

Context context(std::stop_token stop)
{
    return {findRunner(), std::move(stop)};
}

Result<Revision> tryEdits(const Model& model, std::string_view edits)
{
    return replayScript(model, fmt::format(R"({{"version": 1, "edits": [{}]}})", edits), context())
        .transform([&](Revision revision) {
            revision.model = readyToSave(model, revision.model);
            return revision;
        });
}

Revision checkedEdits(const Model& model, std::string_view edits, const VerifyOptions& options)
{
    Revision revision = must(replayScript(
        model, fmt::format(R"({{"version": 1, "edits": [{}]}})", edits), context(), &options));
    revision.model = readyToSave(model, revision.model);
    return revision;
}

Model edited(const Model& model, std::string_view edits)
{
    return must(tryEdits(model, edits)).model;
}

QString wiringOf(const Model& model)
{
    const auto name = [&](ValueId value) { return value ? model.values[value].name : ""; };
    std::vector<std::string> lines;
    for (const NodeId id : *model.main().nodes) {
        const Node& node = model.nodes[id];
        lines.push_back(
            fmt::format("{} = {}({})", fmt::join(node.outputs | std::views::transform(name), ", "),
                        node.opType, fmt::join(node.inputs | std::views::transform(name), ", ")));
    }
    return QString::fromStdString(fmt::format("{}", fmt::join(lines, "; ")));
}

QString portsOf(const Model& model)
{
    const auto text = std::views::transform([&](const Declaration& port) {
        return fmt::format("{}: {}", model.values[port.value].name, port.type);
    });
    return QString::fromStdString(fmt::format("{} -> {}",
                                              fmt::join(*model.main().inputs | text, ", "),
                                              fmt::join(*model.main().outputs | text, ", ")));
}

QString comparisonOf(const Model& model, const Model& against, const Bindings& sizes)
{
    const Result<Verification> run =
        verify(model, {.bindings = sizes, .against = against, .loadsByDefault = false}, context());
    if (!run)
        return errorOf(run);
    if (run->passed())
        return "same";
    return QString::fromStdString(
        fmt::format("{}", fmt::join(summaryOf(model, *run) | std::views::drop(1), " ")));
}

Model example(const std::string& name)
{
    return must(loadModel(FIXPOINT_SOURCE_DIR "/resources/examples/" + name + ".onnxtxt"));
}

} // namespace fixpoint::test
