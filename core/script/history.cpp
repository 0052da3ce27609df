#include "core/script/history.h"

#include "core/edit/declare.h"
#include "core/script/script.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

Revision revisionOf(const ModelIndex& before, const Edit& edit, std::string line,
                    const std::stop_token& stop)
{
    Edited edited = orRefuse(apply(before, edit, stop));
    return {describe(before.model(), edit), std::move(edited.model), {std::move(line)},
            std::move(edited.notes),        isWholeModelEdit(edit),  std::move(edited.nearby)};
}

void extend(Revision& revision, Revision next)
{
    if (revision.title.empty())
        revision.title = std::move(next.title);
    revision.model = std::move(next.model);
    revision.nearby = std::move(next.nearby);
    revision.lines.append_range(next.lines);
    revision.notes.append_range(next.notes);
    revision.isWholeModel = revision.isWholeModel || next.isWholeModel;
}

} // namespace

Result<Revision> revise(const ModelIndex& before, std::span<const Edit> edits,
                        const std::stop_token& stop)
{
    return attempt([&] {
        Revision revision{.model = before.model()};
        ModelIndex index = before;
        for (const Edit& edit : edits) {
            index = ModelIndex(revision.model, revision.nearby.value_or(index));
            extend(revision, revisionOf(index, edit, orRefuse(scriptLine(index, edit)), stop));
        }
        return revision;
    });
}

Result<Revision> replayLine(const ModelIndex& before, const std::string& line,
                            const std::stop_token& stop)
{
    return attempt(
        [&] { return revisionOf(before, orRefuse(parseScriptLine(before, line)), line, stop); });
}

Result<Revision> replay(const Model& model, std::span<const std::string> lines,
                        const std::stop_token& stop)
{
    Revision revision{.title = lines.size() == 1 ? "" : "Replay " + counted(lines.size(), "edit"),
                      .model = model};
    ModelIndex index(model);
    for (const std::string& line : lines) {
        index = ModelIndex(revision.model, revision.nearby.value_or(index));
        Result<Revision> next = replayLine(index, line, stop);
        if (!next)
            return failure("edit {} of {} fails: {}", revision.lines.size() + 1, lines.size(),
                           next.error().message);
        extend(revision, std::move(*next));
    }
    return revision;
}

History::History(Model opened)
{
    revisions_.push_back({.title = "As opened", .model = std::move(opened)});
}

void History::push(Revision revision)
{
    revision.nearby.reset();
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

Model readyToSave(const Model& opened, const Model& edited,
                  const std::optional<std::set<ValueId>>& staleAsOpened)
{
    if (edited.sharesWith(opened))
        return edited;
    return withCurrentDeclarations(
        edited, staleAsOpened ? *staleAsOpened : typesOf(ModelIndex(opened)).staleDeclarations());
}

} // namespace fixpoint
