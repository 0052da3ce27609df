#include "core/edit/history.h"

#include "core/edit/declare.h"
#include "core/edit/script.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

void extend(Revision& revision, const ModelIndex& before, const Edit& edit, std::string line,
            const std::stop_token& stop)
{
    Edited edited = orRefuse(apply(before, edit, stop));
    if (revision.title.empty())
        revision.title = describe(before.model(), edit);
    revision.model = std::move(edited.model);
    revision.lines.push_back(std::move(line));
    revision.notes.append_range(edited.notes);
    revision.isWholeModel = revision.isWholeModel || isWholeModelEdit(edit);
}

} // namespace

Result<Revision> revise(const ModelIndex& before, std::span<const Edit> edits,
                        const std::stop_token& stop)
{
    return attempt([&] {
        Revision revision{.model = before.model()};
        std::optional<ModelIndex> later;
        for (const Edit& edit : edits) {
            const ModelIndex& index =
                revision.lines.empty() ? before : later.emplace(revision.model);
            extend(revision, index, edit, orRefuse(scriptLine(index, edit)), stop);
        }
        return revision;
    });
}

Result<Revision> replay(const Model& model, std::span<const std::string> lines,
                        const std::stop_token& stop)
{
    Revision revision{.title = lines.size() == 1 ? "" : "Replay " + counted(lines.size(), "edit"),
                      .model = model};
    for (const std::string& line : lines) {
        const ModelIndex index(revision.model);
        const Result<> applied = attempt(
            [&] { extend(revision, index, orRefuse(parseScriptLine(index, line)), line, stop); });
        if (!applied)
            return failure("edit {} of {} fails: {}", revision.lines.size() + 1, lines.size(),
                           applied.error().message);
    }
    return revision;
}

History::History(Model opened)
{
    revisions_.push_back({.title = "As opened", .model = std::move(opened)});
}

void History::push(Revision revision)
{
    revisions_.resize(++position_);
    revisions_.push_back(std::move(revision));
}

void History::moveTo(std::size_t position)
{
    position_ = std::min(position, revisions_.size() - 1);
}

std::vector<std::string> History::lines(std::size_t from) const
{
    std::vector<std::string> all;
    for (const Revision& revision : revisions().subspan(from + 1, position_ - from))
        all.append_range(revision.lines);
    return all;
}

Model readyToSave(const Model& opened, const Model& edited)
{
    if (edited.sharesWith(opened))
        return edited;
    return withCurrentDeclarations(edited, typesOf(ModelIndex(opened)).staleDeclarations());
}

} // namespace fixpoint
