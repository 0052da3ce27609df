#include "core/infer/kinds/kind_update.h"

#include "core/ir/touched.h"
#include "core/support/sorted.h"

#include <algorithm>

// The region around an edit is solved as if all else went as before. The two traces are then
// merged, and that assumption is checked.

namespace fixpoint {
namespace {

bool decidesKindsAlike(const Type& a, const Type& b)
{
    return &a == &b || (a.category == b.category && a.dtype == b.dtype && a.rank() == b.rank() &&
                        hostKind(a) == hostKind(b));
}

bool isOnePlainGraph(const TypedGraph& graph)
{
    const GraphIndex& main = graph.index().graph(Model::mainGraph);
    return graph.model().graphs.size() == 1 && main.cycles.empty() && main.redefinitions.empty();
}

/// Where an event of a single scope stands in the trace. The events of one node tie.
std::pair<std::uint64_t, std::uint64_t> rankOf(const Event& event)
{
    const std::uint64_t place = event.site   ? (std::uint64_t{1} << 32U) + event.site.index
                                : event.slot ? std::uint64_t{1} + event.slot.index
                                             : 0;
    return {std::uint64_t{event.iteration} << 8U | std::to_underlying(event.phase), place};
}

/// With one graph, a value's slot has the value's own number.
class KindUpdate {
public:
    KindUpdate(const TypedGraph& graph, const TypedGraph& earlier, const KindSolution& old)
        : graph_(graph),
          earlier_(earlier),
          old_(old),
          isChanged_(std::max(graph.slotCount(), earlier.slotCount())),
          isRedone_(graph.siteCount()),
          solution_{old.kinds, old.constants, {}, {}, Trace(graph.slotCount())},
          grantedBy_(graph.slotCount(), Event::noDetail)
    {
    }

    std::optional<KindSolution> run() &&
    {
        findRegion();
        // Past this, solving it all is about as quick.
        const std::size_t largestRegion = 64 + graph_.siteCount() / 8;
        if (region_.sites.size() > largestRegion || !mapSites())
            return std::nullopt;
        const KindSolution redone = solveKinds(graph_, region_, old_);
        if (!takeOverKinds(redone) || !takeOverReadBacks(redone) || !mergeTraces(redone))
            return std::nullopt;
        return std::move(solution_);
    }

private:
    void findRegion()
    {
        const ModelIndex& index = graph_.index();
        const Touched touched(earlier_.index(), index);
        const auto originOf = [&](const ModelIndex& snapshot, ValueId value) {
            const bool isThere = snapshot.contains(value);
            const Definition source = isThere ? snapshot.definition(value) : Definition{};
            return std::tuple(isThere, source.producer, source.isInput(),
                              isThere && snapshot.isStoredConstant(value));
        };
        for (const ValueId value : touched.values) {
            const auto origin = originOf(index, value);
            if (origin != originOf(earlier_.index(), value) ||
                std::ranges::binary_search(touched.nodes, std::get<NodeId>(origin)))
                addChanged(value);
        }
        for (std::size_t slot = 0; slot < std::min(graph_.slotCount(), earlier_.slotCount());
             ++slot) {
            if (!decidesKindsAlike(graph_.type(SlotId{slot}), earlier_.type(SlotId{slot})))
                addChanged(ValueId{slot});
        }
        for (const NodeId node : touched.nodes)
            addNode(node);
        sortUnique(region_.sources);
        sortUnique(region_.sites);
    }

    void addChanged(ValueId value)
    {
        const ModelIndex& index = graph_.index();
        isChanged_[value.index] = true;
        changed_.emplace_back(value.index);
        if (!index.contains(value))
            return;
        if (const NodeId producer = index.definition(value).producer)
            addNode(producer);
        else
            region_.sources.emplace_back(value.index);
        for (const Use& use : index.uses(value))
            addNode(use.node);
    }

    void addNode(NodeId node)
    {
        if (!graph_.index().contains(node))
            return;
        region_.sites.push_back(graph_.site(mainScope, node));
        isRedone_[region_.sites.back().index] = true;
    }

    /// False where the nodes outside the region have changed their order.
    bool mapSites()
    {
        keptSites_.resize(earlier_.siteCount());
        std::uint32_t latest = 0;
        for (std::size_t was = 0; was < keptSites_.size(); ++was) {
            const NodeId node = earlier_.nodeIdAt(SiteId{was});
            if (!graph_.index().contains(node))
                continue;
            const SiteId site = graph_.site(mainScope, node);
            if (isRedone_[site.index])
                continue;
            if (std::exchange(latest, site.index) > site.index)
                return false;
            keptSites_[was] = site;
        }
        return true;
    }

    /// False where a node outside the region would see a difference.
    bool takeOverKinds(const KindSolution& redone)
    {
        solution_.kinds.resize(graph_.slotCount());
        solution_.constants.resize(graph_.slotCount());
        for (const SlotId slot : changed_) {
            if (slot.index >= graph_.slotCount())
                continue;
            solution_.kinds[slot.index] = redone.kinds[slot.index];
            solution_.constants[slot.index] = redone.constants[slot.index];
        }
        const auto isAsBefore = [&](ValueId value) {
            const auto changesIn = [&](const Trace& trace) {
                std::vector<std::pair<std::uint32_t, Kind>> changes;
                for (const Step step : trace.historyOf(SlotId{value.index}))
                    changes.emplace_back(trace.events()[step].iteration,
                                         trace.events()[step].after);
                return changes;
            };
            return !value || isChanged_[value.index] ||
                   (redone.constants[value.index] == old_.constants[value.index] &&
                    changesIn(redone.trace) == changesIn(old_.trace));
        };
        return std::ranges::all_of(region_.sites, [&](SiteId site) {
            return std::ranges::all_of(graph_.nodeAt(site).outputs, isAsBefore);
        });
    }

