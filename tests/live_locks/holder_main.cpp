// A holder and waiter for tests that stop or kill its process: `kvlease_kind_holder URL WATCHDOG_MS`.
// It answers each line with one line. KIND is fair, fenced, read or write.
//
//   acquire KIND NAME         the fencing token, or 0
//   wait KIND NAME COUNT      ok, at once    COUNT threads wait for the lock
//   isValid                   true | false   no round trip
//   release                   ok | lost

#include <kvlease/kvlease.hpp>

#include <iostream>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace {

class KindHolder {
public:
    explicit KindHolder(const kvlease::Config& config) : client_{kvlease::Client::create(config)} {}

    std::string answer(const std::string& line) {
        std::string verb;
        std::string kind;
        std::string name;
        int count = 0;
        std::istringstream{line} >> verb >> kind >> name >> count;
        if (verb == "isValid") return lease_ ? "true" : "false";
        if (verb == "release") return release();
        if (verb == "wait") return startWaiters(open(kind, name), count);
        if (verb != "acquire") return "unknown command " + verb;
        lease_ = open(kind, name).acquire();
        return std::to_string(lease_.fencingToken().value_or(0));
    }

private:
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

    std::string release() {
        try {
            lease_.release();
            return "ok";
        } catch (const kvlease::Error& error) {
            return error.code() == kvlease::errc::lost ? "lost" : error.what();
        }
    }

    kvlease::Client client_;
    kvlease::Lease lease_;
    std::vector<std::jthread> waiters_;
};

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    auto config = kvlease::Config::fromUrl(argv[1]);
    config.lockWatchdogTimeout = std::chrono::milliseconds{std::stol(argv[2])};
    KindHolder holder{config};
    for (std::string line; std::getline(std::cin, line);) std::cout << holder.answer(line) << '\n' << std::flush;
}
