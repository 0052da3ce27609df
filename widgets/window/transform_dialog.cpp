#include "core/ir/attribute_text.h"
#include "core/support/refuse.h"
#include "core/transform/catalogue.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/scoreboard.h"
#include "widgets/panels/model_choice.h"
#include "widgets/window/dialogs.h"
#include "widgets/window/value_choices.h"
#include "widgets/window/workspace.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>

#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t mostSizeFields = 24;

std::int64_t numberIn(const QLineEdit* field)
{
    bool isNumber = false;
    const std::int64_t number = field->text().trimmed().toLongLong(&isNumber);
    if (!isNumber)
        refuseField(field, "This needs a whole number");
    return number;
}

/// The selected values, and the first outputs of the selected nodes.
std::vector<ValueId> selectedValues(const Document& document)
{
    const Selection& selection = document.navigator().selection();
    std::vector<ValueId> values = selection.values;
    for (const NodeId node :
         selection.module.empty() ? selection.nodes : std::vector{selection.nodes.back()})
        values.push_back(document.scene()->model().nodes[node].output(0));
    std::erase(values, ValueId{});
    return values;
}

/// Builds a field for each parameter, and later reads them all back into the transform.
class ParameterFields {
public:
    ParameterFields(FormDialog& dialog, const Document& document, Edit transform)
        : dialog_(dialog), document_(document), transform_(std::move(transform))
    {
        for (const Parameter& parameter : transform_.parameters())
            std::visit([&](auto* field) { add(parameter, *field); }, parameter.field);
    }

    /// Whether there is nothing to ask but whether to check.
    bool isEmpty() const { return readers_.size() <= (transform_.info().isWholeModel ? 1 : 0); }

    /// Throws a Refusal for what cannot be read.
    Edit read()
    {
        for (const auto& reader : readers_)
            reader();
        return transform_;
    }

private:
    /// A node, a graph or one value comes from the selection.
    static void add(const Parameter& /*parameter*/, const auto& /*fromSelection*/) {}

    void add(const Parameter& parameter, ValueId& value)
    {
        if (parameter.among == Parameter::Among::Selection)
            return;
        const std::vector<ValueId> offered = offeredFor(parameter);
        QStringList texts;
        for (const ValueId each : offered)
            texts << describeValue(*document_.scene(), each);
        QComboBox* choice = dialog_.addChoice(shown(parameter.label), texts);
        if (const auto suggested = std::ranges::find(offered, value); suggested != offered.end())
            choice->setCurrentIndex(static_cast<int>(suggested - offered.begin()));
        readers_.emplace_back([choice, offered, &value] {
            if (offered.empty())
                refuse("The model has no such value to choose");
            value = offered.at(static_cast<std::size_t>(choice->currentIndex()));
        });
    }

    /// The lists from the selection all offer the same: what the transform has proposed for any.
    std::vector<ValueId> offeredFor(const Parameter& parameter)
    {
        if (parameter.among == Parameter::Among::Inputs)
            return realInputs(*document_.scene());
        if (parameter.among == Parameter::Among::Outputs)
            return {std::from_range, *document_.scene()->model().main().outputs |
                                         std::views::transform(&Declaration::value)};
        std::vector<ValueId> proposed;
        for (const Parameter& each : transform_.parameters()) {
            if (auto* const* values = std::get_if<std::vector<ValueId>*>(&each.field))
                proposed.append_range(**values);
        }
        return proposed.empty() ? selectedValues(document_) : proposed;
    }

    void add(const Parameter& parameter, bool& flag)
    {
        const QCheckBox* box = dialog_.addCheck(shown(parameter.label), flag);
        readers_.emplace_back([box, &flag] { flag = box->isChecked(); });
    }

    void add(const Parameter& parameter, std::int64_t& number)
    {
        QLineEdit* field = addField(parameter, std::to_string(number));
        field->selectAll();
        readers_.emplace_back([field, &number] { number = numberIn(field); });
    }

