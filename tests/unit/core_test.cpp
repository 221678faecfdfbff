// Timers, pauses, durations, worker threads and URLs.

#include "core/backoff.hpp"
#include "core/server_url.hpp"
#include "core/text.hpp"
#include "core/timer_wheel.hpp"
#include "core/worker_pool.hpp"
#include "unit/deadline.hpp"

#include <kvlease/duration.hpp>
#include <kvlease/error.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <latch>
#include <limits>
#include <random>
#include <set>
#include <stdexcept>
#include <vector>

namespace kvlease::detail::test {
namespace {

using namespace std::chrono_literals;

constexpr TimePoint start{1000s};

TEST(TimerWheel, FiresExactlyTheTimersThatAListWouldAndNeverSleepsPastOne) {
    constexpr std::size_t count = 40;
    constexpr std::array<Span, 4> ranges{2ms, 50ms, 1024ms, 5s};
    std::mt19937_64 random{7};
    const auto randomSpan = [&] {
        const Span range = ranges[random() % ranges.size()];
        return Span{random() % static_cast<std::uint64_t>(range.count())};
    };

    TimerWheel wheel;
    std::array<Timer, count> timers;
    std::vector<TimePoint> firesAt(count, never);
    std::multiset<std::size_t> fired;
    for (std::size_t index = 0; index < count; ++index) timers[index].setAction([&, index] { fired.insert(index); });

    TimePoint now = start;
    for (int step = 0; step < 3000; ++step) {
        const std::size_t chosen = random() % count;
        const TimePoint due = random() % 5 == 0 ? never : now + randomSpan() - 1ms;
        wheel.schedule(timers[chosen], due);
        firesAt[chosen] = due == never ? never : std::chrono::ceil<std::chrono::milliseconds>(due);
        ASSERT_LE(wheel.nextDue(), std::max(now, std::ranges::min(firesAt)));
        if (random() % 4 != 0) continue;

        now += randomSpan();
        wheel.advance(now);
        std::multiset<std::size_t> expected;
        for (std::size_t index = 0; index < count; ++index) {
            if (firesAt[index] > now) continue;
            expected.insert(index);
            firesAt[index] = never;
        }
        ASSERT_EQ(std::exchange(fired, {}), expected) << "at step " << step;
        ASSERT_GT(wheel.nextDue(), now);
    }
}

TEST(TimerWheel, TimerThatAnActionSchedulesWaitsForTheNextCall) {
    TimerWheel wheel;
    int firings = 0;
    Timer timer;
    timer.setAction([&] {
        ++firings;
        wheel.schedule(timer, longAgo);
    });
    wheel.schedule(timer, start);
    wheel.advance(start);
    EXPECT_EQ(firings, 1);
    wheel.advance(start);
    EXPECT_EQ(firings, 2);
}

TEST(TimerWheel, ActionMayDestroyATimerThatIsDueToo) {
    TimerWheel wheel;
    auto second = std::make_unique<Timer>([] { ADD_FAILURE() << "a destroyed timer fired"; });
    Timer first{[&] { second = nullptr; }};
    wheel.schedule(first, start);
    wheel.schedule(*second, start);
    wheel.advance(start);
    EXPECT_EQ(second, nullptr);
    EXPECT_EQ(wheel.nextDue(), never);
}

TEST(Backoff, DoublingStopsAtTheLimitWithoutOverflow) {
    EXPECT_EQ(doubled(10ms, 3, 1s), 80ms);
    EXPECT_EQ(doubled(10ms, std::numeric_limits<int>::max(), Duration::limit), Duration::limit);
    EXPECT_EQ(doubled(0ms, std::numeric_limits<int>::max(), 1s), 0ms);
}

TEST(Backoff, ConstantDelayNeverGrows) {
    Backoff backoff;
    for (int pause = 0; pause < 5; ++pause) EXPECT_EQ(backoff.next({Delay::Kind::constant, 30ms, 1s}), 30ms);
}

TEST(Backoff, JitteredPausesVaryWithinTheirBounds) {
    for (const auto kind : {Delay::Kind::equalJitter, Delay::Kind::fullJitter, Delay::Kind::decorrelatedJitter}) {
        Backoff backoff;
        std::set<Span> seen;
        Span previous = 10ms;
        for (int index = 0; index < 200; ++index) {
            Span least{};
            Span most = doubled(10ms, index, 1s);
            if (kind == Delay::Kind::equalJitter) least = most / 2;
            if (kind == Delay::Kind::decorrelatedJitter) {
                least = 10ms;
                most = std::min<Span>(least + 3 * previous, 1s);
            }
            previous = backoff.next({kind, 10ms, 1s});
            ASSERT_TRUE(least <= previous && previous <= most) << "pause " << index << " is " << previous.count();
            seen.insert(previous);
        }
        EXPECT_GT(seen.size(), 100U);
    }
}

TEST(Duration, SaturatesInsteadOfOverflowing) {
    using Seconds = std::chrono::duration<double>;
    EXPECT_EQ(Duration{std::chrono::hours::max()}.value(), Duration::limit);
    EXPECT_EQ(Duration{std::chrono::hours::min()}.value(), -Duration::limit);
    EXPECT_EQ(Duration{std::chrono::duration<std::uint64_t>::max()}.value(), Duration::limit);
    EXPECT_EQ(Duration{Seconds{std::numeric_limits<double>::infinity()}}.value(), Duration::limit);
    EXPECT_EQ(Duration{Seconds{std::numeric_limits<double>::quiet_NaN()}}.value(), -Duration::limit);
}

TEST(Duration, KeepsOrdinaryValuesAndRoundsFractionsUp) {
    EXPECT_EQ(Duration{1.5s}.value(), 1500ms);
    EXPECT_EQ(Duration{0.25ns}.value(), 1ns);
}

TEST(WorkerPool, OneThreadRunsTasksInOrder) {
    std::vector<int> order;
    WorkerPool pool{1};
    for (int index = 0; index < 4; ++index) pool.post([&, index] { order.push_back(index); });
    pool.drain(generousDeadline());
    EXPECT_EQ(order, (std::vector{0, 1, 2, 3}));
}

TEST(WorkerPool, StartsThreadsForBlockedTasksUpToItsLimit) {
    std::latch running{3};
    std::latch unblocked{1};
    WorkerPool pool{3};
    for (int index = 0; index < 3; ++index) {
        pool.post([&] {
            running.count_down();
            unblocked.wait();
        });
    }
    pool.post([] {});
    running.wait();
    pool.drain(longAgo);
    EXPECT_EQ(pool.backlog(), 1U);
    unblocked.count_down();
    pool.drain(generousDeadline());
    EXPECT_EQ(pool.backlog(), 0U);
}

TEST(WorkerPool, ReportsWhatATaskThrowsAndGoesOn) {
    std::vector<std::string> events;
    WorkerPool pool{1, [&](std::string_view error) { events.emplace_back(error); }};
    pool.post([] { throw std::runtime_error{"thrown"}; });
    pool.post([&] { events.emplace_back("next"); });
    pool.drain(generousDeadline());
    EXPECT_EQ(events, (std::vector<std::string>{"thrown", "next"}));
}

TEST(WorkerPool, TaskOutlivesItsPool) {
    const auto ran = std::make_shared<std::promise<void>>();
    WorkerPool{1}.post([ran] { ran->set_value(); });
    EXPECT_EQ(ran->get_future().wait_for(30s), std::future_status::ready);
}

TEST(WorkerPool, TaskThatDrainsItsOwnPoolDoesNotWaitForItself) {
    std::atomic<bool> returned = false;
    WorkerPool pool{1};
    pool.post([&] {
        pool.drain(BootClock::now() + 1h);
        returned = true;
    });
    pool.drain(generousDeadline());
    EXPECT_TRUE(returned);
}

TEST(ServerUrl, ReadsEveryPart) {
    const ServerUrl url = parseServerUrl("rediss://us%3Aer:p@ss%2F:word@cache.example:7000/3");
    EXPECT_EQ(url.address, (Address{"cache.example", 7000, true}));
    EXPECT_EQ(url.username, "us:er");
    EXPECT_EQ(url.password, "p@ss/:word");
    EXPECT_EQ(url.database, 3);
}

TEST(ServerUrl, LeavesUnsetWhatItDoesNotGive) {
    const ServerUrl url = parseServerUrl("valkey://host/");
    EXPECT_EQ(url.address, (Address{"host", 6379, false}));
    EXPECT_FALSE(url.password || url.database);
}

TEST(ServerUrl, LoneCredentialIsThePassword) {
    const ServerUrl url = parseServerUrl("redis://secret@host");
    EXPECT_EQ(url.username, "");
    EXPECT_EQ(url.password, "secret");
}

TEST(ServerUrl, AddressesSurviveARoundTrip) {
    for (const char* url : {"redis://host:1", "rediss://[::1]:65535", "redis+uds:///run/redis.sock"}) {
        EXPECT_EQ(parseServerUrl(url).address.toUrl(), url);
    }
    EXPECT_EQ(parseAddress("[::1]").toString(), "[::1]:6379");
}

TEST(ServerUrl, HostOrPathThatTheSystemWouldNotTakeWholeIsRefused) {
    EXPECT_THROW((void)parseServerUrl(std::string{"redis+uds:///run/redis.sock"} + '\0' + "x"), Error);
    EXPECT_THROW((void)parseServerUrl("redis://" + std::string(256, 'a')), Error);
}

TEST(ServerUrl, MalformedOneIsRefusedWithoutRepeatingThePassword) {
    for (const char* url :
         {"", "secret@host", "http://:secret@host", "redis://:secret@", "redis://:secret", "redis://user:secret",
          "redis://:secret@host:0", "redis://:secret@host:65536", "redis://:secret@ho st", "redis://:secret@[::1",
          "redis://:secret@host/-1", "redis://:secret@host/x", "redis://host?password=secret", "redis://:secret%@host",
          "redis://:secret%4@host", "redis+uds://"}) {
        try {
            const ServerUrl parsed = parseServerUrl(url);
            ADD_FAILURE() << url << " was read as " << parsed.address.toUrl();
        } catch (const Error& error) {
            EXPECT_EQ(error.code(), errc::invalidConfig) << url;
            EXPECT_FALSE(contains(error.what(), "secret")) << url;
        }
    }
}

}  // namespace
}  // namespace kvlease::detail::test
