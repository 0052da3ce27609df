#include "core/transform/decoder/fix_cache.h"

#include "core/edit/interface_edits.h"
#include "core/infer/types/callee.h"
#include "core/ops/steps/opset_step.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/decoder/decoder_ports.h"
#include "core/transform/decoder/merged_decoder.h"
#include "core/transform/decoder/positions.h"
#include "core/transform/inline_functions.h"
#include "core/transform/opset/opset.h"

namespace fixpoint {
namespace {

/// Slice and Pad take their numbers as inputs, and Equal takes any type.
constexpr int leastOpsetOfFixedCache = 11;

void refuseOwnBuffers(const TypedGraph& types, std::span<const GrowingCache> caches)
{
    for (const GrowingCache& cache : caches) {
        for (const Use& use : types.index().uses(cache.past)) {
            if (types.model().nodes[use.node].opType == "GroupQueryAttention")
                refuse("{} keeps a cache of fixed length by itself. Bind the cache and the mask to "
                       "one length, and fill the mask from the front",
                       describeNode(types.model(), use.node));
        }
    }
}

/// [batch, 1, 1, keys], or for scores of three axes [batch, 1, keys]: the lowest number where the
/// mask is 0.
ValueId addMaskBias(Draft& draft, ValueId mask, std::int64_t keys, const Type& scores)
{
    const auto scalar = [&](DType dtype, double number) {
        return draft.addConstant(Model::mainGraph, "mask_level",
                                 tensorOfReals(dtype, {}, std::array{number}));
    };
    std::vector<std::int64_t> shape(*scores.rank(), 1);
    shape.front() = -1;
    shape.back() = keys;
    const ValueId spread = draft.addOperation(
        Model::mainGraph, "Reshape",
        {mask, draft.addConstant(Model::mainGraph, "mask_shape", integerVector(shape))});
    const ValueId isHidden =
        draft.addOperation(Model::mainGraph, "Equal", {spread, scalar(DType::Int64, 0)});
    return draft.addOperation(
        Model::mainGraph, "Where",
        {isHidden, scalar(scores.dtype, lowestOf(scores.dtype)), scalar(scores.dtype, 0)});
}

/// For a decoder that has none. Each Softmax over the cached keys gets it.
void addMask(Draft& draft, const std::set<std::string>& pastSizes, Dim batch, std::int64_t keys)
{
    const TypedGraph& types = draft.types();
    AddInput{.name = "attention_mask", .type = Type::tensor(DType::Int64, Shape{batch, keys})}
        .apply(draft);
    const ValueId mask = draft.model().main().inputs->back().value;
    std::map<std::pair<std::size_t, DType>, ValueId> biases;
    for (const NodeId id : types.index().graph(Model::mainGraph).order) {
        const Node& node = types.model().nodes[id];
        const Type& scores =
            node.is("Softmax") && node.input(0) ? types.type(node.input(0)) : Type();
        if (scores.rank() < 3 || !growsWithCache(scores.shape->back(), pastSizes))
            continue;
        if (scores.rank() != 4 && batch != 1)
            refuse("{} has the samples and the heads on one axis. Bind the batch to 1 first",
                   describeNode(types.model(), id));
        ValueId& bias = biases[{*scores.rank(), scores.dtype}];
        if (!bias)
            bias = addMaskBias(draft, mask, keys, scores);
        const ValueId masked = draft.addOperation(Model::mainGraph, "Add", {node.input(0), bias});
        draft.rewire(id).inputs[0] = masked;
    }
    if (biases.empty())
        refuse("The decoder has no mask, and no Softmax over its cache that could take one");
    draft.settle();
}

} // namespace

FIXPOINT_EDIT(FixCache)

bool FixCache::isOffered(const Situation& now)
{
    return hasCacheInputs(now.types.model());
}

std::string FixCache::suggest(const Situation& /*now*/)
{
    constexpr std::int64_t usualLength = 256;
    length = usualLength;
    return "The newest token is last in the cache. The mask has a 1 for each filled place and each "
           "new token.";
}

void FixCache::apply(Draft& draft) const
{
    if (tokens < 1 || length <= tokens || length > maxNamedSize - tokens)
        refuse("A step takes at least one token, and the cache must be longer than a step");
    draft.promise().ownJudge = judgeFixedCache;
    if (!draft.model().functions->empty())
        InlineFunctions::apply(draft);
    if (defaultOpset(draft.model(), Model::mainGraph) < leastOpsetOfFixedCache) {
        SetOpset{leastOpsetOfFixedCache}.apply(draft);
        draft.settle();
    }
    unmergeDecoder(draft);
    const std::vector<GrowingCache> caches = growingCachesOf(draft.types());
    if (caches.empty())
        refuse("The model has no cache of open length, such as the input 'past_key_values.0.key' "
               "with the output 'present.0.key'");
    refuseOwnBuffers(draft.types(), caches);
    const ValueId words = newTokensOf(draft.model());
    bindAxis(draft, words, 1, tokens);

    std::set<std::string> pastSizes;
    for (const GrowingCache& cache : caches)
        pastSizes.insert(toString(draft.types().type(cache.past).shape->at(cache.axis)));
    if (!inputWithRole(draft.model(), PortRole::Positions))
        takePositionFromInput(draft, pastSizes);
    if (!inputWithRole(draft.model(), PortRole::Mask))
        addMask(draft, pastSizes, declaredInputType(draft.model(), words).shape->front(),
                length + tokens);

    bindCacheLength(draft, caches, length, tokens);
    for (const Problem& problem : draft.types().problems()) {
        if (problem.severity == Severity::Error)
            refuse("The decoder cannot hold {} tokens. {}", length + tokens, problem.message);
    }
    for (const GrowingCache& cache : caches)
        cutOutput(draft, cache.present, cache.axis, tokens, length + tokens);
    draft.note(fmt::format("Start with a cache of zeros. The mask has {} places, of which the last "
                           "are 1: one for each token so far, the new ones included.",
                           length + tokens));
    if (draft.before().findValue(positionInput))
        draft.note(fmt::format("The input {} takes the number of tokens before this step.",
                               inQuotes(positionInput)));
}

} // namespace fixpoint
