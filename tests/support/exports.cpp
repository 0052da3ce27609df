#include "tests/support/exports.h"

#include "tests/support/models.h"

#include <fmt/ranges.h>

namespace fixpoint::test {
namespace {

/// "float[2,3] w = {...}", with numbers from -1 to 1 that have no pattern.
std::string wavyWeight(std::string_view name, int rows, int columns)
{
    std::vector<std::string> numbers;
    for (int place = 0; place < rows * columns; ++place)
        numbers.push_back(fmt::format("{:.3f}", std::sin(name[0] + place * place * 0.7)));
    return fmt::format("float[{},{}] {} = {{{}}}", rows, columns, name, fmt::join(numbers, ","));
}

/// From "x" and the additive "bias" to "{0}logits", "{0}k" and "{0}v". Each name starts with {0}.
constexpr std::string_view attentionLayer = R"(
    {0}q = MatMul ({0}x, query)  {0}qh = Unsqueeze ({0}q, at1)
    {0}key = MatMul ({0}x, keyed)  {0}kh = Unsqueeze ({0}key, at1)  {0}vh = Unsqueeze ({0}x, at1)
    {1} = Concat <axis = 2> ("past_key_values.0.key", {0}kh)
    {2} = Concat <axis = 2> ("past_key_values.0.value", {0}vh)
    {0}kt = Transpose <perm = [0,1,3,2]> ({1})  {0}raw = MatMul ({0}qh, {0}kt)
    {0}scores = Add ({0}raw, {0}bias)  {0}shares = Softmax <axis = -1> ({0}scores)
    {0}mixed = MatMul ({0}shares, {2})  {0}flat = Squeeze ({0}mixed, at1)
    {0}sum = Add ({0}flat, {0}extra)  {3} = MatMul ({0}sum, head) )";

/// Gives "{0}own", the new tokens' places, and "{0}isLater", the causal mask.
constexpr std::string_view causalMask = R"(
    {0}cs = Shape ("past_key_values.0.key")  {0}past = Gather ({0}cs, two)
    {0}is = Shape (input_ids)  {0}count = Gather ({0}is, one)  {0}total = Add ({0}past, {0}count)
    {0}own = Range ({0}past, {0}total, one)  {0}all = Range (zero, {0}total, one)
    {0}rows = Unsqueeze ({0}own, at1)  {0}isLater = Greater ({0}all, {0}rows)
    {0}words = Gather (embedding, input_ids) )";

constexpr std::string_view countedPositions = R"(
    {0}code = Gather (table, {0}own)  {0}x = Add ({0}words, {0}code)
    {0}bias = Where ({0}isLater, low, none) )";

std::string mergedBranch(std::string_view prefix, std::string_view encoderKeys)
{
    return fmt::format("{0} () => ({0}logits, {0}k, {0}v, {0}cross) {{ {1} {2} {3} {4} }}", prefix,
                       fmt::format(causalMask, prefix), fmt::format(countedPositions, prefix),
                       encoderKeys,
                       fmt::format(attentionLayer, prefix, fmt::format("{}k", prefix),
                                   fmt::format("{}v", prefix), fmt::format("{}logits", prefix)));
}

} // namespace

