#include "core/transform/replace.h"

#include "core/rewrite/pattern_text.h"
#include "core/rewrite/text_pattern.h"
#include "core/support/glob.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <ranges>

namespace fixpoint {

FIXPOINT_EDIT(Replace)

Parameters Replace::parameters()
{
    return {needs("find", &find, "The nodes to look for, such as s = Sigmoid (x) y = Mul (x, s)")
                .labelled("Find")
                .withLines(),
            needs("with", &with, "The nodes to put in their place, or an operator such as Relu")
                .labelled("Replace with")
                .withLines(),
            takes("where", &where, "What must hold of a match, one condition to a line")
                .labelled("Where")
                .withLines(),
            takes("only", &only, "A glob for the name of a match's last node")
                .labelled("Only names like"),
            takes("except", &except, "The last nodes of the matches to leave alone")
                .labelled(matches.empty() ? "Leave alone" : "Matches")
                .choosing(matches)};
}

std::string Replace::suggest(const Situation& now)
{
    constexpr std::size_t mostListed = 2000;
    const ModelIndex& index = now.types.index();
    if (find.empty() && !now.nodes.empty())
        find = attempt([&] { return patternLike(index, now.nodes); }).value_or("");
    const auto found = matchesOf(index, find);
    if (!found)
        return {};
    for (const std::vector<NodeId>& match : *found | std::views::take(mostListed))
        matches.push_back(index.model().nameOf(match[0]));
    return fmt::format("It is found {}.", counted(found->size(), "time"));
}

void Replace::apply(Draft& draft) const
{
    draft.promise().changesNumbers = true;
    const std::size_t oldNodes = draft.model().nodes.size();
    const std::set<std::string_view> spared(std::from_range, except);
    const auto mayReplace = [&](const Model& model, NodeId node) {
        return !spared.contains(model.nameOf(node)) &&
               (only.empty() || (node.index < oldNodes && fitsGlob(only, model.nameOf(node))));
    };
    const ModelIndex before = draft.before();
    Misses misses;
    const Pattern pattern = orRefuse(textPattern({find, with, where, mayReplace}, before, misses));
    const bool hasApplied = rewrite(draft, {&pattern, 1}) > 0;
    const std::vector<std::string> left = sentencesFor(draft.model(), misses);
    if (!hasApplied)
        refuse("{}", left.empty() ? "Nothing in the model matches the pattern" : left.front());
    for (const std::string& sentence : left)
        draft.note(sentence);
}

Result<std::vector<Edit>> repetitionsOf(const ModelIndex& before, const ModelIndex& after,
                                        bool onlyLayers)
{
    return attempt([&] {
        constexpr std::string_view digits = "0123456789";
        const std::vector<ExampleRule> rules = rulesLike(before, after);
        std::vector<Edit> edits;
        for (const auto& [find, with, name] : rules) {
            const std::size_t number = name.find_first_of(digits);
            if (onlyLayers && number == std::string::npos)
                refuse("The name {} has no number of a layer", inQuotes(name));
            Replace replace{.find = find, .with = with, .only = "*"};
            if (onlyLayers)
                replace.only =
                    name.substr(0, number) + "*" +
                    name.substr(std::min(name.find_first_not_of(digits, number), name.size()));
            replace.except.assign_range(rules | std::views::transform(&ExampleRule::name));
            edits.emplace_back(std::move(replace));
        }
        if (edits.empty())
            refuse("The edit changed no node");
        return edits;
    });
}

} // namespace fixpoint
