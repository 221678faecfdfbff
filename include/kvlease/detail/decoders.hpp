#pragma once

// Decoders for `drive` that many objects share.

#include <kvlease/detail/driver.hpp>
#include <kvlease/detail/target.hpp>

#include <chrono>
#include <cstdint>
#include <optional>

namespace kvlease::detail {

struct DecodeNothing {
    void operator()(const Outcome& /*outcome*/) const noexcept {}
};

struct DecodeNonZero {
    bool operator()(const Outcome& outcome) const noexcept { return outcome.reply.integer != 0; }
};

struct DecodeInteger {
    std::int64_t operator()(const Outcome& outcome) const noexcept { return outcome.reply.integer; }
};

/// An integer, or one in decimal text; 0 for nil. Throws `errc::undecodable` for anything else.
[[nodiscard]] std::int64_t storedInteger(const Reply& reply, const Target& source);

struct DecodeStoredInteger {
    std::int64_t operator()(const Outcome& outcome) const { return storedInteger(outcome.reply, *source); }

    SharedTarget source;
};

/// `PTTL`'s answer: empty if there is no such key, and `max()` if it has no expiry.
struct DecodeTimeToLive {
    std::optional<std::chrono::milliseconds> operator()(const Outcome& outcome) const noexcept {
        return from(outcome.reply);
    }

    [[nodiscard]] static std::optional<std::chrono::milliseconds> from(const Reply& reply) noexcept {
        constexpr int noExpiry = -1;
        if (reply.type != Reply::Type::integer || reply.integer < noExpiry) return std::nullopt;
        return reply.integer == noExpiry ? std::chrono::milliseconds::max() : std::chrono::milliseconds{reply.integer};
    }
};

}  // namespace kvlease::detail
