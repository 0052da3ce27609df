#include "core/report/report_writer.h"

#include "core/ir/type_text.h"
#include "core/support/text.h"

#include <fmt/color.h>
#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {
namespace {

fmt::text_style styleOf(Severity severity)
{
    return fmt::emphasis::bold |
           fmt::fg(severity == Severity::Error     ? fmt::terminal_color::red
                   : severity == Severity::Warning ? fmt::terminal_color::yellow
                                                   : fmt::terminal_color::cyan);
}

} // namespace

Json toJson(const Type& type)
{
    Json json{{"dtype", nullptr}, {"shape", nullptr}};
    if (type.isContainer()) {
        json["type"] = toString(type);
        return json;
    }
    if (type.dtype != DType::Unknown)
        json["dtype"] = toString(type.dtype);
    if (!type.shape)
        return json;
    Json& shape = json["shape"] = Json::array();
    for (const Dim dim : *type.shape) {
        if (dim.isNumber())
            shape.push_back(*dim.number());
        else
            shape.push_back(dim.isKnown() ? Json(toString(dim)) : Json());
    }
    return json;
}

Json ReportWriter::problem(const TypedGraph& types, const Cause& cause, const Diagnosis& diagnosis)
{
    const Model& model = types.model();
    const Problem& problem = cause.problem;
    const std::vector<std::string> path = types.pathOf(problem.scope);
    const std::vector<std::string> suspects(
        std::from_range, diagnosis.suspects | std::views::transform(&Suspect::name));
    Json json{{"severity", toString(problem.severity)},
              {"node", problem.node ? Json(model.nameOf(problem.node)) : Json()},
              {"graph", path},
              {"message", problem.message},
              {"suspects", suspects}};
    if (problem.value)
        json["value"] = model.values[problem.value].name;
    if (cause.positions.size() > 1) {
        for (const std::size_t position : cause.positions)
            json["places"].push_back(model.nameOf(types.problems()[position].node));
    }
    const fmt::text_style style =
        format_ == Format::ColouredText ? styleOf(problem.severity) : fmt::text_style();
    line("{}: {}{}", fmt::styled(toString(problem.severity), style), problem.message,
         path.empty() ? "" : printable(fmt::format(" (in {})", fmt::join(path, " > "))));
    if (!diagnosis.sizeCause.empty()) {
        json["size_cause"] = diagnosis.sizeCause;
        line("  {}", diagnosis.sizeCause);
    }
    if (!suspects.empty() && problem.severity == Severity::Error)
        line("  suspects: {}", fmt::join(suspects | std::views::transform(inQuotes), ", "));
    return json;
}

Report ReportWriter::finish(bool passed)
{
    Report report{std::move(text_), passed};
    if (hasJson())
        (hasText() ? report.json : report.text) =
            json_.dump(1, ' ', true, Json::error_handler_t::replace) + '\n';
    return report;
}

Report ReportWriter::finish(const TypedGraph& types, std::string_view lastLine)
{
    Json& problems = json_["problems"] = Json::array();
    // Each search takes up to a second, so only the first errors get one.
    constexpr int mostSearches = 10;
    Diagnoser diagnoser(types);
    for (int searches = 0; const Cause& cause : causesOf(types)) {
        const bool isSearched =
            cause.problem.severity == Severity::Error && ++searches <= mostSearches;
        problems.push_back(
            problem(types, cause,
                    isSearched ? diagnoser.of(types.problems()[cause.positions[0]]) : Diagnosis{}));
    }
    line("{}, {}", counted(errorCount(types), "error"),
         counted(types.count(Severity::Warning), "warning"));
    if (!lastLine.empty())
        line("{}", lastLine);
    return finish(!types.hasErrors());
}

Report problemsReport(const TypedGraph& types, Format format)
{
    return ReportWriter(format).finish(types);
}

} // namespace fixpoint
