#include "core/transform/target/adapt.h"

#include "core/compare/judge.h"
#include "core/edit/fragment.h"
#include "core/infer/types/callee.h"
#include "core/io/output_guard.h"
#include "core/ops/onnx_schemas.h"
#include "core/rewrite/rewriter.h"
#include "core/run/pieces.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/constant_inputs.h"
#include "core/transform/inline_functions.h"
#include "core/transform/opset/opset.h"
#include "core/transform/simplify/simplify.h"
#include "core/transform/sizes/bind.h"
#include "core/transform/target/both_branches.h"
#include "core/transform/target/chain_search.h"
#include "core/transform/target/cut.h"
#include "core/transform/target/stand_ins.h"

namespace fixpoint {
namespace {

/// The nearest in which the target has the most of the model's operators in their form.
int bestOpsetFor(const TypedGraph& types, const Target& target)
{
    const int own = defaultOpset(types.model(), Model::mainGraph);
    if (own == 0)
        return own;
    std::set<std::string> listed;
    for (const SiteId site : types.order()) {
        if (const Node& node = types.nodeAt(site);
            node.is(node.opType) && target.kernels.contains(node.opType))
            listed.insert(node.opType);
    }
    const auto missingIn = [&](int opset) {
        return std::ranges::count_if(listed, [&](const std::string& name) {
            const Operator* op = builtInOperators().find("", name, opset);
            return !op || std::ranges::none_of(target.kernels.at(name), [&](const Kernel& kernel) {
                return kernel.versions.contains(op->signature->since);
            });
        });
    };
    const int nearest = std::clamp(own, target.opsets.first, target.opsets.last);
    if (missingIn(nearest) == 0)
        return nearest;
    int best = nearest;
    for (int opset = std::max(oldestOpset, target.opsets.first);
         opset <= std::min(newestOpset(""), target.opsets.last); ++opset) {
        if (std::pair(missingIn(opset), std::abs(opset - own)) <
            std::pair(missingIn(best), std::abs(best - own)))
            best = opset;
    }
    return best;
}

Target withoutVersions(Target target)
{
    for (std::vector<Kernel>& kernels : target.kernels | std::views::values) {
        for (Kernel& kernel : kernels)
            kernel.versions = {};
    }
    return target;
}

/// Lowers and simplifies in turn, until neither has anything left to do.
class Adapter {
public:
    Adapter(Draft& draft, const Target& target, bool fuses)
        : draft_(draft),
          target_(target),
          fuses_(fuses),
          confines_{.allows =
                        [&target](std::string_view opType) {
                            return target.kernels.contains(std::string(opType));
                        },
                    .mayFuse = false}
    {
    }

    void run()
    {
        if (!draft_.model().functions->empty())
            InlineFunctions::apply(draft_);
        if (const std::size_t count =
                draft_.model().listsConstantsAsInputs() ? 0 : makeWeightsConstant(draft_);
            count > 0)
            draft_.note(fmt::format("{} that callers could override became constant.",
                                    counted(count, "stored input")));
        simplifyWithin(draft_, confines_);
        changeOpset();
        convertPorts(draft_, target_);
        confines_.mayFuse = fuses_;
        settleOn(target_);
        changeIrVersion();
    }

private:
    Result<> tryToSet(const SetOpset& versions)
    {
        const Result<> result = attempt([&] { versions.apply(draft_); });
        draft_.checkStop();
        draft_.settle();
        return result;
    }

    void changeOpset()
    {
        const int opset = bestOpsetFor(draft_.types(), target_);
        if (opset == defaultOpset(draft_.model(), Model::mainGraph) || tryToSet({opset}))
            return;
        // What has no form in that opset may be something that the target lacks anyway.
        settleOn(withoutVersions(target_));
        if (const Result<> result = tryToSet({opset}); !result)
            draft_.note(result.error().message + ".");
    }

    void changeIrVersion()
    {
        const std::int64_t own =
            draft_.model().header->irVersion.value_or(target_.irVersions.first);
        const auto wanted =
            std::clamp<std::int64_t>(own, target_.irVersions.first, target_.irVersions.last);
        if (wanted == own)
            return;
        if (const Result<> result =
                tryToSet({defaultOpset(draft_.model(), Model::mainGraph), wanted});
            !result)
            draft_.note(result.error().message + ".");
    }

