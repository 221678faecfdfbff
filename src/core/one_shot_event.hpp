#pragma once

#include "core/pinned.hpp"

#include <boost/container/small_vector.hpp>

#include <atomic>
#include <cstdint>

namespace kvlease::detail {

/// Wakes the threads of several events when it is destroyed, with one system call for up to 32 of them. Woken one by
/// one, each would first pull a core out of idle, or push the waker off its own.
class WakeBatch : Pinned {
public:
    WakeBatch() = default;
    ~WakeBatch();

private:
    friend class OneShotEvent;

    struct Group {
        std::uint32_t index;
        std::uint32_t threads;
    };

    boost::container::small_vector<Group, 4> groups_;
};

/// Wakes one thread, once. It makes no system call unless that thread is asleep, and unlike `std::atomic::wait` it
/// does not spin first: a reply is always too far off for that. The waiter may destroy it as soon as it is set.
class OneShotEvent {
public:
    void set(WakeBatch& batch);
    void wait() noexcept;

private:
    static constexpr std::uint32_t unset = 0xffffffff;
    static constexpr std::uint32_t isSet = 0xfffffffe;

    /// One of those, or the number of the thread that waits.
    std::atomic<std::uint32_t> state_ = unset;
};

}  // namespace kvlease::detail
