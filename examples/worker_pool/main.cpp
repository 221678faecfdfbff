// Workers in several services share a database that takes three jobs at a time. One service has died holding two of
// the permits, which come back by themselves. Each service has a client of its own, as a process would have.
//
// usage: scripts/with-redis build/dev/examples/worker_pool

#include <kvlease/kvlease.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <future>
#include <iostream>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace worker_pool {

namespace {

using namespace std::chrono_literals;

constexpr int permits = 3;
constexpr std::size_t workers = 8;
constexpr int jobs = 40;
constexpr auto leaseTime = 1s;
constexpr auto semaphoreName = "pool:database";

/// Stands for the scarce resource, and notes how many jobs it has had at once.
class Database {
public:
    void runJob() {
        changeLoad(+1);
        std::this_thread::sleep_for(50ms);
        changeLoad(-1);
    }

    [[nodiscard]] int peakLoad() const { return peak_; }

private:
    void changeLoad(int change) {
        const std::scoped_lock guard{mutex_};
        load_ += change;
        if (load_ > peak_) std::cout << "   " << load_ << " at a time\n";
        peak_ = std::max(peak_, load_);
    }

    std::mutex mutex_;
    int load_ = 0;
    int peak_ = 0;
};

/// The lease is renewed for as long as the job takes, and gives its permit back however the job ends.
void work(const kvlease::RPermitExpirableSemaphore& semaphore, std::atomic<int>& jobsLeft, Database& database) {
    while (jobsLeft-- > 0) {
        const kvlease::Lease permit = semaphore.acquire();
        database.runJob();
        if (!permit) std::cout << "   a job has outlasted its permit\n";
    }
}

/// As after a crash, its permits are neither released nor renewed.
void dieHoldingPermits(const kvlease::Config& config) {
    kvlease::Client doomed = kvlease::Client::create(config);
    const kvlease::Lease lease = doomed.getPermitExpirableSemaphore(semaphoreName).acquire(permits - 1);
    doomed.shutdown();
}

void run(const std::string& port) {
    auto config = kvlease::Config::fromUrl("redis://127.0.0.1:" + port);
    config.lockWatchdogTimeout = leaseTime;
    const std::array services{kvlease::Client::create(config), kvlease::Client::create(config)};
    const auto semaphoreOf = [&](std::size_t worker) {
        return services.at(worker % services.size()).getPermitExpirableSemaphore(semaphoreName);
    };
    semaphoreOf(0).trySetPermits(permits);
    dieHoldingPermits(config);

    std::cout << workers << " workers run " << jobs << " jobs. Of " << permits << " permits, a dead service has "
              << semaphoreOf(0).acquiredPermits() << " until their lease runs out.\n";
    Database database;
    std::atomic<int> jobsLeft = jobs;
    std::vector<std::future<void>> running(workers);
    for (std::size_t worker = 0; worker < workers; ++worker) {
        running[worker] =
            std::async(std::launch::async, [&, worker] { work(semaphoreOf(worker), jobsLeft, database); });
    }
    for (std::future<void>& worker : running) worker.get();

    if (database.peakLoad() > permits) throw std::runtime_error{"the database was overloaded"};
    if (!semaphoreOf(0).tryAcquire(permits, 10 * leaseTime)) throw std::runtime_error{"a permit is missing"};
    std::cout << "All jobs are done, and all " << permits << " permits are free again.\n";
}

}  // namespace

}  // namespace worker_pool

int main(int argc, char** argv) {
    try {
        if (argc != 2) throw std::invalid_argument{"expected one argument, the port of a Redis server on 127.0.0.1"};
        worker_pool::run(argv[1]);
    } catch (const std::exception& error) {
        std::cerr << "worker_pool: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
