#pragma once

#include "core/ops/rule_context.h"

// What the rules of several families do with sizes.

namespace fixpoint {

// These take named sizes to be at least 1 where that settles the answer, and record it.

Dim lesserOf(RuleContext& node, Dim a, Dim b);
Dim greaterOf(RuleContext& node, Dim a, Dim b);
/// 1 where a >= b, and 0 elsewhere.
Dim oneIfAtLeast(RuleContext& node, Dim a, Dim b);
/// 1 where a == b, and 0 elsewhere.
Dim oneIfEqual(RuleContext& node, Dim a, Dim b);

/// The rule of an operator whose output has the shape of input 0.
void keepShape(RuleContext& node);

/// Requires that two inputs have one shape, an axis aside, and gives what both say of it.
std::optional<Shape> unifyShapes(RuleContext& node, std::size_t first, std::size_t second,
                                 std::optional<std::size_t> freeAxis = std::nullopt);

/// The element of an input that must be a scalar, or a vector of one.
Element scalarIn(RuleContext& node, std::size_t input);

/// A list that early opsets give as an attribute, and later ones as an input. It is empty where
/// the node has neither, and there is nothing where its length is unknown.
std::optional<std::vector<Dim>> listParameter(RuleContext& node, std::string_view attribute,
                                              std::size_t input);

/// The entries of an input that are sizes or counts, and so must not be negative.
std::optional<Shape> sizesIn(RuleContext& node, std::size_t input);

/// A shape of the same rank, with nothing known of its dimensions.
std::optional<Shape> sameRank(const std::optional<Shape>& shape);

/// For each of `rank` axes, whether the list names it. ONNX Runtime lets an axis repeat.
std::vector<bool> markedAxes(RuleContext& node, std::span<const std::int64_t> axes,
                             std::size_t rank);

/// 0, 1, ... count - 1.
std::vector<std::int64_t> firstAxes(std::size_t count);

} // namespace fixpoint
