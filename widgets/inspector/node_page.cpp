#include "core/edit/draft.h"
#include "core/edit/fitting.h"
#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/explain/steps.h"
#include "core/infer/kinds/config.h"
#include "core/infer/types/callee.h"
#include "core/ir/attribute_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_text.h"
#include "widgets/common/documentation.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/inspector/pages.h"

#include <QLabel>
#include <QLineEdit>

namespace fixpoint {
namespace {

constexpr std::size_t mostRows = 64;

/// Those of a vendor's domain start with it: "com.microsoft.Gelu".
QStringList operatorTexts()
{
    QStringList texts;
    for (const auto& [domain, name] : builtInOperators().names())
        texts << shown(domain.empty() ? std::string(name) : fmt::format("{}.{}", domain, name));
    return texts;
}

bool readsAsNumbers(std::string_view text)
{
    return !parseReals(text).value_or(std::vector<double>()).empty();
}

/// A name such as 300 stands in quotes, since without them it is a number.
QString asTyped(const std::string& name)
{
    return shown(readsAsNumbers(name) ? "'" + name + "'" : name);
}

QStringList valueNames(const Scene& scene, GraphId graph)
{
    QStringList names;
    for (; graph; graph = scene.model().graphs[graph].parent) {
        for (const ValueId value : scene.index().graph(graph).values) {
            if (scene.index().definition(value).exists())
                names << asTyped(scene.model().values[value].name);
        }
    }
    return names;
}

/// The text is a value's name, the elements of a new constant, or nothing.
Result<> connectTo(Document& document, NodeId node, std::size_t input, const std::string& text)
{
    const Scene& scene = *document.scene();
    const auto named = [&](std::string_view name) {
        return visibleValueNamed(scene.index(), scene.model().nodes[node].graph, name);
    };
    ValueId value = readsAsNumbers(text) ? ValueId{} : named(text);
    if (!value && text.size() > 2 && text.starts_with('\'') && text.ends_with('\''))
        value = named(text.substr(1, text.size() - 2));
    if (value || text.empty())
        return document.apply({Connect{node, input, text.empty() ? ValueId{} : value}});
    const SiteId site = scene.siteOf(node);
    const Result<Tensor> constant = parseTensor(
        text, {.dtype = site ? dtypeForInput(*scene.analysis, site, input) : DType::Unknown});
    if (!constant)
        return text.starts_with('[') || text.contains('=')
                   ? std::unexpected(constant.error())
                   : failure("No value is called {}; type a name, or numbers for a new constant",
                             inQuotes(text));
    return document.apply({ConnectConstant{node, input, *constant}});
}

class NodePage {
public:
    NodePage(Form& form, Document& document, NodeId id)
        : form_(form),
          document_(document),
          scene_(*document.scene()),
          id_(id),
          node_(scene_.model().nodes[id]),
          site_(scene_.siteOf(id)),
          op_(operatorOf(scene_.model(), node_))
    {
    }

    void add()
    {
        addIdentity();
        addProblems(form_, document_, id_, {});
        addNumbers(form_, document_, node_.output(0));
        if (!op_ || !op_->signature->attributes.empty() || !node_.attributes.empty()) {
            form_.addHeading("Attributes");
            addAttributes(form_, document_, id_);
        }
        addInputs();
        addOutputs();
        addWhy(form_, document_, node_.output(0));
        if (site_) {
            addConfig();
            addPreferences();
        }
        addDocumentation();
    }

private:
    void addIdentity()
    {
        form_.addHeading(shown(node_.opType));
        form_.addField("Name", shown(node_.name),
                       [&document = document_, id = id_](const QString& text) {
                           return document.apply({RenameNode{id, text.toStdString()}});
                       });
        const QString domain = node_.domain.empty() ? "" : shown(node_.domain) + ".";
        addCompletions(
            form_.addField(
                "Operator", domain + shown(node_.opType),
                [&document = document_, id = id_](const QString& text) {
                    const qsizetype dot = text.trimmed().lastIndexOf('.');
                    return document.apply({SetOperator{
                        id, text.trimmed().mid(dot + 1).toStdString(),
                        text.trimmed().left(std::max<qsizetype>(dot, 0)).toStdString()}});
                }),
            operatorTexts);
        if (functionOf(scene_.model(), node_))
            form_.addLink("Function", "Open its body",
                          [&document = document_, id = id_] { document.navigator().enter(id); });
    }

    Form::Button jumpTo(ValueId value) const
    {
        return {"→", [&document = document_, value] { document.navigator().reveal(value); },
                "Go to " + shown(scene_.model().values[value].name)};
    }

