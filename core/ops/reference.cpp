#include "core/ops/reference.h"

#include "core/ops/onnx_schemas.h"
#include "core/ops/registry.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fixpoint {
namespace {

constexpr std::string_view introduction = R"(# Operators

<!-- Made by core/ops/reference.cpp. To renew it, run registry_test with FIXPOINT_UPDATE_DOCS=1. -->

Fixpoint checks and infers each operator below, in the opsets after its name. The newest opset that
it knows is {}. Any other operator gets a warning, and keeps its declared types.

Where sources disagree on a size, ONNX's operator tests win, then ONNX Runtime, then the text of the
specification. The notes say where that matters.

The kind rules say three things. Inputs count from 0.

- **Lifts:** these inputs are Static where they are constant, and Runtime otherwise.
- **Asks:** the node would like these inputs on the host, as a Shape or as a native scalar.
- **Host:** when the output is on the host. Without this rule it is on the device.
)";

std::string describe(const Lifting& lifting, const Signature& signature)
{
    std::vector<std::string_view> names;
    for (std::size_t input = 0; input < signature.inputs.size(); ++input) {
        if (lifting.covers(input))
            names.emplace_back(signature.inputs[input].name);
    }
    if (names.empty())
        return {};
    return fmt::format("Lifts `{}`{}.", fmt::join(names, "`, `"),
                       lifting.allOrNone ? ", if all are constant" : "");
}

std::string_view describe(Asking asking)
{
    switch (asking) {
    case Asking::Nothing:
        break;
    case Asking::Arithmetic:
        return "Asks for native or Shape beside a Shape, and for native beside a native.";
    case Asking::Comparison:
        return "Asks for native beside anything but a Shape.";
    case Asking::IndexIntoShape:
        return "Asks for native or Shape indices into a Shape.";
    case Asking::ShapeWithShape:
        return "Asks for Shapes beside a Shape.";
    case Asking::ShapeAfterFirst:
        return "Asks for Shapes after input 0.";
    case Asking::NativeAfterFirst:
        return "Asks for natives after input 0.";
    case Asking::AllNative:
        return "Asks for natives.";
    case Asking::NativeCondition:
        return "Asks for a native condition.";
    case Asking::NativeLoopControl:
        return "Asks for a native trip count and condition.";
    }
    return {};
}

std::string_view describe(Placement placement)
{
    switch (placement) {
    case Placement::Never:
        break;
    case Placement::Always:
        return "Host always.";
    case Placement::WithFirstInput:
        return "Host when input 0 is.";
    case Placement::Cast:
        return "Host for a native, or a Shape cast to an integer type.";
    case Placement::Reshape:
        return "Host when input 0 is, or the output is a scalar.";
    case Placement::Unsqueeze:
        return "Host for an integer scalar.";
    case Placement::AnyShape:
        return "Host when any input is a Shape.";
    case Placement::Elementwise:
        return "Host when all inputs are native, or one is a Shape and none a Tensor.";
    case Placement::Where:
        return "Host when all inputs are native, or inputs 1 and 2 are Shapes.";
    case Placement::Fill:
        return "Host for a scalar, or a constant input and an int64 fill.";
    case Placement::BothBranches:
        return "Host when it is in both branches.";
    }
    return {};
}

std::string describeKinds(const Operator& op)
{
    const std::string lifting = describe(op.kinds.lifting, *op.signature);
    std::vector<std::string_view> sentences{lifting, describe(op.kinds.asking),
                                            describe(op.kinds.placement)};
    std::erase(sentences, "");
    return fmt::to_string(fmt::join(sentences, " "));
}

struct Opsets {
    int first = 1;
    std::optional<int> last;
};

Opsets opsetsOf(const Family& family, const Processor& processor)
{
    const auto versions = versionsOf(family.domain, processor.name);
    if (versions.empty())
        return {};
    // A vendor's form serves until the standard has the operator.
    if (processor.signature)
        return {1, versions.front().since - 1};
    if (signatureOf(versions.back()).deprecated)
        return {versions.front().since, versions.back().since - 1};
    return {versions.front().since};
}

/// Operators of a family about which there is the same to say.
struct Row {
    std::string kinds;
    std::string_view note;
    std::vector<std::string> operators;
};

std::vector<Row> rowsOf(const Family& family)
{
    std::vector<Row> rows;
    for (const Processor& processor : family.processors) {
        const auto [first, last] = opsetsOf(family, processor);
        const int newest = last.value_or(std::max(first, newestOpset(family.domain)));
        const std::string kinds =
            describeKinds(*builtInOperators().find(family.domain, processor.name, newest));
        auto row = std::ranges::find_if(rows, [&](const Row& other) {
            return other.kinds == kinds && other.note == processor.note;
        });
        if (row == rows.end())
            row = rows.insert(row, {kinds, processor.note});
        row->operators.push_back(last ? fmt::format("`{}` {}–{}", processor.name, first, *last)
                                      : fmt::format("`{}` {}+", processor.name, first));
    }
    return rows;
}

} // namespace

std::string operatorReference()
{
    std::string text = fmt::format(introduction, newestOpset(""));
    for (const Family& family : builtInOperators().families()) {
        text += fmt::format("\n## {}\n\n", family.title);
        if (!family.domain.empty())
            text += fmt::format("In the domain `{}`.\n\n", family.domain);
        text += "| Operators | Kind rules | Note |\n|---|---|---|\n";
        for (const Row& row : rowsOf(family))
            text += fmt::format("| {} | {} | {} |\n", fmt::join(row.operators, ", "), row.kinds,
                                row.note);
    }
    return text;
}

} // namespace fixpoint
