#include "core/infer/types/outcome_cache.h"

#include "core/io/attribute_codec.h"

#include <algorithm>
#include <bit>

namespace fixpoint {
namespace {

constexpr std::size_t longestKeyPart = 4096;

template <class T>
void append(std::string& key, T value)
{
    const auto bytes = std::bit_cast<std::array<char, sizeof(std::array<T, 1>)>>(value);
    key.append(bytes.data(), bytes.size());
}

void appendText(std::string& key, std::string_view text)
{
    append(key, static_cast<std::uint32_t>(text.size()));
    key += text;
}

/// False where the attribute is too large, or not at hand, to be part of a key.
bool appendAttribute(std::string& key, const Attribute& attribute)
{
    if (attribute.stored.size() > longestKeyPart)
        return false;
    if (attribute.stored.empty()) {
        WireWriter encoded;
        writePlainFields(encoded, attribute);
        appendText(key, encoded.toString());
    } else {
        appendText(key, attribute.stored);
    }
    const Tensor* tensor = attribute.tensor();
    if (!tensor)
        return attribute.tensors().empty();
    const auto data = tensor->data.inMemory();
    if (!data || data->size() > longestKeyPart || tensor->sparse || tensor->external)
        return false;
    append(key, tensor->dtype);
    append(key, tensor->encoding);
    append(key, tensor->dims.size());
    for (const std::int64_t dim : tensor->dims)
        append(key, dim);
    appendText(key, *data);
    return true;
}

} // namespace

const Type* OutcomeCache::intern(Type type)
{
    return &*types_.insert(std::move(type)).first;
}

const NodeResult* OutcomeCache::keep(Outcome outcome)
{
    NodeResult& result = results_.emplace_back(std::move(outcome));
    for (Type& type : std::exchange(result.outcome.outputs, {}))
        result.outputs.push_back(intern(std::move(type)));
    return &result;
}

bool OutcomeCache::buildKey(const Operator& op, const NodeView& node, bool imitatesOnnx)
{
    key_.clear();
    append(key_, &op);
    append(key_, imitatesOnnx);
    append(key_, static_cast<std::uint32_t>(node.inputs.size()));
    for (const Type* input : node.inputs)
        append(key_, input);
    append(key_, static_cast<std::uint32_t>(node.outputs.size()));
    for (const ValueId output : node.outputs)
        append(key_, static_cast<bool>(output));
    return std::ranges::all_of(node.attributes, [&](const Attribute& attribute) {
        return appendAttribute(key_, attribute);
    });
}

const NodeResult* OutcomeCache::evaluate(const Operator& op, const NodeView& node, RuleHost& host)
{
    const bool hasKey = buildKey(op, node, host.imitatesOnnx());
    if (const auto found = hasKey ? byKey_.find(key_) : byKey_.end(); found != byKey_.end())
        return found->second;
    ++evaluations_;
    const NodeResult* result = keep(fixpoint::evaluate(op, node, host));
    // A new symbol is named after this very node.
    if (hasKey && result->outcome.introduced.empty())
        byKey_.emplace(key_, result);
    return result;
}

} // namespace fixpoint
