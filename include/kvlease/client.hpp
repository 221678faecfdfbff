#pragma once

#include <kvlease/atomic_long.hpp>
#include <kvlease/blocking_queue.hpp>
#include <kvlease/bucket.hpp>
#include <kvlease/config.hpp>
#include <kvlease/count_down_latch.hpp>
#include <kvlease/deque.hpp>
#include <kvlease/detail/target.hpp>
#include <kvlease/fenced_lock.hpp>
#include <kvlease/leader_election.hpp>
#include <kvlease/list.hpp>
#include <kvlease/lock.hpp>
#include <kvlease/map.hpp>
#include <kvlease/metrics.hpp>
#include <kvlease/multi_lock.hpp>
#include <kvlease/permit_expirable_semaphore.hpp>
#include <kvlease/queue.hpp>
#include <kvlease/rate_limiter.hpp>
#include <kvlease/read_write_lock.hpp>
#include <kvlease/scored_sorted_set.hpp>
#include <kvlease/script.hpp>
#include <kvlease/semaphore.hpp>
#include <kvlease/set.hpp>
#include <kvlease/token_bucket.hpp>
#include <kvlease/topic.hpp>

#include <array>
#include <concepts>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease {

/// The connections, the watchdog and the identity that a process's objects share. Move-only and thread-safe.
class Client {
public:
    /// Connects. Throws `Error` as soon as a setting is found wrong, or the server refuses the connection or login.
    [[nodiscard]] static Client create(const Config& config);

    Client(const Client&) = delete;
    Client(Client&& other) noexcept = default;
    Client& operator=(const Client&) = delete;
    Client& operator=(Client&& other) noexcept;
    ~Client() { shutdown(); }

    // No factory does I/O. Each throws `Error` if `name` is empty or, on a cluster, has braces that form no hash tag.
    // All clients must use a name for the same kind of object.

    [[nodiscard]] RLock getLock(std::string_view name) const { return RLock{target(detail::plainLock, name)}; }
    [[nodiscard]] RFairLock getFairLock(std::string_view name) const {
        return RFairLock{target(detail::fairLock, name)};
    }
    [[nodiscard]] RFencedLock getFencedLock(std::string_view name) const {
        return RFencedLock{target(detail::fencedLock, name)};
    }
    [[nodiscard]] RReadWriteLock getReadWriteLock(std::string_view name) const {
        return RReadWriteLock{target(detail::writeLock, name)};
    }

    // NOLINTNEXTLINE(readability-convert-member-functions-to-static): Redisson's is a member
    [[nodiscard]] RMultiLock getMultiLock(std::span<const RLock> locks) const { return RMultiLock{locks}; }
    template <std::derived_from<RLock>... Locks>
    [[nodiscard]] RMultiLock getMultiLock(const RLock& first, const Locks&... rest) const {
        return getMultiLock(std::array{first, static_cast<const RLock&>(rest)...});
    }

    /// `candidate` is what `getLeader` calls this one; by default, the client's id.
    [[nodiscard]] RLeaderElection getLeaderElection(std::string_view name, std::string_view candidate = {}) const {
        return RLeaderElection{
            target(detail::leadership, name, detail::Words::of(candidate.empty() ? getId() : candidate))};
    }

    [[nodiscard]] RSemaphore getSemaphore(std::string_view name) const {
        return RSemaphore{target(detail::semaphore, name)};
    }
    [[nodiscard]] RPermitExpirableSemaphore getPermitExpirableSemaphore(std::string_view name) const {
        return RPermitExpirableSemaphore{target(detail::leasedPermits, name)};
    }
    /// On a cluster, a latch's name must have no braces at all.
    [[nodiscard]] RCountDownLatch getCountDownLatch(std::string_view name) const {
        return RCountDownLatch{target(detail::latch, name)};
    }
    [[nodiscard]] RRateLimiter getRateLimiter(std::string_view name) const {
        return RRateLimiter{target(detail::rateLimiter, name)};
    }
    /// Also throws if `limit` is not positive.
    [[nodiscard]] RTokenBucket getTokenBucket(std::string_view name, const TokenRate& limit) const {
        return RTokenBucket{target(detail::tokenBucket, name, detail::TokenBucket::settingsFor(limit))};
    }

    [[nodiscard]] RAtomicLong getAtomicLong(std::string_view name) const {
        return RAtomicLong{target(detail::atomicLongKind, name)};
    }

