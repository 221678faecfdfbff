#pragma once

#include "core/pinned.hpp"

#include <kvlease/detail/lock_target.hpp>

#include <functional>
#include <memory>

#include <unordered_map>

namespace kvlease::detail {

class WaitQueue;

/// The queues of the locks that this client is acquiring or releasing. A lock that is merely held has none.
/// Called during a turn.
class WaitQueues : Pinned {
public:
    WaitQueues();
    ~WaitQueues();

    /// Creates the queue if needed. The caller must give it work, after which it erases itself.
    [[nodiscard]] WaitQueue& of(const SharedTarget& target);
    [[nodiscard]] WaitQueue* find(const LockTarget& target) const;
    void erase(const LockTarget& target);

    /// The lock may have become free without a message.
    void wakeSoon(const LockTarget& target) const;

    /// Calls `action` once, as soon as no queue is left.
    void whenEmpty(std::function<void()> action);

private:
    std::unordered_map<const LockTarget*, std::unique_ptr<WaitQueue>, SameLock, SameLock> queues_;
    std::function<void()> onEmpty_;
};

}  // namespace kvlease::detail
