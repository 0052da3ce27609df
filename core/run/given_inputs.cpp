#include "core/run/given_inputs.h"

#include "core/infer/analysis.h"
#include "core/infer/sizes/requirements.h"
#include "core/io/arrays/image_file.h"
#include "core/io/arrays/npz_file.h"
#include "core/io/arrays/tensor_file.h"
#include "core/ir/port_roles.h"
#include "core/ir/type_text.h"
#include "core/run/input_uses.h"
#include "core/run/sample_inputs.h"
#include "core/run/sound_input.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/number_range.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_text.h"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>
#include <ranges>

namespace fixpoint {
namespace {

/// In the order in which they are read: a sound may need a given rate, and a fill all sizes.
enum class SourceKind { Numbers, TensorFile, Image, Sound, Fill };

SourceKind kindOfSource(const std::string& text)
{
    using enum SourceKind;
    if (text == "zeros" || text == "ones" || text == "count")
        return Fill;
    const InputFileKind kind = kindOfFile(text);
    if (kind == InputFileKind::Image)
        return Image;
    if (kind == InputFileKind::Sound)
        return Sound;
    std::error_code ignored;
    return kind == InputFileKind::Tensor || std::filesystem::exists(text, ignored) ? TensorFile
                                                                                   : Numbers;
}

/// Throws a Refusal where a number would wrap or overflow.
Tensor converted(const Tensor& tensor, DType dtype)
{
    if (isFloat(dtype)) {
        const std::vector<double> reals = orRefuse(realsOf(tensor));
        for (const double real : reals)
            checkRealFits(real, dtype);
        return tensorOfReals(dtype, tensor.dims, reals);
    }
    const std::vector<std::int64_t> integers = orRefuse(integersOf(tensor));
    for (const std::int64_t integer : integers) {
        if (tensor.dtype == DType::UInt64 && integer < 0)
            refuse("not all of its numbers fit into {}", dtype);
        checkIntegerFits(integer, dtype);
    }
    return tensorOfIntegers(dtype, tensor.dims, integers);
}

Tensor typedFor(const Type& type, std::string_view text)
{
    const std::optional<std::vector<std::int64_t>> dims = type.shape.and_then(numbersOf);
    Tensor tensor =
        orRefuse(parseTensor(text, {type.dtype, dims.value_or(std::vector{INT64_C(0)})}));
    if (tensor.dims.size() < type.rank().value_or(0))
        tensor.dims.insert(tensor.dims.begin(), type.rank().value_or(0) - tensor.dims.size(), 1);
    return tensor;
}

std::string quotedSource(std::string_view text)
{
    return inQuotes(elided(text, 200));
}

std::string listOf(std::span<const std::string> names)
{
    return names.empty() ? "nothing" : elided(fmt::format("{}", fmt::join(names, ", ")), 200);
}

class InputReader {
public:
    InputReader(const TypedGraph& types, const InputSources& sources)
        : types_(types), sources_(sources)
    {
    }

    GivenInputs read() &&
    {
        addTexts({SourceKind::Numbers, SourceKind::TensorFile, SourceKind::Image});
        if (!sources_.archive.empty())
            addArchive();
        for (const auto& [name, tensor] : sources_.arrays)
            add(name, "the array", [&](const Type& /*type*/) { return tensor; });
        addTexts({SourceKind::Sound});
        addTexts({SourceKind::Fill});
        return std::move(given_);
    }

private:
    ValueId inputNamed(std::string_view name) const
    {
        const ValueId value = types_.index().findValue(name);
        return value && types_.model().values[value].graph == Model::mainGraph &&
                       types_.index().definition(value).isInput()
                   ? value
                   : ValueId{};
    }

    void addTexts(std::initializer_list<SourceKind> kinds)
    {
        for (const auto& [name, text] : sources_.texts) {
            if (const SourceKind kind = kindOfSource(text); std::ranges::contains(kinds, kind))
                add(name, quotedSource(text),
                    [&](const Type& type) { return tensorFor(name, type, text, kind); });
        }
    }

