#include "core/transform/simplify/folding.h"

#include "core/edit/changes.h"
#include "core/edit/constants.h"
#include "core/edit/declare.h"
#include "core/infer/types/callee.h"
#include "core/run/runner.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// A constant of this size takes no more room than the nodes that it replaces.
constexpr double freeBytes = 1024;
constexpr double mostEvaluatedBytes = 256 << 20U;

/// Runtimes match these as patterns, so they must stay as they are.
bool isQuantization(const Node& node)
{
    return node.opType.ends_with("uantizeLinear");
}

bool isNeeded(const ModelIndex& index, ValueId value)
{
    return value && (!index.uses(value).empty() || index.definition(value).isOutput);
}

bool foldNode(Draft& draft, const TypedGraph& types, NodeId id)
{
    const ModelIndex& index = draft.before();
    const Node& node = index.model().nodes[id];
    const bool holdsInitializers =
        node.graph == Model::mainGraph ||
        (index.model().graphs[node.graph].parent && !index.model().listsConstantsAsInputs());
    if (node.is("Constant") && (!holdsInitializers || index.definition(node.output(0)).isOutput))
        return false;
    std::vector<std::pair<ValueId, Tensor>> constants;
    for (const ValueId output : node.outputs) {
        if (!isNeeded(index, output))
            continue;
        const auto tensor = node.is("Constant") ? storedTensor(index, output)
                                                : tensorOfContents(commonType(types, output));
        if (!tensor || tensor->sparse)
            return false;
        constants.emplace_back(output, *tensor);
    }
    draft.removeNode(id);
    for (auto& [value, tensor] : constants) {
        // Not every runtime takes an initializer for an output.
        if (index.definition(value).isOutput)
            draft.addOperation(node.graph, "Constant", {}, {constantAttribute(std::move(tensor))},
                               value);
        else
            draft.defineConstant(value, std::move(tensor));
    }
    return true;
}

/// 0 copies a size and -1 takes the rest. Together they would fail on an empty input.
void foldReshapeTarget(Draft& draft, const TypedGraph& types, NodeId id)
{
    const Node& node = draft.before().model().nodes[id];
    if (!node.is("Reshape") || !node.input(1) || draft.before().isStoredConstant(node.input(1)))
        return;
    const Shape input = commonType(types, node.input(0)).shape.value_or(Shape{});
    const std::optional<Shape> output = commonType(types, node.output(0)).shape;
    if (!output || tensorOfContents(commonType(types, node.input(1))))
        return;
    std::vector<std::int64_t> target;
    for (const Dim dim : *output) {
        const bool isCopy =
            dim.isKnown() && target.size() < input.size() && input[target.size()] == dim;
        if (dim == 0)
            return;
        target.push_back(dim.number().value_or(isCopy ? 0 : -1));
    }
    if (const auto open = std::ranges::count(target, -1);
        open > 1 || (open == 1 && std::ranges::contains(target, 0)))
        return;
    std::erase_if(draft.node(id).attributes,
                  [](const Attribute& attribute) { return attribute.name == "allowzero"; });
    change(draft, ConnectConstant{id, 1, integerVector(target)});
}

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
    explicit ConstantCone(const TypedGraph& types) : types_(types), index_(types.index())
    {
        for (const Initializer& initializer : *types.model().main().initializers) {
            if (index_.isStoredConstant(initializer.value) && !faultOf(*initializer.tensor))
                savings_[initializer.value] = bytesOf(initializer.tensor->type());
        }
        for (const NodeId node : index_.graph(Model::mainGraph).order)
            visit(node);
    }

    /// Whether storing the value takes no more room than the constants that it frees.
    bool isWorthStoring(ValueId value, double bytes) const
    {
        return savings_.contains(value) &&
               bytes <= std::min(std::max(freeBytes, savings_.at(value)), mostEvaluatedBytes);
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
                if (output && !std::ranges::all_of(index_.uses(output), staysInside)) {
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
        if (!isPure(types_.model(), node) || isQuantization(node) || node.is("Constant") ||
            types_.at(types_.site(mainScope, id)).health != Health::Sound)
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
                         !index_.definition(output).isOutput &&
                         isWorthStoring(output, bytesOf(types_.type(output)));
        }
        if (isFoldable)
            foldable_.insert(id);
    }

    const TypedGraph& types_;
    const ModelIndex& index_;
    std::unordered_map<ValueId, double> savings_;
    std::set<NodeId> foldable_;
};

} // namespace

bool isPure(const Model& model, const Node& node)
{
    const bool isRandom = node.opType.starts_with("Random") || node.opType.ends_with("Dropout") ||
                          node.is("Bernoulli") || node.is("Multinomial");
    return !isRandom && node.bodies().empty() && operatorOf(model, node);
}

void foldKnownContents(Draft& draft, const TypedGraph& types)
{
    std::set<GraphId> unsound;
    for (const SiteId site : types.order()) {
        if (types.at(site).health != Health::Sound && types.scopeOf(site) != mainScope)
            unsound.insert(types.nodeAt(site).graph);
    }
    for (const GraphId graph : types.index().graphs()) {
        for (const NodeId id :
             unsound.contains(graph) ? std::vector<NodeId>() : types.index().graph(graph).order) {
            const Node& node = types.model().nodes[id];
            if (!node.output(0) || isQuantization(node) ||
                (graph == Model::mainGraph &&
                 types.at(types.site(mainScope, id)).health != Health::Sound))
                continue;
            if (!foldNode(draft, types, id))
                foldReshapeTarget(draft, types, id);
        }
    }
}

void evaluateConstants(Draft& draft, const TypedGraph& types)
{
    const ConstantCone cone(types);
    const std::vector<NodeId> frontier = cone.frontier();
    Extract part;
    for (const NodeId node : frontier)
        std::ranges::copy_if(types.model().nodes[node].outputs, std::back_inserter(part.outputs),
                             [](ValueId output) { return static_cast<bool>(output); });
    if (part.outputs.empty())
        return;
    const auto results = apply(draft.before(), part).and_then([&](const Edited& extracted) {
        return runModel(extracted.model, {}, {}, draft.stop());
    });
    if (!results) {
        draft.note("Constant sub-graphs were left as they are. " + results.error().message);
        return;
    }
    for (const NodeId node : frontier) {
        std::vector<ValueId> outputs = types.model().nodes[node].outputs;
        std::erase(outputs, ValueId{});
        if (!std::ranges::all_of(outputs, [&](ValueId output) {
                const auto found = results->find(draft.nameOf(output));
                return found != results->end() &&
                       cone.isWorthStoring(output, static_cast<double>(found->second.data.size()));
            }))
            continue;
        draft.removeNode(node);
        for (const ValueId output : outputs) {
            Tensor tensor = results->at(draft.nameOf(output));
            tensor.data = Bytes(orRefuse(tensor.data.readAll()));
            draft.defineConstant(output, std::move(tensor));
        }
    }
}

} // namespace fixpoint
