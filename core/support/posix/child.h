#pragma once

#include "core/support/process.h"

#include <sys/types.h>

#include <optional>

namespace fixpoint {

/// A process that this one has started. It is killed, if need be, when this object goes.
class Child {
public:
    struct Setup {
        /// Which descriptor of this process the child gets under which number. Standard streams
        /// that are not listed lead nowhere.
        std::vector<std::pair<int, int>> descriptors;
        /// Then Ctrl+C does not reach it, and `kill` reaches all that it starts.
        bool hasOwnGroup = false;
    };

    /// The PATH may name the program, which is the first word. Throws a Refusal.
    Child(std::vector<std::string> words, const Setup& setup);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

    pid_t number() const { return number_; }
    /// A stop request kills it. Its number stays taken while this object lives.
    Result<ProcessEnd> wait(const std::stop_token& stop) const;

private:
    /// Where SIGCHLD is ignored, the system drops each child's status. Not so while one of these
    /// lives.
    struct StatusKept {
        StatusKept();
        StatusKept(const StatusKept&) = delete;
        StatusKept& operator=(const StatusKept&) = delete;
        ~StatusKept();
    };

    void kill() const;

    StatusKept statusKept_;
    bool hasOwnGroup_;
    pid_t number_ = 0;
};

/// Clears up after this process, should it be killed. A shell waits for a pipe from here to close,
/// and then runs a command. It is dismissed when this object goes.
class Undertaker {
public:
    /// Throws a Refusal where it cannot be started.
    Undertaker(std::string_view command, std::string_view argument);
    Undertaker(const Undertaker&) = delete;
    Undertaker& operator=(const Undertaker&) = delete;
    ~Undertaker();

private:
    int pipe_ = -1;
    std::optional<Child> shell_;
};

} // namespace fixpoint
