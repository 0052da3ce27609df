#pragma once

#include "core/ops/signature.h"
#include "core/ops/traits.h"

namespace fixpoint {

class RuleContext;

/// Checks a node and gives its output types. It keeps no state, and sees no names: nodes with
/// the same attributes and input types share one result.
using Rule = std::function<void(RuleContext& node)>;

/// The values that a string attribute may have.
struct Choice {
    std::string_view attribute;
    std::vector<std::string_view> options;
    /// From this opset on, it replaces an earlier entry for the attribute.
    int since = 1;
    /// Values of other opsets that ONNX Runtime runs too. They are accepted, but not offered.
    std::vector<std::string_view> tolerated;
};

/// All that is known about an operator, but for the signature that its schema gives.
struct Processor {
    std::string_view name;
    Rule infer;
    Traits traits;
    std::vector<Choice> choices;
    /// For the operator reference: where sources disagree, or what cannot be known.
    std::string_view note;
    /// Only for an operator, or opsets of one, that the ONNX standard does not define.
    std::function<Signature()> signature;
};

/// The processor, with a rule for its arithmetic.
inline Processor counting(WorkRule work, Processor processor)
{
    processor.traits.work = std::move(work);
    return processor;
}

/// What a node does, as far as its colour on the canvas tells.
enum class Purpose { Other, Layer, Activation, Normalization, Pooling, Math, Shape, Data, Control };

/// Operators that share rules, and a file.
struct Family {
    std::string_view title;
    Purpose purpose = Purpose::Other;
    std::string_view domain;
    std::vector<Processor> processors;
    /// For the kind rules, the purity and the roles that a processor does not state.
    Traits defaults;
};

} // namespace fixpoint
