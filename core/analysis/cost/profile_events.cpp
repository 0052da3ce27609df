#include "core/analysis/cost/profile_events.h"

#include "core/support/refuse.h"
#include "core/support/text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <ranges>

namespace fixpoint {
namespace {

constexpr std::string_view kernelEnding = "_kernel_time";

/// One execution of a kernel, in microseconds.
struct KernelCall {
    TimedKernel kernel;
    /// Tells apart the kernels of one name.
    std::string number;
    std::size_t run = 0;
    std::int64_t thread = 0;
    double start = 0;
    double duration = 0;
    /// Without the calls in its bodies, and on the device where that is known.
    double ownTime = 0;
    /// In the recording.
    std::size_t position = 0;
};

struct ProfilerEvents {
    std::vector<KernelCall> calls;
    /// Of each run.
    std::vector<double> durations;
    /// By the name of their kernel, or by "&" and its operator where it has none.
    std::map<std::string, std::vector<double>> deviceTimes;
};

bool needsEscaping(std::string_view name)
{
    return std::ranges::any_of(
        name, [](unsigned char letter) { return letter == '"' || letter == '\\' || letter < ' '; });
}

/// Up to version 1.26 at least, ONNX Runtime writes a kernel's name into its JSON as it is.
std::string withNamesEscaped(std::string_view text, const Model& model)
{
    constexpr std::string_view before = R"("name" :")";
    constexpr std::string_view after = R"(","args")";
    std::vector<std::string_view> awkward;
    for (std::size_t node = 0; node < model.nodes.size(); ++node)
        awkward.emplace_back(model.nodes[NodeId{node}].name);
    for (std::size_t value = 0; value < model.values.size(); ++value)
        awkward.emplace_back(model.values[ValueId{value}].name);
    std::erase_if(awkward, std::not_fn(needsEscaping));
    std::string mended;
    while (!awkward.empty() && text.contains(before)) {
        const std::size_t start = text.find(before) + before.size();
        const std::string_view name = text.substr(start, text.find(after, start) - start);
        const auto isInName = [&](std::string_view raw) { return name.contains(raw); };
        mended += text.substr(0, start);
        if (needsEscaping(name) && std::ranges::any_of(awkward, isInName)) {
            const std::string quoted =
                nlohmann::json(name).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
            mended.append(quoted, 1, quoted.size() - 2);
        } else {
            mended += name;
        }
        text.remove_prefix(start + name.size());
    }
    return mended.append(text);
}

/// WebGPU calls its events "node&operator&program", and leaves a node without a name blank.
std::string deviceKeyOfProgram(std::string_view name)
{
    const std::string_view nodeAndOperator = name.substr(0, name.rfind('&'));
    return std::string(nodeAndOperator.starts_with('&')
                           ? nodeAndOperator
                           : nodeAndOperator.substr(0, nodeAndOperator.rfind('&')));
}

std::string withoutEnding(std::string name)
{
    if (name.ends_with(kernelEnding))
        name.resize(name.size() - kernelEnding.size());
    return name;
}

ProfilerEvents eventsIn(const nlohmann::json& list)
{
    ProfilerEvents events;
    for (const nlohmann::json& event : list) {
        const std::string name = event.value("name", "");
        const double duration = event.value("dur", 0.0);
        const nlohmann::json& details = event.contains("args") ? event.at("args") : event;
        if (name == "model_run")
            events.durations.push_back(duration);
        else if (name.ends_with(kernelEnding))
            events.calls.push_back({.kernel = {withoutEnding(name), details.value("op_name", ""),
                                               details.value("provider", "")},
                                    .number = details.value("node_index", nlohmann::json()).dump(),
                                    .run = events.durations.size(),
                                    .thread = event.value("tid", std::int64_t{}),
                                    .start = event.value("ts", 0.0),
                                    .duration = duration,
                                    .ownTime = duration});
        else if (details.contains("parent_name"))
            events.deviceTimes[withoutEnding(details.at("parent_name"))].push_back(duration);
        else if (event.value("cat", "") == "Api" && name.contains('&'))
            events.deviceTimes[deviceKeyOfProgram(name)].push_back(duration);
    }
    return events;
}

