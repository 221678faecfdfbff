#pragma once

#include "core/clock.hpp"
#include "core/log.hpp"

#include <kvlease/config.hpp>
#include <kvlease/detail/failure.hpp>
#include <kvlease/detail/request.hpp>

#include <cstdint>

namespace kvlease::detail {

/// Decides, for one master, when a batch of grants counts. Each step is a command that follows the batch on the
/// same connection: WAIT where replicas are online, and INFO to find out whether any are.
class ReplicaCheck {
public:
    /// How long "no replica is online" is believed.
    static constexpr Span countLifetime = std::chrono::seconds{1};

    enum class Step : std::uint8_t { none, count, wait, recount };

    /// With no next step and no failure, the grants count.
    struct Verdict {
        Step next = Step::none;
        Failure failure;
        bool mayPass = true;
    };

    ReplicaCheck(const Config& config, Log log);

    [[nodiscard]] bool expectsToWait() const noexcept { return enabled_ && (minimum_ > 0 || replicaOnline_); }

    [[nodiscard]] Step firstStep(TimePoint now) const noexcept;
    [[nodiscard]] Words command(Step step, Span waitLimit) const;
    [[nodiscard]] Verdict judge(Step step, const Reply& reply, TimePoint now);

private:
    [[nodiscard]] std::int64_t required() const noexcept { return minimum_ > 0 ? minimum_ : 1; }
    [[nodiscard]] Verdict judgeError(Step step, const Reply& reply);

    Log log_;
    bool enabled_;
    std::int64_t minimum_;
    bool replicaOnline_ = false;
    TimePoint countValidUntil_ = longAgo;
};

}  // namespace kvlease::detail
