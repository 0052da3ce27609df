#include "core/edit/attribute_entry.h"
#include "core/edit/node_edits.h"
#include "core/infer/types/callee.h"
#include "core/ir/attribute_text.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/inspector/pages.h"

#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

namespace fixpoint {
namespace {

constexpr std::size_t mostTypedEntries = 2000;
constexpr std::size_t mostListedTensors = 64;

Result<> setFromText(Document& document, NodeId node, const std::string& name, AttributeType type,
                     const QString& text)
{
    return editForAttributeText(document.scene()->model(), node, name, type, text.toStdString())
        .and_then([&](const Edit& edit) { return document.apply({edit}); });
}

void askForAttribute(Document& document, NodeId node)
{
    using enum AttributeType;
    static constexpr std::array types{Int,       Ints,       Float,   Floats,       String,
                                      Strings,   Tensor,     Tensors, SparseTensor, SparseTensors,
                                      TypeProto, TypeProtos, Graph,   Graphs};
    auto* dialog = new FormDialog(QApplication::activeWindow(), "Add attribute",
                                  "Write a tensor as int64[2] = 1, 2 and put semicolons between "
                                  "several tensors or types. A graph starts empty.");
    QLineEdit* name = dialog->addField("Name");
    QStringList names;
    for (const AttributeType type : types)
        names << shown(toString(type));
    QComboBox* type = dialog->addChoice("Type", names);
    QLineEdit* value = dialog->addField("Value");
    dialog->ask("Add", [=, &document] {
        orRefuse(setFromText(document, node, name->text().toStdString(),
                             types.at(static_cast<std::size_t>(type->currentIndex())),
                             value->text()));
    });
}

class AttributeRows {
public:
    AttributeRows(Form& form, Document& document, NodeId id)
        : form_(form),
          document_(document),
          id_(id),
          node_(document.scene()->model().nodes[id]),
          op_(operatorOf(document.scene()->model(), node_))
    {
    }

    void add()
    {
        for (const Attribute& attribute : node_.attributes)
            addRow(attribute.name, &attribute);
        // A constant's attributes are ways to give one value, so one excludes the others.
        const bool isConstant = document_.scene()->index().ports().traits(id_).isConstant;
        if (op_ && (!isConstant || node_.attributes.empty())) {
            for (const AttributeSpec& spec : op_->signature->attributes) {
                if (!node_.attribute(spec.name))
                    addRow(spec.name, nullptr);
            }
        }
        if (!op_ || !op_->signature->listsAllAttributes)
            form_.addButtons({{"Add attribute…", [&document = document_, id = id_] {
                                   askForAttribute(document, id);
                               }}});
    }

private:
    /// The texts of an enumeration, each with the attribute that it stands for.
    std::vector<std::pair<QString, AttributeValue>> optionsFor(const std::string& name,
                                                               AttributeType type) const
    {
        std::vector<std::pair<QString, AttributeValue>> options;
        if (type == AttributeType::Int &&
            (name == "to" || name.ends_with("dtype") || name == "output_datatype")) {
            for (const DType dtype : allDTypes())
                options.emplace_back(shown(toString(dtype)), static_cast<std::int64_t>(dtype));
        }
        if (!op_ || !op_->processor)
            return options;
        for (const Choice& choice : op_->processor->choices) {
            for (const std::string_view option : choice.options) {
                if (choice.attribute == name)
                    options.emplace_back(shown(option), std::string(option));
            }
        }
        return options;
    }

    Form::Button buttonFor(const QString& text, const QString& purpose, Edit edit) const
    {
        return {text,
                [&document = document_, edit = std::move(edit)] { document.applyOrReport({edit}); },
                purpose};
    }

    /// None where the node does not have the attribute.
    std::vector<Form::Button> removalOf(const std::string& name) const
    {
        if (!node_.attribute(name))
            return {};
        return {buttonFor("×", "Remove " + shown(name), RemoveAttribute{id_, name})};
    }

    void addRow(const std::string& name, const Attribute* own)
    {
        const AttributeSpec* spec = op_ ? op_->signature->attribute(name) : nullptr;
        const AttributeType type =
            own && (!spec || !isTyped(own->type) || !isTyped(spec->type)) ? own->type : spec->type;
        const bool isReference = own && !own->reference.empty();
        if (holdsGraphs(type) && !isReference)
            return addBodies(name, type, own ? own->graphs() : std::span<const GraphId>());
        if (holdsTensors(type) && !isReference)
            return addTensors(name, type, own ? own->tensors() : std::span<const Shared<Tensor>>());
        const QString fallback = spec && spec->fallback   ? shown(valueText(*spec->fallback))
                                 : spec && spec->required ? "required"
                                                          : "not set";
        const auto options = optionsFor(name, type);
        QWidget* editor = options.empty() || isReference
                              ? addTextField(name, type, own, fallback)
                              : addEnumeration(name, options, own, "(" + fallback + ")");
        if (spec)
            editor->setToolTip(asToolTip(shown(toString(spec->type)) + ": " +
                                         QString::fromStdString(spec->doc).simplified()));
    }