/// Gives each call its kernel. A call that lies within another is in a body of that one, and its
/// time is taken out of the outer one's.
std::vector<RecordedKernel> sortIntoKernels(std::vector<KernelCall>& calls)
{
    std::ranges::stable_sort(
        calls, {}, [](const KernelCall& call) { return std::pair(call.run, call.start); });
    std::vector<RecordedKernel> kernels;
    std::map<std::tuple<std::optional<std::size_t>, std::string, std::string>, std::size_t> known;
    std::map<std::int64_t, std::vector<KernelCall*>> openByThread;
    for (KernelCall& call : calls) {
        const auto liesIn = [&](const KernelCall& outer) {
            return outer.run == call.run && outer.start < call.start &&
                   call.start < outer.start + outer.duration;
        };
        std::vector<KernelCall*>& open = openByThread[call.thread];
        while (!open.empty() && !liesIn(*open.back()))
            open.pop_back();
        std::optional<std::size_t> parent;
        if (!open.empty()) {
            parent = open.back()->position;
            open.back()->ownTime = std::max(open.back()->ownTime - call.duration, 0.0);
        }
        const auto [entry, isNew] =
            known.try_emplace({parent, call.kernel.name, call.number}, kernels.size());
        if (isNew)
            kernels.push_back({call.kernel, parent});
        call.position = entry->second;
        open.push_back(&call);
    }
    return kernels;
}

/// The host only dispatches the work of a GPU. The device has a clock of its own, so its events
/// are dealt out to the calls of their kernel by their order.
void takeDeviceTimes(ProfilerEvents& events)
{
    std::map<std::string, std::vector<KernelCall*>> callsByKey;
    for (KernelCall& call : events.calls) {
        const TimedKernel& kernel = call.kernel;
        if (events.deviceTimes.contains(kernel.name))
            callsByKey[kernel.name].push_back(&call);
        else if (numberInName(kernel) && kernel.provider != "CPUExecutionProvider")
            callsByKey["&" + kernel.opType].push_back(&call);
    }
    for (const auto& [key, times] : events.deviceTimes) {
        const std::vector<KernelCall*>& calls = callsByKey[key];
        for (KernelCall* call : calls)
            call->ownTime = 0;
        for (std::size_t index = 0; index < times.size() && !calls.empty(); ++index)
            calls[index * calls.size() / times.size()]->ownTime += times[index];
    }
}

/// Over `runs` runs, of which those that are not listed took no time.
double medianOf(const std::map<std::size_t, double>& timesByRun, std::size_t runs)
{
    std::vector<double> times(std::from_range, timesByRun | std::views::values);
    std::ranges::sort(times, std::greater());
    const auto ranked = [&](std::size_t rank) { return rank < times.size() ? times[rank] : 0; };
    return (ranked((runs - 1) / 2) + ranked(runs / 2)) / 2;
}

} // namespace

Recording readRecording(const std::string& text, const Model& model)
{
    ProfilerEvents events;
    try {
        events = eventsIn(nlohmann::json::parse(withNamesEscaped(text, model)));
    } catch (const nlohmann::json::exception& error) {
        refuse("That is no profile of ONNX Runtime: {}", printable(elided(error.what(), 200)));
    }
    Recording recording{sortIntoKernels(events.calls)};
    takeDeviceTimes(events);

    const std::size_t end = std::max<std::size_t>(events.durations.size(), 1);
    const std::size_t first = end > 1 ? 1 : 0;
    std::vector<std::map<std::size_t, double>> times(recording.kernels.size());
    std::map<std::size_t, double> rests;
    for (std::size_t run = first; run < events.durations.size(); ++run)
        rests[run] = events.durations[run];
    for (const KernelCall& call : events.calls) {
        if (call.run >= first && call.run < end) {
            times[call.position][call.run] += call.ownTime;
            rests[call.run] -= call.ownTime;
        }
    }
    for (auto [kernel, own] : std::views::zip(recording.kernels, times))
        kernel.microseconds = medianOf(own, end - first);
    recording.rest = std::max(medianOf(rests, end - first), 0.0);
    return recording;
}

} // namespace fixpoint
