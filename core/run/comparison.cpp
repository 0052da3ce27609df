#include "core/run/comparison.h"

#include "core/infer/sizes/input_sizes.h"
#include "core/support/refuse.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace fixpoint {
namespace {

constexpr double singleTolerance = 1e-4;
constexpr double halfTolerance = 1e-2;

bool holdsIntegers(const Tensor& tensor)
{
    return isInteger(tensor.dtype) || tensor.dtype == DType::Bool;
}

/// A long double holds every int64 and uint64, where a double would round them.
std::vector<long double> exactIntegersOf(const Tensor& tensor)
{
    static_assert(std::numeric_limits<long double>::digits >= 64);
    std::vector<long double> numbers;
    for (const std::int64_t bits : orRefuse(integersOf(tensor))) {
        if (tensor.dtype == DType::UInt64)
            numbers.push_back(static_cast<std::uint64_t>(bits));
        else
            numbers.push_back(bits);
    }
    return numbers;
}

template <class Number>
Deviation deviationOf(const std::vector<Number>& actual, const std::vector<Number>& expected)
{
    Deviation result;
    for (std::size_t index = 0; index < actual.size(); ++index) {
        const long double x = actual[index];
        const long double y = expected[index];
        if (std::isfinite(y))
            result.largest = std::max(result.largest, std::abs(y));
        if (x != y && !(std::isnan(x) && std::isnan(y)))
            result.error =
                std::isfinite(x - y) ? std::max(result.error, std::abs(x - y)) : HUGE_VALL;
    }
    return result;
}

Tensor convertedInput(const Tensor& tensor, DType dtype)
{
    if (tensor.dtype == dtype || dtype == DType::Unknown || dtype == DType::String)
        return tensor;
    if (holdsIntegers(tensor))
        return tensorOfIntegers(dtype, tensor.dims, orRefuse(integersOf(tensor)));
    return tensorOfReals(dtype, tensor.dims, orRefuse(realsOf(tensor)));
}

std::optional<Tensor> constantNamed(const ModelIndex& index, std::string_view name)
{
    const ValueId value = index.findValue(name);
    if (!value || index.model().values[value].graph != Model::mainGraph)
        return std::nullopt;
    return storedTensor(index, value);
}

} // namespace

std::optional<Deviation> deviationOf(const Tensor& actual, const Tensor& expected)
{
    if (actual.dims != expected.dims)
        return std::nullopt;
    if (sameTensor(actual, expected))
        return Deviation{};
    if (holdsIntegers(actual) && holdsIntegers(expected))
        return deviationOf(exactIntegersOf(actual), exactIntegersOf(expected));
    const auto a = realsOf(actual);
    const auto b = realsOf(expected);
    if (!a || !b || a->size() != b->size())
        return std::nullopt;
    return deviationOf(*a, *b);
}

std::optional<std::string> differenceOf(const Tensor& actual, const Tensor& expected,
                                        double tolerance)
{
    if (actual.dims != expected.dims)
        return fmt::format("{} against {}", actual.type(), expected.type());
    const std::optional<Deviation> deviation = deviationOf(actual, expected);
    if (!deviation)
        return "in its contents";
    const auto [error, largest] = *deviation;
    if (error <= (isFloat(expected.dtype) ? tolerance * largest : 0))
        return std::nullopt;
    if (holdsIntegers(actual) && holdsIntegers(expected))
        return fmt::format("by up to {:.0f}, where the largest element is {:.0f}", error, largest);
    return fmt::format("by up to {:.3g}, where the largest element is {:.3g}", error, largest);
}

bool isAllNaN(const Tensor& tensor)
{
    const auto statistics = statisticsOf(tensor);
    return statistics && statistics->nans > 0 && statistics->nans == elementCount(tensor);
}

bool computesInNarrowFloats(const TypedGraph& types)
{
    return std::ranges::any_of(types.order(), [&](SiteId site) {
        const SlotId output = types.output(site, 0);
        return output && isFloat(types.type(output).dtype) &&
               bitWidth(types.type(output).dtype) < 32;
    });
}

double toleranceFor(const TypedGraph& types)
{
    return computesInNarrowFloats(types) ? halfTolerance : singleTolerance;
}

Bindings sizesFixedBy(const Model& other, const ModelIndex& index)
{
    TextMap<Shape> shapes;
    for (const Declaration& input : *other.main().inputs)
        shapes[other.values[input.value].name] = input.type.shape.value_or(Shape{});
    Bindings bindings;
    for (const Declaration& input : *index.model().main().inputs) {
        const Shape open = withAxesNamed(index, input).shape.value_or(Shape{});
        const Shape& fixed = shapes[index.model().values[input.value].name];
        for (std::size_t axis = 0; axis < open.size() && open.size() == fixed.size(); ++axis) {
            if (open[axis].symbol() && fixed[axis].number() > 0)
                bindings.try_emplace(open[axis].symbol()->name, *fixed[axis].number());
        }
    }
    return bindings;
}

NamedTensors inputsFor(const Model& other, const ModelIndex& index, const NamedTensors& inputs)
{
    NamedTensors result;
    const Model& model = index.model();
    const std::vector<Declaration>& own = *model.main().inputs;
    const ModelIndex otherIndex(other);
    for (std::size_t position = 0; const Declaration& input : *other.main().inputs) {
        const std::string& name = other.values[input.value].name;
        auto found = inputs.find(name);
        if (found == inputs.end() && own.size() == other.main().inputs->size())
            found = inputs.find(model.values[own[position].value].name);
        ++position;
        if (found != inputs.end())
            result[name] = convertedInput(found->second, input.type.dtype);
        else if (otherIndex.initializerOf(input.value))
            continue;
        else if (const std::optional<Tensor> fixed = constantNamed(index, name))
            result[name] = convertedInput(*fixed, input.type.dtype);
    }
    return result;
}

const Tensor* partnerOfOutput(const Model& model, std::size_t position, const Model& other,
                              const NamedTensors& results)
{
    const std::vector<Declaration>& outputs = *model.main().outputs;
    const std::vector<Declaration>& others = *other.main().outputs;
    auto partner = results.find(model.values[outputs[position].value].name);
    if (partner == results.end() && outputs.size() == others.size())
        partner = results.find(other.values[others[position].value].name);
    return partner == results.end() ? nullptr : &partner->second;
}

} // namespace fixpoint
