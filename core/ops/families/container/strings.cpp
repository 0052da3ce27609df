#include "core/ops/broadcasting.h"
#include "core/ops/families/container/container.h"
#include "core/ops/families/tensor/sizes.h"

#include <algorithm>

namespace fixpoint {
namespace {

void concat(RuleContext& node)
{
    node.setShape(0, broadcastInputs(node));
}

void stringNormalizer(RuleContext& node)
{
    std::optional<Shape> shape = node.shape(0, 1, 2);
    if (!shape)
        return;
    if (shape->size() == 2)
        shape->front() = node.unify(shape->front(), 1, node.axisName(0, 0));
    if (node.listLength("stopwords") > 0)
        shape->back() = node.dataDependent(0, shape->size() - 1);
    node.setShape(0, std::move(shape));
}

void split(RuleContext& node)
{
    std::optional<Shape> shape = node.shape(0);
    node.setShape(1, shape);
    if (shape)
        shape->push_back(node.dataDependent(0, shape->size()));
    node.setShape(0, std::move(shape));
}

void tfIdfVectorizer(RuleContext& node)
{
    const std::int64_t shortest = node.intAttribute("min_gram_length", {.min = 1});
    node.intAttribute("max_gram_length", {.min = shortest});
    node.intAttribute("max_skip_count", {.min = 0});
    const auto columns = *node.intsAttribute("ngram_indexes", {.min = 0});
    if (columns.empty())
        node.stop({Fault::Subject::Signature, "ngram_indexes must not be empty"});
    std::optional<Shape> shape = node.shape(0, 0, 2);
    if (!shape)
        return;
    // ONNX Runtime reads a scalar as one token.
    shape->resize(std::max<std::size_t>(shape->size(), 1));
    shape->back() = Dim(std::ranges::max(columns)) + 1;
    node.setShape(0, std::move(shape));
}

} // namespace

Family stringFamily()
{
    return {"Strings",
            Purpose::Data,
            "",
            {
                {"RegexFullMatch", keepShape},
                {"StringConcat", concat},
                {"StringNormalizer",
                 stringNormalizer,
                 {},
                 {{"case_change_action", {"NONE", "LOWER", "UPPER"}}},
                 "With stop words, the number of strings that are left depends on data."},
                {.name = "StringSplit",
                 .infer = split,
                 .note = "The greatest number of pieces depends on data."},
                {"TfIdfVectorizer", tfIdfVectorizer, {}, {{"mode", {"TF", "IDF", "TFIDF"}}}},
            }};
}

} // namespace fixpoint
