#include "harness/processes.hpp"

#include "harness/shared_memory.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <exception>
#include <iostream>
#include <list>
#include <stdexcept>
#include <utility>

namespace kvlease::bench {
namespace {

/// A forked process that runs one operation. It never outlives this object.
class Child {
public:
    Child(const Run& run, const Operation& operation) : pid_{fork()} {
        if (pid_ < 0) throw std::system_error{errno, std::generic_category(), "fork"};
        if (pid_ == 0) runAndExit(run, operation);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        if (pid_ > 0) waitpid(pid_, nullptr, 0);
    }

    Tally join() {
        int status = 0;
        if (waitpid(std::exchange(pid_, 0), &status, 0) < 0 || status != 0) {
            throw std::runtime_error{"a contending process failed"};
        }
        return *tally_;
    }

private:
    [[noreturn]] void runAndExit(const Run& run, const Operation& operation) noexcept {
        try {
            *tally_ = operation(run);
            std::_Exit(EXIT_SUCCESS);
        } catch (const std::exception& failure) {
            std::cerr << failure.what() << '\n';
            std::_Exit(EXIT_FAILURE);
        }
    }

    std::shared_ptr<Tally> tally_ = makeSharedAcrossFork<Tally>();
    pid_t pid_;
};

}  // namespace

std::vector<Tally> inProcesses(const Run& run, const Operation& operation) {
    if (run.shape.processes == 1) return {operation(run)};

    std::cout.flush();  // or each child would print what is buffered again
    std::list<Child> children;
    for (Run share = run; share.process < run.shape.processes; ++share.process) children.emplace_back(share, operation);

    std::vector<Tally> tallies;
    tallies.reserve(children.size());
    for (Child& child : children) tallies.push_back(child.join());
    return tallies;
}

}  // namespace kvlease::bench
