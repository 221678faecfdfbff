// One client of a torture run: kvlease_torture_worker blocking|async REDISSON_YAML FILE_STEM REST SEED
//
// It says "ready". Told "calm", it goes on until each activity has succeeded once more, says "idle", and exits at the
// next line.

#include "torture/caller.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>

#include <iostream>
#include <vector>

namespace kvlease::torture {
namespace {

using namespace std::chrono_literals;

constexpr Millis timeToProgress = 20'000;

/// One thread's work on one kind of object. Each method is one turn, and answers whether it was granted something.
class Activity {
public:
    Activity(const Client& client, const Journal& journal, bool isAsync, int rest, std::uint64_t seed,
             const std::atomic<Millis>& calmSince)
        : client_{client},
          journal_{journal},
          calmSince_{calmSince},
          rest_{rest},
          dice_{seed},
          caller_{journal, isAsync, dice_} {}

    void repeat(bool (Activity::*turn)()) {
        for (bool isDone = false; !isDone && now() < calmSince_ + timeToProgress;) {
            dice_.sleep(0, isCalm() ? 100 : rest_);
            const bool wasCalm = isCalm();
            isDone = (this->*turn)() && wasCalm;
        }
    }

    bool plain() { return lock(client_.getLock("lock"), "write", "lock"); }
    bool fenced() { return lock(client_.getFencedLock("fenced"), "write", "fenced"); }
    bool read() { return lock(client_.getReadWriteLock("readWrite").readLock(), "read", "readWrite"); }

    bool sharedFair() {
        const std::string name = nameAt("sharedFair", now());
        return lock(client_.getFairLock(name), "write", name);
    }

    /// Long waits and holds, so that a queue forms.
    bool fair() {
        const auto take = [&](auto token) { return client_.getFairLock("fair").tryAcquire(4s, token); };
        return use(caller_.call({"write", "fair", 1, true}, take), false, 150ms);
    }

    bool multi() {
        const RLock plain = client_.getLock("lock");
        const RLock fenced = client_.getFencedLock("fenced");
        return lock(dice_.oneIn(2) ? client_.getMultiLock(plain, fenced) : client_.getMultiLock(fenced, plain), "write",
                    "lock+fenced");
    }

    /// A leader stays, so faults often find it holding.
    bool leader() {
        const auto take = [&](auto token) {
            return client_.getLeaderElection("leader").tryCampaign(someWait(), token);
        };
        return use(caller_.call({"write", "leader", 1, true}, take), false,
                   dice_.millis(0, isCalm() ? 0 : 2 * leaseMillis));
    }

    bool write() {
        const RLock writeLock = client_.getReadWriteLock("readWrite").writeLock();
        if (!dice_.oneIn(3)) return lock(writeLock, "write", "readWrite");
        Answer<Lease> writing = caller_.call({"write", "readWrite", 1},
                                             [&](auto token) { return writeLock.tryAcquire(someWait(), token); });
        if (!writing.value) return false;
        watch(writing.id, writing.value, false);
        // The read hold is recorded as beginning here, so a writer that gets in between overlaps it.
        const std::int64_t reading = caller_.begin({"read", "readWrite", 1});
        journal_.write("ok", reading, 0);
        Answer<Lease> downgraded =
            caller_.call({.object = "readWrite"}, [&](auto token) { return writing.value.downgrade(token); });
        downgraded.id = reading;
        use(std::move(downgraded));
        return true;
    }

    bool permits() { return leasePermits("permits"); }
    bool sharedPermits() { return leasePermits(nameAt("sharedPermits", now())); }

    bool semaphore() {
        const std::string name = nameAt("semaphore", now());
        const RSemaphore permits = client_.getSemaphore(name);
        if (std::exchange(created_, name) != name) {
            const RSemaphore earlier = client_.getSemaphore(nameAt("semaphore", now() - 2 * epochMillis));
            caller_.call({"count", earlier.getName()}, [&](auto token) { return earlier.availablePermits(token); });
            caller_.call({"add", name, permitCount},
                         [&](auto token) { return permits.trySetPermits(permitCount, token); });
        }
        const std::int64_t wanted = dice_.between(1, 2);
        const auto take = [&](auto token) { return permits.tryAcquire(wanted, someWait(), token); };
        if (!caller_.call({"add", name, -wanted}, take).value) return false;
        dice_.sleep(0, rest_ / 4);
        caller_.call({"add", name, wanted}, [&](auto token) { return permits.release(wanted, token); });
        return true;
    }

