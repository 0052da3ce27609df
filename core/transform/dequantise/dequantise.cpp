#include "core/transform/dequantise/dequantise.h"

#include "core/edit/declare.h"
#include "core/infer/types/callee.h"
#include "core/support/overloaded.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/dead_parts.h"
#include "core/transform/dequantise/quantised_node.h"

#include <ranges>

namespace fixpoint {
namespace {

/// Visits nodes, producers first. The nodes on integers stay, and go once nothing reads them.
class Dequantiser {
public:
    explicit Dequantiser(Draft& draft) : draft_(draft), index_(draft.before()) {}

    void visit(NodeId id)
    {
        const Node& node = index_.model().nodes[id];
        if (draft_.isRemoved(id) || !node.input(0) || !node.output(0))
            return;
        if (node.opType == "QuantizeLinear" && requantizes(node))
            floats_[node.output(0)] = {node.input(0), codingOf(node),
                                       mayHaveLostActivation(node.input(0))};
        else if (node.opType == "DequantizeLinear" && requantizes(node))
            replaceDecoder(id);
        else if (const std::optional<FloatForm> form = floatFormOf(index_, id))
            rewrite(id, *form);
        else if (floats_.contains(node.input(0)))
            copyForFloats(node);
    }

    std::size_t changes() const { return changes_; }
    /// What may have lost its last reader.
    const std::vector<ValueId>& leftovers() const { return leftovers_; }

private:
    struct Origin {
        ValueId value;
        CodedValue coding;
        /// A quantiser's range may have taken the place of a Relu or a Clip.
        bool needsActivation = false;
    };

    bool mayHaveLostActivation(ValueId value) const
    {
        const NodeId producer = index_.definition(value).producer;
        const Operator* op =
            producer ? operatorOf(index_.model(), index_.model().nodes[producer]) : nullptr;
        return op && op->traits.data == DataRole::Computed && !op->traits.requantizes &&
               op->purpose != Purpose::Activation && op->purpose != Purpose::Pooling &&
               !index_.isStoredConstant(value);
    }

    ValueId withActivation(const Origin& origin)
    {
        constexpr double boundOfRelu6 = 6;
        const std::optional<Tensor> scale = storedTensor(index_, origin.coding.scale);
        const std::optional<Tensor> zero =
            origin.coding.zero ? storedTensor(index_, origin.coding.zero)
                               : tensorOfRaw(DType::UInt8, {}, std::string(1, '\0'));
        if (!scale || !zero || elementCount(*scale) != 1 || !isInteger(zero->dtype))
            return origin.value;
        const double codes = std::ldexp(1, bitWidth(zero->dtype));
        const bool isUnsigned = zero->dtype == DType::UInt8 || zero->dtype == DType::UInt16 ||
                                zero->dtype == DType::UInt4;
        if (orRefuse(realsOf(*zero)).at(0) != (isUnsigned ? 0 : -codes / 2))
            return origin.value;
        const GraphId graph = draft_.model().values[origin.value].graph;
        const ValueId positive = draft_.addOperation(graph, "Relu", {origin.value});
        if (std::abs(orRefuse(realsOf(*scale)).at(0) * (codes - 1) - boundOfRelu6) >
            boundOfRelu6 / codes)
            return positive;
        return draft_.addOperation(
            graph, "Min",
            {positive,
             draft_.addConstant(graph, "six",
                                tensorOfReals(scale->dtype, {}, std::array{boundOfRelu6}))});
    }

    ValueId floatsFor(ValueId codes)
    {
        Origin& origin = floats_.at(codes);
        if (std::exchange(origin.needsActivation, false))
            origin.value = withActivation(origin);
        return origin.value;
    }

    void replaceDecoder(NodeId id)
    {
        const Node& node = index_.model().nodes[id];
        // Its readers decode stored weights themselves.
        if (!floats_.contains(node.input(0)))
            return;
        draft_.removeNode(id);
        draft_.bypass(node.output(0), floatsFor(node.input(0)));
        leftovers_.append_range(node.inputs);
        ++changes_;
    }

    ValueId coder(GraphId graph, std::string_view opType, ValueId input, const CodedValue& coding,
                  ValueId output = {})
    {
        std::vector inputs{input, coding.scale};
        if (coding.zero)
            inputs.push_back(coding.zero);
        return draft_.addOperation(graph, opType, inputs, {}, output);
    }

    ValueId valueFor(const FloatInput& input, NodeId reader, std::size_t position)
    {
        const Node& node = index_.model().nodes[reader];
        const Overloaded convert{
            [](ValueId value) { return value; },
            [&](const CodedValue& coded) {
                return floats_.contains(coded.codes)
                           ? floatsFor(coded.codes)
                           : coder(node.graph, "DequantizeLinear", coded.codes, coded);
            },
            [&](const DecodedWeights& weights) {
                return draft_.addConstant(
                    node.graph,
                    fmt::format("{}_weights_{}", index_.model().nameOf(reader), position),
                    weights.tensor);
            }};
        return std::visit(convert, input);
    }

