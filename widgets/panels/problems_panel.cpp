#include "core/io/arrays/tensor_file.h"
#include "widgets/common/form.h"
#include "widgets/common/form_dialog.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/advisor.h"
#include "widgets/findings/doubts.h"
#include "widgets/panels/model_choice.h"
#include "widgets/panels/panel.h"

#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QSplitter>

#include <ranges>

namespace fixpoint {
namespace {

/// The problems and then the warnings of edits, and below them what can be done about the chosen
/// one.
class ProblemsPanel final : public Panel {
public:
    explicit ProblemsPanel(Document& document)
        : Panel(document),
          advisor_(document.finding<Advisor>()),
          doubts_(refreshWith<Doubts>()),
          rows_(new RowsView("Problems", {{}, {}})),
          advice_(new QScrollArea)
    {
        rows_->setEmptyText("No problems.");
        rows_->wrapLastColumn();
        advice_->setWidgetResizable(true);
        advice_->setFocusPolicy(Qt::NoFocus);
        advice_->setFrameShape(QFrame::NoFrame);
        auto* splitter = new QSplitter(Qt::Vertical);
        splitter->addWidget(rows_);
        splitter->addWidget(advice_);
        splitter->setSizes({1000, 2400});
        setContent(splitter);
        connect(&advisor_, &Finding::changed, this, &ProblemsPanel::showAdvice);
        connect(&document, &Document::sceneChanged, this, [this] {
            if (!std::exchange(hadErrors_, scene().analysis->hasErrors()) && hadErrors_)
                emit hasNews();
            if (doubts_.countFromEdits() > std::exchange(doubtCount_, doubts_.countFromEdits()))
                emit hasNews();
        });
    }

    void refresh() override
    {
        rows_->setEmptyText(document().preview() ? "No problems after this change."
                                                 : "No problems.");
        listProblems();
        if (const auto chosen = advisor_.problem(); chosen && !chosenDoubt_)
            rows_->markRow(*chosen);
        showAdvice();
    }

private:
    /// An edit that leaves the problems as they are leaves the list too, and the place in it.
    void listProblems()
    {
        const auto readAlike = [](const Problem& a, const Problem& b) {
            return a.severity == b.severity && a.message == b.message;
        };
        const auto problems = advisor_.causes() | std::views::transform(&Cause::problem);
        if (std::ranges::equal(listed_, problems, readAlike) && listedDoubts_ == doubts_.open())
            return;
        listed_.assign_range(problems);
        listedDoubts_ = doubts_.open();
        chosenDoubt_.reset();
        rows_->setRows(
            listed_.size() + listedDoubts_.size(), [this](std::size_t row) { return rowAt(row); },
            [this](std::size_t row) { choose(row); });
    }

    Row rowAt(std::size_t row) const
    {
        const bool isDoubt = row >= listed_.size();
        const Severity severity = isDoubt ? Severity::Warning : listed_[row].severity;
        const std::string& text =
            isDoubt ? listedDoubts_[row - listed_.size()].text : listed_[row].message;
        return {{shown(toString(severity)), shown(text)}, theme().of(severity)};
    }

    void choose(std::size_t row)
    {
        const auto analysis = scene().analysis;
        chosenDoubt_.reset();
        if (row < listed_.size()) {
            advisor_.diagnose(row);
            document().navigator().reveal(advisor_.causes()[row].problem);
        } else {
            chosenDoubt_ = listedDoubts_[row - listed_.size()];
            if (analysis->index().contains(chosenDoubt_->node))
                document().navigator().reveal(chosenDoubt_->node);
        }
        showAdvice();
    }

    void showAdvice()
    {
        advice_->setVisible(chosenDoubt_ || advisor_.result() || advisor_.problem());
        if (advice_->isHidden())
            return;
        auto* form = new Form;
        if (chosenDoubt_) {
            form->addWithButtons(
                "This comes from an edit or from the chosen target. After an edit, Verify compares "
                "the results.",
                {{"Dismiss", [this, doubt = *chosenDoubt_] { doubts_.dismiss(doubt); },
                  "Dismiss the warning"}});
        } else if (const auto diagnosis = advisor_.result()) {
            if (!diagnosis->sizeCause.empty())
                form->addText({}, shown(diagnosis->sizeCause))->setObjectName("Size cause");
            addSuspects(*form, diagnosis->suspects);
            addFixes(*form, diagnosis->fixes);
            addReference(*form);
        } else {
            form->addNote(advisor_.standing() == Standing::Cancelled
                              ? "Choose the problem again to look for causes and fixes."
                              : "Looking for causes and fixes…");
        }
        if (QWidget* old = advice_->takeWidget())
            old->deleteLater();
        advice_->setWidget(form);
    }

