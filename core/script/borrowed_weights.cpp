#include "core/script/borrowed_weights.h"

#include "core/ir/model_index.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <map>

namespace fixpoint {
namespace {

/// A reference is a tensor of bytes: this, and then the weight's key in the lender.
constexpr std::string_view referenceMark = "Fixpoint borrows the weight ";
constexpr std::uint64_t smallestBorrowed = 1024;

using WeightChange = std::function<std::optional<Tensor>(const std::string& key, const Tensor&)>;

/// Offers each initializer and tensor attribute for a change, with a key that a save keeps.
Model withChangedWeights(Model model, const WeightChange& change)
{
    const ModelIndex index(model);
    const Model& old = index.model();
    for (const GraphId graph : index.graphs()) {
        const std::vector<Initializer>& initializers = *old.graphs[graph].initializers;
        for (std::size_t place = 0; place < initializers.size(); ++place) {
            const auto& [value, tensor] = initializers[place];
            if (auto changed = change(old.values[value].name, *tensor))
                model.graphs.edit(graph).initializers.edit()[place].tensor = std::move(*changed);
        }
        for (const NodeId id : *old.graphs[graph].nodes) {
            const Node& node = old.nodes[id];
            for (std::size_t place = 0; place < node.attributes.size(); ++place) {
                const Attribute& attribute = node.attributes[place];
                if (attribute.type != AttributeType::Tensor || !attribute.tensor() ||
                    !node.output(0))
                    continue;
                if (auto changed = change(old.values[node.output(0)].name + "." + attribute.name,
                                          *attribute.tensor()))
                    model.nodes.edit(id).attributes[place].value = Shared(std::move(*changed));
            }
        }
    }
    return model;
}

/// Sibling bodies may use one name, and such a key tells nothing.
std::map<std::string, Tensor> weightsByUniqueKey(const Model& model)
{
    std::map<std::string, Tensor> weights;
    std::vector<std::string> repeated;
    withChangedWeights(model, [&](const std::string& key, const Tensor& tensor) {
        if (!weights.emplace(key, tensor).second)
            repeated.push_back(key);
        return std::nullopt;
    });
    for (const std::string& key : repeated)
        weights.erase(key);
    return weights;
}

Tensor describedLike(Tensor tensor, const Tensor& other)
{
    tensor.name = other.name;
    tensor.otherFields = other.otherFields;
    return tensor;
}

std::optional<std::string> keyInReference(const Tensor& tensor)
{
    if (tensor.dtype != DType::UInt8 || tensor.data.size() < referenceMark.size() ||
        tensor.data.slice(0, referenceMark.size()).readAll() != referenceMark)
        return std::nullopt;
    return orRefuse(tensor.data.readAll()).substr(referenceMark.size());
}

} // namespace

Model withoutWeightsOf(Model model, const Model& lender)
{
    const std::map<std::string, Tensor> lent = weightsByUniqueKey(lender);
    std::map<Bytes::Place, std::string> keys;
    for (const auto& [key, tensor] : lent) {
        if (tensor.data.size() >= smallestBorrowed && !tensor.sparse)
            keys.emplace(tensor.data.place(), key);
    }
    const auto borrow = [&](const std::string&, const Tensor& tensor) -> std::optional<Tensor> {
        const auto key = keys.find(tensor.data.place());
        if (key == keys.end() || tensor.sparse || tensor.type() != lent.at(key->second).type())
            return std::nullopt;
        const std::string reference = std::string(referenceMark) + key->second;
        return describedLike(
            {DType::UInt8, {std::ssize(reference)}, Tensor::Encoding::Raw, Bytes(reference)},
            tensor);
    };
    return withChangedWeights(std::move(model), borrow);
}

Result<Model> withWeightsFrom(Model model, const Model& lender)
{
    const std::map<std::string, Tensor> lent = weightsByUniqueKey(lender);
    const auto giveBack = [&](const std::string&, const Tensor& tensor) -> std::optional<Tensor> {
        const std::optional<std::string> key = keyInReference(tensor);
        if (!key)
            return std::nullopt;
        if (!lent.contains(*key))
            refuse("it no longer has the weight {}", inQuotes(*key));
        return describedLike(lent.at(*key), tensor);
    };
    return attempt([&] { return withChangedWeights(std::move(model), giveBack); });
}

} // namespace fixpoint
