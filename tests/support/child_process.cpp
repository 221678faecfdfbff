#include "support/child_process.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

namespace kvlease::test {
namespace {

/// Runs between fork and exec of a threaded process, so it must not allocate.
[[noreturn]] void becomeProgram(const std::vector<char*>& arguments, int stdio, pid_t parent) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() == parent) {  // otherwise it died before the line above
        ::dup2(stdio, STDIN_FILENO);
        ::dup2(stdio, STDOUT_FILENO);
        ::execvp(arguments.front(), arguments.data());
    }
    ::_exit(127);
}

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> command) : program_{command.at(0)} {
    const pid_t parent = ::getpid();
    if (::gettid() != parent) throw std::logic_error{"start child processes from the main thread"};

    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    auto [ours, theirs] = Socket::pair();
    stdio_ = std::move(ours);
    pid_ = checked(::fork(), "fork");
    if (pid_ == 0) becomeProgram(arguments, theirs.descriptor(), parent);
}

void ChildProcess::send(std::string_view line) const { stdio_.send(std::string{line} + '\n'); }

std::string ChildProcess::readLine() {
    while (unread_.find('\n') == std::string::npos) {
        if (!stdio_.isReadable(std::chrono::minutes{1})) throw std::runtime_error{program_ + " does not answer"};
        const std::string bytes = stdio_.receive();
        if (bytes.empty()) throw std::runtime_error{program_ + " has ended, or could not be started"};
        unread_ += bytes;
    }
    std::string line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    return line;
}

std::string ChildProcess::ask(std::string_view line) {
    send(line);
    return readLine();
}

std::optional<int> ChildProcess::exitStatus() const {
    if (pid_ == 0) return SIGKILL;
    siginfo_t end{};
    checked(::waitid(P_PID, static_cast<id_t>(pid_), &end, WEXITED | WNOHANG | WNOWAIT), "waitid");
    return end.si_pid == 0 ? std::nullopt : std::optional{end.si_status};
}

void ChildProcess::pause() const {
    if (pid_ == 0) return;
    ::kill(pid_, SIGSTOP);
    siginfo_t ignored{};
    ::waitid(P_PID, static_cast<id_t>(pid_), &ignored, WSTOPPED | WEXITED | WNOWAIT);
}

void ChildProcess::resume() const {
    if (pid_ != 0) ::kill(pid_, SIGCONT);
}

void ChildProcess::kill() noexcept {
    if (pid_ == 0) return;
    ::kill(pid_, SIGKILL);
    ::waitpid(std::exchange(pid_, 0), nullptr, 0);
}

}  // namespace kvlease::test
