#include "core/analysis/numbers/origin.h"

#include "core/edit/fragment.h"
#include "core/infer/types/callee.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"

#include <ranges>

namespace fixpoint {
namespace {

/// The greatest error of an output that has a partner.
double errorAtOutputs(const KeptRun& run, const NamedTensors& outputs, const Drift& drift)
{
    double worst = 0;
    for (const Declaration& output : *run.types.model().main().outputs) {
        const ValueDrift* partner = drift.find(output.value);
        const auto actual = outputs.find(run.types.model().values[output.value].name);
        if (!partner || actual == outputs.end())
            continue;
        if (elementCount(actual->second) != elementCount(partner->expected))
            return HUGE_VAL;
        worst =
            std::max(worst, overallError(actual->second, expectedFor(*partner, actual->second)));
    }
    return worst;
}

NamedTensors outputsWithRightNumbers(const KeptRun& run, const ValueDrift& witness,
                                     const RunSettings& settings, const Context& context)
{
    Draft draft(run.types.index());
    const Definition& source = run.types.index().definition(witness.value);
    const ValueId unused = draft.addValue(Model::mainGraph, "replaced");
    draft.rewire(source.producer).outputs[source.output] = unused;
    const ValueId right = draft.addConstant(
        Model::mainGraph, "expected", expectedFor(witness, run.tensorOf(witness.value).value()));
    draft.addOperation(Model::mainGraph, "Identity", {right}, {}, witness.value);
    const TypedGraph types =
        Inferencer().types(std::move(draft).finish().model, run.types.options());
    return orRefuse(runForReal(types, {{run.inputs}, {}, settings}, context).front()).outputs;
}

std::vector<GraphId> graphsInside(const Model& model, NodeId id)
{
    if (const Function* function = functionOf(model, model.nodes[id]))
        return {function->body};
    std::vector<Attribute> attributes = model.nodes[id].attributes;
    std::ranges::sort(attributes, {}, &Attribute::name);
    std::vector<GraphId> graphs;
    for (const Attribute& attribute : attributes)
        graphs.append_range(attribute.graphs());
    return graphs;
}

/// One graph inside a run.
struct Inside {
    const KeptRun& run;
    GraphId graph;

    const Model& model() const { return run.types.model(); }

    ValueId valueNamed(std::string_view name) const
    {
        for (const ValueId value : run.types.index().valuesNamed(name)) {
            if (isVisible(model(), value, graph))
                return value;
        }
        return {};
    }

    /// One trip as a run of a model of its own.
    KeptRun trip(std::size_t number) const
    {
        const Model part = fragmentOf(run.types, run.types.index().graph(graph).order);
        KeptRun kept{Inferencer().types(part)};
        for (const ValueId value : kept.types.index().graph(Model::mainGraph).values) {
            const ValueId original = valueNamed(part.values[value].name);
            const std::vector<Tensor> trips =
                original ? run.tripsOf(original) : std::vector<Tensor>{};
            if (!trips.empty())
                kept.result.observed[value] = {trips[std::min(number, trips.size() - 1)]};
        }
        return kept;
    }
};

std::optional<std::size_t> firstDifferingTrip(const Inside& own, const Inside& other,
                                              double tolerance)
{
    std::optional<std::size_t> first;
    for (const auto [ownOutput, otherOutput] : std::views::zip(
             *own.model().graphs[own.graph].outputs, *other.model().graphs[other.graph].outputs)) {
        const std::vector<Tensor> actual = own.run.tripsOf(ownOutput.value);
        const std::vector<Tensor> expected = other.run.tripsOf(otherOutput.value);
        const std::size_t trips =
            std::min({actual.size(), expected.size(), first.value_or(SIZE_MAX)});
        for (std::size_t trip = 0; trip < trips; ++trip) {
            const bool areComparable = isComparable(actual[trip]) && isComparable(expected[trip]);
            if (actual[trip].dims != expected[trip].dims ||
                (areComparable && overallError(actual[trip], expected[trip]) > tolerance)) {
                first = trip;
                break;
            }
        }
    }
    return first;
}

NodeId originBetween(const KeptRun& run, NodeId node, const KeptRun& other, NodeId otherNode,
                     double tolerance, const Context& context)
{
    for (const auto [graph, otherGraph] : std::views::zip(
             graphsInside(run.types.model(), node), graphsInside(other.types.model(), otherNode))) {
        const Inside own{run, graph};
        const Inside opposite{other, otherGraph};
        const std::optional<std::size_t> trip = firstDifferingTrip(own, opposite, tolerance);
        if (!trip)
            continue;
        const KeptRun ownTrip = own.trip(*trip);
        const KeptRun otherTrip = opposite.trip(*trip);
        const Drift drift = driftBetween(ownTrip, Counterparts(otherTrip), tolerance, context);
        if (drift.origins.empty())
            continue;
        const Model& part = ownTrip.types.model();
        const auto& [found, witness] = drift.origins.front();
        const ValueId result = part.nodes[found].output(0);
        const ValueId original = result ? own.valueNamed(part.values[result].name) : ValueId{};
        if (!original)
            continue;
        const NodeId inner = run.types.index().definition(original).producer;
        const ValueDrift* partner = drift.find(witness);
        const ValueId twin = partner ? opposite.valueNamed(partner->partner) : ValueId{};
        const NodeId otherInner = twin ? other.types.index().definition(twin).producer : NodeId{};
        return otherInner ? originBetween(run, inner, other, otherInner, tolerance, context)
                          : inner;
    }
    return node;
}

} // namespace

std::optional<TestedOrigin> testOrigins(const KeptRun& run, const Drift& drift, double tolerance,
                                        const RunSettings& settings, const Context& context)
{
    // What is left once the cause is gone, and how little a value that is not the cause changes.
    constexpr double gone = 0.05;
    constexpr double unmoved = 0.9;
    if (drift.origins.empty())
        return std::nullopt;
    const double before = errorAtOutputs(run, run.result.outputs, drift);
    const auto errorWithout = [&](const Origin& origin) {
        const ValueDrift* witness = drift.find(origin.witness);
        if (!witness || before == 0)
            return HUGE_VAL;
        return attempt([&] {
                   return errorAtOutputs(
                       run, outputsWithRightNumbers(run, *witness, settings, context), drift);
               })
            .value_or(HUGE_VAL);
    };
    const auto isGone = [&](double after) {
        return after < before &&
               after <= std::max(std::min(tolerance, before / 2), gone * std::min(before, 1.0));
    };
    for (const Origin& suspect : drift.earlierSuspects) {
        if (isGone(errorWithout(suspect)))
            return TestedOrigin{suspect, true};
    }
    for (const Origin& origin : drift.origins) {
        const double after = errorWithout(origin);
        // A later witness may only be the first that stands for all of a fused group.
        const NodeId node =
            std::ranges::max({origin.node, drift.origins.front().node}, {},
                             [&](NodeId id) { return run.types.index().position(id); });
        if (isGone(after))
            return TestedOrigin{{node, origin.witness}, true};
        if (after < unmoved * before)
            break;
    }
    return TestedOrigin{drift.origins.front()};
}

NodeId originInside(const KeptRun& run, NodeId node, const KeptRun& other, std::string_view partner,
                    double tolerance, const Context& context)
{
    const ValueId value = other.types.index().findValue(partner);
    const NodeId otherNode = value ? other.types.index().definition(value).producer : NodeId{};
    return otherNode ? originBetween(run, node, other, otherNode, tolerance, context) : node;
}

} // namespace fixpoint
