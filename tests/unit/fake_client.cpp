#include "unit/fake_client.hpp"

#include "unit/deadline.hpp"
#include "unit/resp.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail::test {

namespace {

class Recorder final : public Completion {
public:
    explicit Recorder(Started result) : result_{std::move(result)} {}

    [[nodiscard]] bool needsCallbackPool() const noexcept override { return false; }
    void complete(Outcome outcome) override {
        ++result_->completions;
        result_->outcome = std::move(outcome);
    }

private:
    Started result_;
};

}  // namespace

std::string Result::state() const {
    if (completions == 0) return "pending";
    if (outcome.failure) return outcome.failure.errorCode().message();
    return outcome.hold.get() ? "held" : "done";
}

void Result::cancel() const {
    if (const auto running = operation.lock()) cancelOperation(*running);
}

FakeClient::FakeClient() {
    Config config;
    config.timeout = 1ms;
    config.maxPendingCalls = maxPendingCalls;
    config.logger = log_.logger();
    auto router = std::make_unique<FakeRouter>();
    router_ = router.get();
    engine_ = std::make_shared<Engine>(std::in_place, config, [this] { return now_; }, std::move(router));
    router_->attach(engine_->runtime().monitor());
}

FakeClient::~FakeClient() { engine_->shutdown(); }

SharedTarget FakeClient::target(std::string_view name) const { return makeTarget(engine_, plainLock, name); }

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the engine
Started FakeClient::acquire(std::optional<Duration> wait, std::optional<FixedLease> lease, std::string_view name) {
    return start(makeOperation(AcquireTask{target(name), wait, lease}));
}

Started FakeClient::release(Result& holder) {
    return start(makeOperation(ReleaseTask{std::move(holder.outcome.hold)}));
}

Started FakeClient::start(const std::shared_ptr<Operation>& operation) {
    auto result = std::make_shared<Result>();
    result->operation = operation;
    runAsync(operation, std::make_unique<Recorder>(result));
    return result;
}

void FakeClient::advance(Span span) {
    Monitor& monitor = engine_->runtime().monitor();
    const TimePoint end = now_ + span;
    for (TimePoint next = now_; next <= end;) {
        now_ = std::max(now_, next);
        const Turn turn{monitor};
        next = monitor.fireTimers();
    }
    now_ = end;
}

bool FakeClient::isIdle() const {
    const auto noQueues = std::make_shared<bool>(false);
    const Turn turn{engine_->runtime().monitor()};
    engine_->queues().whenEmpty([noQueues] { *noQueues = true; });
    return *noQueues && router_->calls().empty();
}

bool FakeClient::warnedOf(std::string_view text) const {
    engine_->runtime().log().drain(generousDeadline());
    return log_.warnedOf(text);
}

bool FakeClient::isStopped(const std::stop_token& lost) const {
    engine_->watchdog().drain(generousDeadline());
    return lost.stop_requested();
}

void FakeClient::interrupt(std::string_view name, errc code) const { router_->interrupt(router_->call(name), code); }

void FakeClient::loseReply(std::string_view name) const {
    transmit(name);
    interrupt(name);
}

std::string FakeClient::argumentOf(std::string_view name, std::size_t index) const {
    return wordsOf(router_->call(name).request.arguments).at(index);
}

Started FakeClient::hold(std::optional<FixedLease> lease, std::string_view name) {
    Started holder = acquire({}, lease, name);
    answer("acquire", granted);
    return holder;
}

}  // namespace kvlease::detail::test
