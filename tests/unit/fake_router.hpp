#pragma once

#include "core/monitor.hpp"
#include "topology/router.hpp"

#include <kvlease/detail/kind.hpp>

#include <deque>
#include <string>
#include <vector>

namespace kvlease::detail::test {

// The lock scripts' answers.

inline constexpr std::int64_t handedOver = 0;
inline constexpr std::int64_t nobodyWoken = 0;

inline constexpr std::int64_t stillHeld = 1;
inline constexpr std::int64_t missing = 0;

/// "acquire", "handOver", "release", "renew", "recount", "query", or a plain command's first word.
[[nodiscard]] std::string nameOf(const Call& call);

/// Keeps calls until the test says what becomes of them. It has no timers: a paused call waits for the test too.
class FakeRouter final : public Router {
public:
    static constexpr NodeId node{1};

    void attach(Monitor& monitor) noexcept { monitor_ = &monitor; }

    [[nodiscard]] const std::vector<std::shared_ptr<Call>>& calls() const noexcept { return calls_; }
    /// The names of the unfinished calls, oldest first and joined by spaces.
    [[nodiscard]] std::string pending() const;
    /// The oldest unfinished call of that name. Throws if there is none.
    [[nodiscard]] Call& call(std::string_view name) const;

    // Each of these is one turn.
    void transmit(Call& call);
    /// Transmits the call first if need be.
    void answer(Call& call, std::int64_t reply, Caller* caller = nullptr);
    void answer(Call& call, Reply reply, Caller* caller = nullptr);
    /// The attempt fails for a reason that may pass. If it was transmitted, it may have run.
    void interrupt(Call& call, errc code = errc::notSent);
    /// The server's final refusal.
    void refuse(Call& call, errc code);
    void publish(std::string_view channel, std::string_view payload = "0");
    void dropSubscriptions();
    void failOver();

    /// Blocking callers get these answers to their next requests, on their own thread.
    void answerBlockingCallsWith(std::deque<std::int64_t> replies) { blockingReplies_ = std::move(replies); }
    /// The arguments of the last call that was answered.
    [[nodiscard]] const Words& lastArguments() const noexcept { return lastArguments_; }

private:
    void open(Subscriber& subscriber, std::function<void()> onFailover) override;
    void close() override;
    [[nodiscard]] bool usesShardedChannels() const noexcept override { return false; }
    void send(std::shared_ptr<Call> call) override;
    void hurry(Call& call) override;
    void abandon(Call& call) override;

    void markSent(Call& call);
    std::shared_ptr<Call> end(Call& call);

    Monitor* monitor_ = nullptr;
    Subscriber* subscriber_ = nullptr;
    std::function<void()> onFailover_;
    std::vector<std::shared_ptr<Call>> calls_;
    std::deque<std::int64_t> blockingReplies_;
    Words lastArguments_;
};

}  // namespace kvlease::detail::test
