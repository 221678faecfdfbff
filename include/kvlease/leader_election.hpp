#pragma once

#include <kvlease/detail/lock_kinds.hpp>
#include <kvlease/fenced_lock.hpp>
#include <kvlease/lease.hpp>
#include <kvlease/object.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace kvlease {

struct Leader {
    /// The name that it campaigned under. For a holder of the `RFencedLock` of the same name, its owner id.
    std::string candidate;
    std::int64_t fencingToken = 0;

    bool operator==(const Leader&) const = default;
};

namespace detail {

struct DecodeLeader {
    std::optional<Leader> operator()(const Outcome& outcome) const {
        if (outcome.reply.elements.size() != 2) return std::nullopt;
        const std::string& owner = outcome.reply.elements[0].text;
        const std::size_t afterNumber = owner.find(':', owner.find(':') + 1);
        return Leader{afterNumber == std::string::npos ? owner : owner.substr(afterNumber + 1),
                      storedInteger(outcome.reply.elements[1], *source)};
    }

    SharedTarget source;
};

}  // namespace detail

/// One candidate in the election of a single leader. Leadership is a `Lease` on the `RFencedLock` of the same name:
/// it is renewed while held, fires `lost()`, and has a fencing token that rises from leader to leader.
class RLeaderElection : public RObject {
public:
    using RObject::RObject;

    /// Waits until this candidate leads: `Lease`. Fails as `RLock::acquire` does.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto campaign(Token&& token = {}) const {
        return detail::drive<detail::DecodeLease>(detail::AcquireTask{target()}, std::forward<Token>(token));
    }

    /// The `Lease` is empty if another still leads after `wait`, or if a stop token is stopped.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryCampaign(Duration wait, Token&& token = {}) const {
        return detail::drive<detail::DecodeLease, detail::WhenStopped::answerEmpty>(detail::AcquireTask{target(), wait},
                                                                                    std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryCampaign(Token&& token = {}) const {
        return tryCampaign(detail::noWait, std::forward<Token>(token));
    }

    /// The lock that the leader holds, to ask for its state or to depose a leader with `forceUnlock`.
    [[nodiscard]] RFencedLock getLock() const { return RFencedLock{detail::asKind(*target(), detail::fencedLock)}; }

    /// Steps down, as `leadership.release()` does.
    template <detail::CallToken Token = detail::Blocking>
    auto resign(Lease& leadership, Token&& token = {}) const {
        return leadership.release(std::forward<Token>(token));
    }

    /// `std::optional<Leader>`, empty if nobody leads. A leader that has crashed counts until its lease runs out.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto getLeader(Token&& token = {}) const {
        return send(detail::Request::run(detail::scripts::fencedHolder, detail::Resend::harmless, target()->keys())
                        .expecting(detail::Reply::Type::array),
                    std::forward<Token>(token), detail::DecodeLeader{target()});
    }
};

}  // namespace kvlease
