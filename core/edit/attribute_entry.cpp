#include "core/edit/attribute_entry.h"

#include "core/edit/node_edits.h"
#include "core/ir/attribute_text.h"
#include "core/support/text.h"
#include "core/tensor/sparse_tensor.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_text.h"

#include <ranges>

namespace fixpoint {

Result<Edit> editForAttributeText(const Model& model, NodeId node, const std::string& name,
                                  AttributeType type, std::string_view text)
{
    return attempt([&]() -> Edit {
        if (text.size() > 1 && text.starts_with('@') &&
            model.functionAround(model.nodes[node].graph))
            return SetAttribute{
                node, {.name = name, .type = type, .reference = std::string(text.substr(1))}};
        if (holdsGraphs(type))
            return AddBody{node, name, isList(type)};
        if (!holdsTensors(type))
            return SetAttribute{node, orRefuse(parseAttribute(name, type, text))};
        std::vector<Shared<Tensor>> tensors;
        const auto add = [&](std::string_view elements) {
            tensors.emplace_back(
                orRefuse(withElements(blankTensor(type), orRefuse(parseTensor(elements, {})))));
        };
        if (isList(type)) {
            for (const auto part : std::views::split(trimmed(text), ';'))
                add(std::string_view(part));
        } else {
            add(text);
        }
        return editForTensors(node, name, type, std::move(tensors));
    });
}

Edit editForTensors(NodeId node, const std::string& name, AttributeType type,
                    std::vector<Shared<Tensor>> tensors)
{
    return SetAttribute{
        node, {name, type, isList(type) ? AttributeValue(std::move(tensors)) : tensors.at(0)}};
}

Tensor blankTensor(AttributeType type)
{
    const Tensor empty = tensorOfRaw(DType::Float32, {0}, {});
    return type == AttributeType::SparseTensor || type == AttributeType::SparseTensors
               ? *asSparse(empty)
               : empty;
}

} // namespace fixpoint
