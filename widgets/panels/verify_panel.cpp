#include "core/io/tensor_file.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/verifier.h"
#include "widgets/panels/model_choice.h"
#include "widgets/panels/panel.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QSpinBox>
#include <QSplitter>
#include <QToolButton>

namespace fixpoint {
namespace {

/// The settings of a run, what came of it, and every value that it computed.
class VerifyPanel final : public Panel {
public:
    explicit VerifyPanel(Document& document)
        : Panel(document),
          verifier_(refreshWith<Verifier>()),
          summary_(new RowsView("Verdict", {{}})),
          values_(
              new RowsView("Observed values", {{"Value", 150}, {"Real type", 150}, {"Elements"}})),
          against_(new QComboBox),
          seed_(new QSpinBox)
    {
        addButton("Run", [this] { verifier_.verify(); });
        against_->setAccessibleName("Compare with");
        against_->addItems({"Compare with the file as opened", "Compare with nothing",
                            "Compare with another model…"});
        connect(against_, &QComboBox::activated, this, &VerifyPanel::chooseComparison);
        addControl(against_);
        seed_->setPrefix("Seed ");
        seed_->setAccessibleName("Seed");
        seed_->setMaximum(999'999);
        connect(seed_, &QSpinBox::valueChanged, this,
                [this](int seed) { verifier_.options().seed = static_cast<std::uint64_t>(seed); });
        addControl(seed_);
        inputs_ = addButton("Inputs from files…", [this] { askForInputs(); });
        auto* splitter = new QSplitter;
        splitter->addWidget(summary_);
        splitter->addWidget(values_);
        splitter->setSizes({1000, 2000});
        setContent(splitter);
        summary_->setWordWrap(true);
        summary_->setUniformRowHeights(false);
        connect(&verifier_, &Finding::changed, this, &Panel::hasNews);
    }

    void refresh() override
    {
        const auto verified = verifier_.result();
        summary_->setEmptyText(verifier_.standing() == Standing::Pending
                                   ? "Running…"
                                   : "Run the model in ONNX Runtime, at the sizes in the toolbar.");
        if (!verified) {
            summary_->setRows(0, {});
            values_->setRows(0, {});
            return;
        }
        const auto& [model, file, outcome] = *verified;
        const auto run = std::make_shared<const Verification>(outcome.value_or(Verification{}));
        std::vector<std::string> lines =
            outcome ? summaryOf(model, *run) : std::vector{outcome.error().message};
        if (!file.isEmpty())
            lines[0].insert(0, QFileInfo(file).fileName().toStdString() + ": ");
        // A NaN is no failure, since random inputs can cause one, but it deserves a look.
        const QColor verdict = !outcome || !run->passed() ? theme().error
                               : run->firstNaN            ? theme().warning
                                                          : theme().good;
        summary_->setRows(
            lines.size(),
            [=](std::size_t row) {
                const bool isNote = row + run->notes.size() >= lines.size();
                return Row{{shown(lines[row])}, isNote ? theme().faint : verdict};
            },
            [this, run, model](std::size_t) {
                if (run->firstNaN)
                    revealProducer(model, model.nodes[run->firstNaN].output(0));
                else if (run->firstDifference)
                    document().navigator().revealNamed(run->firstDifference->name);
            });
        values_->setRows(
            run->values.size(),
            [run, model](std::size_t row) {
                const auto& [value, real, inferred, agrees, statistics] = run->values[row];
                const bool isOdd = !agrees || (statistics && statistics->nans > 0);
                return Row{{shown(model.values[value].name), shown(toString(real)),
                            statistics ? shown(toString(*statistics)) : ""},
                           isOdd ? theme().error : QColor()};
            },
            [this, run, model](std::size_t row) {
                document().navigator().reveal(inScene(model, run->values[row].value));
            });
    }

private:
    ValueId inScene(const Model& model, ValueId value) const
    {
        return value ? scene().index().findValue(model.values[value].name) : ValueId{};
    }

    void revealProducer(const Model& model, ValueId value) const
    {
        if (const ValueId shownValue = inScene(model, value))
            document().navigator().reveal(scene().index().definition(shownValue).producer);
    }

    void chooseComparison(int choice)
    {
        verifier_.options().against =
            choice == 0 ? std::optional(document().history().opened()) : std::nullopt;
        if (choice != 2)
            return;
        against_->setCurrentIndex(1);
        chooseModel(this, document(), [this](Model other, const QString& name) {
            verifier_.options().against = std::move(other);
            against_->setItemText(2, "Compare with " + name + "…");
            against_->setCurrentIndex(2);
        });
    }

    void askForInputs()
    {
        constexpr std::size_t mostInputs = 24;
        auto* dialog =
            new FormDialog(this, "Inputs from files",
                           "Give an .npy or .pb file for any input. The others are random.");
        std::map<std::string, QLineEdit*> fields;
        for (const Declaration& input : *scene().model().main().inputs) {
            const std::string& name = scene().model().values[input.value].name;
            if (!scene().index().isStoredConstant(input.value) && fields.size() < mostInputs)
                fields[name] = dialog->addFileField(shown(name), files_[name],
                                                    "Tensors (*.npy *.pb);;All files (*)",
                                                    QFileDialog::AcceptOpen);
        }
        dialog->ask("Use", [this, fields] {
            NamedTensors inputs;
            for (const auto& [name, field] : fields) {
                files_[name] = field->text();
                if (!field->text().isEmpty())
                    inputs[name] = orRefuse(loadTensor(toPath(field->text())));
            }
            inputs_->setText(inputs.empty() ? "Inputs from files…"
                                            : QString("Inputs from files: %1…").arg(inputs.size()));
            verifier_.options().inputs = std::move(inputs);
        });
    }

    Verifier& verifier_;
    RowsView* summary_;
    RowsView* values_;
    QComboBox* against_;
    QSpinBox* seed_;
    QToolButton* inputs_ = nullptr;
    std::map<std::string, QString> files_;
};

} // namespace

Panel* newVerifyPanel(Document& document)
{
    return new VerifyPanel(document);
}

} // namespace fixpoint
