#include "core/compare/trials.h"

#include "core/infer/analysis.h"
#include "core/ir/port_roles.h"
#include "core/run/pieces.h"
#include "core/samples/sample_feed.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <ranges>

namespace fixpoint {
namespace {

class TrialMaker {
public:
    using Sizes = SampleStyle::Sizes;
    using Fill = SampleStyle::Fill;

    TrialMaker(const Pairing& pairing, std::uint64_t seed)
        : leader_(pairing.leader()), uses_(inputUsesOf(leader_.types)), seed_(seed)
    {
        const InputUses followers = inputUsesOf(pairing.follower().types);
        for (const ValuePair& pair : pairing.ports.inputs) {
            const auto use = followers.find(pairing.follower().nameOf(pairing.inFollower(pair)));
            if (use != followers.end())
                uses_[leader_.nameOf(pairing.inLeader(pair))].merge(use->second);
        }
    }

    std::vector<Trial> make(SampleStyle ordinary, bool withExtremes) &&
    {
        sparesParameters_ = hasSizesFromData(typesAt(ordinary.sizes));
        const bool areAllGiven =
            std::ranges::all_of(requiredInputsOf(leader_.index()), [&](ValueId input) {
                return leader_.given.contains(leader_.nameOf(input));
            });
        add({areAllGiven ? "on the given inputs" : "on random inputs", inputsIn(ordinary)});
        if (areAllGiven)
            return std::move(trials_);

        // The other trials take one sample, unless more cost next to nothing.
        const bool isLight = isCheapToRun();
        const Sizes usual =
            ordinary.sizes == Sizes::Distinct && !isLight ? Sizes::Single : ordinary.sizes;
        const Sizes larger = ordinary.sizes == Sizes::Long ? Sizes::Long : Sizes::Larger;
        addStyled("at the least sizes", {Sizes::Least, Fill::Positive});
        if (isLight || variesWith(Fill::Varied))
            addStyled("at other sizes, with holes in the masks", {larger, Fill::Varied});
        if (isLight || variesWith(Fill::Counts))
            addStyled("on varied integers", {usual, Fill::Counts});
        addSwitches();
        addMasksAlone(larger);
        if (isLight)
            addSizesOfOne(ordinary);
        addPaddingInFront(usual);
        if (withExtremes && scalesWith(Fill::Counts)) {
            addStyled("on large numbers", {usual, Fill::Counts, 10});
            addFlagsOff({usual, Fill::Counts, 10});
            addStyled("on small numbers", {usual, Fill::Plain, 1e-3});
            if (isLight)
                addStyled("on very large numbers", {usual, Fill::Plain, 1e3});
        }
        return std::move(trials_);
    }

private:
    static bool hasSizesFromData(const TypedGraph& types)
    {
        return std::ranges::any_of(types.index().graph(Model::mainGraph).values,
                                   [&](ValueId value) {
                                       const Type& type = types.type(value);
                                       return type.shape && !type.elementCount().isNumber();
                                   });
    }

    static bool areSame(const NamedTensors& a, const NamedTensors& b)
    {
        return std::ranges::equal(a | std::views::values, b | std::views::values, sameTensor);
    }

    bool isCheapToRun() const
    {
        constexpr std::uint64_t fewBytes = 4U << 20U;
        constexpr std::uint64_t fewElements = 1U << 16U;
        std::uint64_t elements = 0;
        for (const Tensor& input : trials_.front().inputs | std::views::values)
            elements += elementCount(input).value_or(0);
        return elements <= fewElements && weightBytesOf(leader_.types.model()) <= fewBytes;
    }

    /// Whether a fill gives other inputs than the one before it.
    bool variesWith(Fill fill)
    {
        const Fill simpler = fill == Fill::Counts ? Fill::Varied : Fill::Plain;
        const bool hasOtherSizes =
            fill == Fill::Varied && !areSame(inputsIn({Sizes::Single}), inputsIn({Sizes::Larger}));
        return hasOtherSizes ||
               !areSame(inputsIn({Sizes::Single, fill}), inputsIn({Sizes::Single, simpler}));
    }

    bool scalesWith(Fill fill)
    {
        return !areSame(inputsIn({Sizes::Single, fill}), inputsIn({Sizes::Single, fill, 10}));
    }

    const TypedGraph& typesAt(Sizes sizes)
    {
        if (!types_.contains(sizes)) {
            const Model& model = leader_.types.model();
            const Bindings bindings = orRefuse(
                sampleSizes(model, leader_.types.options().bindings, leader_.given, {sizes}));
            types_.emplace(sizes, inferencer_.types(leader_.index(), {.bindings = bindings}, {}));
        }
        return types_.at(sizes);
    }

    NamedTensors inputsIn(SampleStyle style)
    {
        style.sparesParameters = sparesParameters_;
        return orRefuse(sampleInputs(typesAt(style.sizes), leader_.given, seed_ + trials_.size(),
                                     style, uses_));
    }

    void add(Trial trial)
    {
        if (std::ranges::none_of(trials_, [&](const Trial& earlier) {
                return areSame(earlier.inputs, trial.inputs);
            }))
            trials_.push_back(std::move(trial));
    }

    void addStyled(std::string title, SampleStyle style)
    {
        if (Result<NamedTensors> inputs = attempt([&] { return inputsIn(style); }))
            add({std::move(title), std::move(*inputs),
                 style.scale == 1 ? TrialKind::Ordinary : TrialKind::Extreme});
    }

