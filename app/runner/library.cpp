#include "app/runner/library.h"

#include "core/support/process.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <charconv>
#include <cstdlib>

namespace fixpoint::runner {
namespace {

namespace fs = std::filesystem;

std::string versionInUse;

/// 24 for "1.24.2".
std::uint32_t apiOf(std::string_view version)
{
    std::uint32_t minor = oldestApi;
    if (version.starts_with("1."))
        std::from_chars(version.begin() + 2, version.end(), minor);
    return minor;
}

fs::path defaultLibrary()
{
    constexpr std::string_view stem = "libonnxruntime.so.";
    const fs::path home = programFolder().parent_path();
    std::error_code absent;
    if (fs::exists(home / "__init__.py", absent)) {
        for (const fs::path& file :
             fs::directory_iterator(home.parent_path() / "onnxruntime" / "capi", absent)) {
            const std::string name = file.filename();
            if (name.starts_with(stem) && apiOf(name.substr(stem.size())) >= oldestApi)
                return file;
        }
    }
    return home / "lib" / "fixpoint" / "libonnxruntime.so";
}

/// The C API lacked float8_e8m0 at first, so its numbers for the later types are not ONNX's.
constexpr auto renumbered = std::to_array<std::pair<DType, int>>(
    {{DType::UInt2, 24}, {DType::Int2, 25}, {DType::Float8E8M0, 26}});

/// Some versions give their own numbers, but take ONNX's.
bool takesOwnNumbers()
{
    constexpr auto probe = static_cast<ONNXTensorElementDataType>(25);
    const std::int64_t length = 1;
    return Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), &length, 1, probe)
               .GetTensorTypeAndShapeInfo()
               .GetElementType() == probe;
}

} // namespace

std::string useRuntime(const fs::path& library)
{
    // Official builds report to their makers unless told not to, and a model may be a secret.
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread has started yet
    ::setenv("ORT_DISABLE_TELEMETRY", "1", 0);
    const fs::path file = library.empty() ? defaultLibrary() : library;
    const OrtApiBase* base = reinterpret_cast<decltype(&OrtGetApiBase)>(
        orRefuse(functionOfLibrary(file, "OrtGetApiBase")))();
    versionInUse = base->GetVersionString();
    // Asking for a version that it lacks would make it print a complaint.
    const OrtApi* api =
        hasApi(oldestApi)
            ? base->GetApi(std::min<std::uint32_t>(apiOf(versionInUse), ORT_API_VERSION))
            : nullptr;
    if (!api)
        refuse("{} is version {}, but Fixpoint needs 1.{} or later", inQuotes(file.string()),
               versionInUse, oldestApi);
    Ort::InitApi(api);
    return versionInUse;
}

const std::string& runtimeVersion()
{
    return versionInUse;
}

bool hasApi(std::uint32_t api)
{
    return apiOf(versionInUse) >= api;
}

DType fromRuntime(ONNXTensorElementDataType number)
{
    const auto* own = std::ranges::find(renumbered, number, &std::pair<DType, int>::second);
    return own == renumbered.end() ? dtypeFromNumber(number) : own->first;
}

ONNXTensorElementDataType toRuntime(DType dtype)
{
    const auto* own = std::ranges::find(renumbered, dtype, &std::pair<DType, int>::first);
    const bool isRenumbered = own != renumbered.end() && takesOwnNumbers();
    return static_cast<ONNXTensorElementDataType>(isRenumbered ? own->second
                                                               : std::to_underlying(dtype));
}

const char* dataOf(Ort::ConstValue tensor)
{
    // The call for constant data came only with version 1.23.
    return Ort::UnownedValue(const_cast<OrtValue*>(static_cast<const OrtValue*>(tensor)))
        .GetTensorMutableData<char>();
}

} // namespace fixpoint::runner
