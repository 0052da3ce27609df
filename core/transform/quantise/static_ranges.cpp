#include "core/transform/quantise/static_ranges.h"

#include "core/support/parallel.h"

#include <ranges>

namespace fixpoint {
namespace {

/// Those that runtimes have in 8 bits, beside the ones that only move elements.
constexpr auto integerOperators =
    std::to_array<std::string_view>({"Add", "AveragePool", "Concat", "GlobalAveragePool",
                                     "LeakyRelu", "MaxPool", "Mul", "Resize", "Sigmoid", "Split"});

/// How the elements of a value lie between its least and its greatest.
class Histogram {
public:
    explicit Histogram(std::span<const Tensor> tensors)
    {
        const auto finiteOf = [](const Tensor& tensor) -> Floats {
            const Floats floats = floatsOf(tensor);
            return floats.isFinite().select(floats, 0);
        };
        for (const Tensor& tensor : tensors) {
            const Floats floats = finiteOf(tensor);
            low = std::min(low, floats.minCoeff());
            high = std::max(high, floats.maxCoeff());
        }
        const float width = std::max(high - low, std::numeric_limits<float>::min() * bins) / bins;
        centres_ = Floats::LinSpaced(bins, low + width / 2, high - width / 2);
        std::vector<std::int64_t> counts(bins);
        for (const Tensor& tensor : tensors) {
            for (const float element : finiteOf(tensor)) {
                // Every range has 0 exactly.
                if (element != 0)
                    ++counts[static_cast<std::size_t>(
                        std::min((element - low) / width, bins - 1.0F))];
            }
        }
        counts_ = Eigen::Map<Eigen::ArrayX<std::int64_t>>(counts.data(), bins).cast<float>();
    }

    /// The sum of the squared errors in a range of 255 steps.
    float errorWithin(float least, float greatest) const
    {
        // What is cut off is the strongest evidence that a layer has, and errs all one way.
        constexpr float weightOfClipping = 4;
        const Floats clipped = centres_ - centres_.max(least).min(greatest);
        return (counts_ * (weightOfClipping * clipped.square() +
                           std::pow((greatest - least) / 255, 2.0F) / 12))
            .sum();
    }

    float low = 0;
    float high = 0;

private:
    static constexpr int bins = 2048;

