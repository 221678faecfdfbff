// Two clients use every admission and multi-locks at random, through delays, faults, cancellations and a shutdown.

#include "coordination/wait_queue.hpp"
#include "unit/fake_client.hpp"
#include "unit/model_objects.hpp"
#include "unit/model_wire.hpp"

#include <kvlease/blocking_queue.hpp>
#include <kvlease/count_down_latch.hpp>
#include <kvlease/detail/read_write_kinds.hpp>
#include <kvlease/detail/semaphore_kinds.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

namespace kvlease::detail::test {
namespace {

class AdmissionModel : public testing::TestWithParam<unsigned> {
protected:
    void takeRandomStep() {
        FakeClient& client = clients_[below(clients_.size())];
        const std::size_t dice = below(200);
        if (dice < 24) {
            startAcquire(client);
        } else if (dice < 40) {
            endAHold();
            giveBackPermits(client);
        } else if (dice < 46) {
            if (!asks_.empty()) asks_[asks_.size() - 1 - below(std::min<std::size_t>(asks_.size(), 6))].call->cancel();
        } else if (dice < 52) {
            changeAnObject();
        } else if (dice < 85) {
            wire_.transmitAll(client);
        } else if (dice < 165) {
            if (wire_.size() > 0) wire_.move(below(wire_.size()));
        } else if (dice < 173) {
            deliverMessages();
        } else if (dice < 186) {
            injectFault(client);
        } else if (dice < 198) {
            advance(oneOf({1ms, 1ms, 2ms, 3ms, 25ms, 25ms, 150ms, 1'200ms, 6'000ms}));
        } else {
            checkThatNobodySleepsThroughItsChance();
        }
    }

    void checkThatValidHoldsAreTheServers() const {
        for (const Ask& ask : asks_) {
            if (!ask.call->view()) continue;
            for (const auto& hold : partsOf(ask.call->outcome.hold.get())) {
                const std::string owner = hold->claim.owner + (*hold->target->kind == writeLock ? ":write" : "");
                ASSERT_TRUE(objects_.isHeld(hold->target->key, owner)) << hold->target->describe();
            }
        }
    }

    /// No timer fires afterwards, so it must be idle at once.
    void shutDownOneClient() {
        const FakeClient& client = clients_.front();
        for (const auto& call : client.router().calls()) excuse(*call);
        client.engine().shutdown();
        wire_.forgetSubscriptions(client);
        EXPECT_TRUE(client.isIdle());
    }

    /// From now on nothing fails, there is plenty of everything, and holders let go at once.
    void runToTheEnd() {
        if (!objects_.latchIsOpen) toggleLatch();
        for (int second = 0; second < 120; ++second) {
            while (objects_.items.size() < 10) pushItem();
            addPermits(10);
            for (bool anyHeld = true; anyHeld;) {
                settle();
                anyHeld = std::ranges::any_of(asks_, [](const Ask& ask) { return !!ask.call->outcome.hold.get(); });
                for (const Ask& ask : asks_) ask.call->dropHold();
            }
            advance(1s);
        }
    }

    void checkThatNothingIsLeft() const {
        for (const Ask& ask : asks_) {
            EXPECT_EQ(ask.call->completions, 1) << ask.kind->noun;
            EXPECT_TRUE(ask.call->operation.expired()) << ask.kind->noun;
        }
        for (const FakeClient& client : clients_) {
            EXPECT_TRUE(client.isIdle()) << client.pending();
            EXPECT_EQ(client.engine().queues().watches, 0U);
            EXPECT_EQ(client.engine().watchdog().holdCount(), 0U);
            EXPECT_EQ(client.engine().weak_from_this().use_count(), 1);
        }
        EXPECT_FALSE(objects_.hasHoldsOrPlaces());
        EXPECT_FALSE(wire_.hasListeners());
    }

