#pragma once

// The plain, fenced and fair locks, which share one hash.

#include <kvlease/detail/kind.hpp>
#include <kvlease/detail/scripts.hpp>
#include <kvlease/detail/target.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace kvlease::detail {

struct PlainLock {
    static constexpr std::string_view channelPrefix = "redisson_lock__channel";

    static void deriveNames(Target& lock) { lock.channel = lock.withPrefix(channelPrefix); }

    static Request acquire(const Target& lock, const Claim& claim, std::int64_t /*markLease*/) {
        return Request::run(scripts::lockAcquire, Resend::harmless, lock.key, claim.owner, claim.terms.length.count());
    }
    static Request release(const Target& lock, const Claim& claim) {
        return Request::run(scripts::lockRelease, Resend::harmless, lock.key, claim.owner, lock.channel);
    }
    static Request handOver(const Target& lock, const Claim& holder, const Claim& successor) {
        return Request::run(scripts::lockHandOver, Resend::harmless, lock.key, holder.owner, successor.owner,
                            successor.terms.length.count());
    }
    static Request renew(const Target& lock, const Claim& claim, std::int64_t leastLease, std::int64_t count) {
        return Request::run(scripts::lockRenew, Resend::harmless, lock.key, claim.owner, leastLease, count);
    }
    static void prove(const Target& lock, const Claim& claim, Request& guard) {
        guard.keys.add(lock.key);
        guard.arguments.add("field").add(claim.owner);
    }
    static Request isLocked(const Target& lock) {
        // No owner has an empty id, so this write changes nothing, but a demoted master refuses it.
        return Request::checkedRead(Words::of("HDEL", lock.key, ""), "HLEN", lock.key);
    }
    static Request forceUnlock(const Target& lock) {
        return Request::run(scripts::lockForceUnlock, Resend::unsafe, lock.key, lock.channel);
    }
};

inline constexpr Kind plainLock{.noun = "lock",
                                .deriveNames = PlainLock::deriveNames,
                                .admission = Admission::exclusive,
                                .ownerForm = OwnerForm::text,
                                .grantsWaitForReplicas = true,
                                .acquire = PlainLock::acquire,
                                .release = PlainLock::release,
                                .handOver = PlainLock::handOver,
                                .renew = PlainLock::renew,
                                .prove = PlainLock::prove,
                                .isLocked = PlainLock::isLocked,
                                .forceUnlock = PlainLock::forceUnlock,
                                .unlink = PlainLock::forceUnlock};

/// The counter is never deleted and never expires, so that tokens keep rising.
struct FencedLock {
    static void deriveNames(Target& lock) {
        PlainLock::deriveNames(lock);
        lock.sideKeys = {lock.withPrefix("redisson_lock_token")};
    }

    static Request acquire(const Target& lock, const Claim& claim, std::int64_t /*markLease*/) {
        return Request::run(scripts::fencedAcquire, Resend::harmless, lock.keys(), claim.owner,
                            claim.terms.length.count());
    }
    static Request handOver(const Target& lock, const Claim& holder, const Claim& successor) {
        return Request::run(scripts::fencedHandOver, Resend::harmless, lock.keys(), holder.owner, successor.owner,
                            successor.terms.length.count());
    }

    static constexpr Kind kind(std::string_view noun) noexcept {
        Kind fenced = plainLock;
        fenced.noun = noun;
        fenced.deriveNames = deriveNames;
        fenced.issuesTokens = true;
        fenced.acquire = acquire;
        fenced.handOver = handOver;
        return fenced;
    }
};

inline constexpr Kind fencedLock = FencedLock::kind("fenced lock");
inline constexpr Kind leadership = FencedLock::kind("election");

struct FairLock {
    static void deriveNames(Target& lock) {
        PlainLock::deriveNames(lock);
        lock.sideKeys = {lock.withPrefix("redisson_lock_queue"), lock.withPrefix("redisson_lock_timeout"),
                         lock.withSuffix("kvlease_waiters")};
    }

    static Request acquire(const Target& lock, const Claim& claim, std::int64_t markLease) {
        return Request::run(scripts::fairAcquire, Resend::harmless, lock.keys(), claim.owner,
                            claim.terms.length.count(), markLease, lock.channel);
    }
    /// `owners` are separated by spaces.
    static Request join(const Target& lock, std::string_view owners, std::int64_t markLease) {
        return Request::run(scripts::fairJoin, Resend::harmless, lock.keys(), lock.clientId(), markLease, owners);
    }
    static Request refresh(const Target& lock, std::int64_t markLease) {
        return Request::run(scripts::fairRefresh, Resend::harmless, lock.keys(), lock.clientId(), markLease);
    }
    static Request release(const Target& lock, const Claim& claim) {
        return Request::run(scripts::fairRelease, Resend::harmless, lock.keys(), claim.owner, lock.channel);
    }
    static Request handOver(const Target& lock, const Claim& holder, const Claim& successor) {
        return Request::run(scripts::fairHandOver, Resend::harmless, lock.keys(), holder.owner, successor.owner,
                            successor.terms.length.count(), lock.channel);
    }
    static Request forceUnlock(const Target& lock) {
        return Request::run(scripts::fairForceUnlock, Resend::unsafe, lock.keys(), lock.channel, "0");
    }
    static Request unlink(const Target& lock) {
        return Request::run(scripts::fairForceUnlock, Resend::unsafe, lock.keys(), lock.channel, "1");
    }

    static constexpr Kind kind() noexcept {
        Kind fair = plainLock;
        fair.noun = "fair lock";
        fair.deriveNames = deriveNames;
        fair.admission = Admission::fair;
        fair.ownerForm = OwnerForm::queued;
        fair.acquire = acquire;
        fair.release = release;
        fair.handOver = handOver;
        fair.forceUnlock = forceUnlock;
        fair.unlink = unlink;
        return fair;
    }
};

inline constexpr Kind fairLock = FairLock::kind();

}  // namespace kvlease::detail
