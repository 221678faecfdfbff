#pragma once

#include "coordination/hold.hpp"
#include "runtime/operation.hpp"

#include <kvlease/detail/tasks.hpp>

#include <cstdint>
#include <optional>

namespace kvlease::detail {

class WaitQueue;

struct InLine;
struct Overdue;

/// One acquire call. It only stands in its lock's `WaitQueue`, which does the work and owns the fields below.
class Waiter final : public Operation, public ListHook<InLine>, public ListHook<Overdue> {
public:
    explicit Waiter(AcquireTask task);

private:
    friend class WaitQueue;

    void start() override;
    void onAborted() override;

    const AcquireTask task_;
    WaitQueue* queue_ = nullptr;
    LeaseTerms terms_;
    TimePoint joinedAt_;
    /// Only an attempt with a higher number began after the call did, and can answer it "busy".
    std::uint64_t joinedAfterAttempt_ = 0;
    int failures_ = 0;
    Timer timer_;
};

/// Why `lease` cannot be asked for, if it cannot.
[[nodiscard]] Failure checkLease(const std::optional<FixedLease>& lease);

}  // namespace kvlease::detail
