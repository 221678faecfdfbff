#pragma once

// The plain semaphore and the one with leased permits, which share a counter and a channel.

#include <kvlease/detail/checks.hpp>
#include <kvlease/detail/driver.hpp>
#include <kvlease/detail/kind.hpp>
#include <kvlease/detail/scripts.hpp>
#include <kvlease/detail/target.hpp>
#include <kvlease/detail/tasks.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>

namespace kvlease::detail {

struct Semaphore {
    /// Java counts in an `int`.
    static constexpr std::int64_t mostPermits = std::numeric_limits<std::int32_t>::max();

    static void deriveNames(Target& semaphore) { semaphore.channel = semaphore.withPrefix("redisson_sc"); }

    static Request acquire(const Target& semaphore, const Claim& claim, std::int64_t /*markLease*/) {
        return Request::run(scripts::semaphoreAcquire, Resend::unsafe, semaphore.key, claim.permits);
    }
    static Request add(const Target& semaphore, std::int64_t change, bool onlyIfExists) {
        return Request::run(scripts::semaphoreAdd, Resend::unsafe, semaphore.key, change, onlyIfExists ? "1" : "0",
                            semaphore.channel);
    }
    static Request release(const Target& semaphore, const Claim& claim) { return add(semaphore, claim.permits, true); }

    static CommandTask giveBack(const Target& semaphore, std::int64_t permits, bool onlyIfExists) {
        return {.request = add(semaphore, permits, onlyIfExists),
                .refusal = checkRange("permits", permits, 0, mostPermits),
                .wakesWaiters = true,
                .isRelease = true,
                .passablePermits = onlyIfExists ? 0 : permits};
    }
    static CommandTask addPermits(const Target& semaphore, std::int64_t change) {
        return {.request = add(semaphore, change, false),
                .refusal = checkRange("the change in permits", change, -mostPermits, mostPermits),
                .wakesWaiters = true};
    }
    static CommandTask trySetPermits(const Target& semaphore, std::int64_t permits, std::optional<Duration> life) {
        return {.request = Request::run(scripts::semaphoreTrySet, Resend::unsafe, semaphore.key, permits,
                                        life ? inMilliseconds(*life) : 0, semaphore.channel),
                .refusal = firstOf(checkRange("permits", permits, 0, mostPermits),
                                   life ? checkPositive("a time to live", *life) : Failure{}),
                .wakesWaiters = true};
    }
};

struct DecodeFound {
    bool operator()(const Outcome& outcome) const noexcept { return outcome.reply.integer != notHeld; }
};

inline constexpr Kind semaphore{.noun = "semaphore",
                                .deriveNames = Semaphore::deriveNames,
                                .admission = Admission::permits,
                                .grantsWaitForReplicas = true,
                                .acquire = Semaphore::acquire,
                                .release = Semaphore::release};

struct LeasedPermits {
    static constexpr std::size_t idSize = 16;
    /// The ids of one claim's permits start with this many bytes of it, and end in a number.
    static constexpr std::size_t claimPrefixSize = 12;

    /// The id of the permit at `index`, counted from 1, as `lua/shared/permit_id.lua` makes it.
    static std::string idOf(const Claim& claim, std::int64_t index);
    /// Joins the bytes of ids that are given in hex. Sets `refusal` if one is malformed.
    static std::string decodeIds(std::span<const std::string> ids, Failure& refusal);

    static void deriveNames(Target& permits) {
        Semaphore::deriveNames(permits);
        permits.sideKeys = {permits.withSuffix("timeout")};
    }

    static Request acquire(const Target& permits, const Claim& claim, std::int64_t /*markLease*/) {
        return Request::run(scripts::permitAcquire, Resend::harmless, permits.keys(), claim.owner, claim.permits,
                            claim.terms.length.count(), permits.channel);
    }
    static Request release(const Target& permits, const Claim& claim) {
        return Request::run(scripts::permitRelease, Resend::harmless, permits.keys(), claim.owner, claim.permits,
                            permits.channel);
    }
    static Request handOver(const Target& permits, const Claim& holder, const Claim& successor) {
        return Request::run(scripts::permitHandOver, Resend::harmless, permits.keys(), holder.owner, successor.owner,
                            holder.permits, successor.terms.length.count(), permits.channel);
    }
    static Request renew(const Target& permits, const Claim& claim, std::int64_t leastLease, std::int64_t /*count*/) {
        return Request::run(scripts::permitRenew, Resend::harmless, permits.sideKeys.front(), claim.owner,
                            claim.permits, leastLease);
    }
    static void prove(const Target& permits, const Claim& claim, Request& guard) {
        for (std::int64_t index = 1; index <= claim.permits; ++index) {
            guard.keys.add(permits.sideKeys.front());
            guard.arguments.add("permit").add(idOf(claim, index));
        }
    }
};

inline constexpr Kind leasedPermits{.noun = "expirable semaphore",
                                    .deriveNames = LeasedPermits::deriveNames,
                                    .ownedSideKeys = 1,
                                    .admission = Admission::permits,
                                    .ownerForm = OwnerForm::binary,
                                    // Each is written and renewed by itself, while the server serves nobody else.
                                    .mostPermits = 10'000,
                                    .grantsWaitForReplicas = true,
                                    .acquire = LeasedPermits::acquire,
                                    .release = LeasedPermits::release,
                                    .handOver = LeasedPermits::handOver,
                                    .renew = LeasedPermits::renew,
                                    .prove = LeasedPermits::prove};

}  // namespace kvlease::detail
