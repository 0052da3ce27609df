#include "core/rewrite/equation.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/dead_parts.h"
#include "core/transform/decoder/decoder_ports.h"
#include "core/transform/opset/opset.h"
#include "core/transform/simplify/simplify.h"

namespace fixpoint {
namespace {

Objection guardGroupedQueries(const Terms& terms)
{
    constexpr std::int64_t featureStep = 8;
    const LiveGraph& graph = terms.graph();
    const Shape queries = terms.shape("q");
    const Shape keys = terms.shape("newKeys");
    if (queries.size() != 4 || keys.size() != 4 || !queries[1].isNumber() || !keys[1].isNumber() ||
        terms.shape("newValues") != keys || keys[2] != queries[2])
        return "its heads are not known, or it has not one new key for each query";
    if (!queries[3].isNumber() || queries[3] % featureStep != 0)
        return "the size of its heads is no multiple of 8";
    if (queries[0] != 1 && queries[2] != 1)
        return "ONNX Runtime adds several tokens to a cache only for one sample; bind the batch or "
               "the tokens to 1";
    for (const char* cache : {"keys", "values"}) {
        const auto axis = graph.attribute<std::int64_t>(terms.producer(cache), "axis");
        if ((axis != 2 && axis != -2) || graph.uses(terms[cache]).size() != 1)
            return "its cache does not grow along the sequence, or other nodes read it";
    }
    if (terms.shape("mask").size() != 4 || terms.type("mask").dtype != terms.type("q").dtype)
        return "its mask is not four axes of numbers to add";
    return std::nullopt;
}

void replaceByGroupedQueries(Rewriter& rewriter, NodeId root, const Terms& terms)
{
    using Integers = std::vector<std::int64_t>;
    const Node attention = rewriter.node(root);
    const std::int64_t heads = *terms.shape("q")[1].number();
    const std::int64_t groups = *terms.shape("newKeys")[1].number();
    const std::int64_t features = *terms.shape("q")[3].number();
    const float scale = rewriter.attribute<float>(root, "scale");
    for (const char* cache : {"keys", "values"})
        rewriter.remove(terms.producer(cache));
    rewriter.replace(root, [&](Draft& draft) {
        const auto add = [&](std::string_view opType, std::vector<ValueId> inputs,
                             std::vector<Attribute> attributes = {}) {
            return draft.addOperation(attention.graph, opType, std::move(inputs),
                                      std::move(attributes));
        };
        const auto list = [&](const Integers& numbers) {
            return draft.addConstant(attention.graph, "sizes", integerVector(numbers));
        };
        const Attribute swapHeads = Attribute::of("perm", Integers{0, 2, 1, 3});
        const auto flat = [&](const char* name, std::int64_t count) {
            return add("Reshape", {add("Transpose", {terms[name]}, {swapHeads}),
                                   list({0, 0, count * features})});
        };
        const auto sizeOf = [&](const char* name, std::int64_t axis) {
            return add("Shape", {terms[name]},
                       {Attribute::of("start", axis), Attribute::of("end", axis + 1)});
        };
        const auto asInt32 = [&](ValueId value) {
            return add("Cast", {value},
                       {Attribute::of("to", static_cast<std::int64_t>(DType::Int32))});
        };
        const ValueId total = add("Add", {sizeOf("pastKeys", 2), sizeOf("q", 2)});
        const ValueId lastPlaces = add("Expand", {add("Sub", {total, list({1})}), sizeOf("q", 0)});
        const ValueId result =
            draft.addValue(attention.graph, draft.nameOf(attention.output(0)) + "_flat");
        draft.addNode(
            {.name = attention.name,
             .opType = "GroupQueryAttention",
             .domain = "com.microsoft",
             .inputs = {flat("q", heads),
                        flat("newKeys", groups),
                        flat("newValues", groups),
                        terms["pastKeys"],
                        terms["pastValues"],
                        asInt32(lastPlaces),
                        asInt32(add("Squeeze", {total})),
                        {},
                        {},
                        {},
                        terms["mask"]},
             .outputs = {result, terms["keys"], terms["values"]},
             .attributes = {Attribute::of("num_heads", heads),
                            Attribute::of("kv_num_heads", groups), Attribute::of("scale", scale)},
             .graph = attention.graph});
        draft.addOperation(attention.graph, "Transpose",
                           {add("Reshape", {result, list({0, 0, heads, features})})}, {swapHeads},
                           attention.output(0));
    });
}

Equation groupedQueries()
{
    return {"fuse grouped queries", "becomes a GroupQueryAttention, with the Concats of its cache",
            R"(
        keys = Concat <axis = @keyAxis> (pastKeys, newKeys)
        values = Concat <axis = @valueAxis> (pastValues, newValues)
        y = Attention <scale = @scale> (q, keys, values, mask))",
            guardGroupedQueries, replaceByGroupedQueries};
}

} // namespace

struct FuseGroupedQueries {
    static constexpr EditInfo info{
        .name = "fuse_grouped_queries",
        .title = "Use GroupQueryAttention",
        .purpose =
            "Simplifies a decoder at opset 23, and turns each attention with its cache into ONNX "
            "Runtime's GroupQueryAttention. That is always causal, and the mask is added to its "
            "scores.",
        .sentence = "Use GroupQueryAttention"};

    static bool isOffered(const Situation& now) { return hasCacheInputs(now.types.model()); }

    static void apply(Draft& draft)
    {
        constexpr int opsetWithAttention = 23;
        if (defaultOpset(draft.model(), Model::mainGraph) < opsetWithAttention) {
            SetOpset{opsetWithAttention}.apply(draft);
            draft.settle();
        }
        Simplify{}.apply(draft);
        const CompiledEquation equation = groupedQueries();
        Misses misses;
        const std::size_t count = rewrite(draft, std::array{equation.pattern(misses)});
        const std::vector<std::string> reasons = sentencesFor(draft.model(), misses);
        if (count == 0)
            refuse("No attention can become a GroupQueryAttention. {}",
                   reasons.empty()
                       ? "None that Simplify fuses has a mask and a cache that grows by a Concat"
                       : reasons[0]);
        for (const std::string& reason : reasons)
            draft.note(reason);
        removeDeadParts(draft);
    }
};

FIXPOINT_EDIT(FuseGroupedQueries)

} // namespace fixpoint
