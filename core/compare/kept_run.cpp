#include "core/compare/kept_run.h"

#include "core/compare/rounding.h"
#include "core/run/sample_inputs.h"
#include "core/tensor/constants.h"

#include <ranges>

namespace fixpoint {

std::vector<Tensor> tensorsOf(ValueId value, const ModelIndex& index, const NamedTensors& inputs,
                              const RunResult& result)
{
    if (const auto found = result.observed.find(value); found != result.observed.end())
        return found->second;
    if (const auto& [name, graph] = index.model().values[value]; graph == Model::mainGraph) {
        if (const auto found = result.containers.find(name); found != result.containers.end())
            return found->second;
        for (const NamedTensors* ports : {&result.outputs, &inputs}) {
            if (const auto found = ports->find(name); found != ports->end())
                return {found->second};
        }
    }
    const std::optional<Tensor> stored = storedTensor(index, value);
    return stored ? std::vector{*stored} : std::vector<Tensor>{};
}

std::optional<Tensor> KeptRun::tensorOf(ValueId value) const
{
    if (const Tensor* computed = result.last(value))
        return *computed;
    const std::vector<Tensor> trips = tripsOf(value);
    return trips.empty() ? std::nullopt : std::optional(trips.back());
}

std::vector<Tensor> KeptRun::tripsOf(ValueId value) const
{
    return tensorsOf(value, types.index(), inputs, result);
}

Observed computedValues(const TypedGraph& types)
{
    Observed values;
    std::unordered_set<NodeId> seen;
    for (const SiteId site : types.order()) {
        if (!seen.insert(types.nodeIdAt(site)).second)
            continue;
        for (const auto [position, output] : std::views::enumerate(types.nodeAt(site).outputs)) {
            // ONNX Runtime computes some optional outputs only in training.
            if (output && (position == 0 || !types.index().uses(output).empty() ||
                           types.index().definition(output).isOutput))
                values.emplace_back(output, types.type(types.slot(types.scopeOf(site), output)));
        }
    }
    return values;
}

std::vector<Result<RunResult>> runForReal(const TypedGraph& types, const RunSeries& series,
                                          const Context& context)
{
    return runEach(series.settings.isOnCpu() ? withRealRounding(types) : types.model(), series,
                   context);
}

KeptRun keptRunOf(const Model& model, const Bindings& bindings, const NamedTensors& given,
                  std::uint64_t seed, const RunSettings& settings, const Context& context)
{
    auto [types, inputs, result] = runOnSamples(
        model, bindings, given, seed, [&](const TypedGraph& bound, const NamedTensors& tried) {
            return runForReal(bound, {{tried}, computedValues(bound), settings}, context).front();
        });
    return {std::move(types), std::move(inputs), orRefuse(std::move(result))};
}

} // namespace fixpoint
