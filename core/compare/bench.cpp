#include "core/compare/bench.h"

#include "core/compare/kept_run.h"
#include "core/compare/measure.h"
#include "core/compare/rounding.h"
#include "core/edit/declare.h"
#include "core/edit/draft.h"
#include "core/infer/analysis.h"
#include "core/support/refuse.h"

#include <future>
#include <ranges>

namespace fixpoint {
namespace {

/// The follower's sizes in a trial. Where the leader has not computed one of its inputs, they are
/// those that inference expects, since a run at other sizes would say nothing about that trial.
Result<Bindings> sizesOfFollower(const Pairing& pairing, const NamedTensors& leading,
                                 const NamedTensors& known)
{
    const Party& follower = pairing.follower();
    const Model& leader = pairing.leader().types.model();
    const TypedGraph expected = Inferencer().types(
        leader, {.bindings = sampleSizes(leader, {}, leading).value_or(Bindings{})});
    NamedTensors shapes = known;
    for (const ValuePair& pair : pairing.ports.inputs) {
        const ValueId input = pairing.inFollower(pair);
        const auto dims = expected.type(pairing.inLeader(pair)).shape.and_then(numbersOf);
        if (dims && follower.index().definition(input).isInput())
            shapes.try_emplace(follower.nameOf(input),
                               Tensor{.dtype = follower.types.type(input).dtype, .dims = *dims});
    }
    const Model& model = follower.types.model();
    const Result<Bindings> sizes = sampleSizes(model, {}, shapes);
    return sizes ? sizes : sampleSizes(model, {}, known);
}

/// What the follower takes from the leader's inputs, or from what that has computed.
NamedTensors inputsOfFollower(const Pairing& pairing, const NamedTensors& leading,
                              const RunResult& computed)
{
    const Party& follower = pairing.follower();
    NamedTensors inputs = follower.given;
    for (const ValuePair& pair : pairing.ports.inputs) {
        const ValueId input = pairing.inFollower(pair);
        if (!follower.index().definition(input).isInput() || follower.index().initializerOf(input))
            continue;
        const std::vector<Tensor> tensors =
            tensorsOf(pairing.inLeader(pair), pairing.leader().index(), leading, computed);
        if (!tensors.empty())
            inputs.try_emplace(follower.nameOf(input),
                               convertedInput(tensors.back(), follower.types.type(input).dtype));
    }
    if (std::ranges::all_of(requiredInputsOf(follower.index()),
                            [&](ValueId input) { return inputs.contains(follower.nameOf(input)); }))
        return inputs;
    const Model& model = follower.types.model();
    return sizesOfFollower(pairing, leading, inputs)
        .and_then([&](const Bindings& sizes) {
            return sampleInputs(Inferencer().types(model, {.bindings = sizes}), inputs, 1,
                                {.fill = SampleStyle::Fill::Varied});
        })
        .value_or(inputs);
}

bool followerWaits(const Pairing& pairing)
{
    const ModelIndex& leader = pairing.leader().index();
    return std::ranges::any_of(pairing.ports.inputs, [&](const ValuePair& pair) {
        const ValueId value = pairing.inLeader(pair);
        return leader.definition(value).producer && !leader.isStoredConstant(value);
    });
}

void checkStop(const Context& context)
{
    if (context.stop.stop_requested())
        refuse("The run was cancelled");
}

} // namespace

void Watched::add(const ValuePair& pair)
{
    own.push_back(pair.own);
    other.push_back(pair.other);
}

Bench::Bench(const Pairing& pairing, Watched watched, std::optional<double> tolerance)
    : pairing_(pairing), watched_(std::move(watched)), tolerance_(tolerance)
{
    for (const auto* pairs : {&pairing.ports.inputs, &pairing.ports.outputs}) {
        for (const ValuePair& pair : *pairs)
            watched_.add(pair);
    }
}

std::vector<Result<RunResult>> Bench::runParty(const TypedGraph& types, bool isOwn,
                                               std::span<const Bout> bouts,
                                               const Context& context) const
{
    const Party& party = isOwn ? pairing_.own : pairing_.other;
    RunSeries series{.settings = party.settings};
    for (const Bout& bout : bouts)
        series.inputs.push_back(isOwn ? bout.inputs.own : bout.inputs.other);
    for (const ValueId value : std::set(std::from_range, isOwn ? watched_.own : watched_.other)) {
        const Definition& source = party.index().definition(value);
        const bool isMain = party.types.model().values[value].graph == Model::mainGraph;
        if (!isMain || (source.producer && !source.isOutput))
            series.observed.emplace_back(value, commonType(party.types, value));
    }
    return runForReal(types, series, context);
}

void Bench::run(std::span<const Trial> trials, const Context& context)
{
    const bool ownLeads = pairing_.ownLeads;
    const auto leading = ownLeads ? &TrialInputs::own : &TrialInputs::other;
    const auto following = ownLeads ? &TrialInputs::other : &TrialInputs::own;
    std::vector<Bout> bouts;
    for (const Trial& trial : trials)
        bouts.emplace_back(trial.title, trial.kind).inputs.*leading = trial.inputs;
    if (!followerWaits(pairing_)) {
        for (Bout& bout : bouts)
            bout.inputs.*following = inputsOfFollower(pairing_, bout.inputs.*leading, {});
        return run(std::move(bouts), context);
    }
    auto first = runParty(pairing_.leader().types, ownLeads, bouts, context.part(0, 0.5));
    for (auto [bout, result] : std::views::zip(bouts, first)) {
        bout.inputs.*following =
            inputsOfFollower(pairing_, bout.inputs.*leading, result.value_or(RunResult{}));
    }
    auto second = runParty(pairing_.follower().types, !ownLeads, bouts, context.part(0.5, 1));
    checkStop(context);
    for (auto [bout, led, followed] : std::views::zip(bouts, first, second)) {
        bout.own = ownLeads ? led : followed;
        bout.other = ownLeads ? followed : led;
    }
    bouts_.append_range(bouts);
    noisy_.clear();
}

void Bench::run(std::vector<Bout> bouts, const Context& context)
{
    auto others = std::async(std::launch::async, [&] {
        return runParty(pairing_.other.types, false, bouts, {context.runner, context.stop});
    });
    const auto own = runParty(pairing_.own.types, true, bouts, context);
    const auto other = others.get();
    checkStop(context);
    for (auto [bout, ownResult, otherResult] : std::views::zip(bouts, own, other)) {
        bout.own = ownResult;
        bout.other = otherResult;
    }
    bouts_.append_range(bouts);
    noisy_.clear();
}

std::vector<Bout> Bench::completeBouts() const
{
    return {std::from_range, bouts_ | std::views::filter(&Bout::isComplete)};
}

double Bench::noiseOf(ValueId other, std::size_t bout, double share, const Context& context)
{
    const Party& party = pairing_.other;
    if (!noisy_.contains(share)) {
        const TypedGraph types =
            Inferencer().types(withNoise(party.types, party.varying, share), party.types.options());
        noisy_[share] = runParty(types, false, bouts_, {context.runner, context.stop});
        checkStop(context);
    }
    const Result<RunResult>& noisy = noisy_[share][bout];
    const NamedTensors& inputs = bouts_[bout].inputs.other;
    if (!noisy)
        return 0;
    return errorBetween(tensorsOf(other, party.index(), inputs, *noisy),
                        tensorsOf(other, party.index(), inputs, *bouts_[bout].other));
}

void Bench::widenExtremes(const Context& context)
{
    std::vector<Bout*> extremes;
    for (Bout& bout : bouts_ | std::views::filter(&Bout::isExtreme))
        extremes.push_back(&bout);
    for (const bool isOwn : {true, false}) {
        const Party& party = isOwn ? pairing_.own : pairing_.other;
        Draft draft(party.index(), context);
        widenHalves(draft);
        const TypedGraph types =
            Inferencer().types(std::move(draft).finish().model, party.types.options());
        std::vector<Bout> widened;
        for (const Bout* bout : extremes) {
            TrialInputs& inputs = widened.emplace_back(*bout).inputs;
            for (auto& [name, tensor] : isOwn ? inputs.own : inputs.other)
                tensor = convertedInput(tensor, types.type(types.index().findValue(name)).dtype);
        }
        const auto results = runParty(types, isOwn, widened, context.part(0.9, 0.9));
        checkStop(context);
        for (const auto [bout, result] : std::views::zip(extremes, results))
            (isOwn ? bout->own : bout->other) = result;
    }
}

Assessment Bench::assess(const ValuePair& pair, std::string_view subject, const Context& context)
{
    const double ofOwn = pairing_.own.tolerances.at(pair.own);
    const double ofOther = pairing_.other.tolerances.at(pair.other);
    // A value of an unknown operator may have no inferred type.
    const double narrowest =
        std::max(ofOwn, ofOther) > 0 ? std::max(ofOwn, ofOther) : toleranceOf(DType::Float32);
    const bool isNarrow = narrowest >= toleranceOf(DType::Float16);
    std::vector<Reading> readings;
    for (std::size_t position = 0; position < bouts_.size(); ++position) {
        const Bout& bout = bouts_[position];
        if (!bout.isComplete())
            continue;
        readings.push_back(
            {bout.title, bout.kind,
             tensorsOf(pair.own, pairing_.own.index(), bout.inputs.own, *bout.own),
             tensorsOf(pair.other, pairing_.other.index(), bout.inputs.other, *bout.other),
             [&, position] {
                 return noiseOf(pair.other, position, noiseShareFor(narrowest), context);
             }});
        Reading& reading = readings.back();
        if (pairing_.ports.gainsBatch && reading.expected.size() == 1 &&
            reading.actual.size() == 1 && reading.expected[0].dims.empty() &&
            reading.actual[0].dims.size() == 1)
            reading.expected[0].dims = {1};
    }
    const bool judgesRounding = tolerance_ || (isNarrow && ofOwn != ofOther);
    Assessment result = fixpoint::assess(subject, readings,
                                         {tolerance_.value_or(narrowest), judgesRounding, isNarrow,
                                          comesFromActivation(pairing_.other.types, pair.other)});
    if (isNarrow && result.reading && readings[*result.reading].isExtreme() &&
        !std::exchange(areExtremesWidened_, true)) {
        widenExtremes(context);
        return assess(pair, subject, context);
    }
    result.name = pairing_.own.nameOf(pair.own);
    if (result.reading)
        result.inputs = completeBouts()[*result.reading].inputs;
    return result;
}

} // namespace fixpoint
