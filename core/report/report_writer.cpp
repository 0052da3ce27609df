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

/// Each search takes up to a second, so only the first errors get one.
std::vector<std::vector<std::string>> suspectsOf(const TypedGraph& types)
{
    constexpr int mostSearches = 10;
    std::vector<std::vector<std::string>> all;
    Diagnoser diagnoser(types);
    for (int searches = 0; const Problem& problem : types.problems()) {
        std::vector<std::string>& names = all.emplace_back();
        if (problem.severity != Severity::Error || ++searches > mostSearches)
            continue;
        for (const Suspect& suspect : diagnoser.of(problem).suspects)
            names.push_back(suspect.name);
    }
    return all;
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

Json toJson(const TypedGraph& types, const Problem& problem)
{
    const Model& model = types.model();
    Json json{{"severity", toString(problem.severity)},
              {"node", problem.node ? Json(model.nameOf(problem.node)) : Json()},
              {"graph", types.pathOf(problem.scope)},
              {"message", problem.message},
              {"suspects", Json::array()}};
    if (problem.value)
        json["value"] = model.values[problem.value].name;
    return json;
}

void ReportWriter::line(const TypedGraph& types, const Problem& problem)
{
    const std::vector<std::string> path = types.pathOf(problem.scope);
    const fmt::text_style style =
        format_ == Format::ColouredText ? styleOf(problem.severity) : fmt::text_style();
    line("{}: {}{}", fmt::styled(toString(problem.severity), style), problem.message,
         path.empty() ? "" : printable(fmt::format(" (in {})", fmt::join(path, " > "))));
}

Report ReportWriter::finish(bool passed)
{
    if (isJson())
        text_ = json_.dump(1, ' ', true, Json::error_handler_t::replace) + '\n';
    return {std::move(text_), passed};
}

Report ReportWriter::finish(const TypedGraph& types)
{
    Json& problems = json_["problems"] = Json::array();
    for (const auto& [problem, suspects] : std::views::zip(types.problems(), suspectsOf(types))) {
        problems.push_back(toJson(types, problem));
        problems.back()["suspects"] = suspects;
        line(types, problem);
        if (!suspects.empty())
            line("  suspects: {}", fmt::join(suspects | std::views::transform(inQuotes), ", "));
    }
    line("{}, {}", counted(types.count(Severity::Error), "error"),
         counted(types.count(Severity::Warning), "warning"));
    return finish(!types.hasErrors());
}

Report problemsReport(const TypedGraph& types, Format format)
{
    return ReportWriter(format).finish(types);
}

} // namespace fixpoint
