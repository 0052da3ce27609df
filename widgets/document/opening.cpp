#include "widgets/document/opening.h"

#include "core/edit/fragment.h"
#include "core/io/model_file.h"
#include "core/io/onnx_text.h"
#include "core/run/runner.h"
#include "core/script/borrowed_weights.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "widgets/common/text.h"

#include <QFile>

#include <ranges>

namespace fixpoint {
namespace {

Opened openBase(const UnsavedWork& work)
{
    if (QFile example(work.base); work.base.startsWith(":/") && example.open(QIODevice::ReadOnly)) {
        const Model model = orRefuse(parseModelText(example.readAll().toStdString()));
        return {History(model), work.title, {}, model};
    }
    Model base = orRefuse(loadModel(toPath(work.base)));
    if (work.base == work.path)
        return {History(base), work.title, work.path, base,
                Fingerprint::of(work.path, base.header->source)};
    if (work.path.isEmpty())
        return {History(base), work.title};
    // Without its file, a copy is still of use unless it has borrowed a weight.
    const Model saved = loadModel(toPath(work.path)).value_or(emptyModel());
    base.header.edit().source = saved.header->source;
    const Result<Model> whole = withWeightsFrom(std::move(base), saved);
    if (!whole)
        refuse("The edits need {}, but {}", inQuotes(work.path.toStdString()),
               whole.error().message);
    return {History(*whole), work.title, work.path, saved,
            Fingerprint::of(work.path, saved.header->source)};
}

/// Whether the file is the one, and the only one, that the edits read under its name.
bool isAsRead(const std::filesystem::path& file, std::span<const Fingerprint> filesRead)
{
    auto namesakes = filesRead | std::views::filter([&](const Fingerprint& read) {
                         return std::ranges::contains(read.files, file, &FileStamp::path);
                     });
    return !namesakes.empty() && std::ranges::all_of(namesakes, &Fingerprint::stillHolds);
}

Revision repeated(const ModelIndex& index, const std::string& line, const UnsavedWork& work,
                  const std::stop_token& stop)
{
    Revision revision = orRefuse(replayLine(index, line, {findRunner(), stop}));
    for (const Fingerprint& read : filesReadSince(index.model(), revision.model)) {
        const std::filesystem::path& file = read.files.front().path;
        if (work.filesRead && !isAsRead(file, *work.filesRead))
            refuse("{} is not the file that the edit read", inQuotes(file.string()));
    }
    return revision;
}

/// One revision for each edit, so that undo takes them back one by one.
void replayWork(const UnsavedWork& work, Opened& opened, const std::stop_token& stop)
{
    ModelIndex index(opened.history.current());
    for (const auto& [position, line] : work.lines | std::views::enumerate) {
        Result<Revision> revision = attempt([&] { return repeated(index, line, work, stop); });
        if (revision) {
            index = ModelIndex(revision->model, revision->nearby.value_or(index));
            opened.history.push(std::move(*revision));
        } else if (work.mayBePartial && !stop.stop_requested()) {
            opened.leftOut.push_back(
                fmt::format("Edit {}: {}", position + 1, revision.error().message));
        } else {
            refuse("Of the edits to {}, number {} no longer fits: {}",
                   inQuotes(work.title.toStdString()), position + 1, revision.error().message);
        }
    }
}

} // namespace

Result<Opened> openWork(const UnsavedWork& work, const std::stop_token& stop)
{
    return attempt([&] {
        Opened opened = openBase(work);
        if (!work.fingerprint.stillHolds())
            refuse("{} has changed since these edits were made", inQuotes(work.path.toStdString()));
        if (!work.lines.empty())
            replayWork(work, opened, stop);
        return opened;
    });
}

} // namespace fixpoint
