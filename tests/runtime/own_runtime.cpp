#include <dlfcn.h>
#include <onnxruntime/core/session/onnxruntime_c_api.h>

#include <array>
#include <cstdint>

// Stands in for a user's own ONNX Runtime. It is the real one, but claims another provider.

namespace {

OrtStatus* listProviders(char*** names, int* count) noexcept
{
    static std::array<char, 32> name{"HomeMadeExecutionProvider"};
    static char* first = name.data();
    *names = &first;
    *count = 1;
    return nullptr;
}

const OrtApi* apiOf(std::uint32_t version) noexcept
{
    const auto real = reinterpret_cast<decltype(&OrtGetApiBase)>(
        dlsym(dlopen(FIXPOINT_REAL_RUNTIME, RTLD_NOW), "OrtGetApiBase"));
    static OrtApi api = *real()->GetApi(version);
    api.GetAvailableProviders = listProviders;
    api.ReleaseAvailableProviders = [](char** /*names*/, int /*count*/) noexcept -> OrtStatus* {
        return nullptr;
    };
    return &api;
}

} // namespace

[[gnu::visibility("default")]] const OrtApiBase* OrtGetApiBase() noexcept
{
    static const OrtApiBase base{apiOf, []() noexcept { return "own"; }};
    return &base;
}