    Floats centres_;
    Floats counts_;
};

/// The share of a bound, up to all of it, that gives the least error.
float bestShare(const auto& errorAt)
{
    constexpr int steps = 40;
    const auto shares =
        std::views::iota(1, steps + 1) | std::views::reverse |
        std::views::transform([](int step) { return static_cast<float>(step) / steps; });
    return std::ranges::min(shares, {}, errorAt);
}

ActivationScale scaleFor(std::span<const Tensor> tensors, float headroom, const Recipe& recipe)
{
    const Histogram histogram(tensors);
    const bool searches = recipe.methods.contains(Method::Ranges);
    const auto stepOf = [](float width, float steps) {
        return width / steps >= std::numeric_limits<float>::min() ? width / steps : 1;
    };
    float low = histogram.low;
    float high = histogram.high;
    if (recipe.hasZeroPointsOfZero) {
        float bound = std::max(high, -low);
        if (searches)
            bound *= bestShare(
                [&](float share) { return histogram.errorWithin(-share * bound, share * bound); });
        return {stepOf(headroom * bound, 127)};
    }
    if (searches) {
        high *= bestShare([&](float share) { return histogram.errorWithin(low, share * high); });
        low *= bestShare([&](float share) { return histogram.errorWithin(share * low, high); });
    }
    const float scale = stepOf(headroom * (high - low), 255);
    return {scale, static_cast<std::uint8_t>(std::lround(-headroom * low / scale))};
}

} // namespace

IntegerChain::IntegerChain(const TypedGraph& types, std::span<const Layer> layers)
    : index_(types.index())
{
    std::unordered_set<NodeId> convolutions;
    for (const Layer& layer : layers) {
        for (const Reader& reader : layer.readers) {
            if (reader.role == LayerRole::Convolution)
                convolutions.insert(reader.node);
        }
    }
    for (const SiteId site : types.order()) {
        const NodeId id = types.nodeIdAt(site);
        const Node& node = types.nodeAt(site);
        if (convolutions.contains(id)) {
            add(afterActivation(node.output(0)), {id, true});
            continue;
        }
        const bool keepsElements = traitsOf(types.at(site).op).data == DataRole::Moved ||
                                   node.is("MaxPool") || node.is("Resize") || node.is("Split");
        const bool readsChain =
            keepsElements && !node.is("Concat")
                ? contains(node.input(0))
                : std::ranges::all_of(node.inputs, [&](ValueId input) { return contains(input); });
        const auto isIt = [&](std::string_view name) { return node.is(name); };
        if (!readsChain || !(keepsElements || std::ranges::any_of(integerOperators, isIt)))
            continue;
        for (const ValueId output : node.outputs) {
            if (!output ||
                types.type(types.slot(types.scopeOf(site), output)).dtype != DType::Float32)
                continue;
            if (keepsElements && !node.is("Concat"))
                add(output, {id, false, originOf(node.input(0))});
            else
                add(afterActivation(output), {id});
        }
    }
    const std::unordered_set<ValueId> used(std::from_range, usedBy(convolutions));
    std::erase_if(order_, [&](ValueId value) { return !used.contains(value); });
    std::erase_if(members_, [&](const auto& member) { return !used.contains(member.first); });
}

ValueId IntegerChain::afterActivation(ValueId value) const
{
    const std::span<const Use> uses = index_.uses(value);
    if (uses.size() != 1 || uses[0].input != 0 || index_.definition(value).isOutput)
        return value;
    const Node& reader = index_.model().nodes[uses[0].node];
    return (reader.is("Relu") || reader.is("Clip")) && reader.output(0) ? reader.output(0) : value;
}

void IntegerChain::add(ValueId value, Member member)
{
    if (!index_.definition(value).isOutput && members_.try_emplace(value, member).second)
        order_.push_back(value);
}

ValueId IntegerChain::resultOf(NodeId convolution) const
{
    const ValueId value = afterActivation(index_.model().nodes[convolution].output(0));
    return contains(value) ? value : ValueId{};
}

ValueId IntegerChain::originOf(ValueId value) const
{
    const auto found = members_.find(value);
    return found != members_.end() && found->second.origin ? found->second.origin : value;
}

std::vector<ValueId> IntegerChain::usedBy(const std::unordered_set<NodeId>& narrow) const
{
    std::unordered_set<NodeId> wanting = narrow;
    std::vector<ValueId> used;
    for (const ValueId value : order_ | std::views::reverse) {
        const Member& member = members_.at(value);
        const auto isWanting = [&](const Use& use) { return wanting.contains(use.node); };
        if (member.followsConvolution ? narrow.contains(member.node)
                                      : std::ranges::any_of(index_.uses(value), isWanting)) {
            wanting.insert(member.node);
            used.push_back(value);
        }
    }
    std::ranges::reverse(used);
    return used;
}

std::vector<ValueId> IntegerChain::origins() const
{
    return {std::from_range,
            order_ | std::views::transform([this](ValueId value) { return originOf(value); })};
}

ActivationScales scalesOf(std::span<const ValueId> values, const Calibration& calibration,
                          const Recipe& recipe)
{
    const std::vector<ValueId> distinct(std::from_range, std::set(std::from_range, values));
    std::set<std::size_t> both(std::from_range, calibration.sets().fitting);
    both.insert_range(calibration.sets().choosing);
    const std::vector<std::size_t> samples(std::from_range, both);
    std::vector<std::optional<ActivationScale>> found(distinct.size());
    forEachInParallel(distinct.size(), [&](std::size_t position) {
        if (const std::vector<Tensor> tensors = calibration.tensorsOf(distinct[position], samples);
            !tensors.empty())
            found[position] = scaleFor(
                tensors, calibration.isComputed(distinct[position]) ? staticHeadroom : 1, recipe);
    });
    ActivationScales scales;
    for (const auto& [value, scale] : std::views::zip(distinct, found)) {
        if (scale)
            scales[value] = *scale;
    }
    return scales;
}

} // namespace fixpoint
