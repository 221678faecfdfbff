#include "core/timer_wheel.hpp"

#include <algorithm>

namespace kvlease::detail {

namespace {

TimePoint roundUpToTick(TimePoint time) {
    return TimePoint{(time.time_since_epoch() + TimerWheel::tick - Span{1}) / TimerWheel::tick * TimerWheel::tick};
}

}  // namespace

TimePoint TimerWheel::schedule(Timer& timer, TimePoint due) {
    timer.cancel();
    if (due == never) return never;
    timer.due_ = due;
    const TimePoint firesAt = std::max(roundUpToTick(due), TimePoint{currentTick_ * tick});
    Bucket& bucket = bucketAt(firesAt.time_since_epoch() / tick);
    bucket.earliest = bucket.timers.empty() ? firesAt : std::min(bucket.earliest, firesAt);
    bucket.timers.push_back(timer);
    return firesAt;
}

void TimerWheel::advance(TimePoint now) {
    const std::int64_t lastTick = now.time_since_epoch() / tick;
    const TimePoint reached{lastTick * tick};
    IntrusiveList<Timer> due;
    for (auto number = std::max(currentTick_, lastTick - bucketCount + 1); number <= lastTick; ++number) {
        Bucket& bucket = bucketAt(number);
        if (bucket.earliest > reached) continue;
        bucket.earliest = never;
        for (auto next = bucket.timers.begin(); next != bucket.timers.end();) {
            Timer& timer = *next++;
            if (timer.due_ <= reached) {
                timer.unlink();
                due.push_back(timer);
            } else {
                bucket.earliest = std::min(bucket.earliest, roundUpToTick(timer.due_));
            }
        }
    }
    currentTick_ = lastTick;

    while (!due.empty()) {
        Timer& timer = due.front();
        timer.unlink();
        timer.action_();
    }
}

TimePoint TimerWheel::nextDue() const noexcept {
    TimePoint next = never;
    for (const Bucket& bucket : buckets_) {
        if (!bucket.timers.empty()) next = std::min(next, bucket.earliest);
    }
    return next;
}

}  // namespace kvlease::detail
