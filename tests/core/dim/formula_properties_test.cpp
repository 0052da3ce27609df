#include "core/dim/condition.h"
#include "core/dim/parser.h"
#include "tests/support/suite.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <random>

using namespace fixpoint;

namespace {

/// The sizes A, B and C.
using Binding = std::array<std::int64_t, 3>;
/// Nothing where the formula has no value: a division by 0, or sizes that do not broadcast.
using Number = std::optional<std::int64_t>;

constexpr auto bindings = std::to_array<Binding>({
    {0, 0, 0},
    {1, 1, 1},
    {0, 1, 2},
    {1, 0, 5},
    {2, 1, 0},
    {1, 2, 1},
    {2, 2, 2},
    {3, 1, 3},
    {4, 6, 1},
    {5, 3, 2},
    {7, 7, 8},
    {8, 4, 16},
    {13, 9, 6},
    {31, 2, 17},
    {6, 45, 12},
});

/// A simplified formula, with the values that plain arithmetic gives for what it was built from.
struct Sample {
    Dim dim;
    std::string source;
    std::array<Number, bindings.size()> values;
};

struct Operation {
    const char* format;
    Dim (*build)(Dim, Dim);
    Number (*compute)(std::int64_t, std::int64_t);
};

Number broadcastNumbers(std::int64_t a, std::int64_t b)
{
    if (a < 0 || b < 0 || (a != b && a != 1 && b != 1))
        return std::nullopt;
    return a == 1 ? b : a;
}

constexpr auto operations = std::to_array<Operation>({
    {"({} + {})", operator+, [](auto a, auto b) -> Number { return a + b; }},
    {"({} - {})", operator-, [](auto a, auto b) -> Number { return a - b; }},
    {"({} * {})", operator*, [](auto a, auto b) -> Number { return a * b; }},
    {"({} // {})", operator/,
     [](auto a, auto b) { return b ? Number(floorQuotient(a, b)) : Number(); }},
    {"({} % {})", operator%,
     [](auto a, auto b) { return b ? Number(a - b * floorQuotient(a, b)) : Number(); }},
    {"ceilDiv({}, {})", ceilDiv,
     [](auto a, auto b) { return b ? Number(-floorQuotient(-a, b)) : Number(); }},
    {"min({}, {})", min, [](auto a, auto b) -> Number { return std::min(a, b); }},
    {"max({}, {})", max, [](auto a, auto b) -> Number { return std::max(a, b); }},
    {"broadcast({}, {})", broadcast, broadcastNumbers},
});

class Sampler {
public:
    /// At depth 3 there are 8 leaves, so no value comes near the end of int64.
    Sample next(int depth = 3)
    {
        if (depth == 0 || below(8) == 0)
            return leaf();
        const Operation& operation = operations[below(operations.size())];
        const Sample a = next(depth - 1);
        const Sample b = next(below(2) == 0 ? 0 : depth - 1);
        Sample sample{operation.build(a.dim, b.dim),
                      fmt::format(fmt::runtime(operation.format), a.source, b.source)};
        for (std::size_t run = 0; run < bindings.size(); ++run) {
            if (a.values[run] && b.values[run])
                sample.values[run] = operation.compute(*a.values[run], *b.values[run]);
        }
        return sample;
    }

private:
    std::size_t below(std::size_t count) { return random_() % count; }

    Sample leaf()
    {
        constexpr auto numbers = std::to_array<std::int64_t>({-3, -1, 0, 1, 1, 2, 2, 2, 3, 4, 8});
        const std::size_t name = below(5);
        const std::int64_t number = numbers[below(numbers.size())];
        const bool isName = name < 3;
        Sample sample{isName ? Dim::named(std::string(1, "ABC"[name])) : Dim(number)};
        sample.source = toString(sample.dim);
        for (std::size_t run = 0; run < bindings.size(); ++run)
            sample.values[run] = isName ? bindings[run][name] : number;
        return sample;
    }

    // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
    std::mt19937 random_{2024};
};

Number valueOf(Dim dim, const Binding& binding)
{
    return substitute(dim,
                      [&](const Symbol& symbol) {
                          return Dim(binding[static_cast<std::size_t>(symbol.name[0] - 'A')]);
                      })
        .number();
}

bool covers(Sizes sizes, const Binding& binding)
{
    return sizes == Sizes::Any || !std::ranges::contains(binding, 0);
}

bool holds(Condition::Relation relation, std::int64_t a, std::int64_t b)
{
    switch (relation) {
    case Condition::Relation::Equal:
        return a == b;
    case Condition::Relation::AtLeast:
        return a >= b;
    case Condition::Relation::Divisible:
        return b == 0 ? a == 0 : a % b == 0;
    case Condition::Relation::Broadcastable:
        return a == b || a == 1 || b == 1;
    case Condition::Relation::Stretchable:
        return a == b || a == 1;
    }
    std::unreachable();
}

/// FIXPOINT_SAMPLES asks for a longer search.
int sampleCount()
{
    return std::max(qEnvironmentVariableIntValue("FIXPOINT_SAMPLES"), 500);
}

/// Calls `check` for each run in which a random formula has a value, until one fails.
void forEachValue(const std::function<bool(Dim, const Binding&, std::int64_t)>& check)
{
    Sampler sampler;
    for (int count = 0; count < sampleCount(); ++count) {
        const Sample sample = sampler.next();
        for (std::size_t run = 0; run < bindings.size() && sample.dim.isKnown(); ++run) {
            if (sample.values[run] && !check(sample.dim, bindings[run], *sample.values[run]))
                QFAIL(fmt::format("{} became {}, at {}", sample.source, sample.dim, bindings[run])
                          .c_str());
        }
    }
}

/// The same for a random condition, and whether it holds in that run.
void forEachTruth(const std::function<bool(const Condition&, const Binding&, bool)>& check)
{
    Sampler sampler;
    for (int count = 0; count < sampleCount(); ++count) {
        const Sample a = sampler.next(2 + count % 2);
        const Sample b = sampler.next(count % 3);
        const Condition condition{static_cast<Condition::Relation>(count % 5), a.dim, b.dim};
        for (std::size_t run = 0; run < bindings.size(); ++run) {
            // Only sizes broadcast, and they are never negative.
            const std::int64_t least =
                condition.relation >= Condition::Relation::Broadcastable ? 0 : INT64_MIN;
            if (a.values[run] >= least && b.values[run] >= least &&
                !check(condition, bindings[run],
                       holds(condition.relation, *a.values[run], *b.values[run])))
                QFAIL(fmt::format("{}, normalized {}, at {}", toString(condition),
                                  toString(normalized(condition)), bindings[run])
                          .c_str());
        }
    }
}

} // namespace

class FormulaPropertiesTest : public QObject {
    Q_OBJECT

private slots:
    void simplifyingKeepsTheValue()
    {
        forEachValue([](Dim dim, const Binding& binding, std::int64_t value) {
            return valueOf(dim, binding) == value;
        });
    }

    void intervalsContainTheValue()
    {
        forEachValue([](Dim dim, const Binding& binding, std::int64_t value) {
            return std::ranges::all_of(std::array{Sizes::Any, Sizes::NonEmpty}, [&](Sizes sizes) {
                return !covers(sizes, binding) || dim.range(sizes).contains(value);
            });
        });
    }

    void parsingUndoesPrinting()
    {
        Sampler sampler;
        for (int count = 0; count < sampleCount(); ++count) {
            const Dim dim = sampler.next().dim;
            const auto parsed = parseFormula(
                toString(dim), [](std::string_view name) { return Dim::named(std::string(name)); });
            QVERIFY2(parsed.value_or(Dim::unknown()) == dim,
                     fmt::format("{} became {}", dim, parsed.value_or(Dim::unknown())).c_str());
        }
    }

    void proofsAreNeverWrong()
    {
        forEachTruth([](const Condition& condition, const Binding& binding, bool truth) {
            return std::ranges::none_of(std::array{Sizes::Any, Sizes::NonEmpty}, [&](Sizes sizes) {
                return covers(sizes, binding) && (truth ? refutes : proves)(condition, sizes);
            });
        });
    }

    void normalizingKeepsTheMeaning()
    {
        forEachTruth([](const Condition& condition, const Binding& binding, bool truth) {
            const auto [relation, left, right] = normalized(condition);
            const Number a = valueOf(left, binding);
            const Number b = valueOf(right, binding);
            return !covers(Sizes::NonEmpty, binding) || !a || !b ||
                   holds(relation, *a, *b) == truth;
        });
    }
};

FIXPOINT_SUITE(FormulaPropertiesTest)
#include "formula_properties_test.moc"