    /// A size of 1 broadcasts, which shows only while the others are larger.
    void addSizesOfOne(SampleStyle ordinary)
    {
        constexpr std::size_t mostSizes = 4;
        const Bindings& fixed = leader_.types.options().bindings;
        const Model& model = leader_.types.model();
        ordinary.sparesParameters = sparesParameters_;
        for (const NamedSize& size : leader_.types.sizes().all() | std::views::take(mostSizes)) {
            if (size.isFormula || size.dim.isNumber() || leader_.types.sizes().all().size() < 2)
                continue;
            Bindings bindings = fixed;
            bindings[size.name] = 1;
            const Result<NamedTensors> inputs =
                sampleSizes(model, bindings, leader_.given, ordinary)
                    .and_then([&](const Bindings& all) {
                        return sampleInputs(
                            inferencer_.types(leader_.index(), {.bindings = all}, {}),
                            leader_.given, seed_ + trials_.size(), ordinary, uses_);
                    });
            if (inputs)
                add({fmt::format("with {} at 1", inQuotes(size.name)), *inputs});
        }
    }

    /// Masks that hide the same places would never show what one of them does alone.
    void addMasksAlone(Sizes sizes)
    {
        constexpr std::size_t mostMasks = 4;
        std::vector<std::string> masks;
        for (const auto& [name, tensor] : trials_.front().inputs) {
            const bool isMask = tensor.dtype == DType::Bool || roleOfPort(name) == PortRole::Mask;
            if (isMask && elementCount(tensor) > 1 && !leader_.given.contains(name))
                masks.push_back(name);
        }
        if (masks.size() < 2)
            return;
        for (const std::string& mask : masks | std::views::take(mostMasks)) {
            const Result<NamedTensors> inputs = attempt([&] {
                NamedTensors plain = inputsIn({sizes, Fill::Plain});
                plain[mask] = inputsIn({sizes, Fill::Varied}).at(mask);
                return plain;
            });
            if (inputs)
                add({fmt::format("with holes in {} alone", inQuotes(mask)), *inputs});
        }
    }

    void addPaddingInFront(Sizes sizes)
    {
        NamedTensors inputs = inputsIn({sizes, Fill::PaddedInFront});
        if (!areSame(inputs, inputsIn({sizes, Fill::Plain})))
            add({"with the padding in front", std::move(inputs), TrialKind::Degenerate});
    }

    /// A flag picks a branch, whose bounds need large numbers of their own.
    void addFlagsOff(SampleStyle large)
    {
        NamedTensors inputs = inputsIn(large);
        bool hasFlags = false;
        for (auto& [name, tensor] : inputs) {
            if (tensor.dtype != DType::Bool || elementCount(tensor) != 1 ||
                leader_.given.contains(name))
                continue;
            tensor = tensorOfReals(DType::Bool, tensor.dims, std::array{0.0});
            hasFlags = true;
        }
        if (hasFlags)
            add({"on large numbers, with the flags off", std::move(inputs), TrialKind::Extreme});
    }

    /// A single number that the graph compares with others picks what is computed. Each case gets
    /// a trial.
    void addSwitches()
    {
        constexpr std::size_t mostSwitches = 12;
        const NamedTensors ordinary = trials_.front().inputs;
        const std::size_t most = trials_.size() + mostSwitches;
        for (const auto& [name, tensor] : ordinary) {
            if (elementCount(tensor) != 1 || leader_.given.contains(name))
                continue;
            std::vector<double> cases;
            if (tensor.dtype == DType::Bool)
                cases = {0};
            for (const double threshold : uses_[name].thresholds)
                cases.append_range(std::array{threshold, threshold + 1, threshold - 1});
            for (const double number : cases) {
                Trial trial{fmt::format("with {} at {}", inQuotes(name), number), ordinary};
                trial.inputs[name] = tensorOfReals(tensor.dtype, tensor.dims, {&number, 1});
                if (trials_.size() < most && tensor.dtype != DType::String)
                    add(std::move(trial));
            }
        }
    }

    const Party& leader_;
    InputUses uses_;
    std::uint64_t seed_;
    Inferencer inferencer_;
    std::map<Sizes, TypedGraph> types_;
    bool sparesParameters_ = false;
    std::vector<Trial> trials_;
};

} // namespace

std::vector<Trial> trialsFor(const Pairing& pairing, SampleStyle ordinary, std::uint64_t seed,
                             bool withExtremes)
{
    return TrialMaker(pairing, seed).make(ordinary, withExtremes);
}

std::vector<Trial> trialsOn(const Samples& samples, const Pairing& pairing, const Context& context)
{
    // A search asks the judge dozens of times, and each trial keeps inner values on disk.
    constexpr std::size_t mostTrials = 8;
    const Party& leader = pairing.leader();
    std::vector<Trial> trials;
    for (auto& [sample, inputs] :
         SampleFeed(samples, leader.types, context, leader.given).spread(mostTrials))
        trials.push_back({"on the sample " + inQuotes(samples.nameOf(sample)), std::move(inputs)});
    return trials;
}

std::vector<Trial> extremeTrialsFor(const Pairing& pairing, std::uint64_t seed)
{
    std::vector<Trial> trials = attempt([&] {
                                    return trialsFor(pairing, sampleStyles.front(), seed, true);
                                }).value_or(std::vector<Trial>());
    for (Trial& trial : trials) {
        if (trial.kind == TrialKind::Ordinary)
            trial.kind = TrialKind::Extreme;
    }
    return trials;
}

} // namespace fixpoint
