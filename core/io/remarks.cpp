#include "core/io/remarks.h"

#include "core/ir/model_index.h"
#include "core/support/text.h"
#include "core/wire/onnx_fields.h"
#include "core/wire/wire_reader.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

namespace fixpoint {
namespace {

bool isNameLetter(char letter)
{
    return absl::ascii_isalnum(static_cast<unsigned char>(letter)) || letter == '_';
}

bool readsAsTypeOrNumber(std::string_view name)
{
    constexpr auto words = std::to_array<std::string_view>(
        {"seq", "map", "optional", "sparse_tensor", "inf", "infinity", "nan"});
    const std::string firstWord = lowerCase(name.substr(0, name.find('_')));
    return parseDType(name) || std::ranges::contains(words, name) ||
           std::ranges::contains(std::span(words).last(3), firstWord);
}

/// Whether encoded fields hold a text or a message that is not empty; under one tag, if given.
bool saysSomething(const std::string& fields, std::optional<WireTag> tag = std::nullopt)
{
    if (fields.empty())
        return false;
    WireSource source((Bytes(fields)));
    for (WireReader field(source); field.next();) {
        const bool isDelimited = field.tag() == packed(field.tag());
        const bool isWanted = tag ? field.tag() == *tag : isDelimited;
        if (isWanted && !field.text().empty())
            return true;
    }
    return false;
}

bool nodeHasRemarks(const Node& node)
{
    const auto tensorHasRemarks = [](const Shared<Tensor>& tensor) {
        return saysSomething(tensor->otherFields);
    };
    return saysSomething(node.otherFields) ||
           std::ranges::any_of(node.attributes, [&](const Attribute& attribute) {
               return saysSomething(attribute.stored, AttributeField::DocString) ||
                      std::ranges::any_of(attribute.tensors(), tensorHasRemarks);
           });
}

bool graphHasRemarks(const Model& model, const Graph& graph)
{
    const auto anyRemarks = [](const std::vector<Declaration>& declarations) {
        return std::ranges::any_of(declarations, [](const Declaration& declaration) {
            return saysSomething(declaration.otherFields);
        });
    };
    const auto isRemarkedNode = [&](NodeId node) { return nodeHasRemarks(model.nodes[node]); };
    const auto isRemarkedWeight = [](const Initializer& initializer) {
        return saysSomething(initializer.tensor->otherFields);
    };
    return saysSomething(graph.otherFields) || (graph.parent && !isPlainName(graph.name)) ||
           anyRemarks(*graph.inputs) || anyRemarks(*graph.outputs) ||
           anyRemarks(*graph.valueInfo) || std::ranges::any_of(*graph.nodes, isRemarkedNode) ||
           std::ranges::any_of(*graph.initializers, isRemarkedWeight);
}

} // namespace

bool isPlainName(std::string_view name)
{
    return !name.empty() && !absl::ascii_isdigit(static_cast<unsigned char>(name.front())) &&
           std::ranges::all_of(name, isNameLetter) && !readsAsTypeOrNumber(name);
}

std::string plainBodyName(std::string_view name)
{
    std::string plain(name);
    std::ranges::replace_if(plain, std::not_fn(isNameLetter), '_');
    return isPlainName(plain) ? plain : "_" + plain;
}

bool hasRemarks(const Model& model)
{
    const ModelIndex index(model);
    return std::ranges::any_of(
               index.graphs(),
               [&](GraphId graph) { return graphHasRemarks(model, model.graphs[graph]); }) ||
           std::ranges::any_of(*model.functions, [](const Function& function) {
               return saysSomething(function.otherFields, FunctionField::Metadata);
           });
}

} // namespace fixpoint
