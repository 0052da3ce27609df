#include "core/ops/families/families.h"
#include "core/ops/rule_context.h"
#include "core/support/text.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// Each round makes something unknown, so only sequences of many items could need more.
constexpr int maxRounds = 16;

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

    BodyTypes run(const std::vector<Type>& carried) const
    {
        std::vector<Type> inputs = layout_.before;
        inputs.append_range(carried);
        inputs.append_range(layout_.after);
        BodyTypes result = node_.host().inferBody(layout_.body, inputs, layout_.reach);
        requireOutputCount(node_, "body", result, layout_.firstOutput + node_.outputCount());
        result.outputs.erase(result.outputs.begin(),
                             result.outputs.begin() + std::ptrdiff_t(layout_.firstOutput));
        return result;
    }

    /// Widens `carried` until a round changes nothing, and gives that round's outputs.
    BodyTypes converge(std::vector<Type>& carried) const
    {
        if (node_.outputCount() < carried.size())
            node_.stop({Fault::Subject::Signature,
                        fmt::format("it carries {}, but has {}", counted(carried.size(), "value"),
                                    counted(node_.outputCount(), "output"))});
        for (int round = 1;; ++round) {
            node_.recordRound(carried);
            BodyTypes result = run(carried);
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

/// Fills in each widened size that every round changes by the same step.
void addGrowth(const Recurrence& loop, std::vector<Type> initial, std::vector<Type> widened,
               Dim trips, std::vector<Type>& results)
{
    constexpr std::string_view probePrefix = "carried size ";
    std::size_t probes = 0;
    for (Type& type : widened) {
        for (Dim* size : sizesOf(type)) {
            if (!size->isKnown())
                *size = Dim(
                    Symbol{.name = fmt::format("{}{}", probePrefix, probes++), .mayBeEmpty = true});
        }
    }
    if (probes == 0)
        return;
    BodyTypes probed = loop.run(widened);
    for (std::size_t index = 0; index < widened.size(); ++index) {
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
                return symbol->name.starts_with(probePrefix);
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

void loop(RuleContext& node)
{
    const Dim limit = node.hasInput(0) ? max(node.single(0).value, 0) : Dim::unknown();
    const std::optional<bool> starts =
        node.hasInput(1) ? truthOf(node, node.single(1).value) : true;
    const bool neverRuns = starts == false || limit == 0;
    std::vector<Type> initial;
    for (std::size_t index = 2; index < node.inputCount(); ++index)
        initial.push_back(node.input(index));

    // A round only runs while the condition holds.
    const Type counter = Type::tensor(DType::Int64, Shape{});
    const Type holds = Type::scalar(DType::Bool, Element::ofInteger(1));
    const GraphId body = bodyOf(node, "body", initial.size() + 2);
    const Reach reach = neverRuns ? Reach::Never : Reach::Repeatedly;
    const Recurrence recurrence(node, {body, {counter, holds}, {}, 1, reach});
    std::vector<Type> carried = initial;
    const BodyTypes last = recurrence.converge(carried);

    std::vector<Type> inputs{counter, holds};
    inputs.append_range(carried);
    const auto runOnWidened = [&] { return node.host().inferBody(body, inputs, reach).outputs[0]; };
    const bool continues = runOnWidened().contents == holds.contents;
    const Dim trips = neverRuns ? Dim(0) : starts == true && continues ? limit : Dim::unknown();
    const bool runs = starts == true && (!node.hasInput(0) || node.assume(atLeast(limit, 1)));

    std::vector<Type> results = neverRuns ? initial : carried;
    if (runs)
        std::ranges::copy_n(last.outputs.begin(), std::ssize(results), results.begin());
    if (trips.isKnown() && !neverRuns && !last.failed) {
        addGrowth(recurrence, initial, carried, trips, results);
        runOnWidened();
    }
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
    const BodyTypes last =
        Recurrence(node, {.body = bodyOf(node, "body", count), .after = slices}).converge(carried);

    const auto outputAxes = scanAxes(node, "scan_output_axes", node.outputCount() - states);
    for (std::size_t index = 0; index < node.outputCount(); ++index) {
        const Type type =
            index < states ? carried[index]
                           : stacked(node, last.outputs[index], length, outputAxes[index - states]);
        node.setOutput(index, isBatched ? stacked(node, type, batch) : type);
    }
}

void sequenceMap(RuleContext& node)
{
    Dim length;
    std::vector<Type> inputs;
    for (std::size_t index = 0; index < node.inputCount(); ++index) {
        const Type& type = node.input(index);
        const bool isSequence = type.category == Type::Category::Sequence;
        if (isSequence)
            length = node.unify(type.length, length, "the length of " + node.inputName(index),
                                "that of the other sequences");
        inputs.push_back(isSequence ? type.heldType() : type);
    }
    const BodyTypes body =
        node.host().inferBody(bodyOf(node, "body", inputs.size()), inputs, Reach::Repeatedly);
    requireOutputCount(node, "body", body, node.outputCount());
    for (std::size_t index = 0; index < node.outputCount(); ++index)
        node.setOutput(index, Type::sequence(body.outputs[index], length));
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
                         "count is known and the body cannot end the loop early."},
                {"Scan", scan},
                {"SequenceMap", sequenceMap},
            }};
}

} // namespace fixpoint
