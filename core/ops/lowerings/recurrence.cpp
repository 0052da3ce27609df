#include "core/ops/lowerings/term.h"
#include "core/support/text.h"

// A recurrent layer of a fixed length, step by step. Every value of a step is [1, batch, features].

namespace fixpoint::lowerings {
namespace {

/// One direction of an RNN, a GRU or an LSTM.
class RecurrentPass {
public:
    enum Input : std::size_t {
        Data,
        Weights,
        Recurrence,
        Biases,
        Lengths,
        FirstHidden,
        FirstCell,
        Peepholes
    };

    RecurrentPass(OpsetStep& node, std::int64_t direction)
        : node_(node),
          direction_(direction),
          width_(input(node, Recurrence).size(2)),
          recurrence_(own(Recurrence).transposed({0, 2, 1})),
          hidden_(firstState(FirstHidden)),
          cell_(firstState(FirstCell))
    {
    }

    /// Returns the hidden states of all steps, in the order of the data.
    Term run(Term data, bool isReversed)
    {
        const std::int64_t rows = recurrence_.size(2);
        Term fed = data.into(
            "MatMul",
            {own(Weights).reshaped({rows, input(node_, Weights).dim(2)}).transposed({1, 0})});
        if (node_.input(Biases)) {
            fed = fed + own(Biases).sliced(1, 0, rows);
            recurrentBias_ = own(Biases).sliced(1, rows, 2 * rows);
        }
        std::vector<Term> states;
        const std::int64_t length = data.size(0);
        for (std::int64_t count = 0; count < length; ++count) {
            const std::int64_t time = isReversed ? length - 1 - count : count;
            step(fed.sliced(0, time, time + 1));
            states.push_back(hidden_);
        }
        if (isReversed)
            std::ranges::reverse(states);
        return concat(states, 0);
    }

    Term hidden() const { return hidden_; }
    Term cell() const { return cell_; }

private:
    Term own(Input index) const
    {
        return input(node_, index).sliced(0, direction_, direction_ + 1);
    }

    Term firstState(Input index) const
    {
        if (!node_.input(index))
            return input(node_, Data).number(0).into("Expand", {node_.list({1, 1, width_})});
        const Term all = node_.integer("layout") != 0 ? input(node_, index).transposed({1, 0, 2})
                                                      : input(node_, index);
        return all.sliced(0, direction_, direction_ + 1);
    }

    /// The gates from `first` up to `end`.
    Term gates(Term all, std::int64_t first, std::int64_t end) const
    {
        return all.sliced(-1, first * width_, end * width_);
    }
    Term gate(Term all, std::int64_t place) const { return gates(all, place, place + 1); }

    Term recurring(Term state, std::int64_t first, std::int64_t end) const
    {
        const Term product = state.into("MatMul", {gates(recurrence_, first, end)});
        return recurrentBias_ ? product + gates(*recurrentBias_, first, end) : product;
    }

    /// `place` counts among the `count` activations of one direction.
    Term activated(Term x, std::size_t place, std::size_t count, const char* usual) const
    {
        const auto names = node_.get<std::vector<std::string>>("activations");
        const std::size_t index = static_cast<std::size_t>(direction_) * count + place;
        const std::string name = index < names.size() ? names[index] : usual;
        for (const char* known : {"Sigmoid", "Tanh", "Relu"}) {
            if (lowerCase(name) == lowerCase(known))
                return x.into(known);
        }
        refuse("its activation {} has no other form", inQuotes(name));
    }

    void step(Term fed)
    {
        if (node_.signature().name == "LSTM")
            stepOfLstm(fed);
        else if (node_.signature().name == "GRU")
            stepOfGru(fed);
        else
            hidden_ = activated(fed + recurring(hidden_, 0, 1), 0, 1, "Tanh");
    }

    void stepOfLstm(Term fed)
    {
        enum Gate : std::int64_t { In, Out, Forget, Candidate, Count };
        const Term sums = fed + recurring(hidden_, 0, Count);
        const auto opening = [&](Gate place) {
            const Term sum = gate(sums, place);
            return activated(node_.input(Peepholes) ? sum + gate(own(Peepholes), place) * cell_
                                                    : sum,
                             0, 3, "Sigmoid");
        };
        const Term kept = opening(Forget) * cell_;
        cell_ = kept + opening(In) * activated(gate(sums, Candidate), 1, 3, "Tanh");
        hidden_ = opening(Out) * activated(cell_, 2, 3, "Tanh");
    }

    void stepOfGru(Term fed)
    {
        enum Gate : std::int64_t { Update, Reset, Candidate, Count };
        const Term openings =
            activated(gates(fed, 0, Candidate) + recurring(hidden_, 0, Candidate), 0, 2, "Sigmoid");
        const Term reset = gate(openings, Reset);
        const Term remembered = node_.integer("linear_before_reset") != 0
                                    ? reset * recurring(hidden_, Candidate, Count)
                                    : recurring(reset * hidden_, Candidate, Count);
        const Term candidate = activated(gate(fed, Candidate) + remembered, 1, 2, "Tanh");
        const Term update = gate(openings, Update);
        hidden_ = (1 - update) * candidate + update * hidden_;
    }

    OpsetStep& node_;
    std::int64_t direction_;
    std::int64_t width_;
    Term recurrence_;
    std::optional<Term> recurrentBias_;
    Term hidden_;
    Term cell_;
};

void unrolled(OpsetStep& node)
{
    constexpr std::int64_t mostSteps = 512;
    refuseAttributes(node, {"clip", "input_forget"});
    const bool batchLeads = node.integer("layout") != 0;
    const Term data = batchLeads ? input(node, 0).transposed({1, 0, 2}) : input(node, 0);
    if (data.size(0) > mostSteps)
        refuse("it has more than {} steps", mostSteps);
    const auto isWhole = [&](std::int64_t length) { return length == data.size(0); };
    if (!std::ranges::all_of(listOf(node, "sequence_lens", RecurrentPass::Lengths), isWhole))
        refuse("its sequences differ in length");

    std::vector<Term> all;
    std::vector<Term> hidden;
    std::vector<Term> cells;
    for (const std::int64_t direction :
         integersFrom(0, input(node, RecurrentPass::Weights).size(0))) {
        RecurrentPass pass(node, direction);
        all.push_back(
            pass.run(data, direction == 1 || node.text("direction") == "reverse").unsqueezed({1}));
        hidden.push_back(pass.hidden());
        cells.push_back(pass.cell());
    }
    const Integers stateOrder = batchLeads ? Integers{1, 0, 2} : Integers{0, 1, 2};
    node.replaceBy({batchLeads ? concat(all, 1).transposed({2, 0, 1, 3}) : concat(all, 1),
                    concat(hidden, 0).transposed(stateOrder),
                    concat(cells, 0).transposed(stateOrder)});
}

} // namespace

std::vector<Lowering> ofRecurrence()
{
    return {{"RNN GRU LSTM", "step by step", unrolled}};
}

} // namespace fixpoint::lowerings
