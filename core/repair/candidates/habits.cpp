#include "core/repair/candidates/habits.h"

#include "core/tensor/tensor_data.h"

namespace fixpoint {
namespace {

constexpr std::size_t mostExamples = 24;

std::size_t neighboursHash(std::string_view producer, std::string_view reader)
{
    return mixHash(mixHash(0, TextHash{}(producer)), TextHash{}(reader));
}

} // namespace

std::string_view producingOperator(const ModelIndex& index, ValueId value)
{
    const NodeId producer = value ? index.definition(value).producer : NodeId{};
    return producer ? std::string_view(index.model().nodes[producer].opType) : "";
}

std::optional<Tensor> Habits::Example::smallConstant(std::size_t input) const
{
    const ValueId value = node().input(input);
    if (!value || !types->index().isStoredConstant(value))
        return std::nullopt;
    return tensorOfContents(types->type(types->input(site, input)));
}

void Habits::add(const TypedGraph& types, const Looks& looks)
{
    const ModelIndex& index = types.index();
    const auto remember = [&](std::vector<Example>& examples, SiteId site) {
        if (examples.size() < mostExamples)
            examples.push_back({&types, site});
    };
    for (const SiteId site : types.order()) {
        const NodeId id = types.nodeIdAt(site);
        if (index.ports().traits(id).isConstant || index.ports().traits(id).hasBodies)
            continue;
        const Node& node = types.nodeAt(site);
        const std::size_t look = looks.exact(id, 0);
        if (seen_.insert(look).second)
            remember(byOperator_[node.opType], site);
        if (!node.output(0))
            continue;
        for (const Use& use : index.uses(node.output(0))) {
            const std::size_t neighbours = neighboursHash(producingOperator(index, node.input(0)),
                                                          types.model().nodes[use.node].opType);
            if (seen_.insert(mixHash(look, neighbours)).second)
                remember(byNeighbours_[neighbours], site);
        }
    }
}

std::span<const Habits::Example> Habits::of(std::string_view opType) const
{
    const auto found = byOperator_.find(opType);
    return found == byOperator_.end() ? std::span<const Example>() : found->second;
}

std::span<const Habits::Example> Habits::between(std::string_view producer,
                                                 std::string_view reader) const
{
    const auto found = byNeighbours_.find(neighboursHash(producer, reader));
    return found == byNeighbours_.end() ? std::span<const Example>() : found->second;
}

} // namespace fixpoint
