#pragma once

#include <kvlease/detail/driver.hpp>
#include <kvlease/detail/hold_handle.hpp>
#include <kvlease/detail/tasks.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <utility>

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

    /// Empty for kinds of lock that issue no token, `RLock` among them.
    [[nodiscard]] std::optional<std::int64_t> fencingToken() const noexcept;

private:
    std::shared_ptr<detail::Hold> hold_;
};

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

    /// Releases the hold and waits for the server to confirm it. The lease is empty afterwards, whatever happens.
    ///
    /// Fails    with `errc::lost` if the hold had already ended, and `errc::notOwner` if the lease is empty.
    ///          After any other failure, or a cancellation, the release goes on in the background.
    template <detail::CallToken Token = detail::Blocking>
    auto release(Token&& token = {}) {
        return detail::drive<detail::DecodeNothing>(detail::ReleaseTask{std::move(hold_)}, std::forward<Token>(token));
    }

private:
    detail::HoldHandle hold_;
};

namespace detail {

struct DecodeLease {
    Lease operator()(Outcome& outcome) const noexcept { return Lease{std::move(outcome.hold)}; }
};

}  // namespace detail

}  // namespace kvlease
