#pragma once

// The two sides of a read-write lock.

#include <kvlease/detail/kind.hpp>
#include <kvlease/detail/scripts.hpp>
#include <kvlease/detail/target.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace kvlease::detail {

struct ReadWriteLock {
    static void deriveNames(Target& lock) {
        lock.channel = lock.withPrefix("redisson_rwlock");
        lock.sideKeys = {lock.withOwnSuffix("kvlease_writer")};
    }

    static const std::string& writerMark(const Target& lock) noexcept { return lock.sideKeys.front(); }
    static std::string holdKeyPrefix(const Target& lock) { return lock.withSuffix(""); }

    static Request isLocked(const Target& lock, std::string_view side) {
        return Request::run(scripts::readWriteIsLocked, Resend::harmless, lock.key, side);
    }
    static Request forceUnlock(const Target& lock, std::string_view side) {
        return Request::run(scripts::readWriteForceUnlock, Resend::unsafe, lock.key, side, lock.channel);
    }
    static Request unlink(const Target& lock) { return forceUnlock(lock, "any"); }
};

struct WriteLock : ReadWriteLock {
    static const Kind& readingSide();
    static std::string field(const Claim& claim) { return claim.owner + ":write"; }

    static Request acquire(const Target& lock, const Claim& claim, std::int64_t markLease) {
        return Request::run(scripts::writeAcquire, Resend::harmless, lock.keys(), field(claim),
                            claim.terms.length.count(), lock.clientId(), markLease);
    }
    static Request withdraw(const Target& lock) {
        return Request::run(scripts::writeWithdraw, Resend::harmless, writerMark(lock), lock.clientId(), lock.channel);
    }
    static Request release(const Target& lock, const Claim& claim) {
        return Request::run(scripts::writeRelease, Resend::harmless, lock.key, field(claim), holdKeyPrefix(lock),
                            lock.channel);
    }
    static Request handOver(const Target& lock, const Claim& holder, const Claim& successor) {
        return Request::run(scripts::writeHandOver, Resend::harmless, lock.key, field(holder), field(successor),
                            successor.terms.length.count(), holdKeyPrefix(lock), lock.channel);
    }
    static Request renew(const Target& lock, const Claim& claim, std::int64_t leastLease, std::int64_t count) {
        return Request::run(scripts::lockRenew, Resend::harmless, lock.key, field(claim), leastLease, count);
    }
    static void prove(const Target& lock, const Claim& claim, Request& guard) {
        guard.keys.add(lock.key);
        guard.arguments.add("field").add(field(claim));
    }
    static Request isWriteLocked(const Target& lock) { return isLocked(lock, "write"); }
    static Request forceUnlockWriter(const Target& lock) { return forceUnlock(lock, "write"); }
};

inline constexpr Kind writeLock{.noun = "write lock",
                                .deriveNames = WriteLock::deriveNames,
                                .admission = Admission::exclusive,
                                .ownerForm = OwnerForm::text,
                                .grantsWaitForReplicas = true,
                                .downgradesTo = WriteLock::readingSide,
                                .acquire = WriteLock::acquire,
                                .withdraw = WriteLock::withdraw,
                                .release = WriteLock::release,
                                .handOver = WriteLock::handOver,
                                .renew = WriteLock::renew,
                                .prove = WriteLock::prove,
                                .isLocked = WriteLock::isWriteLocked,
                                .forceUnlock = WriteLock::forceUnlockWriter,
                                .unlink = WriteLock::unlink};

struct ReadLock : ReadWriteLock {
    /// Java has one for each re-entry, but takes a reader for alive while any of them is.
    static std::string holdKey(const Target& lock, const Claim& claim) {
        return lock.withSuffix(claim.owner + ":rwlock_timeout:1");
    }

    static Request acquire(const Target& lock, const Claim& claim, std::int64_t /*markLease*/) {
        return Request::run(scripts::readAcquire, Resend::harmless,
                            Words::of(lock.key, holdKey(lock, claim), writerMark(lock)), claim.owner,
                            claim.terms.length.count(), claim.stamp);
    }
    static Request release(const Target& lock, const Claim& claim) {
        return Request::run(scripts::readRelease, Resend::harmless, Words::of(lock.key, holdKey(lock, claim)),
                            claim.owner, claim.stamp, holdKeyPrefix(lock), lock.channel);
    }
    static Request renew(const Target& lock, const Claim& claim, std::int64_t leastLease, std::int64_t count) {
        return Request::run(scripts::readRenew, Resend::harmless, Words::of(lock.key, holdKey(lock, claim)),
                            claim.owner, leastLease, count);
    }
    static void prove(const Target& lock, const Claim& claim, Request& guard) {
        guard.keys.add(lock.key).add(holdKey(lock, claim));
        guard.arguments.add("field").add(claim.owner).add("value").add(claim.stamp);
    }
    static Request isReadLocked(const Target& lock) { return isLocked(lock, "read"); }
    static Request forceUnlockReaders(const Target& lock) { return forceUnlock(lock, "read"); }
};

inline constexpr Kind readLock{.noun = "read lock",
                               .deriveNames = ReadLock::deriveNames,
                               .admission = Admission::shared,
                               .ownerForm = OwnerForm::text,
                               .grantsWaitForReplicas = true,
                               .nestsIn = &writeLock,
                               .acquire = ReadLock::acquire,
                               .release = ReadLock::release,
                               .renew = ReadLock::renew,
                               .prove = ReadLock::prove,
                               .isLocked = ReadLock::isReadLocked,
                               .forceUnlock = ReadLock::forceUnlockReaders,
                               .unlink = ReadLock::unlink};

inline const Kind& WriteLock::readingSide() { return readLock; }

}  // namespace kvlease::detail