Model smallDecoder(DecoderForm form)
{
    std::string inputs;
    std::string outputs;
    std::string nodes = fmt::format(causalMask, "");
    const std::string layer =
        "extra = Identity (x)" +
        fmt::format(attentionLayer, "", R"("present.0.key")", R"("present.0.value")", "logits");
    if (form == DecoderForm::WithMaskAndPositions) {
        inputs = ", int64[batch,\"past_sequence + sequence\"] attention_mask, "
                 "int64[batch,sequence] position_ids";
        nodes += R"(code = Gather (table, position_ids)  x = Add (words, code)
            isPadding = Equal (attention_mask, zero)  wide = Unsqueeze (isPadding, at12)
            isHidden = Or (wide, isLater)  bias = Where (isHidden, low, none) )" +
                 layer;
    } else if (form == DecoderForm::CountsByCache) {
        nodes += fmt::format(countedPositions, "") + layer;
    } else {
        inputs =
            R"(, float[batch,1,8] encoder_hidden_states, float[batch,1,8] "past_key_values.0.encoder.key", bool[1] use_cache_branch)";
        outputs = R"(, float[batch,1,8] "present.0.encoder.key")";
        nodes = fmt::format(
            R"(logits, "present.0.key", "present.0.value", "present.0.encoder.key" = If (use_cache_branch) <then_branch = {}, else_branch = {}>)",
            mergedBranch(
                "t",
                R"(textra = Identity ("past_key_values.0.encoder.key")  tcross = Identity (textra))"),
            mergedBranch(
                "e", "eextra = MatMul (encoder_hidden_states, keyed)  ecross = Identity (eextra)"));
    }
    return modelFrom(fmt::format(
        R"(g (int64[batch,sequence] input_ids, float[batch,1,past_sequence,8] "past_key_values.0.key",
              float[batch,1,past_sequence,8] "past_key_values.0.value" {})
        => (float[batch,sequence,8] logits, float[batch,1,?,8] "present.0.key", float[batch,1,?,8] "present.0.value" {})
        <{}, {}, {}, {}, {}, int64 zero = {{0}}, int64 one = {{1}}, int64 two = {{2}}, int64[1] at1 = {{1}},
         int64[2] at12 = {{1,2}}, float low = {{-1e30}}, float none = {{0}}> {{ {} }})",
        inputs, outputs, wavyWeight("embedding", 8, 8), wavyWeight("table", 64, 8),
        wavyWeight("query", 8, 8), wavyWeight("keyed", 8, 8), wavyWeight("head", 8, 8), nodes));
}

Model windowedDetector()
{
    return modelFrom(fmt::format(R"(g (float[N,4,4,8] x, int64[N,4,4] mask) => (float[N,4,4,8] y)
        <{}, {}, int64 zero = {{0}}, int64 one = {{1}}, int64[1] last = {{-1}},
         int64[6] split = {{0,2,2,2,2,8}}, int64[3] rows = {{-1,4,8}}, int64[6] back = {{-1,2,2,2,2,8}},
         float[8] gain = {{1,2,1,2,1,2,1,2}}> {{
        size = Shape (x)  side = Gather (size, one)  places = Range (zero, side, one)
        reals = Cast <to = 1> (places)  column = Unsqueeze (reals, last)  angles = Mul (column, periods)
        code = Sin (angles)  coded = Add (x, code)
        counts = CumSum (mask, one)  shares = Cast <to = 1> (counts)  spread = Unsqueeze (shares, last)
        marked = Add (coded, spread)  normal = LayerNormalization (marked, gain)
        six = Reshape (normal, split)  turned = Transpose <perm = [0,1,3,2,4,5]> (six)
        windows = Reshape (turned, rows)  mixed = MatMul (windows, w)  again = Reshape (mixed, back)
        restored = Transpose <perm = [0,1,3,2,4,5]> (again)  y = Reshape (restored, size) }})",
                                 wavyWeight("periods", 1, 8), wavyWeight("w", 8, 8)));
}

Model patchEmbedding(int side)
{
    return modelFrom(fmt::format(R"(g (float[1,1,{0},{0}] image) => (float[1,?,1] y)
        <float[1,1,2,2] w = {{1,1,1,1}}, int64[3] flat = {{1,1,4}}, float[1,1,1] token = {{0}},
         float[1,5,1] positions = {{9,0,1,2,3}}, int64[4] heads = {{1,5,1,1}}, int64[3] rows = {{1,5,1}}> {{
        patches = Conv <strides = [2,2]> (image, w)  list = Reshape (patches, flat)
        tokens = Transpose <perm = [0,2,1]> (list)  all = Concat <axis = 1> (token, tokens)
        placed = Add (all, positions)  split = Reshape (placed, heads)  y = Reshape (split, rows) }})",
                                 side));
}

} // namespace fixpoint::test
