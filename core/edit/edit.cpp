#include "core/edit/changes.h"

namespace fixpoint {
namespace {

template <class... Edits>
bool isAnyOf(const Edit& edit)
{
    return (std::holds_alternative<Edits>(edit) || ...);
}

} // namespace

Result<Edited> apply(const ModelIndex& before, const Edit& edit, const std::stop_token& stop)
{
    return attempt([&] {
        Draft draft(before, stop);
        std::visit([&](const auto& particular) { change(draft, particular); }, edit);
        draft.checkStop();
        return std::move(draft).finish();
    });
}

bool isWholeModelEdit(const Edit& edit)
{
    return isAnyOf<InlineFunctions, Simplify, InlineBranch, Bind, MakeDynamic, Extract, DeleteAfter,
                   ConvertToFloat16, ExpandOperator, SetOpset>(edit);
}

} // namespace fixpoint
