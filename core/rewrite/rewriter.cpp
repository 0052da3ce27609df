#include "core/rewrite/rewriter.h"

#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"

#include <algorithm>

namespace fixpoint {
namespace {

// Far above what patterns that end need: few apply to one node more than twice.
constexpr std::size_t mostApplicationsPerNode = 32;
constexpr std::size_t spareApplications = 1000;

} // namespace

Rewriter::Rewriter(Draft& draft) : LiveGraph(draft), mostApplications_(spareApplications)
{
    const ModelIndex& index = draft.before();
    for (const GraphId graph : index.graphs()) {
        hasCycles_ = hasCycles_ || !index.graph(graph).cycles.empty();
        for (const NodeId id : index.graph(graph).order) {
            enqueue(id);
            mostApplications_ += mostApplicationsPerNode + node(id).inputs.size();
        }
    }
}

std::size_t Rewriter::run(std::span<const Pattern> patterns)
{
    draft_.startRound();
    while (!worklist_.empty()) {
        draft_.checkStop();
        const NodeId id = worklist_.extract(worklist_.begin()).value().second;
        if (contains(id))
            visit(id, patterns);
    }
    return applications_;
}

void Rewriter::visit(NodeId id, std::span<const Pattern> patterns)
{
    current_ = id;
    if (needsTypes_.contains(id))
        retypeNow(id);
    for (const Pattern& pattern : patterns) {
        if (!pattern.apply(*this, id))
            continue;
        draft_.record({pattern.name, id, describeNode(model(), id) + ' ' + pattern.did});
        if (++applications_ > mostApplications_)
            refuse("The pattern {} never ends: it still applies after {} rewrites",
                   inQuotes(pattern.name), mostApplications_);
        enqueue(id);
        return;
    }
}

void Rewriter::enqueue(NodeId id)
{
    if (id && contains(id))
        worklist_.emplace(rank(id), id);
}

void Rewriter::enqueueProducer(ValueId value)
{
    if (value && uses(value).size() < 2)
        enqueue(producer(value));
}

void Rewriter::markForRetyping(NodeId id)
{
    if (!hasCycles_)
        needsTypes_.insert(id);
    enqueue(id);
}

void Rewriter::retypeNow(NodeId id)
{
    needsTypes_.erase(id);
    for (const ValueId changed : retype(id)) {
        for (const Use& use : uses(changed))
            markForRetyping(use.node);
    }
}

void Rewriter::adopt()
{
    for (const NodeId id : adoptAdditions(rank(current_))) {
        retypeNow(id);
        enqueue(id);
    }
}

void Rewriter::setInput(NodeId id, std::size_t input, ValueId value)
{
    const ValueId old = node(id).input(input);
    moveUse({id, static_cast<std::uint32_t>(input)}, value);
    if (old) {
        draft_.dropIfUnused(old);
        enqueueProducer(old);
    }
    if (type(old) != type(value))
        markForRetyping(id);
    enqueue(id);
}

void Rewriter::setInput(NodeId id, std::size_t input, Tensor tensor)
{
    setInput(id, input,
             add([&](Draft& draft) { return draft.addConstantFor(id, input, std::move(tensor)); }));
}

void Rewriter::setAttributes(NodeId id, std::vector<Attribute> attributes)
{
    draft_.node(id).attributes = std::move(attributes);
    markForRetyping(id);
}

void Rewriter::replaceUses(ValueId from, ValueId to)
{
    while (from != to && !uses(from).empty()) {
        const Use use = *uses(from).begin();
        setInput(use.node, use.input, to);
    }
}

void Rewriter::remove(NodeId id)
{
    draft_.removeNode(id);
    for (const ValueId value : forget(id)) {
        draft_.dropIfUnused(value);
        enqueueProducer(value);
    }
}

bool Rewriter::removeIfUnused(NodeId id)
{
    if (std::ranges::any_of(node(id).outputs, [&](ValueId output) { return isNeeded(output); }))
        return false;
    remove(id);
    return true;
}

void Rewriter::replace(NodeId id, const std::function<void(Draft&)>& build)
{
    remove(id);
    build(draft_);
    adopt();
    for (const ValueId output : node(id).outputs) {
        if (!output)
            continue;
        for (const Use& use : uses(output))
            enqueue(use.node);
    }
}

void Rewriter::replace(NodeId id, std::string_view opType, std::vector<ValueId> inputs,
                       std::vector<Attribute> attributes)
{
    const Node old = node(id);
    replace(id, [&](Draft& draft) {
        draft.addOperation(old.graph, opType, std::move(inputs), std::move(attributes),
                           old.output(0));
        draft.node(NodeId{model().nodes.size() - 1}).name = old.name;
    });
}

ValueId Rewriter::addConstant(NodeId reader, std::string_view name, Tensor tensor)
{
    return add([&](Draft& draft) {
        return draft.addConstant(node(reader).graph, name, std::move(tensor));
    });
}

bool Rewriter::canBecomeConstant(ValueId value, DType dtype) const
{
    const GraphId graph = model().values[value].graph;
    return hasConstantNodeFor(model(), graph, dtype) ||
           (holdsInitializers(model(), graph) && !isOutput(value));
}

void Rewriter::defineConstant(ValueId value, const Tensor& given)
{
    const Tensor tensor = draft_.stored(given);
    const Type before = type(value);
    const std::size_t nodeCount = model().nodes.size();
    // Not every runtime takes an initializer for an output.
    if (isOutput(value))
        draft_.defineByNode(value, tensor);
    else
        draft_.defineConstant(value, tensor);
    if (model().nodes.size() == nodeCount)
        noteInitializer(value, tensor);
    adopt();
    for (const Use& use : uses(value)) {
        if (type(value) != before)
            markForRetyping(use.node);
        enqueue(use.node);
    }
}

bool Rewriter::bypass(NodeId id, ValueId source)
{
    const ValueId output = node(id).output(0);
    const NodeId heir = producer(source);
    if (!canBypass(id, source))
        return false;
    if (!isOutput(output)) {
        remove(id);
        replaceUses(output, source);
        return true;
    }
    remove(id);
    unlink(heir);
    std::ranges::replace(draft_.rewire(heir).outputs, source, output);
    link(heir);
    replaceUses(source, output);
    return true;
}

std::size_t rewrite(Draft& draft, std::span<const Pattern> patterns)
{
    const std::size_t applications = Rewriter(draft).run(patterns);
    if (applications > 0)
        draft.settle();
    return applications;
}

} // namespace fixpoint
