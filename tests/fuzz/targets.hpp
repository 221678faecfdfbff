#pragma once

// A target gives any bytes to one parser. It throws if the parser breaks a promise, and lets through whatever the
// parser should not have thrown.

#include <kvlease/detail/reply.hpp>

#include <array>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace kvlease::detail::fuzz {

void serverUrl(std::string_view input);
void configFile(std::string_view input);
void replyReader(std::string_view input);
void infoFields(std::string_view input);
void serverError(std::string_view input);
void pipeline(std::string_view input);
void clusterSlots(std::string_view input);
void redirect(std::string_view input);
void sentinelReplies(std::string_view input);

struct Target {
    /// Also its folder in `corpus`.
    std::string_view name;
    void (*run)(std::string_view input);
};

inline constexpr auto targets = std::to_array<Target>({
    {"server_url", serverUrl},
    {"config_file", configFile},
    {"reply_reader", replyReader},
    {"info_fields", infoFields},
    {"server_error", serverError},
    {"pipeline", pipeline},
    {"cluster_slots", clusterSlots},
    {"redirect", redirect},
    {"sentinel_replies", sentinelReplies},
});

inline void promise(bool isKept, const char* what) {
    if (!isKept) throw std::logic_error{what};
}

/// The replies in `bytes`, up to the first that is malformed.
[[nodiscard]] std::vector<Reply> repliesIn(std::string_view bytes);

}  // namespace kvlease::detail::fuzz