    static QString labelOfEntry(const std::string& name, AttributeType type, std::size_t position)
    {
        return shown(isList(type) ? fmt::format("{} {}", name, position) : name);
    }

    void addBodies(const std::string& name, AttributeType type, std::span<const GraphId> bodies)
    {
        for (std::size_t position = 0; const GraphId body : bodies) {
            const QString label = labelOfEntry(name, type, position++);
            form_.addButtons(
                {{"Open",
                  [&document = document_, id = id_, body] { document.navigator().enter(id, body); },
                  "Open " + label},
                 buttonFor("Remove", "Remove " + label, RemoveBody{body})},
                label);
        }
        if (bodies.empty() || isList(type))
            addButtonForEntry(name, buttonFor("Add a body", "Add a body to " + shown(name),
                                              AddBody{id_, name, isList(type)}));
    }

    void addTensors(const std::string& name, AttributeType type,
                    std::span<const Shared<Tensor>> own)
    {
        std::vector<Shared<Tensor>> tensors(std::from_range, own);
        if (tensors.empty() && !isList(type))
            tensors.emplace_back(blankTensor(type));
        for (std::size_t position = 0; position < std::min(tensors.size(), mostListedTensors);
             ++position) {
            const QString label = labelOfEntry(name, type, position);
            const auto commit = [=, &document = document_, id = id_](Tensor tensor) {
                std::vector<Shared<Tensor>> edited = tensors;
                edited[position] = std::move(tensor);
                return document.apply({editForTensors(id, name, type, std::move(edited))});
            };
            std::vector<Shared<Tensor>> others = tensors;
            others.erase(others.begin() + static_cast<std::ptrdiff_t>(position));
            addTensorField(form_, label, *tensors[position], commit,
                           isList(type)
                               ? std::vector{buttonFor("×", "Remove " + label,
                                                       editForTensors(id_, name, type, others))}
                               : removalOf(name));
            if (!own.empty() && tensors[position]->type().elementCount() != 1)
                addTensorDetails(form_, document_, *tensors[position], commit);
        }
        if (!isList(type))
            return;
        tensors.emplace_back(blankTensor(type));
        addButtonForEntry(name, buttonFor("Add a tensor", "Add a tensor to " + shown(name),
                                          editForTensors(id_, name, type, tensors)));
    }

    void addButtonForEntry(const std::string& name, Form::Button button)
    {
        std::vector<Form::Button> buttons = removalOf(name);
        buttons.insert(buttons.begin(), std::move(button));
        form_.addButtons(buttons, shown(name));
    }

    QWidget* addTextField(const std::string& name, AttributeType type, const Attribute* own,
                          const QString& unset)
    {
        const std::string text = own ? valueText(*own, mostTypedEntries) : "";
        QLineEdit* field = form_.addField(
            shown(name), shown(text),
            [=, &document = document_, id = id_](const QString& typed) {
                return typed.isEmpty() ? document.apply({RemoveAttribute{id, name}})
                                       : setFromText(document, id, name, type, typed);
            },
            removalOf(name));
        field->setPlaceholderText(unset);
        field->setReadOnly(text.ends_with("…]"));
        return field;
    }

    QWidget* addEnumeration(const std::string& name,
                            const std::vector<std::pair<QString, AttributeValue>>& options,
                            const Attribute* own, const QString& unset)
    {
        QStringList texts{unset};
        QString current = own ? shown(valueText(*own)) : unset;
        for (const auto& [text, value] : options) {
            texts << text;
            if (own && sameValue(*own, Attribute::of({}, value)))
                current = text;
        }
        return form_.addChoice(
            shown(name), texts, current, [=, &document = document_, id = id_](const QString& text) {
                const auto chosen = std::ranges::find(
                    options, text, [](const auto& option) { return option.first; });
                return text == current ? Result<>()
                       : chosen == options.end()
                           ? document.apply({RemoveAttribute{id, name}})
                           : document.apply(
                                 {SetAttribute{id, Attribute::of(name, chosen->second)}});
            });
    }

    Form& form_;
    Document& document_;
    NodeId id_;
    const Node& node_;
    const Operator* op_;
};

} // namespace

void addAttributes(Form& form, Document& document, NodeId node)
{
    AttributeRows(form, document, node).add();
}

} // namespace fixpoint
