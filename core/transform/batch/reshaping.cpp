#include "core/transform/batch/reshaping.h"

#include "core/infer/types/rerun.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// The best comes first: an axis of the samples alone, and last the axis of the features.
std::vector<SampleAxis> placementsIn(const Shape& shape, Dim outside, std::int64_t unit)
{
    std::vector<SampleAxis> fitting;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const Dim before = blocksOutside(shape, {axis});
        const std::int64_t outer = before == outside ? 1 : (outside / before).number().value_or(0);
        if (outer > 0 && before * outer == outside && shape[axis] % (outer * unit) == 0)
            fitting.push_back({axis, outer});
    }
    std::ranges::stable_sort(fitting, {}, [&](SampleAxis each) {
        return std::tuple(shape[each.axis] != unit, each.axis + 1 == shape.size(), each.outer);
    });
    return fitting;
}

/// Whether the node as it stands takes the batch from one placement to the other.
bool followsBatch(const TypedGraph& types, SiteId site, SampleAxis from, SampleAxis to,
                  std::int64_t unit)
{
    const Node& node = types.nodeAt(site);
    const bool squeezesAnyAxis = node.is("Squeeze") && !node.input(1) && !node.attribute("axes");
    if (squeezesAnyAxis || !types.at(site).op->traits.reshapes)
        return false;
    const Dim count = Dim(Symbol{.name = "number of samples", .range = {1, maxNamedSize}});
    const auto grown = [&](ValueId value, SampleAxis placement) {
        Type type = types.type(value).withoutContents();
        Dim& dim = (*type.shape)[placement.axis];
        dim = dim / unit * count;
        return type;
    };
    const Type input = grown(node.input(0), from);
    std::vector<const Type*> inputs = inputTypesAt(types, site);
    inputs[0] = &input;
    const Outcome outcome = rerun(*types.at(site).op, node, inputs);
    const Type output = grown(node.output(0), to);
    return !outcome.fault && outcome.requirements.empty() && output.isComplete() &&
           outcome.outputs[0].shape == output.shape;
}

std::optional<std::vector<TargetEntry>> targetFor(const TypedGraph& types, const Node& node)
{
    using enum TargetEntry::Source;
    const Shape& input = *types.type(node.input(0)).shape;
    const std::optional<Contents> old =
        node.is("Reshape") && node.input(1) ? types.type(node.input(1)).contents : std::nullopt;
    std::vector<TargetEntry> target;
    for (const Dim dim : *types.type(node.output(0)).shape) {
        const auto same = std::ranges::find(input, dim);
        if (dim.isNumber())
            target.push_back({Number});
        else if (same != input.end())
            target.push_back({InputAxis, static_cast<std::size_t>(same - input.begin())});
        else if (old && (*old)[target.size()].value == dim)
            target.push_back({OldTarget});
        else
            target.push_back({Remainder});
    }
    if (std::ranges::count(target, Remainder, &TargetEntry::source) > 1)
        return std::nullopt;
    return target;
}

} // namespace

bool onlyReshapes(const TypedGraph& types, SiteId site)
{
    const Node& node = types.nodeAt(site);
    if (node.is("Split"))
        return node.outputs.size() == 1;
    if (!node.is("Gather"))
        return types.at(site).op->traits.reshapes;
    const Shape& data = *types.type(node.input(0)).shape;
    const Attribute* given = node.attribute("axis");
    const std::int64_t axis = given ? *given->get<std::int64_t>() : 0;
    const Dim rows = data[static_cast<std::size_t>(axis < 0 ? axis + std::ssize(data) : axis)];
    const Type& indices = types.type(node.input(1));
    if (indices.elementCount() != rows)
        return false;
    if (rows == 1)
        return true;
    const auto isInOrder = [next = std::int64_t{0}](const Element& index) mutable {
        return index.value == next++;
    };
    return indices.contents && std::ranges::all_of(*indices.contents, isInOrder);
}

std::optional<AsReshape> planReshaping(const TypedGraph& types, SiteId site, SampleAxis input,
                                       std::int64_t unit)
{
    const Node& node = types.nodeAt(site);
    const Dim outside = blocksOutside(*types.type(node.input(0)).shape, input);
    const auto fitting = placementsIn(*types.type(node.output(0)).shape, outside, unit);
    if (fitting.empty())
        return std::nullopt;
    const Shape& shape = *types.type(node.output(0)).shape;
    const bool hasOwnAxis = shape[fitting.front().axis] == unit;
    for (const SampleAxis output : fitting) {
        if ((!hasOwnAxis || shape[output.axis] == unit) &&
            followsBatch(types, site, input, output, unit))
            return AsReshape{types.nodeIdAt(site), input, output};
    }
    return targetFor(types, node).transform([&](const std::vector<TargetEntry>& target) {
        return AsReshape{types.nodeIdAt(site), input, fitting.front(), target};
    });
}

} // namespace fixpoint
