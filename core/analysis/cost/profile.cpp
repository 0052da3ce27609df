#include "core/analysis/cost/profile.h"

#include "core/run/sample_inputs.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <nlohmann/json.hpp>

#include <ranges>

namespace fixpoint {
namespace {

/// A fused node is named after a node or a value, with something added.
NodeId originOfKernel(const ModelIndex& index, std::string_view name)
{
    constexpr std::size_t longestAddition = 60;
    if (name.starts_with("fused "))
        name.remove_prefix(name.find(' ') + 1);
    for (std::size_t cut = 0; cut < std::min(name.size(), longestAddition); ++cut) {
        const std::string_view start = name.substr(0, name.size() - cut);
        if (cut > 0 && name[start.size()] != '_' && name[start.size()] != '/')
            continue;
        if (const NodeId node = index.findNode(start))
            return node;
        if (const ValueId value = index.findValue(start); value && index.definition(value).producer)
            return index.definition(value).producer;
    }
    return {};
}

Profile readProfile(const Model& model, const std::string& text)
{
    constexpr std::string_view ending = "_kernel_time";
    const ModelIndex index(model);
    std::map<std::string, TimedKernel> kernels;
    try {
        const nlohmann::json events = nlohmann::json::parse(text);
        const auto endsRun = [](const nlohmann::json& event) {
            return event.value("name", "") == "model_run";
        };
        const auto runs = std::ranges::count_if(events, endsRun);
        bool isWarm = runs < 2;
        for (const nlohmann::json& event : events) {
            std::string name = event.value("name", "");
            isWarm = isWarm || endsRun(event);
            if (!isWarm || !name.ends_with(ending))
                continue;
            name.resize(name.size() - ending.size());
            const auto [entry, isNew] =
                kernels.try_emplace(name, name, event.at("args").value("op_name", ""),
                                    event.at("args").value("provider", ""));
            TimedKernel& kernel = entry->second;
            kernel.microseconds +=
                event.value("dur", 0.0) / static_cast<double>(std::max<std::int64_t>(runs - 1, 1));
            if (isNew)
                kernel.node = originOfKernel(index, name);
            if (isNew && kernel.node)
                kernel.isFused = model.nameOf(kernel.node) != name ||
                                 model.nodes[kernel.node].opType != kernel.opType;
        }
    } catch (const nlohmann::json::exception& error) {
        refuse("That is no profile of ONNX Runtime: {}", printable(elided(error.what(), 200)));
    }
    if (std::ranges::none_of(
            kernels, [](const auto& entry) { return static_cast<bool>(entry.second.node); }))
        refuse("The profile names none of the model's nodes");
    Profile profile(std::from_range, kernels | std::views::values);
    std::ranges::stable_sort(profile, std::greater(), &TimedKernel::microseconds);
    return profile;
}

} // namespace

Result<Profile> profileOf(const Model& model, const VerifyOptions& options, const Context& context)
{
    constexpr int runs = 9;
    Model named = model;
    for (const NodeId node : *model.main().nodes) {
        if (model.nodes[node].name.empty())
            named.nodes.edit(node).name = model.nameOf(node);
    }
    RunSettings settings = options.settings;
    settings.optimisation = Optimisation::All;
    return attempt([&] {
        std::string text;
        orRefuse(runOnSamples(named, options.bindings, options.inputs, options.seed,
                              [&](const TypedGraph& /*types*/, const NamedTensors& inputs) {
                                  return profileInRuntime(named, {inputs, {}, settings}, runs,
                                                          context)
                                      .transform([&](std::string written) {
                                          text = std::move(written);
                                          return RunResult{};
                                      });
                              })
                     .result);
        return readProfile(model, text);
    });
}

Result<Profile> loadProfile(const Model& model, const std::filesystem::path& path)
{
    constexpr std::uint64_t largestFile = 1U << 29U;
    return attempt([&] { return readProfile(model, orRefuse(readFile(path, largestFile))); });
}

} // namespace fixpoint
