#pragma once

#include "protocol/call.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace kvlease::detail {

/// Writes one connection's requests, merging those for the same script, and matches the replies to them.
/// An attempt that was given up keeps its place until its reply has been read.
class Pipeline {
public:
    /// Bounds how long one script call keeps the server from its other clients.
    static constexpr std::size_t maxRequestsPerScript = 100;

    explicit Pipeline(CallSink& sink) noexcept : sink_{sink} {}

    /// Takes calls from the front of `queue`, up to about 64 KB of them. Their order is kept within each script.
    void write(CallQueue& queue, std::string& output, TimePoint now);
    /// A command whose reply is dropped.
    void writeUnheeded(const Words& command, std::string& output);

    /// Fails if the reply fits no request, after which the connection must be closed.
    [[nodiscard]] Failure read(Reply reply);

    /// Reports `failure` for every attempt that is still unanswered.
    void fail(const Failure& failure);

    [[nodiscard]] std::size_t repliesOwed() const noexcept { return frames_.size(); }
    [[nodiscard]] std::size_t callsInFlight() const noexcept { return attempts_.size(); }

private:
    struct Attempt {
        std::shared_ptr<Call> call;
        std::uint32_t number;

        [[nodiscard]] bool isCurrent() const noexcept { return call->progress.attempt == number; }
    };

    /// One command on the wire.
    struct Frame {
        std::size_t calls;
        bool isScript;
    };

    void writeFrame(std::span<Call* const> calls, std::string& output, TimePoint now);

    CallSink& sink_;
    std::deque<Frame> frames_;
    std::deque<Attempt> attempts_;
    std::vector<Call*> taken_;
};

}  // namespace kvlease::detail
