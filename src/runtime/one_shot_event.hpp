#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>

namespace kvlease::detail {

/// Wakes one thread, once. It makes no system call unless that thread is asleep, and unlike `std::atomic::wait` it
/// does not spin first: a reply is always too far off for that. The setter must keep the event alive.
class OneShotEvent {
public:
    void set() noexcept {
        if (state_.exchange(State::set) == State::awaited) futex(FUTEX_WAKE_PRIVATE, 1);
    }

    void wait() noexcept {
        State expected = State::unset;
        if (!state_.compare_exchange_strong(expected, State::awaited)) return;
        while (state_ != State::set) futex(FUTEX_WAIT_PRIVATE, static_cast<std::uint32_t>(State::awaited));
    }

private:
    enum class State : std::uint32_t { unset, awaited, set };  // NOLINT(performance-enum-size): a futex is 32 bits

    void futex(int operation, std::uint32_t value) noexcept {
        ::syscall(SYS_futex, &state_, operation, value, nullptr);
    }

    std::atomic<State> state_ = State::unset;
};

}  // namespace kvlease::detail
