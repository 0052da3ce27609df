#include "core/transform/sizes/make_dynamic.h"

#include "core/edit/changes.h"
#include "core/edit/declare.h"
#include "core/infer/types/callee.h"
#include "core/infer/types/rerun.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/inline_functions.h"
#include "core/transform/sizes/axis_tracing.h"

#include <algorithm>

namespace fixpoint {

namespace {

/// The axis that becomes dynamic.
struct DynamicAxis {
    Symbol size;
    /// The number that it was.
    std::int64_t fixed = 1;
    ValueId input;
    std::int64_t axis = 0;
    /// The scalar count of slices, as a vector of one, once some node needs it.
    ValueId atRunTime;

    /// Whether a node fails, or would at the next larger size.
    bool isRestrictedBy(const Outcome& outcome) const
    {
        const auto larger = [&](const Symbol& symbol) {
            return symbol.name == size.name ? std::optional(Dim(fixed + 1)) : std::nullopt;
        };
        return outcome.fault ||
               std::ranges::any_of(outcome.requirements, [&](const OpenCondition& open) {
                   return refutes(substitute(open.condition, larger), Sizes::NonEmpty);
               });
    }
};

/// One sweep over the graph. It mends the first nodes that have the number baked in; those after
/// them wait for the next sweep, which knows their new input types.
class Sweep {
public:
    Sweep(Draft& draft, const TypedGraph& original, DynamicAxis& dynamic, std::set<NodeId>& mended)
        : draft_(draft),
          original_(original),
          types_(draft.types()),
          dynamic_(dynamic),
          name_(dynamic.size.name),
          mended_(mended)
    {
    }

    bool run()
    {
        bool changed = false;
        std::unordered_set<ValueId> outdated;
        for (const SiteId site : types_.order()) {
            const NodeId id = types_.nodeIdAt(site);
            const bool waits = std::ranges::any_of(
                types_.index().reads(id), [&](ValueId read) { return outdated.contains(read); });
            const bool isMended = !waits && original_.index().contains(id) &&
                                  !mended_.contains(id) && canRerun(types_, site) && mend(site);
            if (isMended)
                mended_.insert(id);
            if (waits || isMended) {
                outdated.insert_range(types_.nodeAt(site).outputs);
                for (NodeId owner = id; (owner = ownerOf(owner));)
                    outdated.insert_range(types_.model().nodes[owner].outputs);
            }
            changed = changed || isMended;
        }
        return changed;
    }

private:
    NodeId ownerOf(NodeId node) const
    {
        return types_.index().graph(types_.model().nodes[node].graph).owner;
    }

    bool mend(SiteId site)
    {
        const Node& node = types_.nodeAt(site);
        const auto axis =
            node.input(0) ? axisWith(types_.type(types_.input(site, 0)), name_) : std::nullopt;
        if (axis && node.is("Reshape") && node.input(1))
            return mendReshape(site);
        const bool losesSize =
            axis && node.output(0) && !axisWith(types_.type(types_.output(site, 0)), name_);
        if (losesSize && node.is("Resize") && node.input(3) && !node.attribute("axes"))
            return scaleEntry(site, 3, *axis);
        if (!dynamic_.isRestrictedBy(types_.at(site).result->outcome))
            return false;
        if (axis && node.is("Expand")) {
            const auto length = types_.type(types_.input(site, 1)).elementCount().number();
            const std::int64_t entry = length.value_or(0) + static_cast<std::int64_t>(*axis) -
                                       std::ssize(*types_.type(types_.input(site, 0)).shape);
            return entry >= 0 && scaleEntry(site, 1, static_cast<std::size_t>(entry));
        }
        return repeatInputs(site);
    }

    bool mendReshape(SiteId site)
    {
        const NodeId id = types_.nodeIdAt(site);
        const Node& node = types_.nodeAt(site);
        const std::optional<Shape> fixed = commonType(original_, node.output(0)).shape;
        const std::optional<Contents>& entries = types_.type(types_.input(site, 1)).contents;
        if (!fixed || !entries || std::ranges::any_of(*entries, [&](const Element& entry) {
                return mentions(entry.value, name_);
            }))
            return false;
        const auto guess = axisAfterReshape(types_, site, *fixed, dynamic_.size, dynamic_.fixed);
        if (!guess) {
            draft_.note(fmt::format("Check {}: its output has no axis that {} fits into",
                                    describeNode(types_.model(), id), inQuotes(name_)));
            return false;
        }
        if (!guess->isSure)
            draft_.note(fmt::format("Check {}: {} was put into axis {}, but a neighbour fits too",
                                    describeNode(types_.model(), id), inQuotes(name_),
                                    guess->axis));
        if (axisWith(types_.type(types_.output(site, 0)), name_) == guess->axis &&
            !dynamic_.isRestrictedBy(types_.at(site).result->outcome))
            return false;
        auto target = numbersOf(*fixed);
        if (!target || std::ranges::contains(*target, 0))
            return scaleEntry(site, 1, guess->axis);
        (*target)[guess->axis] = -1;
        const bool isOwn = types_.index().isStoredConstant(node.input(1)) &&
                           types_.index().uses(node.input(1)).size() == 1;
        if (isOwn)
            change(draft_, SetConstant{node.input(1), integerVector(*target)});
        else
            change(draft_, ConnectConstant{id, 1, integerVector(*target)});
        return true;
    }

