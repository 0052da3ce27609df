#include "core/script/checks.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/findings/preview_trial.h"
#include "widgets/findings/scoreboard.h"
#include "widgets/panels/answers/score_text.h"
#include "widgets/panels/panel.h"
#include "widgets/panels/preview_verdict.h"

namespace fixpoint {
namespace {

QColor colourOf(Verdict verdict, bool isRefused)
{
    if (isRefused)
        return theme().error;
    if (verdict == Verdict::Undecided)
        return theme().text;
    return verdict == Verdict::Same ? theme().good : theme().warning;
}

/// All that the banner has no room for.
class PreviewPanel final : public Panel {
public:
    explicit PreviewPanel(Document& document) : Panel(document)
    {
        rows_->wrapLastColumn();
        rows_->setEmptyText("The commands of the Tools menu show their result as a preview first.");
        setContent(rows_);
        refreshWith<PreviewTrial>();
        refreshWith<Scoreboard>();
        connect(&document, &Document::historyChanged, this, &PreviewPanel::invalidate);
    }

    void refresh() override
    {
        const std::optional<Revision>& preview = document().preview();
        if (!preview)
            return rows_->setRows(0, {});
        const PreviewVerdict verdict = verdictOnPreview(document());
        std::vector<Row> rows{{{shown(preview->title)}}, {{verdict.sentence}, verdict.colour}};
        const QString score = scoreSentenceOf(document().finding<Scoreboard>().shownScore().get());
        if (!score.isEmpty())
            rows.push_back({{score}});
        for (const Warning& warning : preview->warnings)
            rows.push_back({{shown(warning.text)}, theme().warning});
        for (const std::string& note : preview->notes)
            rows.push_back({{shown(note)}});
        rows_->setRows(rows.size(), [rows](std::size_t row) { return rows[row]; });
    }

private:
    RowsView* rows_ = new RowsView("Preview details", {{}});
};

} // namespace

PreviewVerdict verdictOnPreview(const Document& document)
{
    const std::optional<Revision>& preview = document.preview();
    if (preview && preview->isWholeModel) {
        const CheckSummary check = checkOf(*preview);
        return {shown(check.sentence), colourOf(check.verdict, preview->refusal.has_value())};
    }
    const auto& finding = document.finding<PreviewTrial>();
    if (const auto trial = document.isUpToDate() ? finding.result() : nullptr)
        return {shown(trial->reason), colourOf(trial->verdict(), trial->ground == Ground::Fails)};
    const bool isPending = !document.isUpToDate() || finding.standing() == Standing::Pending;
    return {isPending ? "Running the model before and after…" : "The result was not run.",
            theme().text};
}

Panel* newPreviewPanel(Document& document)
{
    return new PreviewPanel(document);
}

} // namespace fixpoint
