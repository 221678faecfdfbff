#pragma once

#include "protocol/call.hpp"
#include "protocol/replica_check.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kvlease::detail {

/// Writes one connection's requests, merging those for the same script, and matches the replies to them.
/// An attempt that was given up keeps its place until its reply has been read.
class Pipeline {
public:
    /// Bounds how long one script call keeps the server from its other clients.
    static constexpr std::size_t maxRequestsPerScript = 100;

    /// With `replicas`, grants are held back until that check passes. One WAIT takes up to `replicaWait`.
    explicit Pipeline(CallSink& sink, std::shared_ptr<ReplicaCheck> replicas = nullptr, Span replicaWait = {})
        : sink_{sink}, replicas_{std::move(replicas)}, replicaWait_{replicaWait} {}

    /// Takes calls from the front of `queue`, up to about 64 KB of them. Their order is kept within each script
    /// and slot. One replica check follows them all.
    void write(CallQueue& queue, std::string& output, TimePoint now);
    /// A command whose reply is dropped.
    void writeUnheeded(const Words& command, std::string& output);

    /// Fails if the reply fits no request, after which the connection must be closed.
    /// A replica check may need a further command, which goes to `output`.
    [[nodiscard]] Failure read(Reply reply, std::string& output, TimePoint now);

    /// Reports `failure` for every attempt that is still unanswered.
    void fail(const Failure& failure);

    [[nodiscard]] std::size_t repliesOwed() const noexcept { return frames_.size(); }
    [[nodiscard]] std::size_t callsInFlight() const noexcept { return attempts_.size() + grantsHeldBack_; }
    /// A WAIT is under way. It stalls whatever is sent behind it, so calls do better to gather in their queue.
    [[nodiscard]] bool isStalled() const noexcept { return waits_ > 0; }

private:
    struct Attempt {
        std::shared_ptr<Call> call;
        std::uint32_t number;

        [[nodiscard]] bool isCurrent() const noexcept { return call->progress.attempt == number; }
    };

    struct Grant {
        Attempt attempt;
        Reply reply;
    };

    /// One reply that the server owes.
    struct Frame {
        enum class Kind : std::uint8_t { command, script, requestCheck, standInPing, replicaCheck };

        Kind kind = Kind::command;
        std::size_t calls = 0;
        /// A replica check's own step. On other frames, anything but `none` says that one follows.
        ReplicaCheck::Step step = ReplicaCheck::Step::none;
        /// What the check's earlier steps left undecided.
        std::vector<Grant> grants;
    };

    void writeFrame(std::span<Call* const> calls, ReplicaCheck::Step check, std::string& output, TimePoint now);
    void writeCheck(ReplicaCheck::Step step, std::vector<Grant> grants, std::string& output);
    void readAnswers(const Frame& frame, Reply reply);
    void readCheck(Frame frame, const Reply& reply, std::string& output, TimePoint now);

    CallSink& sink_;
    const std::shared_ptr<ReplicaCheck> replicas_;
    const Span replicaWait_;
    std::deque<Frame> frames_;
    std::deque<Attempt> attempts_;
    /// Answered, and waiting for the next replica check in `frames_`.
    std::vector<Grant> unchecked_;
    std::size_t grantsHeldBack_ = 0;
    std::size_t waits_ = 0;
    /// What the check before the next command found wrong.
    std::optional<Reply> objection_;
    std::vector<Call*> taken_;
};

}  // namespace kvlease::detail
