#include "core/analysis/cost/kernel_origins.h"

#include "core/infer/analysis.h"
#include "core/infer/types/callee.h"
#include "core/transform/expand_operator.h"

#include <absl/strings/strip.h>

#include <algorithm>
#include <ranges>

// ONNX Runtime keeps no record of what it made a kernel from, so the names have to tell, and where
// they do not, the order in which the kernels ran.

namespace fixpoint {
namespace {

/// How far a fusion or an expansion is looked for, in nodes.
constexpr std::size_t mostNodesSearched = 32;
constexpr std::string_view insertedCast = "InsertedPrecisionFreeCast_";
constexpr std::string_view inlinedFunction = "_inlfunc_";

/// What ONNX Runtime puts before a name when it fuses, widens or inlines.
std::string_view withoutRuntimePrefixes(std::string_view name)
{
    constexpr auto prefixes = std::to_array<std::string_view>(
        {"fused ", insertedCast, "_if_then_branch_", "_if_else_branch_"});
    const auto consume = [&](std::string_view prefix) {
        return absl::ConsumePrefix(&name, prefix);
    };
    while (std::ranges::any_of(prefixes, consume)) {
    }
    return name;
}

/// Unlike the kernels that only convert or move values for others.
bool computes(const TimedKernel& kernel)
{
    return std::ranges::any_of(std::array{"", "com.microsoft"}, [&](std::string_view domain) {
        return std::ranges::contains(
            std::array{Purpose::Layer, Purpose::Activation, Purpose::Normalization},
            builtInOperators().purposeOf(domain, kernel.opType));
    });
}

/// Adds the operators that the standard defines a node by, and theirs in turn.
void addDefinition(std::multiset<std::string>& parts, const TypedGraph& types, NodeId node)
{
    const Result<Model> definition = definitionOf(types, node);
    if (!definition)
        return;
    const TypedGraph inside = Inferencer().types(*definition);
    for (const NodeId inner : *definition->main().nodes) {
        parts.insert(definition->nodes[inner].opType);
        addDefinition(parts, inside, inner);
    }
}

class OriginFinder {
public:
    OriginFinder(const Model& model, std::span<RecordedKernel> kernels)
        : model_(model), index_(model), kernels_(kernels), hasKernel_(model.nodes.size())
    {
    }

    void run()
    {
        for (RecordedKernel& kernel : kernels_) {
            if (const NodeId node = ownNodeOf(kernel))
                assign(kernel, node, KernelOrigin::Own);
        }
        for (RecordedKernel& kernel : kernels_) {
            if (kernel.node || (kernel.name.starts_with(insertedCast) && kernel.opType == "Cast"))
                continue;
            if (!kernel.provider.empty() && kernel.name.starts_with(kernel.provider + "_"))
                kernel.origin = KernelOrigin::Compiled;
            else if (const NodeId node = namesakeOf(kernel))
                assign(kernel, headOfFusion(node, kernel), KernelOrigin::Fused);
        }
        NodeId previous;
        for (RecordedKernel& kernel : kernels_) {
            if (!kernel.node && (numberInName(kernel) || kernel.name.contains(inlinedFunction)))
                findExpanded(kernel, previous);
            if (kernel.origin == KernelOrigin::Added && computes(kernel))
                findNamelessFusion(kernel, previous);
            previous = kernel.node ? kernel.node : previous;
        }
    }

private:
    void assign(RecordedKernel& kernel, NodeId node, KernelOrigin origin)
    {
        kernel.node = node;
        kernel.origin = origin;
        hasKernel_[node.index] = true;
    }

    std::vector<GraphId> graphsOf(const RecordedKernel& kernel) const
    {
        if (!kernel.parent)
            return {Model::mainGraph};
        const NodeId owner = kernels_[*kernel.parent].node;
        return owner ? model_.nodes[owner].bodies() : std::vector<GraphId>();
    }

    /// Bodies may repeat a name. The nodes of a function belong to no one call.
    NodeId nodeNamed(std::string_view name, const RecordedKernel& kernel) const
    {
        std::vector<NodeId> nodes = index_.nodesNamed(name);
        std::erase_if(nodes, [&](NodeId node) {
            return index_.ports().traits(node).isConstant ||
                   model_.functionAround(model_.nodes[node].graph);
        });
        const std::vector<GraphId> graphs = graphsOf(kernel);
        const auto own = std::ranges::find_if(nodes, [&](NodeId node) {
            return std::ranges::contains(graphs, model_.nodes[node].graph);
        });
        return own != nodes.end() ? *own : nodes.empty() ? NodeId{} : nodes.front();
    }

    /// The nodes of a graph as ONNX Runtime numbers them.
    const std::vector<NodeId>& numberedNodes(GraphId graph)
    {
        const auto [entry, isNew] = numbered_.try_emplace(graph, *model_.graphs[graph].nodes);
        if (isNew)
            std::erase_if(entry->second,
                          [&](NodeId node) { return index_.ports().traits(node).isConstant; });
        return entry->second;
    }

    NodeId ownNodeOf(const RecordedKernel& kernel)
    {
        if (const NodeId node = nodeNamed(withoutRuntimePrefixes(kernel.name), kernel);
            node && model_.nodes[node].opType == kernel.opType &&
            !kernel.name.starts_with(insertedCast))
            return node;
        const std::optional<std::size_t> number = numberInName(kernel);
        for (const GraphId graph : graphsOf(kernel)) {
            const std::vector<NodeId>& nodes = numberedNodes(graph);
            if (number && *number < nodes.size() && model_.nodes[nodes[*number]].name.empty() &&
                model_.nodes[nodes[*number]].opType == kernel.opType)
                return nodes[*number];
        }
        return {};
    }