    void settleOn(const Target& target)
    {
        // Each round takes one step of every chain, and nested branches take a round each.
        constexpr int mostRounds = 24;
        ChainSearch search(target);
        for (int round = 0; round < mostRounds; ++round) {
            simplifyWithin(draft_, confines_);
            const std::vector<TargetGap> gaps = gapsIn(draft_.types(), target);
            if (gaps.empty())
                return;
            const bool hasChanged = computeBothBranches(draft_, gaps) ||
                                    lower(search, gaps, round) ||
                                    castAround(draft_, gaps, target, Loss::Refused) ||
                                    castAround(draft_, gaps, target, Loss::Accepted);
            if (!hasChanged)
                return;
        }
    }

    /// Takes the first step of each node's cheapest chain.
    bool lower(ChainSearch& search, std::span<const TargetGap> gaps, int round)
    {
        const TypedGraph& types = draft_.types();
        const std::vector<bool> isFoldable = foldableSites(types);
        using Fragments = std::map<NodeId, Model>;
        std::map<std::pair<std::string, std::string>, Fragments> byStep;
        for (const TargetGap& gap : gaps) {
            draft_.checkStop();
            std::optional<FirstStep> step =
                isFoldable[gap.site.index] ? std::nullopt : search.firstStep(types, gap);
            if (!step)
                continue;
            const NodeId node = types.nodeIdAt(gap.site);
            // A pattern that makes what must be lowered again would do so for ever.
            if (round > 0 && confines_.makers.contains(node))
                confines_.skip.insert(confines_.makers[node]);
            const std::string name = fmt::format(
                "{} {}, since the target {}", types.nodeAt(gap.site).opType, step->how, gap.clause);
            const std::string did = fmt::format("is written {}, since {} {}", step->how,
                                                printable(target_.title), gap.clause);
            byStep[{name, did}].emplace(node, std::move(step->fragment));
        }
        confines_.makers.clear();
        std::vector<Pattern> patterns;
        for (const auto& [words, fragments] : byStep)
            patterns.push_back(
                {words.first, words.second, [&fragments](Rewriter& rewriter, NodeId id) {
                     const auto found = fragments.find(id);
                     if (found != fragments.end())
                         rewriter.replace(id, [&](Draft& draft) {
                             replaceByFragment(draft, id, found->second);
                         });
                     return found != fragments.end();
                 }});
        return !patterns.empty() && rewrite(draft_, patterns) > 0;
    }

    Draft& draft_;
    const Target& target_;
    bool fuses_;
    Confines confines_;
};

void noteGrowth(Draft& draft, std::uint64_t bytesBefore)
{
    constexpr std::uint64_t leastNoted = 1024;
    const std::uint64_t bytes = weightBytesOf(draft.model());
    if (bytes > bytesBefore + leastNoted)
        draft.note(fmt::format("Folding has grown the constants from {} to {} bytes.", bytesBefore,
                               bytes));
}

void reportWhatIsLeft(Draft& draft, const Target& target)
{
    const std::vector<Warning> left = unsupportedIn(draft.types(), target);
    if (left.empty())
        return;
    std::set<NodeId> nodes;
    for (const auto& [node, text] : left) {
        if (!node) {
            draft.note(text + ".");
            continue;
        }
        nodes.insert(node);
        draft.warn(node,
                   std::string_view(text).substr(describeNode(draft.model(), node).size() + 2));
    }
    draft.fallShort(fmt::format("The target still cannot run the model, for {}. {}.{}",
                                counted(left.size(), "reason"), left.front().text,
                                adviceOnCut(draft.before(), nodes)));
}

Judgement judgeAdapted(const Model& model, const VerifyOptions& options, const Context& context)
{
    return judge(withOutputTypesOf(options.against.value(), model), options, context);
}

} // namespace

FIXPOINT_EDIT(Adapt)

void Adapt::apply(Draft& draft) const
{
    const Target goal = orRefuse(loadTarget(target));
    if (!std::ranges::contains(builtInTargets(), target))
        recordReading(draft.model(), target);
    for (const std::string& remark : goal.remarks)
        draft.note(remark);
    const std::uint64_t bytesBefore = weightBytesOf(draft.model());
    if (goal.needsStaticSizes && !sizes.empty()) {
        Bind{.dims = sizes}.apply(draft);
        draft.settle();
    }
    if (!unsupportedIn(draft.types(), goal).empty())
        Adapter(draft, goal, fuses).run();
    noteGrowth(draft, bytesBefore);
    draft.note(standingOf(goal));
    reportWhatIsLeft(draft, goal);
    draft.promise().ownJudge = judgeAdapted;
}

std::optional<std::string> Adapt::retreat(const Retrial& /*retrial*/)
{
    if (!std::exchange(fuses, false))
        return std::nullopt;
    return "To keep the outputs, nothing was fused or folded into weights.";
}

} // namespace fixpoint
