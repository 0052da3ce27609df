#include "core/edit/draft.h"

#include "core/infer/types/callee.h"
#include "core/support/process.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <algorithm>

namespace fixpoint {
namespace {

NamePool::Listing valueNamesOf(const ModelIndex& index)
{
    return [&index](const NamePool::Visitor& visit) {
        for (std::size_t position = 0; position < index.model().values.size(); ++position) {
            if (index.contains(ValueId{position}))
                visit(index.model().values[ValueId{position}].name);
        }
    };
}

NamePool::Listing nodeNamesOf(const ModelIndex& index)
{
    return [&index](const NamePool::Visitor& visit) {
        for (const GraphId graph : index.graphs()) {
            for (const NodeId node : *index.model().graphs[graph].nodes)
                visit(index.model().nodes[node].name);
        }
    };
}

template <class T, class Predicate>
void eraseShared(Shared<std::vector<T>>& list, const Predicate& goes)
{
    if (std::ranges::any_of(*list, goes))
        std::erase_if(list.edit(), goes);
}

} // namespace

Draft::Draft(ModelIndex before, Context context)
    : before_(std::move(before)),
      model_(before_.model()),
      context_(std::move(context)),
      valueNames_(valueNamesOf(before_)),
      nodeNames_(nodeNamesOf(before_))
{
}

const TypedGraph& Draft::types()
{
    if (!inferencer_)
        inferencer_.emplace();
    if (!types_)
        types_ = inferencer_->types(before_, options_, context_.stop);
    checkStop();
    return *types_;
}

void Draft::allowEmptyInputs(bool allows)
{
    options_.allowsEmptyInputs = allows;
    types_.reset();
}

void Draft::checkStop() const
{
    if (context_.stop.stop_requested())
        refuse("The edit was cancelled");
}

Node& Draft::rewire(NodeId id)
{
    rewired_.push_back(id);
    return node(id);
}

void Draft::releaseNames(GraphId body)
{
    const Graph& released = model_.graphs[body];
    std::set<ValueId> values;
    for (const Initializer& initializer : *released.initializers)
        values.insert(initializer.value);
    for (const Declaration& input : *released.inputs)
        values.insert(input.value);
    for (const NodeId id : *released.nodes) {
        if (isRemoved(id))
            continue;
        nodeNames_.release(model_.nodes[id].name);
        values.insert_range(model_.nodes[id].outputs);
        for (const GraphId inner : model_.nodes[id].bodies())
            releaseNames(inner);
    }
    values.erase(ValueId{});
    for (const ValueId value : values)
        valueNames_.release(nameOf(value));
}

ValueId Draft::addValue(GraphId graph, std::string_view name)
{
    return model_.values.add({valueNames_.take(name.empty() ? "value" : name), graph});
}

NodeId Draft::addNode(Node node)
{
    node.name = nodeNames_.take(node.name.empty() ? node.opType : node.name);
    const GraphId owner = node.graph;
    importDomain(owner, node.domain);
    const NodeId id = model_.nodes.add(std::move(node));
    graph(owner).nodes.edit().push_back(id);
    rewired_.push_back(id);
    return id;
}

void Draft::importDomain(GraphId graph, std::string_view domain)
{
    if (opsetVersion(model_.opsetsOf(graph), domain))
        return;
    const std::optional<int> ofModel = opsetVersion(model_.header->opsets, domain);
    const OpsetImport opset{std::string(domain), ofModel.value_or(domain == "ai.onnx.ml" ? 3 : 1)};
    if (!ofModel)
        model_.header.edit().opsets.push_back(opset);
    if (const Function* function = model_.functionAround(graph)) {
        const auto position = static_cast<std::size_t>(function - model_.functions->data());
        model_.functions.edit()[position].opsets.push_back(opset);
    }
}

ValueId Draft::addConstant(GraphId graph, std::string_view name, Tensor tensor)
{
    // A body can capture what it has no way to hold.
    if (!holdsInitializers(model_, graph) && !hasConstantNodeFor(model_, graph, tensor.dtype) &&
        !model_.functionAround(graph))
        graph = Model::mainGraph;
    const ValueId value = addValue(graph, name);
    defineConstant(value, std::move(tensor));
    return value;
}

ValueId Draft::addConstantFor(NodeId reader, std::size_t input, Tensor tensor)
{
    const Operator* op = operatorOf(model_, model_.nodes[reader]);
    const Formal* formal = op ? formalAt(op->signature->inputs, input) : nullptr;
    return addConstant(
        model_.nodes[reader].graph,
        fmt::format("{}_{}", model_.nameOf(reader), formal ? formal->name : "constant"),
        std::move(tensor));
}

Tensor Draft::stored(Tensor tensor)
{
    constexpr std::uint64_t budget = 128U << 20U;
    constexpr std::uint64_t leastWorthAFile = 1U << 20U;
    const std::optional<std::string_view> bytes = tensor.data.inMemory();
    if (!bytes)
        return tensor;
    newBytesInMemory_ += bytes->size();
    if (newBytesInMemory_ > budget && bytes->size() >= leastWorthAFile) {
        const ScratchFile file;
        orRefuse(file.append(*bytes));
        tensor.data = Bytes(orRefuse(InputFile::open(file.path())));
    }
    return tensor;
}

void Draft::defineConstant(ValueId value, Tensor tensor)
{
    const GraphId owner = model_.values[value].graph;
    tensor = stored(std::move(tensor));
    tensor.name.clear();
    if (!holdsInitializers(model_, owner)) {
        defineByNode(value, std::move(tensor));
        return;
    }
    if (model_.listsConstantsAsInputs())
        graph(owner).inputs.edit().push_back({value, tensor.type()});
    graph(owner).initializers.edit().push_back({value, std::move(tensor)});
}

void Draft::defineByNode(ValueId value, Tensor tensor)
{
    const GraphId owner = model_.values[value].graph;
    if (hasConstantNodeFor(model_, owner, tensor.dtype)) {
        addOperation(owner, "Constant", {}, {constantAttribute(std::move(tensor))}, value);
        return;
    }
    const Tensor reals = orRefuse(castTensor(tensor, DType::Float64));
    if (!sameTensor(orRefuse(castTensor(reals, tensor.dtype)), tensor))
        refuse("Before opset 9, a Constant cannot hold the numbers of {}", inQuotes(nameOf(value)));
    const ValueId asReals = addValue(owner, nameOf(value) + "_float64");
    defineByNode(asReals, reals);
    addOperation(owner, "Cast", {asReals},
                 {Attribute::of("to", static_cast<std::int64_t>(tensor.dtype))}, value);
}

ValueId Draft::addOperation(GraphId graph, std::string_view opType, std::vector<ValueId> inputs,
                            std::vector<Attribute> attributes, ValueId output)
{
    const ValueId namesake = inputs.empty() ? output : inputs[0];
    const std::string name = fmt::format("{}_{}", nameOf(namesake), opType);
    if (!output)
        output = addValue(graph, name + "_output");
    addNode({.name = name,
             .opType = std::string(opType),
             .inputs = std::move(inputs),
             .outputs = {output},
             .attributes = std::move(attributes),
             .graph = graph});
    return output;
}

void Draft::addOutput(Declaration output)
{
    addedOutputs_.insert(output.value);
    graph(model_.values[output.value].graph).outputs.edit().push_back(std::move(output));
}

bool Draft::isOutput(ValueId value) const
{
    if (addedOutputs_.contains(value))
        return true;
    if (!before_.contains(value) || !before_.definition(value).isOutput)
        return false;
    const Graph& own = before_.model().graphs[model_.values[value].graph];
    return std::ranges::contains(*own.outputs, value, &Declaration::value);
}

void Draft::moveNewestBefore(NodeId reader)
{
    // Each move scans the list, so one sort is quicker than many.
    constexpr std::size_t mostRewired = 100;
    if (rewired_.size() > mostRewired)
        return;
    std::vector<NodeId>& nodes = graph(model_.nodes[reader].graph).nodes.edit();
    std::rotate(std::ranges::find(nodes, reader), nodes.end() - 1, nodes.end());
}

void Draft::removeNode(NodeId node)
{
    removed_.insert(node);
}

void Draft::redirect(ValueId from, ValueId to)
{
    if (resolved(to) != from)
        redirections_[from] = to;
}

void Draft::bypass(ValueId from, ValueId to)
{
    to = resolved(to);
    if (!before_.definition(from).isOutput) {
        redirect(from, to);
        return;
    }
    const GraphId owner = model_.values[from].graph;
    const Definition source = before_.contains(to) ? before_.definition(to) : Definition{};
    if (source.producer && !source.isOutput && !isRemoved(source.producer) &&
        model_.values[to].graph == owner) {
        rewire(source.producer).outputs[source.output] = from;
        redirect(to, from);
    } else {
        addOperation(owner, "Identity", {to}, {}, from);
    }
}

ValueId Draft::resolved(ValueId value) const
{
    for (auto next = redirections_.find(value); next != redirections_.end();
         next = redirections_.find(value))
        value = next->second;
    return value;
}

void Draft::dropIfUnused(ValueId constant)
{
    if (before_.contains(constant) && before_.isStoredConstant(constant))
        perhapsUnused_.push_back(constant);
}

void Draft::note(std::string text)
{
    if (!std::ranges::contains(notes_, text))
        notes_.push_back(std::move(text));
}

void Draft::record(Rewrite rewrite)
{
    rewrite.round = round_;
    rewrites_.push_back(std::move(rewrite));
}

void Draft::warn(NodeId node, std::string_view clause)
{
    warnings_.push_back({node, fmt::format("Check {}: {}.", describeNode(model_, node), clause)});
}

void Draft::applyRedirections()
{
    if (redirections_.empty())
        return;
    for (const auto& [from, to] : redirections_) {
        if (!before_.contains(from))
            continue;
        for (const Use& use : before_.uses(from))
            rewired_.push_back(use.node);
    }
    for (const NodeId id : rewired_) {
        for (ValueId& input : node(id).inputs)
            input = resolved(input);
    }
}

void Draft::applyRemovals()
{
    std::set<GraphId> graphs;
    for (const NodeId id : removed_)
        graphs.insert(model_.nodes[id].graph);
    for (const GraphId id : graphs)
        std::erase_if(graph(id).nodes.edit(), [&](NodeId node) { return isRemoved(node); });
}

/// A list that grew has doubled its room, and undo would keep that for every step.
void Draft::trimNodeLists()
{
    for (const GraphId id : before_.graphs()) {
        if (model_.graphs[id].nodes->size() > before_.model().graphs[id].nodes->size())
            graph(id).nodes.edit().shrink_to_fit();
    }
}

/// Drops the constants and declarations that the edit left without use, and sorts the nodes again.
ModelIndex Draft::tidy()
{
    ModelIndex after(model_, before_);
    const auto wasSorted = [&](GraphId id) {
        return id.index >= before_.model().graphs.size() || !before_.graph(id).firstUnsorted;
    };
    std::unordered_set<ValueId> unused;
    for (const ValueId constant : perhapsUnused_) {
        if (after.uses(constant).empty() && !after.definition(constant).isOutput)
            unused.insert(constant);
    }
    const auto isUnused = [&](const auto& entry) { return unused.contains(entry.value); };
    for (const GraphId id : after.graphs()) {
        Graph& edited = graph(id);
        if (after.graph(id).firstUnsorted && wasSorted(id))
            edited.nodes = after.graph(id).order;
        eraseShared(edited.valueInfo, [&](const Declaration& entry) {
            return isUnused(entry) || addedOutputs_.contains(entry.value) ||
                   (!after.definition(entry.value).exists() && before_.contains(entry.value));
        });
        if (unused.empty())
            continue;
        eraseShared(edited.initializers, isUnused);
        eraseShared(edited.inputs, isUnused);
        eraseShared(edited.nodes,
                    [&](NodeId node) { return unused.contains(model_.nodes[node].output(0)); });
    }
    return after;
}

std::optional<ModelIndex> Draft::carryOutPending()
{
    applyRedirections();
    applyRemovals();
    trimNodeLists();
    if (rewired_.empty() && removed_.empty() && perhapsUnused_.empty() && addedOutputs_.empty())
        return std::nullopt;
    return tidy();
}

void Draft::settle()
{
    checkStop();
    const std::optional<ModelIndex> nearby = carryOutPending();
    before_ = ModelIndex(model_, nearby.value_or(before_));
    types_.reset();
    valueNames_ = NamePool(valueNamesOf(before_));
    nodeNames_ = NamePool(nodeNamesOf(before_));
    removed_.clear();
    redirections_.clear();
    rewired_.clear();
    perhapsUnused_.clear();
    addedOutputs_.clear();
}

Edited Draft::finish() &&
{
    std::optional<ModelIndex> nearby = carryOutPending();
    return {std::move(model_),     std::move(notes_),    std::move(nearby),
            std::move(rewrites_),  std::move(warnings_), std::move(promise_),
            std::move(shortfall_), std::move(tradeoffs_)};
}

bool isVisible(const Model& model, ValueId value, GraphId graph)
{
    while (graph && graph != model.values[value].graph)
        graph = model.graphs[graph].parent;
    return static_cast<bool>(graph);
}

ValueId visibleValueNamed(const ModelIndex& index, GraphId graph, std::string_view name)
{
    for (; graph; graph = index.model().graphs[graph].parent) {
        for (const ValueId value : index.graph(graph).values) {
            if (index.model().values[value].name == name && index.contains(value))
                return value;
        }
    }
    return {};
}

int defaultOpset(const Model& model, GraphId graph)
{
    return opsetVersion(model.opsetsOf(graph), "").value_or(1);
}

bool holdsInitializers(const Model& model, GraphId graph)
{
    // A function has none, and the body of an old model would have to list them as inputs.
    return graph == Model::mainGraph ||
           (model.graphs[graph].parent && !model.listsConstantsAsInputs());
}

bool hasConstantNodeFor(const Model& model, GraphId graph, DType dtype)
{
    constexpr int firstWithAllTypes = 9;
    return isFloat(dtype) || defaultOpset(model, graph) >= firstWithAllTypes;
}

Tensor integerVector(std::span<const std::int64_t> integers)
{
    return tensorOfIntegers(DType::Int64, {std::ssize(integers)}, integers);
}

} // namespace fixpoint
