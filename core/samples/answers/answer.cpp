#include "core/samples/answers/answer.h"

#include <numeric>

namespace fixpoint {

double overlapOf(const Detection& a, const Detection& b)
{
    const auto areaOf = [](double width, double height) {
        return std::max(width, 0.0) * std::max(height, 0.0);
    };
    const double shared = areaOf(std::min(a.right, b.right) - std::max(a.left, b.left),
                                 std::min(a.bottom, b.bottom) - std::max(a.top, b.top));
    const double covered = areaOf(a.right - a.left, a.bottom - a.top) +
                           areaOf(b.right - b.left, b.bottom - b.top) - shared;
    return covered > 0 ? shared / covered : 0;
}

std::vector<std::size_t> bestClassesOf(const Answer& answer, std::size_t most)
{
    std::vector<std::size_t> classes(answer.numbers.size());
    std::iota(classes.begin(), classes.end(), 0);
    const std::size_t count = std::min(most, classes.size());
    std::ranges::partial_sort(
        classes, classes.begin() + static_cast<std::ptrdiff_t>(count), {},
        [&](std::size_t each) { return std::pair(-answer.numbers[each], each); });
    classes.resize(count);
    return classes;
}

} // namespace fixpoint
