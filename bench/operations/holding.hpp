#pragma once

// The cycles that take something and give it back.

#include "harness/step.hpp"

#include <functional>
#include <memory>
#include <mutex>
#include <system_error>
#include <utility>

namespace kvlease::bench {

/// `acquire` takes a token, and its result is a `Lease`. `inside` runs while that is held.
template <class Acquire>
Cycle leasing(const Acquire& acquire, const std::function<void(const Lease&)>& inside) {
    const auto held = std::make_shared<Lease>();
    const auto keep = [held, inside](Lease lease) {
        *held = std::move(lease);
        inside(*held);
        return true;  // the release fails if it was not held
    };
    return {step(acquire, keep), step([held](auto token) { return held->release(token); })};
}

/// A thread calls `lock` and `unlock`; an asynchronous caller takes a `Lease`.
template <class Lock>
Cycle locking(const Lock& lock, const std::function<void()>& inside) {
    Cycle cycle = leasing([lock](auto token) { return lock.acquire(token); }, [inside](const Lease&) { inside(); });
    cycle.front().block = [lock] { lock.lock(); };
    cycle.back().block = [lock, inside] {
        std::unique_lock unlockOnFailure{lock, std::adopt_lock};
        inside();
        if (const std::error_code failure = unlockOnFailure.release()->unlock()) throw std::system_error{failure};
    };
    return cycle;
}

}  // namespace kvlease::bench
