#include "core/ops/declared_operators.h"

#include "core/dim/parser.h"
#include "core/ops/rule_context.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

struct DeclaredPort {
    Formal formal;
    /// Formulas. Nothing for any shape; for an output, that of the first input.
    std::optional<std::vector<std::string>> axes;
};

struct DeclaredOperator {
    std::string domain;
    std::string name;
    std::vector<DeclaredPort> inputs;
    std::vector<DeclaredPort> outputs;
    std::string macs;

    /// `otherwise` gives the meaning of a name that is no axis.
    NameLookup namesAt(const std::function<const Type&(std::size_t)>& typeOf,
                       const NameLookup& otherwise) const
    {
        return [=, this](std::string_view wanted) {
            for (std::size_t input = 0; input < inputs.size(); ++input) {
                const std::vector<std::string> axes =
                    inputs[input].axes.value_or(std::vector<std::string>{});
                const auto axis =
                    static_cast<std::size_t>(std::ranges::find(axes, wanted) - axes.begin());
                const Shape shape = typeOf(input).shape.value_or(Shape{});
                if (axis < axes.size())
                    return std::optional(shape.size() == axes.size() ? shape[axis]
                                                                     : Dim::unknown());
            }
            return otherwise(wanted);
        };
    }

    void infer(RuleContext& node) const
    {
        const NameLookup names =
            namesAt([&](std::size_t input) -> const Type& { return node.input(input); },
                    [&](std::string_view attribute) { return Dim(node.intAttribute(attribute)); });
        const auto shapeOf = [&](const std::vector<std::string>& axes) {
            Shape shape;
            for (const std::string& formula : axes)
                shape.push_back(parseFormula(formula, names).value_or(Dim::unknown()));
            return shape;
        };
        for (std::size_t input = 0; input < inputs.size(); ++input) {
            if (const auto& axes = inputs[input].axes) {
                const Shape wanted = shapeOf(*axes);
                const Shape given = node.dims(input, axes->size());
                for (std::size_t axis = 0; axis < given.size(); ++axis)
                    node.require(equal(given[axis], wanted[axis]), node.axisName(input, axis),
                                 printable((*axes)[axis]));
            }
        }
        for (std::size_t output = 0; const auto& [formal, axes] : outputs) {
            DType dtype = node.output(output).dtype;
            for (std::size_t input = 0; input < inputs.size() && !formal.typeVariable.empty();
                 ++input) {
                if (inputs[input].formal.typeVariable == formal.typeVariable)
                    dtype = node.input(input).dtype;
            }
            node.setOutput(output++, dtype, axes ? axes.transform(shapeOf) : node.input(0).shape);
        }
    }

    Work work(const NodeView& node) const
    {
        const NameLookup names =
            namesAt([&](std::size_t input) -> const Type& { return node.input(input); },
                    [&](std::string_view wanted) {
                        const Attribute* given = findAttribute(node.attributes, wanted);
                        return given && given->get<std::int64_t>()
                                   ? Dim(*given->get<std::int64_t>())
                                   : Dim::unknown();
                    });
        return {Count(parseFormula(macs, names).value_or(Dim::unknown()))};
    }
};

/// Takes text up to a mark that stands in no brackets, and drops the mark.
std::string_view takeUpTo(std::string_view& text, char mark, bool isRequired = true)
{
    std::size_t end = 0;
    for (int depth = 0; end < text.size() && (depth > 0 || text[end] != mark); ++end)
        depth += text[end] == '(' || text[end] == '['   ? 1
                 : text[end] == ')' || text[end] == ']' ? -1
                                                        : 0;
    if (end == text.size() && isRequired)
        refuse("a '{}' is missing in {}", mark, inQuotes(elided(trimmed(text), 40)));
    const std::string_view taken = trimmed(text.substr(0, end));
    text = trimmed(text.substr(std::min(end + 1, text.size())));
    return taken;
}

std::string checkedFormula(std::string_view text)
{
    if (!parseFormula(text, [](std::string_view name) { return Dim::named(std::string(name)); }))
        refuse("{} is no formula", inQuotes(text));
    return std::string(text);
}

