#pragma once

#include "core/explain/search.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

struct Matches {
    std::vector<Match> places;
    /// Without the path of modules that all share, and that so tells none apart.
    std::vector<std::string> names;
};

/// What matches the text in the toolbar's find field.
class Searcher final : public Derived<Matches> {
    Q_OBJECT

public:
    using Derived::Derived;

    const QString& query() const { return query_; }
    void setQuery(const QString& query);
    /// After an edit, it waits for this call to search again.
    void searchIfNeeded();
    void goTo(std::size_t match);
    /// To the first, once the search is done.
    void goToNext();
    /// False where nothing is found yet.
    bool selectAll();

signals:
    void wentTo(std::size_t match);

private:
    void follow() override { clear(); }

    QString query_;
    std::size_t next_ = 0;
    QMetaObject::Connection waiting_;
};

} // namespace fixpoint
