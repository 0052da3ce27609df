#include "app/runner/providers.h"

#include "core/support/refuse.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <set>

namespace fixpoint::runner {
namespace {

using ProviderOptions = std::unordered_map<std::string, std::string>;

constexpr std::uint32_t firstApiWithPlugIns = 23;

std::string shortNameOf(std::string_view provider)
{
    return std::string(provider.substr(0, provider.find("ExecutionProvider")));
}

bool isSameProvider(std::string_view a, std::string_view b)
{
    return lowerCase(shortNameOf(a)) == lowerCase(shortNameOf(b));
}

/// The devices that the plug-in adds.
std::vector<Ort::ConstEpDevice> registerPlugIn(Ort::Env& environment,
                                               const std::filesystem::path& library)
{
    if (!hasApi(firstApiWithPlugIns))
        refuse("a plug-in provider needs version 1.{} or later, not {}", firstApiWithPlugIns,
               runtimeVersion());
    const std::set<const OrtEpDevice*> builtIn(std::from_range, environment.GetEpDevices());
    environment.RegisterExecutionProviderLibrary(library.stem().c_str(),
                                                 std::filesystem::absolute(library).string());
    std::vector<Ort::ConstEpDevice> devices = environment.GetEpDevices();
    std::erase_if(devices, [&](const OrtEpDevice* device) { return builtIn.contains(device); });
    if (devices.empty())
        refuse("the plug-in {} finds no device on this machine", inQuotes(library.string()));
    return devices;
}

void appendBuiltIn(Ort::SessionOptions& options, const std::string& name,
                   const ProviderOptions& chosen)
{
    if (name == "CUDA") {
        Ort::CUDAProviderOptions cuda;
        cuda.Update(chosen);
        options.AppendExecutionProvider_CUDA_V2(*cuda);
    } else if (name == "Tensorrt") {
        Ort::TensorRTProviderOptions tensorrt;
        tensorrt.Update(chosen);
        options.AppendExecutionProvider_TensorRT_V2(*tensorrt);
    } else {
        // Before version 1.22, only the short names are known.
        options.AppendExecutionProvider(hasApi(22) ? name + "ExecutionProvider" : name, chosen);
    }
}

} // namespace

void appendProvider(Ort::Env& environment, Ort::SessionOptions& options,
                    const RunSettings& settings)
{
    const ProviderOptions chosen(settings.providerOptions.begin(), settings.providerOptions.end());
    std::vector<std::string> names;
    if (!settings.providerLibrary.empty()) {
        for (const Ort::ConstEpDevice& device :
             registerPlugIn(environment, settings.providerLibrary)) {
            if (settings.provider.empty() || isSameProvider(device.EpName(), settings.provider)) {
                options.AppendExecutionProvider_V2(environment, {device}, chosen);
                return;
            }
            names.push_back(shortNameOf(device.EpName()));
        }
    }
    if (settings.provider.empty() || isSameProvider(settings.provider, "CPU")) {
        if (!chosen.empty())
            refuse("the provider CPU takes no options");
        return;
    }
    for (const std::string& provider : Ort::GetAvailableProviders()) {
        if (isSameProvider(provider, settings.provider))
            return appendBuiltIn(options, shortNameOf(provider), chosen);
        names.push_back(shortNameOf(provider));
    }
    refuse("version {} has no provider {}, but only {}", runtimeVersion(),
           inQuotes(settings.provider), fmt::join(names, ", "));
}

} // namespace fixpoint::runner
