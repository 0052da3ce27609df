#include "widgets/canvas/scene_painter.h"
#include "widgets/common/theme.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/comparer.h"
#include "widgets/findings/doubts.h"
#include "widgets/findings/like_finder.h"
#include "widgets/findings/spotlight.h"

// The overlays that point at what deserves a look.

namespace fixpoint {

void markSpotlight(const Document& document, Marks& marks)
{
    marks.litValues = document.finding<Spotlight>().values();
    for (const ValueId value : marks.litValues) {
        BoxMarks& box = marks.at(boxShowing(*document.scene(), value));
        box.isLit = true;
        box.halo = theme().lit.rgba();
    }
}

void markMatches(const Document& document, Marks& marks)
{
    const auto matches = document.finding<LikeFinder>().result();
    if (!matches || !*matches)
        return;
    std::unordered_map<BoxId, std::uint32_t> counts;
    for (const std::vector<NodeId>& match : **matches) {
        ++counts[boxAround(*document.scene(), match[0])];
        for (const NodeId node : match)
            marks.at(boxAround(*document.scene(), node)).halo = theme().accent.rgba();
    }
    marks.painters.emplace_back([counts = std::move(counts)](ScenePainter& painter, BoxId box) {
        if (const auto found = counts.find(box); found != counts.end())
            painter.addBadge(box, found->second, found->second > 1 ? "matches" : "match",
                             theme().accent);
    });
}

void markDifferences(const Document& document, Marks& marks)
{
    const auto differences = document.finding<Comparer>().result();
    if (!differences)
        return;
    using What = Difference::What;
    const Scene& scene = *document.scene();
    // A module counts its nodes, not their differences.
    std::set<std::pair<std::string_view, NodeId>> counted;
    std::map<BoxId, std::map<std::string_view, std::uint32_t>> badges;
    for (const Difference& difference : *differences) {
        const BoxId box =
            boxAround(scene, difference.node ? difference.node : difference.neighbour);
        // What was removed is marked on a node that stays.
        const char* const removal =
            box && (*scene.diagram)[box].module ? "removed" : "removed beside it";
        const std::string_view word = difference.what == What::Added       ? "added"
                                      : difference.what == What::Removed   ? removal
                                      : difference.what == What::Quantised ? "quantised"
                                                                           : "changed";
        if (!box || difference.what == What::Type ||
            (difference.node && !counted.emplace(word, difference.node).second))
            continue;
        marks.at(box).halo = marks.at(box).distantFill = theme().changed.rgba();
        ++badges[box][word];
    }
    marks.painters.emplace_back([badges = std::move(badges)](ScenePainter& painter, BoxId box) {
        if (!badges.contains(box))
            return;
        for (const auto& [word, count] : badges.at(box))
            painter.addBadge(box, count, std::string(word).c_str(), theme().warning);
    });
}

void markProblems(const Document& document, Marks& marks)
{
    struct Count {
        std::uint32_t errors = 0;
        std::uint32_t warnings = 0;
    };
    const Scene& scene = *document.scene();
    const std::vector<Warning>& doubts = document.finding<Doubts>().open();
    if (scene.analysis->problems().empty() && doubts.empty())
        return;
    std::vector<Count> counts(marks.boxes.size());
    for (const Warning& doubt : doubts) {
        if (const BoxId box = boxAround(scene, doubt.node))
            ++counts[box.index].warnings;
    }
    for (const Problem& problem : scene.analysis->problems()) {
        const BoxId box = problem.node ? boxAround(scene, problem.scope, problem.node)
                                       : boxShowing(scene, problem.value);
        if (!box || stepOf(*scene.analysis, problem) > document.stepper().step())
            continue;
        if (problem.severity == Severity::Warning)
            ++counts[box.index].warnings;
        if (problem.severity != Severity::Error)
            continue;
        ++counts[box.index].errors;
        if (!std::exchange(marks.at(box).hasError, true))
            marks.failed.push_back(box);
        marks.at(box).halo = theme().error.rgba();
        if ((*scene.diagram)[box].node)
            marks.at(box).fill = QColor(failedColour).rgba();
    }
    marks.painters.emplace_back([counts = std::move(counts)](ScenePainter& painter, BoxId box) {
        const auto [errors, warnings] = counts[box.index];
        painter.addBadge(box, errors, errors > 1 ? "errors" : "error", theme().error);
        painter.addBadge(box, warnings, warnings > 1 ? "warnings" : "warning", theme().warning);
    });
}

} // namespace fixpoint
