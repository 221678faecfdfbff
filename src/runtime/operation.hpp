#pragma once

#include "core/intrusive_list.hpp"
#include "core/one_shot_event.hpp"
#include "core/pinned.hpp"
#include "runtime/runtime.hpp"

#include <kvlease/detail/async_driver.hpp>
#include <kvlease/detail/driver.hpp>

#include <memory>
#include <utility>

namespace kvlease::detail {

/// One public call, written once for both drivers: a subclass reacts to events during turns and ends with `finish`.
/// The subclass must keep the runtime alive.
class Operation : public std::enable_shared_from_this<Operation>, public ListHook<Operation>, Pinned {
public:
    explicit Operation(Runtime& runtime) noexcept : runtime_{runtime} {}
    virtual ~Operation() = default;

    [[nodiscard]] Runtime& runtime() const noexcept { return runtime_; }

    /// A release is never refused by a full queue, and a shutdown lets it run on.
    [[nodiscard]] virtual bool isRelease() const noexcept { return false; }

    // During a turn. Only the first `finish` or `abort` counts.
    void finish(Outcome outcome);
    void abort(Failure failure);
    /// A cancellation or a shutdown. It aborts, unless the operation must first learn what its request has done.
    virtual void interrupt(Failure failure) { abort(std::move(failure)); }
    /// Only in the turn that finished it.
    [[nodiscard]] const Outcome& result() const noexcept { return outcome_; }
    [[nodiscard]] bool isFinished() const noexcept { return finished_; }
    /// Wakes the blocked caller to run `errand`. False for an asynchronous call, and for any errand after the first.
    [[nodiscard]] bool takeErrand(const Caller::Errand& errand);

protected:
    virtual void start() = 0;
    /// The operation has just been finished from outside, and must leave whatever it is waiting in.
    virtual void onAborted() = 0;

private:
    friend class CompositeOperation;
    friend Outcome runBlocking(const std::shared_ptr<Operation>& operation, const std::stop_token& stop);
    friend void runFollowUp(const std::shared_ptr<Operation>& operation, std::unique_ptr<Completion> completion);

    void begin();
    void deliver();

    Runtime& runtime_;
    /// Set while the operation is pending.
    std::shared_ptr<Operation> keepAlive_;
    bool finished_ = false;
    Outcome outcome_;
    /// Null for a blocking call, which waits for `delivered_` instead.
    std::unique_ptr<Completion> completion_;
    OneShotEvent delivered_;
    /// Set by an errand, or else just before `delivered_`.
    OneShotEvent woken_;
    Caller::Errand errand_;
};

}  // namespace kvlease::detail
