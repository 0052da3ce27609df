#include "core/rewrite/text_guard.h"

#include "core/dim/condition.h"
#include "core/dim/parser.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <regex>

namespace fixpoint {
namespace {

/// The longer come first, since they begin like the shorter.
constexpr auto relations = std::to_array<std::string_view>({"==", "!=", "<=", ">=", "<", ">"});
constexpr std::size_t longestGuardLine = 1000;

bool isRelated(double a, std::string_view relation, double b)
{
    if (relation == "!=")
        return a != b;
    return (a == b && relation.contains('=')) || (a < b && relation.contains('<')) ||
           (a > b && relation.contains('>'));
}

/// At every size.
bool isRelated(Dim a, std::string_view relation, Dim b)
{
    if (!a.isKnown() || !b.isKnown())
        return false;
    if (relation == "==")
        return proves(equal(a, b));
    if (relation == "!=")
        return refutes(equal(a, b));
    const Dim gap = relation.contains('=') ? 0 : 1;
    return proves(relation.contains('>') ? atLeast(a, b + gap) : atLeast(b, a + gap));
}

std::optional<double> realIn(std::string_view text)
{
    double real = 0;
    return absl::SimpleAtod(text, &real) ? std::optional(real) : std::nullopt;
}

/// An element type counts as its number.
std::optional<Dim> elementTypeNamed(std::string_view name)
{
    return parseDType(name).transform([](DType dtype) { return Dim(std::to_underlying(dtype)); });
}

} // namespace

TextGuard::TextGuard(std::string_view text, const NodePattern& pattern)
{
    for (int number = 0; const std::string_view line : absl::StrSplit(text, '\n')) {
        ++number;
        try {
            if (!trimmed(line).empty())
                lines_.push_back(parseLine(trimmed(line), pattern));
        } catch (const Refusal& refusal) {
            refuse("In line {} of the conditions, {}", number, refusal.message);
        }
    }
}

TextGuard::Line TextGuard::parseLine(std::string_view text, const NodePattern& pattern)
{
    if (text.size() > longestGuardLine)
        refuse("there are more than {} characters", longestGuardLine);
    const auto [condition, reason] = std::pair<std::string_view, std::string_view>(
        absl::StrSplit(text, absl::MaxSplits(" else ", 1)));
    const auto* relation = std::ranges::find_if(
        relations, [&](std::string_view each) { return condition.contains(each); });
    if (relation == relations.end())
        refuse("two sides must be compared by one of {}", fmt::join(relations, " "));
    Line line{.relation = *relation, .reason = printable(trimmed(reason))};
    if (line.reason.empty())
        line.reason = inQuotes(condition) + " is not known to hold";
    const std::size_t split = condition.find(*relation);
    line.left = withProbesNamed(condition.substr(0, split), pattern, line);
    line.right = withProbesNamed(condition.substr(split + relation->size()), pattern, line);
    return line;
}

std::string TextGuard::withProbesNamed(std::string_view side, const NodePattern& pattern,
                                       Line& line)
{
    static const std::regex probe(R"((rank|size|dtype|readers)\s*\([^()]*\)|@\w+)");
    std::string formula(trimmed(side));
    for (std::smatch found; std::regex_search(formula, found, probe);) {
        const std::string name = fmt::format("probe{}", line.probes.size());
        line.probes[name] = parseProbe(found.str(), pattern);
        formula.replace(found[0].first, found[0].second, name);
    }
    const auto anySize = [&](std::string_view name) {
        return line.probes.contains(name) ? Dim::named(std::string(name)) : elementTypeNamed(name);
    };
    if (!realIn(formula) && !parseFormula(formula, anySize))
        refuse(
            "{} is no number, element type or formula over rank, size, dtype, readers and @names",
            inQuotes(trimmed(side)));
    return formula;
}

TextGuard::Probe TextGuard::parseProbe(std::string_view text, const NodePattern& pattern)
{
    const ModelIndex& index = pattern.index();
    if (text.starts_with('@')) {
        const auto bindsIt = [&](NodeId node) {
            return std::ranges::contains(index.model().nodes[node].attributes, text.substr(1),
                                         &Attribute::reference);
        };
        if (std::ranges::none_of(*index.model().main().nodes, bindsIt))
            refuse("the pattern to find has no {}", inQuotes(text));
        return {.of = Probe::Of::Attribute, .attribute = std::string(text.substr(1))};
    }
    static const std::map<std::string_view, Probe::Of> functions{{"rank", Probe::Of::Rank},
                                                                 {"size", Probe::Of::Size},
                                                                 {"dtype", Probe::Of::ElementType},
                                                                 {"readers", Probe::Of::Readers}};
    const std::vector<std::string_view> words =
        absl::StrSplit(text, absl::ByAnyChar("(), \t"), absl::SkipEmpty());
    Probe probe{.of = functions.at(words[0])};
    const bool takesAxis = probe.of == Probe::Of::Size;
    if (words.size() != (takesAxis ? 3 : 2) ||
        (takesAxis && !absl::SimpleAtoi(words[2], &probe.axis)))
        refuse("{} takes a name{}", words[0], takesAxis ? " and an axis" : "");
    probe.value = index.findValue(words[1]);
    if (!probe.value)
        refuse("the pattern to find has no {}", inQuotes(words[1]));
    return probe;
}

Dim TextGuard::measure(const Probe& probe, const LiveGraph& graph, const PatternMatch& match)
{
    if (probe.of == Probe::Of::Attribute) {
        const Attribute* attribute = findAttribute(match.attributes, probe.attribute);
        const auto* number = attribute ? attribute->get<std::int64_t>() : nullptr;
        return number ? Dim(*number) : Dim::unknown();
    }
    const auto found = match.values.find(probe.value);
    if (found == match.values.end())
        return Dim::unknown();
    const ValueId value = found->second;
    const Type& type = graph.type(value);
    if (probe.of == Probe::Of::Readers)
        return std::ssize(graph.uses(value)) + (graph.isOutput(value) ? 1 : 0);
    if (probe.of == Probe::Of::ElementType)
        return type.dtype == DType::Unknown ? Dim::unknown() : Dim(std::to_underlying(type.dtype));
    if (!type.shape)
        return Dim::unknown();
    const std::int64_t rank = std::ssize(*type.shape);
    if (probe.of == Probe::Of::Rank)
        return rank;
    if (probe.axis < -rank || probe.axis >= rank)
        return Dim::unknown();
    return (*type.shape)[static_cast<std::size_t>((probe.axis + rank) % rank)];
}

bool TextGuard::holds(const Line& line, const LiveGraph& graph, const PatternMatch& match)
{
    const auto dimOf = [&](std::string_view side) {
        const auto lookUp = [&](std::string_view name) {
            const auto probe = line.probes.find(name);
            return probe == line.probes.end() ? elementTypeNamed(name)
                                              : measure(probe->second, graph, match);
        };
        return parseFormula(side, lookUp).value_or(Dim::unknown());
    };
    // Attributes are float32, so a typed number is rounded alike.
    const auto realOf = [&](std::string_view side) -> std::optional<double> {
        const auto probe = line.probes.find(side);
        const Attribute* attribute = probe == line.probes.end()
                                         ? nullptr
                                         : findAttribute(match.attributes, probe->second.attribute);
        if (attribute && attribute->get<float>())
            return *attribute->get<float>();
        if (const std::optional<std::int64_t> whole = dimOf(side).number())
            return static_cast<double>(*whole);
        return realIn(side).transform([](double real) { return double{static_cast<float>(real)}; });
    };
    const std::optional<double> left = realOf(line.left);
    const std::optional<double> right = realOf(line.right);
    return left && right ? isRelated(*left, line.relation, *right)
                         : isRelated(dimOf(line.left), line.relation, dimOf(line.right));
}

Objection TextGuard::objectionTo(const LiveGraph& graph, const PatternMatch& match) const
{
    for (const Line& line : lines_) {
        if (!holds(line, graph, match))
            return line.reason;
    }
    return std::nullopt;
}

} // namespace fixpoint