    ValueId constant(GraphId graph, std::span<const std::int64_t> integers)
    {
        return draft_.addConstant(graph, name_ + "_constant", integerVector(integers));
    }

    /// A vector of ones, with the dynamic size at one place.
    ValueId onesWithSize(GraphId graph, std::size_t length, std::size_t place)
    {
        if (!dynamic_.atRunTime) {
            const ValueId shape = draft_.addOperation(Model::mainGraph, "Shape", {dynamic_.input});
            dynamic_.atRunTime =
                draft_.addOperation(Model::mainGraph, "Gather",
                                    {shape, constant(Model::mainGraph, std::array{dynamic_.axis})},
                                    {}, draft_.addValue(Model::mainGraph, name_ + "_size"));
        }
        std::vector<ValueId> parts{dynamic_.atRunTime};
        if (place > 0)
            parts.insert(parts.begin(), constant(graph, std::vector<std::int64_t>(place, 1)));
        if (place + 1 < length)
            parts.push_back(constant(graph, std::vector<std::int64_t>(length - place - 1, 1)));
        return parts.size() == 1 ? parts[0]
                                 : draft_.addOperation(graph, "Concat", parts,
                                                       {Attribute::of("axis", std::int64_t{0})});
    }

    /// Makes one entry of a shape input grow with the size.
    bool scaleEntry(SiteId site, std::size_t input, std::size_t entry)
    {
        const Node& node = types_.nodeAt(site);
        const std::optional<Contents>& entries = types_.type(types_.input(site, input)).contents;
        if (!entries || entry >= entries->size() || (*entries)[entry].value.range().low < 0)
            return false;
        ValueId scaled = draft_.addOperation(
            node.graph, "Mul",
            {node.input(input), onesWithSize(node.graph, entries->size(), entry)});
        if (dynamic_.fixed != 1) {
            std::vector<std::int64_t> divisors(entries->size(), 1);
            divisors[entry] = dynamic_.fixed;
            scaled =
                draft_.addOperation(node.graph, "Div", {scaled, constant(node.graph, divisors)});
        }
        change(draft_, Connect{types_.nodeIdAt(site), input, scaled});
        return true;
    }

    /// Whether all slices of a value along an axis are known to be the same.
    bool isUniform(SlotId slot, std::size_t axis) const
    {
        const SiteId source = types_.producer(slot);
        if (dynamic_.fixed == 1 || !source)
            return dynamic_.fixed == 1;
        if (types_.nodeAt(source).is("ConstantOfShape"))
            return true;
        if (!types_.nodeAt(source).is("Expand"))
            return false;
        const Shape& wide = *types_.type(slot).shape;
        const std::optional<Shape>& narrow = types_.type(types_.input(source, 0)).shape;
        return narrow && (wide.size() - axis > narrow->size() ||
                          (*narrow)[narrow->size() - (wide.size() - axis)] == 1);
    }

    /// Repeats, along one axis, the inputs that do not grow with the size yet, such as a class
    /// token or an initial state. It tries each axis, and the rule says which one is right.
    bool repeatInputs(SiteId site)
    {
        const Node& node = types_.nodeAt(site);
        const std::vector<const Type*> inputs = inputTypesAt(types_, site);
        for (std::size_t axis = 0; axis < 4; ++axis) {
            std::map<std::size_t, Type> repeated;
            for (std::size_t input = 0; input < inputs.size(); ++input) {
                if (inputs[input] && inputs[input]->rank() > axis &&
                    !axisWith(*inputs[input], name_) &&
                    (*inputs[input]->shape)[axis] == dynamic_.fixed &&
                    isUniform(types_.input(site, input), axis)) {
                    repeated[input] = inputs[input]->withoutContents();
                    (*repeated[input].shape)[axis] = Dim(dynamic_.size);
                }
            }
            std::vector<const Type*> tried = inputs;
            for (const auto& [input, type] : repeated)
                tried[input] = &type;
            if (repeated.empty() ||
                dynamic_.isRestrictedBy(rerun(*types_.at(site).op, node, tried)))
                continue;
            for (const auto& [input, type] : repeated)
                change(draft_, Connect{types_.nodeIdAt(site), input,
                                       repeat(node.graph, node.inputs[input], *type.rank(), axis)});
            return true;
        }
        return false;
    }