    bool latch() {
        const std::string name = nameAt("latch", now());
        const RCountDownLatch gate = client_.getCountDownLatch(name);
        caller_.call({"add", name, latchCount}, [&](auto token) { return gate.trySetCount(latchCount, token); });
        const bool counted = caller_.call({"add", name, -1}, [&](auto token) { return gate.countDown(token); }).value;
        if (dice_.oneIn(2)) {
            caller_.call({"count", name}, [&](auto token) { return gate.getCount(token); });
        } else {
            caller_.call({"await", name, 0, true}, [&](auto token) { return gate.await(someWait(), token); });
        }
        return counted;
    }

    bool limiter() {
        const RRateLimiter limiter = client_.getRateLimiter("limiter");
        const Answer<bool> answer = spend(limiter);
        if (answer.error == errc::notConfigured) {
            caller_.call({.object = "limiter"},
                         [&](auto token) { return limiter.trySetRate(RateType::overall, ratePerSecond, 1s, token); });
        }
        return answer.value;
    }

    bool bucket() {
        const RTokenBucket bucket = client_.getTokenBucket("bucket", {ratePerSecond, 1s, bucketBurst});
        if (dice_.oneIn(2)) return spend(bucket).value;
        return caller_.call({"spend", "bucket", 1}, [&](auto token) { return bucket.tryAcquire(token); }).value.allowed;
    }

private:
    [[nodiscard]] bool isCalm() const { return now() >= calmSince_; }
    [[nodiscard]] std::chrono::milliseconds someWait() { return dice_.oneIn(5) ? 0ms : dice_.millis(1, 1200); }
    [[nodiscard]] FixedLease someLease() { return FixedLease{dice_.millis(50, 1000)}; }

    template <class Lock>
    bool lock(const Lock& lock, const char* verb, const std::string& name) {
        const Intent intent{verb, name, 1, true};
        if (!caller_.isAsync() && dice_.oneIn(2)) return lockForThisThread(lock, intent);
        const bool isFixed = dice_.oneIn(5);
        const auto take = [&](auto token) {
            return isFixed ? lock.tryAcquire(someWait(), someLease(), token) : lock.tryAcquire(someWait(), token);
        };
        return use(caller_.call(intent, take), isFixed);
    }

    template <class Lock>
    bool lockForThisThread(const Lock& lock, const Intent& intent) {
        const auto enter = [&](const std::stop_token& stop) {
            return lock.tryLock(someWait(), stop) ? lock.currentHold() : LeaseView{};
        };
        const auto unlock = [&](const std::stop_token& /*stop*/) {
            if (const std::error_code error = lock.unlock()) throw std::system_error{error};
        };
        const Answer<LeaseView> outer = caller_.block(intent, enter);
        if (!holdOf(outer.value)) return false;
        if (dice_.oneIn(3) && holdOf(caller_.block({.object = intent.object}, enter).value))
            caller_.block({.object = intent.object}, unlock);
        watch(outer.id, outer.value, false);
        if (caller_.block({.object = intent.object}, unlock).error == errc::lost) journal_.write("lost", outer.id);
        return true;
    }

    bool leasePermits(const std::string& name) {
        const RPermitExpirableSemaphore permits = client_.getPermitExpirableSemaphore(name);
        if (std::exchange(created_, name) != name)
            caller_.call({"add", name, permitCount},
                         [&](auto token) { return permits.trySetPermits(permitCount, token); });
        const std::int64_t wanted = dice_.between(1, 2);
        const bool isFixed = dice_.oneIn(5);
        const auto take = [&](auto token) {
            return isFixed ? permits.tryAcquire(wanted, someWait(), someLease(), token)
                           : permits.tryAcquire(wanted, someWait(), token);
        };
        if (!use(caller_.call({"lease", name, wanted, true}, take), isFixed, dice_.millis(0, rest_ / 4))) {
            created_.clear();  // the server may have lost it
            return false;
        }
        if (dice_.oneIn(3)) caller_.call({"count", name}, [&](auto token) { return permits.getPermits(token); });
        return true;
    }

