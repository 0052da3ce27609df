#include "core/analysis/cost/profile.h"

#include "core/analysis/cost/kernel_origins.h"
#include "core/run/sample_inputs.h"
#include "core/support/refuse.h"

#include <algorithm>

namespace fixpoint {
namespace {

Profile readProfile(const Model& model, const std::string& text)
{
    Recording recording = readRecording(text, model);
    findOrigins(model, recording.kernels);
    Profile profile(recording.kernels.begin(), recording.kernels.end());
    if (recording.rest > 0)
        profile.push_back({.name = "Between the kernels",
                           .microseconds = recording.rest,
                           .origin = KernelOrigin::Rest});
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
        const NamedTensors given = withFirstSample(model, options, context).inputs;
        orRefuse(runOnSamples(named, options.bindings, given, options.seed,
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
    return attempt([&] {
        Profile profile = readProfile(model, orRefuse(readFile(path, largestFile)));
        if (std::ranges::none_of(profile, [](const TimedKernel& kernel) {
                return kernel.node || kernel.origin == KernelOrigin::Compiled;
            }))
            refuse("The profile names none of the model's nodes");
        return profile;
    });
}

} // namespace fixpoint
