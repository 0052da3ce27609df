#include "core/script/history.h"

#include "core/edit/declare.h"
#include "core/edit/draft.h"
#include "core/edit/interface_edits.h"
#include "core/edit/node_edits.h"
#include "core/script/script.h"
#include "core/script/selectors.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/checking.h"

namespace fixpoint {
namespace {

Revision withResult(Revision revision, Edited edited)
{
    revision.model = std::move(edited.model);
    revision.notes = std::move(edited.notes);
    revision.nearby = std::move(edited.nearby);
    revision.rewrites = std::move(edited.rewrites);
    revision.warnings = std::move(edited.warnings);
    revision.tradeoffs = std::move(edited.tradeoffs);
    if (!revision.refusal)
        revision.refusal = std::move(edited.shortfall);
    return revision;
}

bool getsCheck(const Edit& edit, const VerifyOptions* checking)
{
    return checking && edit.isChecked();
}

Revision revisionOf(const ModelIndex& before, const Edit& edit, std::string line,
                    const Context& context, const VerifyOptions* checking)
{
    Revision revision{.title = edit.describe(before.model()),
                      .lines = {std::move(line)},
                      .isWholeModel = edit.info().isWholeModel};
    if (!getsCheck(edit, checking))
        return withResult(std::move(revision), orRefuse(apply(before, edit, context)));
    Edit transform = edit;
    Attempt checked = applyChecked(before, transform, *checking, context);
    revision.lines = {orRefuse(scriptLine(before, transform))};
    if (checked.isRefused())
        revision.refusal = checked.judgement.reason;
    revision.checks = {std::make_shared<Judgement>(std::move(checked.judgement))};
    return withResult(std::move(revision), std::move(checked.edited));
}

/// Whether an edit changes no name, link or type that another of its kind goes by.
bool sharesDraft(const Edit& edit)
{
    if (const auto* exposing = edit.as<AddOutput>())
        return exposing->name.empty();
    return edit.as<SetMetadata>() || edit.as<SetConstant>();
}

/// The first of the lines, where it can join the draft that `first` began.
std::optional<Edit> nextInDraft(const ModelIndex& index, const Edit& first,
                                std::span<const std::string> lines)
{
    if (lines.empty() || !sharesDraft(first))
        return std::nullopt;
    Result<Edit> edit = parseScriptLine(index, lines.front());
    if (!edit || edit->info().name != first.info().name || !sharesDraft(*edit))
        return std::nullopt;
    return std::move(*edit);
}

} // namespace

void Revision::extend(Revision next)
{
    if (title.empty())
        title = std::move(next.title);
    model = std::move(next.model);
    nearby = std::move(next.nearby);
    lines.append_range(next.lines);
    notes.append_range(next.notes);
    rewrites.append_range(next.rewrites);
    warnings.append_range(next.warnings);
    tradeoffs.append_range(next.tradeoffs);
    checks.append_range(next.checks);
    if (!refusal)
        refusal = std::move(next.refusal);
    isWholeModel = isWholeModel || next.isWholeModel;
}

std::vector<std::string> Revision::remarks() const
{
    std::vector<std::string> texts;
    for (const Warning& warning : warnings)
        texts.push_back(warning.text);
    texts.append_range(notes);
    return texts;
}

Result<Revision> revise(const ModelIndex& before, std::span<const Edit> edits,
                        const Context& context, const VerifyOptions* checking)
{
    return attempt([&] {
        Revision revision{.model = before.model()};
        ModelIndex index = before;
        for (const Edit& edit : edits) {
            index = ModelIndex(revision.model, revision.nearby.value_or(index));
            revision.extend(
                revisionOf(index, edit, orRefuse(scriptLine(index, edit)), context, checking));
        }
        return revision;
    });
}

Result<Revision> replayLine(const ModelIndex& before, const std::string& line,
                            const Context& context, const VerifyOptions* checking)
{
    return attempt([&]() -> Revision {
        if (!linesForEachNode(before, line))
            return revisionOf(before, orRefuse(parseScriptLine(before, line)), line, context,
                              checking);
        auto revision = replay(before.model(), std::span(&line, 1), context, checking);
        if (!revision)
            refuse("{}", revision.error().cause);
        return std::move(*revision);
    });
}

std::expected<Revision, ReplayError> replay(const Model& model, std::span<const std::string> lines,
                                            const Context& context, const VerifyOptions* checking)
{
    Revision revision{.title = lines.size() == 1 ? "" : "Replay " + counted(lines.size(), "edit"),
                      .model = model};
    ModelIndex index(model);
    std::size_t position = 0;
    const Result<> done = attempt([&] {
        while (position < lines.size()) {
            index = ModelIndex(revision.model, revision.nearby.value_or(index));
            // A draft costs a pass over the graph, so edits share one where they can.
            if (const auto each = linesForEachNode(index, lines[position])) {
                const auto expanded = replay(revision.model, *each, context);
                if (!expanded)
                    refuse("{}", expanded.error().cause);
                Revision next = *expanded;
                next.lines = {lines[position++]};
                revision.extend(std::move(next));
                continue;
            }
            const Edit first = orRefuse(parseScriptLine(index, lines[position]));
            if (getsCheck(first, checking)) {
                revision.extend(revisionOf(index, first, lines[position], context, checking));
                ++position;
                continue;
            }
            Draft draft(index, context);
            Revision next{.title = first.describe(index.model()),
                          .isWholeModel = first.info().isWholeModel};
            for (std::optional<Edit> edit = first; edit;
                 edit = nextInDraft(index, first, lines.subspan(position))) {
                edit->apply(draft);
                next.lines.push_back(lines[position++]);
            }
            revision.extend(withResult(std::move(next), std::move(draft).finish()));
        }
    });
    if (done)
        return revision;
    const std::string& cause = done.error().message;
    return std::unexpected(
        ReplayError{{fmt::format("edit {} of {} fails: {}", position + 1, lines.size(), cause)},
                    position,
                    cause});
}

Result<Revision> replayScript(const Model& model, std::string_view script, const Context& context,
                              const VerifyOptions* checking)
{
    return splitScript(script).and_then([&](const auto& lines) -> Result<Revision> {
        return replay(model, lines, context, checking);
    });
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
    Inferencer inferencer;
    const InferenceOptions underEdit{.staleBeforeEdits = std::set<ValueId>{}};
    const TypedGraph types = inferencer.types(edited, underEdit);
    if (staleAsOpened || types.staleDeclarations().empty())
        return withCurrentDeclarations(types, staleAsOpened.value_or(std::set<ValueId>()));
    return withCurrentDeclarations(types, inferencer.types(opened, underEdit).staleDeclarations());
}

} // namespace fixpoint
