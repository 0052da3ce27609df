#include "core/api/model_state.h"
#include "core/io/model_encoder.h"
#include "core/io/model_file.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"

#include <ranges>

// A model with its weights apart.

namespace fixpoint::api {
namespace {

class Loan final : public ByteSource {
public:
    explicit Loan(WeightApart weight) : weight_(std::move(weight)) {}

    std::size_t position() const { return weight_.position; }
    std::uint64_t size() const override { return weight_.size.value_or(0); }
    Result<> read(std::uint64_t offset, std::span<char> into) const override
    {
        return weight_.read(offset, into).transform_error([](std::string message) {
            return Error{std::move(message)};
        });
    }

private:
    WeightApart weight_;
};

std::vector<Shared<Tensor>*> denseWeightsOf(fixpoint::Model& model)
{
    std::vector<Shared<Tensor>*> weights;
    for (Initializer& weight : model.graphs.edit(fixpoint::Model::mainGraph).initializers.edit()) {
        if (!weight.tensor->sparse)
            weights.push_back(&weight.tensor);
    }
    return weights;
}

WeightApart weightApart(std::size_t position, const Bytes& data)
{
    const auto read = [data](std::uint64_t offset, std::span<char> into) {
        return tryTo([&] { orRefuse(data.read(offset, into)); });
    };
    const auto* loan = dynamic_cast<const Loan*>(data.source());
    const bool isWholeLoan = loan && loan->size() == data.size();
    return {position, data.size(), read,
            isWholeLoan ? std::optional(loan->position()) : std::nullopt};
}

} // namespace

Expected<Model> Model::fromParts(ModelParts parts, Holding holding, Settings settings)
{
    return tryTo([&] {
        fixpoint::Model model = orRefuse(loadModelFromBytes(Bytes(std::move(parts.proto))));
        model.header.edit().source.file = parts.file;
        const std::vector<Shared<Tensor>*> weights = denseWeightsOf(model);
        for (WeightApart& weight : parts.weights) {
            if (weight.position >= weights.size())
                refuse("The model has no initializer at position {}", weight.position);
            Tensor& tensor = weights[weight.position]->edit();
            weight.size = weight.size ? weight.size : rawSize(tensor);
            tensor.encoding = Tensor::Encoding::Raw;
            tensor.data = Bytes(std::make_shared<const Loan>(std::move(weight)));
            if (holding == Holding::Copy)
                tensor.data = Bytes(orRefuse(tensor.data.readAll()));
        }
        const std::string title = parts.file.empty() ? "model" : parts.file.string();
        Expected<Model> whole = Model(std::make_shared<ModelState>(
            Snapshot{std::move(model), title, contextOf(std::move(settings))}));
        for (const std::filesystem::path& file : parts.operatorFiles)
            whole = whole.and_then([&](const Model& each) { return each.withOperators(file); });
        if (!whole)
            refuse("{}", whole.error());
        Snapshot bound = *whole->state_;
        bound.options.bindings = Bindings(parts.sizes.begin(), parts.sizes.end());
        return Model(std::make_shared<ModelState>(std::move(bound)));
    });
}

Expected<ModelParts> Model::parts(bool withTypes) const
{
    // A call for each smaller one would cost more than its copy.
    constexpr std::uint64_t smallestApart = 4096;
    return tryTo([&] {
        fixpoint::Model model = withTypes ? state_->withTypes() : state_->model;
        ModelParts parts{.file = model.header->source.file,
                         .sizes = {std::from_range, state_->options.bindings},
                         .operatorFiles = state_->operatorFiles};
        for (std::size_t next = 0; Shared<Tensor>* weight : denseWeightsOf(model)) {
            const std::size_t position = next++;
            if ((*weight)->encoding != Tensor::Encoding::Raw ||
                (*weight)->data.size() < smallestApart)
                continue;
            Tensor& header = weight->edit();
            parts.weights.push_back(weightApart(position, std::exchange(header.data, {})));
            header.encoding = Tensor::Encoding::Fields;
        }
        TensorWriter tensors;
        tensors.keepMissingData();
        parts.proto = orRefuse(modelBytes(model, std::move(tensors)));
        return parts;
    });
}

} // namespace fixpoint::api
