#include "core/fork_guard.hpp"

#include <pthread.h>

#include <atomic>

namespace kvlease::detail {

namespace {

std::atomic<unsigned> forkGeneration = 0;

}  // namespace

ForkGuard::ForkGuard() : generation_{forkGeneration} {
    [[maybe_unused]] static const int registered = ::pthread_atfork(nullptr, nullptr, [] { ++forkGeneration; });
}

bool ForkGuard::inChild() const noexcept { return generation_ != forkGeneration.load(std::memory_order_relaxed); }

}  // namespace kvlease::detail