    void addArchive()
    {
        const NpzContents contents = orRefuse(loadNpz(sources_.archive));
        std::vector<std::string> keys(std::from_range, contents.arrays | std::views::keys);
        keys.append_range(contents.unreadable | std::views::keys);
        const std::string archive = quotedSource(sources_.archive.string());
        std::vector<std::string> spare;
        for (const std::string& key : keys) {
            const std::string name = inputNamed("/" + key) ? "/" + key : key;
            if (!inputNamed(name))
                spare.push_back(inQuotes(name));
            else if (!sources_.texts.contains(name))
                add(name, archive, [&](const Type& /*type*/) {
                    if (contents.unreadable.contains(key))
                        refuse("{}", contents.unreadable.at(key));
                    return contents.arrays.at(key);
                });
        }
        if (spare.size() == keys.size())
            refuse("{} feeds no input: it holds {}, but the model takes {}", archive, listOf(spare),
                   listOf(quotedInputs()));
        for (const std::string& name : spare)
            given_.notes.push_back(fmt::format("The array {} is no input, and is left out.", name));
    }

    std::vector<std::string> quotedInputs() const
    {
        std::vector<std::string> names;
        for (const Declaration& input : *types_.model().main().inputs) {
            if (!types_.index().initializerOf(input.value))
                names.push_back(inQuotes(types_.model().values[input.value].name));
        }
        return names;
    }

    void add(const std::string& name, std::string_view source,
             const std::function<Tensor(const Type&)>& make)
    {
        if (!inputNamed(name))
            refuse("The model has no input called {}", inQuotes(name));
        const Type& type = types_.type(inputNamed(name));
        const Result<Tensor> tensor = attempt([&] { return fitted(name, make(type), type); });
        if (!tensor)
            refuse("The input {} cannot come from {}: {}", inQuotes(name), source,
                   tensor.error().message);
        given_.tensors[name] = *tensor;
    }

    Tensor tensorFor(const std::string& name, const Type& type, const std::string& text,
                     SourceKind kind)
    {
        if (kind == SourceKind::Numbers)
            return typedFor(type, text);
        if (kind == SourceKind::Fill)
            return filled(name, text);
        if (kind == SourceKind::TensorFile)
            return orRefuse(loadTensor(text));
        const Type pinned = withPinnedSizes(type, types_);
        std::vector<std::string> clauses;
        Tensor tensor;
        if (kind == SourceKind::Image) {
            tensor = imageFor(pinned, orRefuse(loadImage(text)), sources_.images, clauses);
        } else {
            const Sound sound = orRefuse(loadSound(text));
            tensor = soundFor(pinned, sound, settleRate(sound.rate), clauses);
        }
        if (!clauses.empty())
            given_.notes.push_back(fmt::format("The input {} comes from {}: {}.", inQuotes(name),
                                               quotedSource(text), fmt::join(clauses, "; ")));
        return tensor;
    }

    /// The rate that the model wants. An input for the rate gets the same one as the sound.
    std::optional<std::int64_t> settleRate(std::int64_t ofSound)
    {
        const std::optional<std::int64_t> wanted =
            sources_.sampleRate.or_else([&] { return statedSampleRate(types_.model()); });
        for (const Declaration& input : *types_.model().main().inputs) {
            const std::string& name = types_.model().values[input.value].name;
            const Type& type = types_.type(input.value);
            if (!namesSampleRate(name) || type.elementCount() != 1)
                continue;
            if (!given_.tensors.contains(name)) {
                const std::vector<double> tested = inputUsesOf(types_)[name].thresholds;
                const double rate = wanted || tested.empty()
                                        ? static_cast<double>(wanted.value_or(ofSound))
                                        : tested.front();
                given_.tensors[name] = tensorOfReals(
                    type.dtype, std::vector<std::int64_t>(*type.rank(), 1), std::array{rate});
            }
            return std::llround(orRefuse(realsOf(given_.tensors[name])).front());
        }
        return wanted;
    }

