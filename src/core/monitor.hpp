#pragma once

#include "core/clock.hpp"
#include "core/one_shot_event.hpp"
#include "core/pinned.hpp"
#include "core/timer_wheel.hpp"

#include <boost/container/small_vector.hpp>

#include <atomic>
#include <functional>
#include <mutex>
#include <utility>

namespace kvlease::detail {

/// A thread that is about to block on an operation, and so can do that operation's socket I/O itself.
class Caller : Pinned {
public:
    using Errand = std::function<void(Caller&)>;

    explicit Caller(const bool& operationFinished) noexcept : operationFinished_{operationFinished} {}

    [[nodiscard]] bool isFree() const noexcept { return !operationFinished_ && !errand_; }
    void assign(Errand errand) noexcept { errand_ = std::move(errand); }

    /// Outside any turn. An errand may assign the next one.
    void runErrands() {
        while (errand_) std::exchange(errand_, nullptr)(*this);
    }

private:
    const bool& operationFinished_;
    Errand errand_;
};

class Turn;

/// The one mutex of a client, with its timers. All of the engine's state changes happen in a `Turn`, on whichever
/// thread has the event. A turn never blocks, does no I/O and runs no user code: it leaves those to `afterTurn`.
///
/// Apart from `readClock`, the members may be called only during a turn.
class Monitor : Pinned {
public:
    using Clock = std::function<TimePoint()>;

    explicit Monitor(Clock clock = BootClock::now) : clock_{std::move(clock)} {}

    [[nodiscard]] TimePoint readClock() const { return clock_(); }
    /// When this turn began.
    [[nodiscard]] TimePoint now() const noexcept { return now_; }

    /// Runs `action` on this thread once the mutex is free again, in order of request.
    void afterTurn(std::function<void()> action);

    /// Sets `event` after those actions.
    void setAfterTurn(OneShotEvent& event);

    /// The blocking caller whose turn this is, if it can take an errand.
    [[nodiscard]] Caller* freeCaller() const noexcept;

    void schedule(Timer& timer, TimePoint due);
    /// As `schedule`, but never postpones the timer.
    void scheduleBy(Timer& timer, TimePoint due) {
        if (due < timer.due()) schedule(timer, due);
    }

    /// Fires the timers that are due, and returns when to call this again.
    [[nodiscard]] TimePoint fireTimers();
    /// `wake` is called after a turn that scheduled a timer before the time that `fireTimers` last returned.
    void setAlarmWaker(std::function<void()> wake) { wakeAlarm_ = std::move(wake); }

private:
    friend class Turn;

    void enter();

    const Clock clock_;
    std::mutex mutex_;
    /// Only a hint, for threads that wait.
    std::atomic<bool> occupied_ = false;
    Turn* turn_ = nullptr;
    TimePoint now_;
    TimerWheel timers_;
    TimePoint alarmAt_ = never;
    std::function<void()> wakeAlarm_;
};

/// Holds the monitor. Turns do not nest.
class Turn : Pinned {
public:
    explicit Turn(Monitor& monitor, Caller* caller = nullptr);
    ~Turn();

private:
    friend class Monitor;

    Monitor& monitor_;
    Caller* caller_;
    // Mutable because the monitor adds to them while the turn itself is a const guard.
    mutable boost::container::small_vector<std::function<void()>, 4> afterwards_;
    mutable boost::container::small_vector<OneShotEvent*, 64> events_;
};

}  // namespace kvlease::detail