    void addSuspects(Form& form, const std::vector<Suspect>& suspects)
    {
        constexpr int widestName = 140;
        std::vector<Form::Button> buttons;
        for (const Suspect& suspect : suspects | std::views::take(3)) {
            const auto show = [this, suspect] {
                advisor_.lightPathOf(suspect);
                if (suspect.node)
                    document().navigator().reveal(suspect.node);
                else
                    document().navigator().reveal(suspect.value);
            };
            buttons.push_back(
                {fontMetrics().elidedText(shown(suspect.name), Qt::ElideLeft, widestName), show,
                 QString("Suspect %1: %2").arg(buttons.size() + 1).arg(shown(suspect.name))});
        }
        form.addButtons(buttons, "Suspects");
    }

    void addFixes(Form& form, const std::vector<Fix>& fixes)
    {
        if (fixes.empty())
            form.addNote("No single change resolves this.");
        for (int number = 1; const Fix& fix : fixes) {
            const QString title = shown(fix.title);
            const auto preview = [this, fix, title] {
                document().startPreview(fix.edits, title);
                if (fix.node)
                    document().navigator().reveal(fix.node);
            };
            std::vector<Form::Button> buttons{{"Apply", [this, fix] { advisor_.apply(fix); },
                                               QString("Apply fix %1").arg(number)}};
            if (!fix.undoesLastEdit())
                buttons.insert(buttons.begin(),
                               {"Preview", preview, QString("Preview fix %1").arg(number)});
            form.addText({}, title)->setContentsMargins(0, 8, 0, 0);
            form.addNote(shown(verdictOn(fix)))->setObjectName(QString("Verdict %1").arg(number));
            form.addButtons(buttons);
            ++number;
        }
    }

    void addReference(Form& form)
    {
        const auto chooseOther = [this] {
            chooseModel(this, document(), [this](Model other, const QString& name) {
                advisor_.setReference({.against = std::move(other)}, name);
            });
        };
        const QString& name = advisor_.referenceName();
        form.addText({}, name.isEmpty() ? "A run can tell which fix is right."
                                        : "The fixes are held against " + name + ".")
            ->setContentsMargins(0, 12, 0, 0);
        form.addButtons(
            {{"Reference model…", chooseOther, "Choose a model that computes the right outputs"},
             {"Expected outputs…", [this] { askForOutputs(); },
              "Choose files of inputs and of the outputs that they should give"}});
    }

    void askForOutputs()
    {
        constexpr std::size_t mostPorts = 12;
        auto* dialog =
            new FormDialog(this, "Expected outputs",
                           "Give an .npy or .pb file for each input, and for at least one output.");
        const Model model = scene().model();
        const auto addFields = [&](std::span<const Declaration> ports) {
            std::map<std::string, QLineEdit*> fields;
            for (const Declaration& port : ports) {
                const std::string& name = model.values[port.value].name;
                if (!scene().index().initializerOf(port.value) && fields.size() < mostPorts)
                    fields[name] =
                        dialog->addFileField(shown(name), {}, "Tensors (*.npy *.pb);;All files (*)",
                                             QFileDialog::AcceptOpen);
            }
            return fields;
        };
        const auto load = [](const std::map<std::string, QLineEdit*>& fields) {
            NamedTensors tensors;
            for (const auto& [name, field] : fields) {
                if (!field->text().isEmpty())
                    tensors[name] = orRefuseField(field, loadTensor(toPath(field->text())));
            }
            return tensors;
        };
        const auto inputs = addFields(*model.main().inputs);
        const auto outputs = addFields(*model.main().outputs);
        dialog->ask("Use", [=, this] {
            VerifyOptions reference{.inputs = load(inputs), .arrays = load(outputs)};
            orRefuse(checkReference(model, reference));
            const bool isEmpty = !reference.hasReference();
            advisor_.setReference(std::move(reference), isEmpty ? "" : "the expected outputs");
        });
    }

    Advisor& advisor_;
    Doubts& doubts_;
    RowsView* rows_;
    QScrollArea* advice_;
    std::vector<Problem> listed_;
    std::vector<Warning> listedDoubts_;
    std::optional<Warning> chosenDoubt_;
    bool hadErrors_ = false;
    std::size_t doubtCount_ = 0;
};

} // namespace

Panel* newProblemsPanel(Document& document)
{
    return new ProblemsPanel(document);
}

} // namespace fixpoint
