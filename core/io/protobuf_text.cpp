#include "core/io/protobuf_text.h"

#include "core/io/model_decoder.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/json/json.h>
#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include <algorithm>

namespace fixpoint {
namespace {

constexpr std::size_t longestComplaint = 200;

class FirstComplaint final : public google::protobuf::io::ErrorCollector {
public:
    void RecordError(int line, int column, absl::string_view message) override
    {
        if (text_.empty())
            text_ = fmt::format("at line {} column {}: {}", line + 1, column + 1,
                                printable(elided(message, longestComplaint)));
    }

    const std::string& text() const { return text_; }

private:
    std::string text_;
};

void readTextFormat(std::string_view text, onnx::ModelProto& proto)
{
    // A graph, a node and an attribute lie around each body.
    constexpr int messagesForEachBody = 3;
    FirstComplaint complaint;
    google::protobuf::TextFormat::Parser parser;
    parser.RecordErrorsTo(&complaint);
    parser.SetRecursionLimit((messagesForEachBody + 1) * maxGraphNesting);
    if (!parser.ParseFromString(text, &proto))
        refuse("it is no ONNX model in protobuf's text format, {}", complaint.text());
}

void readJsonFormat(std::string_view text, onnx::ModelProto& proto)
{
    if (const auto status = google::protobuf::json::JsonStringToMessage(text, &proto); !status.ok())
        refuse("it is no ONNX model in JSON: {}",
               printable(elided(status.message(), longestComplaint)));
}

} // namespace

std::optional<ProtobufSpelling> protobufSpellingOf(const std::filesystem::path& path)
{
    const std::string ending = lowerCase(path.extension().string());
    if (ending == ".json" || ending == ".onnxjson")
        return ProtobufSpelling::Json;
    if (std::ranges::contains(std::array{".txtpb", ".textproto", ".prototxt", ".pbtxt"}, ending))
        return ProtobufSpelling::Text;
    return std::nullopt;
}

Result<Model> parseSpelledModel(std::string_view text, ProtobufSpelling spelling,
                                const std::optional<std::filesystem::path>& file)
{
    return attempt([&] {
        onnx::ModelProto proto;
        if (spelling == ProtobufSpelling::Json)
            readJsonFormat(withoutByteOrderMark(text), proto);
        else
            readTextFormat(withoutByteOrderMark(text), proto);
        if (!proto.has_graph())
            refuse("it holds no graph");
        return orRefuse(decodeModel(Bytes(proto.SerializeAsString()), file));
    });
}

} // namespace fixpoint
