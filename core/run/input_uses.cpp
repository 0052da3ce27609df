#include "core/run/input_uses.h"

#include "core/ir/port_roles.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace fixpoint {
namespace {

std::optional<double> firstNumberOf(const Type& type)
{
    if (!type.contents || type.contents->empty())
        return std::nullopt;
    const Element& first = type.contents->front();
    if (first.real)
        return first.real;
    return first.value.number().transform([](std::int64_t n) { return static_cast<double>(n); });
}

std::vector<double> thresholdsOf(const TypedGraph& types, ValueId input)
{
    constexpr std::size_t farthest = 16;
    // A larger one is a sentinel, and as a count of trips it would never end.
    constexpr double largest = 1 << 20;
    std::vector<double> thresholds;
    std::vector<ValueId> pending{input};
    for (std::size_t next = 0; next < pending.size() && next < farthest; ++next) {
        for (const Use& use : types.index().uses(pending[next])) {
            const Node& node = types.model().nodes[use.node];
            const ScopeId scope = types.firstScopeOf(node.graph);
            if (!scope || !node.output(0) || node.inputs.size() > 2)
                continue;
            const SiteId site = types.site(scope, use.node);
            if (traitsOf(types.at(site).op).data == DataRole::Unread)
                continue;
            if (types.type(types.output(site, 0)).dtype != DType::Bool) {
                pending.push_back(node.output(0));
                continue;
            }
            const SlotId other = types.input(site, 1 - use.input);
            const auto number = other ? firstNumberOf(types.type(other)) : std::nullopt;
            if (number && std::abs(*number) <= largest &&
                !std::ranges::contains(thresholds, *number))
                thresholds.push_back(*number);
        }
    }
    return thresholds;
}

std::optional<std::int64_t> indexLimitOf(const TypedGraph& types, ValueId input)
{
    std::optional<std::int64_t> limit;
    std::vector<SlotId> pending{types.slot(mainScope, input)};
    for (std::size_t next = 0; next < pending.size() && next < 256; ++next) {
        const ScopeId scope = types.scopeOf(pending[next]);
        for (const Use& use : types.index().uses(types.valueAt(pending[next]))) {
            const Node& node = types.model().nodes[use.node];
            if (node.graph != types.scope(scope).graph)
                continue;
            const SiteId site = types.site(scope, use.node);
            const Traits& traits = traitsOf(types.at(site).op);
            const auto lookup = std::ranges::find(traits.lookups, use.input, &Lookup::indices);
            const SlotId table =
                lookup == traits.lookups.end() ? SlotId{} : types.input(site, lookup->table);
            if (traits.data == DataRole::Moved && node.output(0))
                pending.push_back(types.output(site, 0));
            for (const ScopeId callee : types.scopesInside(site)) {
                const auto& formals = *types.model().graphs[types.scope(callee).graph].inputs;
                if (types.scope(callee).isCall)
                    pending.push_back(types.slot(callee, formals[use.input].value));
            }
            if (!table || types.type(table).rank().value_or(0) == 0)
                continue;
            const Shape& shape = *types.type(table).shape;
            const Operator* op = types.at(site).op;
            const Attribute* axis =
                op ? op->signature->attributeOrDefault(node.attributes, "axis") : nullptr;
            const std::int64_t along =
                axis && axis->get<std::int64_t>() ? *axis->get<std::int64_t>() : 0;
            if (const auto rows =
                    shape[static_cast<std::size_t>(along + std::ssize(shape)) % shape.size()]
                        .number())
                limit = std::min(limit.value_or(*rows), *rows);
        }
    }
    return limit;
}

/// The factor by which a node scales its first input: a number, or the length of a usual filter.
std::optional<double> gainOf(const TypedGraph& types, const Node& node)
{
    const std::optional<Tensor> weights =
        node.input(1) ? storedTensor(types.index(), node.input(1)) : std::nullopt;
    const bool isScaling = node.is("Mul") || node.is("Div");
    if (!weights || !(isScaling || node.is("Conv")) || elementCount(*weights) == 0)
        return std::nullopt;
    const std::vector<double> reals = realsOf(*weights).value_or(std::vector{1.0});
    if (isScaling)
        return node.is("Mul") ? std::abs(reals[0]) : 1 / std::abs(reals[0]);
    std::vector<double> lengths;
    for (const auto filter :
         reals | std::views::chunk(std::max(std::ssize(reals) / weights->dims.at(0), 1L)))
        lengths.push_back(
            std::sqrt(std::inner_product(filter.begin(), filter.end(), filter.begin(), 0.0)));
    std::ranges::sort(lengths);
    return lengths[lengths.size() / 2];
}

bool takesRawPixels(const TypedGraph& types, ValueId input)
{
    constexpr int farthest = 8;
    constexpr double steepGain = 1.0 / 16;
    const Shape shape = types.type(input).shape.value_or(Shape{});
    if (shape.size() != 4 || shape[channelAxisOf(shape).value()] != 3)
        return false;
    ValueId value = input;
    for (int step = 0; step < farthest && value; ++step) {
        const auto readsElements = [&](const Use& use) {
            return types.model().nodes[use.node].graph == Model::mainGraph &&
                   traitsOf(types.at(types.site(mainScope, use.node)).op).data != DataRole::Unread;
        };
        const auto uses = types.index().uses(value);
        const auto use = std::ranges::find_if(uses, readsElements);
        if (use == uses.end())
            return false;
        const Node& node = types.model().nodes[use->node];
        if (const std::optional<double> gain = gainOf(types, node))
            return *gain > 0 && *gain < steepGain;
        const Traits& traits = traitsOf(types.at(types.site(mainScope, use->node)).op);
        const bool passesOn = traits.data == DataRole::Moved || traits.axis == AxisRole::Joined ||
                              node.is("Cast") || node.is("Sub");
        value = passesOn ? node.output(0) : ValueId{};
    }
    return false;
}

} // namespace

void InputUse::merge(const InputUse& other)
{
    takesRawPixels = takesRawPixels || other.takesRawPixels;
    if (other.indexLimit)
        indexLimit = std::min(indexLimit.value_or(INT64_MAX), *other.indexLimit);
    for (const double threshold : other.thresholds) {
        if (!std::ranges::contains(thresholds, threshold))
            thresholds.push_back(threshold);
    }
}

InputUses inputUsesOf(const TypedGraph& types)
{
    InputUses uses;
    for (const Declaration& input : *types.model().main().inputs) {
        if (types.index().initializerOf(input.value))
            continue;
        InputUse& use = uses[types.model().values[input.value].name];
        use.thresholds = thresholdsOf(types, input.value);
        if (isFloat(input.type.dtype))
            use.takesRawPixels = takesRawPixels(types, input.value);
        else
            use.indexLimit = indexLimitOf(types, input.value);
    }
    return uses;
}

} // namespace fixpoint
