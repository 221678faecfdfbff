// Two clients and a model of the lock scripts, driven at random through delays, faults and cancellations.

#include "unit/fake_client.hpp"
#include "unit/model_wire.hpp"
#include "unit/resp.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>

namespace kvlease::detail::test {
namespace {

class ModelServer {
public:
    Reply run(const Call& call) {
        if (call.request.script == nullptr) return integer(0);
        return integer(
            runScript(nameOf(call), std::string{call.request.keys.front()}, wordsOf(call.request.arguments)));
    }

    void advance(std::chrono::milliseconds span) {
        for (auto& [key, lock] : locks_) lock.left -= span.count();
        std::erase_if(locks_, [](const auto& entry) { return entry.second.left <= 0; });
    }

    [[nodiscard]] std::string ownerOf(const std::string& key) const {
        return locks_.contains(key) ? locks_.at(key).owner : "nobody";
    }
    [[nodiscard]] bool isEmpty() const { return locks_.empty() && !wire.hasListeners(); }

    ModelWire wire{[this](const Call& call, Span /*age*/) { return run(call); }};
    std::vector<std::pair<FakeClient*, std::string>> messages;

private:
    struct Lock {
        std::string owner;
        std::int64_t left = 0;
    };

    std::int64_t runScript(const std::string& name, const std::string& key, const Strings& words) {
        const bool isOwner = ownerOf(key) == words[0];
        if (name == "acquire") {
            if (locks_.contains(key) && !isOwner) return locks_[key].left;
            locks_[key] = {words[0], std::stoll(words[1])};
            return granted;
        }
        if (name == "handOver") {
            if (!isOwner && ownerOf(key) != words[1]) return notHeld;
            locks_[key] = {words[1], std::stoll(words[2])};
            return handedOver;
        }
        if (name == "renew") {
            if (isOwner && words[1] != "0") locks_[key].left = std::stoll(words[1]);
            return isOwner ? stillHeld : missing;
        }
        if (!isOwner) return notHeld;
        locks_.erase(key);
        return announce(words[1]);
    }

    std::int64_t announce(const std::string& channel) {
        const std::vector<FakeClient*> listeners = wire.listenersOf(channel);
        for (FakeClient* const client : listeners) messages.emplace_back(client, channel);
        return std::ssize(listeners);
    }

    std::map<std::string, Lock> locks_;
};

class EngineModel : public testing::TestWithParam<unsigned> {
protected:
    void takeRandomStep() {
        FakeClient& client = clients_[below(clients_.size())];
        const std::size_t dice = below(100);
        if (dice < 10) {
            startAcquire(client);
        } else if (dice < 22) {
            endAHold();
        } else if (dice < 24) {
            if (!calls_.empty()) calls_[calls_.size() - 1 - below(std::min<std::size_t>(calls_.size(), 8))]->cancel();
        } else if (dice < 45) {
            server_.wire.transmitAll(client);
        } else if (dice < 80) {
            if (server_.wire.size() > 0) server_.wire.move(below(server_.wire.size()));
        } else if (dice < 86) {
            deliverMessages();
        } else if (dice < 92) {
            injectFault(client);
        } else {
            constexpr std::array spans{1ms, 1ms, 2ms, 3ms, 25ms, 150ms, 1'200ms, 11'000ms};
            advance(spans[below(spans.size())]);
        }
    }

    /// A valid hold is the server's, so there is never a second.
    void checkThatValidHoldsAreTheServers() const {
        for (const Started& call : calls_) {
            if (!call->view()) continue;
            ASSERT_EQ(server_.ownerOf(call->outcome.hold.get()->target->key), call->owner());
        }
    }

    /// From now on nothing fails and holders let go at once, so every waiter must get its turn.
    void runToTheEnd() {
        for (int second = 0; second < 200; ++second) {
            while (std::ranges::any_of(clients_, [](const FakeClient& client) { return !client.pending().empty(); }) ||
                   server_.wire.size() > 0) {
                for (FakeClient& client : clients_) server_.wire.transmitAll(client);
                while (server_.wire.size() > 0) server_.wire.move(0);
                deliverMessages();
            }
            for (const Started& call : calls_) call->dropHold();
            advance(1s);
        }
    }

    [[nodiscard]] std::size_t holdsEnded() const { return holdsEnded_; }

    void checkThatNothingIsLeft() const {
        for (const Started& call : calls_) {
            EXPECT_EQ(call->completions, 1);
            EXPECT_TRUE(call->operation.expired());
        }
        for (const FakeClient& client : clients_) {
            EXPECT_TRUE(client.isIdle());
            EXPECT_EQ(client.engine().weak_from_this().use_count(), 1);
        }
        EXPECT_TRUE(server_.isEmpty());
    }

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }

    void startAcquire(FakeClient& client) {
        const std::array<std::optional<Duration>, 4> waits{std::nullopt, 0s, 20ms, 3s};
        const std::array<std::optional<FixedLease>, 4> leases{std::nullopt, std::nullopt, FixedLease{100ms},
                                                              FixedLease{15s}};
        const auto& wait = waits[below(waits.size())];
        const auto& lease = leases[below(leases.size())];
        calls_.push_back(client.acquire(wait, lease, below(4) == 0 ? "cold" : "hot"));
    }

    void endAHold() {
        const auto holder = std::ranges::find_if(
            calls_, [this](const Started& call) { return call->outcome.hold.get() && below(2) == 0; });
        if (holder == calls_.end()) return;
        ++holdsEnded_;
        if (below(2) == 0) {
            (*holder)->dropHold();
        } else {
            calls_.push_back(FakeClient::release(**holder));
        }
    }

    void deliverMessages() {
        for (const auto& [client, channel] : std::exchange(server_.messages, {})) client->router().publish(channel);
    }

    void injectFault(FakeClient& client) {
        FakeRouter& router = client.router();
        if (router.calls().empty()) {
            router.failOver();
            return;
        }
        const std::shared_ptr<Call> call = router.calls()[below(router.calls().size())];
        if (call->traffic == Traffic::subscription) server_.messages.clear();
        server_.wire.afflict(client, *call, random_);
    }

    void advance(std::chrono::milliseconds span) {
        server_.advance(span);
        for (FakeClient& client : clients_) client.advance(span);
    }

    std::mt19937 random_{GetParam()};
    std::array<FakeClient, 2> clients_;
    ModelServer server_;
    std::vector<Started> calls_;
    std::size_t holdsEnded_ = 0;
};

TEST_P(EngineModel, ExcludesCompletesEveryCallOnceAndLeavesNothing) {
    for (int step = 0; step < 2000; ++step) {
        takeRandomStep();
        ASSERT_NO_FATAL_FAILURE(checkThatValidHoldsAreTheServers()) << "at step " << step;
    }
    EXPECT_GT(holdsEnded(), 10U) << "too few grants for the run to show anything";
    runToTheEnd();
    checkThatNothingIsLeft();
}

INSTANTIATE_TEST_SUITE_P(Seeds, EngineModel, testing::Range(0U, 12U));

}  // namespace
}  // namespace kvlease::detail::test
