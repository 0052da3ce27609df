#pragma once

#include "core/support/process.h"

#include <functional>
#include <optional>

// Messages to and from a child that stays alive between them. Each is its length in 8 bytes, and
// then its bytes. The child reads and writes them on its standard input, which is a socket.

namespace fixpoint {

/// One end. It does not own the descriptor.
class Channel {
public:
    explicit Channel(int descriptor) : descriptor_(descriptor) {}
    /// The child's end.
    static Channel toParent();

    /// False once the other end is gone.
    bool send(std::string_view message) const;
    /// Nothing once the other end is gone, or `givesUp`, which is asked now and then.
    std::optional<std::string> receive(const std::function<bool()>& givesUp = {}) const;

private:
    int descriptor_;
};

/// The child ends with this object, or with this process. Any thread may start it.
class Conversation {
public:
    /// The child's output and errors go to `log`. Throws a Refusal where it cannot be started.
    Conversation(std::vector<std::string> words, std::span<const int> sharedFiles,
                 const ScratchFile& log);
    ~Conversation();

    Channel channel() const;
    /// For a child that has closed its end.
    Result<ProcessEnd> wait(const std::stop_token& stop) const;

private:
    struct Parts;

    std::unique_ptr<Parts> parts_;
};

} // namespace fixpoint
