#include "core/repair/spreading.h"

#include "core/edit/node_edits.h"
#include "core/repair/scores.h"
#include "core/support/overloaded.h"
#include "core/support/text.h"

#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t mostRoles = 16;

/// Nodes that are alike, and stand alike among their neighbours.
using Role = std::vector<NodeId>;

/// The changed node's own comes first.
std::vector<Role> rolesLike(const TypedGraph& types, const Looks& looks, SiteId changed)
{
    const ModelIndex& index = types.index();
    const auto readersOf = [&](NodeId node, const auto& more) {
        std::size_t sum = 0;
        if (const ValueId output = types.model().nodes[node].output(0)) {
            for (const Use& use : index.uses(output))
                sum += mixHash(mixHash(looks.of(use.node)[0], use.input), more(use.node));
        }
        return sum;
    };
    const auto roleOf = [&](NodeId node) {
        const auto nextReaders = [&](NodeId reader) {
            return readersOf(reader, [](NodeId) { return std::size_t{0}; });
        };
        return mixHash(looks.of(node)[1], readersOf(node, nextReaders));
    };
    std::vector<Role> roles{{types.nodeIdAt(changed)}};
    std::map<std::size_t, std::size_t> positions{{roleOf(roles[0][0]), 0}};
    std::unordered_set<NodeId> seen{roles[0][0]};
    for (const SiteId site : types.order()) {
        const NodeId node = types.nodeIdAt(site);
        if (!areAlike(types, looks, changed, site) || !seen.insert(node).second)
            continue;
        const auto [role, isNew] = positions.try_emplace(roleOf(node), roles.size());
        if (isNew)
            roles.emplace_back();
        roles[role->second].push_back(node);
    }
    return roles;
}

/// A candidate may set one attribute at several nodes already.
Candidate atItsOwnNode(Candidate candidate)
{
    const auto* first = candidate.edits.front().as<SetAttribute>();
    const auto* last = candidate.edits.back().as<SetAttribute>();
    if (first && last && first->node != last->node) {
        candidate.edits.erase(candidate.edits.begin() + 1, candidate.edits.end());
        candidate.title.clear();
    }
    return candidate;
}

class Spreader {
public:
    Spreader(const TypedGraph& types, const Looks& looks, const TwinLayers& twins,
             Examiner& examiner, const Examined& single)
        : types_(types),
          twins_(twins),
          examiner_(examiner),
          single_(single),
          atOneNode_(atItsOwnNode(single.candidate)),
          roles_(rolesLike(types, looks, single.candidate.site))
    {
    }

    std::optional<Examined> run()
    {
        if (roles_.size() == 1 && roles_[0].size() == 1)
            return std::nullopt;
        if (roles_.size() > mostRoles)
            return whereItFails();
        for (std::size_t role = 0; role < roles_.size(); ++role) {
            const auto isInRole = [&](const Edit& edit) {
                const auto* set = edit.as<SetAttribute>();
                return set && std::ranges::contains(roles_[role], set->node);
            };
            if (role == 0 || std::ranges::any_of(single_.candidate.edits, isInRole))
                chosen_.insert(role);
        }
        best_ = chosen_.size() > 1 || roles_[0].size() > 1 ? examine(chosen_) : single_;
        if (!best_ || getsFurther(single_, *best_))
            return whereItFails();
        while (best_->errors() > 0 && addBestRole()) {
        }
        if (!getsFurther(*best_, single_))
            return std::nullopt;
        settleSilentRoles();
        return std::move(best_);
    }

private:
    static bool getsFurther(const Examined& a, const Examined& b)
    {
        const auto reach = [](const Examined& each) {
            return std::pair(each.uncovered.value_or(SIZE_MAX), SIZE_MAX - each.errors());
        };
        return reach(a) > reach(b);
    }

    std::optional<Examined> examineAt(std::span<const NodeId> nodes)
    {
        Candidate candidate = atOneNode_;
        candidate.edits.clear();
        std::set<std::pair<std::string_view, ValueId>> editedValues;
        std::size_t places = 0;
        for (const NodeId node : nodes) {
            std::optional<std::vector<Edit>> edits = editsFor(types_, atOneNode_, node);
            if (!edits)
                return std::nullopt;
            // Layers may share the value that is changed.
            NodeId edited;
            ValueId value;
            visitIds(edits->front(), Overloaded{[&](NodeId id) { edited = id ? id : edited; },
                                                [&](ValueId id) { value = id; }});
            if (!edited && !editedValues.emplace(edits->front().info().name, value).second)
                continue;
            candidate.edits.append_range(*edits);
            ++places;
        }
        if (places < 2)
            return std::nullopt;
        candidate.title = fmt::format("{}, and likewise in {}", titleOf(types_, atOneNode_),
                                      counted(places - 1, "other place"));
        std::optional<Examined> examined =
            examiner_.examine(std::move(candidate), twins_, TwinLayers::Support{});
        if (examined)
            examined->places = places;
        return examined;
    }