    void checkThatNothingWasDoubledOrLostWithoutAFault() const {
        std::multiset<std::string> items{objects_.items.begin(), objects_.items.end()};
        std::int64_t permits = objects_.permits;
        for (const Ask& ask : asks_) {
            const Reply& reply = ask.call->outcome.reply;
            if (reply.type == Reply::Type::text) items.insert(reply.text);
            if (*ask.kind != semaphore) continue;
            const errc failure = ask.call->outcome.failure.code;
            if (ask.permits > 0) permits += reply.integer * ask.permits;
            if (ask.permits < 0 && (failure == errc{} || failure == errc::outcomeUnknown)) permits += ask.permits;
        }
        EXPECT_EQ(std::ranges::adjacent_find(items), items.end());
        EXPECT_GE(std::ssize(items), itemsPushed_ - itemsExcused_);
        EXPECT_LE(permits, permitsAdded_);
        EXPECT_GE(permits, permitsAdded_ - permitsExcused_);
    }

    void checkThatEveryKindWasGranted() const {
        std::set<std::string_view> nouns;
        for (const Ask& ask : asks_) {
            if (ask.wasHeld || ask.call->outcome.reply.type != Reply::Type::nil) nouns.insert(ask.kind->noun);
        }
        EXPECT_GE(nouns.size(), 6U) << "too few grants for the run to show anything";
    }

private:
    struct Ask {
        Started call;
        const Kind* kind;
        /// Negative for a release.
        std::int64_t permits = 1;
        bool wasHeld = false;
    };

    std::size_t below(std::size_t limit) { return random_() % limit; }

    template <class T>
    T oneOf(std::initializer_list<T> choices) {
        return std::data(choices)[below(choices.size())];
    }

    static SharedTarget object(const FakeClient& client, const Kind& kind) {
        const bool isReadWrite = kind == readLock || kind == writeLock;
        return makeTarget(client.engine().shared_from_this(), kind, isReadWrite ? "shared" : kind.noun);
    }

    void startAcquire(const FakeClient& client) {
        AcquireTask task{.wait = oneOf<std::optional<Duration>>({std::nullopt, 0s, 20ms, 3s})};
        const Kind* const kind =
            oneOf<const Kind*>({&fairLock, &fairLock, &plainLock, &readLock, &writeLock, &semaphore, &semaphore, &latch,
                                &blockingQueueKind, &blockingQueueKind, nullptr, nullptr});
        task.target =
            kind != nullptr
                ? object(client, *kind)
                : makeMultiLockTarget({object(client, plainLock), object(client, *oneOf({&fairLock, &readLock})),
                                       client.target("other")});
        if (kind == &semaphore) task.permits = oneOf({1, 1, 2});
        if (kind == nullptr || kind->renew != nullptr)
            task.lease = oneOf<std::optional<FixedLease>>({{}, {}, FixedLease{100ms}, FixedLease{15s}});
        asks_.push_back({FakeClient::start(makeOperation(task)), task.target->kind, task.permits});
    }

    void endAHold() {
        const auto holder = std::ranges::find_if(
            asks_, [this](const Ask& ask) { return ask.call->outcome.hold.get() && below(2) == 0; });
        if (holder == asks_.end()) return;
        holder->wasHeld = true;
        Result& call = *holder->call;
        if (*holder->kind == writeLock && below(2) == 0) {
            asks_.push_back({FakeClient::start(makeOperation(DowngradeTask{call.outcome.hold})), &readLock});
        } else if (below(2) == 0) {
            call.dropHold();
        } else {
            asks_.push_back({FakeClient::release(call), holder->kind});
        }
    }

    void giveBackPermits(const FakeClient& client) {
        if (below(3) > 0) return;
        const SharedTarget target = object(client, semaphore);
        CommandTask task = Semaphore::giveBack(*target, 1, false);
        task.target = target;
        asks_.push_back({FakeClient::start(makeOperation(std::move(task))), &semaphore, -1});
    }

    void changeAnObject() {
        const std::size_t dice = below(5);
        if (dice == 0) {
            toggleLatch();
        } else if (dice < 3) {
            pushItem();
        } else {
            addPermits(oneOf({1, 3}));
        }
    }

    void pushItem() { objects_.items.push_back(std::to_string(++itemsPushed_)); }

