#include "core/ops/runtime_loading.h"

#include <algorithm>
#include <array>

namespace fixpoint {
namespace {

/// An operator, and the first opset in which onnx's inference has the checks.
struct CheckedSince {
    std::string_view name;
    int opset = 1;
};

/// onnx's inference checks all that their rules do.
constexpr auto whollyChecked = std::to_array<CheckedSince>(
    {{"Add", 7},        {"And", 7},         {"ArgMax", 11},    {"ArgMin", 11},
     {"Concat", 11},    {"Div", 7},         {"Equal", 7},      {"Expand", 8},
     {"Flatten", 11},   {"Greater", 7},     {"Less", 7},       {"LogSoftmax", 11},
     {"MatMul", 9},     {"Max", 8},         {"Mean", 8},       {"Min", 8},
     {"Mod", 10},       {"Mul", 7},         {"Or", 7},         {"Pow", 7},
     {"ReduceMax", 11}, {"ReduceMean", 11}, {"ReduceMin", 11}, {"ReduceProd", 11},
     {"ReduceSum", 11}, {"Softmax", 11},    {"Split", 11},     {"Squeeze", 11},
     {"Sub", 7},        {"Sum", 8},         {"Unsqueeze", 11}, {"Where", 9},
     {"Xor", 7}});

} // namespace

bool isFoundOnLoading(const Operator& op, const Fault& fault)
{
    const std::string& name = op.signature->name;
    if (!op.signature->domain.empty())
        return false;
    // The elements are counted only to work out a -1.
    if (name == "Reshape")
        return !fault.refuted || fault.refuted->relation == Condition::Relation::Divisible;
    // A last part of a negative size shows only in a run.
    if (name == "Split" && fault.refuted && fault.refuted->relation == Condition::Relation::AtLeast)
        return false;
    const auto* checked = std::ranges::find(whollyChecked, name, &CheckedSince::name);
    return checked != whollyChecked.end() && op.opset >= checked->opset;
}

bool isMisledByDeclaredShape(const Operator& op)
{
    // Equal shapes let it write over the input, whose signs the L2 norm has yet to read.
    return op.signature->domain == "ai.onnx.ml" && op.signature->name == "Normalizer";
}

} // namespace fixpoint
