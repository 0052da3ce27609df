#include "core/edit/draft.h"
#include "core/infer/types/callee.h"
#include "core/ir/type_text.h"
#include "core/support/overloaded.h"
#include "core/support/text.h"

#include <absl/strings/str_replace.h>

namespace fixpoint {

Parameters Edit::parameters()
{
    Parameters all = held_->parameters();
    if (info().isWholeModel)
        all.push_back(takes(checkKey, &isChecked_, "Check the result against the source"));
    return all;
}

std::string Edit::Held::filledSentence(const Model& before)
{
    constexpr std::size_t longestText = 300;
    const Overloaded textOf{
        [&](NodeId node) { return describeNode(before, node); },
        [&](ValueId value) { return inQuotes(before.values[value].name); },
        [&](GraphId graph) { return inQuotes(before.graphs[graph].name); },
        [](Side side) { return std::string(side == Side::Input ? "input" : "output"); },
        [](const std::string& text) { return elided(text, longestText); },
        [](const std::vector<std::int64_t>& sizes) {
            return fmt::to_string(fmt::join(sizes, "x"));
        },
        []<class T>(const T& other) {
            if constexpr (std::is_arithmetic_v<T> || std::same_as<T, Type> ||
                          std::same_as<T, DType>)
                return fmt::format("{}", other);
            return std::string();
        }};
    std::map<std::string, std::string> arguments;
    for (const Parameter& parameter : parameters()) {
        if (const std::string key = fmt::format("{{{}}}", parameter.key);
            info().sentence.contains(key))
            arguments[key] =
                std::visit([&](const auto* field) { return textOf(*field); }, parameter.field);
    }
    return absl::StrReplaceAll(info().sentence, arguments);
}

std::string Edit::describe(const Model& before) const
{
    return printable(held_->describe(before));
}

void Edit::apply(Draft& draft) const
{
    held_->apply(draft);
    draft.checkStop();
}

Result<Edited> apply(const ModelIndex& before, const Edit& edit, const Context& context)
{
    return attempt([&] {
        Draft draft(before, context);
        edit.apply(draft);
        return std::move(draft).finish();
    });
}

} // namespace fixpoint
