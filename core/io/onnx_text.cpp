#include "core/io/onnx_text.h"

#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/io/onnx_printer.h"
#include "core/io/remarks.h"
#include "core/support/c_locale.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/number_range.h"
#include "core/tensor/tensor_data.h"

#include <absl/strings/ascii.h>
#include <onnx/defs/parser.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <charconv>

namespace fixpoint {
namespace {

constexpr int maxBracketNesting = 4 * maxGraphNesting;

/// Visits the characters outside strings and comments, and the `#` that starts each comment. Each
/// is a reference into the text.
template <class Visit>
void forEachSyntaxLetter(std::string_view text, const Visit& visit)
{
    bool inString = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '"')
            inString = !inString;
        else if (!inString)
            visit(text[at]);
        if (inString && text[at] == '\\')
            ++at;
        else if (!inString && text[at] == '#')
            at = std::min(text.find('\n', at), text.size());
    }
}

/// onnx's parser recurses without a limit of its own.
void checkNesting(std::string_view text)
{
    int depth = 0;
    forEachSyntaxLetter(text, [&](char letter) {
        if (letter == '{' || letter == '(' || letter == '[')
            ++depth;
        else if (letter == '}' || letter == ')' || letter == ']')
            depth = std::max(depth - 1, 0);
        if (depth > maxBracketNesting)
            refuse("it nests brackets more than {} deep, which is the limit", maxBracketNesting);
    });
}

/// Nothing unless the word is a number that is subnormal, or rounds to 0, in its type.
std::optional<std::string> respelledIfTiny(std::string_view word, bool isDouble)
{
    double real = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), real);
    const double leastNormal = isDouble ? DBL_MIN : FLT_MIN;
    if (error != std::errc() || end != word.end() || real == 0 || !(std::abs(real) < leastNormal))
        return std::nullopt;
    const std::string text =
        isDouble ? spelledDouble(real) : spelledFloat(static_cast<float>(real));
    return text.contains('.') ? text : text + ".0";
}

/// onnx's printer writes subnormal numbers with a few digits, which this parser takes for an
/// underflow. A number is a float, unless it stands in the list of a tensor of doubles.
std::string withTinyNumbersRespelled(std::string_view text)
{
    std::string result;
    std::size_t copied = 0;
    std::string_view word;
    bool typeIsDouble = false;
    bool isInList = false;
    const auto endWord = [&] {
        const std::string_view whole = std::exchange(word, {});
        if (onnx::PrimitiveTypeNameMap::IsTypeName(std::string(whole))) {
            typeIsDouble = whole == "double" || whole == "complex128";
        } else if (const auto respelled = respelledIfTiny(whole, typeIsDouble && isInList)) {
            const auto start = static_cast<std::size_t>(whole.data() - text.data());
            result.append(text, copied, start - copied).append(*respelled);
            copied = start + whole.size();
        }
    };
    forEachSyntaxLetter(text, [&](const char& letter) {
        if (absl::ascii_isalnum(letter) || std::string_view("_.+-").contains(letter)) {
            word = {word.empty() ? &letter : word.data(), &letter + 1};
            return;
        }
        if (!word.empty())
            endWord();
        if (letter != ',' && letter != '#' && !absl::ascii_isspace(letter))
            isInList = letter == '{';
    });
    return result.append(text, copied);
}

/// onnx's parser keeps narrow integers in wide fields, where they would wrap on reading.
void checkIntegers(const onnx::TensorProto& tensor)
{
    const DType dtype = dtypeFromNumber(tensor.data_type());
    if (!(isInteger(dtype) || dtype == DType::Bool) || bitWidth(dtype) < 8 || bitWidth(dtype) > 32)
        return;
    const auto checked = attempt([&] {
        for (const std::int32_t integer : tensor.int32_data())
            checkIntegerFits(integer, dtype);
        for (const std::uint64_t integer : tensor.uint64_data())
            checkIntegerFits(static_cast<std::int64_t>(integer), dtype);
    });
    if (!checked)
        refuse("it has a tensor in which {}", checked.error().message);
}

void finishParsed(onnx::GraphProto& graph);

void finishParsed(onnx::AttrList& attributes)
{
    for (onnx::AttributeProto& attribute : attributes) {
        // `alpha: float = 2` fills both fields, which onnx's own checker refuses.
        if (attribute.type() == onnx::AttributeProto::FLOAT)
            attribute.clear_i();
        checkIntegers(attribute.t());
        if (attribute.has_g())
            finishParsed(*attribute.mutable_g());
    }
}

