#include "core/ops/families/families.h"
#include "core/ops/rule_context.h"
#include "core/support/text.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// Each round makes something unknown, so only sequences of many items could need more.
constexpr int maxRounds = 16;
/// A body is inferred once for each trip or item only where there are this few: nesting multiplies
/// the work.
constexpr std::int64_t maxUnrolled = 8;

GraphId bodyOf(RuleContext& node, std::string_view attribute, std::size_t inputCount)
{
    const GraphId body = node.attribute(attribute)->graph();
    if (!body)
        node.stop({Fault::Subject::Signature, fmt::format("{} holds no graph", attribute)});
    if (node.host().inputCount(body) != inputCount)
        node.stop({Fault::Subject::Signature,
                   fmt::format("{} has {}, but must have {}", attribute,
                               counted(node.host().inputCount(body), "input"), inputCount)});
    return body;
}

void requireOutputCount(RuleContext& node, std::string_view attribute, const BodyTypes& body,
                        std::size_t count)
{
    if (body.outputs.size() != count)
        node.stop({Fault::Subject::Signature,
                   fmt::format("{} has {}, but must have {}", attribute,
                               counted(body.outputs.size(), "output"), count)});
}

const Type& withoutOptional(const Type& type)
{
    return type.category == Type::Category::Optional ? type.heldType() : type;
}

void requireSameType(RuleContext& node, const Type& a, const Type& b, const std::string& subject)
{
    if (!couldBeSameType(withoutOptional(a), withoutOptional(b)))
        node.report({Fault::Subject::ElementType,
                     fmt::format("{} must have one type, but are {} and {}", subject, a, b)});
}

std::optional<bool> truthOf(RuleContext& node, Dim condition)
{
    if (node.assume(equal(condition, 0)))
        return false;
    return node.assume(atLeast(condition, 1)) ? std::optional(true) : std::nullopt;
}

void branch(RuleContext& node)
{
    const std::optional<bool> condition = truthOf(node, node.single(0).value);
    const auto infer = [&](std::string_view attribute, bool takenWhen, Reach whenUndecided) {
        const Reach reach = !condition               ? whenUndecided
                            : condition == takenWhen ? Reach::Always
                                                     : Reach::Never;
        BodyTypes types = node.host().inferBody(bodyOf(node, attribute, 0), {}, reach);
        requireOutputCount(node, attribute, types, node.outputCount());
        return types;
    };
    const BodyTypes ifTrue = infer("then_branch", true, Reach::Sometimes);
    // Where one branch cannot run, the model can only run through the other.
    const BodyTypes ifFalse =
        infer("else_branch", false, ifTrue.failed ? Reach::Always : Reach::Sometimes);

    for (std::size_t index = 0; index < node.outputCount(); ++index) {
        const Type& a = ifTrue.outputs[index];
        const Type& b = ifFalse.outputs[index];
        if (!ifTrue.failed && !ifFalse.failed)
            requireSameType(node, a, b, fmt::format("the two branches' outputs {}", index));
        node.setOutput(index, condition ? (*condition ? a : b) : join(a, b));
    }
}

/// What one run of a body gives.
struct Round {
    /// A Loop's body says whether to go on.
    Type condition;
    std::vector<Type> outputs;
    bool failed = false;
};

/// Runs a body on types that are true of every round.
class Recurrence {
public:
    /// The body's inputs are `before`, the carried values and `after`. Its carried outputs start at
    /// `firstOutput`.
    struct Layout {
        GraphId body;
        std::vector<Type> before;
        std::vector<Type> after;
        std::size_t firstOutput = 0;
        Reach reach = Reach::Repeatedly;
    };

    Recurrence(RuleContext& node, Layout layout) : node_(node), layout_(std::move(layout)) {}

    Round run(const std::vector<Type>& carried) const
    {
        std::vector<Type> inputs = layout_.before;
        inputs.append_range(carried);
        inputs.append_range(layout_.after);
        const BodyTypes result = node_.host().inferBody(layout_.body, inputs, layout_.reach);
        requireOutputCount(node_, "body", result, layout_.firstOutput + node_.outputCount());
        const auto first = result.outputs.begin() + std::ptrdiff_t(layout_.firstOutput);
        return {layout_.firstOutput > 0 ? result.outputs.front() : Type{},
                {first, result.outputs.end()},
                result.failed};
    }

