#pragma once

#include "core/fork_guard.hpp"
#include "core/intrusive_list.hpp"
#include "core/log.hpp"
#include "core/meter.hpp"
#include "core/monitor.hpp"
#include "core/worker_pool.hpp"
#include "net/event_loops.hpp"
#include "runtime/subscriptions.hpp"
#include "topology/router.hpp"

#include <kvlease/config.hpp>

#include <atomic>
#include <functional>
#include <memory>

namespace kvlease::detail {

class Operation;

/// What every operation of one client runs on.
class Runtime : Pinned {
public:
    /// Talks to the servers of `config`, which has been checked.
    explicit Runtime(Config config);
    /// Has no threads or sockets: the caller plays the server and fires the timers.
    Runtime(Config config, Monitor::Clock clock, std::unique_ptr<Router> router);
    ~Runtime();

    [[nodiscard]] const Config& config() const noexcept { return config_; }
    [[nodiscard]] const Log& log() const noexcept { return log_; }
    [[nodiscard]] Monitor& monitor() noexcept { return monitor_; }
    [[nodiscard]] Meter& meter() noexcept { return meter_; }
    [[nodiscard]] std::size_t pendingCalls() const noexcept { return pendingCount_; }
    [[nodiscard]] Router& router() noexcept { return *router_; }
    [[nodiscard]] Subscriptions& subscriptions() noexcept { return subscriptions_; }
    [[nodiscard]] WorkerPool& callbacks() noexcept { return callbacks_; }

    /// If so, the threads are gone and the monitor may be held for ever: touch nothing.
    [[nodiscard]] bool inForkedChild() const noexcept { return forkGuard_.inChild(); }
    [[nodiscard]] bool isClosed() const noexcept { return closed_; }
    /// Why no new work is accepted, if none is. From any thread, in a forked child too.
    [[nodiscard]] Failure refusal() const;

    /// `action` is called, during a turn, whenever a master has been replaced.
    void setFailoverAction(std::function<void()> action);

    /// The first half of a shutdown, during a turn: refuses new operations and interrupts all but releases.
    void refuseWork();
    /// During a turn: calls `action` once, as soon as no operation is pending.
    void whenNonePending(std::function<void()> action);
    /// The second half, outside any turn and off the I/O threads: fails what is left and stops the threads.
    void stop();

private:
    friend class Operation;

    void openRouter();

    const Config config_;
    const Log log_;
    const ForkGuard forkGuard_;
    Monitor monitor_;
    Meter meter_{config_.observer, log_};
    WorkerPool callbacks_;
    std::unique_ptr<EventLoops> loops_;
    std::unique_ptr<Router> router_;
    Subscriptions subscriptions_{*router_, log_};
    std::function<void()> onFailover_;
    std::function<void()> onNonePending_;
    IntrusiveList<Operation> pending_;
    std::size_t pendingCount_ = 0;
    std::atomic<bool> closed_ = false;
};

}  // namespace kvlease::detail
