#pragma once

#include <kvlease/detail/request.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace kvlease::detail {

struct Target;

struct LeaseTerms {
    std::chrono::milliseconds length{};
    bool renewed = false;

    bool operator==(const LeaseTerms&) const = default;
};

/// What one attempt asks the server for. Every claim has a fresh id, so a late command cannot touch a newer hold.
struct Claim {
    /// What names the grant on the server.
    std::string owner;
    LeaseTerms terms;
    std::int64_t permits = 1;
    /// Above 1 for a read hold that has the owner id of a write hold, where it does the work of a fresh id.
    std::int64_t stamp = 1;
    /// Set with the grant, by the kinds of lock that issue one.
    std::optional<std::int64_t> fencingToken;
};

/// How a client's waiters take turns at asking Redis.
enum class Admission : std::uint8_t {
    none,       ///< Nobody waits for it.
    exclusive,  ///< One attempt at a time, and a release hands over to the next waiter.
    fair,       ///< As `exclusive`, and each waiter has a place in a queue in Redis.
    shared,     ///< As many attempts at a time as there seems to be room for.
    permits,    ///< As `shared`, and a release hands over to the next waiter.
    gate,       ///< One answer serves all waiters.
    pop,        ///< As `shared`, but each grant is an item, and a blocking command stands in for the channel.
};

enum class OwnerForm : std::uint8_t {
    none,    ///< The server does not record who was granted, so a request must not be resent.
    text,    ///< `<client>:<number>`
    queued,  ///< `<client>:q<number>`, by which scripts tell our waiters from Java's.
    binary,  ///< 16 bytes, of which the first 12 are unique.
};

// What the scripts answer.
/// An acquire's answer if granted, less a detail: the fencing token, or how many permits are left.
/// Any higher answer is a refusal: the ms after which to try again, or -1.
inline constexpr std::int64_t granted = -2;
/// A release's. Otherwise it says how many clients it woke, and a hand-over gives the fencing token or 0.
inline constexpr std::int64_t notHeld = -1;
inline constexpr std::int64_t freedUnannounced = -2;
inline constexpr std::int64_t freedInstead = -3;

/// What sets one kind of object apart. A step that the kind does not have is null. Each script's file states its
/// interface.
struct Kind {
    /// Not by address, which can differ between shared libraries.
    bool operator==(const Kind& other) const noexcept { return noun == other.noun; }
    [[nodiscard]] constexpr bool isExclusive() const noexcept {
        return admission == Admission::exclusive || admission == Admission::fair;
    }

    /// For messages. No two kinds have the same.
    std::string_view noun;
    /// Fills in the channel and the side keys.
    void (*deriveNames)(Target& target) = nullptr;
    /// This many of the side keys expire and are deleted with the main one.
    std::size_t ownedSideKeys = 0;

    Admission admission = Admission::none;
    OwnerForm ownerForm = OwnerForm::none;
    std::int64_t mostPermits = std::numeric_limits<std::int32_t>::max();
    bool grantsWaitForReplicas = false;
    bool issuesTokens = false;
    /// A grant counts from when the server made it, so a caller who came later must not be given it.
    bool datesGrants = false;
    /// A thread that holds this kind of the same name is granted at once, under the same owner id.
    const Kind* nestsIn = nullptr;
    const Kind& (*downgradesTo)() = nullptr;

    /// `markLease` is how long a trace of the waiter may last in Redis, and 0 if it does not wait.
    Request (*acquire)(const Target& target, const Claim& claim, std::int64_t markLease) = nullptr;
    /// Removes the trace that the client's waiters have left.
    Request (*withdraw)(const Target& target) = nullptr;
    Request (*release)(const Target& target, const Claim& claim) = nullptr;
    Request (*handOver)(const Target& target, const Claim& holder, const Claim& successor) = nullptr;
    /// The kinds that have it are granted as holds. A `leastLease` or `count` of 0 leaves that as it is.
    Request (*renew)(const Target& target, const Claim& claim, std::int64_t leastLease, std::int64_t count) = nullptr;
    /// Adds a key, and a way and a name to look for in it, by which `lua/guard.lua` knows that the hold exists.
    void (*prove)(const Target& target, const Claim& claim, Request& guard) = nullptr;

    Request (*isLocked)(const Target& target) = nullptr;
    Request (*forceUnlock)(const Target& target) = nullptr;
    /// Replaces a plain `UNLINK`.
    Request (*unlink)(const Target& target) = nullptr;
};

}  // namespace kvlease::detail
