#include "core/monitor.hpp"

namespace kvlease::detail {

void Monitor::afterTurn(std::function<void()> action) { turn_->afterwards_.push_back(std::move(action)); }

void Monitor::setAfterTurn(OneShotEvent& event) { turn_->events_.push_back(&event); }

Caller* Monitor::freeCaller() const noexcept {
    Caller* const caller = turn_->caller_;
    return caller != nullptr && caller->isFree() ? caller : nullptr;
}

void Monitor::schedule(Timer& timer, TimePoint due) {
    const TimePoint firesAt = timers_.schedule(timer, due);
    if (firesAt >= alarmAt_) return;
    alarmAt_ = longAgo;  // one wake-up covers every timer scheduled until it is served
    if (wakeAlarm_) afterTurn(wakeAlarm_);
}

TimePoint Monitor::fireTimers() {
    alarmAt_ = longAgo;
    timers_.advance(now_);
    alarmAt_ = timers_.nextDue();
    return alarmAt_;
}

/// A turn is over sooner than a thread can fall asleep and be woken, so a thread first waits for it awake.
/// It does not yield meanwhile: that is a little faster on an idle machine, and half as fast on a busy one.
void Monitor::enter() {
    constexpr Span longestSpin = std::chrono::microseconds{40};
    bool entered = mutex_.try_lock();
    if (!entered) {
        const TimePoint giveUpAt = BootClock::now() + longestSpin;
        while (!entered && BootClock::now() < giveUpAt)
            entered = !occupied_.load(std::memory_order_relaxed) && mutex_.try_lock();
    }
    if (!entered) mutex_.lock();
    occupied_.store(true, std::memory_order_relaxed);
}

Turn::Turn(Monitor& monitor, Caller* caller) : monitor_{monitor}, caller_{caller} {
    monitor_.enter();
    monitor_.turn_ = this;
    monitor_.now_ = monitor_.readClock();
}

Turn::~Turn() {
    monitor_.turn_ = nullptr;
    monitor_.occupied_.store(false, std::memory_order_relaxed);
    monitor_.mutex_.unlock();
    for (const auto& action : afterwards_) action();
    WakeBatch batch;
    for (OneShotEvent* event : events_) event->set(batch);
}

}  // namespace kvlease::detail
