#include "core/ops/families/control/loop.h"

#include "core/ops/families/control/body.h"
#include "core/support/text.h"

#include <algorithm>

namespace fixpoint::control {
namespace {

/// A size that changes mostly breaks the second trip already.
constexpr std::int64_t checkedTrips = 2;

/// The sizes of a type that can grow: its dimensions, or a sequence's length.
std::vector<Dim*> sizesOf(Type& type)
{
    if (type.category == Type::Category::Sequence)
        return {&type.length};
    std::vector<Dim*> sizes;
    if (type.shape) {
        for (Dim& dim : *type.shape)
            sizes.push_back(&dim);
    }
    return sizes;
}

/// Whether nothing is left to find out about its sizes.
bool isExact(const Type& type)
{
    return type.isComplete() &&
           (type.category != Type::Category::Sequence || type.length.isKnown());
}

/// Fills in each widened size that every round changes by the same step.
void addGrowth(RuleContext& node, const Recurrence& loop, std::vector<Type> initial,
               std::vector<Type> widened, Dim trips, std::vector<Type>& results)
{
    // Named after the node, since the loops around it have probes of their own.
    std::vector<const Symbol*> probes;
    for (Type& type : widened) {
        for (Dim* size : sizesOf(type)) {
            if (size->isKnown())
                continue;
            *size = Dim(Symbol{.name = "carried " + node.host().sizeName(0, probes.size()),
                               .mayBeEmpty = true});
            probes.push_back(size->symbol());
        }
    }
    if (probes.empty())
        return;
    Round probed = loop.run(widened);
    for (std::size_t index = 0; index < widened.size() && !probed.failed; ++index) {
        const auto starts = sizesOf(initial[index]);
        const auto before = sizesOf(widened[index]);
        const auto after = sizesOf(probed.outputs[index]);
        const auto finals = sizesOf(results[index]);
        if (before.size() != starts.size() || before.size() != after.size() ||
            before.size() != finals.size())
            continue;
        for (std::size_t axis = 0; axis < before.size(); ++axis) {
            const Dim step = *after[axis] - *before[axis];
            const bool isFixed = std::ranges::none_of(symbolsOf(step), [&](const Symbol* symbol) {
                return std::ranges::contains(probes, symbol);
            });
            if (!finals[axis]->isKnown() && isFixed)
                *finals[axis] = *starts[axis] + step * trips;
        }
    }
}

/// The counter or the condition of a Loop's body: a scalar, unless the body declares a vector.
Type controlInput(RuleContext& node, GraphId body, std::size_t input, Dim value)
{
    const DType dtype = input == 0 ? DType::Int64 : DType::Bool;
    Type type = Type::scalar(dtype, Element::ofInteger(value));
    if (node.host().declaredRank(body, input) == 1)
        type.shape = Shape{1};
    return value.isKnown() ? type : type.withoutContents();
}

/// The body for one trip, or for any where that is unknown. It only runs while the condition holds.
Recurrence bodyOnTrip(RuleContext& node, GraphId body, Dim trip, Reach reach = Reach::Repeatedly)
{
    return {node,
            {.body = body,
             .before = {controlInput(node, body, 0, trip), controlInput(node, body, 1, 1)},
             .hasCondition = true,
             .reach = reach}};
}

/// The carried values and the items to stack, found by following each trip by itself; nothing
/// where one of them fails, whose types the body then keeps.
std::optional<std::vector<Type>> unrolled(RuleContext& node, GraphId body,
                                          std::vector<Type> carried, std::int64_t trips)
{
    std::vector<Type> results;
    for (std::int64_t trip = 0; trip < trips; ++trip) {
        Round round = bodyOnTrip(node, body, trip).run(carried);
        if (round.failed)
            return std::nullopt;
        for (std::size_t index = 0; index < carried.size(); ++index) {
            // A body that takes an optional may give back what it holds.
            const Type& next = round.outputs[index];
            const bool staysOptional = carried[index].category == Type::Category::Optional &&
                                       next.category != Type::Category::Optional;
            carried[index] = staysOptional ? Type::optional(next, 1) : next;
        }
        for (std::size_t item = carried.size(); item < results.size(); ++item) {
            requireSameShape(node, results[item], round.outputs[item],
                             fmt::format("what the trips give for output {}", item));
            round.outputs[item] = join(results[item], round.outputs[item]);
        }
        results = std::move(round.outputs);
    }
    return results;
}

bool isTrue(const Type& condition)
{
    return condition.contents == Contents{Element::ofInteger(1)};
}

} // namespace

void loop(RuleContext& node)
{
    if (node.inputCount() < 2)
        node.stop({Fault::Subject::Signature, fmt::format("it has {}, but must have at least 2",
                                                          counted(node.inputCount(), "input"))});
    const Dim limit = node.hasInput(0) ? max(node.single(0).value, 0) : Dim::unknown();
    const std::optional<bool> starts =
        node.hasInput(1) ? truthOf(node, node.single(1).value) : true;
    const bool neverRuns = starts == false || limit == 0;
    std::vector<Type> initial;
    for (std::size_t index = 2; index < node.inputCount(); ++index)
        initial.push_back(node.input(index));

    const GraphId body = bodyOf(node, "body", initial.size() + 2);
    const Recurrence anyTrip =
        bodyOnTrip(node, body, Dim::unknown(), neverRuns ? Reach::Never : Reach::Repeatedly);
    std::vector<Type> carried = initial;
    const Round last = anyTrip.converge(carried);

    std::vector<Type> results = last.outputs;
    if (starts != true || (node.hasInput(0) && !node.assume(atLeast(limit, 1))))
        std::ranges::copy(neverRuns ? initial : carried, results.begin());
    const bool runsToLimit = starts == true && isTrue(last.condition);
    Dim trips = neverRuns ? Dim(0) : runsToLimit ? limit : Dim::unknown();
    const auto isOpen = [&] { return !std::ranges::all_of(results, isExact); };
    const bool changesSizes = !std::ranges::all_of(carried, isExact);
    if (trips.isKnown() && !neverRuns && !last.failed && !node.hasFailed() &&
        (changesSizes || isOpen())) {
        addGrowth(node, anyTrip, initial, carried, trips, results);
        const std::int64_t count = trips.number().value_or(0);
        const bool followsAll = count > 0 && count <= maxUnrolled && isOpen();
        const auto followed =
            unrolled(node, body, initial, followsAll ? count : std::min(count, checkedTrips));
        if (followed && followsAll)
            results = *followed;
        // The types that the body keeps must hold for every trip, unless one of them fails.
        if (followed)
            anyTrip.run(carried);
    }

    if (!trips.isKnown() && results.size() > carried.size())
        trips = node.dataDependent(carried.size(), 0);
    for (std::size_t index = 0; index < results.size(); ++index)
        node.setOutput(index, index < carried.size() ? results[index]
                                                     : stacked(node, results[index], trips));
}

} // namespace fixpoint::control
