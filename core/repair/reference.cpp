#include "core/repair/diagnosis.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {

Result<> checkReference(const Model& model, const VerifyOptions& reference)
{
    const auto lists = [&](std::span<const Declaration> ports, std::string_view name) {
        return std::ranges::any_of(
            ports, [&](const Declaration& port) { return model.values[port.value].name == name; });
    };
    for (const std::string& name : reference.inputs | std::views::keys) {
        if (!lists(*model.main().inputs, name))
            return failure("The model has no input called {}", inQuotes(name));
    }
    for (const std::string& name : reference.arrays | std::views::keys) {
        if (!lists(*model.main().outputs, name))
            return failure("The model has no output called {}", inQuotes(name));
    }
    if (reference.arrays.empty())
        return {};
    const ModelIndex index(model);
    for (const Declaration& input : *model.main().inputs) {
        const std::string& name = model.values[input.value].name;
        if (!index.initializerOf(input.value) && !reference.inputs.contains(name))
            return failure("The expected outputs need a file for the input {}", inQuotes(name));
    }
    return {};
}

Judgement judgeRepaired(const Model& model, VerifyOptions reference, const Bindings& bindings,
                        const Context& context)
{
    // A fix may have taken a name off an input's axis, and given inputs have sizes of their own.
    const InputSizes sizes(ModelIndex(model), {});
    reference.bindings = bindings;
    std::erase_if(reference.bindings, [&](const auto& binding) {
        return !sizes.find(binding.first) || !reference.inputs.empty() || reference.samples;
    });
    reference.ports.outputsMayChange = !reference.arrays.empty();
    return judge(model, reference, context);
}

} // namespace fixpoint