    std::optional<Examined> examine(const std::set<std::size_t>& roles)
    {
        std::vector<NodeId> nodes;
        for (const std::size_t role : roles)
            nodes.append_range(roles_[role]);
        return examineAt(nodes);
    }

    /// Where the like nodes are not all wrong, or stand in too many ways to try each.
    std::optional<Examined> whereItFails()
    {
        std::unordered_set<NodeId> failing;
        for (const Problem& problem : types_.problems()) {
            if (problem.severity == Severity::Error)
                failing.insert(problem.node);
        }
        std::vector<NodeId> nodes{roles_[0][0]};
        for (const NodeId node : roles_ | std::views::join | std::views::drop(1)) {
            if (failing.contains(node))
                nodes.push_back(node);
        }
        std::optional<Examined> examined = examineAt(nodes);
        return examined && getsFurther(*examined, single_) ? examined : std::nullopt;
    }

    std::optional<Examined> withRole(std::size_t role)
    {
        std::set<std::size_t> more = chosen_;
        return more.insert(role).second ? examine(more) : std::nullopt;
    }

    bool addBestRole()
    {
        std::optional<std::size_t> added;
        for (std::size_t role = 1; role < roles_.size(); ++role) {
            if (std::optional<Examined> examined = withRole(role);
                examined && getsFurther(*examined, *best_)) {
                best_ = std::move(examined);
                added = role;
            }
        }
        if (added)
            chosen_.insert(*added);
        return added.has_value();
    }

    /// The types fit either way at some nodes. A mistake that hit several roles hit those too.
    void settleSilentRoles()
    {
        const bool hitSeveral = chosen_.size() > 1;
        bool hasOpenPlaces = false;
        for (std::size_t role = 1; role < roles_.size(); ++role) {
            std::optional<Examined> examined = withRole(role);
            if (!examined || getsFurther(*best_, *examined) ||
                examined->score > best_->score + scores::tie)
                continue;
            hasOpenPlaces = true;
            if (hitSeveral || examined->score < best_->score - scores::tie) {
                best_ = std::move(examined);
                chosen_.insert(role);
            }
        }
        best_->hasOpenPlaces = hasOpenPlaces;
    }

    const TypedGraph& types_;
    const TwinLayers& twins_;
    Examiner& examiner_;
    const Examined& single_;
    Candidate atOneNode_;
    std::vector<Role> roles_;
    std::set<std::size_t> chosen_;
    std::optional<Examined> best_;
};

} // namespace

std::optional<std::vector<Edit>> editsFor(const TypedGraph& types, const Candidate& candidate,
                                          NodeId other)
{
    const Node& from = types.nodeAt(candidate.site);
    const Node& to = types.model().nodes[other];
    bool isOwn = true;
    bool namesAnything = false;
    const Overloaded move{[&](NodeId& node) {
                              isOwn = isOwn && (!node || node == types.nodeIdAt(candidate.site));
                              node = node ? other : node;
                              namesAnything = true;
                          },
                          [&](ValueId& value) {
                              const auto input = std::ranges::find(from.inputs, value);
                              isOwn = isOwn && input != from.inputs.end();
                              value =
                                  to.input(static_cast<std::size_t>(input - from.inputs.begin()));
                              isOwn = isOwn && value;
                              namesAnything = true;
                          }};
    std::vector<Edit> edits = candidate.edits;
    for (Edit& edit : edits)
        visitIds(edit, move);
    return isOwn && namesAnything ? std::optional(std::move(edits)) : std::nullopt;
}

bool areAlike(const TypedGraph& types, const Looks& looks, SiteId a, SiteId b)
{
    if (looks.exact(types.nodeIdAt(a), 0) != looks.exact(types.nodeIdAt(b), 0))
        return false;
    const Node& node = types.nodeAt(a);
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        const bool isWeight = node.inputs[input] && types.input(b, input) &&
                              types.index().isStoredConstant(node.inputs[input]);
        if (isWeight &&
            types.type(types.input(a, input)).shape != types.type(types.input(b, input)).shape)
            return false;
    }
    return true;
}

std::optional<Examined> spread(const TypedGraph& types, const Looks& looks, const TwinLayers& twins,
                               Examiner& examiner, const Examined& single)
{
    if (!single.candidate.site || single.places > 1)
        return std::nullopt;
    return Spreader(types, looks, twins, examiner, single).run();
}

} // namespace fixpoint