    void addInputs()
    {
        const std::size_t count = std::min(
            site_ ? connectableInputs(*scene_.analysis, site_) : node_.inputs.size(), mostRows);
        if (count > 0)
            form_.addHeading("Inputs");
        for (std::size_t input = 0; input < count; ++input) {
            const ValueId value = node_.input(input);
            const Formal* formal = op_ ? formalAt(op_->signature->inputs, input) : nullptr;
            const QString name =
                site_ ? shown(inputNameAt(*scene_.analysis, site_, input)) : QString::number(input);
            std::vector<Form::Button> buttons;
            if (value)
                buttons.push_back(jumpTo(value));
            if (input < node_.inputs.size() &&
                (!formal || formal->option == Formal::Option::Variadic))
                buttons.push_back({"×",
                                   [&document = document_, id = id_, input] {
                                       document.applyOrReport({RemoveNodeInput{id, input}});
                                   },
                                   "Remove " + name});
            QLineEdit* field = form_.addField(
                name, value ? asTyped(scene_.model().values[value].name) : "",
                [&document = document_, id = id_, input](const QString& text) {
                    return connectTo(document, id, input, text.toStdString());
                },
                buttons);
            field->setObjectName(QString("input %1").arg(input));
            field->setPlaceholderText(formal && formal->option == Formal::Option::Required
                                          ? "a value, or numbers"
                                          : "optional");
            field->setToolTip(
                asToolTip(formal ? QString::fromStdString(formal->doc).simplified() : ""));
            addCompletions(field, [scene = document_.scene(), graph = node_.graph] {
                return valueNames(*scene, graph);
            });
            const auto tensor = value ? storedTensor(scene_.index(), value) : std::nullopt;
            if (tensor && elementCount(*tensor) <= 16)
                addTensorField(form_, name + " =", *tensor,
                               [&document = document_, value](Tensor edited) {
                                   return document.apply({SetConstant{value, std::move(edited)}});
                               });
            else if (value)
                addType(value);
        }
    }

    void addType(ValueId value) { form_.addText(" ", typeAtStep(document_, value)); }

    void addOutputs()
    {
        form_.addHeading("Outputs");
        const std::size_t count = node_.outputs.size();
        for (std::size_t output = 0; output < std::min(count, mostRows); ++output) {
            const ValueId value = node_.outputs[output];
            const Formal* formal = op_ ? formalAt(op_->signature->outputs, output) : nullptr;
            if (!value)
                continue;
            form_
                .addField(formal && formal->option != Formal::Option::Variadic
                              ? shown(formal->name)
                              : QString("output %1").arg(output),
                          shown(scene_.model().values[value].name),
                          [&document = document_, value](const QString& text) {
                              return document.apply({RenameValue{value, text.toStdString()}});
                          },
                          {jumpTo(value)})
                ->setObjectName(QString("output %1").arg(output));
            addType(value);
        }
        std::vector<Form::Button> buttons;
        const auto offer = [&](const char* text, std::size_t newCount) {
            buttons.push_back({text, [&document = document_, id = id_, newCount] {
                                   document.applyOrReport({SetOutputCount{id, newCount}});
                               }});
        };
        if (!op_ || count < greatestCount(op_->signature->outputs).value_or(SIZE_MAX))
            offer("Add output", count + 1);
        if (count > (op_ ? leastCount(op_->signature->outputs) : 1))
            offer("Remove last", count - 1);
        if (!buttons.empty())
            form_.addButtons(buttons, " ");
    }

    void addConfig()
    {
        std::vector<ConfigEntry> config = typedNodeAt(*scene_.analysis, site_).config;
        // The attributes stand above.
        std::erase_if(config, [](const ConfigEntry& entry) {
            return entry.source < ConfigEntry::Source::Static;
        });
        if (!config.empty())
            form_.addHeading("Inputs that are parameters");
        for (const auto& [name, source, text] : config)
            form_.addText(shown(name), shown(source == ConfigEntry::Source::Static
                                                 ? "built in: " + text
                                                 : "read in each run from " + text));
    }

    void addPreferences()
    {
        const Analysis& analysis = *scene_.analysis;
        bool isFirst = true;
        for (const Event& event : analysis.trace().events().first(document_.stepper().step())) {
            if (event.what != Event::What::Asked || event.site != site_)
                continue;
            if (std::exchange(isFirst, false))
                form_.addHeading("Preferences");
            const Preference& asked = analysis.preferences()[event.detail];
            form_.addText(
                shown(inputNameAt(analysis, site_, asked.input)),
                shown(fmt::format("Wanted {} since iteration {}. {}.", placeOf(asked.kind),
                                  asked.iteration, sentenceFor(asked.fate))));
        }
    }

    void addDocumentation()
    {
        if (!op_)
            return;
        form_.addHeading(QString("%1, since opset %2")
                             .arg(shown(op_->signature->name))
                             .arg(op_->signature->since));
        form_.addText({}, documentationOf(*op_))->setTextFormat(Qt::RichText);
    }

    Form& form_;
    Document& document_;
    const Scene& scene_;
    NodeId id_;
    const Node& node_;
    SiteId site_;
    const Operator* op_;
};

} // namespace

void addNodePage(Form& form, Document& document, NodeId node)
{
    NodePage(form, document, node).add();
}

} // namespace fixpoint
