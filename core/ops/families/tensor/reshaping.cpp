#include "core/ops/families/tensor/contents.h"
#include "core/ops/families/tensor/sizes.h"
#include "core/ops/families/tensor/tensor.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

void shapeOf(RuleContext& node)
{
    node.setShape(0, Shape(1));
    const auto& shape = node.shape(0);
    if (!shape)
        return;
    const std::int64_t rank = std::ssize(*shape);
    const auto clamped = [&](std::int64_t axis) {
        return std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
    };
    const std::int64_t start = clamped(node.intAttributeOr("start", 0));
    const std::int64_t end = std::max(start, clamped(node.intAttributeOr("end", rank)));
    Contents sizes;
    std::transform(shape->begin() + start, shape->begin() + end, std::back_inserter(sizes),
                   Element::ofSize);
    node.setShape(0, Shape{end - start});
    node.setContents(0, std::move(sizes));
}

void sizeOf(RuleContext& node)
{
    node.setOutput(0, Type::scalar(DType::Int64, Element::ofSize(node.input(0).elementCount())));
}

/// Works out a Reshape's output from its target, in which 0 copies a size and -1 takes the rest.
class Reshaping {
public:
    Reshaping(RuleContext& node, Shape target)
        : node_(node), input_(node.shape(0)), target_(std::move(target)), output_(target_.size())
    {
    }

    Shape resolve()
    {
        checkTarget();
        for (std::size_t axis = 0; axis < target_.size(); ++axis)
            output_[axis] = sizeAt(axis);
        if (input_)
            balanceElementCounts();
        return output_;
    }

private:
    bool copies(std::size_t axis) const { return target_[axis] == 0 && !node_.flag("allowzero"); }

    Dim inputSize(std::size_t axis) const
    {
        return input_ && axis < input_->size() ? (*input_)[axis] : Dim::unknown();
    }

    void checkTarget() const
    {
        const auto refuse = [&](std::string_view reason) {
            node_.fail("the target shape {} {}", toString(target_), reason);
        };
        if (std::ranges::count(target_, Dim(-1)) > 1)
            refuse("has more than one -1");
        if (node_.flag("allowzero") && std::ranges::contains(target_, Dim(-1)) &&
            std::ranges::contains(target_, Dim(0)))
            refuse("has both 0 and -1, which allowzero forbids");
        for (std::size_t axis = 0; axis < target_.size(); ++axis) {
            if (target_[axis].range().high < -1)
                refuse(fmt::format("has the negative size {}", target_[axis]));
            if (copies(axis) && input_ && axis >= input_->size())
                refuse(fmt::format("copies axis {} with a 0, but the input has rank {}", axis,
                                   input_->size()));
        }
    }

    Dim sizeAt(std::size_t axis) const
    {
        const Dim wanted = target_[axis];
        if (copies(axis))
            return inputSize(axis);
        if (!wanted.isKnown() || wanted.range().high < 0)
            return Dim::unknown();
        const Dim least = node_.flag("allowzero") ? 0 : 1;
        if (wanted == inputSize(axis) || node_.assume(atLeast(wanted, least)))
            return wanted;
        if (std::ranges::any_of(symbolsOf(wanted), &Symbol::mayBeEmpty))
            return sizeThatMayBeZero(axis);
        if (refutes(atLeast(wanted, least), Sizes::NonEmpty) || fitsOnlyAsRest(axis))
            return Dim::unknown();
        node_.require(atLeast(wanted, least), fmt::format("entry {} of the target shape", axis));
        return wanted;
    }

    /// Whether a formula gives the wrong number of elements as a size, but may come out as -1.
    bool fitsOnlyAsRest(std::size_t axis) const
    {
        const Dim available = node_.input(0).elementCount();
        const Dim taken = product(target_);
        return available.isKnown() && taken.isKnown() && taken != 0 &&
               !std::ranges::contains(target_, Dim(-1)) &&
               !refutes(equal(target_[axis], -1), Sizes::NonEmpty) &&
               (refutes(equal(available, taken), Sizes::NonEmpty) ||
                refutes(normalized(equal(available, taken)), Sizes::NonEmpty));
    }

    /// For a cache or a count of matches 0 is ordinary, and then the entry copies a size instead.
    Dim sizeThatMayBeZero(std::size_t axis) const
    {
        const Dim wanted = target_[axis];
        if (!node_.assume(atLeast(wanted, 0)))
            return Dim::unknown();
        const bool nothingToCopy = input_ && axis >= input_->size();
        if (nothingToCopy || proves(divisible(inputSize(axis), wanted)) || failsAtZero(axis))
            return wanted;
        return wanted + inputSize(axis) * oneIfEqual(node_, wanted, 0);
    }

    /// Whether the input is empty where this entry is 0, and no other entry can make the output so.
    bool failsAtZero(std::size_t axis) const
    {
        return proves(divisible(node_.input(0).elementCount(), target_[axis])) &&
               std::ranges::all_of(std::views::iota(0UZ, target_.size()), [&](std::size_t other) {
                   return other == axis || node_.assume(atLeast(target_[other], 1));
               });
    }

