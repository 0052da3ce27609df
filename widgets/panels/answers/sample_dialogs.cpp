#include "widgets/panels/answers/sample_dialogs.h"

#include "core/ir/attribute_text.h"
#include "core/samples/answers/answer_files.h"
#include "core/samples/setup_text.h"
#include "core/samples/stored_choices.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"
#include "widgets/findings/scoreboard.h"

#include <QComboBox>
#include <QLineEdit>

#include <fmt/ranges.h>

namespace fixpoint {
namespace {

constexpr const char* notChosen = "as found";

/// Gives what a field holds. Throws a Refusal.
template <class T>
using ChoiceReader = std::function<std::optional<T>()>;

QString labelOfChoice(QString key)
{
    if (key == "bgr")
        return "Blue first";
    key[0] = key[0].toUpper();
    return key.replace('_', ' ');
}

template <class T>
ChoiceReader<T> addList(FormDialog& dialog, const QString& label, const char* purpose,
                        const QStringList& names, const std::optional<T>& now)
{
    QComboBox* list = dialog.addChoice(label, QStringList(notChosen) + names);
    list->setToolTip(purpose);
    list->setCurrentIndex(now ? static_cast<int>(*now) + 1 : 0);
    return [list] {
        const int row = list->currentIndex();
        return row == 0 ? std::nullopt : std::optional(static_cast<T>(row - 1));
    };
}

template <class T>
T choiceIn(const QLineEdit* field)
{
    const QString text = field->text().trimmed();
    if constexpr (std::same_as<T, std::filesystem::path>) {
        return toPath(text);
    } else if constexpr (std::same_as<T, std::string>) {
        return text.toStdString();
    } else if constexpr (std::is_arithmetic_v<T>) {
        bool isNumber = false;
        const T number = std::is_integral_v<T> ? text.toInt(&isNumber) : text.toDouble(&isNumber);
        if (!isNumber)
            refuseField(field, std::is_integral_v<T> ? "This needs a whole number"
                                                     : "This needs a number");
        return number;
    } else {
        return orRefuseField(field, parseReals(text.toStdString()));
    }
}

template <class T>
ChoiceReader<T> addChoiceField(FormDialog& dialog, const QString& label, const char* purpose,
                               const std::optional<T>& now)
{
    if constexpr (api::Named<T>) {
        constexpr auto names = namesOf(T{});
        return addList(dialog, label, purpose, QStringList(names.begin(), names.end()), now);
    } else if constexpr (std::same_as<T, bool>) {
        return addList(dialog, label, purpose, {"no", "yes"}, now);
    } else {
        QLineEdit* field = nullptr;
        if constexpr (std::same_as<T, std::filesystem::path>)
            field = dialog.addFileField(label, toQString(now.value_or("")),
                                        "Text files (*.txt *.names);;All files (*)",
                                        QFileDialog::AcceptOpen);
        else
            field = dialog.addField(label, now ? shown(fmt::format("{}", *now)) : QString());
        field->setPlaceholderText(purpose);
        return [field] {
            return field->text().trimmed().isEmpty() ? std::nullopt
                                                     : std::optional(choiceIn<T>(field));
        };
    }
}

} // namespace

void askForSamples(QWidget* parent, Document& document, SampleSource source)
{
    const QString path =
        source == SampleSource::Folder
            ? QFileDialog::getExistingDirectory(parent, "A folder of photos, sounds or .npz files")
            : QFileDialog::getOpenFileName(parent, "A text with one sample a line, or one sample");
    if (!path.isEmpty())
        document.finding<Scoreboard>().useSamples(path);
}

void askForSetup(QWidget* parent, Document& document)
{
    Scoreboard& scoreboard = document.finding<Scoreboard>();
    const Model opened = document.history().opened();
    const Result<Setup> setup = setupOf(opened, scoreboard.choices());
    const SetupChoices now = setup ? setup->choices : scoreboard.choices();
    auto* dialog = new FormDialog(
        parent, "Samples and Answers",
        shown(setup ? fmt::to_string(fmt::join(summaryOf(*setup), " ")) : setup.error().message));
    std::vector<std::function<void(SetupChoices&)>> readers;
    api::forEachChoice([&](const char* key, const char* purpose, auto member) {
        readers.emplace_back(
            [member, read = addChoiceField(*dialog, labelOfChoice(key), purpose, now.*member)](
                SetupChoices& choices) { choices.*member = read(); });
    });
    const bool hasFile = !choicesFileOf(opened).empty();
    dialog->ask(hasFile ? "Store beside the model" : "Use", [=, &scoreboard] {
        SetupChoices choices;
        for (const auto& read : readers)
            read(choices);
        checkChoices(choices);
        // Where the folder cannot be written, they still hold until the tab is closed.
        scoreboard.choose(choices);
        if (hasFile) {
            orRefuse(storeChoices(opened, choices));
            scoreboard.choose({});
        }
    });
    // Left to itself, a dialog takes at most two thirds of the screen, and cuts its text short.
    dialog->resize(dialog->width(), dialog->heightForWidth(dialog->width()));
}

void askToSaveAnswers(QWidget* parent, Document& document)
{
    const auto state = document.finding<Scoreboard>().shownScore();
    const QString folder = QFileDialog::getExistingDirectory(parent, "Save the answers in");
    if (!state || !state->answers() || folder.isEmpty())
        return;
    auto* job = new Job(parent);
    document.watch(*job);
    job->start(
        "Saving the answers",
        [state, folder, source = document.source()](const std::stop_token& stop) {
            return saveAnswers(*state->answers(), toPath(folder), source, stop);
        },
        [job, folder, &document](const Result<>& saved) {
            job->deleteLater();
            document.report(saved, "Saved the answers in " + folder);
        });
}

} // namespace fixpoint
