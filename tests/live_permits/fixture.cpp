#include "live_permits/fixture.hpp"

namespace kvlease::test {

std::future<bool> takeInBackground(const detail::PermitSource& source, std::int64_t permits,
                                   const std::stop_token& stop) {
    return std::async(std::launch::async, [=] { return source.tryAcquire(permits, patience, stop); });
}

std::future<Lease> leaseInBackground(const RPermitExpirableSemaphore& semaphore, std::int64_t permits,
                                     const std::stop_token& stop) {
    return std::async(std::launch::async, [=] { return semaphore.tryAcquire(permits, patience, stop); });
}

std::future<bool> awaitInBackground(const RCountDownLatch& latch, const std::stop_token& stop) {
    return std::async(std::launch::async, [=] { return latch.await(patience, stop); });
}

testing::AssertionResult answersPromptly(std::future<bool>& waiter, bool expected) {
    if (waiter.wait_for(promptly) != std::future_status::ready) return testing::AssertionFailure() << "still waiting";
    return waiter.get() == expected ? testing::AssertionSuccess() : testing::AssertionFailure() << "the other answer";
}

}  // namespace kvlease::test
