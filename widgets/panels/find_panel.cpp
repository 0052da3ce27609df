#include "widgets/panels/find_panel.h"

#include "core/explain/events.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"

#include <QLabel>

namespace fixpoint {
namespace {

std::string nameOf(const Analysis& analysis, const Match& match)
{
    return match.site ? analysis.model().nameOf(analysis.nodeIdAt(match.site))
                      : std::string(nameAt(analysis, match.slot));
}

/// The length of the modules' path that all names start with, and that so tells none apart.
std::size_t commonPathLength(const Analysis& analysis, std::span<const Match> matches)
{
    std::string common = matches.empty() ? "" : nameOf(analysis, matches[0]);
    for (const Match& match : matches) {
        const std::string name = nameOf(analysis, match);
        common.erase(std::ranges::mismatch(common, name).in1, common.end());
    }
    return common.rfind('/') + 1;
}

} // namespace

FindPanel::FindPanel(Document& document)
    : Panel(document, "Find"),
      job_(document.addJob()),
      rows_(new RowsView("Matches", {{}})),
      count_(plainLabel({}))
{
    rows_->setTextElideMode(Qt::ElideMiddle);
    rows_->setEmptyText(
        "Type a name, an operator, an element type, a kind or a dimension into the find field.");
    addControl(count_, 1);
    setContent(rows_);
}

void FindPanel::setQuery(const QString& query)
{
    if (std::exchange(query_, query) != query)
        searched_.reset();
    invalidate();
}

void FindPanel::goToNext()
{
    goesToFirst_ = job_.isRunning();
    if (goesToFirst_ || matches_.empty())
        return;
    const std::size_t next =
        rows_->currentRow()
            .transform([&](std::size_t row) { return (row + 1) % matches_.size(); })
            .value_or(0);
    rows_->markRow(next);
    document().navigator().reveal(matches_[next].site, matches_[next].slot);
}

void FindPanel::refresh()
{
    if (std::exchange(searched_, scene().analysis) == searched_)
        return;
    matches_.clear();
    rows_->setRows(0, {});
    job_.start(
        "Searching",
        [analysis = searched_, query = query_.toStdString()](const std::stop_token&) {
            std::vector<Match> matches = search(*analysis, query);
            const std::size_t skipped = commonPathLength(*analysis, matches);
            return std::pair(std::move(matches), skipped);
        },
        [this](std::pair<std::vector<Match>, std::size_t> found) {
            matches_ = std::move(found.first);
            count_->setText(query_.isEmpty() ? "" : QString("%1 found").arg(matches_.size()));
            rows_->setRows(
                matches_.size(),
                [this, skipped = found.second](std::size_t row) {
                    return Row{{shown(nameOf(*searched_, matches_[row]).substr(skipped))}};
                },
                [this](std::size_t row) {
                    document().navigator().reveal(matches_[row].site, matches_[row].slot);
                });
            if (goesToFirst_)
                goToNext();
        });
}

} // namespace fixpoint
