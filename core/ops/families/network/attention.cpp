#include "core/ops/broadcasting.h"
#include "core/ops/families/control/body.h"
#include "core/ops/families/network/network.h"
#include "core/ops/families/network/parameters.h"
#include "core/ops/families/network/rotation.h"
#include "core/ops/steps/steps.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// A query, key or value, with its heads told apart.
struct Heads {
    Dim batch;
    Dim count;
    Dim length;
    Dim size;
};

/// For an input of rank 4. An attribute may repeat its number of heads.
Heads separateHeads(RuleContext& node, std::size_t input, std::string_view countAttribute = {})
{
    const auto [batch, count, length, size] = node.dims<4>(input);
    if (const std::int64_t stated = node.intAttributeOr(countAttribute, 0); stated > 0)
        node.require(equal(count, stated), node.axisName(input, 1), countAttribute);
    return {batch, count, length, size};
}

/// For an input of rank 3, whose last axis holds as many heads as an attribute says.
Heads packedHeads(RuleContext& node, std::size_t input, std::string_view countAttribute)
{
    const auto [batch, length, hidden] = node.dims<3>(input);
    const Dim count = node.intAttribute(countAttribute, {.min = 1});
    const bool divides =
        node.require(divisible(hidden, count), node.axisName(input, 2), countAttribute);
    return {batch, count, length, divides ? hidden / count : Dim::unknown()};
}

/// What the query, key and value in inputs 0 to 2 agree on.
struct AttentionSizes {
    Expected batch;
    Dim queryHeads;
    Expected keyHeads;
    Dim queryLength;
    Dim keyLength;
    Expected keySize;
    Expected valueSize;
};

AttentionSizes attentionSizes(RuleContext& node, bool isPacked)
{
    const auto headsOf = [&](std::size_t input, std::string_view countAttribute) {
        return isPacked ? packedHeads(node, input, countAttribute)
                        : separateHeads(node, input, countAttribute);
    };
    const Heads query = headsOf(0, "q_num_heads");
    const Heads key = headsOf(1, "kv_num_heads");
    const Heads value = headsOf(2, "kv_num_heads");
    Dim batch = node.unify(key.batch, query.batch, "the key's batch size", "the query's");
    batch = node.unify(value.batch, batch, "the value's batch size", "the query's");
    const Dim keyHeads =
        node.unify(value.count, key.count, "the value's number of heads", "the key's");
    node.require(divisible(query.count, keyHeads), "the query's number of heads", "the key's");
    return {{batch, "the batch size"},
            query.count,
            {keyHeads, "the key's number of heads"},
            query.length,
            node.unify(value.length, key.length, "the value's sequence length", "the key's"),
            {node.unify(query.size, key.size, "the query's head size", "the key's"),
             "the key's head size"},
            {value.size, "the value's head size"}};
}

Shape attendedShape(const AttentionSizes& sizes, bool isPacked)
{
    if (isPacked)
        return {sizes.batch.size, sizes.queryLength, sizes.queryHeads * sizes.valueSize.size};
    return {sizes.batch.size, sizes.queryHeads, sizes.queryLength, sizes.valueSize.size};
}

/// A mask broadcasts to the scores, but may stop short of the last keys.
void requireMask(RuleContext& node, std::size_t input, Shape scores)
{
    if (const auto& mask = node.shape(input, 0, scores.size()); mask && !mask->empty()) {
        node.require(atLeast(scores.back(), mask->back()), "the total sequence length",
                     "the last axis of " + node.inputName(input));
        scores.back() = mask->back();
        requireStretchesTo(node, input, scores, "the scores");
    }
}

void attention(RuleContext& node)
{
    enum Input : std::size_t { Mask = 3, PastKey, PastValue, ValidLengths };
    std::optional<std::size_t> rank;
    for (std::size_t input = 0; input < Mask && !rank; ++input)
        rank = node.shape(input, 3, 4).transform(&Shape::size);
    if (node.hasInput(PastKey) != node.hasInput(PastValue))
        node.stop({Fault::Subject::Signature, "past_key and past_value must be given together"});

    const AttentionSizes sizes = attentionSizes(node, rank == 3);
    if (rank)
        node.setShape(0, attendedShape(sizes, rank == 3));
    Shape keys = requireShape(node, PastKey, {sizes.batch, sizes.keyHeads, {}, sizes.keySize});
    Shape values = requireShape(
        node, PastValue,
        {sizes.batch, sizes.keyHeads, {keys[2], "the length of past_key"}, sizes.valueSize});
    const Dim total = sizes.keyLength + (node.hasInput(PastKey) ? values[2] : 0);
    keys[2] = values[2] = total;
    node.setShape(1, keys);
    node.setShape(2, values);

    const Shape scores{sizes.batch.size, sizes.queryHeads, sizes.queryLength, total};
    node.setShape(3, scores);
    requireMask(node, Mask, scores);
    requireShape(node, ValidLengths, {sizes.batch});
}

/// Requires a gate of LinearAttention where its update rule uses it, in one of two widths.
void requireGate(RuleContext& node, std::size_t input, bool isUsed, const AttentionSizes& sizes,
                 Dim otherWidth)
{
    if (isUsed && !node.hasInput(input))
        node.report({Fault::Subject::Signature,
                     fmt::format("the update_rule {} needs {}", node.stringAttribute("update_rule"),
                                 node.inputName(input))});
    const Dim width =
        requireShape(node, input, {sizes.batch, {sizes.queryLength, "the sequence length"}, {}})[2];
    if (refutes(equal(width, sizes.keyHeads.size)) && refutes(equal(width, otherWidth)))
        node.fail("{} is {}, but must be {} or {}", node.axisName(input, 2), width,
                  sizes.keyHeads.size, otherWidth);
}

