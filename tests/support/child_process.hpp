#pragma once

#include "support/socket.hpp"

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kvlease::test {

/// A program that is talked to in lines, over its standard input and output. It is killed when this object is
/// destroyed, and when the test dies.
class ChildProcess {
public:
    /// Main thread only, because the kernel kills the child when the *thread* that started it ends.
    explicit ChildProcess(std::vector<std::string> command);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess(ChildProcess&&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ChildProcess& operator=(ChildProcess&&) = delete;
    ~ChildProcess() { kill(); }

    void send(std::string_view line) const;
    /// Throws if the program ends, or stays silent for a minute.
    [[nodiscard]] std::string readLine();
    [[nodiscard]] std::string ask(std::string_view line);

    [[nodiscard]] pid_t pid() const { return pid_; }
    /// Empty while it runs. After a signal, that signal's number.
    [[nodiscard]] std::optional<int> exitStatus() const;

    /// SIGSTOP and SIGKILL have taken effect when these return.
    void pause() const;
    void kill() noexcept;
    void resume() const;

private:
    std::string program_;
    pid_t pid_ = 0;
    Socket stdio_;
    std::string unread_;
};

}  // namespace kvlease::test