    template <class K, class V, Codec<V> ValueCodec = DefaultCodec<V>, Codec<K> KeyCodec = DefaultCodec<K>>
    [[nodiscard]] RMap<K, V, ValueCodec, KeyCodec> getMap(std::string_view name) const {
        return RMap<K, V, ValueCodec, KeyCodec>{target(detail::mapKind, name)};
    }

    template <class V, Codec<V> C = DefaultCodec<V>>
    [[nodiscard]] RBucket<V, C> getBucket(std::string_view name) const {
        return RBucket<V, C>{target(detail::bucketKind, name)};
    }

    template <class V, Codec<V> C = DefaultCodec<V>>
    [[nodiscard]] RSet<V, C> getSet(std::string_view name) const {
        return RSet<V, C>{target(detail::setKind, name)};
    }

    template <class V, Codec<V> C = DefaultCodec<V>>
    [[nodiscard]] RList<V, C> getList(std::string_view name) const {
        return RList<V, C>{target(detail::listKind, name)};
    }

    template <class V, Codec<V> C = DefaultCodec<V>>
    [[nodiscard]] RQueue<V, C> getQueue(std::string_view name) const {
        return RQueue<V, C>{target(detail::queueKind, name)};
    }

    template <class V, Codec<V> C = DefaultCodec<V>>
    [[nodiscard]] RDeque<V, C> getDeque(std::string_view name) const {
        return RDeque<V, C>{target(detail::dequeKind, name)};
    }

    template <class V, Codec<V> C = DefaultCodec<V>>
    [[nodiscard]] RScoredSortedSet<V, C> getScoredSortedSet(std::string_view name) const {
        return RScoredSortedSet<V, C>{target(detail::sortedSetKind, name)};
    }

    template <class V, Codec<V> C = DefaultCodec<V>>
    [[nodiscard]] RBlockingQueue<V, C> getBlockingQueue(std::string_view name) const {
        return RBlockingQueue<V, C>{target(detail::blockingQueueKind, name)};
    }

    template <class V, Codec<V> C = DefaultCodec<V>>
    [[nodiscard]] RTopic<V, C> getTopic(std::string_view name) const {
        return RTopic<V, C>{target(detail::topicKind, name)};
    }

    /// Pass values as keys and arguments, never as part of `source`: the server keeps every script that it is sent.
    [[nodiscard]] RScript getScript(std::string source, CallEffect effect = CallEffect::writes) const {
        const auto script = detail::makeScript(std::move(source));
        return {target(detail::scriptKind, script->sha1), script, effect};
    }

    /// Sends one command as it is, without `Config::nameMapper`: `Reply`. An error reply fails the call. Commands that
    /// would block or change a shared connection, such as `BLPOP`, `MULTI` and `SELECT`, are refused.
    template <detail::CallToken Token = detail::Blocking>
    auto execute(const std::vector<std::string>& words, CallEffect effect, Token&& token = {}) const {
        return detail::drive<detail::DecodeReply>(detail::rawCommand(engine(), words, effect),
                                                  std::forward<Token>(token));
    }
    template <detail::TokenNotEffect Token = detail::Blocking>
    auto execute(const std::vector<std::string>& words, Token&& token = {}) const {
        return execute(words, CallEffect::writes, std::forward<Token>(token));
    }

    /// It does no I/O, and also works after a shutdown.
    [[nodiscard]] Metrics getMetrics() const;

    /// The UUID that starts the owner id of each of this client's holds.
    [[nodiscard]] const std::string& getId() const;

    /// Ends every pending call with `errc::closed`, and waits up to `timeout` for releases already started.
    /// A live hold is not freed under its holder: it gets `lost()` and expires. Handles and leases may outlive the
    /// client, and report `errc::closed`. Safe to call twice, and from any callback.
    void shutdown() noexcept;
    [[nodiscard]] bool isShutdown() const noexcept;

private:
    [[nodiscard]] detail::SharedTarget target(const detail::Kind& kind, std::string_view name,
                                              detail::Words settings = {}) const {
        return detail::makeTarget(engine(), kind, name, std::move(settings));
    }

    explicit Client(std::shared_ptr<detail::Engine> engine) noexcept;

    /// Throws `errc::closed` if this client has been moved from.
    [[nodiscard]] const std::shared_ptr<detail::Engine>& engine() const;

    std::shared_ptr<detail::Engine> engine_;
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
