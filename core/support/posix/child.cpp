#include "core/support/posix/child.h"

#include "core/support/posix/system.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <mutex>
#include <ranges>

namespace fixpoint {
namespace {

struct ChildSignal {
    std::mutex mutex;
    int children = 0;
    /// What the program around Fixpoint had set, if it dropped the status.
    std::optional<struct sigaction> replaced;
};

ChildSignal& childSignal()
{
    static ChildSignal state;
    return state;
}

} // namespace

Child::StatusKept::StatusKept()
{
    ChildSignal& state = childSignal();
    const std::scoped_lock lock(state.mutex);
    ++state.children;
    struct sigaction now{};
    ::sigaction(SIGCHLD, nullptr, &now);
    if (now.sa_handler == SIG_IGN || (now.sa_flags & SA_NOCLDWAIT) != 0) {
        state.replaced = now;
        ::signal(SIGCHLD, SIG_DFL);
    }
}

Child::StatusKept::~StatusKept()
{
    ChildSignal& state = childSignal();
    const std::scoped_lock lock(state.mutex);
    if (--state.children == 0 && state.replaced) {
        ::sigaction(SIGCHLD, &*state.replaced, nullptr);
        state.replaced.reset();
    }
}

Child::Child(std::vector<std::string> words, const Setup& setup) : hasOwnGroup_(setup.hasOwnGroup)
{
    std::vector<char*> argv;
    for (std::string& word : words)
        argv.push_back(word.data());
    argv.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const auto& [own, theirs] : setup.descriptors)
        posix_spawn_file_actions_adddup2(&actions, own, theirs);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (!std::ranges::contains(setup.descriptors | std::views::values, stream))
            posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, hasOwnGroup_ ? POSIX_SPAWN_SETPGROUP : 0);
    const int error = posix_spawnp(&number_, argv[0], &actions, &attributes, argv.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        refuse("Cannot start {}: {}", inQuotes(words[0]),
               lowerCase(std::generic_category().message(error)));
}

Child::~Child()
{
    // Where another part of the program has reaped it, its number may be another's by now.
    siginfo_t state{};
    if (::waitid(P_PID, static_cast<id_t>(number_), &state, WEXITED | WNOWAIT | WNOHANG) != 0)
        return;
    kill();
    while (::waitpid(number_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

void Child::kill() const
{
    ::kill(number_, SIGKILL);
    if (hasOwnGroup_)
        ::kill(-number_, SIGKILL);
}

Result<ProcessEnd> Child::wait(const std::stop_token& stop) const
{
    const std::stop_callback onStop(stop, [this] { kill(); });
    siginfo_t end{};
    while (::waitid(P_PID, static_cast<id_t>(number_), &end, WEXITED | WNOWAIT) != 0) {
        if (errno != EINTR)
            return failure("The program around Fixpoint has taken the status of a child process");
    }
    if (end.si_code == CLD_EXITED)
        return ProcessEnd{.status = end.si_status};
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc's is safe
    return ProcessEnd{.signal = ::strsignal(end.si_status), .wasKilled = end.si_status == SIGKILL};
}

Undertaker::Undertaker(std::string_view command, std::string_view argument)
{
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throw Refusal{systemFailure("start", "/bin/sh").error().message};
    // A service manager sends its request to end to all processes at once.
    const std::string script =
        fmt::format("trap '' HUP INT TERM; read -r never; {} \"$0\"", command);
    const Result<> started = attempt([&] {
        shell_.emplace(std::vector<std::string>{"/bin/sh", "-c", script, std::string(argument)},
                       Child::Setup{{{ends[0], STDIN_FILENO}}, true});
    });
    ::close(ends[0]);
    pipe_ = ends[1];
    if (!started)
        ::close(pipe_);
    orRefuse(started);
}

Undertaker::~Undertaker()
{
    shell_.reset();
    ::close(pipe_);
}

} // namespace fixpoint
