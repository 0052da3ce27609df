#include "core/ops/lowerings/term.h"

// ONNX Runtime's attention in standard operators. Queries, keys and values are taken to
// [batch, heads, sequence, features].

namespace fixpoint::lowerings {
namespace {

Term inHeads(Term x, std::int64_t heads)
{
    if (x.rank() == 4)
        return x;
    if (x.rank() != 3 || heads < 1)
        refuse("its inputs are packed, or it has no heads");
    return x.reshaped({x.dim(0), x.dim(1), heads, x.size(2) / heads}).transposed({0, 2, 1, 3});
}

Term outOfHeads(Term x)
{
    const Term turned = x.transposed({0, 2, 1, 3});
    return turned.reshaped({turned.dim(0), turned.dim(1), turned.size(2) * turned.size(3)});
}

Term scoresOf(OpsetStep& node, Term queries, Term keys)
{
    const double scale =
        node.real("scale") != 0 ? node.real("scale") : 1 / std::sqrt(queries.size(3));
    return (queries * scale).into("MatMul", {keys.transposed({0, 1, 3, 2})});
}

Term hidden(Term scores, Term isHidden)
{
    return where(isHidden, scores.number(lowestOf(scores.dtype())), scores);
}

Term mixed(Term scores, Term values)
{
    return outOfHeads(scores.into("Softmax", {}, {{"axis", -1}}).into("MatMul", {values}));
}

/// With what the attributes and the mask of Attention and MultiHeadAttention say.
Term maskedScores(OpsetStep& node, Term queries, Term keys, std::size_t maskInput,
                  std::size_t biasInput)
{
    constexpr double usualFilter = -10000;
    Term scores = plusInput(node, scoresOf(node, queries, keys), biasInput);
    if (node.input(maskInput)) {
        const Term mask = input(node, maskInput);
        const bool givesLengths = mask.rank() == 1;
        if (mask.rank() > 3 ||
            (givesLengths && (!mask.dim(0).isKnown() || mask.dim(0) != queries.dim(0))))
            refuse("its mask has an unusual form");
        const Term spread = mask.unsqueezed(integersFrom(1, 5 - mask.rank()));
        const Term isSeen = givesLengths ? keys.places(2).as(mask.dtype()) < spread : spread > 0;
        const double filter =
            node.has("mask_filter_value") ? node.real("mask_filter_value") : usualFilter;
        scores = scores + where(isSeen, scores.number(0),
                                scores.number(std::max(filter, lowestOf(scores.dtype()))));
    }
    if (node.integer("unidirectional") == 0)
        return scores;
    const Term own = queries.places(2).unsqueezed({1}) + (keys.length(2) - queries.length(2));
    return hidden(scores, keys.places(2) > own);
}

void selfAttention(OpsetStep& node)
{
    enum Input : std::size_t { Data, Weights, Bias, Mask, Past, ScoreBias, Later };
    refuseInputsFrom(node, Later);
    refuseAttributes(node, {"do_rotary", "past_present_share_buffer"});
    const Term all =
        plusInput(node, input(node, Data).into("MatMul", {input(node, Weights)}), Bias);
    const Integers given = node.integers("qkv_hidden_sizes");
    const std::int64_t width = given.empty() ? all.size(2) / 3 : given[0];
    const std::int64_t heads = node.integer("num_heads");
    const Term queries = inHeads(all.sliced(2, 0, width), heads);
    Term keys = inHeads(all.sliced(2, width, 2 * width), heads);
    Term values = inHeads(all.sliced(2, 2 * width, all.size(2)), heads);
    if (node.input(Past)) {
        keys = concat({input(node, Past).gathered(0, node.scalar(0, DType::Int64)), keys}, 2);
        values = concat({input(node, Past).gathered(0, node.scalar(1, DType::Int64)), values}, 2);
    }
    std::vector<ValueId> results{mixed(maskedScores(node, queries, keys, Mask, ScoreBias), values)};
    if (node.needsOutput(1))
        results.push_back(concat({keys.unsqueezed({0}), values.unsqueezed({0})}, 0));
    node.replaceBy(std::move(results));
}

void multiHeadAttention(OpsetStep& node)
{
    enum Input : std::size_t {
        Query,
        Key,
        Value,
        Bias,
        Mask,
        ScoreBias,
        PastKey,
        PastValue,
        Later
    };
    refuseInputsFrom(node, Later);
    std::int64_t biasStart = 0;
    const auto prepared = [&](Input index) {
        Term x = input(node, index);
        // Keys and values that come in heads have their bias already.
        if (node.input(Bias) && x.rank() == 3) {
            x = x + input(node, Bias).sliced(0, biasStart, biasStart + x.size(2));
            biasStart += x.size(2);
        }
        return inHeads(x, node.integer("num_heads"));
    };
    const Term queries = prepared(Query);
    Term keys = prepared(Key);
    Term values = prepared(Value);
    if (node.input(PastKey)) {
        keys = concat({input(node, PastKey), keys}, 2);
        values = concat({input(node, PastValue), values}, 2);
    }
    node.replaceBy(
        {mixed(maskedScores(node, queries, keys, Mask, ScoreBias), values), keys, values});
}

/// The positions are [batch, sequence]. The table of cosines is that input, and the sines' the
/// next.
Term rotated(OpsetStep& node, Term x, Term positions, std::size_t cosineInput, bool isInterleaved)
{
    const std::int64_t stated = node.integer("rotary_embedding_dim");
    const std::int64_t half = stated > 0 ? stated / 2 : input(node, cosineInput).size(1);
    const auto anglesFrom = [&](std::size_t table) {
        return input(node, table).sliced(1, 0, half).gathered(0, positions).unsqueezed({1});
    };
    const Term cosines = anglesFrom(cosineInput);
    const Term sines = anglesFrom(cosineInput + 1);
    const Term first = isInterleaved ? x.sliced(3, 0, 2 * half, 2) : x.sliced(3, 0, half);
    const Term second = isInterleaved ? x.sliced(3, 1, 2 * half, 2) : x.sliced(3, half, 2 * half);
    Term turned = concat({first * cosines - second * sines, second * cosines + first * sines}, 3);
    if (isInterleaved) {
        Integers order;
        for (std::int64_t pair = 0; pair < half; ++pair)
            order.append_range(std::array{pair, pair + half});
        turned = turned.gathered(3, node.list(order));
    }
    return 2 * half == x.size(3) ? turned : concat({turned, x.sliced(3, 2 * half, x.size(3))}, 3);
}

void rotaryEmbedding(OpsetStep& node)
{
    enum Input : std::size_t { Data, Positions, Cosines, Sines, Later };
    refuseInputsFrom(node, Later);
    refuseAttributes(node, {"is_packed_batching"});
    const Term x = input(node, Data);
    const std::int64_t heads = node.integer("num_heads") > 0
                                   ? node.integer("num_heads")
                                   : x.size(-1) / (2 * input(node, Cosines).size(1));
    const Term split = inHeads(x, heads);
    const Term given = input(node, Positions);
    const Term positions = given.rank() == 2 ? given : split.places(2).unsqueezed({0}) + given;
    const Term y = rotated(node, split, positions, Cosines, node.integer("interleaved") != 0);
    node.replaceBy({x.rank() == 3 ? outOfHeads(y) : y});
}

/// The cache is a buffer, of which each sample has filled the front.
void groupQueryAttention(OpsetStep& node)
{
    enum Input : std::size_t {
        Query,
        Key,
        Value,
        PastKey,
        PastValue,
        LastPlaces,
        Total,
        Cosines,
        Sines,
        Positions,
        ScoreBias,
        Later
    };
    refuseInputsFrom(node, Later);
    refuseAttributes(node, {"softcap", "qk_output", "kv_cache_bit_width", "sliding_window_cache"});
    if (node.integer("local_window_size") > 0 || node.integer("smooth_softmax") > 0)
        refuse("it has a window, or smooths its Softmax");
    const std::int64_t heads = node.integer("num_heads");
    const std::int64_t groups = node.integer("kv_num_heads");
    const bool isPacked = !node.input(Key);
    const Term all = inHeads(input(node, Query), isPacked ? heads + 2 * groups : heads);
    Term queries = all.sliced(1, 0, heads);
    Term keys = isPacked ? all.sliced(1, heads, heads + groups) : inHeads(input(node, Key), groups);
    const Term values = isPacked ? all.sliced(1, heads + groups, heads + 2 * groups)
                                 : inHeads(input(node, Value), groups);

    const Term last =
        input(node, LastPlaces).as(DType::Int64).into("Reshape", {node.list({-1, 1})});
    const Term start = (last + 1 - queries.length(2)).into("Max", {last.number(0)});
    const Term places = start + queries.places(2);
    if (node.integer("do_rotary") != 0) {
        const Term positions = node.input(Positions) ? input(node, Positions) : places;
        const bool isInterleaved = node.integer("rotary_interleaved") != 0;
        queries = rotated(node, queries, positions, Cosines, isInterleaved);
        keys = rotated(node, keys, positions, Cosines, isInterleaved);
    }

    const Term total = input(node, Total).as(DType::Int64).reshaped({});
    const Term room =
        node.input(PastKey) ? total.into("Max", {input(node, PastKey).length(2)}) : total;
    const Term slots = room.number(0).into("Range", {room, room.number(1)});
    const Term slotRows = slots.unsqueezed({1});
    const Term isWritten = slotRows.into("Equal", {places.unsqueezed({1, 2})}).as(keys.dtype());
    const auto stored = [&](Input pastInput, Term fresh) {
        const Term placed = isWritten.into("MatMul", {fresh});
        if (!node.input(pastInput))
            return placed;
        const Term past = input(node, pastInput);
        const Term pads = Term(node, node.list({0, 0, 0, 0, 0, 0, 1, 0})) * (room - past.length(2));
        return where(slotRows < start.unsqueezed({1, 2}), past.into("Pad", {pads}), placed);
    };
    const Term allKeys = stored(PastKey, keys);
    const Term allValues = stored(PastValue, values);

    const Term groupOfHead =
        queries.places(1) / (static_cast<double>(heads) / static_cast<double>(groups));
    const Term scores =
        plusInput(node, scoresOf(node, queries, allKeys.gathered(1, groupOfHead)), ScoreBias);
    const Term isLater = slots > places.into("Min", {last}).unsqueezed({1, 3});
    node.replaceBy(
        {mixed(hidden(scores, isLater), allValues.gathered(1, groupOfHead)), allKeys, allValues});
}

} // namespace

std::vector<Lowering> ofAttention()
{
    return {
        {"com.microsoft.Attention", "in standard operators", selfAttention},
        {"com.microsoft.MultiHeadAttention", "in standard operators", multiHeadAttention},
        {"com.microsoft.GroupQueryAttention", "in standard operators", groupQueryAttention},
        {"com.microsoft.RotaryEmbedding", "in standard operators", rotaryEmbedding},
    };
}

} // namespace fixpoint::lowerings