    void addPermits(std::int64_t count) {
        permitsAdded_ += count;
        objects_.addPermits(count, object(clients_[0], semaphore)->channel);
    }

    void toggleLatch() {
        objects_.latchIsOpen = !objects_.latchIsOpen;
        if (!objects_.latchIsOpen) return;
        ++objects_.latchRound;
        objects_.messages.push_back({object(clients_[0], latch)->channel, "0"});
    }

    [[nodiscard]] std::optional<Reply> serve(const Call& call, Span age) {
        if (call.traffic == Traffic::blocking && objects_.items.empty() && age < 1s) return std::nullopt;
        return objects_.run(call.request);
    }

    void deliverMessages() {
        for (const auto& [channel, payload] : std::exchange(objects_.messages, {})) {
            for (FakeClient* const client : wire_.listenersOf(channel)) client->router().publish(channel, payload);
        }
    }

    /// While time stands still the requests must come to an end, or some loop spins.
    void settle() {
        for (int round = 0; round < 1000; ++round) {
            deliverMessages();
            for (FakeClient& client : clients_) wire_.transmitAll(client);
            bool moved = false;
            for (std::size_t index = 0; index < wire_.size(); ++index) {
                while (index < wire_.size() && wire_.move(index)) moved = true;
            }
            if (!moved) return;
        }
        FAIL() << "the requests never end: " << clients_[0].pending() << " | " << clients_[1].pending();
    }

    void checkThatNobodySleepsThroughItsChance() {
        settle();
        advance(std::chrono::ceil<std::chrono::milliseconds>(WaitQueue::pollWithoutSubscription) + 2ms);
        settle();
        for (const Ask& ask : asks_) {
            if (ask.call->completions > 0) continue;
            EXPECT_FALSE(*ask.kind == latch && objects_.latchIsOpen);
            EXPECT_FALSE(*ask.kind == blockingQueueKind && !objects_.items.empty());
            EXPECT_FALSE(*ask.kind == semaphore && objects_.permits >= ask.permits);
        }
    }

    void injectFault(FakeClient& client) {
        const FakeRouter& router = client.router();
        if (router.calls().empty()) return;
        const std::shared_ptr<Call> call = router.calls()[below(router.calls().size())];
        excuse(*call);
        wire_.afflict(client, *call, random_);
    }

    /// What this request takes or puts back may now be lost.
    void excuse(const Call& call) {
        if (call.request.resend != Resend::unsafe) return;
        if (call.request.script == nullptr) {
            ++itemsExcused_;
        } else {
            permitsExcused_ += std::stoll(wordsOf(call.request.arguments).front());
        }
    }

    void advance(std::chrono::milliseconds span) {
        wire_.advance(span);
        objects_.advance(span);
        for (FakeClient& client : clients_) client.advance(span);
    }

    std::mt19937 random_{GetParam()};
    std::array<FakeClient, 2> clients_;
    ModelObjects objects_;
    ModelWire wire_{[this](const Call& call, Span age) { return serve(call, age); }};
    std::vector<Ask> asks_;
    std::int64_t itemsPushed_ = 0;
    std::int64_t itemsExcused_ = 0;
    std::int64_t permitsAdded_ = 0;
    std::int64_t permitsExcused_ = 0;
};

TEST_P(AdmissionModel, WakesEveryWaiterCompletesEveryCallOnceAndLeavesNothing) {
    for (int step = 0; step < 3000; ++step) {
        takeRandomStep();
        if (step == 2000 && GetParam() % 2 == 1) shutDownOneClient();
        checkThatValidHoldsAreTheServers();
        ASSERT_FALSE(HasFailure()) << "at step " << step;
    }
    checkThatEveryKindWasGranted();
    runToTheEnd();
    checkThatNothingIsLeft();
    checkThatNothingWasDoubledOrLostWithoutAFault();
}

INSTANTIATE_TEST_SUITE_P(Seeds, AdmissionModel, testing::Range(0U, 12U));

}  // namespace
}  // namespace kvlease::detail::test
