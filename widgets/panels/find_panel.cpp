#include "widgets/panels/find_panel.h"

#include "core/explain/events.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"

#include <QLabel>

namespace fixpoint {

FindPanel::FindPanel(Document& document)
    : Panel(document, "Find"),
      job_(document.addJob()),
      rows_(new RowsView("Matches", {{}})),
      count_(plainLabel({}))
{
    rows_->setTextElideMode(Qt::ElideLeft);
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
            return search(*analysis, query);
        },
        [this](std::vector<Match> matches) {
            matches_ = std::move(matches);
            count_->setText(query_.isEmpty() ? "" : QString("%1 found").arg(matches_.size()));
            rows_->setRows(
                matches_.size(),
                [this](std::size_t row) {
                    const auto [site, slot] = matches_[row];
                    return Row{{shown(site ? searched_->model().nameOf(searched_->nodeIdAt(site))
                                           : nameAt(*searched_, slot))}};
                },
                [this](std::size_t row) {
                    document().navigator().reveal(matches_[row].site, matches_[row].slot);
                });
            if (goesToFirst_)
                goToNext();
        });
}

} // namespace fixpoint
