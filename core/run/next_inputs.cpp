#include "core/ir/port_roles.h"
#include "core/run/sample_inputs.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint {
namespace {

const Tensor* outputFeeding(const std::string& input, const Tensor& old,
                            const NamedTensors& outputs)
{
    const auto present = outputs.find(cacheOutputFor(input));
    if (present != outputs.end())
        return &present->second;
    const auto state = std::ranges::find_if(outputs, [&](const auto& output) {
        return isNextStateOf(output.first, input) && output.second.type() == old.type();
    });
    return state == outputs.end() ? nullptr : &state->second;
}

/// Whether each part of a decoder's own cache comes back as long as it went in.
bool hasFixedCache(const NamedTensors& inputs, const NamedTensors& outputs)
{
    return std::ranges::all_of(inputs, [&](const auto& input) {
        const auto present = outputs.find(cacheOutputFor(input.first));
        return roleOfPort(input.first) != PortRole::Cache ||
               (present != outputs.end() && present->second.dims == input.second.dims);
    });
}

/// One row for each sample.
Tensor withRows(const Tensor& like,
                const std::function<std::vector<double>(std::span<const double>)>& change)
{
    const std::vector<double> reals = orRefuse(realsOf(like));
    const std::size_t length = reals.size() / static_cast<std::size_t>(like.dims[0]);
    std::vector<double> result;
    for (std::size_t first = 0; first < reals.size(); first += length)
        result.append_range(change(std::span(reals).subspan(first, length)));
    return tensorOfReals(like.dtype, {like.dims[0], std::ssize(result) / like.dims[0]}, result);
}

Tensor likeliestTokens(const Tensor& logits, DType dtype)
{
    const Tensor best = withRows(logits, [&](std::span<const double> sample) {
        const auto last = sample.last(static_cast<std::size_t>(logits.dims.back()));
        return std::vector{static_cast<double>(std::ranges::max_element(last) - last.begin())};
    });
    return tensorOfReals(dtype, best.dims, orRefuse(realsOf(best)));
}

} // namespace

Result<NamedTensors> nextInputs(NamedTensors inputs, const NamedTensors& outputs)
{
    return attempt([&] {
        bool isFedBack = false;
        const auto logits = std::ranges::find(
            outputs, PortRole::Logits, [](const auto& output) { return roleOfPort(output.first); });
        const bool decodes = logits != outputs.end() && logits->second.dims.size() == 3 &&
                             elementCount(logits->second) > 0;
        const bool slides = hasFixedCache(inputs, outputs);
        for (auto& [name, tensor] : inputs) {
            const bool isRow = decodes && tensor.dims.size() == 2 && elementCount(tensor) > 0 &&
                               !comesFromEncoder(name);
            if (const Tensor* fed = outputFeeding(name, tensor, outputs)) {
                // A merged decoder returns its cross cache only in the step that computes it.
                if (elementCount(*fed) > 0)
                    tensor = *fed;
                isFedBack = true;
            } else if (roleOfPort(name) == PortRole::CacheSwitch) {
                tensor = tensorOfReals(tensor.dtype, tensor.dims,
                                       std::vector<double>(elementCount(tensor).value(), 1));
            } else if (isRow && roleOfPort(name) == PortRole::Mask) {
                tensor = withRows(tensor, [&](std::span<const double> row) {
                    std::vector longer(std::from_range, row.subspan(slides ? 1 : 0));
                    longer.push_back(1);
                    return longer;
                });
            } else if (slides && roleOfPort(name) == PortRole::Positions &&
                       tensor.dims == std::vector<std::int64_t>{1}) {
                tensor =
                    tensorOfReals(tensor.dtype, {1}, std::array{orRefuse(realsOf(tensor))[0] + 1});
            } else if (isRow && roleOfPort(name) == PortRole::Positions) {
                tensor = withRows(tensor, [](auto row) { return std::vector{row.back() + 1}; });
            } else if (isRow && roleOfPort(name) == PortRole::Tokens) {
                Tensor wide = logits->second;
                if (wide.dtype != DType::Float32)
                    wide = tensorOfReals(DType::Float32, wide.dims, orRefuse(realsOf(wide)));
                tensor = likeliestTokens(wide, tensor.dtype);
            }
        }
        if (!isFedBack)
            refuse(
                "The model has no output, such as 'present.0.key', that feeds one of its inputs");
        return std::move(inputs);
    });
}

} // namespace fixpoint
