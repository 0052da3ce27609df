#include "core/io/onnx_text.h"

#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <onnx/defs/parser.h>
#include <onnx/defs/printer.h>

#include <algorithm>
#include <sstream>

namespace fixpoint {
namespace {

constexpr int maxBracketNesting = 4 * maxGraphNesting;

/// onnx's parser recurses without a limit of its own.
void checkNesting(std::string_view text)
{
    int depth = 0;
    for (const char letter : text) {
        if (letter == '{' || letter == '(' || letter == '[')
            ++depth;
        else if (letter == '}' || letter == ')' || letter == ']')
            depth = std::max(depth - 1, 0);
        if (depth > maxBracketNesting)
            refuse("it nests brackets more than {} deep, which is the limit", maxBracketNesting);
    }
}

/// onnx reports "[ParseError at position (line: 3 column: 9)]\nError context: ...\nthe cause".
std::string describeParseError(std::string_view report)
{
    const std::size_t open = report.find('(');
    const std::size_t close = report.find(')');
    if (!report.starts_with("[ParseError") || close == std::string_view::npos)
        return fmt::format("it is not valid ONNX text: {}", printable(elided(report, 200)));
    std::string place(report.substr(open + 1, close - open - 1));
    std::erase(place, ':');
    return fmt::format("it is not valid ONNX text at {}: {}", place,
                       printable(elided(report.substr(report.rfind('\n') + 1), 200)));
}

onnx::ModelProto parseProto(std::string_view source)
{
    const std::string text(withoutByteOrderMark(source));
    if (text.contains('\0'))
        refuse("it is not UTF-8 text; if it is UTF-16, save it as UTF-8");
    checkNesting(text);
    onnx::ModelProto proto;
    try {
        onnx::OnnxParser parser(text.c_str());
        if (const auto status = parser.Parse(proto); !status.IsOK())
            throw Refusal{describeParseError(status.ErrorMessage())};
    } catch (const std::exception& error) {
        refuse("it is not valid ONNX text: a number or a name cannot be read ({})",
               printable(error.what()));
    }
    return proto;
}

void normalizeTensor(onnx::TensorProto& proto)
{
    WireSource source(Bytes(proto.SerializeAsString()));
    ExternalFiles none(std::nullopt);
    const Result<std::string> raw = rawData(readTensor(WireReader(source), none));
    if (!raw)
        return;
    proto.clear_float_data();
    proto.clear_double_data();
    proto.clear_int32_data();
    proto.clear_int64_data();
    proto.clear_uint64_data();
    proto.clear_data_location();
    proto.set_raw_data(*raw);
}

/// Removes the differences that mean nothing: encodings, and empty strings that are spelled out.
void normalize(google::protobuf::Message& message, TextFidelity fidelity)
{
    using Field = google::protobuf::FieldDescriptor;
    if (auto* tensor = dynamic_cast<onnx::TensorProto*>(&message))
        normalizeTensor(*tensor);
    if (auto* attribute = dynamic_cast<onnx::AttributeProto*>(&message);
        attribute && attribute->has_t())
        attribute->mutable_t()->clear_name();
    const google::protobuf::Reflection& access = *message.GetReflection();
    std::vector<const Field*> fields;
    access.ListFields(message, &fields);
    for (const Field* field : fields) {
        const bool isRemark = field->name() == "doc_string" || field->name() == "metadata_props";
        if ((isRemark && fidelity == TextFidelity::SameGraph) ||
            (field->cpp_type() == Field::CPPTYPE_STRING && !field->is_repeated() &&
             access.GetString(message, field).empty())) {
            access.ClearField(&message, field);
        } else if (field->message_type() && !field->is_repeated()) {
            normalize(*access.MutableMessage(&message, field), fidelity);
        } else if (field->message_type()) {
            for (int index = 0; index < access.FieldSize(message, field); ++index)
                normalize(*access.MutableRepeatedMessage(&message, field, index), fidelity);
        }
    }
}

} // namespace

Result<Model> parseModelText(std::string_view text,
                             const std::optional<std::filesystem::path>& folder)
{
    return attempt([&] {
        const onnx::ModelProto proto = parseProto(text);
        if (proto.opset_import().empty())
            refuse(
                R"(it imports no opset; start it with <ir_version: 8, opset_import: ["" : 17]>)");
        return orRefuse(decodeModel(Bytes(proto.SerializeAsString()), folder));
    });
}

Result<std::string> modelText(const Model& model, TextFidelity fidelity)
{
    return attempt([&] {
        onnx::ModelProto proto;
        if (!proto.ParseFromString(orRefuse(modelBytes(model))))
            refuse("The model is too large for ONNX text");
        std::ostringstream text;
        text << proto << '\n';
        auto readBack = attempt([&] { return parseProto(text.view()); });
        if (readBack) {
            normalize(proto, fidelity);
            normalize(*readBack, fidelity);
        }
        if (!readBack || readBack->SerializeAsString() != proto.SerializeAsString())
            refuse("ONNX text cannot hold this model exactly; use .onnx");
        return std::move(text).str();
    });
}

} // namespace fixpoint
