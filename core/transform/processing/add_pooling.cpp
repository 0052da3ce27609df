#include "core/edit/declare.h"
#include "core/ir/port_roles.h"
#include "core/samples/setup.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/processing/node_writer.h"

namespace fixpoint {

struct AddPooling {
    static constexpr EditInfo info{
        .name = "add_pooling",
        .title = "Add Pooling for an Embedding",
        .purpose = "Adds the output 'sentence_embedding', with one vector for each sample. Tokens "
                   "that the model's mask hides do not count. The old outputs stay.",
        .example = "--states last_hidden_state --pooling mean",
        .sentence = "Pool {states}"};

    ValueId states;
    std::string pooling;
    bool normalises = true;

    Parameters parameters()
    {
        return {needs("states", &states, "The output with a vector for each token")
                    .labelled("Tokens", Parameter::Among::Outputs),
                takes("pooling", &pooling,
                      "Which tokens count: mean, first or last. By default the folder tells")
                    .labelled("Pooling")
                    .choosing({std::from_range, namesOf(Pooling{})}),
                takes("normalise", &normalises, "Give each vector a length of 1")};
    }

    std::string suggest(const Situation& now)
    {
        const Model& model = now.types.model();
        for (const Declaration& output : *model.main().outputs) {
            if (!states && now.types.type(output.value).rank() == 3)
                states = output.value;
        }
        pooling = api::nameOf(setupOf(model).value_or(Setup{}).pooling);
        return {};
    }

    void apply(Draft& draft) const
    {
        const std::optional<Pooling> chosen = pooling.empty()
                                                  ? orRefuse(setupOf(draft.model())).pooling
                                                  : api::valueNamed<Pooling>(pooling);
        if (!chosen)
            refuse("The pooling must be mean, first or last, not {}", inQuotes(pooling));
        raiseOpsetTo(draft, 13, "the ReduceSum that pooling takes");
        const Type type = floatsWithThreeAxes(draft, states);
        const ValueId mask = maskIn(draft.types());
        const DType maskType = mask ? draft.types().type(mask).dtype : DType::Unknown;

        NodeWriter nodes(draft);
        nodes.name("states", inFloat32(draft, states, type.dtype));
        nodes.integers("token_axis", {1});
        nodes.integers("last_axis", {-1});
        nodes.integers("feature_axis", {2});
        nodes.integers("start", {0});
        nodes.real("one", 1);
        nodes.real("tiny", 1e-12);
        if (mask) {
            nodes.name("mask", inFloat32(draft, mask, maskType));
            nodes.write("seen = Unsqueeze (mask, feature_axis)");
        } else {
            nodes.write(R"(column = Slice (states, start, token_axis, feature_axis)
                           column_shape = Shape (column)
                           seen = Expand (one, column_shape))");
        }
        nodes.name("weights", nodes["seen"]);
        if (chosen != Pooling::Mean) {
            nodes.constant("counted_axis", tensorOfIntegers(DType::Int64, {}, Tokens{1}));
            nodes.write(fmt::format(R"(rank = CumSum <reverse = {:d}> (seen, counted_axis)
                                       is_outermost = Equal (rank, one)
                                       outermost = Cast <to = 1> (is_outermost)
                                       weights = Mul (seen, outermost))",
                                    chosen == Pooling::Last));
        }
        ValueId result = nodes.write(fmt::format(
            R"(weighted = Mul (states, weights)
               total = ReduceSum <keepdims = 0> (weighted, token_axis)
               count = ReduceSum <keepdims = 0> (weights, token_axis)
               divisor = Max (count, one)
               {} = Div (total, divisor))",
            normalises ? "pooled" : "sentence_embedding"));
        if (normalises)
            result = nodes.write(R"(squares = Mul (pooled, pooled)
                                    squared_length = ReduceSum (squares, last_axis)
                                    length = Sqrt (squared_length)
                                    safe_length = Max (length, tiny)
                                    sentence_embedding = Div (pooled, safe_length))");
        const Shape& shape = *type.shape;
        draft.addOutput({result, Type::tensor(DType::Float32,
                                              Shape{asDimParam(shape[0]), asDimParam(shape[2])})});
        draft.promise().ports.outputsMayChange = true;
    }

private:
    static ValueId maskIn(const TypedGraph& types)
    {
        for (const Declaration& input : *types.model().main().inputs) {
            if (roleOfPort(types.model().values[input.value].name) == PortRole::Mask &&
                types.type(input.value).rank() == 2)
                return input.value;
        }
        return {};
    }
};

FIXPOINT_EDIT(AddPooling)

} // namespace fixpoint
