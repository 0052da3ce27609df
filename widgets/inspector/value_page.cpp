#include "core/edit/interface_edits.h"
#include "core/edit/node_edits.h"
#include "core/explain/stalls.h"
#include "core/explain/steps.h"
#include "core/infer/types/callee.h"
#include "core/tensor/constants.h"
#include "widgets/canvas/style.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/inspector/pages.h"

#include <QLineEdit>

namespace fixpoint {
namespace {

constexpr std::size_t mostReaders = 20;

const Declaration* declarationOf(const Model& model, ValueId value)
{
    const Graph& graph = model.graphs[model.values[value].graph];
    for (const auto* list : {&*graph.inputs, &*graph.outputs, &*graph.valueInfo}) {
        if (const auto found = std::ranges::find(*list, value, &Declaration::value);
            found != list->end())
            return &*found;
    }
    return nullptr;
}

void addRole(Form& form, Document& document, ValueId value)
{
    const Scene& scene = *document.scene();
    const Definition& definition = scene.index().definition(value);
    const GraphId graph = scene.model().values[value].graph;
    const bool isOutput =
        std::ranges::contains(*scene.model().graphs[graph].outputs, value, &Declaration::value);
    std::vector<Form::Button> buttons;
    const auto offer = [&](const char* text, Edit edit) {
        buttons.push_back(
            {text, [&document, edit = std::move(edit)] { document.applyOrReport({edit}); }});
    };
    if (isOutput)
        offer("Remove from outputs", RemovePort{Side::Output, value});
    else if (definition.exists())
        offer("Make it an output", AddOutput{value});
    if (definition.isInput())
        offer("Remove input", RemovePort{Side::Input, value});
    else if (!definition.exists())
        offer("Make it an input",
              AddInput{scene.model().values[value].name, Type::tensor(DType::Float32), graph});
    form.addButtons(buttons);
}

void addHistory(Form& form, Document& document, SlotId slot)
{
    const Analysis& analysis = *document.scene()->analysis;
    form.addHeading("History");
    for (const Step step : analysis.trace().historyOf(slot)) {
        const Event& event = analysis.trace().events()[step];
        form.addLink(QString("Iteration %1").arg(event.iteration), shownChange(analysis, event),
                     [&document, step] { document.stepper().goTo(step + 1); });
    }
    for (const ReadBack& readBack : analysis.readBacks()) {
        if (readBack.slot == slot)
            form.addText("GPU waits", shown(stallAt(analysis, readBack).sentence));
    }
}

void addLinks(Form& form, Document& document, ValueId value)
{
    const Scene& scene = *document.scene();
    const auto addNode = [&](const QString& label, NodeId node) {
        form.addLink(label, shown(describeNode(scene.model(), node)),
                     [&document, node] { document.navigator().reveal(node); });
    };
    const std::span<const Use> uses = scene.index().uses(value);
    form.addHeading("Connections");
    if (const NodeId producer = scene.index().definition(value).producer)
        addNode("From", producer);
    for (const Use& use : uses.first(std::min(uses.size(), mostReaders)))
        addNode("To", use.node);
    if (uses.size() > mostReaders)
        form.addNote(QString("and %1 more").arg(uses.size() - mostReaders));
    addRole(form, document, value);
}

} // namespace

void addValuePage(Form& form, Document& document, ValueId value)
{
    const Scene& scene = *document.scene();
    const Definition& definition = scene.index().definition(value);
    const std::optional<Tensor> tensor = storedTensor(scene.index(), value);
    form.addHeading(tensor                 ? "Constant"
                    : definition.isInput() ? "Input"
                    : definition.isOutput  ? "Output"
                                           : "Value");
    form.addField("Name", shown(scene.model().values[value].name),
                  [&document, value](const QString& text) {
                      return document.apply({RenameValue{value, text.toStdString()}});
                  });
    form.addText("Inferred", typeAtStep(document, value));
    if (const SlotId slot = scene.slotOf(value); slot && scene.analysis->kind(slot) != Kind::None) {
        const Kind kind = scene.analysis->kind(slot);
        form.addText("Lives", shown(fmt::format("{} (the kind {})", placeOf(kind), toString(kind))))
            ->setToolTip(asToolTip(shown(meaningOf(kind))));
    }
    if (!tensor) {
        const Declaration* declared = declarationOf(scene.model(), value);
        QLineEdit* field =
            form.addField(definition.isInput() ? "Type" : "Declared",
                          declared ? shown(toString(declared->type)) : "",
                          [&document, value](const QString& text) {
                              return parseType(text.isEmpty() ? "?" : text.toStdString())
                                  .and_then([&](const Type& type) {
                                      return document.apply({SetType{value, type}});
                                  });
                          });
        field->setPlaceholderText("such as float32[batch, 3]");
    }
    addProblems(form, document, {}, value);
    if (tensor) {
        const auto commit = [&document, value](Tensor edited) {
            return document.apply({SetConstant{value, std::move(edited)}});
        };
        addTensorField(form, "Elements", *tensor, commit);
        addTensorDetails(form, document, *tensor, commit);
    }
    addNumbers(form, document, value);
    addWhy(form, document, value);
    if (const SlotId slot = scene.slotOf(value))
        addHistory(form, document, slot);
    addLinks(form, document, value);
}

} // namespace fixpoint
