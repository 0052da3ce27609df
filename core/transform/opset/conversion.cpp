#include "core/transform/opset/conversion.h"

#include "core/ir/attribute_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/opset/signature_change.h"

#include <algorithm>
#include <deque>

namespace fixpoint {
namespace {

bool isStandard(const Operator& op)
{
    return !op.processor || !op.processor->signature;
}

/// Null where that opset has no such operator. A runtime's own form of it does not count.
const Operator* inOpset(const Operator& op, int opset)
{
    const Operator* other = builtInOperators().find("", op.signature->name, opset);
    return other && (isStandard(*other) || !isStandard(op)) ? other : nullptr;
}

bool isUnchanged(const LooseNode& now, const Node& before)
{
    const auto sameAttribute = [](const Attribute& a, const Attribute& b) {
        return a.name == b.name && a.reference == b.reference && sameValue(a, b);
    };
    return now.opType == before.opType && now.inputs == before.inputs &&
           now.outputs == before.outputs &&
           std::ranges::equal(now.attributes, before.attributes, sameAttribute);
}

/// Steps add nodes freely. One of those is converted in its turn only once a finished node reads
/// it, so that a shape which ends up in an attribute leaves nothing behind.
class NodeConverter final : public StepHost {
public:
    NodeConverter(const LiveGraph& graph, const ModelIndex& index, NodeId id, int opset)
        : graph_(graph),
          index_(index),
          original_(graph.node(id)),
          target_(opset),
          result_{.original = id, .firstNewValue = ValueId{graph.model().values.size()}}
    {
        const Outcome* outcome = graph.outcome(id);
        wasBroken_ = outcome && outcome->fault;
    }

    std::optional<Conversion> run(const Operator& op) &&
    {
        convert({original_.opType, op.opset, original_.inputs, original_.outputs,
                 original_.attributes});
        if (result_.nodes.size() == 1 && result_.doubts.empty() &&
            isUnchanged(result_.nodes[0], original_))
            return std::nullopt;
        warnOfFixedDefaults();
        return std::move(result_);
    }

    Conversion define(const Operator& op, OpsetSteps write) &&
    {
        LooseNode node{original_.opType, op.opset, original_.inputs, original_.outputs,
                       original_.attributes};
        OpsetStep step(*this, node, *op.signature, op.opset);
        write(step);
        replace(node, step.results().value());
        return std::move(result_);
    }

    int target() const override { return target_; }

    const Type& type(ValueId value) const override
    {
        return isNew(value) ? added(value).type : graph_.type(value);
    }

    std::optional<Tensor> known(ValueId value) const override
    {
        if (!value)
            return std::nullopt;
        std::optional<Tensor> tensor = stored(value);
        if (!tensor && !isNew(value) && index_.initializerOf(value))
            return *index_.initializerOf(value);
        return tensor ? tensor : tensorOfContents(type(value));
    }

    bool isNeeded(ValueId value) const override { return isNew(value) || graph_.isNeeded(value); }

    DType elementType(ValueId value) override
    {
        if (type(value).dtype != DType::Unknown)
            return type(value).dtype;
        if (graph_.model().functionAround(original_.graph))
            refuse("its other form depends on an element type that differs between calls");
        warn("has an input of unknown type, which is taken to be float32");
        return DType::Float32;
    }

    ValueId constant(Tensor tensor) override
    {
        return addValue({.type = typeWithContents(tensor), .tensor = tensor});
    }

    std::vector<ValueId> add(LooseNode node, std::size_t outputs) override
    {
        node.outputs.clear();
        for (std::size_t output = 0; output < outputs; ++output)
            node.outputs.push_back(addValue({.producer = waiting_.size()}));
        const Operator& op = *builtInOperators().find("", node.opType, node.opset);
        if (const std::optional<Outcome> outcome = outcomeOf(*this, node, op)) {
            for (std::size_t output = 0; output < outcome->outputs.size(); ++output)
                added(node.outputs[output]).type = outcome->outputs[output];
        }
        const auto isStored = [&](ValueId input) { return !input || stored(input); };
        if (std::ranges::all_of(node.inputs, isStored)) {
            if (const auto folded = asConstant(node))
                return {*folded};
        }
        return waiting_.emplace_back(std::move(node))->outputs;
    }

