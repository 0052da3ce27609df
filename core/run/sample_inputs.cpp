#include "core/run/sample_inputs.h"

#include "core/infer/analysis.h"
#include "core/infer/sizes/requirements.h"
#include "core/ir/port_roles.h"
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
constexpr std::size_t mostParameters = 8;
/// Further sizes are all alike, or inputs would grow with the number of names.
constexpr std::size_t distinctSizes = 12;

using Sizes = SampleStyle::Sizes;
using Fill = SampleStyle::Fill;

/// Distinct and odd, so that mixed-up axes show; large enough for images and sound to survive
/// their strides.
std::int64_t preferredSize(std::size_t position, const NamedSize& size, Sizes sizes, bool isBatch)
{
    constexpr std::int64_t longSize = 512;
    constexpr std::int64_t smallImage = 64;
    constexpr std::int64_t imageStep = 32;
    constexpr std::int64_t largerBy = 10;
    const SizeRole role = roleOfSize(size.name);
    if (role == SizeRole::Past && (sizes == Sizes::Least || sizes == Sizes::Prompt))
        return 0;
    if (sizes == Sizes::Least)
        return 1;
    if (sizes == Sizes::Long)
        return isBatch ? 1 : longSize;
    if (sizes != Sizes::Distinct && isBatch)
        return 1;
    const bool isLarger = sizes == Sizes::Larger;
    // Axes without a name often have to be equal, for reasons that inference cannot see.
    if (size.placeholder)
        return isLarger ? smallImage : unnamedSize;
    if (role == SizeRole::Height || role == SizeRole::Width)
        return smallImage + imageStep * static_cast<std::int64_t>((position + isLarger) % 2);
    if (position >= distinctSizes)
        return 2;
    const auto place = static_cast<std::int64_t>(position);
    return (position == 0 ? 2 : 3 + 2 * place) + (isLarger ? largerBy : 0);
}

