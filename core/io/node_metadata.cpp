#include "core/io/node_metadata.h"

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
            if (fields.field() != NodeField::Metadata)
                continue;
            std::array<std::string, 2> pair;
            for (WireReader entry = fields.message(); entry.next();)
                pair[entry.field() == PairField::First ? 0 : 1] = entry.text();
            if (pair[0] == key)
                return pair[1];
        }
        return std::nullopt;
    };
    return attempt(find).value_or(std::nullopt);
}

} // namespace fixpoint
