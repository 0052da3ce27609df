#include "core/transform/sizes/baked_sizes.h"

#include "core/edit/declare.h"
#include "core/infer/types/rerun.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/sizes/axis_tracing.h"
#include "core/transform/sizes/size_builder.h"

#include <numeric>

namespace fixpoint {
namespace {

using Integers = std::vector<std::int64_t>;

/// One node, and the ways in which it can have the old number baked in. Each of the public
/// functions mends one, and returns false where it does not apply.
class BakedSize {
public:
    BakedSize(Rewriter& rewriter, NodeId id, DynamicAxis& dynamic, const TypedGraph& original)
        : rewriter_(rewriter),
          id_(id),
          node_(rewriter.node(id)),
          dynamic_(dynamic),
          original_(original),
          name_(dynamic.size.name),
          input_(rewriter.type(node_.input(0))),
          output_(rewriter.type(node_.output(0))),
          axis_(axisWith(input_, name_))
    {
    }

    bool inReshapeTarget()
    {
        const std::optional<Contents>& entries = rewriter_.type(node_.input(1)).contents;
        const auto follows = [&](const Element& entry) { return mentions(entry.value, name_); };
        if (!axis_ || !node_.is("Reshape") || !entries || std::ranges::any_of(*entries, follows))
            return false;
        const std::optional<std::size_t> axis = guessAxis();
        if (!axis || (axisWith(output_, name_) == axis && !isRestricted()))
            return false;
        const std::optional<Integers> target = openTarget(*axis);
        if (!target)
            return scaleEntry(1, *axis);
        rewriter_.setInput(id_, 1, integerVector(*target));
        return true;
    }

    /// For nodes that only reshaped while the size was its old number.
    bool inImpliedReshape()
    {
        if (!axis_ || !impliesReshape())
            return false;
        const std::optional<std::size_t> axis = guessAxis();
        const std::optional<Integers> target = axis ? openTarget(*axis) : std::nullopt;
        if (!target || (axisWith(output_, name_) == axis && !isRestricted()))
            return false;
        rewriter_.replace(id_, [&](Draft& draft) {
            const ValueId shape =
                draft.addConstant(node_.graph, name_ + "_shape", integerVector(*target));
            draft.addOperation(node_.graph, "Reshape", {node_.input(0), shape}, {},
                               node_.output(0));
        });
        return true;
    }

    bool inSliceEnd()
    {
        if (!axis_ || !node_.is("Slice"))
            return false;
        const std::optional<Integers> starts = parameter(1, "starts");
        std::optional<Integers> ends = parameter(2, "ends");
        if (!starts || !ends || starts->size() != ends->size())
            return false;
        Integers inOrder(starts->size());
        std::ranges::iota(inOrder, 0);
        const auto axes =
            node_.input(3) || node_.attribute("axes") ? parameter(3, "axes") : inOrder;
        const auto steps = node_.input(4) ? parameter(4, "steps") : Integers(starts->size(), 1);
        if (!axes || !steps || axes->size() != starts->size() || steps->size() != starts->size())
            return false;
        const DType dtype = node_.input(2) ? rewriter_.type(node_.input(2)).dtype : DType::Int64;
        const Integers oldEnds = *ends;
        for (std::size_t entry = 0; entry < axes->size(); ++entry) {
            if ((*steps)[entry] > 0 && reachedTheEnd((*axes)[entry], oldEnds[entry]))
                (*ends)[entry] = dtype == DType::Int32 ? INT32_MAX : INT64_MAX;
        }
        if (*ends == oldEnds)
            return false;
        if (node_.input(2)) {
            rewriter_.setInput(id_, 2, tensorOfIntegers(dtype, {std::ssize(*ends)}, *ends));
        } else {
            std::vector<Attribute> attributes = node_.attributes;
            *std::ranges::find(attributes, "ends", &Attribute::name) = Attribute::of("ends", *ends);
            rewriter_.setAttributes(id_, std::move(attributes));
        }
        return true;
    }

    bool inTargetSizes()
    {
        if (axis_ && node_.is("Resize") && !axisWith(output_, name_) && node_.input(3) &&
            !node_.attribute("axes"))
            return scaleEntry(3, *axis_);
        if (!axis_ || !node_.is("Expand") || !isRestricted())
            return false;
        const auto length = rewriter_.type(node_.input(1)).elementCount().number();
        const std::int64_t entry =
            length.value_or(0) + static_cast<std::int64_t>(*axis_) - std::ssize(*input_.shape);
        return entry >= 0 && scaleEntry(1, static_cast<std::size_t>(entry));
    }

