#pragma once

#include <memory>
#include <utility>

namespace kvlease::detail {

class Hold;

/// Starts the release and does not wait for it.
void releaseInBackground(std::shared_ptr<Hold> hold) noexcept;

/// The duty to release a hold. Wherever it is dropped, the release starts, so no grant can go astray.
class HoldHandle {
public:
    HoldHandle() = default;
    explicit HoldHandle(std::shared_ptr<Hold> hold) noexcept : hold_{std::move(hold)} {}
    HoldHandle(const HoldHandle&) = delete;
    HoldHandle(HoldHandle&&) noexcept = default;
    HoldHandle& operator=(const HoldHandle&) = delete;
    HoldHandle& operator=(HoldHandle&& other) noexcept {
        HoldHandle previous{std::move(other)};
        hold_.swap(previous.hold_);
        return *this;
    }
    ~HoldHandle() {
        if (hold_) releaseInBackground(std::move(hold_));
    }

    [[nodiscard]] const std::shared_ptr<Hold>& get() const noexcept { return hold_; }
    /// Passes the duty to the caller.
    [[nodiscard]] std::shared_ptr<Hold> take() noexcept { return std::move(hold_); }

private:
    std::shared_ptr<Hold> hold_;
};

}  // namespace kvlease::detail
