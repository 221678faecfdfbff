#pragma once

#include "coordination/engine.hpp"
#include "support/log_capture.hpp"
#include "unit/fake_router.hpp"

#include <kvlease/detail/async_driver.hpp>
#include <kvlease/lock.hpp>

#include <memory>
#include <optional>
#include <string>

namespace kvlease::detail::test {

using namespace std::chrono_literals;

/// One asynchronous call, as its caller sees it.
struct Result {
    int completions = 0;
    Outcome outcome;
    std::weak_ptr<Operation> operation;

    /// "pending", "held", "done" (without a hold, which for an acquire means busy), or the error's message.
    [[nodiscard]] std::string state() const;
    [[nodiscard]] bool failedWith(errc code) const { return completions == 1 && outcome.failure.code == code; }
    [[nodiscard]] LeaseView view() const { return LeaseView{outcome.hold.get()}; }
    [[nodiscard]] const std::string& owner() const { return outcome.hold.get()->claim.owner; }
    void cancel() const;
    /// As destroying a `Lease` does.
    void dropHold() { outcome.hold = {}; }
};

using Started = std::shared_ptr<Result>;

/// A whole engine, on a `FakeRouter` and a clock that only the test moves. It has the default settings, but for a
/// `timeout` so short that shutting down takes no real time.
class FakeClient : Pinned {
public:
    static constexpr std::size_t maxPendingCalls = 1000;

    FakeClient();
    ~FakeClient();

    [[nodiscard]] Engine& engine() const noexcept { return *engine_; }
    [[nodiscard]] FakeRouter& router() const noexcept { return *router_; }
    [[nodiscard]] SharedTarget target(std::string_view name = "lock") const;

    Started acquire(std::optional<Duration> wait = {}, std::optional<FixedLease> lease = {},
                    std::string_view name = "lock");
    static Started release(Result& holder);
    static Started start(const std::shared_ptr<Operation>& operation);

    /// Fires each timer at its own time.
    void advance(Span span);
    /// As in a stopped process, no timer fires.
    void pauseFor(Span span) { now_ += span; }

    /// Whether no call is under way and no lock has a queue.
    [[nodiscard]] bool isIdle() const;
    [[nodiscard]] bool warnedOf(std::string_view text) const;
    /// Lets the `lost()` callbacks run first.
    [[nodiscard]] bool isStopped(const std::stop_token& lost) const;

    // On the oldest call of that name.
    void transmit(std::string_view name) const { router_->transmit(router_->call(name)); }
    void answer(std::string_view name, std::int64_t reply = 0) const { router_->answer(router_->call(name), reply); }
    void interrupt(std::string_view name, errc code = errc::notSent) const;
    void loseReply(std::string_view name) const;
    void refuse(std::string_view name, errc code) const { router_->refuse(router_->call(name), code); }
    [[nodiscard]] std::string argumentOf(std::string_view name, std::size_t index) const;
    [[nodiscard]] std::string pending() const { return router_->pending(); }

    /// Acquires, and has the server grant it at once.
    Started hold(std::optional<FixedLease> lease = {}, std::string_view name = "lock");

private:
    kvlease::test::LogCapture log_;
    TimePoint now_{1000s};
    FakeRouter* router_ = nullptr;
    std::shared_ptr<Engine> engine_;
};

}  // namespace kvlease::detail::test
