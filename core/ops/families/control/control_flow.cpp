#include "core/ops/families/control/body.h"
#include "core/ops/families/control/loop.h"
#include "core/ops/families/families.h"
#include "core/ops/steps/steps.h"

#include <algorithm>

namespace fixpoint {
namespace {

using namespace control;

/// Names the sizes in which two branches differ. Outputs that choose between the same two sizes,
/// as the keys and values of a cache do, are equally long and so share a name.
class SizeChoices {
public:
    explicit SizeChoices(RuleContext& node) : node_(node) {}

    Type either(std::size_t output, const Type& a, const Type& b)
    {
        Type type = join(a, b);
        for (std::size_t axis = 0; type.shape && a.shape && b.shape && axis < a.rank(); ++axis) {
            const std::pair options((*a.shape)[axis], (*b.shape)[axis]);
            if ((*type.shape)[axis].isKnown() || !options.first.isKnown() ||
                !options.second.isKnown() || !node_.hasOutput(output))
                continue;
            auto known = std::ranges::find(names_, options, &Named::options);
            if (known == names_.end())
                known = names_.insert(known, {options, node_.dataDependent(output, axis)});
            (*type.shape)[axis] = known->name;
        }
        return type;
    }

private:
    struct Named {
        std::pair<Dim, Dim> options;
        Dim name;
    };

    RuleContext& node_;
    std::vector<Named> names_;
};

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

    SizeChoices choices(node);
    for (std::size_t index = 0; index < node.outputCount(); ++index) {
        const Type& a = ifTrue.outputs[index];
        const Type& b = ifFalse.outputs[index];
        if (!ifTrue.failed && !ifFalse.failed)
            requireSameType(node, a, b, fmt::format("the two branches' outputs {}", index));
        node.setOutput(index, condition ? (*condition ? a : b) : choices.either(index, a, b));
    }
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

void checkDirections(RuleContext& node, std::string_view name, std::size_t count)
{
    const auto directions = node.intsAttribute(name, {0, 1});
    if (directions && directions->size() != count)
        node.stop({Fault::Subject::Signature, fmt::format("{} has {} entries, but must have {}",
                                                          name, directions->size(), count)});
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
    checkDirections(node, isBatched ? "directions" : "scan_input_directions", scanned);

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
    const Recurrence step(node, {.body = bodyOf(node, "body", count), .after = slices});
    // Every step must give the shapes of the first, which are known best.
    Round firstStep = step.run(carried);
    std::vector<Type> results = std::move(firstStep.outputs);
    for (std::size_t index = 0; index < states && !firstStep.failed; ++index)
        requireSameShape(node, carried[index], results[index], fmt::format("state {}", index));
    if (length == 0)
        std::ranges::copy(carried, results.begin());
    step.converge(carried);

    const auto outputAxes = scanAxes(node, "scan_output_axes", node.outputCount() - states);
    checkDirections(node, "scan_output_directions", outputAxes.size());
    for (std::size_t index = 0; index < node.outputCount(); ++index) {
        const Type type = index < states
                              ? results[index].withoutContents()
                              : stacked(node, results[index], length, outputAxes[index - states]);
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
                 .traits = {.kinds = KindRules{.asking = Asking::NativeCondition,
                                               .placement = Placement::BothBranches},
                            .steps = steps::branch},
                 .note = "Takes the live branch where the condition is known, and joins both "
                         "otherwise. A size in which they differ gets a name."},
                {.name = "Loop",
                 .infer = loop,
                 .traits = {.kinds = KindRules{.asking = Asking::NativeLoopControl},
                            .hasLoopControl = true},
                 .note = "A carried size that grows by a fixed step gets a formula where the trip "
                         "count is known and the body cannot end the loop early. Up to 8 trips are "
                         "followed one by one, and the first 2 of a longer loop are checked."},
                {.name = "Scan",
                 .infer = scan,
                 .traits = {.steps = steps::scan},
                 .note = "The outputs have the shapes of the first step, which the specification "
                         "demands of all."},
                {"SequenceMap", sequenceMap},
            }};
}

} // namespace fixpoint
