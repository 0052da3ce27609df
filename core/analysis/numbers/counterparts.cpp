#include "core/analysis/numbers/counterparts.h"

#include "core/analysis/numbers/likeness.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <ranges>

namespace fixpoint {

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
    for (const auto& [name, tensor] : arrays) {
        const auto equal = std::ranges::find_if(
            all_, [&](const Counterpart& earlier) { return sameTensor(earlier.tensor, tensor); });
        if (equal == all_.end())
            add(name, tensor, {});
        else
            equal->aliases.push_back(name);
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
    constexpr std::ptrdiff_t reach = 200;
    const auto found = bySize_.find(count);
    if (found == bySize_.end())
        return {};
    const Group& all = found->second;
    if (!run_ || std::ssize(all) <= 2 * reach)
        return all;
    const std::size_t latest =
        around.empty() ? 0 : std::ranges::max(around, {}, &Counterpart::position)->position;
    const std::ptrdiff_t centre =
        std::clamp(std::ranges::lower_bound(all, latest, {}, &Counterpart::position) - all.begin(),
                   reach, std::ssize(all) - reach);
    Group near(all.begin() + centre - reach, all.begin() + centre + reach);
    const std::size_t first = near.front()->position;
    std::ranges::copy_if(around, std::back_inserter(near), [&](const Counterpart* each) {
        return each->position < first && elementCount(each->tensor) == count;
    });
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
