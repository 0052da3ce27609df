#include "core/explain/steps.h"

#include "core/explain/labels.h"
#include "core/explain/why.h"
#include "core/infer/types/callee.h"
#include "core/infer/types/rerun.h"
#include "core/ir/attribute_text.h"
#include "core/ir/model_changes.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

bool teaches(const Analysis& analysis, const Event& event)
{
    const bool changesValue = event.what == Event::What::Typed || event.what == Event::What::Moved;
    return event.site && (!changesValue || !analysis.constantBehind(event.slot));
}

std::string ruleOf(const TypedGraph& types, SiteId site, const Type& output)
{
    const Operator* op = types.at(site).op;
    if (!types.scopesInside(site).empty())
        return "it gives what its body returns";
    if (!op || !op->processor)
        return "no rule is known, so the declared type is trusted";
    const Node& node = types.nodeAt(site);
    const std::vector<const Type*> inputs = inputTypesAt(types, site);
    const auto hasOutputsShape = [&](const Type* input) {
        return !input || input->shape == output.shape;
    };
    if (op->traits.data == DataRole::Unread)
        return "sizes are known without the data";
    if (output.contents)
        return "the inputs' elements are known, so its own are too";
    if (op->traits.reshapes)
        return "the elements stay, and are grouped anew";
    if (const Attribute* perm = node.attribute("perm"))
        return fmt::format("perm {} reorders the axes", shortValueText(*perm));
    if (op->traits.axis == AxisRole::Joined)
        return "the sizes along the joined axis add up";
    if (op->signature->attribute("strides"))
        return "each place of the window gives one element";
    if (op->signature->attribute("keepdims"))
        return "the reduced axes shrink to 1, or go";
    if (!op->traits.lookups.empty())
        return "the shape of the indices takes the place of the indexed axis";
    if (op->purpose == Purpose::Layer && inputs.size() >= 2 && node.input(1) &&
        inputs[1]->rank() >= 2)
        return "the shared axis is summed away";
    if (std::ranges::all_of(inputs, hasOutputsShape) ||
        (hasOutputsShape(inputs[0]) && op->purpose != Purpose::Math))
        return "the shape stays";
    if (op->purpose == Purpose::Math)
        return "the inputs are broadcast to one shape";
    const bool hasParameters = inputs.size() > 1 || !node.attributes.empty();
    return hasParameters ? "its parameters set the sizes" : "the operator itself sets the sizes";
}

std::string lessonOfType(const Analysis& analysis, const Event& event)
{
    constexpr std::size_t mostNamed = 3;
    constexpr std::size_t widestExplained = 64;
    const Labeller labeller(analysis);
    const Node& node = analysis.nodeAt(event.site);
    const std::string subject = describeNode(analysis.model(), analysis.nodeIdAt(event.site));
    const SiteTypes& found = analysis.at(event.site);
    if (found.health == Health::Failed && found.result && found.result->outcome.fault)
        return fmt::format("{} fails: {}", subject,
                           printable(found.result->outcome.fault->message));
    const SlotId slot = node.output(0) ? analysis.output(event.site, 0) : event.slot;
    const Type& output = analysis.type(slot);
    std::vector<std::string> inputs;
    for (const Type* input : inputTypesAt(analysis, event.site)) {
        if (input && inputs.size() < mostNamed)
            inputs.push_back(input->contents
                                 ? elided(labeller.withAliases(contentsText(*input)), 32)
                                 : labeller.labelOf(*input).text());
    }
    std::vector<std::string> reasons{found.health == Health::Silenced
                                         ? "it lies behind an error"
                                         : ruleOf(analysis, event.site, output)};
    for (std::size_t axis = 0; axis < output.rank() && reasons.size() < mostNamed &&
                               node.inputs.size() + node.outputs.size() <= widestExplained;
         ++axis) {
        if (std::string text = labeller.withAliases(derivationOf(analysis, slot, axis));
            !text.empty() && !std::ranges::contains(reasons, text))
            reasons.push_back(std::move(text));
    }
    return fmt::format("{} gives {}{}{}: {}", subject, labeller.labelOf(output).text(),
                       inputs.empty() ? "" : " from ", fmt::join(inputs, " and "),
                       fmt::join(reasons, "; "));
}

std::string lessonOfPreference(const Analysis& analysis, const Preference& preference)
{
    return fmt::format("{} would like '{}' {}. {}",
                       describeNode(analysis.model(), analysis.nodeIdAt(preference.site)),
                       nameAt(analysis, preference.slot), placeOf(preference.kind),
                       sentenceFor(preference.fate));
}

} // namespace

Step nextLesson(const Analysis& analysis, Step step, Direction direction)
{
    const Trace& trace = analysis.trace();
    do
        step = direction == Direction::Forwards ? trace.next(step, Stride::Node)
                                                : trace.previous(step, Stride::Node);
    while (step > 0 && step < trace.end() && !teaches(analysis, trace.events()[step - 1]));
    return step;
}