std::set<std::string> batchSizesOf(const ModelIndex& index)
{
    std::set<std::string> names;
    for (const Declaration& input : *index.model().main().inputs) {
        const Shape shape = withAxesNamed(index, input).shape.value_or(Shape{});
        const std::optional<std::size_t> axis = batchAxisOf(shape);
        const Symbol* size = axis ? shape[*axis].symbol() : nullptr;
        if (size && roleOfSize(size->name) != SizeRole::Sequence)
            names.insert(size->name);
    }
    return names;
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

/// The elements of one input.
class Filler {
public:
    Filler(const Tensor& blank, SampleStyle style, const InputUse& use, std::mt19937_64& random)
        : blank_(blank),
          style_(style),
          use_(use),
          random_(random),
          reals_(elementCount(blank).value_or(0), 1),
          row_(static_cast<std::size_t>(blank.dims.empty() ? 1 : blank.dims.back()))
    {
    }

    Tensor fill(PortRole role) &&
    {
        if (role == PortRole::Mask || blank_.dtype == DType::Bool)
            fillMask(role == PortRole::Mask);
        else if (isFloat(blank_.dtype))
            fillFloats();
        else if (role == PortRole::Positions)
            fillPositions();
        else
            fillIntegers();
        return tensorOfReals(blank_.dtype, blank_.dims, reals_);
    }

private:
    bool varies() const { return style_.fill == Fill::Varied || style_.fill == Fill::Counts; }
    bool isSpared() const { return style_.sparesParameters && reals_.size() <= mostParameters; }

    template <class Distribution>
    void draw(Distribution distribution)
    {
        std::ranges::generate(reals_, [&] { return distribution(random_); });
    }

    void fillMask(bool mayBePadded)
    {
        constexpr double shareOfOnes = 0.7;
        if (style_.fill == Fill::Padded && mayBePadded && blank_.dims.size() == 2)
            std::ranges::fill(reals_ | std::views::reverse | std::views::take(row_ / 3), 0);
        if (style_.fill == Fill::PaddedInFront && mayBePadded && row_ > 1)
            std::ranges::fill(reals_ | std::views::take((row_ + 1) / 2), 0);
        if (!varies() || reals_.size() < 2)
            return;
        draw(std::bernoulli_distribution(shareOfOnes));
        // A first token that is masked attends to nothing, and gives numbers without a meaning.
        for (std::size_t first = 0; row_ > 1 && first < reals_.size(); first += row_)
            reals_[first] = 1;
        reals_[1] = 0;
    }

    void fillFloats()
    {
        if (isSpared())
            return draw(std::uniform_real_distribution(0.5, 1.5));
        if (use_.takesRawPixels && style_.scale >= 1)
            draw(std::uniform_real_distribution(0.0, UINT8_MAX * style_.scale));
        else if (style_.fill == Fill::Positive)
            draw(std::uniform_real_distribution());
        else
            draw(std::normal_distribution(0.0, style_.scale));
        if (style_.fill == Fill::Counts)
            plantThresholds();
    }

    void fillPositions()
    {
        constexpr std::int64_t laterStart = 3;
        const std::int64_t room = use_.indexLimit.value_or(INT64_MAX) - std::int64_t(row_);
        const std::int64_t start = varies() ? std::clamp<std::int64_t>(room, 0, laterStart) : 0;
        for (std::size_t index = 0; index < reals_.size(); ++index)
            reals_[index] = static_cast<double>(start) + static_cast<double>(index % row_);
    }

    void fillIntegers()
    {
        using Between = std::uniform_int_distribution<std::int64_t>;
        constexpr std::int64_t largestCount = 9;
        const auto widest = static_cast<std::int64_t>(largestCount * style_.scale);
        if (reals_.size() == 1 && !use_.thresholds.empty() && use_.thresholds.front() > 0)
            reals_[0] = use_.thresholds.front();
        else if (use_.indexLimit > 0)
            draw(Between(0, *use_.indexLimit - 1));
        else if (blank_.dtype == DType::UInt8)
            draw(Between(0, UINT8_MAX));
        else if (blank_.dtype == DType::Int8)
            draw(Between(INT8_MIN, INT8_MAX));
        else if (style_.fill == Fill::Counts && style_.scale > 1 && !isSpared())
            draw(Between(isUnsigned(blank_.dtype) ? 0 : -widest, widest));
        else if (style_.fill == Fill::Counts)
            draw(Between(reals_.size() == 1 ? 2 : 0, largestCount));
        if (style_.fill == Fill::Counts)
            plantThresholds();
    }

    /// Such as the token that pads. Random numbers would never meet it.
    void plantThresholds()
    {
        std::size_t place = reals_.size();
        for (const double threshold : use_.thresholds) {
            for (const double number : {threshold, threshold + 1}) {
                const bool isIndex = number >= 0 && number < double(use_.indexLimit.value_or(0));
                if (place > reals_.size() / 2 + 1 && (!use_.indexLimit || isIndex))
                    reals_[--place] = number;
            }
        }
    }

    const Tensor& blank_;
    SampleStyle style_;
    const InputUse& use_;
    std::mt19937_64& random_;
    std::vector<double> reals_;
    std::size_t row_;
};

Tensor sampleTensor(const std::string& name, const Type& type, SampleStyle style,
                    const InputUse& use, std::mt19937_64& random)
{
    if (!type.isTensor() || !type.shape || type.dtype == DType::Unknown)
        refuse("The input {} is not a tensor of a known type and rank, so it needs a file",
               inQuotes(name));
    Tensor blank{.dtype = type.dtype};
    for (const Dim dim : *type.shape)
        blank.dims.push_back(dim.number().value_or(unnamedSize));
    const std::uint64_t count = elementCount(blank).value_or(UINT64_MAX);
    if (count > mostSampleElements)
        refuse("The input {} would have more than {} elements; bind smaller sizes", inQuotes(name),
               mostSampleElements);
    if (type.dtype != DType::String)
        return Filler(blank, style, use, random).fill(roleOfPort(name));
    constexpr std::array words{"text", "The Cat", "42", "", "a b c"};
    std::vector<std::string> texts(count, words[0]);
    if (style.fill == Fill::Varied)
        std::ranges::generate(texts, [&] { return words.at(random() % words.size()); });
    return tensorOfStrings(blank.dims, texts);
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
        std::optional<std::string> previous;
        const auto choose = [&](const std::string& name, std::int64_t wanted) {
            if (atFirst.find(name)->dim.isNumber() ||
                (tied.contains(name) && sizesSoFar().find(name)->dim.isNumber()))
                return;
            bindings[name] = wanted;
            const NearestSizes nearest = accepted.nearest(bindings, name);
            if (!nearest.fits)
                bindings[name] = nearest.above.value_or(nearest.below.value_or(wanted));
            // The choice before may have left no way, as a height may for a fixed count of patches.
            if (!nearest.fits && !nearest.above && !nearest.below && previous) {
                if (const auto side = accepted.leastForBoth(bindings, *previous, name))
                    bindings[*previous] = bindings[name] = *side;
            }
            previous = name;
        };
        const std::set<std::string> batches = batchSizesOf(index);
        for (std::size_t position = 0; const NamedSize& size : types.sizes().all()) {
            const std::int64_t wanted =
                preferredSize(position++, size, style.sizes, batches.contains(size.name));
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
                                  SampleStyle style, const InputUses& furtherUses)
{
    return attempt([&] {
        std::mt19937_64 random(seed);
        InputUses uses = inputUsesOf(types);
        for (const auto& [name, use] : furtherUses)
            uses[name].merge(use);
        for (const Declaration& input : *types.model().main().inputs) {
            const std::string& name = types.model().values[input.value].name;
            if (!given.contains(name) && !types.index().initializerOf(input.value))
                given.emplace(
                    name, sampleTensor(name, types.type(input.value), style, uses[name], random));
        }
        return std::move(given);
    });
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
        if (first->result.error().kind != ErrorKind::InputsRefused)
            break;
    }
    return std::move(first).value();
}

} // namespace fixpoint