    /// A value counts at the first node that reads it back, so one in the region may affect others.
    bool takeOverReadBacks(const KindSolution& redone)
    {
        solution_.readBacks = old_.readBacks;
        for (ReadBack& readBack : solution_.readBacks)
            readBack.site = keptSites_[readBack.site.index];
        return redone.readBacks.empty() &&
               !std::ranges::contains(solution_.readBacks, SiteId{}, &ReadBack::site);
    }

    bool mergeTraces(const KindSolution& redone)
    {
        std::vector<Event> fresh;
        std::ranges::copy_if(redone.trace.events(), std::back_inserter(fresh),
                             [&](const Event& event) {
                                 return event.site ? isRedone_[event.site.index]
                                                   : event.slot && isChanged_[event.slot.index];
                             });
        auto next = fresh.begin();
        for (Event event : old_.trace.events()) {
            if (event.site ? !keptSites_[event.site.index]
                           : event.slot && isChanged_[event.slot.index])
                continue;
            event.site = event.site ? keptSites_[event.site.index] : SiteId{};
            for (; next != fresh.end() && rankOf(*next) < rankOf(event); ++next)
                record(*next, redone);
            record(event, old_);
        }
        return next == fresh.end() && endsOnceSettled() && movesOnlyWhatIsGranted_ &&
               std::ranges::all_of(granted_, [&](SlotId constant) {
                   return solution_.kinds[constant.index] == hostKind(graph_.type(constant));
               });
    }

    void record(Event& event, const KindSolution& origin)
    {
        std::vector<Preference>& preferences = solution_.preferences;
        if (event.what == Event::What::Asked) {
            Preference& preference = preferences.emplace_back(origin.preferences[event.detail]);
            preference.site = event.site;
            event.detail = static_cast<std::uint32_t>(preferences.size() - 1);
            const SlotId constant = solution_.constants[event.slot.index];
            if (constant && preference.fate != Fate::Lifted &&
                grantedBy_[constant.index] == Event::noDetail) {
                grantedBy_[constant.index] = event.detail;
                granted_.push_back(constant);
            }
        } else if (event.what == Event::What::Moved && event.detail != Event::noDetail) {
            event.detail = grantedBy_[event.slot.index];
            if (event.detail == Event::noDetail ||
                preferences[event.detail].iteration + 1 != event.iteration)
                movesOnlyWhatIsGranted_ = false;
        }
        solution_.trace.record(event);
    }

    /// The last iteration is the first, after the very first, in which nothing happens.
    bool endsOnceSettled() const
    {
        const auto later = solution_.trace.iterations().subspan(1);
        const auto idle = std::ranges::find_if(later, [](const IterationSummary& iteration) {
            return iteration.changes == 0 && iteration.preferences == 0;
        });
        return idle == later.end() - 1;
    }

    const TypedGraph& graph_;
    const TypedGraph& earlier_;
    const KindSolution& old_;
    /// The values with another origin or another sort of type. All their readers are in the region.
    std::vector<SlotId> changed_;
    std::vector<bool> isChanged_;
    KindRegion region_;
    std::vector<bool> isRedone_;
    /// By earlier site: the site of the same node, unless it is gone or in the region.
    std::vector<SiteId> keptSites_;

    KindSolution solution_;
    /// By slot: the first preference that reached a constant.
    std::vector<std::uint32_t> grantedBy_;
    std::vector<SlotId> granted_;
    bool movesOnlyWhatIsGranted_ = true;
};

} // namespace

bool solveAlike(const TypedGraph& a, const TypedGraph& b)
{
    const auto sameScope = [](const Scope& x, const Scope& y) {
        return x.graph == y.graph && x.parent == y.parent && x.caller == y.caller &&
               x.isCall == y.isCall;
    };
    const auto sameSite = [&](SiteId site) {
        const auto roundsIn = [&](const TypedGraph& graph) {
            return graph.at(site).result ? graph.at(site).result->outcome.rounds.size() : 0;
        };
        return a.at(site).op == b.at(site).op &&
               (a.at(site).result == b.at(site).result || roundsIn(a) == roundsIn(b));
    };
    if (!a.index().sharesLinksWith(b.index()) ||
        a.model().listsConstantsAsInputs() != b.model().listsConstantsAsInputs() ||
        !std::ranges::equal(a.scopes(), b.scopes(), sameScope))
        return false;
    for (std::size_t slot = 0; slot < a.slotCount(); ++slot) {
        if (!decidesKindsAlike(a.type(SlotId{slot}), b.type(SlotId{slot})))
            return false;
    }
    return std::ranges::all_of(a.order(), sameSite);
}

std::optional<KindSolution> updatedKinds(const TypedGraph& graph, const TypedGraph& earlier,
                                         const KindSolution& earlierSolution)
{
    if (!isOnePlainGraph(graph) || !isOnePlainGraph(earlier) ||
        !graph.model().header.sharesWith(earlier.model().header))
        return std::nullopt;
    return KindUpdate(graph, earlier, earlierSolution).run();
}

} // namespace fixpoint
