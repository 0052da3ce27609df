#include "core/analysis/numbers/live_run.h"

#include "core/analysis/numbers/stale_part.h"
#include "core/infer/analysis.h"
#include "core/io/arrays/tensor_file.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <ranges>

namespace fixpoint {
namespace {

std::optional<Statistics> statisticsIfAny(const Tensor& tensor)
{
    const Result<Statistics> statistics = statisticsOf(tensor);
    return statistics ? std::optional(*statistics) : std::nullopt;
}

/// Infinite where they have different sizes.
double distanceBetween(const Tensor& actual, const Tensor& expected)
{
    if (elementCount(actual) != elementCount(expected))
        return HUGE_VAL;
    if (!isComparable(actual) || !isComparable(expected))
        return sameTensor(actual, expected) ? 0 : HUGE_VAL;
    return overallError(actual, expected);
}

/// Nothing where the value has no partner, or no longer fits that.
std::optional<Tensor> referenceOf(const LiveValue& value)
{
    const Tensor& own = value.trips.back();
    if (!value.drift || !isComparable(own) ||
        elementCount(own) != elementCount(value.drift->expected))
        return std::nullopt;
    return expectedFor(*value.drift, own);
}

void judgeOutputs(LiveRun& run)
{
    for (const Declaration& port : *run.index.model().main().outputs) {
        const auto found = run.values.find(port.value);
        if (found == run.values.end())
            continue;
        LiveValue& output = found->second;
        const Tensor& now = output.trips.back();
        if (output.original)
            output.shift = distanceBetween(now, *output.original);
        else
            output.original = now;
        const std::optional<Tensor> reference = referenceOf(output);
        output.isLikeReference = reference && deviationOf(now, *reference).error <= run.tolerance;
    }
}

void numberSteps(LiveRun& run, const TypedGraph& types)
{
    run.order.clear();
    for (const ValueId value : computedValues(types) | std::views::keys) {
        const auto found = run.values.find(value);
        if (found == run.values.end() || types.index().isStoredConstant(value))
            continue;
        run.order.push_back(value);
        found->second.step = static_cast<std::uint32_t>(run.order.size());
    }
}

/// For the values that have just got their numbers, producers first.
void measureDrift(LiveRun& run, std::span<const ValueId> fresh)
{
    for (const ValueId id : fresh) {
        LiveValue& value = run.values.at(id);
        if (!value.drift)
            continue;
        const std::optional<Tensor> reference = referenceOf(value);
        value.drift->error = reference ? distanceBetween(value.trips.back(), *reference) : HUGE_VAL;
        double inherited = 0;
        const NodeId producer = run.index.definition(id).producer;
        for (const ValueId input : producer ? run.index.reads(producer) : std::vector<ValueId>()) {
            if (const LiveValue* source = run.find(input); source && source->drift)
                inherited = std::max(inherited, source->drift->error);
        }
        value.drift->added = value.drift->error > inherited ? value.drift->error - inherited : 0;
    }
}

Tensor tensorFor(const Change& change, const LiveValue& value, const std::string& name)
{
    const Tensor& own = value.trips.back();
    if (!value.isTensor || !rawSize(own))
        refuse("{} holds no numbers that could be changed", inQuotes(name));
    if (change.source == Change::Source::Zeros)
        return tensorOfRaw(own.dtype, own.dims, std::string(*rawSize(own), '\0'));
    if (change.source == Change::Source::Reference) {
        if (const std::optional<Tensor> reference = referenceOf(value))
            return *reference;
        refuse("The other side of the comparison has no numbers for {}", inQuotes(name));
    }
    const Tensor loaded = orRefuse(loadTensor(change.file.path));
    if (loaded.dims != own.dims)
        refuse("{} holds {}, but {} is {} in this run",
               inQuotes(change.file.path.filename().string()), label(loaded.type()), inQuotes(name),
               label(own.type()));
    return orRefuse(castTensor(loaded, own.dtype));
}

bool fitsInput(const Tensor& tensor, const Type& declared)
{
    const auto fits = [](std::int64_t size, Dim dim) {
        return dim.number().value_or(size) == size;
    };
    return tensor.dtype == declared.dtype &&
           (!declared.shape || std::ranges::equal(tensor.dims, *declared.shape, fits));
}

/// The tensors that the run does not compute: those of its inputs and of its changes.
std::unordered_map<ValueId, Tensor> givenTensors(const LiveRun& last, const ModelIndex& index,
                                                 const Changes& changes)
{
    const Model& model = index.model();
    std::unordered_map<ValueId, Tensor> given;
    for (const Declaration& input : *model.main().inputs) {
        const auto kept = last.inputs.find(input.value);
        if (kept != last.inputs.end() && fitsInput(kept->second, input.type))
            given.insert(*kept);
        else if (!index.definition(input.value).isInitializer())
            throw Refusal(fmt::format("The last run has no numbers that fit the input {}",
                                      inQuotes(model.values[input.value].name)),
                          ErrorKind::NoRuntime);
    }
    for (const auto& [value, change] : changes) {
        const LiveValue* kept = last.find(value);
        if (!kept || model.values[value].graph != Model::mainGraph)
            refuse("Only a value of the main graph that the run has reached can be changed, and "
                   "{} is none",
                   inQuotes(model.values[value].name));
        const auto old = last.changes.find(value);
        given[value] = old != last.changes.end() && old->second == change
                           ? kept->trips.back()
                           : tensorFor(change, *kept, model.values[value].name);
    }
    return given;
}

void store(LiveRun& run, ValueId id, std::vector<Tensor> trips, bool isTensor)
{
    LiveValue& value = run.values[id];
    value.trips = std::move(trips);
    value.isTensor = isTensor;
    value.statistics = statisticsIfAny(value.trips.back());
}

/// Returns the values that got new numbers.
std::vector<ValueId> runPart(LiveRun& run, const StalePart& part, const TypedGraph& whole,
                             const RunSettings& settings, const Context& context)
{
    if (part.model.main().nodes->empty())
        return {};
    const TypedGraph types =
        Inferencer().types(part.model, {.operators = whole.options().operators});
    const Observed observed = computedValues(types);
    const RunResult result =
        orRefuse(runForReal(types, {{part.inputs}, observed, settings}, context).front());
    std::vector<ValueId> fresh;
    for (const auto& [value, type] : observed) {
        if (!isPresent(run.index, value) || run.index.isStoredConstant(value))
            continue;
        std::vector<Tensor> trips = tensorsOf(value, types.index(), part.inputs, result);
        if (trips.empty()) {
            run.values.erase(value);
            continue;
        }
        store(run, value, std::move(trips), !type.isContainer());
        fresh.push_back(value);
    }
    return fresh;
}

} // namespace

const LiveValue* LiveRun::find(ValueId value) const
{
    const auto found = values.find(value);
    return found == values.end() ? nullptr : &found->second;
}

bool isPresent(const ModelIndex& index, ValueId value)
{
    return value.index < index.model().values.size() && index.contains(value);
}

ValueId likeNamed(const Model& from, ValueId value, const ModelIndex& in)
{
    if (!value)
        return {};
    const std::string& name = from.values[value].name;
    // Sibling bodies may share a name.
    const bool keepsId = isPresent(in, value) && in.model().values[value].name == name;
    return keepsId ? value : in.findValue(name);
}

LiveRun liveRunOf(const Verification& verification, const TypedGraph& types)
{
    const KeptRun& kept = *verification.run;
    const auto own = [&](ValueId value) {
        return likeNamed(kept.types.model(), value, types.index());
    };
    LiveRun run{.index = types.index(), .tolerance = verification.tolerance()};
    for (const auto& [name, tensor] : kept.inputs) {
        if (const ValueId input = types.index().findValue(name)) {
            run.inputs[input] = tensor;
            store(run, input, {tensor}, true);
        }
    }
    for (const ObservedValue& observed : verification.values) {
        if (const ValueId value = own(observed.value); value && !run.index.isStoredConstant(value))
            run.values[value] = {.trips = kept.tripsOf(observed.value),
                                 .isTensor = !observed.inferred.isContainer(),
                                 .statistics = observed.statistics};
    }
    for (const ValueDrift& drift : verification.drift.values) {
        if (const auto found = run.values.find(own(drift.value)); found != run.values.end())
            found->second.drift = drift;
    }
    numberSteps(run, types);
    judgeOutputs(run);
    return run;
}

Result<LiveRun> renewed(const LiveRun& last, const TypedGraph& types, Changes changes,
                        const RunSettings& settings, const Context& context)
{
    return attempt([&] {
        const ModelIndex& index = types.index();
        std::erase_if(changes, [&](const auto& each) { return !isPresent(index, each.first); });
        const std::unordered_map<ValueId, Tensor> given = givenTensors(last, index, changes);
        const StalePart part = stalePartOf(last, index, changes, given);

        LiveRun run = last;
        run.index = index;
        run.nodesRun = part.model.main().nodes->size();
        std::erase_if(run.values, [&](const auto& each) {
            return !isPresent(index, each.first) || index.isStoredConstant(each.first);
        });
        std::vector<ValueId> fresh;
        for (const auto& [value, tensor] : given) {
            if (!changes.contains(value) && !last.changes.contains(value) && run.find(value))
                continue;
            store(run, value, {tensor}, true);
            fresh.push_back(value);
        }
        run.changes = std::move(changes);
        fresh.append_range(runPart(run, part, types, settings, context));
        measureDrift(run, fresh);
        numberSteps(run, types);
        judgeOutputs(run);
        return run;
    });
}

} // namespace fixpoint
