#pragma once

#include <kvlease/detail/read_write_kinds.hpp>
#include <kvlease/lock.hpp>

#include <chrono>
#include <system_error>

namespace kvlease {

/// Any number of readers, or one writer. Each reader has a lease of its own. While a writer waits, new readers wait
/// too, but a thread that reads already may re-enter.
///
/// A thread that writes may also read, and keeps reading after it unlocks the write lock; for a `Lease` there is
/// `downgrade()`. A thread that only reads and asks to write gets `errc::lockUpgrade`.
class RReadWriteLock : public RObject {
public:
    explicit RReadWriteLock(const detail::SharedTarget& writing)
        : RObject{writing}, read_{detail::asKind(*writing, detail::readLock)}, write_{writing} {}

    [[nodiscard]] RLock readLock() const noexcept { return read_; }
    [[nodiscard]] RLock writeLock() const noexcept { return write_; }

    /// The standard's TimedLockable and SharedTimedLockable, for `std::unique_lock` and `std::shared_lock`.
    void lock() const { write_.lock(); }
    [[nodiscard]] bool try_lock() const { return write_.tryLock(); }
    [[nodiscard]] bool try_lock_for(Duration wait) const { return write_.tryLock(wait); }
    template <class Clock, class Unit>
    [[nodiscard]] bool try_lock_until(std::chrono::time_point<Clock, Unit> deadline) const {
        return write_.try_lock_until(deadline);
    }
    // NOLINTNEXTLINE(modernize-use-nodiscard): the standard guards discard it
    std::error_code unlock() const noexcept { return write_.unlock(); }

    void lock_shared() const { read_.lock(); }
    [[nodiscard]] bool try_lock_shared() const { return read_.tryLock(); }
    [[nodiscard]] bool try_lock_shared_for(Duration wait) const { return read_.tryLock(wait); }
    template <class Clock, class Unit>
    [[nodiscard]] bool try_lock_shared_until(std::chrono::time_point<Clock, Unit> deadline) const {
        return read_.try_lock_until(deadline);
    }
    // NOLINTNEXTLINE(modernize-use-nodiscard): the standard guards discard it
    std::error_code unlock_shared() const noexcept { return read_.unlock(); }

private:
    RLock read_;
    RLock write_;
};

}  // namespace kvlease
