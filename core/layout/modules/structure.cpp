#include "core/infer/types/callee.h"
#include "core/layout/box_text.h"
#include "core/layout/modules/part.h"
#include "core/layout/node_roles.h"
#include "core/support/text.h"

#include <numeric>
#include <ranges>

namespace fixpoint {
namespace {

/// Of a box with its label and the gap below.
constexpr double plainHeight = metrics::titleHeight + metrics::labelHeight + 24;

struct Repetition {
    std::size_t first = 0;
    std::size_t length = 0;
    std::size_t period = 0;
};

/// Each stretch in which the signatures repeat at least once, the longest first.
std::vector<Repetition> repetitionsIn(std::span<const std::size_t> signatures)
{
    constexpr std::size_t longestPeriod = 400;
    std::vector<Repetition> found;
    for (std::size_t period = 1; period <= std::min(longestPeriod, signatures.size() / 2);
         ++period) {
        std::size_t start = 0;
        for (std::size_t position = 0; position + period <= signatures.size(); ++position) {
            if (position + period < signatures.size() &&
                signatures[position] == signatures[position + period])
                continue;
            if (position - start >= period)
                found.push_back({start, position - start + period, period});
            start = position + 1;
        }
    }
    std::ranges::stable_sort(found, std::greater(), &Repetition::length);
    return found;
}

} // namespace

Structure::Structure(const ModelIndex& index, std::span<const NodeId> nodes)
    : index_(index),
      nodes_(nodes),
      isSource_(nodes.size(), true),
      lastReaders_(nodes.size()),
      crossing_(nodes.size() + 2)
{
    const auto count = static_cast<std::uint32_t>(nodes.size());
    std::vector<std::uint32_t> positions(index.model().nodes.size(), count);
    for (std::uint32_t position = 0; position < count; ++position) {
        lastReaders_[position] = positions[nodes[position].index] = position;
        isSource_[position] = !index.ports().traits(nodes[position]).hasBodies;
        for (const ValueId input : index.ports().inputs(nodes[position])) {
            if (!input || index.initializerOf(input) || index.isStoredConstant(input))
                continue;
            const NodeId producer = index.definition(input).producer;
            const std::uint32_t source = producer ? positions[producer.index] : count;
            isSource_[position] = isSource_[position] && source < position && isSource_[source];
            if (source < position)
                lastReaders_[source] = position;
        }
    }
    for (std::uint32_t position = 0; position < count; ++position) {
        if (!isSource_[position]) {
            ++crossing_[position + 1];
            --crossing_[lastReaders_[position] + 1];
        }
        if (std::ranges::any_of(index.ports().outputs(nodes[position]), [&](ValueId value) {
                return value && index.definition(value).isOutput;
            }))
            lastReaders_[position] = count;
    }
    std::partial_sum(crossing_.begin(), crossing_.end(), crossing_.begin());
}

double Structure::heightOf(std::span<const Part> parts) const
{
    double height = 0;
    for (const Part& part : parts) {
        const NodeId node = part.sort ? part.head : nodes_[part.first];
        height += plainHeight +
                  metrics::rowHeight * static_cast<double>(node ? likelyRowCount(index_, node) : 1);
    }
    return height;
}

std::string Structure::contentsOf(const Part& part) const
{
    return fixpoint::contentsOf(index_.model(), nodes_.subspan(part.first, part.last - part.first));
}

Part Structure::moduleOf(Module::Sort sort, std::span<Part> parts)
{
    return {parts.front().first,
            parts.back().last,
            sort,
            {},
            Parts(std::from_range, parts | std::views::as_rvalue)};
}

std::uint32_t Structure::endOfCard(std::uint32_t head, std::uint32_t limit) const
{
    const auto isFixed = [&](ValueId input) {
        const NodeId producer = input ? index_.definition(input).producer : NodeId{};
        return input && (index_.initializerOf(input) ||
                         (producer &&
                          std::ranges::all_of(index_.ports().inputs(producer), [&](ValueId source) {
                              return !source || index_.initializerOf(source) ||
                                     index_.isStoredConstant(source);
                          })));
    };
    const bool isLayer = purposeOf(nodeAt(head)) == Purpose::Layer &&
                         std::ranges::any_of(nodeAt(head).inputs, isFixed);
    bool isActivated = !isLayer;
    std::uint32_t tail = head;
    for (std::uint32_t next = head + 1; next < limit; ++next) {
        const Node& node = nodeAt(next);
        if (isSource_[next])
            continue;
        if (!nodeAt(tail).output(0) || !std::ranges::contains(node.inputs, nodeAt(tail).output(0)))
            break;
        const Purpose purpose = purposeOf(node);
        const bool commutes =
            builtInOperators().ownTraitsOf(canonicalDomain(node.domain), node.opType).commutes;
        const bool adjusts = purpose == Purpose::Normalization ||
                             (commutes && std::ranges::any_of(node.inputs, isFixed));
        // An activation such as SiLU gates its own input.
        const bool isGated = purpose == Purpose::Activation && next + 1 < limit &&
                             lastReaders_[tail] == next + 1 && lastReaders_[next] == next + 1;
        const bool follows =
            requantizes(node) || (!isActivated && (adjusts || purpose == Purpose::Activation));
        if (!follows || (!isReadOnlyBefore(tail, next + 1) && !isGated))
            break;
        isActivated = isActivated || purpose == Purpose::Activation;
        tail = next += isGated ? 1 : 0;
    }
    return tail + 1;
}

Parts Structure::withCards(Parts parts) const
{
    Parts result;
    for (std::size_t next = 0, nodesEnd = 0; next < parts.size();) {
        for (nodesEnd = std::max(nodesEnd, next); nodesEnd < parts.size() && !parts[nodesEnd].sort;)
            ++nodesEnd;
        const std::uint32_t head = parts[next].first;
        if (parts[next].sort || isSource_[head]) {
            result.push_back(std::move(parts[next++]));
            continue;
        }
        const std::uint32_t end = endOfCard(head, parts[nodesEnd - 1].last);
        const bool takesWeights = !result.empty() && !result.back().sort && isSource_[head - 1] &&
                                  requantizes(nodeAt(head - 1));
        std::size_t start = result.size();
        while ((end > head + 1 || takesWeights) && start > 0 && !result[start - 1].sort &&
               isSource_[result[start - 1].first] && isReadOnlyBefore(result[start - 1].first, end))
            --start;
        for (; next < parts.size() && parts[next].first < end; ++next)
            result.push_back(std::move(parts[next]));
        if (result.size() - start < 2)
            continue;
        Part card = moduleOf(Module::Sort::Card, std::span(result).subspan(start));
        card.head = nodes_[head];
        for (std::uint32_t position = head; position < end; ++position) {
            std::string opType = nodeAt(position).opType;
            if (opType.ends_with("Normalization"))
                opType.resize(opType.size() - std::string_view("alization").size());
            if (position == head || (!isSource_[position] && !requantizes(nodeAt(position))))
                card.name += (position == head ? "" : " · ") + opType;
        }
        result.resize(start);
        result.push_back(std::move(card));
    }
    return result;
}

Parts Structure::withRepeats(Parts parts) const
{
    constexpr std::uint32_t fewestInBlock = 3;
    std::vector<std::size_t> signatures;
    for (const Part& part : parts) {
        std::size_t& signature = signatures.emplace_back();
        for (std::uint32_t position = part.first; position < part.last; ++position)
            signature = mixHash(signature, TextHash{}(nodeAt(position).opType));
    }
    std::map<std::size_t, Repetition> chosen;
    for (Repetition each : repetitionsIn(signatures)) {
        // A block starts where the fewest values cross.
        const auto offsets = std::views::iota(
            std::size_t{0}, std::min(each.period, each.length - 2 * each.period + 1));
        const std::size_t offset = std::ranges::min(
            offsets, {}, [&](std::size_t by) { return crossing_[parts[each.first + by].first]; });
        each = {each.first + offset, (each.length - offset) / each.period * each.period,
                each.period};
        const auto later = chosen.lower_bound(each.first + each.length);
        const bool overlaps =
            later != chosen.begin() &&
            std::prev(later)->first + std::prev(later)->second.length > each.first;
        if (!overlaps &&
            parts[each.first + each.period].first - parts[each.first].first >= fewestInBlock)
            chosen[each.first] = each;
    }
    Parts result;
    for (std::size_t next = 0; next < parts.size();) {
        const auto found = chosen.find(next);
        if (found == chosen.end()) {
            result.push_back(std::move(parts[next++]));
            continue;
        }
        const auto [first, length, period] = found->second;
        Parts blocks;
        for (; next < first + length; next += period) {
            if (period == 1) {
                blocks.push_back(std::move(parts[next]));
                continue;
            }
            Part& block = blocks.emplace_back(
                moduleOf(Module::Sort::Stage, std::span(parts).subspan(next, period)));
            block.name = fmt::format("Block {}: {}", blocks.size(), contentsOf(block));
            block.children = inOneColumn(std::move(block.children));
        }
        const std::string name =
            fmt::format("{} blocks of {}", blocks.size(), contentsOf(blocks[0]));
        result.emplace_back(moduleOf(Module::Sort::Repeats, blocks)).name = name;
    }
    return result;
}

Parts Structure::inStages(Parts parts) const
{
    constexpr std::size_t mostStages = 8;
    constexpr std::size_t usualParts = 7;
    if (heightOf(parts) <= tallestColumn)
        return parts;
    const std::size_t count = std::clamp<std::size_t>(parts.size() / usualParts, 2, mostStages);
    const std::size_t reach = parts.size() / count / 2;
    Parts stages;
    for (std::size_t stage = 1, start = 0; stage <= count; ++stage) {
        const std::size_t even = parts.size() * stage / count;
        const auto ends = std::views::iota(std::max(start + 1, even - reach),
                                           std::min(even + reach, parts.size()));
        const std::size_t end =
            stage == count ? parts.size() : std::ranges::min(ends, {}, [&](std::size_t cut) {
                return std::tuple(crossing_[parts[cut].first], isSource_[parts[cut].first - 1],
                                  std::max(cut, even) - std::min(cut, even));
            });
        const std::span<Part> own = std::span(parts).subspan(start, end - start);
        start = end;
        if (own.size() == 1) {
            stages.push_back(std::move(own[0]));
            continue;
        }
        Part& module = stages.emplace_back(moduleOf(Module::Sort::Stage, own));
        const auto isNamed = [](const Part& part) { return part.sort == Module::Sort::Named; };
        module.name = isNamed(module.children.front()) && isNamed(module.children.back())
                          ? fmt::format("{} to {}", elided(module.children.front().name, 16),
                                        elided(module.children.back().name, 16))
                          : fmt::format("Stage {}: {}", stage, contentsOf(module));
        module.children = inStages(std::move(module.children));
    }
    return stages;
}

Parts Structure::inOneColumn(Parts parts) const
{
    if (heightOf(parts) <= tallestColumn)
        return parts;
    return inStages(withRepeats(std::move(parts)));
}

} // namespace fixpoint
