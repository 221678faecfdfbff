#include "coordination/hold.hpp"

#include "coordination/engine.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

Hold::Hold(SharedTarget lock, Claim won, TimePoint sentAt, TimePoint now, TimePoint localRunBegan)
    : target{std::move(lock)},
      claim{std::move(won)},
      grantedAt{now},
      localRunSince{localRunBegan},
      validUntil_{validityEnd(sentAt, claim.terms.length)} {}

Hold::Hold(SharedTarget multiLock, std::vector<std::shared_ptr<Hold>> parts)
    : target{std::move(multiLock)}, claim{}, members{std::move(parts)} {}

bool Hold::isValid() noexcept {
    Runtime& runtime = target->engine->runtime();
    return !runtime.inForkedChild() && isValidAt(runtime.monitor().readClock());
}

bool Hold::isValidAt(TimePoint now) noexcept {
    TimePoint end = validUntil_;
    // Writing the expiry down keeps a renewal that read the clock a moment earlier from undoing it.
    while (now >= end) {
        if (validUntil_.compare_exchange_weak(end, longAgo)) return false;
    }
    return true;
}

bool Hold::extendTo(TimePoint end, TimePoint now) noexcept {
    TimePoint current = validUntil_;
    return now < current && validUntil_.compare_exchange_strong(current, std::max(current, end));
}

}  // namespace kvlease::detail
