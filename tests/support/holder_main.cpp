// A lock holder for tests that stop, kill, fork or exec its process: `kvlease_holder URL WATCHDOG_MS`.
// It answers each line with one line; a failure is answered `error <errc as a number>`.
//
//   lock NAME | unlock NAME        ok            owned by the main thread
//   acquire NAME                   ok            owned by the one Lease
//   tryLock NAME WAIT_MS           true | false
//   tryFairLock NAME WAIT_MS       true | false  owned by the one Lease
//   tryAcquirePermit NAME          true | false  owned by the one Lease
//   tryAcquireRate NAME            true | false  of a rate limiter
//   tryAcquireToken NAME           true | false  of a bucket with 2 in 10 minutes
//   acquireAs NAME KIND            its fencing token, or 0; owned by the one Lease. KIND: fair, fenced, read or write
//   waitAs NAME KIND COUNT         ok, at once   COUNT threads wait for the lock
//   release                        ok            of the one Lease
//   isHeld NAME | isLeaseValid     true | false  no round trip
//   guardedDecrement NAME          the result    guarded by the Lease
//   id                             the client's id
//   newClient                      ok            replaces the client
//   shiftWallClock SECONDS         the wall clock afterwards, in seconds
//   fork                           child         the child answers until `exit`; then the parent gives its wait status
//   exit                                         returns from main
//   exec                                         becomes `cat`

#include <kvlease/kvlease.hpp>

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <iostream>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace {

std::atomic<std::time_t> wallClockShift = 0;
bool isForkedChild = false;

std::string answerOf(bool value) { return value ? "true" : "false"; }

std::string answerOf(std::error_code code) { return code ? "error " + std::to_string(code.value()) : "ok"; }

std::string shiftWallClock(const std::string& seconds) {
    wallClockShift = std::stol(seconds);
    return std::to_string(std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()));
}

std::string forkAndWait() {
    const pid_t child = ::fork();
    if (child == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        isForkedChild = true;
        return "child";
    }
    int status = -1;
    ::waitpid(child, &status, 0);
    return "status " + std::to_string(status);
}

class Holder {
public:
    explicit Holder(kvlease::Config config) : config_{std::move(config)} {}

    std::string answer(const std::string& line) {
        std::string verb;
        std::string argument;
        std::string kind;
        int number = 0;
        std::istringstream words{line};
        words >> verb >> argument;
        if (verb.ends_with("As")) words >> kind;
        words >> number;
        try {
            if (verb == "waitAs") return startWaiters(open(kind, argument), number);
            if (verb != "acquireAs") return run(verb, argument, std::chrono::milliseconds{number});
            lease_ = open(kind, argument).acquire();
            return std::to_string(lease_.fencingToken().value_or(0));
        } catch (const kvlease::Error& error) {
            return answerOf(error.code());
        }
    }

private:
    std::string run(const std::string& verb, const std::string& argument, std::chrono::milliseconds wait) {
        if (verb == "unlock") return answerOf(client_.getLock(argument).unlock());
        if (verb == "tryLock") return answerOf(client_.getLock(argument).tryLock(wait));
        if (verb == "isHeld") return answerOf(client_.getLock(argument).isHeldByCurrentThread());
        if (verb == "isLeaseValid") return answerOf(static_cast<bool>(lease_));
        if (verb == "tryFairLock") return keep(client_.getFairLock(argument).tryAcquire(wait));
        if (verb == "tryAcquirePermit") return keep(client_.getPermitExpirableSemaphore(argument).tryAcquire());
        if (verb == "tryAcquireRate") return answerOf(client_.getRateLimiter(argument).tryAcquire());
        if (verb == "tryAcquireToken") {
            return answerOf(client_.getTokenBucket(argument, {2, std::chrono::minutes{10}}).tryAcquire().allowed);
        }
        if (verb == "guardedDecrement")
            return std::to_string(client_.getAtomicLong(argument).guardedBy(lease_).decrementAndGet());
        if (verb == "id") return client_.getId();
        if (verb == "shiftWallClock") return shiftWallClock(argument);
        if (verb == "fork") return forkAndWait();
        if (verb == "exec") return std::to_string(::execlp("cat", "cat", nullptr));

        if (verb == "lock") {
            client_.getLock(argument).lock();
        } else if (verb == "acquire") {
            lease_ = client_.getLock(argument).acquire();
        } else if (verb == "release") {
            lease_.release();
        } else if (verb == "newClient") {
            client_ = kvlease::Client::create(config_);
        } else {
            return "unknown command " + verb;
        }
        return "ok";
    }

    [[nodiscard]] kvlease::RLock open(const std::string& kind, const std::string& name) const {
        if (kind == "fair") return client_.getFairLock(name);
        if (kind == "fenced") return client_.getFencedLock(name);
        const kvlease::RReadWriteLock both = client_.getReadWriteLock(name);
        return kind == "read" ? both.readLock() : both.writeLock();
    }

    std::string startWaiters(const kvlease::RLock& lock, int count) {
        for (int waiter = 0; waiter < count; ++waiter) {
            waiters_.emplace_back(
                [lock](const std::stop_token& stop) { std::ignore = lock.tryAcquire(std::chrono::minutes{1}, stop); });
        }
        return "ok";
    }

    std::string keep(kvlease::Lease lease) {
        if (!lease) return answerOf(false);
        lease_ = std::move(lease);
        return answerOf(true);
    }

    kvlease::Config config_;
    kvlease::Client client_ = kvlease::Client::create(config_);
    kvlease::Lease lease_;
    std::vector<std::jthread> waiters_;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

/// Replaces the C library's, for this process only.
int clock_gettime(clockid_t clock, timespec* now) noexcept {
    const long result = ::syscall(SYS_clock_gettime, clock, now);
    if (result == 0 && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)) now->tv_sec += wallClockShift;
    return static_cast<int>(result);
}

/// A forked child cannot free what the parent's other threads own.
int __lsan_is_turned_off() { return isForkedChild ? 1 : 0; }  // NOLINT(bugprone-reserved-identifier)
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    auto config = kvlease::Config::fromUrl(argv[1]);
    config.lockWatchdogTimeout = std::chrono::milliseconds{std::stol(argv[2])};
    Holder holder{config};
    for (std::string line; std::getline(std::cin, line) && line != "exit";) {
        std::cout << holder.answer(line) << '\n' << std::flush;
    }
}