    /// A fused node is named after a node or a value, with something added.
    NodeId namesakeOf(const RecordedKernel& kernel) const
    {
        constexpr std::size_t longestAddition = 200;
        const std::string_view name = withoutRuntimePrefixes(kernel.name);
        const std::size_t mostCut = numberInName(kernel) ? 1 : longestAddition;
        for (std::size_t cut = 0; cut < std::min(name.size(), mostCut); ++cut) {
            const std::string_view start = name.substr(0, name.size() - cut);
            if (cut > 0 && name[start.size()] != '_' && name[start.size()] != '/')
                continue;
            if (const NodeId node = nodeNamed(start, kernel))
                return node;
            const ValueId value = index_.findValue(start);
            if (value && !model_.functionAround(model_.values[value].graph) &&
                index_.definition(value).producer)
                return index_.definition(value).producer;
        }
        return {};
    }

    /// A Conv with its activation is named after the activation, but the time is the Conv's.
    NodeId headOfFusion(NodeId last, const RecordedKernel& kernel) const
    {
        std::vector<NodeId> fused{last};
        for (std::size_t next = 0; next < std::min(fused.size(), mostNodesSearched); ++next) {
            const Node& node = model_.nodes[fused[next]];
            if (kernel.opType.ends_with(node.opType))
                return fused[next];
            for (const ValueId input : node.inputs) {
                const NodeId producer = input ? index_.definition(input).producer : NodeId{};
                if (producer && !hasKernel_[producer.index])
                    fused.push_back(producer);
            }
        }
        return last;
    }

    /// Of the nodes without a kernel, the nearest after the previous one that has such a part.
    void findExpanded(RecordedKernel& kernel, NodeId previous)
    {
        const auto takePartOf = [&](std::span<const NodeId> nodes) {
            for (const NodeId node : nodes) {
                if (kernel.node)
                    return;
                if (!hasKernel_[node.index] && partsLeftOf(node).extract(kernel.opType))
                    kernel.node = node;
            }
        };
        takePartOf(withSilentReaders(previous));
        for (const GraphId graph : graphsOf(kernel))
            takePartOf(index_.graph(graph).order);
        // What was fused within a function has none of the function's operators.
        if (!kernel.node && previous && functionOf(model_, model_.nodes[previous]))
            kernel.node = previous;
        if (kernel.node)
            kernel.origin = KernelOrigin::Expanded;
    }

    /// ONNX Runtime runs a value's reader right after it where it can, so a fusion such as Gelu
    /// starts at a reader of the previous kernel's result that has no kernel.
    void findNamelessFusion(RecordedKernel& kernel, NodeId previous)
    {
        kernel.origin = KernelOrigin::Fused;
        const std::vector<NodeId> following = withSilentReaders(previous);
        if (following.size() > 1)
            assign(kernel, following[1], KernelOrigin::Fused);
    }

    /// The node, and those without a kernel that follow it, the nearest first.
    std::vector<NodeId> withSilentReaders(NodeId previous) const
    {
        std::vector<NodeId> nodes;
        if (previous)
            nodes.push_back(previous);
        for (std::size_t next = 0; next < std::min(nodes.size(), mostNodesSearched); ++next) {
            for (const ValueId output : model_.nodes[nodes[next]].outputs) {
                for (const Use& use : output ? index_.uses(output) : std::span<const Use>()) {
                    if (!hasKernel_[use.node.index])
                        nodes.push_back(use.node);
                }
            }
        }
        return nodes;
    }

    std::multiset<std::string>& partsLeftOf(NodeId node)
    {
        const auto [entry, isNew] = partsLeft_.try_emplace(node);
        if (isNew)
            entry->second = partsOf(node);
        return entry->second;
    }

    /// The operators that a node stands for; none where it has no definition.
    std::multiset<std::string> partsOf(NodeId id)
    {
        const Node& node = model_.nodes[id];
        const auto [entry, isNew] = definitions_.try_emplace({node.domain, node.opType});
        std::multiset<std::string>& parts = entry->second;
        if (!isNew)
            return parts;
        if (const Function* function = functionOf(model_, node)) {
            for (const NodeId inner : *model_.graphs[function->body].nodes) {
                parts.insert(model_.nodes[inner].opType);
                if (functionOf(model_, model_.nodes[inner]) && parts.size() < model_.nodes.size())
                    parts.merge(partsOf(inner));
            }
        } else if (!hasBodies(node.attributes) && !index_.ports().traits(id).isConstant) {
            if (!types_)
                types_ = Inferencer().types(model_);
            addDefinition(parts, *types_, id);
        }
        return parts;
    }

    const Model& model_;
    ModelIndex index_;
    std::span<RecordedKernel> kernels_;
    /// By node: whether a kernel runs it whole.
    std::vector<bool> hasKernel_;
    std::optional<TypedGraph> types_;
    std::map<GraphId, std::vector<NodeId>> numbered_;
    std::map<std::pair<std::string, std::string>, std::multiset<std::string>> definitions_;
    /// Of an expanded node, the parts for which no kernel was found yet.
    std::map<NodeId, std::multiset<std::string>> partsLeft_;
};

} // namespace

void findOrigins(const Model& model, std::span<RecordedKernel> kernels)
{
    OriginFinder(model, kernels).run();
}

} // namespace fixpoint
