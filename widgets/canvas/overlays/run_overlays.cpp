#include "widgets/canvas/scene_painter.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/common/views/plot.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/debugger.h"
#include "widgets/findings/verifier.h"

#include <cmath>

// The overlays that show the last run.

namespace fixpoint {
namespace {

/// Rounding alone may leave large errors in small inner values, so the outputs decide.
bool partsFromOtherSide(const LiveRun& run)
{
    return std::ranges::any_of(*run.index.model().main().outputs, [&](const Declaration& output) {
        const LiveValue* value = run.find(output.value);
        return value && value->drift && !value->isLikeReference;
    });
}

/// Whether errors are worth showing.
bool showsDrift(const Document& document, const LiveRun& run)
{
    const auto verified = document.finding<Verifier>().verification();
    if (verified && verified->judgement && run.changes.empty())
        return verified->judgement->verdict() != Verdict::Same;
    return partsFromOtherSide(run);
}

} // namespace

void markDrift(const Document& document, Marks& marks)
{
    const Scene& scene = *document.scene();
    const Debugger& debugger = document.finding<Debugger>();
    const auto run = debugger.run();
    if (run && showsDrift(document, *run)) {
        // The colours span the errors from a hundredth of a per cent to a hundred per cent.
        constexpr double decades = 4;
        std::unordered_map<BoxId, double> errors;
        for (const ValueId id : run->order) {
            if (const LiveValue* value = debugger.reached(id); value && value->drift) {
                double& error = errors[boxAround(scene, scene.index().definition(id).producer)];
                error = std::max(error, value->drift->error);
            }
        }
        for (const auto& [box, error] : errors)
            marks.at(box).fill = marks.at(box).distantFill =
                heatColour(1 + std::log10(error) / decades).rgba();
        marks.noters.emplace_back([&debugger, run](const Port& port) {
            const LiveValue* value = debugger.reached(port.value);
            const bool isOff = value && value->drift && value->drift->error > run->tolerance;
            return Note{isOff ? shown(asPercent(value->drift->error)) + " off" : "",
                        theme().warning};
        });
    }

    const Verifier& verifier = document.finding<Verifier>();
    const auto verified = verifier.verification();
    if (!verified)
        return;
    for (const auto& [node, word] : {std::pair(verified->originNode(), "origin"),
                                     std::pair(verified->firstOverflow, "overflow")}) {
        const BoxId marked = node ? boxAround(scene, verifier.inScene(node)) : BoxId{};
        marks.at(marked).halo = theme().warning.rgba();
        marks.painters.emplace_back([=](ScenePainter& painter, BoxId box) {
            if (box == marked)
                painter.addBadge(box, word, theme().warning);
        });
    }
}

void markNumbers(const Document& document, Marks& marks)
{
    const Debugger& debugger = document.finding<Debugger>();
    for (const ValueId value : debugger.watched())
        marks.notes[value].push_back({"watched", theme().accent});
    for (const RunBreakpoint& breakpoint : debugger.breakpoints())
        marks.notes[breakpoint.value].push_back(
            {"breaks on " + shown(breakpoint.condition.text), theme().error});
    const auto run = debugger.run();
    if (!run)
        return;
    for (const auto& [value, change] : run->changes)
        marks.notes[value].push_back({"set to " + shown(toString(change)), theme().lit});
    marks.noters.emplace_back([&debugger](const Port& port) {
        const LiveValue* value = debugger.reached(port.value);
        if (!value || !value->statistics)
            return Note{};
        const bool isFinite = value->statistics->nans + value->statistics->infinities == 0;
        return Note{shown(numbersInBrief(*value->statistics)),
                    isFinite ? theme().faint : theme().error};
    });
}

} // namespace fixpoint
