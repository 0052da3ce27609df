#include "core/io/onnx_printer.h"

#include "core/io/onnx_text.h"
#include "core/io/remarks.h"
#include "core/io/tensor_codec.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <fmt/ranges.h>
#include <onnx/defs/parser.h>

#include <cmath>

namespace fixpoint {
namespace {

constexpr std::size_t indentStep = 3;

std::string quotedText(std::string_view text)
{
    std::string quoted = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\')
            quoted += '\\';
        quoted += letter;
    }
    return quoted + '"';
}

std::string spelledName(const std::string& name)
{
    return isPlainName(name) ? name : quotedText(name);
}

/// The shortest text that reads back as the same number.
template <class Real>
std::string spelledReal(Real real)
{
    if (std::fpclassify(real) != FP_SUBNORMAL)
        return fmt::format("{}", real);
    // The parser takes a subnormal number for an underflow, unless it has all its digits.
    constexpr int allDigits = sizeof(Real) == sizeof(float) ? 112 : 767;
    return fmt::format("{:.{}g}", static_cast<double>(real), allDigits);
}

/// In an attribute, the point is what makes it a float.
std::string spelledAttributeReal(float real)
{
    const std::string text = spelledReal(real);
    return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

template <class List, class Spell>
std::string spelledList(const List& list, const Spell& spell, std::string_view separator = ", ")
{
    std::string text;
    for (std::string_view before; const auto& entry : list) {
        text += std::exchange(before, separator);
        text += spell(entry);
        if (text.size() > largestModelText)
            refuse("the text would be larger than the limit of {} MB", largestModelText >> 20U);
    }
    return text;
}

const std::string& spelledDType(std::int32_t number)
{
    if (!isValid(dtypeFromNumber(number)))
        refuse("it has a tensor type without a known element type");
    if (!onnx::TensorProto::DataType_IsValid(number))
        refuse("the syntax has no word for {}", dtypeFromNumber(number));
    return onnx::PrimitiveTypeNameMap::ToString(number);
}

std::string spelledDim(const onnx::TensorShapeProto::Dimension& dim)
{
    if (dim.has_dim_value())
        return std::to_string(dim.dim_value());
    return dim.has_dim_param() ? spelledName(dim.dim_param()) : "?";
}

/// "float" is a scalar, and "float[]" has an unknown rank.
template <class TensorType>
std::string spelledTensorType(const TensorType& type)
{
    if (type.has_shape() && type.shape().dim().empty())
        return spelledDType(type.elem_type());
    return fmt::format("{}[{}]", spelledDType(type.elem_type()),
                       spelledList(type.shape().dim(), spelledDim, ","));
}

std::string spelledType(const onnx::TypeProto& type)
{
    switch (type.value_case()) {
    case onnx::TypeProto::kTensorType:
        return spelledTensorType(type.tensor_type());
    case onnx::TypeProto::kSparseTensorType:
        return fmt::format("sparse_tensor({})", spelledTensorType(type.sparse_tensor_type()));
    case onnx::TypeProto::kSequenceType:
        return fmt::format("seq({})", spelledType(type.sequence_type().elem_type()));
    case onnx::TypeProto::kOptionalType:
        return fmt::format("optional({})", spelledType(type.optional_type().elem_type()));
    case onnx::TypeProto::kMapType:
        return fmt::format("map({}, {})", spelledDType(type.map_type().key_type()),
                           spelledType(type.map_type().value_type()));
    default:
        refuse("it has a type that is only partly declared");
    }
}

std::string spelledDeclaration(const onnx::ValueInfoProto& declaration)
{
    if (declaration.type().value_case() == onnx::TypeProto::VALUE_NOT_SET)
        return spelledName(declaration.name());
    return spelledType(declaration.type()) + " " + spelledName(declaration.name());
}

std::string spelledElements(Tensor tensor)
{
    const DType dtype = tensor.dtype;
    if (dtype == DType::String)
        return spelledList(orRefuse(stringsOf(tensor)), quotedText);
    if (dtype == DType::Float32 || dtype == DType::Complex64)
        return spelledList(orRefuse(realsOf(tensor)), spelledReal<float>, ",");
    if (dtype == DType::Float64 || dtype == DType::Complex128)
        return spelledList(orRefuse(realsOf(tensor)), spelledReal<double>, ",");
    // Narrow floats are spelled as their bits, and types below 8 bits as their packed bytes.
    if (!isInteger(dtype) || bitWidth(dtype) < 8) {
        const DType unit = bitWidth(dtype) == 16 ? DType::UInt16 : DType::UInt8;
        std::string raw = orRefuse(rawData(tensor));
        const std::int64_t count = std::ssize(raw) * 8 / bitWidth(unit);
        tensor = tensorOfRaw(unit, {count}, std::move(raw));
    }
    const auto spell = [&](std::int64_t integer) {
        return isUnsigned(dtype) ? std::to_string(static_cast<std::uint64_t>(integer))
                                 : std::to_string(integer);
    };
    return spelledList(orRefuse(integersOf(tensor)), spell, ",");
}

/// `label` stands between the type and the elements.
std::string spelledTensor(const onnx::TensorProto& tensor, std::string_view label)
{
    const std::string& dtype = spelledDType(tensor.data_type());
    const std::string dims =
        tensor.dims().empty() ? "" : fmt::format("[{}]", fmt::join(tensor.dims(), ","));
    return fmt::format("{}{} {}{{{}}}", dtype, dims, label, spelledElements(tensorOfProto(tensor)));
}

std::string spelledGraph(const onnx::GraphProto& graph, std::string_view name, std::size_t indent);

std::string spelledValue(const onnx::AttributeProto& attribute, std::size_t indent)
{
    using Proto = onnx::AttributeProto;
    if (!attribute.ref_attr_name().empty())
        return "@" + spelledName(attribute.ref_attr_name());
    switch (attribute.type()) {
    case Proto::INT:
        return std::to_string(attribute.i());
    case Proto::INTS:
        return fmt::format("[{}]", fmt::join(attribute.ints(), ", "));
    case Proto::FLOAT:
        return spelledAttributeReal(attribute.f());
    case Proto::FLOATS:
        return fmt::format("[{}]", spelledList(attribute.floats(), spelledAttributeReal));
    case Proto::STRING:
        return quotedText(attribute.s());
    case Proto::STRINGS:
        return fmt::format("[{}]", spelledList(attribute.strings(), quotedText));
    case Proto::TENSOR: {
        const std::string& name = attribute.t().name();
        return spelledTensor(attribute.t(), isPlainName(name) ? name + " " : "");
    }
    case Proto::GRAPH:
        return spelledGraph(attribute.g(), plainBodyName(attribute.g().name()), indent);
    case Proto::TYPE_PROTO:
        return spelledType(attribute.tp());
    default:
        refuse("the attribute {} is of the type {}", inQuotes(attribute.name()),
               onnx::AttributeTypeNameMap::ToString(attribute.type()));
    }
}

std::string spelledAttribute(const onnx::AttributeProto& attribute, std::size_t indent)
{
    return fmt::format("{}: {} = {}", attribute.name(),
                       onnx::AttributeTypeNameMap::ToString(attribute.type()),
                       spelledValue(attribute, indent));
}

std::string spelledNode(const onnx::NodeProto& node, std::size_t indent)
{
    std::string text(indent, ' ');
    if (!node.name().empty())
        text += fmt::format("[{}] ", spelledName(node.name()));
    text += spelledList(node.output(), spelledName) + " = ";
    if (!node.domain().empty())
        text += node.domain() + ".";
    text += node.op_type();
    if (!node.overload().empty())
        text += ":" + node.overload();
    const std::string inputs = fmt::format(" ({})", spelledList(node.input(), spelledName));
    if (node.attribute().empty())
        return text + inputs + "\n";
    const auto spell = [&](const auto& attribute) { return spelledAttribute(attribute, indent); };
    const std::string attributes = fmt::format(" <{}>", spelledList(node.attribute(), spell));
    const bool hasBody = std::ranges::any_of(node.attribute(), &onnx::AttributeProto::has_g);
    return text + (hasBody ? inputs + attributes : attributes + inputs) + "\n";
}

/// What follows the ports of a graph or function: its constants and declarations, then its nodes.
std::string spelledContents(const std::vector<std::string>& entries, const onnx::NodeList& nodes,
                            std::size_t indent)
{
    const std::string margin(indent, ' ');
    const std::string inner(indent + indentStep, ' ');
    std::string text = " ";
    if (!entries.empty())
        text = fmt::format("\n{}<{}>\n{}", inner,
                           spelledList(entries, std::identity{}, ",\n " + inner), margin);
    const auto spell = [&](const auto& node) { return spelledNode(node, indent + indentStep); };
    return fmt::format("{}{{\n{}{}}}", text, spelledList(nodes, spell, ""), margin);
}

std::string spelledGraph(const onnx::GraphProto& graph, std::string_view name, std::size_t indent)
{
    if (!graph.sparse_initializer().empty())
        refuse("it has sparse initializers");
    std::vector<std::string> entries;
    for (const onnx::TensorProto& tensor : graph.initializer())
        entries.push_back(spelledTensor(tensor, spelledName(tensor.name()) + " = "));
    for (const onnx::ValueInfoProto& declaration : graph.value_info())
        entries.push_back(spelledDeclaration(declaration));
    return fmt::format("{} ({}) => ({}){}", name, spelledList(graph.input(), spelledDeclaration),
                       spelledList(graph.output(), spelledDeclaration),
                       spelledContents(entries, graph.node(), indent));
}

/// The keys and values in angle brackets before a model or function.
class PrintedHeader {
public:
    void add(std::string_view key, std::string_view value)
    {
        lines_.push_back(fmt::format("{:{}}{}: {}", "", indentStep, key, value));
    }

    void addText(std::string_view key, std::string_view text)
    {
        if (!text.empty())
            add(key, quotedText(text));
    }

    void addOpsets(const onnx::OpsetIdList& opsets)
    {
        const auto spell = [](const onnx::OperatorSetIdProto& opset) {
            return fmt::format("{} : {}", quotedText(opset.domain()), opset.version());
        };
        add("opset_import", fmt::format("[{}]", spelledList(opsets, spell)));
    }

    std::string text() const { return fmt::format("<\n{}\n>\n", fmt::join(lines_, ",\n")); }

private:
    std::vector<std::string> lines_;
};

std::string spelledFunction(const onnx::FunctionProto& function)
{
    PrintedHeader header;
    header.addText("domain", function.domain());
    header.addText("overload", function.overload());
    header.addOpsets(function.opset_import());
    header.addText("doc_string", function.doc_string());
    std::vector<std::string> attributes;
    for (const std::string& name : function.attribute())
        attributes.push_back(spelledName(name));
    for (const onnx::AttributeProto& fallback : function.attribute_proto())
        attributes.push_back(spelledAttribute(fallback, 0));
    std::vector<std::string> entries;
    for (const onnx::ValueInfoProto& declaration : function.value_info())
        entries.push_back(spelledDeclaration(declaration));
    return fmt::format("\n{}{} {}({}) => ({}){}\n", header.text(), spelledName(function.name()),
                       attributes.empty() ? "" : fmt::format("<{}> ", fmt::join(attributes, ", ")),
                       spelledList(function.input(), spelledName),
                       spelledList(function.output(), spelledName),
                       spelledContents(entries, function.node(), 0));
}

} // namespace

std::string printedModel(const onnx::ModelProto& model)
{
    PrintedHeader header;
    if (model.has_ir_version())
        header.add("ir_version", std::to_string(model.ir_version()));
    header.addOpsets(model.opset_import());
    header.addText("producer_name", model.producer_name());
    header.addText("producer_version", model.producer_version());
    header.addText("domain", model.domain());
    if (model.has_model_version())
        header.add("model_version", std::to_string(model.model_version()));
    header.addText("doc_string", model.doc_string());
    const auto spellEntry = [](const onnx::StringStringEntryProto& entry) {
        return quotedText(entry.key()) + ": " + quotedText(entry.value());
    };
    if (!model.metadata_props().empty())
        header.add("metadata_props",
                   fmt::format("[{}]", spelledList(model.metadata_props(), spellEntry)));
    const std::array parts{header.text(),
                           spelledGraph(model.graph(), spelledName(model.graph().name()), 0) + "\n",
                           spelledList(model.functions(), spelledFunction, "")};
    return spelledList(parts, std::identity{}, "");
}

std::string spelledFloat(float real)
{
    return spelledReal(real);
}

std::string spelledDouble(double real)
{
    return spelledReal(real);
}

Tensor tensorOfProto(const onnx::TensorProto& proto)
{
    WireSource source(Bytes(proto.SerializeAsString()));
    ExternalFiles none(std::nullopt);
    return readTensor(WireReader(source), none);
}

} // namespace fixpoint
