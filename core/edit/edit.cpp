#include "core/edit/changes.h"
#include "core/support/overloaded.h"

namespace fixpoint {

std::vector<Parameter> Transform::parameters()
{
    std::vector<Parameter> all = held_->parameters();
    if (info().isWholeModel)
        all.push_back({checkKey, "Check the result against the source", &isChecked_,
                       Parameter::Need::Optional});
    return all;
}

void carryOut(Draft& draft, const Edit& edit)
{
    std::visit(Overloaded{[&](const Transform& transform) { transform.apply(draft); },
                          [&](const auto& small) { change(draft, small); }},
               edit);
    draft.checkStop();
}

Result<Edited> apply(const ModelIndex& before, const Edit& edit, const Context& context)
{
    return attempt([&] {
        Draft draft(before, context);
        carryOut(draft, edit);
        return std::move(draft).finish();
    });
}

bool isWholeModelEdit(const Edit& edit)
{
    const auto* transform = std::get_if<Transform>(&edit);
    return transform && transform->info().isWholeModel;
}

} // namespace fixpoint
