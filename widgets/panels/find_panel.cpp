#include "widgets/common/text.h"
#include "widgets/findings/searcher.h"
#include "widgets/panels/panel.h"

#include <QLabel>

namespace fixpoint {
namespace {

class FindPanel final : public Panel {
public:
    explicit FindPanel(Document& document)
        : Panel(document),
          searcher_(refreshWith<Searcher>()),
          rows_(new RowsView("Matches", {{}})),
          count_(plainLabel({}))
    {
        rows_->setEmptyText("Type a name, an operator, an element type, a kind or a dimension into "
                            "the find field.");
        addControl(count_, 1);
        setContent(rows_);
        connect(&searcher_, &Searcher::wentTo, rows_, &RowsView::markRow);
    }

    void refresh() override
    {
        searcher_.searchIfNeeded();
        // Going to a match may open a module, which must not lose the place in the list.
        if (std::exchange(listed_, searcher_.result()) == listed_)
            return;
        count_->setText(listed_ ? QString("%1 found").arg(listed_->names.size()) : "");
        rows_->setRows(
            listed_ ? listed_->names.size() : 0,
            [this](std::size_t row) { return Row{{shown(listed_->names[row])}}; },
            [this](std::size_t row) { searcher_.goTo(row); });
    }

private:
    Searcher& searcher_;
    RowsView* rows_;
    QLabel* count_;
    std::shared_ptr<const Matches> listed_;
};

} // namespace

Panel* newFindPanel(Document& document)
{
    return new FindPanel(document);
}

} // namespace fixpoint
