#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/debugger.h"
#include "widgets/findings/explainer.h"
#include "widgets/inspector/pages.h"

#include <QLabel>

namespace fixpoint {

QString typeAtStep(const Document& document, ValueId value)
{
    const Scene& scene = *document.scene();
    const SlotId slot = scene.slotOf(value);
    if (!slot)
        return "no type: the function is never called";
    const auto kind = scene.analysis->trace().kindAt(slot, document.stepper().step());
    if (!kind)
        return scene.index().definition(value).exists() ? "not reached yet" : "nothing produces it";
    return shown(scene.labeller.labelOf(scene.analysis->type(slot)).text()) +
           (kind == Kind::None ? ""
            : isOnHost(*kind)  ? "  ·  CPU"
                               : "  ·  GPU");
}

void addProblems(Form& form, Document& document, NodeId node, ValueId value)
{
    for (const Problem& problem : document.scene()->analysis->problems()) {
        if ((node && problem.node == node) || (value && problem.value == value)) {
            QLabel* message = form.addText({}, shown(problem.message));
            message->setPalette(QPalette(theme().of(problem.severity), {}, {}, {}, {},
                                         theme().of(problem.severity), {}, {}, {}));
        }
    }
}

void addWhy(Form& form, Document& document, ValueId value)
{
    using Subject = Question::Subject;

    const auto& scene = document.scene();
    const SlotId slot = scene->slotOf(value);
    if (!slot || !scene->analysis->type(slot).isTensor())
        return;
    const Type& type = scene->analysis->type(slot);
    auto& explainer = document.finding<Explainer>();
    form.addHeading("Why");
    std::vector<Form::Button> row;

    const auto offer = [&](const QString& text, const QString& about, Subject subject,
                           std::size_t axis = 0) {
        const QString caption = text.size() > 24 ? text.left(23) + "…" : text;
        row.push_back(
            {caption,
             [&explainer, question = Question{value, subject, axis}] { explainer.ask(question); },
             "Why " + about});
    };
    offer(shown(shortName(type.dtype)), "this element type", Subject::ElementType);
    for (std::size_t axis = 0; axis < type.rank(); ++axis)
        offer(shown(scene->labeller.textOf((*type.shape)[axis])), QString("axis %1").arg(axis),
              Subject::Size, axis);
    if (!type.shape)
        offer("[...]", "the rank is unknown", Subject::Size);
    offer(isOnHost(scene->analysis->kind(slot)) ? "on the CPU" : "on the GPU", "this kind",
          Subject::Kind);
    if (scene->index().definition(value).producer)
        offer("not fused", "Simplify does not fuse this node", Subject::Fusion);
    form.addButtons(row);
}

void addNumbers(Form& form, Document& document, ValueId value)
{
    const Debugger& debugger = document.finding<Debugger>();
    const auto run = debugger.run();
    const LiveValue* numbers = run ? run->find(value) : nullptr;
    if (!numbers)
        return;
    form.addHeading("In the run");
    form.addText({}, shown(label(numbers->trips.back().type()) +
                           (numbers->statistics ? ", " + toString(*numbers->statistics) : "")))
        ->setObjectName("In the run");
    if (const std::string standing = standingOf(*run, value); !standing.empty())
        form.addNote(shown(standing));

    const auto command = [&document](const QString& text, const QString& id) {
        return Form::Button{text, [&document, id] { emit document.commandWanted(id); }};
    };
    const bool isWatched = std::ranges::contains(debugger.watched(), value);
    form.addButtons({command("Show", "panel_tensor"),
                     command(isWatched ? "Stop watching" : "Watch", "watch"),
                     command("Break if…", "break_on_condition")});
    if (!debugger.canChange(value))
        return;
    std::vector changes{command("Set to zeros", "set_to_zeros"),
                        command("Set from a file…", "set_from_file")};
    if (numbers->drift && numbers->drift->error > 0)
        changes.push_back(command("Set to the other side's", "set_to_reference"));
    if (run->changes.contains(value))
        changes.push_back(command("Restore", "restore_numbers"));
    form.addButtons(changes);
}

} // namespace fixpoint
