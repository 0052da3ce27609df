#include "core/run/sample_inputs.h"

#include "core/infer/analysis.h"
#include "core/infer/sizes/requirements.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <algorithm>
#include <random>
#include <ranges>

namespace fixpoint {
namespace {

constexpr std::uint64_t mostSampleElements = 1U << 28U;
constexpr std::int64_t unnamedSize = 2;
/// Further sizes are all alike, or inputs would grow with the number of names.
constexpr std::size_t distinctSizes = 12;

/// Distinct and odd, so that mixed-up axes show; large enough for images and sound to survive
/// their strides.
std::int64_t preferredSize(std::size_t position, const NamedSize& size, SampleStyle style,
                           bool isFirstAxis)
{
    if (style.isPlain && (position == 0 || (size.placeholder && isFirstAxis)))
        return 1;
    if (style.length > 0)
        return isFirstAxis ? 1 : style.length;
    // Axes without a name often have to be equal, for reasons that inference cannot see.
    if (size.placeholder)
        return unnamedSize;
    const std::string lower = lowerCase(size.name);
    if (lower.contains("height") || lower.contains("width") || lower == "h" || lower == "w")
        return 64 + 32 * static_cast<std::int64_t>(position % 2);
    if (position == 0 || position >= distinctSizes)
        return 2;
    return 3 + 2 * static_cast<std::int64_t>(position);
}

/// The sizes that count samples: they stand first in an input, or second in a recurrent state.
std::set<std::string> firstAxesOf(const ModelIndex& index)
{
    std::set<std::string> names;
    for (const Declaration& input : *index.model().main().inputs) {
        const Shape shape = withAxesNamed(index, input).shape.value_or(Shape{});
        const std::size_t axis = shape.size() == 3 && shape[0].isNumber() && shape[2].isNumber();
        if (shape.size() > 1 && shape[axis].symbol())
            names.insert(shape[axis].symbol()->name);
    }
    return names;
}

/// The number that a scalar input is held against, such as a sample rate.
std::optional<std::int64_t> numberComparedWith(const TypedGraph& types, ValueId input)
{
    std::vector<ValueId> pending{input};
    for (std::size_t next = 0; next < pending.size() && next < 16; ++next) {
        for (const Use& use : types.index().uses(pending[next])) {
            const Node& node = types.model().nodes[use.node];
            if (node.graph != Model::mainGraph || !node.output(0) || node.inputs.size() > 2)
                continue;
            const ValueId other = node.input(1 - use.input);
            if (types.type(node.output(0)).dtype != DType::Bool)
                pending.push_back(node.output(0));
            else if (other && types.type(other).contents && !types.type(other).contents->empty())
                return types.type(other).contents->front().value.number();
        }
    }
    return std::nullopt;
}

void bindFromTensors(const ModelIndex& index, const NamedTensors& given, Bindings& bindings)
{
    for (const auto& [name, tensor] : given) {
        const ValueId value = index.findValue(name);
        if (!value || !index.definition(value).isInput())
            refuse("The model has no input called {}", inQuotes(name));
        const Type declared =
            withAxesNamed(index, (*index.model().main().inputs)[index.definition(value).input]);
        for (std::size_t axis = 0;
             declared.rank() == tensor.dims.size() && axis < tensor.dims.size(); ++axis) {
            if (const Symbol* size = (*declared.shape)[axis].symbol();
                size && !isPlaceholder(size->name))
                bindings.try_emplace(size->name, tensor.dims[axis]);
        }
    }
}

/// The names that a number for a formula, such as "past + sequence", may come to settle.
std::set<std::string> partsOfBoundFormulas(const InputSizes& sizes, const Bindings& bindings)
{
    std::set<std::string> names;
    for (const NamedSize& size : sizes.all()) {
        if (!size.isFormula || !bindings.contains(size.name))
            continue;
        for (const Symbol* symbol : symbolsOf(size.dim))
            names.insert(symbol->name);
    }
    return names;
}

/// The size of the smallest table that the input's elements pick from.
std::optional<std::int64_t> indexLimit(const TypedGraph& types, ValueId input)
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

Tensor sampleTensor(const TypedGraph& types, ValueId input, SampleStyle style,
                    std::mt19937_64& random)
{
    const Type& type = types.type(input);
    const std::string& name = types.model().values[input].name;
    if (!type.isTensor() || !type.shape || type.dtype == DType::Unknown)
        refuse("The input {} is not a tensor of a known type and rank, so it needs a file",
               inQuotes(name));
    Tensor tensor{.dtype = type.dtype};
    for (const Dim dim : *type.shape)
        tensor.dims.push_back(dim.number().value_or(unnamedSize));
    const std::uint64_t count = elementCount(tensor).value_or(UINT64_MAX);
    if (count > mostSampleElements)
        refuse("The input {} would have more than {} elements; bind smaller sizes", inQuotes(name),
               mostSampleElements);
    if (type.dtype == DType::String)
        return tensorOfStrings(tensor.dims, std::vector<std::string>(count, "text"));

    std::vector<double> reals(count, 1);
    const std::string lower = lowerCase(name);
    const bool isPixel = type.dtype == DType::UInt8 || type.dtype == DType::Int8;
    const auto row = static_cast<std::size_t>(tensor.dims.empty() ? 1 : tensor.dims.back());
    if (lower.contains("mask")) {
        if (!style.isPlain && tensor.dims.size() == 2)
            std::ranges::fill(reals | std::views::reverse | std::views::take(row / 3), 0);
    } else if (lower.contains("position") && isInteger(type.dtype)) {
        for (std::size_t index = 0; index < count; ++index)
            reals[index] = static_cast<double>(index % row);
    } else if (count == 1 && isInteger(type.dtype) && numberComparedWith(types, input) > 0) {
        reals[0] = static_cast<double>(numberComparedWith(types, input).value_or(1));
    } else if (isFloat(type.dtype)) {
        std::ranges::generate(reals, [&] { return std::normal_distribution()(random); });
    } else if (const std::int64_t limit = indexLimit(types, input).value_or(isPixel ? 128 : 0);
               limit > 0) {
        std::ranges::generate(reals, [&] {
            return std::uniform_int_distribution<std::int64_t>(0, limit - 1)(random);
        });
    }
    return tensorOfReals(type.dtype, tensor.dims, reals);
}

} // namespace

Result<Bindings> sampleSizes(const Model& model, Bindings bindings, const NamedTensors& given,
                             SampleStyle style)
{
    return attempt([&] {
        const ModelIndex index(model);
        bindFromTensors(index, given, bindings);
        orRefuse(checkBindings(index, bindings));
        const TypedGraph types = Inferencer().types(model);
        const AcceptedSizes accepted(types);
        const WrongLabels wrongLabels = types.options().wrongLabels.value_or(WrongLabels{});
        const auto sizesSoFar = [&] {
            return InputSizes(index, {.bindings = bindings, .wrongLabels = wrongLabels});
        };
        const InputSizes atFirst = sizesSoFar();
        const std::set<std::string> tied = partsOfBoundFormulas(types.sizes(), bindings);
        const auto choose = [&](const std::string& name, std::int64_t wanted) {
            if (atFirst.find(name)->dim.isNumber() ||
                (tied.contains(name) && sizesSoFar().find(name)->dim.isNumber()))
                return;
            bindings[name] = wanted;
            if (const NearestSizes nearest = accepted.nearest(bindings, name); !nearest.fits)
                bindings[name] = nearest.above.value_or(nearest.below.value_or(wanted));
        };
        const std::set<std::string> firstAxes = firstAxesOf(index);
        for (std::size_t position = 0; const NamedSize& size : types.sizes().all()) {
            const std::int64_t wanted =
                preferredSize(position++, size, style, firstAxes.contains(size.name));
            if (!size.isFormula && !wrongLabels.contains(size.name))
                choose(size.name, wanted);
        }
        for (const auto& [name, label] : wrongLabels) {
            const Dim needed = sizesSoFar().meaningOf(toString(label.needed)).value_or(Dim());
            choose(name, needed.number().value_or(unnamedSize));
        }
        return bindings;
    });
}

Result<NamedTensors> sampleInputs(const TypedGraph& types, NamedTensors given, std::uint64_t seed,
                                  SampleStyle style)
{
    return attempt([&] {
        std::mt19937_64 random(seed);
        for (const Declaration& input : *types.model().main().inputs) {
            const std::string& name = types.model().values[input.value].name;
            if (!given.contains(name) && !types.index().initializerOf(input.value))
                given.emplace(name, sampleTensor(types, input.value, style, random));
        }
        return std::move(given);
    });
}

std::optional<NamedTensors> withFlagsCleared(NamedTensors sampled, const NamedTensors& given)
{
    bool hasFlag = false;
    for (auto& [name, tensor] : sampled) {
        if (tensor.dtype == DType::Bool && elementCount(tensor) == 1 && !given.contains(name)) {
            tensor = tensorOfReals(DType::Bool, tensor.dims, std::array{0.0});
            hasFlag = true;
        }
    }
    return hasFlag ? std::optional(std::move(sampled)) : std::nullopt;
}

SampledRun runOnSamples(const Model& model, const Bindings& bindings, const NamedTensors& given,
                        std::uint64_t seed, const RunOn& runOn)
{
    std::optional<SampledRun> first;
    for (const SampleStyle style : sampleStyles) {
        Result<SampledRun> tried = attempt([&] {
            const Bindings sizes = orRefuse(sampleSizes(model, bindings, given, style));
            TypedGraph types = Inferencer().types(model, {.bindings = sizes});
            NamedTensors inputs = orRefuse(sampleInputs(types, given, seed, style));
            if (first && std::ranges::equal(inputs | std::views::values,
                                            first->inputs | std::views::values, sameTensor))
                refuse("Nothing has changed");
            Result<RunResult> result = runOn(types, inputs);
            return SampledRun{std::move(types), std::move(inputs), std::move(result)};
        });
        if (tried && tried->result)
            return std::move(*tried);
        if (!first)
            first = orRefuse(std::move(tried));
        // Other inputs help only where a kernel has refused these.
        if (!first->result.error().message.contains("while running"))
            break;
    }
    return std::move(first).value();
}

} // namespace fixpoint
