#pragma once

// What happened in a run. Each process writes lines that start with the time.
//
// A worker, whose file is CLIENT.INCARNATION.history:
//   call ID VERB OBJECT AMOUNT      is about to call; a multi-lock's OBJECT is its members, joined by +
//   ok|no|failed|unknown ID VALUE   the call has returned; `failed` is an error that promises "no effect"
//   valid ID                        its hold was found valid, after this time was read
//   lost ID                         its renewed hold was reported lost
// The driver:
//   fault ID KIND TARGET, healed ID         TARGET is a client, or `servers`
//   loss ID OBJECT FROM SPLIT CONFIRMED     see `Loss`; the line's time is `until`
//   killed WORKER, calm, usage WORKER KILOBYTES DESCRIPTORS THREADS, trouble TEXT

#include "torture/objects.hpp"

#include <cstdint>
#include <istream>
#include <limits>
#include <map>
#include <string>
#include <vector>

namespace kvlease::torture {

inline constexpr Millis forever = std::numeric_limits<Millis>::infinity();

enum class Verb {
    write,  ///< Takes an exclusive hold. The value is its fencing token, or 0.
    read,   ///< Takes a shared hold.
    lease,  ///< Takes leased permits.
    add,    ///< Changes the count of a plain semaphore or a latch.
    count,  ///< Reads that count, or the total of leased permits.
    await,  ///< Waits for a latch.
    spend,  ///< Takes from a rate limiter or a token bucket.
    other,  ///< Only has to return.
};

enum class Result { pending, ok, no, failed, unknown };

struct Call {
    std::string worker;
    std::int64_t id = 0;
    Verb verb = Verb::other;
    std::string object;
    std::int64_t amount = 0;
    Millis asked = 0;
    Millis returned = forever;
    Result result = Result::pending;
    std::int64_t value = 0;
    int completions = 0;
    Millis lastValid = -forever;
    Millis lostAt = forever;

    [[nodiscard]] bool isJava() const { return worker.starts_with("java"); }
    [[nodiscard]] bool wasHeld() const { return result == Result::ok && lastValid >= returned; }
    [[nodiscard]] std::string describe() const;
};

struct InjectedFault {
    std::string kind;
    std::string target;
    Millis began = 0;
    Millis healed = forever;
};

/// A fault after which Redis itself may lack writes to one object: those that the old master took between `from` and
/// `until` may be missing from the master that answers from `split` on.
struct Loss {
    int fault = 0;
    Millis from = 0;
    Millis split = 0;
    Millis until = 0;
    /// Even grants that waited for a replica.
    bool takesConfirmed = false;
};

struct Usage {
    std::int64_t kilobytes = 0;
    std::int64_t descriptors = 0;
    std::int64_t threads = 0;
};

struct History {
    /// Adds the lines of one process. Throws if one is malformed.
    void read(const std::string& process, std::istream& lines);

    std::vector<Call> calls;
    std::map<int, InjectedFault> faults;
    std::map<std::string, std::vector<Loss>> lossesByObject;
    std::map<std::string, Millis> killedAt;
    std::map<std::string, std::vector<Usage>> usageByWorker;
    /// What the driver saw for itself.
    std::vector<std::string> troubles;
    /// When the last fault had been healed.
    Millis calm = forever;
};

}  // namespace kvlease::torture