DeclaredPort portOf(std::string_view text)
{
    DeclaredPort port{{.name = std::string(takeUpTo(text, ':'))}};
    const bool hasShape = text.contains('[');
    const std::string_view element = takeUpTo(text, '[', false);
    if (!isIdentifier(port.formal.name) || !isIdentifier(element))
        refuse("a port needs a name and a type, such as X: T[N, 3]");
    if (const std::optional<DType> dtype = parseDType(element))
        port.formal.allowed = {Type::tensor(*dtype)};
    else
        port.formal.typeVariable = element;
    if (!hasShape)
        return port;
    std::vector<std::string>& axes = port.axes.emplace();
    for (std::string_view rest = takeUpTo(text, ']'); !rest.empty();)
        axes.push_back(checkedFormula(takeUpTo(rest, ',', false)));
    if (axes.size() > maxRank || !text.empty())
        refuse("the shape of {} is too long, or something follows it", port.formal.name);
    return port;
}

std::vector<DeclaredPort> portsOf(std::string_view& line)
{
    std::vector<DeclaredPort> ports;
    for (std::string_view rest = takeUpTo(line, ')'); !rest.empty();)
        ports.push_back(portOf(takeUpTo(rest, ',', false)));
    return ports;
}

DeclaredOperator operatorOf(std::string_view line)
{
    const std::string_view title = takeUpTo(line, '(');
    const std::size_t dot = title.rfind('.');
    if (dot == std::string_view::npos || dot == 0)
        refuse("{} needs its domain in front, as in example.Fold", inQuotes(title));
    DeclaredOperator op{std::string(title.substr(0, dot)), std::string(title.substr(dot + 1)),
                        portsOf(line)};
    if (takeUpTo(line, '(') != "->")
        refuse("'->' must stand between the inputs and the outputs");
    op.outputs = portsOf(line);
    if (!line.empty() && takeUpTo(line, '=') != "macs")
        refuse("only 'macs =' may follow the outputs");
    op.macs = line.empty() ? "" : checkedFormula(line);
    return op;
}

/// Its functions keep the texts alive that it points to.
Processor processorOf(const std::shared_ptr<const DeclaredOperator>& op)
{
    return counting([op](const NodeView& node, const Type& /*output*/) { return op->work(node); },
                    {.name = op->name,
                     .infer = [op](RuleContext& node) { op->infer(node); },
                     .traits = {.purity = Purity::Kept},
                     .signature =
                         [op] {
                             const auto formals = std::views::transform(&DeclaredPort::formal);
                             return Signature{.domain = op->domain,
                                              .name = op->name,
                                              .inputs = {std::from_range, op->inputs | formals},
                                              .outputs = {std::from_range, op->outputs | formals},
                                              .listsAllAttributes = false};
                         }});
}

} // namespace

Result<Registry> withDeclaredOperators(Registry registry, std::string_view text)
{
    if (text.contains('\0'))
        return failure("it is not UTF-8 text");
    std::map<std::string, Family> families;
    for (int number = 0; const std::string_view whole :
                         absl::StrSplit(withoutByteOrderMark(text), absl::ByChar('\n'))) {
        ++number;
        const std::string_view line = trimmed(whole.substr(0, whole.find('#')));
        if (line.empty() || line == "version 1")
            continue;
        if (line.starts_with("version "))
            return failure("it has {}, but this release reads version 1", inQuotes(line));
        Result<DeclaredOperator> parsed = attempt([&] { return operatorOf(line); });
        if (!parsed)
            return failure("in line {}, {}", number, parsed.error().message);
        const auto op = std::make_shared<const DeclaredOperator>(std::move(*parsed));
        families.try_emplace(op->domain, "Declared", Purpose::Other, op->domain)
            .first->second.processors.push_back(processorOf(op));
    }
    for (Family& family : families | std::views::values)
        registry = registry.with(std::move(family));
    return registry;
}

} // namespace fixpoint