void finishParsed(onnx::GraphProto& graph)
{
    std::ranges::for_each(graph.initializer(), checkIntegers);
    for (onnx::NodeProto& node : *graph.mutable_node())
        finishParsed(*node.mutable_attribute());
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
    const std::string text = withTinyNumbersRespelled(withoutByteOrderMark(source));
    if (text.contains('\0'))
        refuse("it is not UTF-8 text; if it is UTF-16, save it as UTF-8");
    checkNesting(text);
    onnx::ModelProto proto;
    try {
        const CLocale plainNumbers;
        onnx::OnnxParser parser(text.c_str());
        if (const auto status = parser.Parse(proto); !status.IsOK())
            throw Refusal{describeParseError(status.ErrorMessage())};
    } catch (const Refusal&) {
        throw;
    } catch (const std::exception& error) {
        refuse("it is not valid ONNX text: a number or a name cannot be read ({})",
               printable(error.what()));
    }
    finishParsed(*proto.mutable_graph());
    for (onnx::FunctionProto& function : *proto.mutable_functions()) {
        finishParsed(*function.mutable_attribute_proto());
        for (onnx::NodeProto& node : *function.mutable_node())
            finishParsed(*node.mutable_attribute());
    }
    return proto;
}

void normalizeTensor(onnx::TensorProto& proto)
{
    proto.clear_data_location();
    const Result<std::string> raw = rawData(tensorOfProto(proto));
    if (!raw)
        return;
    proto.clear_float_data();
    proto.clear_double_data();
    proto.clear_int32_data();
    proto.clear_int64_data();
    proto.clear_uint64_data();
    proto.set_raw_data(*raw);
}

void normalizeAttribute(onnx::AttributeProto& attribute, TextFidelity fidelity)
{
    if (attribute.has_t())
        attribute.mutable_t()->clear_name();
    if (attribute.has_g() && fidelity == TextFidelity::SameGraph)
        attribute.mutable_g()->set_name(plainBodyName(attribute.g().name()));
    // Some writers leave out a zero, and others spell out those of all types.
    if (attribute.i() == 0)
        attribute.clear_i();
    if (std::bit_cast<std::uint32_t>(attribute.f()) == 0)
        attribute.clear_f();
}

/// Removes the differences that mean nothing: encodings, and empty strings that are spelled out.
void normalize(google::protobuf::Message& message, TextFidelity fidelity)
{
    using Field = google::protobuf::FieldDescriptor;
    if (auto* tensor = dynamic_cast<onnx::TensorProto*>(&message))
        normalizeTensor(*tensor);
    if (auto* attribute = dynamic_cast<onnx::AttributeProto*>(&message))
        normalizeAttribute(*attribute, fidelity);
    if (auto* declaration = dynamic_cast<onnx::ValueInfoProto*>(&message);
        declaration && declaration->type().ByteSizeLong() == 0)
        declaration->clear_type();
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
                             const std::optional<std::filesystem::path>& file)
{
    return attempt([&] {
        const onnx::ModelProto proto = parseProto(text);
        if (proto.opset_import().empty() && !proto.has_ir_version())
            refuse(
                R"(it imports no opset; start it with <ir_version: 8, opset_import: ["" : 17]>)");
        return orRefuse(decodeModel(Bytes(proto.SerializeAsString()), file));
    });
}

bool hasComments(std::string_view text)
{
    bool found = false;
    forEachSyntaxLetter(text, [&](char letter) { found = found || letter == '#'; });
    return found;
}

Result<std::string> modelText(const Model& model, TextFidelity fidelity)
{
    const auto text = attempt([&] {
        TensorWriter inside;
        const WireWriter encoded = encodeModel(model, inside);
        onnx::ModelProto proto;
        if (encoded.size() > largestModelText)
            refuse("it is larger than the limit of {} MB", largestModelText >> 20U);
        if (!proto.ParseFromString(encoded.toString()))
            refuse("onnx cannot read it");
        std::string printed = printedModel(proto);
        auto readBack = attempt([&] { return parseProto(printed); });
        if (!readBack)
            refuse("it has a name or a string that the syntax does not allow");
        normalize(proto, fidelity);
        normalize(*readBack, fidelity);
        if (readBack->SerializeAsString() != proto.SerializeAsString())
            refuse("it has fields that the syntax lacks");
        return printed;
    });
    if (!text)
        return failure("ONNX text cannot hold this model exactly: {}; use .onnx",
                       text.error().message);
    return text;
}

} // namespace fixpoint
