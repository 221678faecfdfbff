#pragma once

#include "coordination/hold.hpp"
#include "runtime/operation.hpp"

#include <kvlease/detail/tasks.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace kvlease::detail {

class WaitQueue;

/// Orders the waiters, attempts and releases of one client by when they began.
using Ticket = std::uint64_t;

struct InLine;
struct Overdue;
struct Unlisted;

/// One acquire call. It only stands in a `WaitQueue`, which does the work and owns the public fields.
class Waiter final : public Operation, public ListHook<InLine>, public ListHook<Overdue>, public ListHook<Unlisted> {
public:
    explicit Waiter(AcquireTask asked);

    void interrupt(Failure failure) override;

    [[nodiscard]] bool waits() const noexcept { return !task.wait || task.wait->value() > Span::zero(); }
    [[nodiscard]] bool isOverdue() const noexcept { return ListHook<Overdue>::is_linked(); }

    const AcquireTask task;
    WaitQueue* queue = nullptr;
    LeaseTerms terms;
    TimePoint joinedAt;
    Ticket ticket = 0;
    int failures = 0;
    Timer timer;
    /// What it ends with if the request in flight brings it nothing.
    Failure interruption;
    /// Its name in a fair lock's queue, once a request that may put it there has been made.
    std::string place;

private:
    void start() override;
    void onAborted() override;
};

/// Why `lease` cannot be asked for, if it cannot.
[[nodiscard]] Failure checkLease(const std::optional<FixedLease>& lease);

}  // namespace kvlease::detail
