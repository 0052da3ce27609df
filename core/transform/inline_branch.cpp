#include "core/edit/declare.h"
#include "core/edit/graph_copy.h"
#include "core/infer/types/callee.h"
#include "core/support/refuse.h"
#include "core/transform/dead_parts.h"

namespace fixpoint {

struct InlineBranch {
    static constexpr EditInfo info{.name = "inline_branch",
                                   .title = "Inline a Branch",
                                   .purpose = "Replaces an If by one of its branches.",
                                   .example = "--node use_cache --condition"};

    NodeId node;
    bool condition = true;

    Parameters parameters()
    {
        return {needs("node", &node, "The If"),
                needs("condition", &condition, "Take the condition as true")};
    }

    static bool isOffered(const Situation& now)
    {
        return now.nodes.size() == 1 && now.types.model().nodes[now.nodes[0]].is("If");
    }

    std::string suggest(const Situation& now)
    {
        node = now.nodes.front();
        const Type known = commonType(now.types, now.types.model().nodes[node].input(0));
        condition = !allElementsAre(known, 0);
        if (!allElementsAre(known, condition ? 1 : 0))
            return "The condition is not known, so this can change what the model computes.";
        return fmt::format("The condition is always {}.", condition);
    }

    std::string describe(const Model& before) const
    {
        return fmt::format("Inline the {} branch of {}", condition ? "then" : "else",
                           describeNode(before, node));
    }

    void apply(Draft& draft) const
    {
        const Node& owner = draft.before().model().nodes[node];
        const Attribute* branch = owner.attribute(condition ? "then_branch" : "else_branch");
        if (!owner.is("If") || !branch || !branch->graph())
            refuse("{} is not an If with that branch", describeNode(draft.model(), node));
        if (!allElementsAre(commonType(draft.types(), owner.input(0)), condition ? 1 : 0)) {
            draft.warn(node, fmt::format("its condition is not known to be always {}", condition));
            draft.promise() = {.changesNumbers = true, .ports = {.outputsMayChange = true}};
        }
        std::vector<ValueId> wereRead(std::from_range, draft.before().reads(node));
        GraphCopy::inlineBody(draft, node, branch->graph());
        draft.settle();
        removeLeftovers(draft, std::move(wereRead));
    }
};

FIXPOINT_EDIT(InlineBranch)

} // namespace fixpoint
