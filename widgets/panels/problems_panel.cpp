#include "widgets/common/form.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/advisor.h"
#include "widgets/panels/panel.h"

#include <QLabel>
#include <QScrollArea>
#include <QSplitter>

#include <ranges>

namespace fixpoint {
namespace {

/// The problems, and beside them the suspects and fixes of the chosen one.
class ProblemsPanel final : public Panel {
public:
    explicit ProblemsPanel(Document& document)
        : Panel(document),
          advisor_(document.finding<Advisor>()),
          rows_(new RowsView("Problems", {{"", 70}, {}})),
          advice_(new QScrollArea)
    {
        rows_->setEmptyText("No problems.");
        rows_->setWordWrap(true);
        rows_->setUniformRowHeights(false);
        advice_->setWidgetResizable(true);
        advice_->setFocusPolicy(Qt::NoFocus);
        advice_->setFrameShape(QFrame::NoFrame);
        auto* splitter = new QSplitter;
        splitter->addWidget(rows_);
        splitter->addWidget(advice_);
        splitter->setSizes({1000, 1300});
        setContent(splitter);
        connect(&advisor_, &Finding::changed, this, &ProblemsPanel::showAdvice);
        connect(&document, &Document::sceneChanged, this, [this] {
            if (!std::exchange(hadErrors_, scene().analysis->hasErrors()) && hadErrors_)
                emit hasNews();
        });
    }

    void refresh() override
    {
        rows_->setEmptyText(document().preview() ? "No problems after this change."
                                                 : "No problems.");
        listProblems();
        if (const auto chosen = advisor_.problem())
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
        if (std::ranges::equal(listed_, scene().analysis->problems(), readAlike))
            return;
        listed_.assign_range(scene().analysis->problems());
        rows_->setRows(
            listed_.size(),
            [this](std::size_t row) {
                const Problem& problem = listed_[row];
                return Row{{shown(toString(problem.severity)), shown(problem.message)},
                           theme().of(problem.severity)};
            },
            [this](std::size_t row) {
                const auto analysis = scene().analysis;
                advisor_.diagnose(row);
                document().navigator().reveal(analysis->problems()[row]);
            });
    }

    void showAdvice()
    {
        advice_->setVisible(advisor_.result() || advisor_.problem());
        if (advice_->isHidden())
            return;
        auto* form = new Form;
        if (const auto diagnosis = advisor_.result()) {
            addSuspects(*form, diagnosis->suspects);
            addFixes(*form, diagnosis->fixes);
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
            const auto apply = [this, fix, title] {
                document().applyInPlaceOfPreview(fix.edits, title);
            };
            form.addWithButtons(title, {{"Preview", preview, QString("Preview fix %1").arg(number)},
                                        {"Apply", apply, QString("Apply fix %1").arg(number)}});
            form.addNote(shown(consequencesOf(fix)));
            ++number;
        }
    }

    Advisor& advisor_;
    RowsView* rows_;
    QScrollArea* advice_;
    std::vector<Problem> listed_;
    bool hadErrors_ = false;
};

} // namespace

Panel* newProblemsPanel(Document& document)
{
    return new ProblemsPanel(document);
}

} // namespace fixpoint