/// With v_num_heads, each head of the queries and keys serves several of the values. All that
/// follows then counts by the values' heads.
AttentionSizes linearAttentionSizes(RuleContext& node)
{
    if (node.intAttributeOr("v_num_heads", 0, {.min = 0}) == 0)
        return attentionSizes(node, true);
    const Heads query = packedHeads(node, 0, "q_num_heads");
    const Heads key = packedHeads(node, 1, "kv_num_heads");
    const Heads value = packedHeads(node, 2, "v_num_heads");
    node.require(equal(query.count, key.count), "q_num_heads", "kv_num_heads");
    node.require(divisible(value.count, key.count), "v_num_heads", "kv_num_heads");
    const Expected batch{query.batch, "the batch size"};
    requireShape(node, 1, {batch, {}, {query.count * query.size, "that of the query"}});
    requireShape(node, 2, {batch, {query.length, "the sequence length"}, {}});
    return {batch,
            value.count,
            {value.count, "v_num_heads"},
            query.length,
            key.length,
            {key.size, "the key's head size"},
            {value.size, "the value's head size"}};
}

void linearAttention(RuleContext& node)
{
    enum Input : std::size_t { PastState = 3, Decay, Beta };
    const AttentionSizes sizes = linearAttentionSizes(node);
    node.require(equal(sizes.keyLength, sizes.queryLength), "the key's sequence length",
                 "the query's");
    node.setShape(0, attendedShape(sizes, true));
    node.setOutput(1, node.input(node.hasInput(PastState) ? PastState : 0UZ).dtype,
                   requireShape(node, PastState,
                                {sizes.batch, sizes.keyHeads, sizes.keySize, sizes.valueSize}));
    Shape states = node.output(1).shape.value_or(Shape(4));
    states.insert(states.begin() + 1, sizes.queryLength);
    node.setOutput(2, node.output(1).dtype, std::move(states));
    const std::string& rule = node.stringAttribute("update_rule");
    requireGate(node, Decay, rule.starts_with("gated"), sizes,
                sizes.keyHeads.size * sizes.keySize.size);
    requireGate(node, Beta, rule.ends_with("delta"), sizes, 1);
}

/// Infers a body of FlexAttention, which must give back what it takes.
void inferModifier(RuleContext& node, std::string_view attribute, const Type& scores)
{
    if (!node.hasAttribute(attribute))
        return;
    const GraphId body = control::bodyOf(node, attribute, 1);
    const BodyTypes types = node.host().inferBody(body, std::span(&scores, 1), Reach::Always);
    control::requireOutputCount(node, attribute, types, 1);
    const Type& result = types.outputs[0];
    const auto differ = [](Dim a, Dim b) { return refutes(equal(a, b)); };
    const bool keepsShape =
        !result.shape || std::ranges::equal(*result.shape, *scores.shape, std::not_fn(differ));
    if (!types.failed && (!keepsShape || !couldBeSameType(result, scores)))
        node.fail("{} gives {}, but must keep the type {}", attribute, result, scores);
}

void flexAttention(RuleContext& node)
{
    const AttentionSizes sizes = attentionSizes(node, false);
    node.setShape(0, attendedShape(sizes, false));
    // Narrow floats are widened for the softmax.
    const DType given = node.input(0).dtype;
    const DType precision = bitWidth(given) == 16 ? DType::Float32 : given;
    const Type scores =
        Type::tensor(node.dtypeAttribute("softmax_precision", precision),
                     Shape{sizes.batch.size, sizes.queryHeads, sizes.queryLength, sizes.keyLength});
    inferModifier(node, "score_mod", scores);
    inferModifier(node, "prob_mod", scores);
}

void rotaryEmbedding(RuleContext& node)
{
    constexpr std::size_t positions = 3;
    node.setShape(0, node.shape(0, 3, 4));
    const Heads heads =
        node.input(0).rank() == 3 ? packedHeads(node, 0, "num_heads") : separateHeads(node, 0);
    const Dim stated = node.intAttribute("rotary_embedding_dim", {.min = 0});
    const Dim rotated = stated == 0 ? heads.size : stated;
    node.require(atLeast(heads.size, rotated), "the head size", "rotary_embedding_dim");

    const Expected batch{heads.batch, "the batch size"};
    const Expected length{heads.length, "the sequence length"};
    const Expected half{rotated / 2, "half of the rotated size"};
    requireShape(node, positions, {batch, length});
    for (const std::size_t cache : {1UZ, 2UZ})
        requireShape(node, cache,
                     node.hasInput(positions) ? std::vector<Expected>{{}, half}
                                              : std::vector<Expected>{batch, length, half});
}

} // namespace

Family attentionFamily()
{
    return {"Attention",
            Purpose::Layer,
            "",
            {
                counting(attends<4>,
                         {"Attention",
                          attention,
                          {.steps = steps::attention, .definition = steps::defineAttention}}),
                {"LinearAttention",
                 linearAttention,
                 {},
                 {{"update_rule", {"linear", "gated", "delta", "gated_delta"}}}},
                counting(rotates, {"RotaryEmbedding", rotaryEmbedding}),
            }};
}

Family previewAttentionFamily()
{
    return {"Attention (preview)",
            Purpose::Layer,
            "ai.onnx.preview",
            {
                {"FlexAttention", flexAttention},
            }};
}

} // namespace fixpoint