    /// Repeats the inputs that do not grow with the size yet, such as a class token or an initial
    /// state. It tries their axes, and the node's rule says which are right.
    bool inFixedInputs()
    {
        if (!isRestricted() || node_.is("Expand"))
            return false;
        for (const Repeats& repeats : repeatsToTry()) {
            if (!cures(repeats))
                continue;
            for (const auto& [input, axis] : repeats) {
                const ValueId value = node_.inputs[input];
                setInput(input, [&](SizeBuilder build) {
                    return build.repeated(value, *rewriter_.type(value).rank(), axis);
                });
            }
            return true;
        }
        return false;
    }

private:
    /// For some inputs, the axis to repeat.
    using Repeats = std::map<std::size_t, std::size_t>;

    bool isRestricted() const { return dynamic_.isRestrictedBy(*rewriter_.outcome(id_)); }
    bool isDynamicAxis(std::int64_t axis) const
    {
        return std::cmp_equal(axis < 0 ? axis + std::ssize(*input_.shape) : axis, *axis_);
    }

    /// Whether a Slice's end is the old length of an axis that now follows the size, or beyond it.
    bool reachedTheEnd(std::int64_t axis, std::int64_t end) const
    {
        const auto index =
            static_cast<std::size_t>(axis < 0 ? axis + std::ssize(*input_.shape) : axis);
        if (index >= input_.shape->size() || !mentions((*input_.shape)[index], name_))
            return false;
        const auto length = atNumber((*input_.shape)[index], name_, dynamic_.fixed).number();
        return length && end >= *length && end < INT32_MAX;
    }

    std::int64_t intAttribute(std::string_view name) const
    {
        const Attribute* attribute = node_.attribute(name);
        return attribute && attribute->get<std::int64_t>() ? *attribute->get<std::int64_t>() : 0;
    }

    /// An input or, in older opsets, an attribute.
    std::optional<Integers> parameter(std::size_t input, std::string_view name) const
    {
        const Attribute* attribute = node_.attribute(name);
        if (attribute && attribute->get<Integers>())
            return *attribute->get<Integers>();
        return rewriter_.integers(node_.input(input));
    }

    bool impliesReshape() const
    {
        const auto isMerged = [&](const Type& type) {
            const auto axis = axisWith(type, name_);
            return axis && (*type.shape)[*axis] != Dim(dynamic_.size);
        };
        if (node_.is("Squeeze"))
            return isRestricted() || !axisWith(output_, name_);
        if (node_.is("Flatten"))
            return isMerged(output_);
        if (node_.is("Unsqueeze"))
            return isMerged(input_);
        if (!node_.is("Gather") || !isDynamicAxis(intAttribute("axis")) || isMerged(input_))
            return false;
        Integers all(static_cast<std::size_t>(
            std::min<std::int64_t>(dynamic_.fixed, maxIntegerContents + 1)));
        std::ranges::iota(all, 0);
        return rewriter_.integers(node_.input(1)) == all;
    }

    std::optional<std::size_t> guessAxis()
    {
        const std::optional<Shape> fixed = commonType(original_, node_.output(0)).shape;
        if (!fixed)
            return std::nullopt;
        const auto guess =
            axisAfterReshape(rewriter_, node_.input(0), *fixed, dynamic_.size, dynamic_.fixed);
        // Whatever comes of it, the node is settled, and is warned of once.
        dynamic_.mended.insert(id_);
        if (!guess) {
            rewriter_.warn(
                id_, fmt::format("its output has no axis that {} fits into", inQuotes(name_)));
            return std::nullopt;
        }
        if (!guess->isSure)
            rewriter_.warn(id_, fmt::format("{} was put into axis {}, but a neighbour fits too",
                                            inQuotes(name_), guess->axis));
        return guess->axis;
    }

    /// The old shape of the output, with -1 at one axis.
    std::optional<Integers> openTarget(std::size_t axis) const
    {
        std::optional<Integers> target =
            commonType(original_, node_.output(0)).shape.and_then(numbersOf);
        if (!target || std::ranges::contains(*target, 0))
            return std::nullopt;
        (*target)[axis] = -1;
        return target;
    }

    void setInput(std::size_t input, const std::function<ValueId(SizeBuilder)>& build)
    {
        rewriter_.setInput(id_, input, rewriter_.add([&](Draft& draft) {
            return build({draft, dynamic_, node_.graph});
        }));
    }

