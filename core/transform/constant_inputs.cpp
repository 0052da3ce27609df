#include "core/transform/constant_inputs.h"

#include "core/edit/declare.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_text.h"

namespace fixpoint {

std::size_t makeWeightsConstant(Draft& draft, std::optional<DType> only)
{
    const ModelIndex& index = draft.before();
    const std::size_t count =
        std::erase_if(draft.graph(Model::mainGraph).inputs.edit(), [&](const Declaration& input) {
            const Tensor* stored = index.initializerOf(input.value);
            return stored && !index.isStoredConstant(input.value) &&
                   only.value_or(stored->dtype) == stored->dtype;
        });
    draft.settle();
    return count;
}

struct FreezeWeights {
    static constexpr EditInfo info{
        .name = "freeze_weights",
        .title = "Make Stored Inputs Constant",
        .purpose =
            "Takes the weights off the list of inputs, where old exporters put them. Callers can "
            "no longer override them, and inference and runtimes can rely on them.",
        .sentence = "Make the stored inputs constant"};

    static void apply(Draft& draft) { makeWeightsConstant(draft); }
};

FIXPOINT_EDIT(FreezeWeights)

struct FixInput {
    static constexpr EditInfo info{
        .name = "fix_input",
        .title = "Fix an Input to a Value",
        .purpose = "Turns an input into a constant. The elements are typed as a number, as a list, "
                   "or as `int64[2, 2] = 1, 2, 3, 4`.",
        .example = "--input sr --value 16000",
        .followUp = "simplify"};

    ValueId input;
    std::string value;

    Parameters parameters()
    {
        return {needs("input", &input, "The input").labelled("Input", Parameter::Among::Inputs),
                needs("value", &value, "Its elements").labelled("Value")};
    }

    std::string suggest(const Situation& now)
    {
        if (now.values.size() == 1 && now.types.index().definition(now.values[0]).isInput())
            input = now.values[0];
        return {};
    }

    std::string describe(const Model& before) const
    {
        return fmt::format("Fix {} to {}", inQuotes(before.values[input].name), elided(value, 40));
    }

    void apply(Draft& draft) const
    {
        const Definition source = draft.before().definition(input);
        if (!source.isInput() || draft.model().values[input].graph != Model::mainGraph)
            refuse("{} is not an input of the model", inQuotes(draft.nameOf(input)));
        Graph& main = draft.graph(Model::mainGraph);
        Tensor tensor = tensorFor((*main.inputs)[source.input].type, draft.nameOf(input));
        std::erase_if(main.inputs.edit(),
                      [&](const Declaration& each) { return each.value == input; });
        std::erase_if(main.initializers.edit(),
                      [&](const Initializer& old) { return old.value == input; });
        draft.defineConstant(input, std::move(tensor));
    }

private:
    Tensor tensorFor(const Type& declared, std::string_view name) const
    {
        Tensor like{.dtype = declared.dtype};
        for (const Dim dim : declared.shape.value_or(Shape{}))
            like.dims.push_back(dim.number().value_or(1));
        Tensor tensor = orRefuse(parseTensor(value, like));
        const auto fits = [](Dim wanted, std::int64_t size) {
            return !wanted.isNumber() || wanted == size;
        };
        if (!declared.isTensor() || tensor.dtype != declared.dtype ||
            (declared.shape && !std::ranges::equal(*declared.shape, tensor.dims, fits)))
            refuse("{} is {}, but the value is {}", inQuotes(name), declared, tensor.type());
        return tensor;
    }
};

FIXPOINT_EDIT(FixInput)

} // namespace fixpoint
