#pragma once

#include <kvlease/detail/decoders.hpp>
#include <kvlease/detail/driver.hpp>
#include <kvlease/detail/hold_handle.hpp>
#include <kvlease/detail/tasks.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kvlease {

/// Watches a hold without owning it. Copyable and thread-safe.
class LeaseView {
public:
    LeaseView() = default;
    explicit LeaseView(std::shared_ptr<detail::Hold> hold) noexcept : hold_{std::move(hold)} {}

    /// Whether the hold is valid now. It reads a local clock, so it is right even straight after a pause.
    /// Once false, it stays false.
    explicit operator bool() const noexcept;

    /// Stopped when the hold ends for any reason but its release; stopped from the start if there is no hold.
    /// Its callbacks run on a thread of their own, and may block.
    [[nodiscard]] std::stop_token lost() const;

    /// Higher than that of every earlier hold. Only `RFencedLock` and `RLeaderElection` issue one.
    [[nodiscard]] std::optional<std::int64_t> fencingToken() const noexcept;

    /// The ids of an `RPermitExpirableSemaphore`'s permits, as Java shows them; empty for other holds.
    [[nodiscard]] std::vector<std::string> permitIds() const;

    /// The hold on the lock of that name within an `RMultiLock`'s; empty if there is none.
    [[nodiscard]] LeaseView member(std::string_view name) const noexcept;

    [[nodiscard]] friend const std::shared_ptr<detail::Hold>& holdOf(const LeaseView& view) noexcept {
        return view.hold_;
    }

private:
    std::shared_ptr<detail::Hold> hold_;
};

class Lease;

namespace detail {

struct DecodeLease {
    Lease operator()(Outcome& outcome) const noexcept;
};

}  // namespace detail

/// Owns one hold, on whichever thread or coroutine frame it is moved to. It never re-enters.
/// Destroying or overwriting it starts the release, and neither throws nor waits for the reply.
class [[nodiscard]] Lease {
public:
    Lease() = default;
    explicit Lease(detail::HoldHandle hold) noexcept : hold_{std::move(hold)} {}

    /// See `LeaseView` for these three.
    explicit operator bool() const noexcept { return static_cast<bool>(view()); }
    [[nodiscard]] std::stop_token lost() const { return view().lost(); }
    [[nodiscard]] std::optional<std::int64_t> fencingToken() const noexcept { return view().fencingToken(); }

    [[nodiscard]] LeaseView view() const noexcept { return LeaseView{hold_.get()}; }
    operator LeaseView() const& noexcept { return view(); }

    /// Releases the hold and waits for the server to confirm it. The lease is empty afterwards, whatever happens.
    ///
    /// Fails    with `errc::lost` if the hold had already ended, and `errc::notOwner` if the lease is empty.
    ///          After any other failure, or a cancellation, the release goes on in the background.
    template <detail::CallToken Token = detail::Blocking>
    auto release(Token&& token = {}) {
        return detail::drive<detail::DecodeNothing>(detail::ReleaseTask{std::move(hold_)}, std::forward<Token>(token));
    }

    /// Turns a write lock's hold into a read hold with the same lease time, and lets no writer in between: `Lease`.
    /// This lease is empty afterwards, and after a failure nothing is held.
    ///
    /// Fails    as `release` does. With any other kind of hold it fails with `errc::invalidArgument`, and keeps it.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto downgrade(Token&& token = {}) {
        return detail::drive<detail::DecodeLease>(detail::DowngradeTask{hold_}, std::forward<Token>(token));
    }

private:
    detail::HoldHandle hold_;
};

inline Lease detail::DecodeLease::operator()(Outcome& outcome) const noexcept { return Lease{std::move(outcome.hold)}; }

}  // namespace kvlease
