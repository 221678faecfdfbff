#pragma once

#include "live/fixture.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <optional>
#include <string>
#include <vector>

namespace kvlease::test {

/// The object that a test is about, and the names that are derived from it.
inline const std::string objectName = "pool";
inline const std::string leasesKey = "{pool}:timeout";
inline const std::string roundsKey = "{pool}:kvlease_rounds";
inline const std::string valueKey = "{pool}:value";
inline const std::string logKey = "{pool}:permits";
inline const std::string semaphoreChannel = "redisson_sc:{pool}";
inline const std::string latchChannel = "redisson_countdownlatch__channel__{pool}";

/// A bucket that gains nothing while a test runs.
[[nodiscard]] inline TokenRate slowRefill(std::int64_t burst) { return {.rate = 1, .interval = 1h, .burst = burst}; }

/// These wait for up to `patience`, each on a thread of its own.
[[nodiscard]] std::future<bool> takeInBackground(const detail::PermitSource& source, std::int64_t permits = 1,
                                                 const std::stop_token& stop = {});
[[nodiscard]] std::future<Lease> leaseInBackground(const RPermitExpirableSemaphore& semaphore, std::int64_t permits = 1,
                                                   const std::stop_token& stop = {});
[[nodiscard]] std::future<bool> awaitInBackground(const RCountDownLatch& latch, const std::stop_token& stop = {});

[[nodiscard]] testing::AssertionResult answersPromptly(std::future<bool>& waiter, bool expected = true);

[[nodiscard]] inline std::string onlyIdOf(const Lease& lease) { return lease.view().permitIds().at(0); }

/// These objects outlive their use, so each that a test makes is unlinked afterwards, which must leave no key.
template <class Base>
class WithObjects : public Base {
protected:
    void TearDown() override {
        for (const RObject& object : made_) EXPECT_NO_THROW(object.unlink());
        made_.clear();
        this->deleteKey(roundsKey);  // it would take `lockWatchdogTimeout` to expire
        Base::TearDown();
    }

    template <class Object>
    Object unlinkedAfterwards(Object object) {
        made_.push_back(object);
        return object;
    }

    // `objectName`, each through a new client.
    RSemaphore newSemaphore(const std::optional<Config>& config = {}) {
        return unlinkedAfterwards(newClient(config).getSemaphore(objectName));
    }
    RPermitExpirableSemaphore newLeasedPermits(const std::optional<Config>& config = {}) {
        return unlinkedAfterwards(newClient(config).getPermitExpirableSemaphore(objectName));
    }
    RCountDownLatch newLatch(const std::optional<Config>& config = {}) {
        return unlinkedAfterwards(newClient(config).getCountDownLatch(objectName));
    }
    RRateLimiter newLimiter(const std::optional<Config>& config = {}) {
        return unlinkedAfterwards(newClient(config).getRateLimiter(objectName));
    }
    RTokenBucket newBucket(const TokenRate& limit, const std::optional<Config>& config = {}) {
        return unlinkedAfterwards(newClient(config).getTokenBucket(objectName, limit));
    }

    [[nodiscard]] RedisConnection& store() { return this->redis(objectName); }
    [[nodiscard]] std::int64_t storedCount() { return store().number({"GET", objectName}); }

    [[nodiscard]] bool isSubscribed(const std::string& channel) {
        const std::vector<std::string> channels = this->subscribedChannels();
        return std::ranges::find(channels, channel) != channels.end();
    }

    void awaitSleeperOn(const std::string& channel) {
        this->awaitSleep([&] { return isSubscribed(channel); });
    }

    /// Four threads keep passing the one permit around through `busy`. `useOnce(semaphore, stop)` takes and gives back.
    template <class Semaphore, class Use>
    void expectATurnAndAReduction(const Semaphore& busy, const Semaphore& other, const Use& useOnce) {
        busy.trySetPermits(1);
        std::atomic<int> turns = 0;
        std::vector<std::jthread> threads(4);
        for (std::jthread& thread : threads) {
            thread = std::jthread{[&](const std::stop_token& stop) {
                while (!stop.stop_requested()) turns += useOnce(busy, stop) ? 1 : 0;
            }};
        }
        await("the threads to take turns", [&] { return turns > 50; });
        ASSERT_TRUE(useOnce(other, std::stop_token{}));

        other.addPermits(-1);
        const int before = turns;
        const int uncounted = static_cast<int>(threads.size());
        EXPECT_TRUE(throughout(aWhile, [&] { return turns <= before + uncounted; }));
        threads.clear();
        EXPECT_TRUE(eventually([&] { return storedCount() == 0; }));
    }

    /// What all objects have in common. `create` makes it exist, with its side keys.
    void expectToExpireAndUnlink(const RExpirable& object, const std::function<void()>& create) {
        EXPECT_EQ(object.getName(), objectName);
        EXPECT_FALSE(object.isExists() || object.expire(1h) || object.clearExpire() || object.unlink());
        EXPECT_FALSE(object.remainTimeToLive());

        create();
        EXPECT_TRUE(object.isExists());
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { object.expire(0s); }, "time to live"));
        EXPECT_TRUE(object.expire(10min));
        EXPECT_TRUE(object.remainTimeToLive() > 9min && object.remainTimeToLive() <= 10min);
        EXPECT_TRUE(object.clearExpire());
        EXPECT_TRUE(object.remainTimeToLive() == std::chrono::milliseconds::max());
        EXPECT_TRUE(object.unlink());
        EXPECT_TRUE(this->storedKeys().empty());

        create();
        EXPECT_TRUE(object.expire(20ms));
        EXPECT_TRUE(eventually([&] { return this->storedKeys().empty(); }, promptly));
    }

private:
    Client& newClient(const std::optional<Config>& config) {
        return this->connect(config ? *config : this->defaults());
    }

    std::vector<RObject> made_;
};

using PermitContract = WithObjects<ContractTest>;

}  // namespace kvlease::test
