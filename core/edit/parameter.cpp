#include "core/edit/parameter.h"

namespace fixpoint {

Parameter Parameter::labelled(std::string_view text, Among offer) &&
{
    label = text;
    among = offer;
    return std::move(*this);
}

Parameter Parameter::withLines() &&
{
    isLong = true;
    return std::move(*this);
}

Parameter Parameter::choosing(std::vector<std::string> texts) &&
{
    choices = std::move(texts);
    return std::move(*this);
}

std::string_view Parameter::typeName() const
{
    // In the order of Field.
    static constexpr auto names = std::to_array<std::string_view>(
        {"switch", "integer",  "integer", "number", "text",  "text",      "path",       "node",
         "value",  "graph",    "type",    "dtype",  "side",  "attribute", "tensor",     "model",
         "sizes",  "integers", "numbers", "texts",  "nodes", "values",    "attributes", "tensors"});
    static_assert(names.size() == std::variant_size_v<Field>);
    return names.at(field.index());
}

Parameter needs(std::string_view key, Parameter::Field field, std::string_view description)
{
    return {.key = key, .field = field, .description = description, .label = description};
}

Parameter takes(std::string_view key, Parameter::Field field, std::string_view description)
{
    Parameter parameter = needs(key, field, description);
    parameter.isRequired = false;
    return parameter;
}

} // namespace fixpoint
