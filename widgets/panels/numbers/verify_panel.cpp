#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/debugger.h"
#include "widgets/findings/verifier.h"
#include "widgets/panels/model_choice.h"
#include "widgets/panels/numbers/run_dialogs.h"
#include "widgets/panels/panel.h"

#include <QComboBox>
#include <QFileInfo>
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
          values_(new RowsView("Observed values", {{"Value"}, {"Numbers"}})),
          against_(new QComboBox),
          seed_(new QSpinBox)
    {
        addButton("Run", [this] { verifier_.verify(); });
        against_->setObjectName("Compare with");
        against_->setAccessibleName("Compare with");
        against_->addItems({"Compare with the file as opened", "Compare with nothing",
                            "Compare with another model…", "Compare with arrays from an .npz file…",
                            "Compare with itself, fully optimised",
                            "Compare with itself on the CPU"});
        connect(against_, &QComboBox::activated, this, &VerifyPanel::chooseComparison);
        addControl(against_);
        seed_->setPrefix("Seed ");
        seed_->setAccessibleName("Seed");
        seed_->setMaximum(999'999);
        connect(seed_, &QSpinBox::valueChanged, this,
                [this](int seed) { verifier_.options().seed = static_cast<std::uint64_t>(seed); });
        addControl(seed_);
        addButton("Inputs…", [this] { askForInputs(this, this->document()); });
        addButton("Runtime…", [this] { askForRuntime(this, this->document()); });
        testOrigin_ = addButton("Try the other side's numbers there", [this] { testOrigin(); });
        testOrigin_->setToolTip(
            "Gives the first value that differs its partner's numbers, and runs what follows");
        auto* splitter = new QSplitter(Qt::Vertical);
        splitter->addWidget(summary_);
        splitter->addWidget(values_);
        splitter->setSizes({1000, 1300});
        setContent(splitter);
        summary_->wrapLastColumn();
        connect(&verifier_, &Finding::changed, this, &Panel::hasNews);
    }

    void refresh() override
    {
        const auto verified = verifier_.result();
        summary_->setEmptyText(verifier_.standing() == Standing::Pending
                                   ? "Running…"
                                   : "Run the model in ONNX Runtime, at the sizes in the toolbar.");
        testOrigin_->setVisible(static_cast<bool>(firstDifference()));
        if (!verified) {
            summary_->setRows(0, {});
            values_->setRows(0, {});
            return;
        }
        const auto& [model, file, outcome, live] = *verified;
        const auto run =
            outcome ? verifier_.verification() : std::make_shared<const Verification>();
        std::vector<std::string> lines =
            outcome ? summaryOf(model, *run) : std::vector{outcome.error().message};
        if (!file.isEmpty())
            lines[0].insert(0, QFileInfo(file).fileName().toStdString() + ": ");
        // A NaN, which random inputs can cause, is no failure. Nor is an undecided
        // comparison. Both deserve a look.
        const bool fails = !outcome || run->hasFailed();
        const bool isInDoubt = !run->passed() || run->firstNaN || run->firstOverflow;
        const QColor verdict = fails ? theme().error : isInDoubt ? theme().warning : theme().good;
        summary_->setRows(
            lines.size(),
            [=](std::size_t row) {
                const bool isNote = row + run->notes.size() >= lines.size();
                return Row{{shown(lines[row])}, isNote ? theme().faint : verdict};
            },
            [this, run](std::size_t) { revealCause(*run); });
        values_->setRows(
            run->values.size(),
            [run, model](std::size_t row) {
                const auto& [value, real, inferred, agrees, statistics] = run->values[row];
                const bool isOdd = !agrees || (statistics && statistics->nans > 0);
                return Row{
                    {shown(model.values[value].name),
                     shown(statistics && agrees ? numbersInBrief(*statistics) : label(real))},
                    isOdd ? theme().error : QColor()};
            },
            [this, run](std::size_t row) {
                document().navigator().reveal(verifier_.inScene(run->values[row].value));
            });
    }

private:
    /// In the order of the list.
    enum class Against { Opened, Nothing, Model, Arrays, Optimised, Cpu };

    ValueId firstDifference() const
    {
        const auto run = verifier_.verification();
        return run && run->origin ? verifier_.inScene(run->origin->witness) : ValueId{};
    }

    void testOrigin() const
    {
        const ValueId value = firstDifference();
        document().navigator().reveal(value);
        document().finding<Debugger>().change(value, Change{Change::Source::Reference});
    }

    void revealCause(const Verification& run) const
    {
        for (const NodeId node : {run.originNode(), run.firstOverflow, run.firstNaN}) {
            if (const NodeId shownNode = verifier_.inScene(node))
                return document().navigator().reveal(shownNode);
        }
    }

    void chooseComparison(int row)
    {
        const auto choice = static_cast<Against>(row);
        VerifyOptions& options = verifier_.options();
        options.against =
            choice == Against::Opened ? std::optional(document().history().opened()) : std::nullopt;
        options.arrays.clear();
        options.otherSettings.reset();
        if (choice == Against::Optimised)
            options.otherSettings.emplace(options.settings).optimisation = Optimisation::All;
        if (choice == Against::Cpu)
            options.otherSettings = options.settings.onProvider("");
        if (choice != Against::Model && choice != Against::Arrays)
            return;
        against_->setCurrentIndex(static_cast<int>(Against::Nothing));
        const auto show = [this, row](const QString& name) {
            against_->setItemText(row, "Compare with " + name + "…");
            against_->setCurrentIndex(row);
            verifier_.verify();
        };
        if (choice == Against::Arrays)
            return askForArrays(this, document(), show);
        chooseModel(this, document(), [this, show](Model other, const QString& name) {
            verifier_.options().against = std::move(other);
            show(name);
        });
    }

    Verifier& verifier_;
    RowsView* summary_;
    RowsView* values_;
    QComboBox* against_;
    QSpinBox* seed_;
    QToolButton* testOrigin_ = nullptr;
};

} // namespace

Panel* newVerifyPanel(Document& document)
{
    return new VerifyPanel(document);
}

} // namespace fixpoint