    void add(const Parameter& parameter, std::string& text)
    {
        if (parameter.isLong) {
            auto* editor = new QPlainTextEdit(QString::fromStdString(text));
            editor->setObjectName(shown(parameter.label));
            editor->setAccessibleName(shown(parameter.label));
            editor->setPlaceholderText(shown(parameter.description));
            editor->setTabChangesFocus(true);
            editor->setFixedHeight(5 * editor->fontMetrics().height());
            dialog_.form().addRow(shown(parameter.label), editor);
            readers_.emplace_back([editor, &text] { text = editor->toPlainText().toStdString(); });
            return;
        }
        if (!parameter.choices.empty())
            return addChoice(parameter, text);
        const QLineEdit* field = addField(parameter, text);
        readers_.emplace_back([field, &text] { text = field->text().trimmed().toStdString(); });
    }

    void addChoice(const Parameter& parameter, std::string& text)
    {
        QComboBox* choice = dialog_.addChoice(shown(parameter.label), {});
        for (const std::string& each : parameter.choices)
            choice->addItem(shown(each));
        choice->setCurrentText(shown(text));
        readers_.emplace_back([choice, &text] { text = choice->currentText().toStdString(); });
    }

    void add(const Parameter& parameter, std::filesystem::path& path)
    {
        const bool takesSamples = parameter.among == Parameter::Among::Samples;
        if (const Samples* samples = document_.finding<Scoreboard>().samples();
            takesSamples && samples)
            path = samples->path();
        const QLineEdit* field =
            takesSamples ? addField(parameter, path.string())
                         : dialog_.addFileField(shown(parameter.label), shown(path.string()),
                                                modelFileFilter, QFileDialog::AcceptOpen);
        readers_.emplace_back([field, &path] { path = field->text().trimmed().toStdString(); });
    }

    void add(const Parameter& parameter, double& number)
    {
        const QLineEdit* field = addField(parameter, fmt::format("{}", number));
        readers_.emplace_back([field, &number] {
            const auto numbers = parseReals(field->text().toStdString());
            if (!numbers || numbers->size() != 1)
                refuseField(field, "This needs a number");
            number = numbers->front();
        });
    }

    void add(const Parameter& parameter, std::vector<double>& numbers)
    {
        const QLineEdit* field = addField(parameter, fmt::format("{}", fmt::join(numbers, ", ")));
        readers_.emplace_back([field, &numbers] {
            numbers = orRefuseField(field, parseReals(field->text().toStdString()));
        });
    }

    void add(const Parameter& parameter, std::vector<std::int64_t>& numbers)
    {
        const QLineEdit* field = addField(parameter, fmt::format("{}", fmt::join(numbers, ", ")));
        readers_.emplace_back([field, &numbers] {
            numbers = orRefuseField(field, parseIntegers(field->text().toStdString()));
        });
    }

    QLineEdit* addField(const Parameter& parameter, std::string_view text)
    {
        QLineEdit* field = dialog_.addField(shown(parameter.label), shown(text));
        field->setToolTip(shown(parameter.description));
        return field;
    }

    void add(const Parameter& parameter, std::vector<std::string>& texts)
    {
        if (!parameter.choices.empty())
            return addExclusions(parameter, texts);
        QLineEdit* field = addField(parameter, fmt::format("{}", fmt::join(texts, ", ")));
        field->setPlaceholderText("Names, parted by commas");
        readers_.emplace_back([field, &texts] {
            texts.clear();
            for (const QString& part : field->text().split(',', Qt::SkipEmptyParts))
                texts.push_back(part.trimmed().toStdString());
        });
    }

    QListWidget* addList(const Parameter& parameter)
    {
        auto* list = new QListWidget;
        list->setObjectName(shown(parameter.label));
        list->setAccessibleName(shown(parameter.label));
        list->setMaximumHeight(120);
        dialog_.form().addRow(shown(parameter.label), list);
        return list;
    }

    void addExclusions(const Parameter& parameter, std::vector<std::string>& cleared)
    {
        QListWidget* list = addList(parameter);
        for (const std::string& text : parameter.choices)
            (new QListWidgetItem(shown(text), list))->setCheckState(Qt::Checked);
        readers_.emplace_back([list, all = parameter.choices, &cleared] {
            cleared.clear();
            for (int row = 0; row < list->count(); ++row) {
                if (list->item(row)->checkState() != Qt::Checked)
                    cleared.push_back(all[static_cast<std::size_t>(row)]);
            }
        });
    }

