#include "core/support/conversation.h"

#include "core/support/posix/child.h"
#include "core/support/posix/system.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>

namespace fixpoint {
namespace {

class Socket {
public:
    explicit Socket(int descriptor) : descriptor_(descriptor) {}
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;
    ~Socket() { ::close(descriptor_); }

    int descriptor() const { return descriptor_; }

private:
    int descriptor_;
};

bool sendAll(int descriptor, std::string_view bytes)
{
    while (!bytes.empty()) {
        const ssize_t count = ::send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return false;
        bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return true;
}

bool receiveAll(int descriptor, std::span<char> into, const std::function<bool()>& givesUp)
{
    constexpr int pauseInMilliseconds = 50;
    while (!into.empty()) {
        if (givesUp && givesUp())
            return false;
        pollfd wanted{.fd = descriptor, .events = POLLIN};
        if (::poll(&wanted, 1, pauseInMilliseconds) <= 0)
            continue;
        const ssize_t count = ::recv(descriptor, into.data(), into.size(), 0);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return false;
        into = into.subspan(static_cast<std::size_t>(count));
    }
    return true;
}

} // namespace

Channel Channel::toParent()
{
    return Channel(STDIN_FILENO);
}

bool Channel::send(std::string_view message) const
{
    const std::uint64_t length = message.size();
    return sendAll(descriptor_, {reinterpret_cast<const char*>(&length), sizeof length}) &&
           sendAll(descriptor_, message);
}

std::optional<std::string> Channel::receive(const std::function<bool()>& givesUp) const
{
    std::uint64_t length = 0;
    if (!receiveAll(descriptor_, {reinterpret_cast<char*>(&length), sizeof length}, givesUp))
        return std::nullopt;
    std::string message(length, '\0');
    if (!receiveAll(descriptor_, message, givesUp))
        return std::nullopt;
    return message;
}

struct Conversation::Parts {
    std::optional<Socket> socket;
    std::optional<Child> child;
    std::optional<Undertaker> undertaker;
};

Conversation::Conversation(std::vector<std::string> words, std::span<const int> sharedFiles,
                           const ScratchFile& log)
    : parts_(std::make_unique<Parts>())
{
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw Refusal{systemFailure("start", words.front()).error().message};
    parts_->socket.emplace(ends[0]);
    const Socket theirs(ends[1]);
    Child::Setup setup{{{theirs.descriptor(), STDIN_FILENO},
                        {log.descriptor(), STDOUT_FILENO},
                        {log.descriptor(), STDERR_FILENO}}};
    for (const int file : sharedFiles)
        setup.descriptors.emplace_back(file, file);
    parts_->child.emplace(std::move(words), setup);
    parts_->undertaker.emplace("kill -s KILL --", std::to_string(parts_->child->number()));
}

Conversation::~Conversation() = default;

Channel Conversation::channel() const
{
    return Channel(parts_->socket->descriptor());
}

Result<ProcessEnd> Conversation::wait(const std::stop_token& stop) const
{
    return parts_->child->wait(stop);
}

} // namespace fixpoint
