#include "widgets/panels/numbers/run_dialogs.h"

#include "core/io/arrays/npz_file.h"
#include "core/ir/attribute_text.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"
#include "widgets/findings/verifier.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>

#include <fmt/ranges.h>

namespace fixpoint {
namespace {

constexpr const char* archiveFilter = "NumPy archives (*.npz)";

int countIn(const QLineEdit* field)
{
    const int count = field->text().trimmed().toInt();
    if (count < 1)
        refuseField(field, "This needs a whole number from 1 up");
    return count;
}

QString textOfOptions(const std::map<std::string, std::string>& options)
{
    QStringList pairs;
    for (const auto& [key, value] : options)
        pairs << shown(key + "=" + value);
    return pairs.join("; ");
}

std::map<std::string, std::string> optionsIn(const QLineEdit* field)
{
    std::map<std::string, std::string> options;
    for (const QString& pair : field->text().trimmed().split(';', Qt::SkipEmptyParts)) {
        if (!pair.contains('='))
            refuseField(field, "An option needs the form KEY=VALUE, not " +
                                   inQuotes(pair.trimmed().toStdString()));
        options[pair.section('=', 0, 0).trimmed().toStdString()] =
            pair.section('=', 1).trimmed().toStdString();
    }
    return options;
}

QLineEdit* addPath(FormDialog& dialog, const QString& label, const std::filesystem::path& path,
                   const QString& filter, const QString& otherwise)
{
    QLineEdit* field = dialog.addFileField(label, toQString(path), filter, QFileDialog::AcceptOpen);
    field->setPlaceholderText(otherwise);
    return field;
}

void saveInputs(QWidget* parent, Document& document)
{
    const auto run = document.finding<Verifier>().verification();
    const QString path =
        QFileDialog::getSaveFileName(parent, "Save the inputs", "inputs.npz", archiveFilter);
    if (run && !path.isEmpty())
        document.report(saveNpz(run->run->inputs, toPath(path), document.source()));
}

} // namespace

void askForInputs(QWidget* parent, Document& document)
{
    constexpr std::size_t mostFields = 10;
    Verifier& verifier = document.finding<Verifier>();
    InputSources sources = verifier.inputs();
    auto* dialog =
        new FormDialog(parent, "Inputs",
                       "Give an input as numbers, as zeros, ones or count, or as a file: .npy, "
                       ".pb, an image or a sound. The others come from the set, or are random.");
    const Scene& scene = *document.scene();
    std::map<std::string, const QLineEdit*> fields;
    for (const Declaration& input : *scene.model().main().inputs) {
        const std::string& name = scene.model().values[input.value].name;
        if (!scene.index().initializerOf(input.value) && fields.size() < mostFields)
            fields[name] = addPath(
                *dialog, shown(name), sources.texts[name],
                "Inputs (*.npy *.pb *.png *.jpg *.jpeg *.wav *.flac *.ogg *.mp3);;All files (*)",
                shown(label(scene.analysis->type(input.value))));
    }
    const QLineEdit* archive =
        addPath(*dialog, "Set of inputs", sources.archive, archiveFilter, "An .npz file");
    if (verifier.verification())
        dialog->form().addButtons({{"Save the last run's inputs as a set…",
                                    [dialog, &document] { saveInputs(dialog, document); }}});
    const QLineEdit* steps =
        dialog->addField("Decoding steps", QString::number(verifier.options().steps));
    dialog->form().addNote("Each later step takes its cache or state from the one before. An image "
                           "is resized, and for a float input divided by 255.");
    const auto addList = [&](const QString& title, const std::vector<double>& numbers) {
        return dialog->addField(title, shown(fmt::format("{}", fmt::join(numbers, ", "))));
    };
    const QLineEdit* mean = addList("Image mean", sources.images.mean);
    const QLineEdit* deviation = addList("Image deviation", sources.images.deviation);
    const QCheckBox* blueFirst =
        dialog->addCheck("Blue comes first (BGR)", sources.images.isBlueFirst);
    QComboBox* filter = dialog->addChoice("Resize", {"Bicubic", "Bilinear"});
    filter->setCurrentIndex(static_cast<int>(sources.images.filter));
    QLineEdit* rate = dialog->addField(
        "Sample rate", sources.sampleRate ? QString::number(*sources.sampleRate) : "");
    rate->setPlaceholderText("As the model states");
    dialog->ask("Run", [=, &verifier] {
        InputSources chosen{{},
                            toPath(archive->text().trimmed()),
                            {orRefuseField(mean, parseReals(mean->text().toStdString())),
                             orRefuseField(deviation, parseReals(deviation->text().toStdString())),
                             blueFirst->isChecked(),
                             static_cast<ResizeFilter>(filter->currentIndex())}};
        if (!rate->text().trimmed().isEmpty())
            chosen.sampleRate = countIn(rate);
        for (const auto& [name, field] : fields) {
            if (!field->text().trimmed().isEmpty())
                chosen.texts[name] = field->text().trimmed().toStdString();
        }
        verifier.options().steps = countIn(steps);
        verifier.inputs() = std::move(chosen);
        verifier.verify();
    });
}

void askForRuntime(QWidget* parent, Document& document)
{
    constexpr const char* libraryFilter = "Libraries (*.so *.so.*);;All files (*)";
    VerifyOptions& options = document.finding<Verifier>().options();
    const RunSettings& now = options.settings;
    auto* dialog = new FormDialog(parent, "Runtime", "How ONNX Runtime runs the model.");
    const QLineEdit* library =
        addPath(*dialog, "Library", now.library, libraryFilter, "Fixpoint's own");
    QLineEdit* provider = dialog->addField("Provider", shown(now.provider));
    provider->setPlaceholderText("CPU");
    QLineEdit* providerOptions =
        dialog->addField("Provider options", textOfOptions(now.providerOptions));
    providerOptions->setPlaceholderText("such as device_id=1; use_tf32=0");
    const QLineEdit* plugIn =
        addPath(*dialog, "Plug-in provider", now.providerLibrary, libraryFilter, "None");
    const QLineEdit* custom =
        addPath(*dialog, "Custom operators",
                now.customOperators.empty() ? "" : now.customOperators[0], libraryFilter, "None");
    const QLineEdit* seconds = dialog->addField("Time limit (s)", QString::number(now.seconds));
    const QLineEdit* budget =
        dialog->addField("Disk limit (MB)", QString::number(now.budget >> 20U));
    dialog->ask("Use", [=, &options] {
        RunSettings settings{.provider = provider->text().trimmed().toStdString(),
                             .library = toPath(library->text().trimmed()),
                             .seconds = countIn(seconds),
                             .budget = static_cast<std::uint64_t>(countIn(budget)) << 20U,
                             .providerOptions = optionsIn(providerOptions),
                             .providerLibrary = toPath(plugIn->text().trimmed())};
        if (!custom->text().trimmed().isEmpty())
            settings.customOperators = {toPath(custom->text().trimmed())};
        options.settings = settings;
        if (options.otherSettings) {
            settings.optimisation = options.otherSettings->optimisation;
            if (settings.optimisation == Optimisation::None)
                settings = settings.onProvider("");
            options.otherSettings = settings;
        }
    });
}

void askForArrays(QWidget* parent, Document& document,
                  const std::function<void(const QString&)>& chosen)
{
    const QString path = QFileDialog::getOpenFileName(parent, "Expected values", {}, archiveFilter);
    if (path.isEmpty())
        return;
    auto* job = new Job(parent);
    document.watch(*job);
    job->start(
        "Reading the arrays",
        [path](const std::stop_token& /*stop*/) { return loadNpz(toPath(path)); },
        [=, &document](Result<NpzContents> arrays) {
            job->deleteLater();
            if (!arrays)
                return document.report(std::unexpected(arrays.error()));
            document.finding<Verifier>().options().arrays = std::move(arrays->arrays);
            chosen(QFileInfo(path).fileName());
        });
}

} // namespace fixpoint
