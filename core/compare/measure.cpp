#include "core/compare/measure.h"

#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace fixpoint {
namespace {

/// Exporters mask with -10000 or less.
constexpr double hugeMagnitude = 9000;
/// A huge entry is a mask only where it stands this far above all others.
constexpr double maskGap = 30;
/// A part has few elements, so its error scatters more than that of the whole.
constexpr double partSlack = 5;
/// A smaller row or channel may be near 0 by chance, so it has no size of its own.
constexpr std::uint64_t fewestInPart = 8;
/// A part that is smaller than this share of the whole is measured against that share.
constexpr double leastPartSize = 1e-3;
/// A part below this share of its usual fellows may be that small by chance.
constexpr double smallByChance = 0.25;
/// Sums in float32 leave this share of the whole's size in every element.
constexpr double roundingFloor = 4e-6;

using Reals = std::span<const double>;

/// Calls `visit(first, actual, expected)` for each block of two tensors.
struct Blocks {
    const Tensor& actual;
    const Tensor& expected;

    template <class Visitor>
    void operator()(const Visitor& visit) const
    {
        constexpr std::uint64_t block = 1U << 14U;
        for (std::uint64_t first = 0; first < elementCount(actual); first += block)
            visit(first, orRefuse(realsOf(actual, first, block)),
                  orRefuse(realsOf(expected, first, block)));
    }
};

struct Sums {
    double difference = 0;
    double actual = 0;
    double expected = 0;
    double count = 0;

    void add(double x, double y)
    {
        difference += (x - y) * (x - y);
        actual += x * x;
        expected += y * y;
        ++count;
    }
    Sums operator+(const Sums& other) const
    {
        return {difference + other.difference, actual + other.actual, expected + other.expected,
                count + other.count};
    }
    double size() const { return std::sqrt((expected > 0 ? expected : actual) / count); }
    double expectedSize() const { return std::sqrt(expected / count); }
    double distance() const { return std::sqrt(difference / count); }
    double share() const { return difference == 0 ? 0 : distance() / size(); }
};

/// Each float type has a lowest number of its own to mask with.
bool areBothMasks(double x, double y)
{
    constexpr double lowestHalf = -65504;
    constexpr double nearLowestHalf = -65000;
    constexpr double nearLowestSingle = -1e30;
    const auto isLowest = [&](double real) {
        return real < nearLowestSingle || (real < nearLowestHalf && real >= lowestHalf);
    };
    return x < nearLowestHalf && y < nearLowestHalf && (isLowest(x) || isLowest(y));
}

bool agreeWithoutNumbers(double x, double y)
{
    return (std::isinf(x) && x == y) || (std::isnan(x) && std::isnan(y)) || areBothMasks(x, y);
}

/// The sums over a whole tensor.
class Whole {
public:
    void add(Reals actual, Reals expected)
    {
        for (const auto [x, y] : std::views::zip(actual, expected)) {
            const double magnitude = std::abs(y);
            if (magnitude < hugeMagnitude && std::isfinite(x)) {
                usual_.add(x, y);
                greatestUsual_ = std::max(greatestUsual_, magnitude);
            } else if (agreeWithoutNumbers(x, y)) {
                continue;
            } else if (!std::isfinite(x) || !std::isfinite(y)) {
                isInfinite_ = true;
            } else {
                huge_.add(x, y);
                leastHuge_ = std::min(leastHuge_, magnitude);
                greatestHuge_ = std::max(greatestHuge_, magnitude);
            }
        }
    }

    bool isMasked(double expected) const
    {
        return std::abs(expected) >= hugeMagnitude && hasMasks();
    }
    double size() const { return hasMasks() ? usual_.size() : (usual_ + huge_).size(); }
    double greatest() const
    {
        return hasMasks() ? greatestUsual_ : std::max(greatestUsual_, greatestHuge_);
    }
    double share() const
    {
        if (isInfinite_)
            return HUGE_VAL;
        return hasMasks() ? std::max(usual_.share(), huge_.share()) : (usual_ + huge_).share();
    }

private:
    bool hasMasks() const { return usual_.count > 0 && leastHuge_ > maskGap * greatestUsual_; }

