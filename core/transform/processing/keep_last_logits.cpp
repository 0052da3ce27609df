#include "core/edit/declare.h"
#include "core/edit/interface_edits.h"
#include "core/ir/port_roles.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/processing/node_writer.h"

namespace fixpoint {

struct KeepLastLogits {
    static constexpr EditInfo info{
        .name = "keep_last_logits",
        .title = "Keep Only the Last Logits",
        .purpose = "Lets a decoder give the logits of its last token only, which is all that "
                   "writing text needs. Where it can, it cuts ahead of the last layer, which "
                   "spares that work. Padding must come before the tokens.",
        .example = "--logits logits",
        .sentence = "Keep the last token of {logits}"};

    ValueId logits;

    Parameters parameters()
    {
        return {needs("logits", &logits, "The output with the axes batch, token and vocabulary")
                    .labelled("Logits", Parameter::Among::Outputs)};
    }

    std::string suggest(const Situation& now)
    {
        for (const Declaration& output : *now.types.model().main().outputs) {
            if (roleOfPort(now.types.model().values[output.value].name) == PortRole::Logits)
                logits = output.value;
        }
        return {};
    }

    void apply(Draft& draft) const
    {
        raiseOpsetTo(draft, 11, "the Slice that this takes");
        floatsWithThreeAxes(draft, logits);
        const Definition& source = draft.before().definition(logits);
        if (!source.isOutput || !source.producer)
            refuse("{} is no output that the model computes", inQuotes(draft.nameOf(logits)));
        Type type = declarableType(draft.types(), logits);
        (*type.shape)[1] = 1;

        PortMap& ports = draft.promise().ports;
        ports.outputsMayChange = true;
        const NodeId head = headOf(draft.types());
        if (!head) {
            ports.joints = {{draft.nameOf(cutOutput(draft, type)), draft.nameOf(logits)}};
            return;
        }
        // The source vouches for all up to the head, and a copy that is cut last for the rest.
        Draft reference(draft.before(), draft.context());
        cutOutput(reference, type);
        draft.promise().addedPart = {std::move(reference).finish().model};
        const ValueId states = draft.model().nodes[head].input(0);
        ports.joints = {{draft.nameOf(states), draft.nameOf(states)}};
        const ValueId last = lastTokenOf(draft, states);
        draft.rewire(head).inputs[0] = last;
        SetType{logits, type}.apply(draft);
    }

private:
    static ValueId lastTokenOf(Draft& draft, ValueId value)
    {
        NodeWriter nodes(draft);
        nodes.name("all", value);
        nodes.integers("from_last", {-1});
        nodes.integers("to_end", {INT64_MAX});
        nodes.integers("token_axis", {1});
        return nodes.write("last_token = Slice (all, from_last, to_end, token_axis)");
    }

    /// Gives the value that now holds the logits of all tokens.
    ValueId cutOutput(Draft& draft, const Type& type) const
    {
        const Definition source = draft.before().definition(logits);
        const ValueId all = draft.addValue(Model::mainGraph, "all_logits");
        draft.rewire(source.producer).outputs[source.output] = all;
        for (const Use& use : draft.before().uses(logits))
            draft.rewire(use.node).inputs[use.input] = all;
        draft.addOperation(Model::mainGraph, "Identity", {lastTokenOf(draft, all)}, {}, logits);
        SetType{logits, type}.apply(draft);
        return all;
    }

    /// The product with the vocabulary, if each token goes from there to the logits by itself.
    NodeId headOf(const TypedGraph& types) const
    {
        const ModelIndex& index = types.index();
        for (ValueId value = logits; index.definition(value).producer;) {
            const NodeId id = index.definition(value).producer;
            const Node& node = types.model().nodes[id];
            const bool isShared =
                value == logits ? !index.uses(value).empty()
                                : index.uses(value).size() > 1 || index.definition(value).isOutput;
            if (isShared || !node.input(0) || types.type(node.input(0)).rank() != 3)
                return {};
            const std::size_t otherRank =
                node.input(1) ? types.type(node.input(1)).rank().value_or(maxRank) : 0;
            if ((node.is("MatMul") && otherRank == 2) || node.opType == "MatMulNBits")
                return id;
            constexpr std::array byToken{"Add", "Cast", "Div", "Identity", "Mul", "Tanh"};
            if (otherRank > 1 ||
                std::ranges::none_of(byToken, [&](const char* name) { return node.is(name); }))
                return {};
            value = node.input(0);
        }
        return {};
    }
};

FIXPOINT_EDIT(KeepLastLogits)

} // namespace fixpoint
