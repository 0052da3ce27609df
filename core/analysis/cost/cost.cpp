#include "core/analysis/cost/cost.h"

#include "core/infer/types/rerun.h"
#include "core/ir/port_roles.h"
#include "core/layout/node_roles.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>
#include <ranges>

namespace fixpoint {
namespace {

Count sizeInBytes(const Type& type)
{
    const int bits = type.isTensor() ? bitWidth(type.dtype) : 0;
    if (bits == 0)
        return Count::unknown();
    Count size = elementsOf(type);
    size.scale(bits, 8);
    return size;
}

/// For an operator without a rule of its own.
Work workByPurpose(const Operator& op, const NodeView& node, const Type& output)
{
    constexpr int stepsOfNormalization = 5;
    if (op.traits.data != DataRole::Computed || node.inputs.empty())
        return {};
    switch (op.purpose) {
    case Purpose::Layer:
        return {Count::unknown(), Count::unknown()};
    case Purpose::Normalization:
        return {{}, elementsOf(output) * Count(stepsOfNormalization)};
    case Purpose::Shape:
    case Purpose::Data:
    case Purpose::Control:
        return {};
    default: {
        // A reduction reads more than it gives. A lifted input, such as its axes, is no operand.
        const bool hasOneOperand = node.inputs.size() == 1 || op.kinds.lifting.covers(1);
        const bool mayReduce = hasOneOperand || output.rank() < node.input(0).rank() ||
                               op.traits.floats == FloatRole::Accumulates;
        return {{}, elementsOf(mayReduce ? node.input(0) : output)};
    }
    }
}

class CostCounter {
public:
    explicit CostCounter(const TypedGraph& types)
        : types_(types), index_(types.index()), isCounted_(types.model().values.size())
    {
    }

    const std::vector<BranchCost>& branches() const { return branches_; }

    Figures at(SiteId site)
    {
        const Node& node = types_.nodeAt(site);
        const Operator* op = types_.at(site).op;
        Figures figures;
        for (const ValueId input : node.inputs) {
            if (input && !isCounted_[input.index] &&
                (index_.isStoredConstant(input) || index_.initializerOf(input))) {
                isCounted_[input.index] = true;
                figures[Measure::Parameters] +=
                    Count(static_cast<std::int64_t>(parametersOf(index_, input)));
                figures[Measure::WeightBytes] +=
                    sizeInBytes(types_.type(types_.slot(types_.scopeOf(site), input)));
            }
        }
        if (!op || hasBodies(node.attributes))
            return withBodies(site, std::move(figures));
        if (index_.ports().traits(types_.nodeIdAt(site)).isConstant || !node.output(0))
            return figures;
        const std::vector<const Type*> inputs = inputTypesAt(types_, site);
        const NodeView view{op->opset, node.attributes, inputs, node.outputs};
        const Type& output = types_.type(types_.output(site, 0));
        Work work =
            op->traits.work ? op->traits.work(view, output) : workByPurpose(*op, view, output);
        figures[Measure::Macs] = std::move(work.macs);
        figures[Measure::Operations] = std::move(work.operations);
        for (std::size_t place = 0; place < node.outputs.size(); ++place) {
            if (const SlotId slot = types_.output(site, place))
                figures[Measure::BytesWritten] += sizeInBytes(types_.type(slot));
        }
        for (std::size_t place = 0; place < inputs.size() && op->traits.data != DataRole::Unread;
             ++place) {
            // Of a table, only the rows that are picked.
            const bool isTable = std::ranges::contains(op->traits.lookups, place, &Lookup::table);
            if (inputs[place])
                figures[Measure::BytesRead] += sizeInBytes(isTable ? output : *inputs[place]);
        }
        return figures;
    }

private:
    static bool isStored(Measure measure)
    {
        return measure == Measure::Parameters || measure == Measure::WeightBytes;
    }

    static void moveCount(Measure measure, Figures& from, Figures& to)
    {
        const auto place = static_cast<std::size_t>(measure);
        to[measure] = std::exchange(from[measure], {});
        to.lacksPart[place] = from.lacksPart[place];
        from.lacksPart.reset(place);
    }

