#include "core/repair/evidence/proposal.h"

#include "core/edit/interface_edits.h"
#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint {
namespace {

class Proposer {
public:
    Proposer(const TypedGraph& types, ScopeId scope)
        : types_(types), index_(types.index()), scope_(scope)
    {
    }

    Proposal finish() && { return std::move(proposal_); }

    /// False where it is none of these.
    template <class... Known>
    bool addOneOf(const Edit& edit)
    {
        return ((edit.as<Known>() && add(*edit.as<Known>())) || ...);
    }

    bool add(const SetAttribute& edit)
    {
        std::vector<Attribute>& attributes = node(edit.node).attributes;
        std::erase_if(attributes,
                      [&](const Attribute& old) { return old.name == edit.attribute.name; });
        attributes.push_back(edit.attribute);
        return true;
    }

    bool add(const SetOperator& edit)
    {
        node(edit.node).opType = edit.opType;
        node(edit.node).domain = edit.domain;
        return true;
    }

    bool add(const Connect& edit)
    {
        std::vector<ValueId>& inputs = node(edit.node).inputs;
        inputs.resize(std::max(inputs.size(), edit.input + 1));
        inputs[edit.input] = edit.value;
        return true;
    }

    bool add(const ConnectConstant& edit)
    {
        return add(Connect{edit.node, edit.input, newConstant(edit.tensor)});
    }

    bool add(const Redirect& edit)
    {
        for (const Use& use : index_.uses(edit.value))
            add(Connect{use.node, use.input, edit.with});
        return !index_.definition(edit.value).isOutput;
    }

    bool add(const DeleteNodes& edit)
    {
        proposal_.bypassed = edit.nodes.at(0);
        const Node& gone = types_.model().nodes[proposal_.bypassed];
        return edit.reconnect && edit.nodes.size() == 1 &&
               add(Redirect{gone.output(0), gone.input(0)});
    }

    bool add(const SetConstant& edit) { return retype(edit.value, typeWithContents(edit.tensor)); }
    bool add(const SetType& edit) { return retype(edit.value, types_.sizes().resolve(edit.type)); }

    bool add(const TransposeConstant& edit)
    {
        Type type = types_.type(types_.slot(scope_, edit.value)).withoutContents();
        if (type.shape)
            std::ranges::reverse(*type.shape);
        return retype(edit.value, std::move(type));
    }

    bool add(const InsertNode& edit)
    {
        Node inserted{.opType = edit.opType,
                      .domain = edit.domain,
                      .inputs = {edit.value},
                      .outputs = {newValue()},
                      .attributes = edit.attributes,
                      .graph = types_.scope(scope_).graph};
        for (const Tensor& constant : edit.constants)
            inserted.inputs.push_back(newConstant(constant));
        inserted.inputs.append_range(edit.operands);
        const ValueId output = proposal_.newNodes.emplace_back(std::move(inserted)).outputs[0];
        return edit.consumer ? add(Connect{edit.consumer, edit.input, output})
                             : add(Redirect{edit.value, output});
    }

private:
    Node& node(NodeId id)
    {
        return proposal_.changedNodes.try_emplace(id, types_.model().nodes[id]).first->second;
    }
    ValueId newValue() { return ValueId{types_.model().values.size() + newValues_++}; }

    ValueId newConstant(const Tensor& tensor)
    {
        const ValueId value = newValue();
        retype(value, typeWithContents(tensor));
        return value;
    }

    bool retype(ValueId value, Type type)
    {
        proposal_.sources[value] = std::move(type);
        return true;
    }

    const TypedGraph& types_;
    const ModelIndex& index_;
    ScopeId scope_;
    Proposal proposal_;
    std::size_t newValues_ = 0;
};

} // namespace

std::optional<Proposal> Proposal::of(const TypedGraph& types, ScopeId scope,
                                     std::span<const Edit> edits)
{
    Proposer proposer(types, scope);
    for (const Edit& edit : edits) {
        if (!proposer.addOneOf<SetAttribute, SetOperator, Connect, ConnectConstant, Redirect,
                               DeleteNodes, SetConstant, SetType, TransposeConstant, InsertNode>(
                edit))
            return std::nullopt;
    }
    return std::move(proposer).finish();
}

} // namespace fixpoint
