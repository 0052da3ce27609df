#include "core/samples/tokenizer.h"

#include "core/support/refuse.h"
#include "core/support/text.h"

#include <nlohmann/json.hpp>
#include <utf8_validity.h>

namespace fixpoint {
namespace {

/// It speaks as core/support/conversation.h says, and its first message means that it is ready.
constexpr const char* tokenizerProgram = R"(
import sys
sys.path = [entry for entry in sys.path if entry]  # The working folder may be a stranger's.
import json
try:
    from tokenizers import Tokenizer
except ImportError:
    sys.exit(f"Text needs the Python package 'tokenizers', which {sys.executable} lacks. Install "
             "it, or name another Python in FIXPOINT_PYTHON")
try:
    tokenizer = Tokenizer.from_file(sys.argv[1])
except Exception as error:
    sys.exit(f"Cannot read {sys.argv[1]!r}: {error}")
tokenizer.no_padding()
requests, replies = open(0, "rb"), open(0, "wb", closefd=False)
reply = None
while True:
    message = json.dumps(reply).encode()
    replies.write(len(message).to_bytes(8, sys.byteorder) + message)
    replies.flush()
    length = requests.read(8)
    if not length:
        break
    request = json.loads(requests.read(int.from_bytes(length, sys.byteorder)))
    if "tokens" in request:
        reply = tokenizer.decode(request["tokens"])
    else:
        tokenizer.enable_truncation(request["most"] or sys.maxsize)
        reply = tokenizer.encode(request["text"]).ids
)";

/// The wheel names its own Python in the variable, and a build links that of its environment.
std::filesystem::path pythonFor(const Context& context)
{
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here sets the environment
    if (const char* chosen = std::getenv("FIXPOINT_PYTHON"))
        return chosen;
    std::error_code absent;
    const std::filesystem::path linked =
        std::filesystem::canonical(context.runner.parent_path() / "../lib/fixpoint/python", absent);
    return linked.empty() ? "python3" : linked;
}

} // namespace

Tokenizer::Tokenizer(const std::filesystem::path& file, Context context)
    : context_(std::move(context))
{
    if (file.empty())
        throw Refusal("Text needs a tokenizer.json in the model's folder", ErrorKind::NoRuntime);
    const Result<> started = attempt([&] {
        python_.emplace(std::vector<std::string>{pythonFor(context_), "-c", tokenizerProgram, file},
                        std::span<const int>(), log_);
    });
    if (!started)
        throw Refusal("Text needs a Python with the package 'tokenizers'; name one in "
                      "FIXPOINT_PYTHON. " +
                          started.error().message,
                      ErrorKind::NoRuntime);
    awaitReply();
}

Tokens Tokenizer::encode(std::string_view text, std::int64_t most)
{
    if (!utf8_range::IsStructurallyValid(text))
        refuse("It is not text in UTF-8; save the file as that");
    python_->channel().send(nlohmann::json{{"text", text}, {"most", most}}.dump());
    return nlohmann::json::parse(awaitReply()).get<Tokens>();
}

std::string Tokenizer::decode(const Tokens& tokens)
{
    python_->channel().send(nlohmann::json{{"tokens", tokens}}.dump());
    return nlohmann::json::parse(awaitReply()).get<std::string>();
}

std::string Tokenizer::awaitReply()
{
    constexpr std::uint64_t longestLog = 1U << 20U;
    if (auto reply = python_->channel().receive([this] { return context_.stop.stop_requested(); }))
        return std::move(*reply);
    std::ignore = python_->wait(context_.stop);
    if (context_.stop.stop_requested())
        refuse("The run was cancelled");
    const std::string log(trimmed(readFile(log_.path(), longestLog).value_or("")));
    const std::string lastLine = log.substr(log.rfind('\n') + 1);
    throw Refusal(lastLine.empty() ? "The tokenizer has ended without a word" : printable(lastLine),
                  ErrorKind::NoRuntime);
}

} // namespace fixpoint
