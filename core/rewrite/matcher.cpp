#include "core/rewrite/matcher.h"

#include "core/ir/attribute_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_statistics.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t mostPatternNodes = 64;
/// Alternatives, and operands that commute, multiply the search at each node.
constexpr std::size_t mostMatchSteps = 100'000;

// The weights of flaws. Any three nodes of an MLP would be an attention but for one operator.
constexpr std::size_t slightFlaw = 3;
constexpr std::size_t graveFlaw = 5;

bool equalValues(const Attribute& a, const Attribute& b)
{
    return a.tensor() && b.tensor() ? sameTensor(*a.tensor(), *b.tensor()) : sameValue(a, b);
}

bool bindAttribute(const std::string& name, const Attribute& given, PatternMatch& match)
{
    if (const Attribute* bound = findAttribute(match.attributes, name))
        return equalValues(*bound, given);
    match.attributes.push_back({name, given.type, given.value});
    return true;
}

bool isConstantNode(const Node& node)
{
    return node.is("Constant") && node.attributes.size() == 1;
}

bool isSameOperator(const Node& a, const Node& b)
{
    return a.opType == b.opType && canonicalDomain(a.domain) == canonicalDomain(b.domain);
}

class Matcher {
public:
    /// A value of the pattern, and the value of the graph that it has to fit.
    using Goals = std::vector<std::pair<ValueId, ValueId>>;

    Matcher(const NodePattern& pattern, const LiveGraph& graph,
            const NodePattern::Acceptor& accepts, std::size_t mostFlaws)
        : pattern_(pattern), graph_(graph), accepts_(accepts), mostFlaws_(mostFlaws)
    {
    }

    std::optional<PatternMatch> matchNode(NodeId wantedId, NodeId foundId, Goals goals,
                                          PatternMatch match)
    {
        const Node& wanted = nodeOf(wantedId);
        const Node& found = graph_.node(foundId);
        const bool isLoose = pattern_.fit() == Fit::Loose;
        if (!isSameOperator(wanted, found) ||
            (!mayHaveFlaw(match) && !hasOperatorsOf(wantedId, foundId)))
            return std::nullopt;
        if (const Attribute* odd = isLoose ? nullptr : oddAttribute(wanted, foundId, match)) {
            if (!mayHaveFlaw(match))
                return std::nullopt;
            match.flaws.push_back({fmt::format("{} has another {}", nameOf(foundId), odd->name),
                                   foundId, slightFlaw});
        }
        if (dependsOnOutputCount(foundId) && wanted.outputs.size() != found.outputs.size())
            return std::nullopt;
        countStep(found.name);
        for (std::size_t output = 0; output < wanted.outputs.size(); ++output) {
            if (wanted.outputs[output] &&
                !bind(wanted.outputs[output], found.output(output), match))
                return std::nullopt;
        }
        match.nodes.push_back(foundId);
        const std::size_t inputs =
            std::max(wanted.inputs.size(), isLoose ? 0 : found.inputs.size());
        for (std::size_t input = 0; input < inputs; ++input)
            goals.emplace_back(wanted.input(input), found.input(input));
        std::optional<PatternMatch> result = solve(goals, match);
        if (result || !maySwap(wanted, foundId))
            return result;
        std::swap(goals.back().second, goals[goals.size() - 2].second);
        return solve(std::move(goals), std::move(match));
    }

    /// Where none of the nodes that define `wanted` fits.
    std::optional<PatternMatch> solveWithFlaw(ValueId wanted, ValueId found, const Goals& goals,
                                              const PatternMatch& match)
    {
        if (!mayHaveFlaw(match) || !found)
            return std::nullopt;
        for (auto& [flaw, instead] : excusesFor(wanted, found)) {
            countStep(graph_.model().values[found].name);
            PatternMatch excused = match;
            excused.flaws.push_back(std::move(flaw));
            if (std::ranges::contains(instead | std::views::keys, wanted))
                excused.values.erase(wanted);
            instead.insert_range(instead.begin(), goals);
            if (std::optional<PatternMatch> result = solve(std::move(instead), std::move(excused)))
                return result;
        }
        return std::nullopt;
    }

private:
    bool mayHaveFlaw(const PatternMatch& match) const { return match.flaws.size() < mostFlaws_; }
    std::string nameOf(NodeId found) const { return describeNode(graph_.model(), found); }
    std::string nameOf(ValueId found) const { return inQuotes(graph_.model().values[found].name); }

