#pragma once

#include "coordination/claim_calls.hpp"
#include "coordination/waiter.hpp"
#include "core/intrusive_list.hpp"
#include "core/pinned.hpp"

#include <kvlease/detail/target.hpp>

#include <functional>
#include <map>
#include <memory>
#include <tuple>
#include <unordered_map>

namespace kvlease::detail {

class PermitQueue;
class WaitQueue;

/// What the waiters of one queue have in common, so that a grant for one of them suits the first.
struct Demand {
    /// Demands share a queue if this is the same, and so are their targets' kinds and settings.
    using Key = std::tuple<std::int64_t, std::chrono::milliseconds, bool, const Hold*>;

    [[nodiscard]] Key key() const noexcept;

    SharedTarget target;
    LeaseTerms terms;
    std::int64_t permits = 1;
    std::shared_ptr<Hold> under;
};

/// A call, or a queue's attempt, that must not overtake this client's earlier releases of an object.
class Follower : public ListHook<Follower> {
public:
    virtual void onReleasesDone() = 0;
    /// It may leave the list.
    virtual void onReleaseDelayed(const Failure& failure) = 0;

    Ticket ticket = 0;

protected:
    ~Follower() = default;
};

/// The queues of one key, such as a lock's readers and its writers.
class KeyQueues : Pinned {
public:
    KeyQueues();
    ~KeyQueues();

    /// Every release with a lower ticket has ended.
    [[nodiscard]] Ticket oldestRelease() const noexcept;
    [[nodiscard]] bool hasWaitersBeside(const WaitQueue& queue) const noexcept;

    void add(ReleaseCall& release);
    /// Returns false, and does nothing, if every release before the follower's ticket has ended.
    bool follow(Follower& follower);

    // Each tells the followers.
    void onReleaseEnded();
    void onReleaseDelayed(const ReleaseCall& release, const Follower& itsQueue, const Failure& failure);

private:
    friend class WaitQueues;

    std::multimap<Demand::Key, std::unique_ptr<WaitQueue>> queues_;
    // Both by ticket.
    IntrusiveList<ReleaseCall, KeyQueues> releases_;
    IntrusiveList<Follower> followers_;
};

/// The queues of the objects that this client is acquiring or releasing. One that is merely held has none.
/// Called during a turn.
class WaitQueues : Pinned {
public:
    /// Creates the queue if needed. The caller must give it work, after which it erases itself.
    [[nodiscard]] WaitQueue& of(Demand demand);
    void erase(const WaitQueue& queue);

    /// Ends `hold` and takes it off the server. `caller`, if any, is finished with the result.
    void release(Hold& hold, std::shared_ptr<Operation> caller = nullptr);

    /// Returns false, and does nothing, if no release of that key is under way.
    [[nodiscard]] bool follow(const Target& target, Follower& follower);

    /// The queue in which callers wait for that many permits of a semaphore, if there is one.
    [[nodiscard]] PermitQueue* waitingFor(const Target& semaphore, std::int64_t permits) const;

    /// The object may have become available without a message.
    void wake(const Target& target) const;
    /// As `wake`, but from a timer, and so safe to call from inside a queue's own work.
    void wakeSoon(const Target& target) const;

    [[nodiscard]] Ticket nextTicket() noexcept { return ++lastTicket_; }

    /// Calls `action` once, as soon as no queue is left.
    void whenEmpty(std::function<void()> action);

    /// How many blocking commands the queues have under way.
    std::size_t watches = 0;

private:
    void forEachWithWaiters(const Target& target, void (WaitQueue::*action)()) const;

    std::unordered_map<SharedTarget, KeyQueues, SameKey, SameKey> keys_;
    Ticket lastTicket_ = 0;
    std::function<void()> onEmpty_;
};

}  // namespace kvlease::detail
