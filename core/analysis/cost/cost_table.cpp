#include "core/analysis/cost/cost_table.h"

#include "core/infer/types/callee.h"
#include "core/support/text.h"

#include <absl/strings/str_replace.h>

#include <ranges>

namespace fixpoint {
namespace {

std::string asCell(std::string_view text)
{
    const bool looksActive = !text.empty() && std::string_view("=+-@").contains(
                                                  trimmed(text).empty() ? ' ' : trimmed(text)[0]);
    return fmt::format(R"("{}{}")", looksActive ? "'" : "",
                       absl::StrReplaceAll(printable(text), {{"\"", "\"\""}}));
}

std::string cellFor(const Figures& figures, Measure measure)
{
    const Count& count = figures[measure];
    if (!count.isKnown())
        return {};
    if (figures.isPartial(measure))
        return asCell("at least " + toString(count));
    return count.number() ? toString(count) : asCell(toString(count));
}

} // namespace

std::vector<CostRow> costByModule(const Cost& cost, const ModelIndex& index,
                                  const ModuleTree& modules)
{
    std::vector<CostRow> rows;
    // A stack of equal layers is no part of their names.
    std::vector<std::string> prefixes;
    for (const Module& module : modules.modules()) {
        const std::string prefix = module.parent ? prefixes[module.parent.index] : "";
        const bool namesChildren = module.parent && module.sort != Module::Sort::Repeats;
        prefixes.push_back(namesChildren ? prefix + module.name + "/" : prefix);
        rows.push_back(
            {module.parent ? prefix + module.name : "The whole model",
             {std::from_range, modules.nodes().subspan(module.first, module.nodeCount())},
             {},
             module.parent ? rows[module.parent.index].depth + 1 : 0});
    }
    for (const NodeId node : modules.nodes())
        rows[modules.moduleOf(node).index].figures.addKnown(
            cost.nodes[index.position(node)].figures);
    for (std::size_t row = rows.size(); row-- > 1;)
        rows[modules[ModuleId{row}].parent.index].figures.addKnown(rows[row].figures);
    return rows;
}

std::vector<CostRow> costOutsideModules(const Cost& cost, const ModelIndex& index,
                                        const ModuleTree& modules)
{
    std::vector<CostRow> rows;
    for (const NodeId node : modules.nodes()) {
        if (modules[modules.moduleOf(node)].parent || index.ports().traits(node).isConstant)
            continue;
        rows.push_back({describeNode(index.model(), node), {node}, {}, 1});
        rows.back().figures.addKnown(cost.nodes[index.position(node)].figures);
    }
    return rows;
}

std::vector<CostRow> costByOperator(const Cost& cost, const Model& model)
{
    std::map<std::string_view, CostRow> rows;
    for (const auto& [node, figures] : cost.nodes) {
        CostRow& row =
            rows.try_emplace(model.nodes[node].opType, model.nodes[node].opType).first->second;
        row.nodes.push_back(node);
        row.figures.addKnown(figures);
    }
    return {std::from_range, rows | std::views::values | std::views::as_rvalue};
}

std::string costAsCsv(const Cost& cost, const Model& model)
{
    std::string text = "node,operator";
    for (const Measure measure : measures)
        text += fmt::format(",{}", keyOf(measure));
    for (const auto& [node, figures] : cost.nodes) {
        text +=
            fmt::format("\r\n{},{}", asCell(model.nameOf(node)), asCell(model.nodes[node].opType));
        for (const Measure measure : measures)
            text += "," + cellFor(figures, measure);
    }
    return text + "\r\n";
}

} // namespace fixpoint