    Sums usual_;
    Sums huge_;
    double greatestUsual_ = 0;
    double leastHuge_ = HUGE_VAL;
    double greatestHuge_ = 0;
    bool isInfinite_ = false;
};

Whole wholeOf(const Blocks& blocks)
{
    Whole whole;
    blocks([&](std::uint64_t /*first*/, Reals xs, Reals ys) { whole.add(xs, ys); });
    return whole;
}

/// An element, and how far off it is.
struct Suspect {
    double error = 0;
    std::uint64_t place = 0;

    void consider(double candidate, std::uint64_t at)
    {
        if (candidate > error)
            *this = {candidate, at};
    }
};

/// The rows or channels along one axis.
struct Parts {
    struct Part {
        Sums sums;
        Suspect farthest;
    };

    std::uint64_t stride = 1;
    std::vector<Part> parts;
    std::size_t current = 0;
    std::uint64_t step = 0;

    void advance()
    {
        if (++step < stride)
            return;
        step = 0;
        current = current + 1 == parts.size() ? 0 : current + 1;
    }
};

std::vector<Parts> partsOf(const Tensor& tensor)
{
    const std::uint64_t count = elementCount(tensor).value_or(0);
    std::vector<Parts> axes;
    for (std::uint64_t stride = count; const std::int64_t dim : tensor.dims) {
        const auto size = static_cast<std::uint64_t>(dim);
        stride /= size;
        if (size > 1 && count / size >= fewestInPart)
            axes.push_back({stride, std::vector<Parts::Part>(size)});
    }
    return axes;
}

/// The lower quartile, so that many small parts count as a sort of their own. Few tell nothing.
double usualSizeOf(const Parts& axis, double wholeSize)
{
    std::vector<double> sizes;
    for (const Parts::Part& part : axis.parts) {
        if (part.sums.count > 0)
            sizes.push_back(part.sums.expectedSize());
    }
    if (sizes.size() < fewestInPart)
        return wholeSize;
    const auto quartile = sizes.begin() + std::ssize(sizes) / 4;
    std::ranges::nth_element(sizes, quartile);
    return *quartile;
}

/// Among the rows, channels and elements, by their shares without the slack.
struct Worst {
    Suspect strict;
    double lenient = 0;
};

Worst worstPartOf(const Blocks& blocks, const Whole& whole)
{
    const double size = whole.size();
    const double elementSize = std::max(size, whole.greatest() / partSlack);
    std::vector<Parts> axes = partsOf(blocks.expected);
    Suspect worst;
    blocks([&](std::uint64_t place, Reals xs, Reals ys) {
        for (const auto [x, y] : std::views::zip(xs, ys)) {
            const bool hasNumbers = !agreeWithoutNumbers(x, y);
            const double distance = std::abs(x - y);
            if (hasNumbers)
                worst.consider(std::isfinite(distance) ? distance / (std::abs(y) + elementSize)
                                                       : HUGE_VAL,
                               place);
            const bool counts = hasNumbers && std::isfinite(distance) && !whole.isMasked(y);
            for (Parts& axis : axes) {
                if (counts) {
                    axis.parts[axis.current].sums.add(x, y);
                    axis.parts[axis.current].farthest.consider(distance, place);
                }
                axis.advance();
            }
            ++place;
        }
    });
    Worst result{worst, worst.error};
    for (const Parts& axis : axes) {
        const double usual =
            std::max(usualSizeOf(axis, size) * smallByChance, leastPartSize * size);
        for (const auto& [sums, farthest] : axis.parts) {
            if (sums.count < fewestInPart)
                continue;
            const double distance = sums.distance() - roundingFloor * size;
            result.strict.consider(distance / std::max(sums.expectedSize(), leastPartSize * size),
                                   farthest.place);
            result.lenient =
                std::max(result.lenient, distance / std::max(sums.expectedSize(), usual));
        }
    }
    return result;
}

std::vector<std::int64_t> indexOf(std::uint64_t place, std::span<const std::int64_t> dims)
{
    std::vector<std::int64_t> index(dims.size());
    auto rest = static_cast<std::int64_t>(place);
    for (std::size_t axis = dims.size(); axis-- > 0; rest /= dims[axis])
        index[axis] = rest % dims[axis];
    return index;
}

template <class Element>
Deviation mismatchesOf(const std::vector<Element>& actual, const std::vector<Element>& expected,
                       std::span<const std::int64_t> dims)
{
    Deviation result;
    for (std::size_t place = actual.size(); place-- > 0;) {
        if (actual[place] == expected[place])
            continue;
        result.error += 1 / static_cast<double>(actual.size());
        result.index = indexOf(place, dims);
    }
    result.overall = result.lenientError = result.error;
    return result;
}

Deviation mismatchesOfIntegers(const Tensor& actual, const Tensor& expected)
{
    const std::vector<std::int64_t> xs = orRefuse(integersOf(actual));
    const std::vector<std::int64_t> ys = orRefuse(integersOf(expected));
    Deviation result = mismatchesOf(xs, ys, expected.dims);
    const auto first = static_cast<std::size_t>(std::ranges::mismatch(xs, ys).in1 - xs.begin());
    if (first == xs.size())
        return result;
    const auto digitsOf = [](std::int64_t bits, DType dtype) {
        return dtype == DType::UInt64 ? std::to_string(static_cast<std::uint64_t>(bits))
                                      : std::to_string(bits);
    };
    result.actual = orRefuse(realsOf(actual, first, 1)).front();
    result.expected = orRefuse(realsOf(expected, first, 1)).front();
    result.actualDigits = digitsOf(xs[first], actual.dtype);
    result.expectedDigits = digitsOf(ys[first], expected.dtype);
    return result;
}

/// A complex number counts as two.
Tensor asReals(const Tensor& tensor)
{
    if (tensor.dtype != DType::Complex64 && tensor.dtype != DType::Complex128)
        return tensor;
    std::vector<std::int64_t> dims = tensor.dims;
    dims.push_back(2);
    return tensorOfReals(DType::Float64, std::move(dims), orRefuse(realsOf(tensor)));
}

} // namespace

