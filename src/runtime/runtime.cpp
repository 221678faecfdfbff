#include "runtime/runtime.hpp"

#include "runtime/operation.hpp"
#include "topology/node_router.hpp"

#include <utility>
#include <vector>

namespace kvlease::detail {

namespace {

WorkerPool::ErrorHandler reportTo(const Log& log) {
    return [log](std::string_view error) { log.warn("a completion handler failed: {}", error); };
}

}  // namespace

Runtime::Runtime(Config config)
    : config_{std::move(config)},
      log_{config_.logger},
      callbacks_{config_.threads, reportTo(log_)},
      loops_{std::make_unique<EventLoops>(monitor_, config_.ioThreads)},
      router_{std::make_unique<NodeRouter>(config_, monitor_, log_, meter_, *loops_)} {
    openRouter();
}

Runtime::Runtime(Config config, Monitor::Clock clock, std::unique_ptr<Router> router)
    : config_{std::move(config)},
      log_{config_.logger},
      monitor_{std::move(clock)},
      callbacks_{config_.threads, reportTo(log_)},
      router_{std::move(router)} {
    openRouter();
}

Runtime::~Runtime() = default;

void Runtime::openRouter() {
    const Turn turn{monitor_};
    router_->open(subscriptions_, [this] {
        if (onFailover_) onFailover_();
    });
}

void Runtime::setFailoverAction(std::function<void()> action) {
    const Turn turn{monitor_};
    onFailover_ = std::move(action);
}

Failure Runtime::refusal() const {
    if (inForkedChild()) return {errc::forked, "create a new client after fork()"};
    if (closed_) return closedFailure();
    return {};
}

void Runtime::refuseWork() {
    closed_ = true;
    // Aborting one operation can finish others, so the list cannot be walked in place.
    std::vector<std::shared_ptr<Operation>> operations;
    for (Operation& operation : pending_) {
        if (!operation.isRelease()) operations.push_back(operation.shared_from_this());
    }
    for (const auto& operation : operations) operation->interrupt(refusal());
}

void Runtime::whenNonePending(std::function<void()> action) {
    if (pending_.empty()) {
        action();
    } else {
        onNonePending_ = std::move(action);
    }
}

void Runtime::stop() {
    {
        const Turn turn{monitor_};
        router_->close();
    }
    if (loops_) loops_->stop();
}

}  // namespace kvlease::detail
