#pragma once

#include "unit/resp.hpp"

#include <kvlease/detail/request.hpp>

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace kvlease::detail::test {

/// What the scripts do to any number of locks, one of them fair, and to one semaphore, one latch and one list.
class ModelObjects {
public:
    struct Message {
        std::string channel;
        std::string payload;
    };

    /// `BLMOVE` answers at once.
    [[nodiscard]] Reply run(const Request& request);
    void advance(std::chrono::milliseconds span);
    void addPermits(std::int64_t count, const std::string& channel);

    [[nodiscard]] bool isHeld(const std::string& key, const std::string& owner) const;
    [[nodiscard]] bool hasHoldsOrPlaces() const { return !locks_.empty() || !places_.empty(); }

    std::vector<Message> messages;
    std::deque<std::string> items;
    std::int64_t permits = 0;
    bool latchIsOpen = false;
    std::int64_t latchRound = 0;

private:
    struct Grant {
        std::int64_t left = 0;
        /// 0 unless it is a reader's.
        std::int64_t stamp = 0;
    };

    [[nodiscard]] Reply runCommand(const Strings& words);
    [[nodiscard]] std::int64_t runScript(const Script* script, const std::string& key, const Strings& words);
    [[nodiscard]] std::int64_t runLockScript(const Script* script, const std::string& key, const Strings& words);
    [[nodiscard]] std::int64_t acquire(const std::string& key, const Strings& words, std::int64_t stamp = 0);
    [[nodiscard]] std::int64_t release(const std::string& key, const std::string& owner, const std::string& channel);
    [[nodiscard]] std::int64_t handOver(const std::string& key, const Strings& words);

    [[nodiscard]] std::int64_t acquireFairly(const std::string& key, const Strings& words);
    [[nodiscard]] std::int64_t releaseFairly(const std::string& key, const Strings& words);
    [[nodiscard]] std::int64_t handOverFairly(const std::string& key, const Strings& words);
    [[nodiscard]] std::int64_t refresh(const Strings& words);
    void join(const std::string& owners, const std::string& placeLease);
    /// Drops the dead and the strays before it. Empty if nobody waits.
    [[nodiscard]] std::string head(const std::string& caller = {});

    /// By key and owner.
    std::map<std::string, std::map<std::string, Grant>> locks_;
    std::deque<std::string> places_;
    /// The ms for which each client's places last.
    std::map<std::string, std::int64_t> livingClients_;
};

}  // namespace kvlease::detail::test
