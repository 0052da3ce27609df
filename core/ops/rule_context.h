#pragma once

#include "core/ir/type_text.h"
#include "core/ops/node_view.h"
#include "core/ops/outcome.h"
#include "core/ops/rule_host.h"
#include "core/ops/signature.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace fixpoint {

struct IntLimits {
    std::int64_t min = INT64_MIN;
    std::int64_t max = INT64_MAX;
};

/// Thrown to end a rule at a fault that it cannot work past. What it has set so far stays.
struct RuleStopped {};

/// What a rule reads from and reports to.
///
/// Before a rule runs, the node is checked against its signature: counts, attributes and element
/// types. Each output starts with the element type that the signature implies, and no shape.
/// Any input may be unknown in any part, and that is never a fault.
class RuleContext {
public:
    RuleContext(const Signature& signature, const NodeView& node, RuleHost& host, Outcome& outcome);

    std::string_view opType() const { return signature_.name; }
    /// The version of the operator's domain that the model imports.
    int opset() const { return node_.opset; }
    RuleHost& host() const { return host_; }

    // Inputs

    std::size_t inputCount() const { return node_.inputs.size(); }
    bool hasInput(std::size_t index) const { return node_.hasInput(index); }
    /// Wholly unknown for an input that is left out.
    const Type& input(std::size_t index) const { return node_.input(index); }
    /// For messages: "input 1 (shape)".
    std::string inputName(std::size_t index) const;
    /// For messages: "axis 2 of input 0 (X)".
    std::string axisName(std::size_t index, std::size_t axis) const;

    /// The dimensions of an input that must have this rank; unknown ones where its rank is.
    Shape dims(std::size_t index, std::size_t rank);
    template <std::size_t Rank>
    std::array<Dim, Rank> dims(std::size_t index)
    {
        std::array<Dim, Rank> result;
        std::ranges::copy_n(dims(index, Rank).begin(), Rank, result.begin());
        return result;
    }
    /// The shape of an input whose rank, where it is known, must lie within the limits.
    const std::optional<Shape>& shape(std::size_t index, std::size_t leastRank = 0,
                                      std::size_t greatestRank = maxRank);

    /// The elements of an integer vector, or of a scalar. They are unknown dims where only the
    /// length is known, and there is nothing where that is unknown too.
    std::optional<std::vector<Dim>> integers(std::size_t index);
    /// The same, where all are numbers.
    std::optional<std::vector<std::int64_t>> numbers(std::size_t index);
    /// The elements of an input of any number type, where all are numbers.
    std::optional<std::vector<double>> reals(std::size_t index) const;
    /// The only element of an input that must have just one.
    Element single(std::size_t index);

    // Attributes. An absent one has the signature's default; without any, reading it is a fault.

    /// Only what the node itself sets.
    const Attribute* attribute(std::string_view name) const;
    bool hasAttribute(std::string_view name) const { return attribute(name) != nullptr; }
    std::int64_t intAttribute(std::string_view name, IntLimits limits = {});
    std::int64_t intAttributeOr(std::string_view name, std::int64_t fallback,
                                IntLimits limits = {});
    /// False where it is absent and has no default.
    bool flag(std::string_view name) { return intAttributeOr(name, 0) != 0; }
    float floatAttribute(std::string_view name);
    const std::string& stringAttribute(std::string_view name);
    /// An int that names an element type; `fallback` where it is absent or 0.
    DType dtypeAttribute(std::string_view name, DType fallback = DType::Unknown);
    /// Nothing where it is absent. The limits hold for each entry.
    std::optional<std::vector<std::int64_t>> intsAttribute(std::string_view name,
                                                           IntLimits limits = {});
    /// The length of a list attribute of any type; 0 where it is absent.
    std::size_t listLength(std::string_view name) const;

    /// Counts a negative axis from the back, and checks that it is one of `rank` axes.
    std::size_t axis(std::int64_t axis, std::size_t rank, std::string_view what = "axis");
    /// The same for a list, in which no axis may repeat.
    std::vector<std::size_t> axes(std::span<const std::int64_t> axes, std::size_t rank);

    // Checks

    /// States what the node needs. The words name its two sides, as in "the input's channels", and
    /// the message adds their values; leave the second out for a plain number. A refuted condition
    /// is a fault and gives false, but the rule goes on, to give the best type it can.
    bool require(const Condition& condition, std::string_view left, std::string_view right = {});
    /// Requires two sizes to be equal, and gives the one that says more.
    Dim unify(Dim a, Dim b, std::string_view left, std::string_view right = {});
    /// Whether a condition holds, if need be by assuming that named sizes are at least 1.
    bool assume(const Condition& condition);

    /// States where a formula that went through float32 holds. False if that is nowhere.
    bool limitFormulas(const Condition& limit);

    /// Records a fault and goes on. Messages start in lower case and have no full stop.
    void report(Fault fault);
    template <class... Args>
    [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args)
    {
        stop({Fault::Subject::Size, fmt::format(format, std::forward<Args>(args)...)});
    }
    [[noreturn]] void stop(Fault fault);
    bool hasFailed() const { return outcome_.fault.has_value(); }

    // Outputs. Setting one that the node does not have does nothing.

    std::size_t outputCount() const { return node_.outputs.size(); }
    bool hasOutput(std::size_t index) const { return node_.hasOutput(index); }
    /// As it is set so far.
    const Type& output(std::size_t index) const;
    void setOutput(std::size_t index, Type type);
    void setOutput(std::size_t index, DType dtype, std::optional<Shape> shape);
    /// Keeps the element type.
    void setShape(std::size_t index, std::optional<Shape> shape);
    /// After the shape. Ignored unless that is small, all numbers, and fits the contents.
    void setContents(std::size_t index, Contents contents);

    /// A new symbol for a size that depends on data, named after the output and axis.
    Dim dataDependent(std::size_t output, std::size_t axis);
    /// The same for a size that follows from the input sizes, but by no formula.
    Dim withoutFormula(std::size_t output, std::size_t axis);
    /// Gives `real`. Use it where onnx 1.22's inference would give another number, `byOnnx`, so
    /// that an exported file does not fail onnx's check.
    Dim disputed(Dim real, Dim byOnnx);
    void recordRound(std::vector<Type> carried) { outcome_.rounds.push_back(std::move(carried)); }

private:
    Dim introduce(const Symbol& symbol);
    const Attribute* attributeOrDefault(std::string_view name) const;
    template <class T>
    const T& requiredAttribute(std::string_view name, AttributeType type);
    void checkLimits(std::string_view name, std::int64_t value, IntLimits limits);

    const Signature& signature_;
    NodeView node_;
    RuleHost& host_;
    Outcome& outcome_;
};

} // namespace fixpoint
