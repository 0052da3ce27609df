#include "core/analysis/numbers/kept_run.h"

#include "core/edit/draft.h"
#include "core/tensor/constants.h"
#include "core/transform/precision/rounding.h"

#include <ranges>

namespace fixpoint {

std::optional<Tensor> KeptRun::tensorOf(ValueId value) const
{
    if (const Tensor* computed = result.last(value))
        return *computed;
    const Value& named = types.model().values[value];
    if (const auto input = inputs.find(named.name);
        input != inputs.end() && named.graph == Model::mainGraph)
        return input->second;
    return storedTensor(types.index(), value);
}

std::vector<Tensor> KeptRun::tripsOf(ValueId value) const
{
    if (const auto found = result.observed.find(value); found != result.observed.end())
        return found->second;
    const std::optional<Tensor> tensor = tensorOf(value);
    return tensor ? std::vector{*tensor} : std::vector<Tensor>{};
}

std::vector<std::pair<ValueId, Type>> computedValues(const TypedGraph& types)
{
    std::vector<std::pair<ValueId, Type>> values;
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

Result<RunResult> runForReal(const TypedGraph& types, const NamedTensors& inputs,
                             const RunSettings& settings, const Context& context, bool onlyOutputs)
{
    RunRequest request{inputs, {}, settings};
    if (!onlyOutputs)
        request.observed = computedValues(types);
    return run(settings.provider.empty() ? withRealRounding(types) : types.model(), request,
               context);
}

} // namespace fixpoint
