#include "core/infer/callee.h"
#include "core/io/tensor_data.h"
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
        for (const AttributeSpec& spec :
             op_ ? std::span(op_->signature->attributes) : std::span<const AttributeSpec>()) {
            if (!node_.attribute(spec.name) && (!node_.is("Constant") || node_.attributes.empty()))
                addRow(spec.name, nullptr);
        }
        if (!op_ || !op_->signature->listsAllAttributes)
            form_.addButtons({{"Add attribute…", [&document = document_, id = id_] {
                                   askForAttribute(document, id);
                               }}});
    }

private:
    static void askForAttribute(Document& document, NodeId id)
    {
        using enum AttributeType;
        static constexpr std::array types{Int, Ints, Float, Floats, String, Strings, TypeProto};
        auto* dialog = new FormDialog(QApplication::activeWindow(), "Add attribute",
                                      "The operator's schema does not list all its attributes.");
        QLineEdit* name = dialog->addField("Name");
        QStringList names;
        for (const AttributeType type : types)
            names << shown(toString(type));
        QComboBox* type = dialog->addChoice("Type", names);
        QLineEdit* value = dialog->addField("Value");
        dialog->ask("Add", [=, &document] {
            orRefuse(document.apply({SetAttribute{
                id,
                orRefuse(parseAttribute(name->text().toStdString(),
                                        types.at(static_cast<std::size_t>(type->currentIndex())),
                                        value->text().toStdString()))}}));
        });
    }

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
        for (const Choice& choice :
             op_ && op_->processor ? op_->processor->choices : std::vector<Choice>{}) {
            for (const std::string_view option : choice.options) {
                if (choice.attribute == name)
                    options.emplace_back(shown(option), std::string(option));
            }
        }
        return options;
    }

    void addRow(const std::string& name, const Attribute* own)
    {
        const AttributeSpec* spec = op_ ? op_->signature->attribute(name) : nullptr;
        const AttributeType type =
            own && (!spec || !isTyped(own->type) || !isTyped(spec->type)) ? own->type : spec->type;
        const QString label = shown(name);
        const QString fallback = spec && spec->fallback   ? shown(valueText(*spec->fallback))
                                 : spec && spec->required ? "required"
                                                          : "not set";
        const auto set = [&document = document_, id = id_, name](AttributeValue value) {
            return document.apply({SetAttribute{id, Attribute::of(name, std::move(value))}});
        };
        const auto remove = [&document = document_, id = id_, name] {
            return document.apply({RemoveAttribute{id, name}});
        };
        std::vector<Form::Button> buttons;
        if (own)
            buttons.push_back({"×",
                               [&document = document_, id = id_, name] {
                                   document.applyOrReport({RemoveAttribute{id, name}});
                               },
                               "Remove " + label});

        QWidget* editor = nullptr;
        if (own && own->graph()) {
            editor = form_.addLink(label, "Open the body",
                                   [&document = document_, id = id_, body = own->graph()] {
                                       document.navigator().enter(id, body);
                                   });
        } else if (type == AttributeType::Tensor) {
            const auto commit = [set](Tensor tensor) { return set(Shared(std::move(tensor))); };
            const bool isSet = own && own->tensor();
            addTensorField(form_, label,
                           isSet ? *own->tensor() : tensorOfRaw(DType::Float32, {0}, {}), commit,
                           buttons);
            if (isSet && elementCount(*own->tensor()) > 1)
                addTensorDetails(form_, document_, *own->tensor(), commit);
        } else if (const auto options = optionsFor(name, type); !options.empty()) {
            editor = addEnumeration(label, options, own, "(" + fallback + ")", set, remove);
        } else {
            const std::string text = own ? valueText(*own, mostTypedEntries) : "";
            QLineEdit* field = form_.addField(
                label, shown(text),
                [=](const QString& typed) {
                    return typed.isEmpty() ? remove()
                                           : parseAttribute(name, type, typed.toStdString())
                                                 .and_then([&](const Attribute& parsed) {
                                                     return set(parsed.value);
                                                 });
                },
                buttons);
            field->setPlaceholderText(fallback);
            field->setReadOnly(!isTyped(type) || text.ends_with("…]"));
            editor = field;
        }
        if (editor && spec)
            editor->setToolTip(asToolTip(shown(toString(spec->type)) + ": " +
                                         QString::fromStdString(spec->doc).simplified()));
    }

    QWidget* addEnumeration(const QString& label,
                            const std::vector<std::pair<QString, AttributeValue>>& options,
                            const Attribute* own, const QString& unset,
                            const std::function<Result<>(AttributeValue)>& set,
                            const std::function<Result<>()>& remove)
    {
        QStringList texts{unset};
        QString current = own ? shown(valueText(*own)) : unset;
        for (const auto& [text, value] : options) {
            texts << text;
            if (own && sameValue(*own, Attribute::of({}, value)))
                current = text;
        }
        return form_.addChoice(label, texts, current, [=](const QString& text) {
            const auto chosen =
                std::ranges::find(options, text, [](const auto& option) { return option.first; });
            return text == current           ? Result<>()
                   : chosen == options.end() ? remove()
                                             : set(chosen->second);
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