    /// Widens `carried` until a round changes nothing, and gives that round's outputs.
    Round converge(std::vector<Type>& carried) const
    {
        if (node_.outputCount() < carried.size())
            node_.stop({Fault::Subject::Signature,
                        fmt::format("it carries {}, but has {}", counted(carried.size(), "value"),
                                    counted(node_.outputCount(), "output"))});
        for (int round = 1;; ++round) {
            node_.recordRound(carried);
            Round result = run(carried);
            std::vector<Type> widened;
            for (std::size_t index = 0; index < carried.size() && !result.failed; ++index) {
                requireSameType(node_, carried[index], result.outputs[index],
                                fmt::format("the start and the update of carried value {}", index));
                widened.push_back(round < maxRounds ? join(carried[index], result.outputs[index])
                                                    : Type{});
            }
            if (result.failed || node_.hasFailed() || widened == carried)
                return result;
            carried = std::move(widened);
        }
    }

private:
    RuleContext& node_;
    Layout layout_;
};

/// The sizes of a type that can grow: its dimensions, or a sequence's length.
std::vector<Dim*> sizesOf(Type& type)
{
    if (type.category == Type::Category::Sequence)
        return {&type.length};
    std::vector<Dim*> sizes;
    for (Dim& dim : type.shape ? std::span(*type.shape) : std::span<Dim>())
        sizes.push_back(&dim);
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

Type stacked(RuleContext& node, const Type& item, Dim count, std::int64_t axis = 0)
{
    if (!item.shape)
        return Type::tensor(item.dtype);
    Shape shape = *item.shape;
    const std::size_t position = node.axis(axis, shape.size() + 1, "a scan output's axis");
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(position), count);
    return Type::tensor(item.dtype, std::move(shape));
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

/// The carried types after following each trip by itself; nothing where one of them fails.
std::optional<std::vector<Type>> unrolled(RuleContext& node, GraphId body,
                                          std::vector<Type> carried, std::int64_t trips)
{
    for (std::int64_t trip = 0; trip < trips; ++trip) {
        const std::vector control{controlInput(node, body, 0, trip),
                                  controlInput(node, body, 1, 1)};
        const Round result = Recurrence(node, {body, control, {}, 1}).run(carried);
        if (result.failed)
            return std::nullopt;
        std::ranges::copy_n(result.outputs.begin(), std::ssize(carried), carried.begin());
    }
    return carried;
}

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

    // A round only runs while the condition holds.
    const GraphId body = bodyOf(node, "body", initial.size() + 2);
    const std::vector control{controlInput(node, body, 0, Dim::unknown()),
                              controlInput(node, body, 1, 1)};
    const Recurrence recurrence(
        node, {body, control, {}, 1, neverRuns ? Reach::Never : Reach::Repeatedly});
    std::vector<Type> carried = initial;
    const Round last = recurrence.converge(carried);

    const bool runsToLimit = starts == true && last.condition.contents == control[1].contents;
    Dim trips = neverRuns ? Dim(0) : runsToLimit ? limit : Dim::unknown();
    std::vector<Type> results = neverRuns ? initial : carried;
    if (starts == true && (!node.hasInput(0) || node.assume(atLeast(limit, 1))))
        std::ranges::copy_n(last.outputs.begin(), std::ssize(results), results.begin());
    if (trips.isKnown() && !neverRuns && !last.failed && !node.hasFailed() &&
        !std::ranges::all_of(results, isExact)) {
        addGrowth(node, recurrence, initial, carried, trips, results);
        if (trips.isNumber() && trips.number() <= maxUnrolled &&
            !std::ranges::all_of(results, isExact))
            results = unrolled(node, body, initial, *trips.number()).value_or(results);
        // The body keeps the types of its last run, and those must hold for every trip.
        recurrence.run(carried);
    }

    if (!trips.isKnown() && node.outputCount() > results.size())
        trips = node.dataDependent(results.size(), 0);
    for (std::size_t index = 0; index < node.outputCount(); ++index)
        node.setOutput(index, index < results.size() ? results[index]
                                                     : stacked(node, last.outputs[index], trips));
}

/// `type` without one axis, whose size is required to agree with `size`.
Type unstacked(RuleContext& node, const Type& type, std::int64_t axis, Dim& size,
               std::string_view what)
{
    if (!type.shape)
        return Type::tensor(type.dtype);
    Shape shape = *type.shape;
    const std::size_t position = node.axis(axis, shape.size(), "a scan input's axis");
    size = node.unify(shape[position], size, fmt::format("the {} of one input", what),
                      "that of the others");
    shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(position));
    return Type::tensor(type.dtype, std::move(shape));
}

