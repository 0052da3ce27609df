#include "core/ops/families/container/container.h"
#include "core/ops/families/container/ml_table.h"

#include <algorithm>

namespace fixpoint {
namespace {

Dim lengthOf(const RuleContext& node, std::string_view attribute)
{
    return static_cast<std::int64_t>(node.listLength(attribute));
}

void setClassification(RuleContext& node, const TypedList& labels, Dim scores)
{
    const Dim rows = featureTable(node).rows;
    node.setOutput(0, labels.dtype, Shape{rows});
    node.setShape(1, Shape{rows, scores});
}

/// The attribute holds `rows` rows of weights, each with one for every feature.
void requireWeightPerFeature(RuleContext& node, std::string_view attribute, Dim rows)
{
    if (rows.number() > 0 && node.listLength(attribute) > 0)
        node.require(equal(featureTable(node).features, lengthOf(node, attribute) / rows),
                     "the number of features", fmt::format("the length of a row of {}", attribute));
}

void linearClassifier(RuleContext& node)
{
    const TypedList labels = typedList(node, {"classlabels_strings", "classlabels_ints"});
    const Dim functions = lengthOf(node, "intercepts");
    // One decision function between two classes gives a score for each.
    const bool isBinary = functions == 1 && labels.length == 2;
    setClassification(node, labels, isBinary || functions == 0 ? labels.length : functions);
    requireWeightPerFeature(node, "coefficients", functions);
}

void linearRegressor(RuleContext& node)
{
    const Dim targets = node.intAttribute("targets", {.min = 1});
    node.setShape(0, Shape{featureTable(node).rows, targets});
    requireWeightPerFeature(node, "coefficients", targets);
}

void svmClassifier(RuleContext& node)
{
    const TypedList labels = typedList(node, {"classlabels_strings", "classlabels_ints"});
    const Dim classes = labels.length;
    const Dim vectors = std::ranges::fold_left(
        node.intsAttribute("vectors_per_class", {.min = 0}).value_or(std::vector<std::int64_t>{}),
        Dim(0), std::plus());
    const bool scoresPairs = vectors != 0 && node.listLength("prob_a") == 0;
    setClassification(node, labels, scoresPairs ? max(classes * (classes - 1) / 2, 2) : classes);
    requireWeightPerFeature(node, "support_vectors", vectors);
}

void svmRegressor(RuleContext& node)
{
    node.setShape(0, Shape{featureTable(node).rows, 1});
    const Dim vectors = node.intAttribute("n_supports", {.min = 0});
    if (vectors == 0)
        requireWeightPerFeature(node, "coefficients", 1);
    else
        requireWeightPerFeature(node, "support_vectors", vectors);
}

void requireTestedFeatures(RuleContext& node)
{
    const auto features = node.intsAttribute("nodes_featureids");
    const Attribute* modeAttribute = node.attribute("nodes_modes");
    const auto* modes = modeAttribute ? modeAttribute->get<std::vector<std::string>>() : nullptr;
    std::int64_t last = -1;
    for (std::size_t index = 0; features && index < features->size(); ++index) {
        if (!modes || (index < modes->size() && (*modes)[index] != "LEAF"))
            last = std::max(last, (*features)[index]);
    }
    node.require(atLeast(featureTable(node).features, Dim(last) + 1), "the number of features",
                 "the number that the trees test");
}

void treeClassifier(RuleContext& node)
{
    const TypedList labels = typedList(node, {"classlabels_strings", "classlabels_int64s"});
    setClassification(node, labels, labels.length);
    requireTestedFeatures(node);
}

void treeRegressor(RuleContext& node)
{
    const Dim targets =
        node.hasAttribute("n_targets") ? node.intAttribute("n_targets", {.min = 1}) : Dim();
    node.setShape(0, Shape{featureTable(node).rows, targets});
    requireTestedFeatures(node);
}

} // namespace

Family mlPredictorFamily()
{
    const Choice transform{"post_transform",
                           {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"}};
    const Choice kernel{"kernel_type", {"LINEAR", "POLY", "RBF", "SIGMOID"}};
    const Choice aggregate{"aggregate_function", {"SUM", "AVERAGE", "MIN", "MAX"}};
    return {"Classifiers and regressors",
            Purpose::Layer,
            "ai.onnx.ml",
            {
                {"LinearClassifier", linearClassifier, {}, {transform}},
                {"LinearRegressor", linearRegressor, {}, {transform}},
                {"SVMClassifier",
                 svmClassifier,
                 {},
                 {transform, kernel},
                 "With support vectors and no probabilities there is a score for each pair of "
                 "classes, and at least two, as in ONNX Runtime."},
                {"SVMRegressor", svmRegressor, {}, {transform, kernel}},
                {"TreeEnsemble", treeRegressor},
                {"TreeEnsembleClassifier", treeClassifier, {}, {transform}},
                {"TreeEnsembleRegressor", treeRegressor, {}, {transform, aggregate}},
            }};
}

} // namespace fixpoint