    ValueId repeat(GraphId graph, ValueId value, std::size_t rank, std::size_t axis)
    {
        if (dynamic_.fixed != 1)
            value = draft_.addOperation(graph, "Gather",
                                        {value, constant(graph, std::array{std::int64_t{0}})},
                                        {Attribute::of("axis", static_cast<std::int64_t>(axis))});
        return draft_.addOperation(graph, "Expand", {value, onesWithSize(graph, rank, axis)});
    }

    Draft& draft_;
    const TypedGraph& original_;
    const TypedGraph& types_;
    DynamicAxis& dynamic_;
    const std::string& name_;
    std::set<NodeId>& mended_;
};

DynamicAxis nameTheAxis(Draft& draft, const MakeDynamic& edit)
{
    if (edit.inputs.empty() || trimmed(edit.name).empty())
        refuse("At least one input, and a name for the size, are needed");
    DynamicAxis dynamic{.size = {.name = edit.name}};
    for (const ValueId input : edit.inputs) {
        const Definition& definition = draft.before().definition(input);
        if (!definition.isInput() || draft.model().values[input].graph != Model::mainGraph)
            refuse("{} is not an input of the model", inQuotes(draft.nameOf(input)));
        Type type = (*draft.model().main().inputs)[definition.input].type;
        const auto rank = static_cast<std::int64_t>(type.rank().value_or(0));
        if (edit.axis < -rank || edit.axis >= rank)
            refuse("{} has no axis {}", inQuotes(draft.nameOf(input)), edit.axis);
        const std::int64_t axis = (edit.axis + rank) % rank;
        Dim& dim = (*type.shape)[static_cast<std::size_t>(axis)];
        if (dim.isNumber() && dynamic.input && dim != dynamic.fixed)
            refuse("Axis {} is {} in one input and {} in another, so it is not one size", edit.axis,
                   dynamic.fixed, dim);
        if (dim.number() > 0)
            dynamic = {dynamic.size, *dim.number(), input, axis};
        dim = Dim::named(edit.name);
        change(draft, SetType{input, type});
    }
    return dynamic;
}

void noteDoubts(Draft& draft, const MakeDynamic& edit, const DynamicAxis& dynamic)
{
    const TypedGraph& types = draft.types();
    for (const SiteId site : dynamic.input ? types.order() : std::span<const SiteId>()) {
        const NodeResult* result = types.at(site).result;
        if (!result || types.at(site).health == Health::Silenced ||
            !dynamic.isRestrictedBy(result->outcome))
            continue;
        const Outcome& outcome = result->outcome;
        draft.note(fmt::format("Check {}: it does not work for every {}: {}",
                               describeNode(types.model(), types.nodeIdAt(site)),
                               inQuotes(edit.name),
                               printable(outcome.fault ? outcome.fault->message
                                                       : outcome.requirements.front().reason)));
    }
    // Along other axes, such as a sequence, mixing is what a model is for.
    const bool holdsSamples = edit.axis == 0 || lowerCase(edit.name).contains("batch");
    for (const SiteId site : holdsSamples ? types.order() : std::span<const SiteId>()) {
        if (mixesSlices(types, site, edit.name))
            draft.note(fmt::format("Check {}: it mixes or drops samples along {}",
                                   describeNode(types.model(), types.nodeIdAt(site)),
                                   inQuotes(edit.name)));
    }
}

} // namespace

FIXPOINT_TRANSFORM(MakeDynamic)

std::string MakeDynamic::suggest(const Situation& now)
{
    name = "batch";
    for (const Declaration& input : *now.types.model().main().inputs) {
        if (!now.types.index().initializerOf(input.value) && input.type.rank() != 0)
            inputs.push_back(input.value);
    }
    return {};
}

std::string MakeDynamic::describe(const Model& /*before*/) const
{
    return fmt::format("Make axis {} dynamic as {}", axis, inQuotes(name));
}

void MakeDynamic::apply(Draft& draft) const
{
    if (!draft.model().functions->empty()) {
        InlineFunctions::apply(draft);
        draft.note("The functions were inlined, as each call may need its own change");
    }
    const TypedGraph original = draft.types();
    DynamicAxis dynamic = nameTheAxis(draft, *this);
    draft.settle();
    std::set<NodeId> mended;
    for (bool changed = static_cast<bool>(dynamic.input); changed; draft.settle()) {
        dynamic.size = *draft.types().sizes().find(name)->dim.symbol();
        changed = Sweep(draft, original, dynamic, mended).run();
    }
    noteDoubts(draft, *this, dynamic);
    draft.model() = withCurrentDeclarations(draft.types());
}

} // namespace fixpoint
