#include "widgets/canvas/scene_painter.h"
#include "widgets/common/theme.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/comparer.h"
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

void markDifferences(const Document& document, Marks& marks)
{
    const auto differences = document.finding<Comparer>().result();
    if (!differences)
        return;
    const Diagram& diagram = *document.scene()->diagram;
    std::vector<const char*> badges(diagram.boxes.size());
    for (const Difference& difference : *differences) {
        const BoxId box = diagram.boxOf(difference.node);
        if (!box || difference.what == Difference::What::Type)
            continue;
        marks.at(box).halo = theme().good.rgba();
        if (diagram[box].node == difference.node && !badges[box.index])
            badges[box.index] = difference.what == Difference::What::Added ? "added" : "changed";
    }
    marks.painters.emplace_back([badges = std::move(badges)](ScenePainter& painter, BoxId box) {
        if (badges[box.index])
            painter.addBadge(box, 1, badges[box.index], theme().good);
    });
}

void markProblems(const Document& document, Marks& marks)
{
    struct Count {
        std::uint32_t errors = 0;
        std::uint32_t warnings = 0;
    };
    const Scene& scene = *document.scene();
    if (scene.analysis->problems().empty())
        return;
    std::vector<Count> counts(marks.boxes.size());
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
        marks.at(box).hasError = true;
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