    /// Each flaw that might lie here, with what would then have to fit.
    std::vector<std::pair<Flaw, Goals>> excusesFor(ValueId wanted, ValueId found) const
    {
        std::vector<std::pair<Flaw, Goals>> excuses;
        const NodeId producer = graph_.producer(found);
        const std::vector<ValueId> given =
            producer ? graph_.node(producer).inputs : std::vector<ValueId>{};
        for (const ValueId input : given)
            excuses.push_back({{nameOf(producer) + " stands in between", producer, slightFlaw},
                               {{wanted, input}}});
        for (const NodeId alternative : pattern_.alternativesFor(wanted)) {
            const Node& node = nodeOf(alternative);
            if (isShortcut(node))
                continue;
            if (isConstantNode(node)) {
                excuses.push_back(
                    {{nameOf(found) + " is no such constant", producer, slightFlaw}, {}});
                continue;
            }
            if (producer && given.size() == node.inputs.size() &&
                !isSameOperator(node, graph_.node(producer)))
                excuses.push_back({{fmt::format("{} is no {}", nameOf(producer), node.opType),
                                    producer, graveFlaw},
                                   {std::from_range, std::views::zip(node.inputs, given)}});
            for (const ValueId input : node.inputs)
                excuses.push_back(
                    {{fmt::format("no {} follows {}", node.opType, nameOf(found)), {}, graveFlaw},
                     {{input, found}}});
        }
        return excuses;
    }

    const Node& nodeOf(NodeId wanted) const { return pattern_.index().model().nodes[wanted]; }

    void countStep(std::string_view place)
    {
        if (++steps_ > mostMatchSteps)
            refuse("The pattern fits the nodes around {} in too many ways; make it smaller",
                   inQuotes(place));
    }

    /// An Identity among other alternatives stands for no node at all.
    bool isShortcut(const Node& wanted) const
    {
        return wanted.is("Identity") && pattern_.alternativesFor(wanted.output(0)).size() > 1;
    }

    /// A Split in three gives other parts than a Split in two.
    bool dependsOnOutputCount(NodeId id) const
    {
        const Operator* op = graph_.op(id);
        return op && !greatestCount(op->signature->outputs);
    }

    /// Whether the other order of the operands is another way to match.
    bool maySwap(const Node& wanted, NodeId foundId) const
    {
        const Node& found = graph_.node(foundId);
        return graph_.traits(foundId).commutes && wanted.inputs.size() == 2 &&
               found.inputs.size() == 2 && wanted.inputs[0] != wanted.inputs[1] &&
               found.inputs[0] != found.inputs[1];
    }

    /// Whether the operators above both nodes agree. This does not depend on what the names stand
    /// for, so each pair is looked at once, and the search goes down no hopeless path.
    bool hasOperatorsOf(NodeId wantedId, NodeId foundId)
    {
        const Node& wanted = nodeOf(wantedId);
        const Node& found = graph_.node(foundId);
        if (!isSameOperator(wanted, found))
            return false;
        if (const auto known = agreeing_.find({wantedId, foundId}); known != agreeing_.end())
            return known->second;
        const auto agrees = [&](std::size_t own, std::size_t theirs) {
            return hasOperatorsOf(wanted.input(own), found.input(theirs));
        };
        const bool inOrder = std::ranges::all_of(std::views::iota(0UZ, wanted.inputs.size()),
                                                 [&](std::size_t at) { return agrees(at, at); });
        return agreeing_[{wantedId, foundId}] =
                   inOrder || (maySwap(wanted, foundId) && agrees(0, 1) && agrees(1, 0));
    }

