#pragma once

// The boundary between the headers and the compiled engine. A task describes work and does nothing by itself;
// `makeOperation` turns it into something that either driver can run.

#include <kvlease/detail/failure.hpp>
#include <kvlease/detail/hold_handle.hpp>
#include <kvlease/detail/request.hpp>
#include <kvlease/detail/target.hpp>
#include <kvlease/duration.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace kvlease::detail {

class Operation;

inline constexpr Duration noWait = std::chrono::seconds::zero();

/// Its outcome is empty if the wait ran out. Otherwise it has a hold, or for the kinds without one a reply that is not
/// nil or 0.
struct AcquireTask {
    SharedTarget target;
    std::optional<Duration> wait;     ///< Empty: no limit.
    std::optional<FixedLease> lease;  ///< Empty: renewed by the watchdog.
    std::int64_t permits = 1;
    /// The write hold under which a read hold is taken.
    std::shared_ptr<Hold> under;
    /// If false, a call that does not wait ends at its first failure.
    bool retries = true;
    /// If set, nothing is sent and this is the result.
    Failure refusal;
};

struct ReleaseTask {
    HoldHandle hold;
};

/// Its outcome has a read hold in place of the write hold.
struct DowngradeTask {
    /// Takes the hold only if it is a write hold.
    explicit DowngradeTask(HoldHandle& lease);

    SharedTarget target;
    HoldHandle hold;
};

/// How a command, if it answers other than 0, ends or re-times the holds that this client has on the object.
struct HoldLimit {
    Duration timeLeft = noWait;
    /// If set, only the holds with one of these permits: ids of 16 bytes each, joined.
    std::optional<std::string> permitIds;
};

/// One request about an object, sent after this client's releases of it. Its outcome has the reply.
struct CommandTask {
    SharedTarget target;
    Request request;
    /// If set, nothing is sent and this is the result.
    Failure refusal;
    std::optional<HoldLimit> limitsHolds;
    /// Whether this client's waiters should try again afterwards.
    bool wakesWaiters = false;
    /// Whether it gives something up, and so must not be refused by a full queue.
    bool isRelease = false;
    /// All that it does is give back this many permits, so a local waiter may be given them instead.
    std::int64_t passablePermits = 0;
};

[[nodiscard]] std::shared_ptr<Operation> makeOperation(AcquireTask task);
[[nodiscard]] std::shared_ptr<Operation> makeOperation(CommandTask task);
/// These are null if the lease was empty; the drivers report that as `errc::notOwner`.
[[nodiscard]] std::shared_ptr<Operation> makeOperation(ReleaseTask task);
[[nodiscard]] std::shared_ptr<Operation> makeOperation(DowngradeTask task);

}  // namespace kvlease::detail
