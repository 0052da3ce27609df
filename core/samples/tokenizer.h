#pragma once

#include "core/samples/setup.h"
#include "core/support/context.h"
#include "core/support/conversation.h"

namespace fixpoint {

/// Hugging Face's package `tokenizers`, in a Python of its own. Each call throws a Refusal, which
/// is of the kind NoRuntime where no text at all can be read.
class Tokenizer {
public:
    Tokenizer(const std::filesystem::path& file, Context context);

    /// With the special tokens, and at most `most` in all, unless that is 0.
    Tokens encode(std::string_view text, std::int64_t most);
    /// Without the special tokens.
    std::string decode(const Tokens& tokens);

private:
    std::string awaitReply();

    Context context_;
    ScratchFile log_;
    std::optional<Conversation> python_;
};

} // namespace fixpoint
