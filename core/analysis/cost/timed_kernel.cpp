#include "core/analysis/cost/timed_kernel.h"

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include <array>

namespace fixpoint {

std::string_view toString(KernelOrigin origin)
{
    return std::array{"own", "fused", "expanded", "compiled", "added", "rest"}.at(
        static_cast<std::size_t>(origin));
}

std::optional<std::size_t> numberInName(const TimedKernel& kernel)
{
    std::string_view digits = kernel.name;
    std::size_t number = 0;
    if (absl::ConsumePrefix(&digits, kernel.opType + "_") && absl::SimpleAtoi(digits, &number))
        return number;
    return std::nullopt;
}

} // namespace fixpoint
