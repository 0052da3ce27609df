#include "widgets/findings/searcher.h"

#include "core/explain/events.h"
#include "core/support/sorted.h"
#include "widgets/document/navigator.h"

namespace fixpoint {
namespace {

Matches matchesOf(const Analysis& analysis, const std::string& query)
{
    Matches matches{search(analysis, query)};
    for (const auto [site, slot] : matches.places)
        matches.names.push_back(site ? analysis.model().nameOf(analysis.nodeIdAt(site))
                                     : std::string(nameAt(analysis, slot)));
    std::string common = matches.names.empty() ? "" : matches.names[0];
    for (const std::string& name : matches.names)
        common.erase(std::ranges::mismatch(common, name).in1, common.end());
    for (std::string& name : matches.names)
        name.erase(0, common.rfind('/') + 1);
    return matches;
}

} // namespace

void Searcher::setQuery(const QString& query)
{
    if (std::exchange(query_, query) == query && standing() != Standing::Cancelled)
        return;
    disconnect(waiting_);
    clear();
    searchIfNeeded();
}

void Searcher::searchIfNeeded()
{
    if (standing() != Standing::Absent || query_.isEmpty())
        return;
    next_ = 0;
    derive("Searching", [query = query_.toStdString()](const Scene& scene, const std::stop_token&) {
        return matchesOf(*scene.analysis, query);
    });
}

void Searcher::goTo(std::size_t match)
{
    const auto [site, slot] = result()->places[match];
    next_ = match + 1;
    emit wentTo(match);
    document().navigator().reveal(site, slot);
}

bool Searcher::selectAll()
{
    if (!result() || result()->places.empty())
        return false;
    const Analysis& analysis = *scene().analysis;
    Selection selection;
    for (const auto [site, slot] : result()->places) {
        if (site)
            selection.nodes.push_back(analysis.nodeIdAt(site));
        else
            selection.values.push_back(analysis.valueAt(slot));
    }
    // A function's nodes are found once for each call.
    sortUnique(selection.nodes);
    sortUnique(selection.values);
    document().navigator().select(std::move(selection));
    return true;
}

void Searcher::goToNext()
{
    disconnect(waiting_);
    searchIfNeeded();
    if (standing() == Standing::Pending)
        waiting_ = connect(this, &Finding::changed, this, &Searcher::goToNext);
    else if (result() && !result()->places.empty())
        goTo(next_ % result()->places.size());
}

} // namespace fixpoint
