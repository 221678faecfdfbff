#include "core/one_shot_event.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <limits>

namespace kvlease::detail {

namespace {

// Each thread sleeps on one bit of a futex word that it shares with its neighbours. Threads that share a bit as well
// only wake each other for nothing.
constexpr std::uint32_t threadsPerGroup = 32;
constexpr std::uint32_t groupCount = 256;

/// A group's word counts its wake-ups, so that one which comes just before the sleep is not missed.
std::array<std::atomic<std::uint32_t>, groupCount> wakeCounts;

std::uint32_t numberOfThisThread() noexcept {
    static std::atomic<std::uint32_t> threadsSeen = 0;
    thread_local const std::uint32_t number = threadsSeen++ % (groupCount * threadsPerGroup);
    return number;
}

std::uint32_t bitOf(std::uint32_t thread) noexcept { return 1U << (thread % threadsPerGroup); }

void futex(std::uint32_t group, int operation, std::uint32_t value, std::uint32_t threads) noexcept {
    ::syscall(SYS_futex, &wakeCounts[group], operation, value, nullptr, nullptr, threads);
}

}  // namespace

WakeBatch::~WakeBatch() {
    for (const Group& group : groups_) {
        ++wakeCounts[group.index];
        futex(group.index, FUTEX_WAKE_BITSET_PRIVATE, std::numeric_limits<int>::max(), group.threads);
    }
}

void OneShotEvent::set(WakeBatch& batch) {
    const std::uint32_t thread = state_.exchange(isSet);
    if (thread == unset || thread == isSet) return;
    const std::uint32_t index = thread / threadsPerGroup;
    auto group = std::ranges::find(batch.groups_, index, &WakeBatch::Group::index);
    if (group == batch.groups_.end()) group = batch.groups_.insert(group, {index, 0});
    group->threads |= bitOf(thread);
}

void OneShotEvent::wait() noexcept {
    if (state_ == isSet) return;
    const std::uint32_t thread = numberOfThisThread();
    if (std::uint32_t expected = unset; !state_.compare_exchange_strong(expected, thread)) return;
    const std::uint32_t group = thread / threadsPerGroup;
    for (std::uint32_t seen = wakeCounts[group]; state_ != isSet; seen = wakeCounts[group]) {
        futex(group, FUTEX_WAIT_BITSET_PRIVATE, seen, bitOf(thread));
    }
}

}  // namespace kvlease::detail
