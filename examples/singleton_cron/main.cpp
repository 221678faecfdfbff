// A periodic job that runs on one of three replicas at a time. The first leader steps down, the second drops out
// without a word, and the job goes on. Each replica is a thread here, with a client of its own as a process would have.
//
// usage: scripts/with-redis build/dev/examples/singleton_cron

#include <kvlease/kvlease.hpp>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <mutex>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <thread>

namespace singleton_cron {

namespace {

using namespace std::chrono_literals;

constexpr auto period = 100ms;
constexpr auto leaseTime = 2s;
constexpr auto electionName = "cron:report";

/// Stands for the database that the job writes to. It refuses a leader that has been replaced.
class Reports {
public:
    void write(const std::string& author, std::int64_t fencingToken) {
        const std::scoped_lock guard{mutex_};
        if (fencingToken < highestToken_) return;
        highestToken_ = fencingToken;
        ++writtenByToken_[fencingToken];
        std::cout << "   " << author << " wrote a report with token " << fencingToken << '\n';
        changed_.notify_all();
    }

    /// Returns the token of the first leader after `earlier` to have written three reports.
    std::int64_t awaitLeaderAfter(std::int64_t earlier) {
        std::unique_lock guard{mutex_};
        const auto hasSettledIn = [&] { return highestToken_ > earlier && writtenByToken_[highestToken_] >= 3; };
        if (!changed_.wait_for(guard, 10 * leaseTime, hasSettledIn)) throw std::runtime_error{"nobody took over"};
        return highestToken_;
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::int64_t highestToken_ = 0;
    std::map<std::int64_t, int> writtenByToken_;
};

/// What each replica runs until `stop`. Leaving the loop's body destroys the lease, which resigns.
void runCron(const kvlease::RLeaderElection& election, const std::string& name, Reports& reports,
             const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        const kvlease::Lease leadership = election.tryCampaign(1min, stop);
        while (leadership && !stop.stop_requested()) {
            reports.write(name, leadership.fencingToken().value());
            std::this_thread::sleep_for(period);
        }
    }
}

class Replica {
public:
    Replica(const kvlease::Config& config, const std::string& name, Reports& reports)
        : client_{kvlease::Client::create(config)}, cron_{[this, name, &reports](const std::stop_token& stop) {
              try {
                  runCron(client_.getLeaderElection(electionName, name), name, reports, stop);
              } catch (const kvlease::Error& error) {
                  std::cout << "   " + name + " has stopped: " + error.what() + '\n';
              }
          }} {}

    void stepDown() { cron_.request_stop(); }
    /// As after a crash, the lease is neither released nor renewed.
    void dropOut() { client_.shutdown(); }

private:
    kvlease::Client client_;
    std::jthread cron_;
};

void run(const std::string& port) {
    auto config = kvlease::Config::fromUrl("redis://127.0.0.1:" + port);
    config.lockWatchdogTimeout = leaseTime;
    const kvlease::Client observer = kvlease::Client::create(config);
    const auto leader = [&] { return observer.getLeaderElection(electionName).getLeader().value().candidate; };

    std::cout << "1. Three replicas campaign\n";
    Reports reports;
    std::map<std::string, Replica> replicas;
    for (const std::string name : {"ada", "ben", "cy"}) replicas.try_emplace(name, config, name, reports);
    std::int64_t token = reports.awaitLeaderAfter(0);

    std::cout << "2. The leader steps down, and another takes over at once\n";
    replicas.at(leader()).stepDown();
    token = reports.awaitLeaderAfter(token);

    std::cout << "3. That one drops out, and the last takes over when its lease has run out\n";
    replicas.at(leader()).dropOut();
    reports.awaitLeaderAfter(token);
}

}  // namespace

}  // namespace singleton_cron

int main(int argc, char** argv) {
    try {
        if (argc != 2) throw std::invalid_argument{"expected one argument, the port of a Redis server on 127.0.0.1"};
        singleton_cron::run(argv[1]);
    } catch (const std::exception& error) {
        std::cerr << "singleton_cron: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
