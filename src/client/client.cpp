#include <kvlease/client.hpp>

#include "coordination/engine.hpp"
#include "coordination/eviction_check.hpp"
#include "core/check_config.hpp"
#include "runtime/request_operation.hpp"

#include <fmt/ranges.h>

#include <utility>

namespace kvlease {

namespace detail {

namespace {

/// The first request. It fails with the first connection that does, and any answer at all is a success.
class FirstContact final : public RequestOperation {
public:
    explicit FirstContact(Runtime& runtime) : RequestOperation{runtime, evictionPolicyRequest()} {
        timeout = runtime.config().connectTimeout + runtime.config().timeout;
    }

private:
    bool keepTrying(const Failure& /*failure*/) override { return false; }

    void onFailure(const Failure& failure) override {
        const bool answered =
            progress.sentAt != never && failure.code != errc::outcomeUnknown && failure.code != errc::protocolError;
        finish({answered ? Failure{} : failure});
    }
};

/// A forked child must not destroy an engine whose threads and mutexes belong to the parent.
void keepForEver(std::shared_ptr<Engine> engine) {
    struct Kept {
        std::shared_ptr<Engine> engine;
        Kept* next;
    };
    static std::atomic<Kept*> kept = nullptr;
    Kept* const entry = std::make_unique<Kept>(std::move(engine), nullptr).release();
    entry->next = kept.exchange(entry);
}

}  // namespace

}  // namespace detail

Client Client::create(const Config& config) {
    Client client{std::make_shared<detail::Engine>(std::in_place, detail::checkConfig(config))};
    detail::Runtime& runtime = client.engine_->runtime();
    if (!config.keysWithoutEffect.empty()) {
        runtime.log().warn("these configuration keys have no effect in kvlease: {}",
                           fmt::join(config.keysWithoutEffect, ", "));
    }
    if (config.lazyInitialization) return client;

    const detail::Outcome outcome = detail::runBlocking(std::make_shared<detail::FirstContact>(runtime), {});
    outcome.failure.throwIfSet();
    detail::warnAboutEvictionPolicy(runtime.log(), outcome.reply);
    return client;
}

Client::Client(std::shared_ptr<detail::Engine> engine) noexcept : engine_{std::move(engine)} {}

Client& Client::operator=(Client&& other) noexcept {
    Client previous{std::move(other)};
    engine_.swap(previous.engine_);
    return *this;
}

const std::string& Client::getId() const { return engine()->id(); }

Metrics Client::getMetrics() const {
    detail::Runtime& runtime = engine()->runtime();
    if (runtime.inForkedChild()) runtime.refusal().throwIfSet();
    const detail::Turn turn{runtime.monitor()};
    Metrics metrics = runtime.meter().snapshot();
    metrics.holds = engine_->watchdog().holdCount();
    metrics.pendingCalls = runtime.pendingCalls();
    return metrics;
}

void Client::shutdown() noexcept {
    // A copy, because a callback may destroy this client meanwhile.
    const std::shared_ptr<detail::Engine> engine = engine_;
    if (!engine) return;
    if (engine->runtime().inForkedChild()) {
        detail::keepForEver(engine);
    } else {
        engine->shutdown();
    }
}

bool Client::isShutdown() const noexcept { return !engine_ || engine_->runtime().isClosed(); }

const std::shared_ptr<detail::Engine>& Client::engine() const {
    if (!engine_) throw Error{errc::closed, "the client has been moved from"};
    return engine_;
}

}  // namespace kvlease
