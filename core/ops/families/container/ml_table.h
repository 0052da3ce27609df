#pragma once

#include "core/ops/rule_context.h"

namespace fixpoint {

/// An input of ai.onnx.ml: one row of features for each sample.
struct FeatureTable {
    Dim rows;
    Dim features;
};

/// A vector is a single row.
FeatureTable featureTable(RuleContext& node, std::size_t input = 0);

/// A list that a node gives in one of several attributes, each for another element type.
struct TypedList {
    std::string_view attribute;
    DType dtype = DType::Unknown;
    Dim length;
};

/// The first of the attributes that has entries; a fault where the node sets none of them.
TypedList typedList(RuleContext& node, std::initializer_list<std::string_view> attributes);

} // namespace fixpoint
