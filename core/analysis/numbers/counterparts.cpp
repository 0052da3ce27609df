#include "core/analysis/numbers/counterparts.h"

#include "core/analysis/numbers/likeness.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <cmath>
#include <ranges>

namespace fixpoint {
namespace {

/// How many counterparts are looked at to each side of the likeliest.
constexpr std::ptrdiff_t reach = 200;

double finiteSumOf(std::span<const double> sample)
{
    double sum = 0;
    for (const double number : sample)
        sum += std::isfinite(number) ? number : 0;
    return sum;
}

double sumOfSample(const Counterpart* counterpart)
{
    return finiteSumOf(counterpart->sample);
}

Counterparts::Group withinReach(const Counterparts::Group& all,
                                Counterparts::Group::const_iterator likeliest)
{
    const auto centre = std::clamp(likeliest, all.begin() + reach, all.end() - reach);
    return {centre - reach, centre + reach};
}

} // namespace

Counterparts::Counterparts(const KeptRun& run) : run_(&run)
{
    for (const ValueId value : run.types.index().graph(Model::mainGraph).values) {
        if (!run.types.index().contains(value) || run.types.type(value).isContainer())
            continue;
        if (const std::optional<Tensor> tensor = run.tensorOf(value))
            add(run.types.model().values[value].name, *tensor, value);
    }
}

Counterparts::Counterparts(const NamedTensors& arrays)
{
    std::unordered_map<double, std::vector<Counterpart*>> bySum;
    for (const auto& [name, tensor] : arrays) {
        if (!isComparable(tensor))
            continue;
        std::vector<Counterpart*>& alike = bySum[finiteSumOf(sampleOf(tensor))];
        auto equal = std::ranges::find_if(
            alike, [&](const Counterpart* earlier) { return sameTensor(earlier->tensor, tensor); });
        if (equal == alike.end()) {
            add(name, tensor, {});
            equal = alike.insert(equal, &all_.back());
        } else {
            (*equal)->aliases.push_back(name);
        }
        byName_[name] = *equal;
    }
    for (Group& group : bySize_ | std::views::values) {
        if (std::ssize(group) > 2 * reach)
            std::ranges::stable_sort(group, {}, sumOfSample);
    }
}

void Counterparts::add(std::string name, const Tensor& tensor, ValueId value)
{
    if (!isComparable(tensor))
        return;
    const Tensor raw = tensor.encoding == Tensor::Encoding::Raw
                           ? tensor
                           : tensorOfRaw(tensor.dtype, tensor.dims, orRefuse(rawData(tensor)));
    const Counterpart& added =
        all_.emplace_back(std::move(name), raw, value, sampleOf(raw), all_.size());
    bySize_[elementCount(tensor).value_or(0)].push_back(&added);
    byValue_[value] = &added;
}

Counterparts::Group Counterparts::ofSize(std::uint64_t count, const Group& around) const
{
    const auto found = bySize_.find(count);
    if (found == bySize_.end())
        return {};
    const Group& all = found->second;
    if (std::ssize(all) <= 2 * reach)
        return all;
    const std::size_t latest =
        around.empty() ? 0 : std::ranges::max(around, {}, &Counterpart::position)->position;
    Group near =
        withinReach(all, std::ranges::lower_bound(all, latest, {}, &Counterpart::position));
    const std::size_t first = near.front()->position;
    std::ranges::copy_if(around, std::back_inserter(near), [&](const Counterpart* each) {
        return each->position < first && elementCount(each->tensor) == count;
    });
    return near;
}

Counterparts::Group Counterparts::arraysLike(std::uint64_t count, std::span<const double> sample,
                                             std::span<const std::string> names) const
{
    const auto found = bySize_.find(count);
    if (found == bySize_.end())
        return {};
    const Group& all = found->second;
    if (std::ssize(all) <= 2 * reach)
        return all;
    Group near =
        withinReach(all, std::ranges::lower_bound(all, finiteSumOf(sample), {}, sumOfSample));
    for (const std::string& name : names) {
        const auto named = byName_.find(name);
        if (named != byName_.end() && elementCount(named->second->tensor) == count &&
            !std::ranges::contains(near, named->second))
            near.push_back(named->second);
    }
    return near;
}

Counterparts::Group Counterparts::resultsOf(const Group& sources) const
{
    constexpr std::size_t mostResults = 96;
    Group results;
    if (!run_)
        return results;
    const TypedGraph& types = run_->types;
    std::vector pending(std::from_range, sources | std::views::transform(&Counterpart::value));
    for (std::size_t next = 0; next < pending.size() && next < mostResults; ++next) {
        for (const Use& use : types.index().uses(pending[next]) | std::views::take(mostResults)) {
            NodeId reader = use.node;
            while (types.model().nodes[reader].graph != Model::mainGraph)
                reader = types.index().graph(types.model().nodes[reader].graph).owner;
            for (const ValueId output : types.model().nodes[reader].outputs) {
                const auto found = byValue_.find(output);
                if (found == byValue_.end() || std::ranges::contains(results, found->second))
                    continue;
                results.push_back(found->second);
                if (use.input == 0 && onlyPassesOn(types, reader))
                    pending.push_back(output);
            }
        }
    }
    return results;
}

std::string_view Counterparts::operatorOf(const Counterpart& counterpart) const
{
    const NodeId node =
        run_ ? run_->types.index().definition(counterpart.value).producer : NodeId{};
    return node ? run_->types.model().nodes[node].opType : std::string_view();
}

bool onlyPassesOn(const TypedGraph& types, NodeId node)
{
    const SiteId site = types.site(mainScope, node);
    const Operator* op = types.at(site).op;
    const SlotId input = types.input(site, 0);
    const SlotId output = types.output(site, 0);
    return op && input && output &&
           (op->traits.requantizes || op->kinds.placement == Placement::Cast ||
            (op->traits.data == DataRole::Moved &&
             types.type(input).elementCount() == types.type(output).elementCount()));
}

} // namespace fixpoint
