// Takes one lock again and again, on two threads: `kvlease_contender LOCK ADDRESS [MASTER_NAME]`.
// ADDRESS is a sentinel's if there is a MASTER_NAME, and otherwise a cluster node's. It answers these lines:
//
//   holds    how many it has had
//   stop     `FROM UNTIL` for each hold, in nanoseconds of the steady clock, one to a line; then `end`, followed by
//            whatever went wrong

#include <kvlease/kvlease.hpp>

#include <iostream>
#include <mutex>
#include <thread>

namespace {

using namespace std::chrono_literals;

std::chrono::nanoseconds::rep now() {
    return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

class Contender {
public:
    explicit Contender(kvlease::RLock lock) : lock_{std::move(lock)} {}

    void contend(const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            try {
                if (kvlease::Lease lease = lock_.tryAcquire(1min, stop)) use(lease);
            } catch (const kvlease::Error& error) {
                // An outage may outlast a release's retries, but this lease was valid when its release began.
                const std::scoped_lock guard{mutex_};
                if (error.code() == kvlease::errc::lost) complaints_ += std::string{" "} + error.what();
            }
        }
    }

    [[nodiscard]] std::size_t holds() {
        const std::scoped_lock guard{mutex_};
        return holds_.size();
    }

    void report() const {
        for (const std::string& hold : holds_) std::cout << hold << '\n';
        std::cout << "end" << complaints_ << '\n';
    }

private:
    void use(kvlease::Lease& lease) {
        const auto from = now();
        std::this_thread::sleep_for(3ms);
        const auto until = now();
        if (!lease) return;
        {
            const std::scoped_lock guard{mutex_};
            holds_.push_back(std::to_string(from) + " " + std::to_string(until));
        }
        lease.release();
    }

    kvlease::RLock lock_;
    std::mutex mutex_;
    std::vector<std::string> holds_;
    std::string complaints_;
};

}  // namespace

int main(int argc, char** argv) {
    if (argc < 3) return 2;
    kvlease::Config config;
    if (argc > 3) {
        config.useSentinelServers().sentinelAddresses = {argv[2]};
        config.useSentinelServers().masterName = argv[3];
    } else {
        config.useClusterServers().nodeAddresses = {argv[2]};
    }
    kvlease::Client client = kvlease::Client::create(config);
    Contender contender{client.getLock(argv[1])};
    {
        const auto contend = [&](const std::stop_token& stop) { contender.contend(stop); };
        const std::jthread first{contend};
        const std::jthread second{contend};
        for (std::string line; std::getline(std::cin, line) && line == "holds";) {
            std::cout << contender.holds() << '\n' << std::flush;
        }
    }
    client.shutdown();
    contender.report();
}