    void rewrite(NodeId id, const FloatForm& form)
    {
        const Node& old = index_.model().nodes[id];
        Node node{.name = old.name,
                  .opType = form.opType,
                  .outputs = {form.result},
                  .attributes = form.attributes,
                  .graph = old.graph,
                  .otherFields = old.otherFields};
        for (const FloatInput& input : form.inputs)
            node.inputs.push_back(valueFor(input, id, node.inputs.size()));
        if (form.bias || form.coding)
            node.outputs[0] = draft_.addValue(old.graph, draft_.nameOf(form.result) + "_float");
        const ValueId own = node.outputs[0];
        draft_.rewire(id) = std::move(node);
        if (form.bias)
            draft_.addOperation(old.graph, "Add", {own, form.bias}, {}, form.result);
        if (form.coding) {
            coder(old.graph, "QuantizeLinear", own, *form.coding, form.result);
            floats_[form.result] = {own, *form.coding,
                                    builtInOperators().purposeOf("", form.opType) !=
                                            Purpose::Activation &&
                                        !form.opType.contains("Pool")};
            leftovers_.push_back(form.result);
        }
        leftovers_.append_range(old.inputs);
        for (const NodeId scaling : form.scalingNodes) {
            draft_.removeNode(scaling);
            leftovers_.append_range(
                index_.model().nodes[scaling].inputs | std::views::filter([&](ValueId input) {
                    const NodeId producer = input ? index_.definition(input).producer : NodeId{};
                    return producer != id && !std::ranges::contains(form.scalingNodes, producer);
                }));
        }
        ++changes_;
    }

    /// For a node that only picks or moves integers.
    void copyForFloats(Node node)
    {
        const Operator* op = operatorOf(index_.model(), node);
        const bool keepsElements = (op && op->traits.data == DataRole::Moved) ||
                                   node.is("MaxPool") || node.is("Resize") || node.is("Split");
        if (!keepsElements || node.is("Pad") || node.is("Concat") ||
            (node.is("MaxPool") && node.output(1)))
            return;
        const CodedValue coding = floats_.at(node.input(0)).coding;
        node.inputs[0] = floatsFor(node.input(0));
        for (ValueId& output : node.outputs) {
            const ValueId copy = draft_.addValue(node.graph, draft_.nameOf(output) + "_float");
            floats_[std::exchange(output, copy)] = {copy, coding};
            leftovers_.push_back(copy);
        }
        draft_.addNode(std::move(node));
    }

    Draft& draft_;
    const ModelIndex& index_;
    /// For coded values, the floats that they were made of.
    std::unordered_map<ValueId, Origin> floats_;
    std::vector<ValueId> leftovers_;
    std::size_t changes_ = 0;
};

std::vector<NodeId> requantisingReadersOf(const ModelIndex& index, ValueId value)
{
    std::vector<NodeId> readers;
    for (const Use& use : value ? index.uses(value) : std::span<const Use>{}) {
        if (use.input == 0 && requantizes(index.model().nodes[use.node]))
            readers.push_back(use.node);
    }
    return readers;
}

void tidy(Draft& draft, const Dequantiser& dequantiser)
{
    std::vector<ValueId> leftovers = dequantiser.leftovers();
    draft.settle();
    std::erase_if(leftovers,
                  [&](ValueId value) { return !value || !draft.before().contains(value); });
    removeLeftovers(draft, std::move(leftovers));
}

} // namespace

bool hasQuantisedResult(const ModelIndex& index, NodeId node)
{
    return std::ranges::any_of(
        requantisingReadersOf(index, index.model().nodes[node].output(0)),
        [&](NodeId reader) { return index.model().nodes[reader].opType == "QuantizeLinear"; });
}

FIXPOINT_EDIT(DequantiseNode)

void DequantiseNode::apply(Draft& draft) const
{
    const ModelIndex& index = draft.before();
    Dequantiser dequantiser(draft);
    dequantiser.visit(node);
    for (const NodeId reader : requantisingReadersOf(index, index.model().nodes[node].output(0))) {
        dequantiser.visit(reader);
        for (const NodeId next :
             requantisingReadersOf(index, index.model().nodes[reader].output(0)))
            dequantiser.visit(next);
    }
    if (dequantiser.changes() == 0)
        refuse("{} is in no quantised form that Fixpoint knows", describeNode(index.model(), node));
    tidy(draft, dequantiser);
}

FIXPOINT_EDIT(RemoveQuantisation)

void RemoveQuantisation::apply(Draft& draft)
{
    if (draft.types().hasErrors())
        refuse("Mend the model's errors first");
    draft.promise().changesNumbers = true;
    Dequantiser dequantiser(draft);
    for (const GraphId graph : draft.before().graphs()) {
        for (const NodeId node : draft.before().graph(graph).order) {
            draft.checkStop();
            dequantiser.visit(node);
        }
    }
    if (dequantiser.changes() == 0)
        refuse("The model has no quantised node in a form that Fixpoint knows");
    tidy(draft, dequantiser);
    for (const SiteId site : draft.types().order()) {
        const Node& node = draft.types().nodeAt(site);
        if (requantizes(node) || node.is("DynamicQuantizeLinear"))
            draft.warn(draft.types().nodeIdAt(site),
                       "it stays, as a port or a node of an unknown form needs its integers");
    }
}

} // namespace fixpoint