    Count tripsOf(SiteId site, ScopeId body) const
    {
        const Scope& scope = types_.scope(body);
        const Operator* op = types_.at(site).op;
        if (scope.isCall || types_.scopesInside(site).size() > 1)
            return Count(scope.reach == Reach::Never ? 0 : 1);
        const std::vector<const Type*> inputs = inputTypesAt(types_, site);
        if (!op->traits.hasLoopControl)
            return inputs.empty() || !inputs.back() ||
                           types_.nodeAt(site).attribute("scan_input_axes")
                       ? Count::unknown()
                       : lengthOf(*inputs.back(), 0);
        const auto& results = *types_.model().graphs[scope.graph].outputs;
        const bool neverBreaks =
            inputs.size() < 2 || !inputs[1] ||
            (allElementsAre(*inputs[1], 1) && !results.empty() &&
             allElementsAre(types_.type(types_.slot(body, results[0].value)), 1));
        const Contents limit =
            inputs.empty() || !inputs[0] ? Contents{} : inputs[0]->contents.value_or(Contents{});
        return neverBreaks && limit.size() == 1 ? Count(limit[0].value) : Count::unknown();
    }

    /// Of all its trips. Its weights go to `stored`, since they count whether or not it runs.
    Figures ofBody(SiteId site, ScopeId body, Figures& stored)
    {
        Figures inside;
        for (const NodeId node : index_.graph(types_.scope(body).graph).order)
            inside.addKnown(at(types_.site(body, node)));
        const Count trips = tripsOf(site, body);
        Figures weights;
        for (const Measure measure : measures) {
            if (isStored(measure))
                moveCount(measure, inside, weights);
            else
                inside[measure] = inside[measure] * trips;
        }
        stored.addKnown(weights);
        return inside;
    }

    Figures withBodies(SiteId site, Figures figures)
    {
        std::vector<BranchCost> running;
        const std::vector<ScopeId> bodies = types_.scopesInside(site);
        for (const ScopeId body : bodies) {
            Figures inside = ofBody(site, body, figures);
            const Scope& scope = types_.scope(body);
            const Attribute* holder = types_.nodeAt(site).attributeHolding(scope.graph);
            if (scope.reach != Reach::Never)
                running.push_back({scope.caller, holder ? holder->name : "", std::move(inside)});
        }
        if (bodies.empty()) {
            for (const Measure measure : measures | std::views::filter(std::not_fn(isStored)))
                figures[measure] = Count::unknown();
        }
        if (running.empty())
            return figures;
        Figures costliest = std::ranges::max(running, {}, [](const BranchCost& each) {
                                const Count& macs = each.figures[Measure::Macs];
                                return macs.isKnown() ? usualValue(macs) : HUGE_VAL;
                            }).figures;
        for (const Measure measure : measures | std::views::filter(std::not_fn(isStored)))
            moveCount(measure, costliest, figures);
        // A branch with a part missing may be the costlier one.
        for (const BranchCost& each : running)
            figures.lacksPart |= each.figures.lacksPart;
        if (running.size() > 1)
            branches_.append_range(running);
        return figures;
    }