    bool scaleEntry(std::size_t input, std::size_t entry)
    {
        const std::optional<Contents>& entries = rewriter_.type(node_.input(input)).contents;
        if (!entries || entry >= entries->size() || (*entries)[entry].value.range().low < 0)
            return false;
        setInput(input, [&](SizeBuilder build) {
            return build.scaled(node_.inputs[input], entries->size(), entry);
        });
        return true;
    }

    /// Whether all slices of a value along an axis are known to be the same.
    bool isUniform(ValueId value, std::size_t axis) const
    {
        const NodeId source = rewriter_.producer(value);
        if (dynamic_.fixed == 1 || !source)
            return dynamic_.fixed == 1;
        if (rewriter_.node(source).is("ConstantOfShape"))
            return true;
        if (!rewriter_.node(source).is("Expand"))
            return false;
        const std::size_t fromEnd = *rewriter_.type(value).rank() - axis;
        const std::optional<Shape>& narrow = rewriter_.type(rewriter_.node(source).input(0)).shape;
        return narrow && (fromEnd > narrow->size() || (*narrow)[narrow->size() - fromEnd] == 1);
    }

    /// First one axis in all inputs that have it, then mixtures, the smallest first.
    std::vector<Repeats> repeatsToTry() const
    {
        constexpr std::size_t mostMixtures = 512;
        std::vector<Repeats> alike(4);
        std::vector<Repeats> mixtures(1);
        for (std::size_t input = 0; input < node_.inputs.size(); ++input) {
            const Type& type = rewriter_.type(node_.inputs[input]);
            const std::size_t earlier = mixtures.size();
            for (std::size_t axis = 0; axis < std::min(type.rank().value_or(0), alike.size());
                 ++axis) {
                if (axisWith(type, name_) || (*type.shape)[axis] != dynamic_.fixed ||
                    !isUniform(node_.inputs[input], axis))
                    continue;
                alike[axis][input] = axis;
                for (std::size_t base = 0; base < earlier && mixtures.size() < mostMixtures; ++base)
                    mixtures.emplace_back(Repeats(mixtures[base]))[input] = axis;
            }
        }
        std::ranges::stable_sort(mixtures, {}, &Repeats::size);
        alike.append_range(mixtures);
        std::erase(alike, Repeats{});
        return alike;
    }

    bool cures(const Repeats& repeats) const
    {
        std::vector<const Type*> inputs = rewriter_.inputTypes(id_);
        std::map<std::size_t, Type> grown;
        for (const auto& [input, axis] : repeats) {
            Type& type = grown[input] = inputs[input]->withoutContents();
            (*type.shape)[axis] = Dim(dynamic_.size);
            inputs[input] = &type;
        }
        return !dynamic_.isRestrictedBy(rerun(*rewriter_.op(id_), node_, inputs));
    }

    Rewriter& rewriter_;
    NodeId id_;
    Node node_;
    DynamicAxis& dynamic_;
    const TypedGraph& original_;
    const std::string& name_;
    const Type& input_;
    const Type& output_;
    /// Of input 0.
    std::optional<std::size_t> axis_;
};

} // namespace

std::vector<Pattern> bakedSizePatterns(DynamicAxis& dynamic, const TypedGraph& original)
{
    const auto at = [&](bool (BakedSize::*mend)()) {
        return [&dynamic, &original, mend](Rewriter& rewriter, NodeId id) {
            const bool isOpen = original.index().contains(id) && !dynamic.mended.contains(id);
            if (!isOpen || !rewriter.isCurrent(id) || !rewriter.outcome(id) ||
                hasBodies(rewriter.node(id).attributes))
                return false;
            BakedSize node(rewriter, id, dynamic, original);
            if (!(node.*mend)())
                return false;
            dynamic.mended.insert(id);
            return true;
        };
    };
    return {
        {"open reshape target", "gets a target that follows the size",
         at(&BakedSize::inReshapeTarget)},
        {"reshape instead", "only reshaped, and becomes a Reshape",
         at(&BakedSize::inImpliedReshape)},
        {"open slice end", "now runs to the end of the axis", at(&BakedSize::inSliceEnd)},
        {"scale target size", "gets a target that follows the size", at(&BakedSize::inTargetSizes)},
        {"repeat inputs", "gets its fixed inputs once for every slice",
         at(&BakedSize::inFixedInputs)}};
}

} // namespace fixpoint
