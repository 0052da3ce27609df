#include "core/edit/interface_edits.h"
#include "core/edit/size_edits.h"
#include "core/explain/ports.h"
#include "core/infer/types/callee.h"
#include "core/layout/box_text.h"
#include "core/layout/node_roles.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/inspector/pages.h"

#include <QApplication>
#include <QLabel>
#include <QLayout>
#include <QLineEdit>

#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t mostSummaryRows = 12;

void askForPair(const QString& title, const QString& purpose, const QStringList& labels,
                const QString& sample, const std::function<Result<>(std::string, std::string)>& act)
{
    auto* dialog = new FormDialog(QApplication::activeWindow(), title, purpose);
    QLineEdit* first = dialog->addField(labels[0]);
    QLineEdit* second = dialog->addField(labels[1], sample);
    dialog->ask("Add",
                [=] { orRefuse(act(first->text().toStdString(), second->text().toStdString())); });
}

/// The type reads as on the graph, and becomes a field with the declared one when it is clicked.
void addPort(Form& form, Document& document, Side side, std::span<const Declaration> ports,
             std::size_t position)
{
    const Scene& scene = *document.scene();
    const ValueId value = ports[position].value;
    const QString name = shown(scene.model().values[value].name);
    const auto button = [&](const char* text, const QString& purpose, Edit edit) {
        return Form::Button{text,
                            [&document, edit = std::move(edit)] { document.applyOrReport({edit}); },
                            purpose.arg(name)};
    };
    form.addLink({}, name, [&document, value] { document.navigator().reveal(value); },
                 {button("↑", "Move %1 up",
                         MovePort{side, value, position == 0 ? ports.size() - 1 : position - 1}),
                  button("×", "Remove %1", RemovePort{side, value})});
    const QString declared = shown(toString(ports[position].type));
    QLineEdit* field = form.addField({}, declared, [&document, value](const QString& text) {
        return parseType(text.toStdString()).and_then([&](const Type& type) {
            return document.apply({SetType{value, type}});
        });
    });
    field->setObjectName("Type of " + name);
    field->setAccessibleName(field->objectName());
    field->setToolTip(asToolTip("Declared as " + declared + ". Click to change that."));
    const SlotId slot = scene.slotOf(value);
    showBriefly(field,
                slot ? shown(scene.labeller.labelOf(scene.analysis->type(slot)).text()) : declared);
}

/// Caches of one type, as one entry that can be unfolded.
void addCaches(Form& form, Document& document, Side side,
               const Shared<std::vector<Declaration>>& ports, const PortGroup& group)
{
    const Scene& scene = *document.scene();
    const ValueId first = (*ports)[group.front()].value;
    auto* members = new Form;
    members->layout()->setContentsMargins(10, 0, 0, 0);
    const auto unfold = [=, &document, listed = document.scene()->analysis] {
        if (members->layout()->isEmpty() && listed == document.scene()->analysis) {
            for (const std::size_t position : group)
                addPort(*members, document, side, *ports, position);
        }
        members->setVisible(members->isHidden());
    };
    QLabel* link =
        form.addLink({},
                     shown(fmt::format("▸ {}, such as {}", counted(group.size(), "cache"),
                                       scene.model().values[first].name)),
                     unfold);
    link->setObjectName(side == Side::Input ? "Input caches" : "Output caches");
    if (const SlotId slot = scene.slotOf(first))
        form.addText({}, shown(scene.labeller.labelOf(scene.analysis->type(slot)).text()))
            ->setIndent(6);
    form.addRow({}, members);
    members->hide();
}

void addPorts(Form& form, Document& document, Side side)
{
    const Scene& scene = *document.scene();
    const Graph& graph = scene.model().graphs[scene.viewpoint.graph()];
    const Shared<std::vector<Declaration>>& list =
        side == Side::Input ? graph.inputs : graph.outputs;
    const std::vector<Declaration>& ports = *list;
    form.addHeading(side == Side::Input ? "Inputs" : "Outputs");
    const std::vector<PortGroup> groups = groupsOfPorts(scene.index(), ports);
    for (const PortGroup& group : groups | std::views::take(mostSummaryRows)) {
        if (group.size() == 1)
            addPort(form, document, side, ports, group.front());
        else
            addCaches(form, document, side, list, group);
    }
    if (groups.size() > mostSummaryRows)
        form.addNote(
            QString("and %1 more, which the outline lists").arg(groups.size() - mostSummaryRows));

    if (side == Side::Output && ports.empty())
        form.addNote("Select a value to make it an output.");
    if (side == Side::Input)
        form.addButtons(
            {{"Add input…", [&document, id = scene.viewpoint.graph()] {
                  askForPair("Add input", "A dimension is a number, a name, or ? for unknown.",
                             {"Name", "Type"}, "float32[batch, 3]",
                             [&document, id](const std::string& name, const std::string& text) {
                                 return parseType(text).and_then([&](const Type& type) {
                                     return document.apply({AddInput{name, type, id}});
                                 });
                             });
              }}});
}