    void add(const Parameter& /*parameter*/, Bindings& bindings)
    {
        std::map<std::string, const QLineEdit*> fields;
        for (const NamedSize& size :
             document_.scene()->analysis->sizes().all() | std::views::take(mostSizeFields)) {
            const auto given = bindings.find(size.name);
            if (!size.isFormula)
                fields[size.name] =
                    dialog_.addField(shown(size.name),
                                     given == bindings.end() ? "" : QString::number(given->second));
        }
        readers_.emplace_back([this, fields, &bindings] {
            bindings.clear();
            for (const auto& [name, field] : fields) {
                if (!field->text().trimmed().isEmpty())
                    bindings[name] = numberIn(field);
            }
            if (bindings.empty())
                refuse("Give at least one size a number");
            orRefuse(checkBindings(document_.scene()->index(), bindings));
        });
    }

    void add(const Parameter& parameter, std::vector<ValueId>& chosen)
    {
        const bool isFromSelection = parameter.among == Parameter::Among::Selection;
        const std::vector<ValueId> offered = offeredFor(parameter);
        QListWidget* list = addList(parameter);
        for (const ValueId value : offered)
            (new QListWidgetItem(describeValue(*document_.scene(), value), list))
                ->setCheckState(std::ranges::contains(chosen, value) ? Qt::Checked : Qt::Unchecked);
        if (isFromSelection)
            keepApartFromOtherLists(list);
        readers_.emplace_back([list, offered, &chosen] {
            chosen.clear();
            for (int row = 0; row < list->count(); ++row) {
                if (list->item(row)->checkState() == Qt::Checked)
                    chosen.push_back(offered[static_cast<std::size_t>(row)]);
            }
        });
    }

    /// A selected value plays one part, so checking it in one list clears it in the others.
    void keepApartFromOtherLists(QListWidget* list)
    {
        selectionLists_.push_back(list);
        QObject::connect(list, &QListWidget::itemChanged,
                         [this, list](const QListWidgetItem* item) {
                             for (QListWidget* other : selectionLists_) {
                                 if (other != list && item->checkState() == Qt::Checked)
                                     other->item(list->row(item))->setCheckState(Qt::Unchecked);
                             }
                         });
    }

    FormDialog& dialog_;
    const Document& document_;
    Edit transform_;
    std::vector<std::function<void()>> readers_;
    std::vector<QListWidget*> selectionLists_;
};

} // namespace

bool isOffered(const Edit& transform, const Document& document)
{
    return transform.isOffered({*document.scene()->analysis, document.navigator().selection().nodes,
                                selectedValues(document)});
}

void askToTransform(Workspace& workspace, Edit transform)
{
    Document& document = workspace.document();
    const EditInfo& info = transform.info();
    const std::string remark =
        transform.suggest({*document.scene()->analysis, document.navigator().selection().nodes,
                           selectedValues(document)});
    auto dialog = std::make_unique<FormDialog>(&workspace, shown(info.title),
                                               shown(fmt::format("{} {}", info.purpose, remark)));
    const auto fields = std::make_shared<ParameterFields>(*dialog, document, std::move(transform));
    if (fields->isEmpty()) {
        document.startPreview({fields->read()});
        return;
    }
    const std::optional<Edit> followUp = findEdit(info.followUp);
    const QString next = followUp ? shown(followUp->info().title).toLower() : QString();
    const QCheckBox* goesOn = followUp ? dialog->addCheck("Then " + next, true) : nullptr;
    askToPreview(*dialog.release(), document, [=, &document] {
        const Edit edit = fields->read();
        if (followUp && goesOn->isChecked())
            document.startPreview({edit, *followUp},
                                  shown(edit.describe(document.scene()->model())) + ", and " +
                                      next);
        else
            document.startPreview({edit});
    });
}

} // namespace fixpoint
