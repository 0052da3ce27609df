#include "core/transform/opset/opset.h"

#include "core/edit/fragment.h"
#include "core/ops/onnx_schemas.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/dead_parts.h"
#include "core/transform/expand_operator.h"
#include "core/transform/inline_functions.h"
#include "core/transform/opset/conversion.h"
#include "core/transform/opset/ir_version.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

// Each node is converted by itself, so that all else in the model stays as it is. Where one cannot
// be, the model is first made simpler within its own opset, and then all are tried again.

namespace fixpoint {
namespace {

constexpr std::size_t mostNamedObstacles = 5;

struct Obstacle {
    NodeId node;
    std::string reason;
};

struct OpsetPlan {
    std::vector<Conversion> conversions;
    std::vector<Obstacle> obstacles;
};

OpsetPlan planFor(Draft& draft, int opset)
{
    const LiveGraph graph(draft);
    const ModelIndex& index = draft.before();
    OpsetPlan plan;
    for (const GraphId each : index.graphs()) {
        for (const NodeId node : index.graph(each).order) {
            draft.checkStop();
            auto conversion = conversionOf(graph, index, node, opset);
            if (!conversion)
                plan.obstacles.push_back({node, printable(conversion.error().message)});
            else if (*conversion)
                plan.conversions.push_back(std::move(**conversion));
        }
    }
    return plan;
}

/// Makes the nodes that stand in the way simpler, and remembers what the new ones came from.
class Detours {
public:
    explicit Detours(Draft& draft) : draft_(draft) {}

    /// False where nothing more can be done for one of them.
    bool takeAround(std::span<const Obstacle> obstacles)
    {
        const Model& model = draft_.before().model();
        std::vector<Model> definitions;
        std::vector<Obstacle> lasting;
        for (const Obstacle& obstacle : obstacles) {
            draft_.checkStop();
            const Node& node = model.nodes[obstacle.node];
            const bool standsAlone = !hasBodies(node.attributes) && !hasReferences(node.attributes);
            Result<Model> definition =
                standsAlone ? definitionOf(draft_.types(), obstacle.node) : failure("");
            if (definition) {
                definitions.push_back(std::move(*definition));
            } else if (model.functionAround(node.graph)) {
                inlineFunctions(obstacle);
                return true;
            } else {
                lasting.push_back(obstacle);
            }
        }
        if (lasting.empty())
            expand(obstacles, definitions);
        lasting_ = std::move(lasting);
        return lasting_.empty();
    }

    /// One clause for each node of the user's that cannot be converted.
    std::vector<std::string> reasons() const
    {
        std::vector<std::string> found;
        std::set<std::string> named;
        for (const auto& [node, reason] : lasting_) {
            const auto origin = origins_.find(node);
            if (origin == origins_.end())
                found.push_back(fmt::format("{} ({})", describeNode(draft_.model(), node), reason));
            else if (named.insert(origin->second).second)
                found.push_back(fmt::format("{} (the {} in its definition: {})", origin->second,
                                            draft_.model().nodes[node].opType, reason));
        }
        return found;
    }

private:
    /// In its place of call, a node has the attributes and types that a function leaves open.
    void inlineFunctions(const Obstacle& cause)
    {
        draft_.note(fmt::format("The functions are inlined for the sake of {}: {}.",
                                describeNode(draft_.model(), cause.node), cause.reason));
        InlineFunctions::apply(draft_);
    }

    void expand(std::span<const Obstacle> obstacles, std::span<const Model> definitions)
    {
        std::vector<ValueId> added;
        for (std::size_t index = 0; index < obstacles.size(); ++index) {
            const NodeId node = obstacles[index].node;
            const std::string origin =
                origins_.contains(node) ? origins_[node] : describeNode(draft_.model(), node);
            const std::size_t first = draft_.model().nodes.size();
            replaceByFragment(draft_, node, definitions[index]);
            for (std::size_t part = first; part < draft_.model().nodes.size(); ++part) {
                origins_[NodeId{part}] = origin;
                added.append_range(draft_.model().nodes[NodeId{part}].outputs);
            }
        }
        draft_.settle();
        removeLeftovers(draft_, std::move(added));
    }

    Draft& draft_;
    std::vector<Obstacle> lasting_;
    std::map<NodeId, std::string> origins_;
};

std::vector<Conversion> conversionsFor(Draft& draft, int opset)
{
    Detours detours(draft);
    OpsetPlan plan = planFor(draft, opset);
    while (!plan.obstacles.empty()) {
        if (!detours.takeAround(plan.obstacles)) {
            const std::vector<std::string> reasons = detours.reasons();
            refuse("{} cannot be written in opset {}: {}{}", counted(reasons.size(), "node"), opset,
                   fmt::join(reasons | std::views::take(mostNamedObstacles), ", "),
                   reasons.size() > mostNamedObstacles ? " and others" : "");
        }
        plan = planFor(draft, opset);
    }
    return std::move(plan.conversions);
}

void setDefaultOpset(std::vector<OpsetImport>& opsets, int version)
{
    if (!opsetVersion(opsets, ""))
        opsets.emplace_back();
    for (OpsetImport& opset : opsets) {
        if (canonicalDomain(opset.domain).empty())
            opset.version = version;
    }
}

void convertNodes(Draft& draft, int opset)
{
    const std::vector<Conversion> conversions = conversionsFor(draft, opset);
    setDefaultOpset(draft.model().header.edit().opsets, opset);
    for (Function& function : draft.model().functions.edit())
        setDefaultOpset(function.opsets, opset);
    // Now, so that new constants are stored as the new version wants them.
    setIrVersion(draft, std::max(draft.model().header->irVersion.value_or(oldestIrVersion),
                                 irVersionOf("", opset)));
    std::vector<ValueId> formerInputs;
    for (const Conversion& conversion : conversions) {
        formerInputs.append_range(draft.model().nodes[conversion.original].inputs);
        carryOut(draft, conversion);
    }
    draft.settle();
    removeLeftovers(draft, std::move(formerInputs));
}

} // namespace

FIXPOINT_EDIT(SetOpset)

std::string SetOpset::suggest(const Situation& now)
{
    const Model& model = now.types.model();
    version = defaultOpset(model, Model::mainGraph);
    return fmt::format("The model has opset {} and IR version {}. The newest opset is {}.", version,
                       model.header->irVersion.value_or(oldestIrVersion), newestOpset(""));
}

std::string SetOpset::describe(const Model& /*before*/) const
{
    return irVersion == 0
               ? fmt::format("Convert to opset {}", version)
               : fmt::format("Convert to opset {} and IR version {}", version, irVersion);
}

void SetOpset::apply(Draft& draft) const
{
    if (version < oldestOpset || version > newestOpset(""))
        refuse("The opset must be from {} to {}, not {}", oldestOpset, newestOpset(""), version);
    if (irVersion != 0 && (irVersion < oldestIrVersion || irVersion > newestIrVersion))
        refuse("The IR version must be from {} to {}, not {}", oldestIrVersion, newestIrVersion,
               irVersion);
    const bool isLowered = version < defaultOpset(draft.model(), Model::mainGraph);
    convertNodes(draft, static_cast<int>(version));

    const IrNeed need = irNeedOf(draft.before());
    if (irVersion != 0 && irVersion < need.version)
        refuse("The model needs IR version {} for {}", need.version, printable(need.reason));
    const std::int64_t least = isLowered ? oldestIrVersion : *draft.model().header->irVersion;
    setIrVersion(draft, irVersion != 0 ? irVersion : std::max(least, need.version));
}

} // namespace fixpoint