void addSizeNames(Form& form, Document& document)
{
    const std::span<const NamedSize> sizes = document.scene()->analysis->sizes().all();
    if (!sizes.empty())
        form.addHeading("Sizes, by their short names");
    for (const NamedSize& size : sizes.first(std::min(sizes.size(), mostSummaryRows))) {
        if (!size.isFormula)
            form.addField(shown(document.scene()->labeller.aliasOf(size.name)), shown(size.name),
                          [&document, name = size.name](const QString& text) {
                              return document.apply({RenameSize{name, text.toStdString()}});
                          })
                ->setObjectName("Name of " + shown(size.name));
    }
}

void addDescription(Form& form, Document& document)
{
    const Model& model = document.scene()->model();
    const auto addInfo = [&](const char* label, const std::string& text,
                             std::optional<std::string> SetModelInfo::* field) {
        form.addField(label, QString::fromStdString(text),
                      [&document, field](const QString& typed) {
                          SetModelInfo edit;
                          edit.*field = typed.toStdString();
                          return document.apply({edit});
                      });
    };
    form.addHeading("Metadata");
    addInfo("Graph", model.main().name, &SetModelInfo::graphName);
    addInfo("Producer", model.header->producerName, &SetModelInfo::producer);
    addInfo("Version", model.header->producerVersion, &SetModelInfo::producerVersion);
    addInfo("Description", model.header->docString, &SetModelInfo::description);
    for (const MetadataEntry& entry :
         model.header->metadata | std::views::take(4 * mostSummaryRows)) {
        form.addField(
            shown(entry.key), QString::fromStdString(entry.value),
            [&document, key = entry.key](const QString& text) {
                return document.apply({SetMetadata{key, text.toStdString()}});
            },
            {{"×", [&document, key = entry.key] { document.applyOrReport({SetMetadata{key}}); },
              "Remove " + shown(entry.key)}});
    }
    form.addButtons({{"Add entry…", [&document] {
                          askForPair("Add metadata",
                                     "Runtimes hand these entries to the application.",
                                     {"Key", "Value"}, {},
                                     [&document](const std::string& key, const std::string& value) {
                                         return document.apply({SetMetadata{key, value}});
                                     });
                      }}});
}

} // namespace

void addModelPage(Form& form, Document& document)
{
    const Scene& scene = *document.scene();
    const GraphId graph = scene.viewpoint.graph();
    const ModelCounts counts = countsOf(scene.index());
    const std::size_t ownNodes = scene.model().graphs[graph].nodes->size();
    form.addHeading(graph == Model::mainGraph            ? "Model"
                    : scene.model().graphs[graph].parent ? "Body"
                                                         : "Function");
    form.addText(
        "Nodes",
        graph != Model::mainGraph || counts.nodes == ownNodes
            ? QString::number(ownNodes)
            : QString("%1, of which %2 in the main graph").arg(counts.nodes).arg(ownNodes));
    if (graph == Model::mainGraph)
        form.addText("Parameters", shown(shortCount(counts.parameters)));
    QStringList opsets;
    for (const OpsetImport& opset :
         scene.model().opsetsOf(graph) | std::views::take(mostSummaryRows))
        opsets << shown(fmt::format("{} {}",
                                    opset.domain.empty() ? "ai.onnx" : elided(opset.domain, 24),
                                    opset.version.value_or(0)));
    form.addText("Opsets", opsets.join('\n'));
    addPorts(form, document, Side::Input);
    addPorts(form, document, Side::Output);
    if (graph == Model::mainGraph) {
        addSizeNames(form, document);
        addDescription(form, document);
    }
}

void addGroupPage(Form& form, Document& document)
{
    const Scene& scene = *document.scene();
    const Selection& selection = document.navigator().selection();
    const std::span<const Module> modules = scene.diagram->modules->modules();
    const auto module = std::ranges::find(modules.subspan(1), selection.module, &Module::path);
    form.addHeading(module == modules.end() ? "Selection" : shown(module->name));
    if (module != modules.end()) {
        const ModuleId id{static_cast<std::size_t>(module - modules.begin())};
        const bool isOpen = scene.diagram->expansion->contains(module->path);
        form.addText("Path", shown(module->path));
        form.addText("Parameters", shown(shortCount(module->parameters)));
        form.addButtons({{isOpen ? "Collapse" : "Open", [&document, id, isOpen] {
                              document.navigator().setExpanded(id, !isOpen);
                          }}});
    }
    for (const ValueId value : selection.values | std::views::take(mostSummaryRows)) {
        form.addLink({}, shown(scene.model().values[value].name),
                     [&document, value] { document.navigator().reveal(value); });
        form.addText({}, typeAtStep(document, value));
    }
    for (const NodeId node :
         selection.nodes |
             std::views::take(selection.nodes.size() <= mostSummaryRows ? mostSummaryRows : 0))
        form.addLink({}, shown(describeNode(scene.model(), node)),
                     [&document, node] { document.navigator().reveal(node); });
    std::map<std::string_view, int> counts;
    for (const NodeId node : selection.nodes)
        ++counts[scene.model().nodes[node].opType];
    if (!counts.empty())
        form.addHeading(shown(counted(selection.nodes.size(), "node")));
    for (const auto& [opType, count] : counts | std::views::take(4 * mostSummaryRows))
        form.addText(shown(opType), QString::number(count));
}

} // namespace fixpoint
