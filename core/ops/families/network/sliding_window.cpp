#include "core/ops/families/network/sliding_window.h"

#include "core/support/text.h"

namespace fixpoint {
namespace {

std::string_view autoPadOf(const RuleContext& node)
{
    const Attribute* attribute = node.attribute("auto_pad");
    const auto* mode = attribute ? attribute->get<std::string>() : nullptr;
    return mode ? std::string_view(*mode) : "NOTSET";
}

} // namespace

Shape Images::shape(Channels order) const
{
    Shape result{batch};
    result.append_range(spatial);
    result.insert(order == Channels::First ? result.begin() + 1 : result.end(), channels);
    return result;
}

Images imagesOf(RuleContext& node, std::size_t input, std::size_t spatialRank, Channels order)
{
    const Shape dims = node.dims(input, spatialRank + 2);
    if (order == Channels::Last)
        return {dims[0], dims.back(), Shape(dims.begin() + 1, dims.end() - 1)};
    return {dims[0], dims[1], Shape(dims.begin() + 2, dims.end())};
}

std::optional<Shape> spatialAttribute(RuleContext& node, std::string_view name,
                                      std::size_t spatialRank, std::int64_t least,
                                      std::size_t perAxis)
{
    const auto values = node.intsAttribute(name, {.min = least, .max = maxNamedSize});
    if (!values || values->empty())
        return std::nullopt;
    if (values->size() != spatialRank * perAxis)
        node.fail("{} has {}, but must have {}: {} for each spatial axis", name,
                  counted(values->size(), "value"), spatialRank * perAxis,
                  perAxis == 1 ? "one" : "two");
    return Shape(values->begin(), values->end());
}

std::vector<Window> windowsOf(RuleContext& node, const Shape& kernel)
{
    const std::size_t rank = kernel.size();
    const Shape strides = spatialAttribute(node, "strides", rank, 1).value_or(Shape(rank, 1));
    const Shape dilations = spatialAttribute(node, "dilations", rank, 1).value_or(Shape(rank, 1));
    Shape pads = spatialAttribute(node, "pads", rank, 0, 2).value_or(Shape(2 * rank, 0));
    if (padsAutomatically(node))
        pads.assign(2 * rank, 0);
    std::vector<Window> windows;
    windows.reserve(rank);
    for (std::size_t axis = 0; axis < rank; ++axis)
        windows.push_back(
            {kernel[axis], strides[axis], dilations[axis], pads[axis], pads[rank + axis]});
    return windows;
}

bool padsAutomatically(const RuleContext& node)
{
    return padsToSame(node) || autoPadOf(node) == "VALID";
}

bool padsToSame(const RuleContext& node)
{
    return autoPadOf(node).starts_with("SAME");
}

Choice autoPadChoice()
{
    return {"auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"}};
}

bool requireWindowFits(RuleContext& node, const Window& window, Dim size, std::string_view axisName)
{
    const Dim padding = window.padBefore + window.padAfter;
    return node.require(atLeast(size + padding, window.reach()),
                        fmt::format("{}{}", axisName, padding == 0 ? "" : " with its padding"),
                        window.dilation == 1 ? "the kernel's size" : "the dilated kernel's size");
}

std::string spatialAxisName(const RuleContext& node, std::size_t input, std::size_t axis,
                            Channels order)
{
    return node.axisName(input, axis + (order == Channels::First ? 2 : 1));
}

} // namespace fixpoint
