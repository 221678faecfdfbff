#pragma once

// The boundary between the headers and the compiled engine. A task describes work and does nothing by itself;
// `makeOperation` turns it into something that either driver can run.

#include <kvlease/detail/hold_handle.hpp>
#include <kvlease/detail/lock_target.hpp>
#include <kvlease/detail/request.hpp>
#include <kvlease/duration.hpp>

#include <memory>
#include <optional>

namespace kvlease::detail {

class Operation;

/// Its outcome has a hold, or none if the wait ran out.
struct AcquireTask {
    SharedTarget target;
    std::optional<Duration> wait;     ///< Empty: no limit.
    std::optional<FixedLease> lease;  ///< Empty: renewed by the watchdog.
};

struct ReleaseTask {
    HoldHandle hold;
};

/// One request about a lock, sent after this client's releases of that lock. Its outcome has the reply.
struct CommandTask {
    SharedTarget target;
    Request request;
    /// Whether success means that nobody holds the lock any more.
    bool evictsHolder = false;
    /// Whether it gives something up, and so must not be refused by a full queue.
    bool isRelease = false;
};

[[nodiscard]] std::shared_ptr<Operation> makeOperation(AcquireTask task);
[[nodiscard]] std::shared_ptr<Operation> makeOperation(CommandTask task);
/// Null if the task has no hold; the drivers report that as `errc::notOwner`.
[[nodiscard]] std::shared_ptr<Operation> makeOperation(ReleaseTask task);

}  // namespace kvlease::detail
