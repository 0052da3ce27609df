#include "core/tensor/tensor_data.h"
#include "core/transform/simplify/patterns.h"

#include <ranges>

// The patterns that rest on knowing each size as a formula.

namespace fixpoint {
namespace {

/// The elements of an int64 scalar or vector, where all are known and some are formulas.
std::optional<Shape> sizesIn(const Type& type)
{
    if (type.dtype != DType::Int64 || !type.contents || type.rank() > 1)
        return std::nullopt;
    Shape sizes(std::from_range, *type.contents | std::views::transform(&Element::value));
    return std::ranges::all_of(sizes, &Dim::isKnown) && !std::ranges::all_of(sizes, &Dim::isNumber)
               ? std::optional(sizes)
               : std::nullopt;
}

/// Remembers the first value that holds each size, and makes later ones from those.
class SizeSharer {
public:
    bool operator()(Rewriter& rewriter, NodeId id)
    {
        const Node node = rewriter.node(id);
        const std::optional<Shape> sizes = sizesIn(rewriter.type(node.output(0)));
        if (!sizes || node.outputs.size() > 1 || hasBodies(node.attributes) ||
            !rewriter.isCurrent(id))
            return false;
        const ValueId own = node.output(0);
        const bool isScalar = rewriter.type(own).rank() == 0;
        Holders& holders = holders_[node.graph];
        const auto isEarlier = [&](ValueId value) {
            return value && value != own && rewriter.producer(value) &&
                   rewriter.contains(rewriter.producer(value)) &&
                   (rewriter.rank(rewriter.producer(value)) < rewriter.rank(id) ||
                    (gathered_.contains(value) &&
                     rewriter.rank(rewriter.producer(value)) == rewriter.rank(id) &&
                     !gathered_.contains(own)));
        };
        ValueId& same = holders.whole[keyOf(*sizes, isScalar)];
        if (isEarlier(same))
            return rewriter.bypass(id, same);
        same = own;
        const auto sourceOf = [&](Dim size) {
            const auto found = holders.vectors.find(size.formula());
            return found != holders.vectors.end() && isEarlier(found->second) ? found->second
                                                                              : ValueId{};
        };
        const bool isAtHand = std::ranges::all_of(
            *sizes, [&](Dim size) { return size.isNumber() || sourceOf(size); });
        if (isAtHand && isRoundabout(rewriter, id, sourceOf))
            return rebuild(rewriter, id, *sizes, isScalar, sourceOf, isEarlier);
        for (const Dim size : *sizes) {
            if (!isScalar && size.formula() && !sourceOf(size))
                holders.vectors[size.formula()] = own;
        }
        return false;
    }

private:
    using Key = std::pair<std::vector<std::pair<const Formula*, std::int64_t>>, bool>;

    struct Holders {
        std::map<Key, ValueId> whole;
        /// A vector that has the size among its elements.
        std::map<const Formula*, ValueId> vectors;
    };

    static Key keyOf(const Shape& sizes, bool isScalar)
    {
        Key key{{}, isScalar};
        for (const Dim size : sizes)
            key.first.emplace_back(size.formula(), size.number().value_or(0));
        return key;
    }

    /// A Shape of a whole tensor, a Concat, and a Gather from a first source are as cheap as can
    /// be.
    static bool isRoundabout(const Rewriter& graph, NodeId id, const auto& sourceOf)
    {
        const Node& node = graph.node(id);
        if (node.is("Concat") || node.is("Shape") || graph.isOutput(node.output(0)))
            return false;
        const std::optional<Shape> sizes = sizesIn(graph.type(node.output(0)));
        const bool picks = node.is("Gather") || node.is("Slice");
        return !picks || std::ranges::none_of(sizes.value(), [&](Dim size) {
            return size.formula() && sourceOf(size) == node.input(0);
        });
    }

    /// Nothing where the source lacks one of them.
    static std::optional<Tensor> placesIn(const Rewriter& graph, ValueId source, const Shape& sizes,
                                          bool isScalar)
    {
        const Shape all = sizesIn(graph.type(source)).value_or(Shape{});
        std::vector<std::int64_t> places;
        for (const Dim size : sizes) {
            if (places.emplace_back(std::ranges::find(all, size) - all.begin()) == std::ssize(all))
                return std::nullopt;
        }
        Tensor tensor = integerVector(places);
        tensor.dims.resize(isScalar ? 0 : 1);
        return tensor;
    }

    bool rebuild(Rewriter& rewriter, NodeId id, const Shape& sizes, bool isScalar,
                 const auto& sourceOf, const auto& isEarlier)
    {
        const GraphId graph = rewriter.node(id).graph;
        const ValueId first = sourceOf(*std::ranges::find_if(sizes, &Dim::formula));
        if (const std::optional<Tensor> places = placesIn(rewriter, first, sizes, isScalar)) {
            rewriter.replace(id, "Gather", {first, rewriter.addConstant(id, "axes", *places)});
            return true;
        }
        const auto isShort = [&](Dim size) {
            return size.isNumber() || placesIn(rewriter, sourceOf(size), {size}, false);
        };
        if (sizes.size() < 2 || !std::ranges::all_of(sizes, isShort))
            return false;
        std::vector<ValueId> parts;
        for (const Dim size : sizes) {
            if (size.isNumber()) {
                parts.push_back(rewriter.addConstant(
                    id, "size", integerVector(std::array{size.number().value_or(0)})));
                continue;
            }
            ValueId& single = holders_[graph].whole[keyOf({size}, false)];
            if (!isEarlier(single)) {
                const ValueId source = sourceOf(size);
                const ValueId place = rewriter.addConstant(
                    id, "axis", placesIn(rewriter, source, {size}, false).value());
                single = rewriter.add([&](Draft& draft) {
                    return draft.addOperation(graph, "Gather", {source, place});
                });
                gathered_.insert(single);
            }
            parts.push_back(single);
        }
        rewriter.replace(id, "Concat", std::move(parts), {Attribute::of("axis", std::int64_t{0})});
        return true;
    }

    std::map<GraphId, Holders> holders_;
    /// They share the rank of the node that they were made for, but come before it.
    std::unordered_set<ValueId> gathered_;
};

/// An axis that the input has already needs no size in the target.
bool foldExpandTarget(Rewriter& rewriter, NodeId id)
{
    const Node& node = rewriter.node(id);
    const std::optional<Shape>& input = rewriter.type(node.input(0)).shape;
    const std::optional<Shape>& output = rewriter.type(node.output(0)).shape;
    if (!input || !output || rewriter.constant(node.input(1)) || output->size() < input->size())
        return false;
    std::vector<std::int64_t> target;
    for (const Dim size : *output) {
        const std::size_t fromEnd = output->size() - target.size();
        const bool isKept =
            size.isKnown() && fromEnd <= input->size() && (*input)[input->size() - fromEnd] == size;
        if (!isKept && !size.isNumber())
            return false;
        target.push_back(size.number().value_or(1));
    }
    rewriter.setInput(id, 1, integerVector(target));
    return true;
}

} // namespace

std::vector<Pattern> sizePatterns()
{
    return {
        patternAt({"Expand"}, {"fold expand target", "gets a constant target", foldExpandTarget}),
        patternAt({}, {"share sizes", "takes its sizes from where they were first computed",
                       SizeSharer()})};
}

} // namespace fixpoint
