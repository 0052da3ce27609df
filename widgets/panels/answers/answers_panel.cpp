#include "core/samples/answers/answer_files.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/findings/scoreboard.h"
#include "widgets/findings/verifier.h"
#include "widgets/panels/answers/answer_view.h"
#include "widgets/panels/answers/sample_dialogs.h"
#include "widgets/panels/panel.h"

#include <QComboBox>
#include <QLabel>
#include <QSplitter>
#include <QToolButton>
#include <QVBoxLayout>

#include <fmt/ranges.h>

namespace fixpoint {
namespace {

QLabel* paragraph(const QString& name)
{
    QLabel* label = plainLabel({});
    label->setObjectName(name);
    label->setWordWrap(true);
    label->setContentsMargins(8, 2, 8, 6);
    label->setAlignment(Qt::AlignTop);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

/// The samples that have an answer, and then those that are skipped.
Row rowOfSample(const StateScore& state, std::size_t row)
{
    const Score& score = *state.answers();
    const Samples& samples = score.own->samples();
    if (row >= state.order.size()) {
        const auto& [sample, reason] = *std::next(
            score.own->failures().begin(), static_cast<std::ptrdiff_t>(row - state.order.size()));
        return {{shown(samples.nameOf(sample)), {}, "Skipped: " + shown(reason)}, theme().warning};
    }
    const std::size_t sample = state.order[row];
    const auto agreement = score.samples.find(sample);
    return {{shown(samples.nameOf(sample)),
             agreement == score.samples.end()
                 ? QString()
                 : shown(agreementText(score.own->kind(), agreement->second.value)),
             shown(state.headlines[row])}};
}

/// What the model on show says to each sample, with one of them in full.
class AnswersPanel final : public Panel {
public:
    explicit AnswersPanel(Document& document)
        : Panel(document), scoreboard_(refreshWith<Scoreboard>())
    {
        addControls();
        auto* detail = new QWidget;
        auto* column = new QVBoxLayout(detail);
        column->setContentsMargins({});
        column->setSpacing(0);
        column->addWidget(summary_);
        column->addWidget(pictures_, 3);
        column->addWidget(text_);
        column->addWidget(statements_, 2);
        column->addStretch();
        auto* splitter = new QSplitter(Qt::Vertical);
        splitter->addWidget(detail);
        splitter->addWidget(samples_);
        splitter->setSizes({2000, 1000});
        setContent(splitter);
        document.watch(reading_);
        connect(&document, &Document::historyChanged, this, &AnswersPanel::invalidate);
        connect(&scoreboard_, &Scoreboard::samplesArrived, this, &Panel::hasNews);
        present({});
    }

    void refresh() override
    {
        const std::shared_ptr<const StateScore> state = scoreboard_.shownScore();
        const Score* score = state ? state->answers() : nullptr;
        refreshControls(score);
        samples_->setEmptyText(emptyTextFor(state.get()));
        if (state == std::exchange(state_, state))
            return;
        summary_->setText(score ? shown(fmt::to_string(fmt::join(summaryOf(*score), " ")))
                                : QString());
        summary_->setVisible(score != nullptr);
        samples_->setRows(
            score ? score->own->samples().size() : 0,
            [state](std::size_t row) { return rowOfSample(*state, row); },
            [this](std::size_t row) { choose(row); });
        samples_->setColumnHidden(1, !score || !score->source);
        choose(0);
        if (score)
            samples_->markRow(0);
    }

private:
    void addControls()
    {
        addButton("Folder…", [this] { askForSamples(this, document(), SampleSource::Folder); });
        addButton("Text…", [this] { askForSamples(this, document(), SampleSource::File); });
        forget_ = addButton("Forget", [this] { scoreboard_.useSamples({}); });
        forget_->setToolTip("Checks make up their inputs again");
        kind_->setObjectName("Kind of answer");
        kind_->setAccessibleName("Kind of answer");
        kind_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        for (const char* name : namesOf(AnswerKind{}))
            kind_->addItem(name);
        connect(kind_, &QComboBox::activated, this, [this](int row) {
            SetupChoices choices = scoreboard_.choices();
            choices.kind = static_cast<AnswerKind>(row);
            scoreboard_.choose(choices);
        });
        addControl(kind_);
        addButton("Set-up…", [this] { askForSetup(this, document()); });
        debug_ = addButton("Debug this sample", [this] {
            document().finding<Verifier>().verifyOn(std::make_shared<const Samples>(
                state_->answers()->own->samples().only({&*chosen_, 1})));
        });
        save_ = addButton("Save…", [this] { askToSaveAnswers(this, document()); });
    }

    void refreshControls(const Score* score)
    {
        const Samples* samples = scoreboard_.samples();
        forget_->setVisible(samples != nullptr);
        kind_->setVisible(samples != nullptr);
        save_->setVisible(score && hasFiles(score->own->kind()));
        const std::optional<AnswerKind> chosen =
            samples ? samples->setup().choices.kind : std::nullopt;
        const std::optional<AnswerKind> kind = score ? score->own->kind() : chosen;
        for (int row = 0; const QString name : namesOf(AnswerKind{})) {
            const bool isGuess = !chosen && kind == static_cast<AnswerKind>(row);
            kind_->setItemText(row++, isGuess ? name + " (a guess)" : name);
        }
        kind_->setCurrentIndex(kind ? static_cast<int>(*kind) : -1);
    }

    QString emptyTextFor(const StateScore* state) const
    {
        if (!scoreboard_.samples())
            return "Drop a folder of photos, sounds or .npz files on the window, or a text file "
                   "with one sample a line.";
        if (state && state->score && !*state->score)
            return shown(state->score->error().message);
        return scoreboard_.isScoring() ? "Running…"
                                       : "The samples were not run. Choose them again.";
    }

    void choose(std::size_t row)
    {
        const bool hasAnswer = state_ && state_->answers() && row < state_->order.size();
        chosen_ = hasAnswer ? std::optional(state_->order[row]) : std::nullopt;
        if (!hasAnswer) {
            reading_.cancel();
            return present({});
        }
        reading_.start(
            "Reading the sample",
            [state = state_, sample = *chosen_](const std::stop_token& /*stop*/) {
                return attempt([&] { return shownAnswerOf(*state->answers(), sample); });
            },
            [this](const Result<ShownAnswer>& answer) {
                present(answer ? *answer : ShownAnswer{.text = shown(answer.error().message)});
            });
    }

    void present(const ShownAnswer& answer)
    {
        debug_->setVisible(chosen_.has_value());
        pictures_->setPictures(answer.pictures);
        text_->setText(answer.text);
        text_->setVisible(!answer.text.isEmpty());
        std::vector<Row> rows(std::max(answer.own.size(), answer.source.size()), {QStringList(4)});
        for (qsizetype column = 0; const auto* statements : {&answer.own, &answer.source}) {
            for (auto [row, statement] : std::views::zip(rows, *statements)) {
                row.cells[column] = shown(statement.text);
                row.cells[column + 1] = shown(scoreText(statement, answer.kind));
            }
            column += 2;
        }
        std::erase_if(rows, [](const Row& row) { return (row.cells[1] + row.cells[3]).isEmpty(); });
        statements_->setRows(rows.size(), [rows](std::size_t row) { return rows[row]; });
        statements_->setVisible(!rows.empty());
        for (const int column : {2, 3})
            statements_->setColumnHidden(column, answer.source.empty());
    }

    Scoreboard& scoreboard_;
    std::shared_ptr<const StateScore> state_;
    std::optional<std::size_t> chosen_;
    Job reading_;
    QComboBox* kind_ = new QComboBox;
    QToolButton* forget_ = nullptr;
    QToolButton* debug_ = nullptr;
    QToolButton* save_ = nullptr;
    QLabel* summary_ = paragraph("Answers in brief");
    PictureRow* pictures_ = new PictureRow;
    QLabel* text_ = paragraph("Answer text");
    RowsView* statements_ =
        new RowsView("Best answers", {{"Answer"}, {"Score"}, {"As opened"}, {"Score"}});
    RowsView* samples_ = new RowsView("Samples", {{"Sample"}, {"Agreement"}, {"Answer"}});
};

} // namespace

Panel* newAnswersPanel(Document& document)
{
    return new AnswersPanel(document);
}

} // namespace fixpoint
