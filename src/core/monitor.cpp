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

Turn::Turn(Monitor& monitor, Caller* caller) : monitor_{monitor}, caller_{caller} {
    monitor_.mutex_.lock();
    monitor_.turn_ = this;
    monitor_.now_ = monitor_.readClock();
}

Turn::~Turn() {
    monitor_.turn_ = nullptr;
    monitor_.mutex_.unlock();
    for (const auto& action : afterwards_) action();
    WakeBatch batch;
    for (OneShotEvent* event : events_) event->set(batch);
}

}  // namespace kvlease::detail
