#pragma once

#include "core/explain/search.h"
#include "widgets/panels/panel.h"

class QLabel;

namespace fixpoint {

/// What matches the text in the toolbar's find field.
class FindPanel final : public Panel {
public:
    explicit FindPanel(Document& document);

    void setQuery(const QString& query);
    /// Goes to the next match, or to the first once the search is done.
    void goToNext();

private:
    void refresh() override;

    Job& job_;
    RowsView* rows_;
    QLabel* count_;
    QString query_;
    std::shared_ptr<const Analysis> searched_;
    std::vector<Match> matches_;
    bool goesToFirst_ = false;
};

} // namespace fixpoint