    Tensor filled(const std::string& name, std::string_view fill) const
    {
        const Bindings sizes =
            orRefuse(sampleSizes(types_.model(), types_.options().bindings, given_.tensors));
        const Tensor* stored = types_.index().initializerOf(inputNamed(name));
        const Tensor like =
            stored ? *stored
                   : orRefuse(sampleInputs(Inferencer().types(types_.model(), {.bindings = sizes}),
                                           given_.tensors, 0))[name];
        std::vector<double> reals(elementCount(like).value_or(0), fill == "ones" ? 1 : 0);
        if (fill == "count" && !like.dims.empty() && !reals.empty()) {
            for (const auto row : reals | std::views::chunk(like.dims.back()))
                std::iota(row.begin(), row.end(), 0);
        }
        return tensorOfReals(like.dtype, like.dims, reals);
    }

    Tensor fitted(const std::string& name, const Tensor& tensor, const Type& type)
    {
        const auto fits = [](Dim dim, std::int64_t size) {
            return dim.number().value_or(size) == size;
        };
        const auto isWhole = [](DType dtype) { return isInteger(dtype) || dtype == DType::Bool; };
        const bool converts =
            (isWhole(tensor.dtype) && isWhole(type.dtype)) ||
            ((isWhole(tensor.dtype) || isFloat(tensor.dtype)) && isFloat(type.dtype));
        const bool keepsType = type.dtype == tensor.dtype || type.dtype == DType::Unknown;
        if ((type.shape && !std::ranges::equal(*type.shape, tensor.dims, fits)) ||
            (!keepsType && !converts))
            refuse("it is {}, but the model takes {}", tensor.type(), type);
        if (keepsType)
            return tensor;
        given_.notes.push_back(fmt::format("The input {} is converted from {} to {}.",
                                           inQuotes(name), tensor.dtype, type.dtype));
        return converted(tensor, type.dtype);
    }

    const TypedGraph& types_;
    const InputSources& sources_;
    GivenInputs given_;
};

} // namespace

Result<GivenInputs> readInputs(const Model& model, const Bindings& bindings,
                               const InputSources& sources)
{
    if (sources.texts.empty() && sources.archive.empty() && sources.arrays.empty())
        return GivenInputs{};
    return readInputs(Inferencer().types(model, {.bindings = bindings}), sources);
}

Result<GivenInputs> readInputs(const TypedGraph& types, const InputSources& sources)
{
    return attempt([&] { return InputReader(types, sources).read(); });
}

InputFileKind kindOfFile(const std::filesystem::path& file)
{
    using enum InputFileKind;
    static const std::map<std::string, InputFileKind> byEnding{
        {".npy", Tensor}, {".pb", Tensor},  {".npz", Archive}, {".png", Image},
        {".jpg", Image},  {".jpeg", Image}, {".wav", Sound},   {".flac", Sound},
        {".ogg", Sound},  {".opus", Sound}, {".mp3", Sound},   {".aiff", Sound}};
    if (const auto opened = InputFile::open(file); opened && startsAsImage(Bytes(*opened)))
        return Image;
    const auto known = byEnding.find(lowerCase(file.extension().string()));
    return known == byEnding.end() ? Other : known->second;
}

Type withPinnedSizes(Type type, const TypedGraph& types)
{
    if (!type.shape)
        return type;
    for (const Asked& asked : openConditions(types)) {
        const auto& [relation, left, right] = asked.condition;
        if (relation == Condition::Relation::Equal && right.isNumber())
            std::ranges::replace(*type.shape, left, right);
        else if (relation == Condition::Relation::Equal && left.isNumber())
            std::ranges::replace(*type.shape, right, left);
    }
    return type;
}

} // namespace fixpoint
