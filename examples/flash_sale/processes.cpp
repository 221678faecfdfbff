#include "processes.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <system_error>

namespace flash_sale {

namespace {

constexpr unsigned timeLimitSeconds = 30;

[[noreturn]] void runChild(const std::function<void()>& job) {
    alarm(timeLimitSeconds);
    try {
        job();
    } catch (const std::exception& error) {
        std::cerr << "process " << getpid() << ": " << error.what() << '\n';
        std::_Exit(EXIT_FAILURE);
    }
    std::_Exit(EXIT_SUCCESS);
}

}  // namespace

int runInProcesses(int count, const std::function<void()>& job) {
    std::cout.flush();  // or each child would inherit what is waiting to be printed
    for (int started = 0; started < count; ++started) {
        const pid_t child = fork();
        if (child < 0) throw std::system_error{errno, std::generic_category(), "fork"};
        if (child == 0) runChild(job);
    }

    int killed = 0;
    int succeeded = 0;
    for (int status = 0; wait(&status) > 0;) {
        if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) ++killed;
        if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS) ++succeeded;
    }
    if (killed + succeeded != count) throw std::runtime_error{"a process failed or ran out of time"};
    return killed;
}

}  // namespace flash_sale