    void balanceElementCounts()
    {
        // A copied size cancels even where it is unknown.
        Dim available = 1;
        Dim taken = 1;
        std::vector<std::size_t> open;
        for (std::size_t axis = 0; axis < std::max(input_->size(), output_.size()); ++axis) {
            if (axis < output_.size() && copies(axis) && !output_[axis].isKnown())
                continue;
            if (axis < input_->size())
                available = available * (*input_)[axis];
            if (axis < output_.size() && output_[axis].isKnown())
                taken = taken * output_[axis];
            else if (axis < output_.size())
                open.push_back(axis);
        }
        const std::string elements = "the number of elements of the input " + toString(*input_);
        if (open.empty()) {
            node_.require(equal(available, taken), elements,
                          "that of the target shape " + toString(target_));
            return;
        }
        if (taken == 0 && std::ranges::contains(target_, Dim(-1)))
            node_.fail("the target shape {} has a -1 beside an empty axis, so any size would fit",
                       toString(target_));
        const bool divides = node_.require(divisible(available, taken), elements,
                                           "the product of the other sizes in the target shape " +
                                               toString(target_));
        // Whatever a single unknown entry holds, only one size fits.
        if (divides && open.size() == 1 &&
            (target_[open[0]] == -1 || node_.assume(atLeast(taken, 1))))
            output_[open[0]] = available / taken;
    }

    RuleContext& node_;
    const std::optional<Shape>& input_;
    Shape target_;
    Shape output_;
};

void reshape(RuleContext& node)
{
    if (const auto target = listParameter(node, "shape", 1)) {
        node.setShape(0, sameRank(target));
        setReshaped(node, Reshaping(node, *target).resolve());
    }
}

void flatten(RuleContext& node)
{
    const std::int64_t axis = node.intAttribute("axis", {.min = node.opset() < 11 ? 0 : INT64_MIN});
    node.setShape(0, Shape{axis == 0 ? Dim(1) : Dim::unknown(), Dim::unknown()});
    const auto& shape = node.shape(0);
    if (!shape)
        return;
    const std::int64_t rank = std::ssize(*shape);
    if (axis < -rank || axis > rank)
        node.fail("axis is {}, but must be from {} to {} for rank {}", axis, -rank, rank, rank);
    const auto split = shape->begin() + (axis < 0 ? axis + rank : axis);
    setReshaped(node, {product({shape->begin(), split}), product({split, shape->end()})});
}

/// Without axes all ones go, so a size that may be 1 leaves even the rank unknown.
void squeezeAllOnes(RuleContext& node, Shape shape)
{
    std::erase(shape, Dim(1));
    if (std::ranges::all_of(shape, [](Dim dim) { return refutes(equal(dim, 1)); }))
        setReshaped(node, std::move(shape));
}

void squeeze(RuleContext& node)
{
    const auto entries = listParameter(node, "axes", 1);
    const auto& shape = node.shape(0);
    if (!entries || !shape)
        return;
    const auto axes = numbersOf(*entries);
    if (!axes) {
        node.shape(0, entries->size());
        node.setShape(0, Shape(shape->size() - entries->size()));
        return;
    }
    if (axes->empty()) {
        squeezeAllOnes(node, *shape);
        return;
    }
    const std::vector<bool> isDropped = markedAxes(node, *axes, shape->size());
    Shape kept;
    for (std::size_t axis = 0; axis < shape->size(); ++axis) {
        if (isDropped[axis])
            node.require(equal((*shape)[axis], 1),
                         fmt::format("the squeezed axis {} of {}", axis, toString(*shape)));
        else
            kept.push_back((*shape)[axis]);
    }
    setReshaped(node, std::move(kept));
}

void unsqueeze(RuleContext& node)
{
    // Here alone, ONNX Runtime takes a scalar for a list of one.
    const auto entries = node.hasInput(1) ? node.integers(1) : listParameter(node, "axes", 1);
    std::optional<Shape> shape = node.shape(0);
    if (!entries || !shape)
        return;
    const std::size_t rank = shape->size() + entries->size();
    node.setShape(0, Shape(rank));
    const auto axes = numbersOf(*entries);
    if (!axes)
        return;
    std::vector<std::size_t> added = node.axes(*axes, rank);
    std::ranges::sort(added);
    for (const std::size_t axis : added)
        shape->insert(shape->begin() + static_cast<std::ptrdiff_t>(axis), 1);
    setReshaped(node, std::move(*shape));
}

} // namespace

Family reshapingFamily()
{
    const Traits measures{.kinds = KindRules{.placement = Placement::Always},
                          .data = DataRole::Unread};
    return {"Shapes",
            Purpose::Shape,
            "",
            {
                {"Shape", shapeOf, withDefaults({.steps = steps::shape}, measures)},
                {"Size", sizeOf, measures},
                {.name = "Reshape",
                 .infer = reshape,
                 .traits = {.kinds = KindRules{Lifting::parametersFrom(1), Asking::ShapeAfterFirst,
                                               Placement::Reshape},
                            .isNoOp = keepsWholeType,
                            .data = DataRole::Moved,
                            .steps = steps::reshape,
                            .reshapes = true},
                 .note = "A 0 in the target copies a size, so a formula there is taken to be at "
                         "least 1, unless it follows a cache or depends on data."},
                {"Flatten",
                 flatten,
                 {.isNoOp = keepsWholeType,
                  .data = DataRole::Moved,
                  .steps = steps::negativeAxes,
                  .reshapes = true}},
                {.name = "Squeeze",
                 .infer = squeeze,
                 .traits = {.kinds = KindRules{.lifting = Lifting::parametersFrom(1),
                                               .placement = Placement::WithFirstInput},
                            .isNoOp = keepsWholeType,
                            .data = DataRole::Moved,
                            .steps = steps::negativeAxes,
                            .reshapes = true},
                 .note = "Without axes, the rank is unknown where a size may be 1. An empty list "
                         "counts as none, as in ONNX Runtime."},
                {"Unsqueeze",
                 unsqueeze,
                 {.kinds = KindRules{.lifting = Lifting::parametersFrom(1),
                                     .placement = Placement::Unsqueeze},
                  .data = DataRole::Moved,
                  .steps = steps::unsqueeze,
                  .reshapes = true}},
            }};
}

} // namespace fixpoint
