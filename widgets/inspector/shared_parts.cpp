#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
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
    constexpr std::size_t perRow = 22;
    const auto& scene = document.scene();
    const SlotId slot = scene->slotOf(value);
    if (!slot || !scene->analysis->type(slot).isTensor())
        return;
    const Type& type = scene->analysis->type(slot);
    auto& explainer = document.finding<Explainer>();
    form.addHeading("Why");
    std::vector<Form::Button> row;
    std::size_t letters = 0;
    const auto offer = [&](const QString& text, const QString& about, Subject subject,
                           std::size_t axis = 0) {
        const QString caption = text.size() > 24 ? text.left(23) + "…" : text;
        letters += static_cast<std::size_t>(caption.size()) + 2;
        if (letters > perRow + 4 && !row.empty()) {
            form.addButtons(std::exchange(row, {}));
            letters = static_cast<std::size_t>(caption.size());
        }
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

} // namespace fixpoint
