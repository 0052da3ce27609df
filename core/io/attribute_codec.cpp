#include "core/io/attribute_codec.h"

#include "core/io/type_codec.h"
#include "core/support/overloaded.h"
#include "core/wire/onnx_fields.h"

#include <cstring>

namespace fixpoint {
namespace {

template <class List>
List& listIn(AttributeValue& value)
{
    return std::holds_alternative<List>(value) ? std::get<List>(value) : value.emplace<List>();
}

void appendFloats(const WireReader& field, std::vector<float>& floats)
{
    std::string bytes;
    field.appendFixed(bytes);
    for (std::size_t offset = 0; offset + sizeof(float) <= bytes.size(); offset += sizeof(float))
        std::memcpy(&floats.emplace_back(), bytes.data() + offset, sizeof(float));
}

/// Writers may leave out a zero, an empty string and an empty list.
AttributeValue emptyValue(AttributeType type)
{
    switch (type) {
    case AttributeType::Float:
        return 0.0F;
    case AttributeType::Int:
        return std::int64_t{0};
    case AttributeType::String:
        return std::string();
    case AttributeType::Floats:
        return std::vector<float>();
    case AttributeType::Ints:
        return std::vector<std::int64_t>();
    case AttributeType::Strings:
        return std::vector<std::string>();
    case AttributeType::Tensors:
    case AttributeType::SparseTensors:
        return std::vector<Shared<Tensor>>();
    case AttributeType::Graphs:
        return std::vector<GraphId>();
    case AttributeType::TypeProtos:
        return std::vector<Type>();
    default:
        return {};
    }
}

/// Reads a field that holds no tensor and no graph. Returns its type, or Undefined for any other.
AttributeType readPlainValue(const WireReader& field, AttributeValue& value)
{
    switch (field.tag()) {
    case AttributeField::Float:
        value = field.real();
        return AttributeType::Float;
    case AttributeField::Int:
        value = field.integer();
        return AttributeType::Int;
    case AttributeField::String:
        value = std::string(field.text());
        return AttributeType::String;
    case AttributeField::Floats:
    case packed(AttributeField::Floats):
        appendFloats(field, listIn<std::vector<float>>(value));
        return AttributeType::Floats;
    case AttributeField::Ints:
    case packed(AttributeField::Ints):
        field.appendIntegers(listIn<std::vector<std::int64_t>>(value));
        return AttributeType::Ints;
    case AttributeField::Strings:
        listIn<std::vector<std::string>>(value).emplace_back(field.text());
        return AttributeType::Strings;
    case AttributeField::TypeProtos:
        listIn<std::vector<Type>>(value).push_back(readType(field.message()));
        return AttributeType::TypeProtos;
    default:
        return AttributeType::Undefined;
    }
}

/// Where a writer has filled the fields of several types, the attribute's own type counts.
void keepValueOfOwnType(Attribute& attribute)
{
    AttributeValue own;
    WireSource source(Bytes(attribute.stored));
    for (WireReader field(source); field.next();) {
        if (AttributeValue trial; readPlainValue(field, trial) == attribute.type)
            readPlainValue(field, own);
    }
    if (own.index() != 0)
        attribute.value = std::move(own);
}

} // namespace

Attribute readAttribute(WireReader message, ExternalFiles& files,
                        const std::function<GraphId(WireReader)>& addBody)
{
    Attribute attribute;
    AttributeValue& value = attribute.value;
    AttributeValue tensorOrGraph;
    std::optional<WireReader> tensor;
    std::optional<WireReader> sparseTensor;
    std::optional<WireReader> graph;
    std::optional<WireReader> type;
    bool mixesTypes = false;
    while (message.next()) {
        switch (message.tag()) {
        case AttributeField::Tensor:
            message.mergeInto(tensor);
            continue;
        case AttributeField::SparseTensor:
            message.mergeInto(sparseTensor);
            continue;
        case AttributeField::Graph:
            message.mergeInto(graph);
            continue;
        case AttributeField::Tensors:
            listIn<std::vector<Shared<Tensor>>>(tensorOrGraph)
                .emplace_back(readTensor(message.message(), files));
            continue;
        case AttributeField::SparseTensors:
            listIn<std::vector<Shared<Tensor>>>(tensorOrGraph)
                .emplace_back(readSparseTensor(message.message(), files));
            continue;
        case AttributeField::Graphs:
            listIn<std::vector<GraphId>>(tensorOrGraph).push_back(addBody(message.message()));
            continue;
        case AttributeField::Name:
            attribute.name = message.text();
            break;
        case AttributeField::Reference:
            attribute.reference = message.text();
            break;
        case AttributeField::Type:
            if (static_cast<std::uint64_t>(message.integer()) <=
                static_cast<std::uint64_t>(AttributeType::TypeProtos))
                attribute.type = static_cast<AttributeType>(message.integer());
            break;
        case AttributeField::TypeProto:
            message.mergeInto(type);
            break;
        default: {
            const std::size_t earlier = value.index();
            readPlainValue(message, value);
            mixesTypes = mixesTypes || (earlier != 0 && earlier != value.index());
        }
        }
        message.keep(attribute.stored);
    }
    if (mixesTypes)
        keepValueOfOwnType(attribute);
    if (type)
        value = Shared(readType(*type));
    if (graph)
        tensorOrGraph = addBody(*graph);
    else if (tensor)
        tensorOrGraph = Shared(readTensor(*tensor, files));
    else if (sparseTensor)
        tensorOrGraph = Shared(readSparseTensor(*sparseTensor, files));
    if (tensorOrGraph.index() != 0)
        value = std::move(tensorOrGraph);
    if (attribute.type == AttributeType::Undefined)
        attribute.type = Attribute::of({}, value).type;
    else if (value.index() == 0 && attribute.reference.empty())
        value = emptyValue(attribute.type);
    return attribute;
}

void writePlainFields(WireWriter& writer, const Attribute& attribute)
{
    if (!attribute.stored.empty()) {
        writer.encoded(attribute.stored);
        return;
    }
    writer.text(AttributeField::Name, attribute.name);
    std::visit(Overloaded{
                   [&](float real) { writer.real(AttributeField::Float, real); },
                   [&](std::int64_t integer) { writer.integer(AttributeField::Int, integer); },
                   [&](const std::string& text) { writer.text(AttributeField::String, text); },
                   [&](const std::vector<float>& reals) {
                       for (const float real : reals)
                           writer.real(AttributeField::Floats, real);
                   },
                   [&](const std::vector<std::int64_t>& integers) {
                       for (const std::int64_t integer : integers)
                           writer.integer(AttributeField::Ints, integer);
                   },
                   [&](const std::vector<std::string>& texts) {
                       for (const std::string& text : texts)
                           writer.text(AttributeField::Strings, text);
                   },
                   [&](const Shared<Type>& type) {
                       writer.message(AttributeField::TypeProto, [&] { writeType(writer, *type); });
                   },
                   [&](const std::vector<Type>& types) {
                       for (const Type& type : types)
                           writer.message(AttributeField::TypeProtos,
                                          [&] { writeType(writer, type); });
                   },
                   [](const auto&) {},
               },
               attribute.value);
    writer.integer(AttributeField::Type, static_cast<std::int64_t>(attribute.type));
    writer.textUnlessEmpty(AttributeField::Reference, attribute.reference);
}

} // namespace fixpoint