std::vector<std::int64_t> scanAxes(RuleContext& node, std::string_view name, std::size_t count)
{
    auto axes = node.intsAttribute(name).value_or(std::vector<std::int64_t>(count));
    if (axes.size() != count)
        node.fail("{} has {} entries, but must have {}", name, axes.size(), count);
    return axes;
}

void scan(RuleContext& node)
{
    // In opset 8 the sequence lengths come first, and every value has a batch axis.
    const bool isBatched = node.opset() < 9;
    const std::size_t first = isBatched ? 1 : 0;
    const std::size_t count = node.inputCount() - first;
    const auto scanned = static_cast<std::size_t>(
        node.intAttribute("num_scan_inputs", {1, static_cast<std::int64_t>(count)}));
    const std::size_t states = count - scanned;
    const auto inputAxes = scanAxes(node, "scan_input_axes", scanned);

    Dim batch;
    Dim length;
    std::vector<Type> carried;
    std::vector<Type> slices;
    for (std::size_t index = 0; index < count; ++index) {
        Type type = node.input(first + index).withoutContents();
        if (isBatched)
            type = unstacked(node, type, 0, batch, "batch size");
        if (index < states)
            carried.push_back(std::move(type));
        else
            slices.push_back(unstacked(node, type, inputAxes[index - states], length, "length"));
    }
    const Round last =
        Recurrence(node, {.body = bodyOf(node, "body", count), .after = slices}).converge(carried);

    const auto outputAxes = scanAxes(node, "scan_output_axes", node.outputCount() - states);
    for (std::size_t index = 0; index < node.outputCount(); ++index) {
        const Type type =
            index < states ? carried[index]
                           : stacked(node, last.outputs[index], length, outputAxes[index - states]);
        node.setOutput(index, isBatched ? stacked(node, type, batch) : type);
    }
}

/// Runs the body of SequenceMap on the items at one position, or on what all have in common.
BodyTypes mapItem(RuleContext& node, std::optional<std::size_t> position)
{
    std::vector<Type> inputs;
    for (std::size_t index = 0; index < node.inputCount(); ++index) {
        const Type& type = node.input(index);
        if (type.category != Type::Category::Sequence)
            inputs.push_back(type);
        else if (position && *position < type.items.size())
            inputs.push_back(type.items[*position]);
        else
            inputs.push_back(type.heldType());
    }
    const Reach reach = node.input(0).length == 0 ? Reach::Never : Reach::Repeatedly;
    BodyTypes body = node.host().inferBody(bodyOf(node, "body", inputs.size()), inputs, reach);
    requireOutputCount(node, "body", body, node.outputCount());
    return body;
}

void sequenceMap(RuleContext& node)
{
    Dim length;
    for (std::size_t index = 0; index < node.inputCount(); ++index)
        length =
            node.unify(node.input(index).length, length, "the length of " + node.inputName(index),
                       "that of the other sequences");

    std::vector<std::vector<Type>> items(node.outputCount());
    const std::size_t tracked = node.input(0).items.size();
    for (std::size_t position = 0; position < tracked && tracked <= maxUnrolled; ++position) {
        const BodyTypes mapped = mapItem(node, position);
        for (std::size_t index = 0; index < items.size(); ++index)
            items[index].push_back(mapped.outputs[index]);
    }
    // This run comes last, since the body keeps its types.
    const BodyTypes common = mapItem(node, std::nullopt);
    for (std::size_t index = 0; index < items.size(); ++index)
        node.setOutput(index, items[index].empty() ? Type::sequence(common.outputs[index], length)
                                                   : Type::sequenceOf(std::move(items[index])));
}

} // namespace

Family controlFlowFamily()
{
    return {"Control flow",
            Purpose::Control,
            "",
            {
                {.name = "If",
                 .infer = branch,
                 .note = "Takes the live branch where the condition is known, and joins both "
                         "otherwise."},
                {.name = "Loop",
                 .infer = loop,
                 .note = "A carried size that grows by a fixed step gets a formula where the trip "
                         "count is known and the body cannot end the loop early. Up to 8 trips are "
                         "followed one by one."},
                {"Scan", scan},
                {"SequenceMap", sequenceMap},
            }};
}

} // namespace fixpoint
