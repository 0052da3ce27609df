#include "core/run/runner.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/extract.h"
#include "core/transform/simplify/patterns.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// A constant of this size takes no more room than the nodes that it replaces.
constexpr double freeBytes = 1024;
constexpr double mostEvaluatedBytes = 256 << 20U;
/// A run holds these, their results and copies of both.
constexpr std::uint64_t mostLoadedBytes = 256U << 20U;
constexpr std::uint64_t leastLeftOnDisk = 1U << 20U;

double bytesOf(const Type& type)
{
    const auto count = type.elementCount().number();
    return count && bitWidth(type.dtype) > 0
               ? static_cast<double>(*count) * bitWidth(type.dtype) / 8
               : 0;
}

/// The values of the main graph that depend on constants alone.
class ConstantCone {
public:
    ConstantCone(const TypedGraph& types, Growth growth)
        : types_(types), index_(types.index()), mayGrow_(growth == Growth::Allowed)
    {
        for (const Initializer& initializer : *types.model().main().initializers) {
            if (index_.isStoredConstant(initializer.value) && !faultOf(*initializer.tensor))
                savings_[initializer.value] = bytesOf(initializer.tensor->type());
        }
        for (const NodeId node : index_.graph(Model::mainGraph).order)
            visit(node);
    }

    /// Without leave to grow, a value may take no more room than the constants that it frees.
    bool isWorthStoring(ValueId value, double bytes) const
    {
        return savings_.contains(value) && bytes <= mostEvaluatedBytes &&
               (mayGrow_ || bytes <= std::max(freeBytes, savings_.at(value)));
    }

    /// The nodes worth folding that something else reads.
    std::vector<NodeId> frontier() const
    {
        std::vector<NodeId> nodes;
        for (const NodeId node : foldable_) {
            for (const ValueId output : types_.model().nodes[node].outputs) {
                const auto staysInside = [&](const Use& use) {
                    return foldable_.contains(use.node);
                };
                if (output && (index_.definition(output).isOutput ||
                               !std::ranges::all_of(index_.uses(output), staysInside))) {
                    nodes.push_back(node);
                    break;
                }
            }
        }
        return nodes;
    }

private:
    void visit(NodeId id)
    {
        const Node& node = types_.model().nodes[id];
        const SiteTypes& site = types_.at(types_.site(mainScope, id));
        if (!site.op || site.op->traits.purity != Purity::Pure || hasBodies(node.attributes) ||
            node.is("Constant") || site.health != Health::Sound)
            return;
        double saved = 0;
        for (const ValueId input : index_.reads(id)) {
            if (!savings_.contains(input))
                return;
            saved += savings_[input] / static_cast<double>(index_.uses(input).size());
        }
        bool isFoldable = true;
        for (const ValueId output : node.outputs) {
            if (!output)
                continue;
            savings_[output] = saved / static_cast<double>(node.outputs.size());
            isFoldable = isFoldable && types_.type(output).isTensor() &&
                         (mayGrow_ || !index_.definition(output).isOutput) &&
                         isWorthStoring(output, bytesOf(types_.type(output)));
        }
        if (isFoldable)
            foldable_.insert(id);
    }

    const TypedGraph& types_;
    const ModelIndex& index_;
    bool mayGrow_;
    std::unordered_map<ValueId, double> savings_;
    std::set<NodeId> foldable_;
};

using Results = std::vector<std::pair<ValueId, Tensor>>;

/// For each node that is worth folding, the tensors of all its outputs.
std::map<NodeId, Results> evaluateConstants(Draft& draft, Growth growth)
{
    const Model& model = draft.before().model();
    const ConstantCone cone(draft.types(), growth);
    const std::vector<NodeId> frontier = cone.frontier();
    Extract part;
    for (const NodeId node : frontier)
        part.outputs.append_range(model.nodes[node].outputs);
    std::erase(part.outputs, ValueId{});
    if (part.outputs.empty())
        return {};
    const auto tensors =
        apply(draft.before(), part, draft.context()).and_then([&](const Edited& extracted) {
            return runEach(extracted.model,
                           {.inputs = std::vector<NamedTensors>(1),
                            .settings = settingsIn(draft.context())},
                           draft.context(), mostLoadedBytes)
                .front()
                .transform([](RunResult result) { return std::move(result.outputs); });
        });
    if (!tensors) {
        draft.note("Constant sub-graphs were left as they are. " + tensors.error().message);
        return {};
    }
    std::map<NodeId, Results> byNode;
    for (const NodeId node : frontier) {
        std::vector<ValueId> outputs = model.nodes[node].outputs;
        std::erase(outputs, ValueId{});
        const auto isWorthStoring = [&](ValueId output) {
            const auto found = tensors->find(draft.nameOf(output));
            return found != tensors->end() &&
                   cone.isWorthStoring(output, static_cast<double>(found->second.data.size()));
        };
        if (!std::ranges::all_of(outputs, isWorthStoring))
            continue;
        for (const ValueId output : outputs) {
            Tensor tensor = tensors->at(draft.nameOf(output));
            // Inference reads small constants again and again.
            if (tensor.data.size() < leastLeftOnDisk)
                tensor.data = Bytes(orRefuse(tensor.data.readAll()));
            byNode[node].emplace_back(output, std::move(tensor));
        }
    }
    return byNode;
}

} // namespace

Pattern foldByRunning(Draft* draft, Growth growth)
{
    return {"evaluate constants", "depends on constants alone, and becomes one",
            [byNode = draft ? evaluateConstants(*draft, growth)
                            : std::map<NodeId, Results>()](Rewriter& rewriter, NodeId id) {
                const auto found = byNode.find(id);
                // A node may have taken over the name of an output since the run.
                if (found == byNode.end() ||
                    std::ranges::any_of(found->second, [&](const auto& result) {
                        return rewriter.producer(result.first) != id ||
                               !rewriter.canBecomeConstant(result.first, result.second.dtype);
                    }))
                    return false;
                rewriter.remove(id);
                for (const auto& [value, tensor] : found->second)
                    rewriter.defineConstant(value, tensor);
                return true;
            }};
}

} // namespace fixpoint