    const TypedGraph& types_;
    const ModelIndex& index_;
    std::vector<bool> isCounted_;
    std::vector<BranchCost> branches_;
};

void findPeak(const TypedGraph& types, Cost& cost)
{
    struct Life {
        std::size_t first = 0;
        std::size_t last = 0;
        Count bytes;
    };
    const ModelIndex& index = types.index();
    cost.peakIsPartial = types.scopes().size() > 1;
    std::vector<Life> lives;
    std::vector<double> changes(cost.nodes.size() + 1);
    for (const ValueId value : index.graph(Model::mainGraph).values) {
        const Definition& source = index.definition(value);
        if (!source.exists() || source.isInitializer() || index.isStoredConstant(value) ||
            cost.nodes.empty())
            continue;
        Life life{source.producer ? index.position(source.producer) : 0, 0,
                  sizeInBytes(types.type(value))};
        life.last = source.isOutput ? cost.nodes.size() - 1 : life.first;
        for (const Use& use : index.uses(value)) {
            NodeId reader = use.node;
            while (index.model().nodes[reader].graph != Model::mainGraph)
                reader = index.graph(index.model().nodes[reader].graph).owner;
            life.last = std::max<std::size_t>(life.last, index.position(reader));
        }
        if (!life.bytes.isKnown()) {
            cost.peakIsPartial = true;
            continue;
        }
        const double bytes = usualValue(life.bytes);
        changes[life.first] += bytes;
        changes[life.last + 1] -= bytes;
        lives.push_back(std::move(life));
    }
    std::partial_sum(changes.begin(), changes.end() - 1, std::back_inserter(cost.liveBytes));
    cost.peakAt =
        static_cast<std::size_t>(std::ranges::max_element(cost.liveBytes) - cost.liveBytes.begin());
    for (const auto& [first, last, bytes] : lives) {
        if (first <= cost.peakAt && cost.peakAt <= last)
            cost.peak += bytes;
    }
}

} // namespace

std::string_view keyOf(Measure measure)
{
    return std::array{"macs",         "operations",  "parameters",
                      "weight_bytes", "input_bytes", "output_bytes"}
        .at(static_cast<std::size_t>(measure));
}

std::string_view titleOf(Measure measure)
{
    return std::array{"MACs",         "Other operations", "Parameters",
                      "Weight bytes", "Bytes read",       "Bytes written"}
        .at(static_cast<std::size_t>(measure));
}

bool Figures::isPartial(Measure measure) const
{
    return lacksPart.test(static_cast<std::size_t>(measure)) || !(*this)[measure].isKnown();
}

void Figures::addKnown(const Figures& other)
{
    for (const Measure measure : measures) {
        if (other.isPartial(measure))
            lacksPart.set(static_cast<std::size_t>(measure));
        if (other[measure].isKnown())
            (*this)[measure] += other[measure];
    }
}

Cost costOf(const TypedGraph& types)
{
    Cost cost;
    CostCounter counter(types);
    const std::vector<NodeId>& order = types.index().graph(Model::mainGraph).order;
    cost.nodes.reserve(order.size());
    for (const NodeId node : order) {
        const Figures& figures =
            cost.nodes.emplace_back(node, counter.at(types.site(mainScope, node))).figures;
        cost.total.addKnown(figures);
        if (std::ranges::any_of(measures, [&](Measure each) { return figures.isPartial(each); }))
            cost.unknown.push_back(node);
    }
    cost.branches = counter.branches();
    findPeak(types, cost);
    for (const Declaration& output : *types.model().main().outputs) {
        if (roleOfPort(types.model().values[output.value].name) != PortRole::Cache)
            continue;
        if (!cost.cache)
            cost.cache.emplace();
        *cost.cache += sizeInBytes(types.type(output.value));
    }
    return cost;
}

std::int64_t usualSize(const Symbol& symbol)
{
    return roleOfSize(symbol.name) == SizeRole::Batch ? 1 : 128;
}

double usualValue(const Count& count)
{
    return count.valueAt(usualSize);
}

int degreeIn(const Count& count, const Symbol& size)
{
    const auto at = [&](std::int64_t number) {
        return count.valueAt([&](const Symbol& symbol) {
            return symbol.name == size.name ? number : usualSize(symbol);
        });
    };
    constexpr std::int64_t far = 1 << 24;
    return at(far) > 0 && at(2 * far) > 0
               ? static_cast<int>(std::lround(std::log2(at(2 * far) / at(far))))
               : 0;
}

std::string withPrefix(double number)
{
    constexpr std::array prefixes{"", " k", " M", " G", " T", " P", " E"};
    std::size_t power = 0;
    for (; std::abs(number) >= 999.5 && power + 1 < prefixes.size(); ++power)
        number /= 1000;
    return fmt::format("{:.3g}{}", number, prefixes.at(power));
}

std::string describe(const Count& count, Certainty certainty)
{
    constexpr std::array growths{"bounded", "linear", "quadratic", "cubic"};
    constexpr std::size_t mostSizes = 6;
    if (!count.isKnown())
        return "unknown";
    const std::string bound = certainty == Certainty::AtLeast ? "at least " : "";
    if (count.number())
        return bound + withPrefix(usualValue(count));
    std::vector<std::string> clauses;
    for (const Symbol* size : count.symbols() | std::views::take(mostSizes)) {
        const auto degree = static_cast<std::size_t>(std::max(degreeIn(count, *size), 0));
        clauses.push_back(fmt::format(
            "{} in {}", degree < growths.size() ? growths.at(degree) : "steep", size->name));
    }
    return printable(
        fmt::format("{}: {}{}", fmt::join(clauses, ", "), bound, elided(toString(count), 200)));
}

std::string describe(const Figures& figures, Measure measure)
{
    return describe(figures[measure],
                    figures.isPartial(measure) ? Certainty::AtLeast : Certainty::Exact);
}

} // namespace fixpoint
