#pragma once

namespace kvlease::detail {

/// Tells, without a system call, whether the process has forked since this object was made.
class ForkGuard {
public:
    ForkGuard();

    [[nodiscard]] bool inChild() const noexcept;

private:
    unsigned generation_;
};

}  // namespace kvlease::detail