    void warn(std::string doubt) override
    {
        if (!std::ranges::contains(result_.doubts, doubt))
            result_.doubts.push_back(std::move(doubt));
    }

private:
    struct AddedValue {
        Type type;
        std::optional<Tensor> tensor;
        /// In `waiting_`.
        std::optional<std::size_t> producer;
        /// The output of a replaced node that it stands for.
        ValueId heirTo;
        bool isWritten = false;
    };

    bool isNew(ValueId value) const { return value && value >= result_.firstNewValue; }
    AddedValue& added(ValueId value) { return values_[value.index - result_.firstNewValue.index]; }
    const AddedValue& added(ValueId value) const
    {
        return values_[value.index - result_.firstNewValue.index];
    }

    ValueId addValue(AddedValue value)
    {
        values_.push_back(std::move(value));
        return ValueId{result_.firstNewValue.index + values_.size() - 1};
    }

    std::optional<Tensor> stored(ValueId value) const
    {
        return isNew(value) ? added(value).tensor : graph_.constant(value);
    }

    ValueId finalId(ValueId value) const
    {
        while (isNew(value) && added(value).heirTo)
            value = added(value).heirTo;
        return value;
    }

    /// Where inference knows all that the node computes.
    std::optional<ValueId> asConstant(const LooseNode& node)
    {
        const auto tensor =
            node.outputs.size() == 1 ? tensorOfContents(type(node.outputs[0])) : std::nullopt;
        return tensor ? std::optional(constant(*tensor)) : std::nullopt;
    }

    void convert(LooseNode node)
    {
        const Operator* op = builtInOperators().find("", node.opType, node.opset);
        const Signature* const first = op->signature;
        // There is a step even within one opset, for the operators that are retired there.
        do {
            const int next = std::clamp(target_, node.opset - 1, node.opset + 1);
            if (takeStep(node, *op, next))
                return;
            const Operator* to = inOpset(*op, next);
            if (!to) {
                const std::optional<ValueId> folded = asConstant(node);
                if (!folded)
                    refuse("there is no {} before opset {}", node.opType, node.opset);
                replace(node, {*folded});
                return;
            }
            if (to->signature != op->signature)
                adaptToSignature(*this, node, *op, *to);
            node.opset = next;
            op = to;
        } while (node.opset != target_);
        const bool isAsItWas = op->signature == first && isUnchanged(node, original_);
        if (!isAsItWas && !wasBroken_)
            check(node, *op);
        write(std::move(node));
    }

    /// True where the step has turned the node into something else, which is then converted.
    bool takeStep(LooseNode& node, const Operator& op, int next)
    {
        if (!op.traits.steps)
            return false;
        OpsetStep step(*this, node, *op.signature, next);
        op.traits.steps(step);
        if (step.results())
            replace(node, *step.results());
        else if (step.hasBecomeAnother())
            convert(node);
        return step.results() || step.hasBecomeAnother();
    }

    void check(const LooseNode& node, const Operator& op) const
    {
        const Result<> checked = attempt([&] { checkAgainst(*this, node, op); });
        if (!checked && node.opType == original_.opType)
            refuse("{}", checked.error().message);
        if (!checked)
            refuse("it needs {}, where {}", node.opType, checked.error().message);
    }

    /// Whether the value can simply take over the name of an output.
    bool canInherit(ValueId result, ValueId output) const
    {
        if (!isNew(result) || added(result).heirTo || added(result).isWritten)
            return false;
        // Not every runtime takes an initializer for an output.
        return !added(result).tensor || isNew(finalId(output)) || !graph_.isOutput(finalId(output));
    }

    void replace(const LooseNode& node, std::vector<ValueId> results)
    {
        std::vector<ValueId> heirs;
        for (std::size_t index = 0; index < node.outputs.size(); ++index) {
            const ValueId output = node.outputs[index];
            if (!output || (index > 0 && !isNeeded(output)))
                continue;
            ValueId heir = index < results.size() ? results[index] : ValueId{};
            if (!heir)
                refuse("it has too many outputs");
            if (!canInherit(heir, output)) {
                const ValueId copy = addValue({.type = type(heir), .producer = waiting_.size()});
                waiting_.emplace_back(
                    LooseNode{.opType = "Identity", .inputs = {heir}, .outputs = {copy}});
                heir = copy;
            }
            added(heir).heirTo = output;
            heirs.push_back(heir);
        }
        for (const ValueId heir : heirs)
            need(heir);
    }