    bool hasOperatorsOf(ValueId wanted, ValueId found)
    {
        const std::span<const NodeId> alternatives = pattern_.alternativesFor(wanted);
        const NodeId producer = found ? graph_.producer(found) : NodeId{};
        return alternatives.empty() || std::ranges::any_of(alternatives, [&](NodeId id) {
                   return isConstantNode(nodeOf(id)) || isShortcut(nodeOf(id)) ||
                          (producer && hasOperatorsOf(id, producer));
               });
    }

    static bool bind(ValueId wanted, ValueId found, PatternMatch& match)
    {
        return found && match.values.try_emplace(wanted, found).first->second == found;
    }

    std::optional<PatternMatch> solve(Goals goals, PatternMatch match)
    {
        while (!goals.empty()) {
            const auto [wanted, found] = goals.back();
            goals.pop_back();
            if (!wanted && !found)
                continue;
            const bool isNew = !match.values.contains(wanted);
            if (!wanted || !found)
                return std::nullopt;
            if (!bind(wanted, found, match)) {
                if (!mayHaveFlaw(match))
                    return std::nullopt;
                match.flaws.push_back({fmt::format("{} and {} are not one value", nameOf(found),
                                                   nameOf(match.values[wanted])),
                                       {},
                                       graveFlaw});
                continue;
            }
            if (const Tensor* fixed = pattern_.index().initializerOf(wanted)) {
                if (!holds(found, *fixed))
                    return std::nullopt;
            } else if (isNew && !pattern_.alternativesFor(wanted).empty()) {
                return solveAny(wanted, found, goals, match);
            }
        }
        return accepts_(match) ? std::optional(std::move(match)) : std::nullopt;
    }

    std::optional<PatternMatch> solveAny(ValueId wanted, ValueId found, const Goals& goals,
                                         const PatternMatch& match)
    {
        for (const NodeId alternative : pattern_.alternativesFor(wanted)) {
            if (std::optional<PatternMatch> result = solveWith(alternative, found, goals, match))
                return result;
        }
        return solveWithFlaw(wanted, found, goals, match);
    }

    std::optional<PatternMatch> solveWith(NodeId wantedId, ValueId found, Goals goals,
                                          PatternMatch match)
    {
        const Node& wanted = nodeOf(wantedId);
        if (isShortcut(wanted)) {
            countStep(graph_.model().values[found].name);
            goals.emplace_back(wanted.input(0), found);
            return solve(std::move(goals), std::move(match));
        }
        if (isConstantNode(wanted)) {
            if (!matchConstant(wanted.attributes[0], found, match))
                return std::nullopt;
            return solve(std::move(goals), std::move(match));
        }
        if (!graph_.producer(found))
            return std::nullopt;
        return matchNode(wantedId, graph_.producer(found), std::move(goals), std::move(match));
    }

    bool holds(ValueId value, const Tensor& wanted) const
    {
        const std::optional<Tensor> stored = graph_.constant(value);
        return stored && sameTensor(wanted, *stored);
    }

    bool matchConstant(const Attribute& wanted, ValueId found, PatternMatch& match) const
    {
        if (wanted.reference.empty()) {
            const std::optional<Tensor> fixed = attributeAsTensor(wanted);
            return fixed && holds(found, *fixed);
        }
        std::optional<Attribute> given;
        if (wanted.name == "value") {
            given = graph_.constant(found).transform(constantAttribute);
        } else if (wanted.name == "value_float") {
            if (const std::optional<double> number = graph_.scalar(found, 1))
                given = Attribute::of(wanted.name, static_cast<float>(*number));
        } else if (const NodeId producer = graph_.producerIf(found, "Constant")) {
            if (const Attribute* own = graph_.node(producer).attribute(wanted.name))
                given = *own;
        }
        return given && bindAttribute(wanted.reference, *given, match);
    }