    Answer<bool> spend(const detail::PermitSource& source) {
        const std::int64_t wanted = dice_.between(1, 2);
        return caller_.call({"spend", source.getName(), wanted, true},
                            [&](auto token) { return source.tryAcquire(wanted, someWait(), token); });
    }

    bool use(Answer<Lease> grant, bool isFixed = false, std::chrono::milliseconds least = 0ms) {
        if (!holdOf(grant.value.view())) return false;
        watch(grant.id, grant.value, isFixed, least);
        if (dice_.oneIn(3)) return true;  // the destructor releases it
        const auto release = [&](auto token) { return grant.value.release(token); };
        if (caller_.call({.object = "release"}, release).error == errc::lost && !isFixed)
            journal_.write("lost", grant.id);
        return true;
    }

    /// Keeps the hold for a while, now and then for longer than a lease.
    void watch(std::int64_t id, const LeaseView& hold, bool isFixed, std::chrono::milliseconds least = 0ms) {
        const bool isLong = !isCalm() && dice_.oneIn(1 + 27'000 / rest_);
        const Millis end =
            now() + static_cast<Millis>(least.count()) + dice_.between(0, isLong ? 2 * leaseMillis : rest_ / 10);
        const std::stop_token lost = hold.lost();
        for (Millis time = now(); hold; time = now()) {
            journal_.writeAt(time, "valid", id);
            if (time >= end) return;
            std::this_thread::sleep_for(std::chrono::duration<Millis, std::milli>{std::min(end - time, 50.0)});
        }
        if (!isFixed) journal_.write("lost", id);
        // If the token never fires, this counts as a call that hangs.
        caller_.block({.object = "lost()"}, [&](const std::stop_token& /*stop*/) {
            while (!lost.stop_requested()) std::this_thread::sleep_for(5ms);
        });
    }

    const Client& client_;
    const Journal& journal_;
    const std::atomic<Millis>& calmSince_;
    int rest_;
    Dice dice_;
    Caller caller_;
    std::string created_;
};

void work(bool isAsync, const std::string& yaml, const std::string& stem, int rest, std::uint64_t seed) {
    Config config = Config::fromFile(yaml);
    config.lazyInitialization = true;
    config.logger = std::make_shared<spdlog::logger>(
        "kvlease", std::make_shared<spdlog::sinks::basic_file_sink_mt>(stem + ".warnings"));
    config.logger->flush_on(spdlog::level::warn);
    const Client client = Client::create(config);
    const Journal journal{stem + ".history"};
    std::atomic<Millis> calmSince = std::numeric_limits<Millis>::infinity();

    std::vector<std::jthread> threads;
    // What is listed twice also contends within the process.
    for (const auto turn :
         {&Activity::plain, &Activity::plain, &Activity::fair, &Activity::fair, &Activity::sharedFair,
          &Activity::fenced, &Activity::multi, &Activity::leader, &Activity::read, &Activity::read, &Activity::write,
          &Activity::permits, &Activity::permits, &Activity::sharedPermits, &Activity::semaphore, &Activity::semaphore,
          &Activity::latch, &Activity::limiter, &Activity::bucket}) {
        threads.emplace_back([&, turn, own = seed * 100 + threads.size()] {
            Activity{client, journal, isAsync, rest, own, calmSince}.repeat(turn);
        });
    }
    std::string order;
    std::cout << "ready\n";  // reading flushes it
    std::getline(std::cin, order);
    calmSince = now();
    threads.clear();
    std::cout << "idle\n";
    std::getline(std::cin, order);
}

}  // namespace
}  // namespace kvlease::torture

int main(int count, char** arguments) {
    const std::vector<std::string> words{arguments, arguments + count};
    kvlease::torture::work(words.at(1) == "async", words.at(2), words.at(3), std::stoi(words.at(4)),
                           std::stoull(words.at(5)));
}
