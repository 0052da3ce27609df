#include "core/ops/families/container/container.h"
#include "core/ops/families/container/ml_table.h"
#include "core/ops/families/tensor/sizes.h"

#include <algorithm>

namespace fixpoint {
namespace {

void arrayFeatureExtractor(RuleContext& node)
{
    std::optional<Shape> shape = node.shape(0, 1);
    if (!shape)
        return;
    for (const Element& index : node.input(1).contents.value_or(Contents{}))
        node.require(atLeast(shape->back(), index.value + 1), node.axisName(0, shape->size() - 1),
                     fmt::format("what index {} needs", index.value));
    shape->back() = node.input(1).elementCount();
    if (shape->size() == 1)
        shape->insert(shape->begin(), 1);
    node.setShape(0, std::move(shape));
}

void castMap(RuleContext& node)
{
    const std::string& target = node.stringAttribute("cast_to");
    const DType dtype = target == "TO_STRING"  ? DType::String
                        : target == "TO_INT64" ? DType::Int64
                                               : DType::Float32;
    const Dim columns = node.stringAttribute("map_form") == "SPARSE"
                            ? Dim(node.intAttribute("max_map", {.min = 1}))
                            : node.dataDependent(0, 1);
    node.setOutput(0, dtype, Shape{1, columns});
}

/// Strings become integers, and integers strings.
void swapLabels(RuleContext& node)
{
    const DType from = node.input(0).dtype;
    const DType to = from == DType::String ? DType::Int64 : DType::String;
    node.setOutput(0, from == DType::Unknown ? from : to, node.shape(0));
}

void requireSameLength(RuleContext& node, const TypedList& a, const TypedList& b)
{
    if (a.length != b.length)
        node.report(
            {Fault::Subject::Signature, fmt::format("{} has {} entries, but {} has {}", a.attribute,
                                                    a.length, b.attribute, b.length)});
}

void requireKeyType(RuleContext& node, const TypedList& keys, DType given)
{
    if (given != DType::Unknown && given != keys.dtype)
        node.report({Fault::Subject::ElementType, fmt::format("the input has {}, but {} lists {}",
                                                              given, keys.attribute, keys.dtype)});
}

void categoryMapper(RuleContext& node)
{
    swapLabels(node);
    requireSameLength(node, typedList(node, {"cats_strings"}), typedList(node, {"cats_int64s"}));
}

void labelEncoder(RuleContext& node)
{
    if (node.opset() < 2) {
        swapLabels(node);
        return;
    }
    const TypedList values =
        typedList(node, {"values_tensor", "values_strings", "values_int64s", "values_floats"});
    node.setOutput(0, values.dtype, node.shape(0));
    const TypedList keys =
        typedList(node, {"keys_tensor", "keys_strings", "keys_int64s", "keys_floats"});
    requireKeyType(node, keys, node.input(0).dtype);
    requireSameLength(node, keys, values);
}

void dictVectorizer(RuleContext& node)
{
    const TypedList vocabulary = typedList(node, {"string_vocabulary", "int64_vocabulary"});
    node.setOutput(0, node.input(0).heldType().dtype, Shape{1, vocabulary.length});
    requireKeyType(node, vocabulary, node.input(0).dtype);
}

void featureVectorizer(RuleContext& node)
{
    const auto widths =
        node.intsAttribute("inputdimensions", {.min = 0}).value_or(std::vector<std::int64_t>{});
    if (widths.size() != node.inputCount())
        node.stop({Fault::Subject::Signature,
                   fmt::format("inputdimensions has {} entries, but must have {}", widths.size(),
                               node.inputCount())});
    node.setShape(
        0, Shape{featureTable(node).rows, std::ranges::fold_left(widths, Dim(0), std::plus())});
}

void imputer(RuleContext& node)
{
    node.setShape(0, node.shape(0, 1));
}

void normalizer(RuleContext& node)
{
    node.setShape(0, node.shape(0, 1, 2));
}

void oneHotEncoder(RuleContext& node)
{
    const TypedList categories = typedList(node, {"cats_int64s", "cats_strings"});
    std::optional<Shape> shape = node.shape(0);
    if (shape)
        shape->push_back(categories.length);
    node.setShape(0, std::move(shape));
}

void scaler(RuleContext& node)
{
    const std::optional<Shape>& shape = node.shape(0, 1);
    node.setShape(0, shape);
    const auto scales = static_cast<std::int64_t>(node.listLength("scale"));
    if (shape && shape->size() <= 2 && scales > 1)
        node.require(equal(shape->back(), scales), "the number of features", "the length of scale");
}

void zipMap(RuleContext& node)
{
    const TypedList labels = typedList(node, {"classlabels_strings", "classlabels_int64s"});
    const FeatureTable scores = featureTable(node);
    node.setOutput(
        0, Type::sequence(Type::map(labels.dtype, Type::tensor(DType::Float32)), scores.rows));
    node.shape(0, 1, 2);
    node.require(equal(scores.features, labels.length), "the number of scores in a row",
                 "the number of labels");
}

} // namespace

Family mlFeatureFamily()
{
    return {"Features for classical machine learning",
            Purpose::Data,
            "ai.onnx.ml",
            {
                {.name = "ArrayFeatureExtractor",
                 .infer = arrayFeatureExtractor,
                 .note = "A vector gives one row, as in ONNX Runtime."},
                {"Binarizer", keepShape},
                {"CastMap",
                 castMap,
                 {},
                 {{"cast_to", {"TO_FLOAT", "TO_STRING", "TO_INT64"}},
                  {"map_form", {"DENSE", "SPARSE"}}},
                 "Gives one row, as in ONNX Runtime; the specification speaks of a vector."},
                {"CategoryMapper", categoryMapper},
                {.name = "DictVectorizer",
                 .infer = dictVectorizer,
                 .note = "Gives one row, as in ONNX Runtime."},
                {"FeatureVectorizer", featureVectorizer},
                {"Imputer", imputer},
                {"LabelEncoder", labelEncoder},
                {"Normalizer", normalizer, {}, {{"norm", {"MAX", "L1", "L2"}}}},
                {"OneHotEncoder", oneHotEncoder},
                {"Scaler", scaler},
                {"ZipMap", zipMap},
            }};
}

} // namespace fixpoint
