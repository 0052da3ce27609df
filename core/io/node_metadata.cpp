#include "core/io/node_metadata.h"

#include "core/io/entry_codec.h"
#include "core/wire/onnx_fields.h"
#include "core/wire/wire_reader.h"

namespace fixpoint {

std::optional<std::string> metadataOf(const Node& node, std::string_view key)
{
    if (!node.otherFields.contains(key))
        return std::nullopt;
    const auto find = [&]() -> std::optional<std::string> {
        WireSource source(Bytes(node.otherFields));
        for (WireReader fields(source); fields.next();) {
            if (fields.tag() != NodeField::Metadata)
                continue;
            if (MetadataEntry entry = readEntry(fields.message()); entry.key == key)
                return std::move(entry.value);
        }
        return std::nullopt;
    };
    return attempt(find).value_or(std::nullopt);
}

} // namespace fixpoint