    void need(ValueId value)
    {
        if (!isNew(value) || std::exchange(added(value).isWritten, true))
            return;
        if (const std::optional<Tensor>& tensor = added(value).tensor) {
            result_.constants[finalId(value)] = *tensor;
            return;
        }
        std::optional<LooseNode> node = std::exchange(waiting_[*added(value).producer], {});
        if (!node)
            return;
        for (const ValueId output : node->outputs)
            added(output).isWritten = true;
        convert(std::move(*node));
    }

    void write(LooseNode node)
    {
        for (ValueId& input : node.inputs) {
            need(input);
            input = finalId(input);
        }
        for (ValueId& output : node.outputs)
            output = finalId(output);
        result_.nodes.push_back(std::move(node));
    }

    /// An initializer that is also an input is only a default.
    void warnOfFixedDefaults()
    {
        for (const ValueId input : original_.inputs) {
            const auto reads = [&](const LooseNode& node) {
                return std::ranges::contains(node.inputs, input);
            };
            if (input && index_.initializerOf(input) && !index_.isStoredConstant(input) &&
                std::ranges::none_of(result_.nodes, reads))
                warn(
                    fmt::format("now holds the stored value of the input {}, whatever is fed to it",
                                inQuotes(graph_.model().values[input].name)));
        }
    }

    const LiveGraph& graph_;
    const ModelIndex& index_;
    const Node& original_;
    int target_;
    Conversion result_;
    /// A fault that the node has already is no reason to refuse.
    bool wasBroken_ = false;
    /// Steps hold references to the types.
    std::deque<AddedValue> values_;
    std::vector<std::optional<LooseNode>> waiting_;
};

} // namespace

Result<std::optional<Conversion>> conversionOf(const LiveGraph& graph, const ModelIndex& index,
                                               NodeId node, int opset)
{
    const Operator* op = graph.op(node);
    if (!op || !canonicalDomain(graph.node(node).domain).empty())
        return std::nullopt;
    return attempt([&] { return NodeConverter(graph, index, node, opset).run(*op); });
}

Conversion conversionBy(OpsetSteps write, const LiveGraph& graph, const ModelIndex& index,
                        NodeId node)
{
    const int opset = defaultOpset(graph.model(), graph.node(node).graph);
    return NodeConverter(graph, index, node, opset).define(*graph.op(node), write);
}

void carryOut(Draft& draft, const Conversion& conversion)
{
    const Node original = draft.model().nodes[conversion.original];
    const std::string name = draft.model().nameOf(conversion.original);
    std::map<ValueId, ValueId> added;
    const auto place = [&](ValueId& value, std::string_view role) {
        if (!value || value < conversion.firstNewValue)
            return;
        if (!added.contains(value))
            added[value] = draft.addValue(original.graph, fmt::format("{}_{}", name, role));
        value = added[value];
    };
    // The node lives on, with its name and metadata, in the first that has its operator.
    auto heir = std::ranges::find(conversion.nodes, original.opType, &LooseNode::opType);
    if (conversion.nodes.size() == 1)
        heir = conversion.nodes.begin();
    if (heir == conversion.nodes.end())
        draft.removeNode(conversion.original);
    NodeId successor = conversion.original;
    for (auto loose = conversion.nodes.begin(); loose != conversion.nodes.end(); ++loose) {
        Node node = loose == heir
                        ? original
                        : Node{.name = name + '/' + loose->opType, .graph = original.graph};
        node.opType = loose->opType;
        if (!canonicalDomain(node.domain).empty())
            node.domain.clear();
        node.inputs = loose->inputs;
        node.outputs = loose->outputs;
        node.attributes = loose->attributes;
        const Signature& signature =
            *builtInOperators().find("", node.opType, loose->opset)->signature;
        for (std::size_t index = 0; index < node.inputs.size(); ++index) {
            const Formal* formal = formalAt(signature.inputs, index);
            place(node.inputs[index], formal ? formal->name : "constant");
        }
        for (ValueId& output : node.outputs)
            place(output, node.opType + "_output");
        if (loose == heir)
            draft.rewire(conversion.original) = std::move(node);
        else if (const NodeId added = draft.addNode(std::move(node));
                 draft.isRemoved(conversion.original))
            successor = added;
    }
    for (const auto& [provisional, tensor] : conversion.constants) {
        ValueId value = provisional;
        place(value, "constant");
        draft.defineConstant(value, tensor);
    }
    for (const ValueId input : original.inputs) {
        if (input)
            draft.dropIfUnused(input);
    }
    for (const std::string& doubt : conversion.doubts)
        draft.warn(successor, "it " + doubt);
}

} // namespace fixpoint