std::string lessonOf(const Analysis& analysis, const Event& event)
{
    if (event.what == Event::What::Asked)
        return lessonOfPreference(analysis, analysis.preferences()[event.detail]);
    if (!teaches(analysis, event))
        return event.slot
                   ? fmt::format("'{}' is {}", nameAt(analysis, event.slot), placeOf(event.after))
                   : changeText(analysis, event);
    const std::string subject = describeNode(analysis.model(), analysis.nodeIdAt(event.site));
    if (event.what == Event::What::LoopRound)
        return fmt::format("{} tries its body, until the types stay as they are: {}", subject,
                           changeText(analysis, event));
    if (event.what == Event::What::Moved)
        return fmt::format(
            "{} now finds its inputs on the CPU, so '{}' is computed there, at almost no cost",
            subject, nameAt(analysis, event.slot));
    return lessonOfType(analysis, event);
}

std::string lessonOf(const Analysis& analysis, std::span<const Event> events,
                     std::string_view place)
{
    const Event& last = events.back();
    const auto count =
        static_cast<std::size_t>(std::ranges::count_if(events, [&](const Event& event) {
            return event.what == last.what && teaches(analysis, event);
        }));
    if (last.what == Event::What::Asked)
        return fmt::format("In {}, nodes would like {} on the CPU", place, counted(count, "input"));
    if (last.what == Event::What::Moved)
        return fmt::format("In {}, the CPU takes over {}", place, counted(count, "value"));
    if (last.what != Event::What::Typed)
        return lessonOf(analysis, last);
    return fmt::format("{} gives {}, after {} inside. Step Into shows how", place,
                       Labeller(analysis).labelOf(analysis.type(last.slot)).text(),
                       counted(count, "value"));
}

std::string_view sentenceFor(Fate fate)
{
    static constexpr std::array sentences{
        "It is a constant, and is built into the node",
        "That is granted, so the GPU is not needed for it",
        "That is ignored: the caller passes it on the GPU",
        "That is ignored: the CPU holds only whole numbers in a list of known length",
        "That is ignored: the GPU computes it, and only constants can move"};
    return sentences.at(std::to_underlying(fate));
}

std::string_view placeOf(Kind kind)
{
    static constexpr std::array places{"in a container", "on the GPU", "on the GPU, as one number",
                                       "on the CPU, as a list of sizes",
                                       "on the CPU, as a plain number"};
    return places.at(std::to_underlying(kind));
}

std::string_view meaningOf(Kind kind)
{
    return isOnHost(kind) ? "The CPU, or host, computes with it almost for free, and can shape "
                            "tensors by it without waiting."
                          : "Each operation on it starts a kernel on the GPU, or device. If the "
                            "CPU needs it, all waits for the GPU to finish.";
}

std::vector<Rewrite> waveOf(const TypedGraph& before, const TypedGraph& after)
{
    const Model& model = after.model();
    const std::vector<NodeId> edited = editedNodes(before.model(), model);
    const auto hasChanged = [&](ValueId value) {
        return value &&
               (!before.index().contains(value) || before.type(value) != after.type(value));
    };
    const auto changeOf = [&](ValueId value) {
        const std::string name = inQuotes(model.values[value].name);
        return before.index().contains(value)
                   ? fmt::format("{} from {} to {}", name, label(before.type(value)),
                                 label(after.type(value)))
                   : fmt::format("{}, which is new, to {}", name, label(after.type(value)));
    };
    std::vector<Rewrite> wave;
    for (const NodeId id : after.index().graph(Model::mainGraph).order) {
        const SiteTypes& now = after.at(after.site(mainScope, id));
        const std::vector<ValueId> inputs = after.index().reads(id);
        const auto cause = std::ranges::find_if(inputs, hasChanged);
        const auto result = std::ranges::find_if(model.nodes[id].outputs, hasChanged);
        const bool isEdited = std::ranges::binary_search(edited, id);
        const bool passesOn = result != model.nodes[id].outputs.end();
        if (now.health == Health::Silenced || after.index().ports().traits(id).isConstant ||
            (!isEdited && cause == inputs.end() && !passesOn))
            continue;
        const std::string subject = describeNode(model, id);
        const std::string reason = isEdited || cause == inputs.end()
                                       ? "The edit"
                                       : "The change of " + inQuotes(model.values[*cause].name);
        if (now.health == Health::Failed)
            wave.push_back({"breaks", id,
                            fmt::format("{} breaks {}{}", reason, subject,
                                        now.result && now.result->outcome.fault
                                            ? ": " + printable(now.result->outcome.fault->message)
                                            : "")});
        else if (passesOn)
            wave.push_back({"passes it on", id,
                            fmt::format("{} reaches {}, which changes {}", reason, subject,
                                        changeOf(*result))});
        else
            wave.push_back(
                {"stops it", id,
                 fmt::format("{} stops at {}, whose types stay as they were", reason, subject)});
    }
    return wave;
}

} // namespace fixpoint
