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

/// One revision for each edit, so that undo takes them back one by one.
void replayWork(const UnsavedWork& work, History& history, const std::stop_token& stop)
{
    ModelIndex index(history.current());
    for (const std::string& line : work.lines) {
        Result<Revision> revision = replayLine(index, line, {findRunner(), stop});
        if (!revision)
            refuse("Of the edits to {}, number {} no longer fits: {}",
                   inQuotes(work.title.toStdString()), history.position() + 1,
                   revision.error().message);
        index = ModelIndex(revision->model, revision->nearby.value_or(index));
        history.push(std::move(*revision));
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
            replayWork(work, opened.history, stop);
        return opened;
    });
}

} // namespace fixpoint