    /// The first that does not fit; null where all do.
    const Attribute* oddAttribute(const Node& wanted, NodeId foundId, PatternMatch& match) const
    {
        const Node& found = graph_.node(foundId);
        const Operator* op = graph_.op(foundId);
        const auto valueIn = [&](const Node& node, std::string_view name) {
            return op ? op->signature->attributeOrDefault(node.attributes, name)
                      : node.attribute(name);
        };
        const auto fits = [&](const Attribute& either) {
            const Attribute* needed = valueIn(wanted, either.name);
            const Attribute* given = valueIn(found, either.name);
            if (!needed || !given || !given->reference.empty() || !given->graphs().empty())
                return false;
            if (needed->reference.empty())
                return equalValues(*needed, *given);
            return bindAttribute(needed->reference, *given, match);
        };
        for (const Node* node : {&wanted, &found}) {
            if (const auto odd = std::ranges::find_if_not(node->attributes, fits);
                odd != node->attributes.end())
                return &*odd;
        }
        return nullptr;
    }

    const NodePattern& pattern_;
    const LiveGraph& graph_;
    const NodePattern::Acceptor& accepts_;
    std::size_t mostFlaws_;
    std::map<std::pair<NodeId, NodeId>, bool> agreeing_;
    std::size_t steps_ = 0;
};

} // namespace

NodePattern::NodePattern(Model nodes, Fit fit) : index_(std::move(nodes)), fit_(fit)
{
    const std::vector<NodeId>& all = *index_.model().main().nodes;
    if (all.empty() || all.size() > mostPatternNodes)
        refuse("The pattern to find must have from 1 to {} nodes", mostPatternNodes);
    for (const NodeId id : all) {
        const Node& node = index_.model().nodes[id];
        for (const ValueId output : node.outputs) {
            if (output)
                alternatives_[output].push_back(id);
        }
        if (node.outputs == root().outputs)
            roots_.push_back(id);
    }
    checkAllLeadToRoot();
}

void NodePattern::checkAllLeadToRoot() const
{
    // Each round settles the nodes whose inputs are settled in all their alternatives.
    std::set<NodeId> open(std::from_range, *index_.model().main().nodes);
    const auto isOpen = [&](NodeId id) { return open.contains(id); };
    const auto isReady = [&](NodeId id) {
        return std::ranges::none_of(index_.model().nodes[id].inputs, [&](ValueId input) {
            return std::ranges::any_of(alternativesFor(input), isOpen);
        });
    };
    while (!open.empty()) {
        if (std::erase_if(open, isReady) == 0)
            refuse("The pattern to find has a cycle");
    }
    for (const NodeId id : *index_.model().main().nodes) {
        const auto isRead = [&](ValueId output) { return output && !index_.uses(output).empty(); };
        if (!std::ranges::contains(roots_, id) &&
            std::ranges::none_of(index_.model().nodes[id].outputs, isRead))
            refuse("In the pattern to find, {} does not lead to the last node",
                   describeNode(index_.model(), id));
    }
}

std::span<const NodeId> NodePattern::alternativesFor(ValueId value) const
{
    const auto found = alternatives_.find(value);
    return found == alternatives_.end() ? std::span<const NodeId>{} : found->second;
}

std::optional<PatternMatch> NodePattern::matchAt(const LiveGraph& graph, NodeId node,
                                                 const Acceptor& accepts,
                                                 std::size_t mostFlaws) const
{
    for (const NodeId root : roots_) {
        if (auto match = Matcher(*this, graph, accepts, mostFlaws).matchNode(root, node, {}, {}))
            return match;
    }
    return Matcher(*this, graph, accepts, mostFlaws)
        .solveWithFlaw(root().output(0), graph.node(node).output(0), {}, {});
}

} // namespace fixpoint
