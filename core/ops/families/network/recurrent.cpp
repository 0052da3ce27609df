#include "core/ops/families/network/network.h"
#include "core/ops/families/network/parameters.h"
#include "core/ops/steps/steps.h"

namespace fixpoint {
namespace {

enum RecurrentInput : std::size_t {
    Steps,
    Weights,
    Recurrence,
    Bias,
    Lengths,
    Hidden,
    Cell,
    Peepholes
};

template <int Gates>
void recurrent(RuleContext& node)
{
    const bool isBatchFirst = node.intAttributeOr("layout", 0, {.min = 0, .max = 1}) == 1;
    const auto data = node.dims<3>(Steps);
    const Dim steps = data.at(isBatchFirst ? 1 : 0);
    Expected batch{data.at(isBatchFirst ? 0 : 1), "the batch size"};
    const Expected directions{node.stringAttribute("direction") == "bidirectional" ? 2 : 1,
                              "the number of directions"};
    const Expected hidden{node.hasAttribute("hidden_size")
                              ? Dim(node.intAttribute("hidden_size", {.min = 1}))
                              : node.dims<3>(Recurrence)[2],
                          "hidden_size"};

    const auto requireGates = [&](std::size_t input, int perUnit, std::optional<Expected> last) {
        const std::string meaning = fmt::format("{} times hidden_size", perUnit);
        std::vector<Expected> axes{
            directions, perUnit == 1 ? hidden : Expected{hidden.size * perUnit, meaning}};
        if (last)
            axes.push_back(*last);
        requireShape(node, input, axes);
    };
    requireGates(Weights, Gates, Expected{data[2], "the input's feature size"});
    requireGates(Recurrence, Gates, hidden);
    requireGates(Bias, 2 * Gates, std::nullopt);
    requireGates(Peepholes, 3, std::nullopt);
    // RNN's default lists two activations whatever its direction, and exporters copy that.
    if (Gates > 1 && node.hasAttribute("activations"))
        node.require(equal(static_cast<std::int64_t>(node.listLength("activations")),
                           directions.size * (Gates - 1)),
                     "the number of activations");
    requireShape(node, Lengths, {batch});
    for (const std::size_t state : {Hidden, Cell}) {
        const Dim agreed = isBatchFirst ? requireShape(node, state, {batch, directions, hidden})[0]
                                        : requireShape(node, state, {directions, batch, hidden})[1];
        batch.size = batch.size.isKnown() ? batch.size : agreed;
    }

    Shape shape = isBatchFirst ? Shape{batch.size, directions.size, hidden.size}
                               : Shape{directions.size, batch.size, hidden.size};
    node.setShape(1, shape);
    node.setShape(2, shape);
    shape.insert(shape.begin() + (isBatchFirst ? 1 : 0), steps);
    node.setShape(0, shape);
}

} // namespace

Family recurrentFamily()
{
    const Choice direction{"direction", {"forward", "reverse", "bidirectional"}};
    return {"Recurrent layers",
            Purpose::Layer,
            "",
            {
                counting(recurs, {"RNN",
                                  recurrent<1>,
                                  {.kinds = KindRules{Lifting::weightsAt({1, 2, 3})},
                                   .steps = steps::recurrent},
                                  {direction}}),
                counting(recurs, {"GRU",
                                  recurrent<3>,
                                  {.kinds = KindRules{Lifting::weightsAt({1, 2, 3})},
                                   .steps = steps::recurrent},
                                  {direction}}),
                counting(recurs, {"LSTM",
                                  recurrent<4>,
                                  {.kinds = KindRules{Lifting::weightsAt({1, 2, 3, 7})},
                                   .steps = steps::recurrent},
                                  {direction}}),
            }};
}

} // namespace fixpoint