Deviation deviationOf(const Tensor& actual, const Tensor& expected)
{
    const auto isWhole = [](DType dtype) { return isInteger(dtype) || dtype == DType::Bool; };
    if (elementCount(expected) == 0 || sameTensor(actual, expected))
        return {};
    if (expected.dtype == DType::String)
        return mismatchesOf(orRefuse(stringsOf(actual)), orRefuse(stringsOf(expected)),
                            expected.dims);
    if (isWhole(actual.dtype) && isWhole(expected.dtype))
        return mismatchesOfIntegers(actual, expected);
    const Tensor xs = asReals(actual);
    const Tensor ys = asReals(expected);
    const Whole whole = wholeOf({xs, ys});
    const auto [worst, lenient] = worstPartOf({xs, ys}, whole);
    return {whole.share(),
            std::max(whole.share(), worst.error / partSlack),
            std::max(whole.share(), lenient / partSlack),
            indexOf(worst.place, ys.dims),
            orRefuse(realsOf(xs, worst.place, 1)).front(),
            orRefuse(realsOf(ys, worst.place, 1)).front()};
}

double overallError(const Tensor& actual, const Tensor& expected)
{
    return wholeOf({actual, expected}).share();
}

double overallError(Reals actual, Reals expected)
{
    Whole whole;
    whole.add(actual, expected);
    return whole.share();
}

double toleranceOf(DType dtype)
{
    if (!isFloat(dtype))
        return 0;
    switch (dtype) {
    case DType::Float64:
        return 1e-6;
    case DType::Float32:
        return 1e-4;
    case DType::Float16:
        return 1e-2;
    default:
        return 5e-2;
    }
}

bool isComparable(const Tensor& tensor)
{
    return (isFloat(tensor.dtype) || isInteger(tensor.dtype) || tensor.dtype == DType::Bool) &&
           !tensor.sparse && elementCount(tensor) > 0 && !faultOf(tensor);
}

} // namespace fixpoint
