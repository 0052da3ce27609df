#include "core/transform/own_operators.h"

#include "core/edit/fragment.h"
#include "core/io/output_guard.h"
#include "core/ops/declared_operators.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/opset/ir_version.h"

namespace fixpoint {

FIXPOINT_EDIT(AddFunctions)

void AddFunctions::apply(Draft& draft) const
{
    const std::size_t before = draft.model().functions->size();
    copyCalledFunctions(orRefuse(loadSecondModel(draft.model(), file)), draft, 0);
    if (draft.model().functions->size() == before)
        refuse("{} defines none of the model's operators", inQuotes(file.string()));
    constexpr std::int64_t firstWithFunctions = 8;
    setIrVersion(draft, std::max(draft.model().header->irVersion.value_or(0), firstWithFunctions));
}

bool holdsFunctions(const std::filesystem::path& path)
{
    return lowerCase(path.extension().string()).starts_with(".onnx");
}

Result<Registry> loadDeclaredOperators(const Registry& registry, const std::filesystem::path& path)
{
    constexpr std::uint64_t largestFile = 1U << 20U;
    return readFile(path, largestFile).and_then([&](const std::string& text) {
        return withDeclaredOperators(registry, text).transform_error([&](const Error& error) {
            return Error{fmt::format("Cannot read {}: {}", inQuotes(path.string()), error.message)};
        });
    });
}

} // namespace fixpoint
