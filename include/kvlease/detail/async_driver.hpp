#pragma once

// The compiled half of the asynchronous driver. It knows nothing of Asio's tokens.

#include <kvlease/detail/driver.hpp>

#include <memory>

namespace kvlease::detail {

/// Receives the outcome of an asynchronous operation, exactly once.
class Completion {
public:
    Completion() = default;
    Completion(const Completion&) = delete;
    Completion(Completion&&) = delete;
    Completion& operator=(const Completion&) = delete;
    Completion& operator=(Completion&&) = delete;
    virtual ~Completion() = default;

    /// If true, `complete` is called on the callback pool. Otherwise it is called on any thread, and must only post.
    [[nodiscard]] virtual bool needsCallbackPool() const noexcept = 0;
    virtual void complete(Outcome outcome) = 0;
};

/// Throws `errc::queueFull` if too many handlers wait for the callback pool.
void runAsync(const std::shared_ptr<Operation>& operation, std::unique_ptr<Completion> completion);
/// For a later step of a call, where an exception would reach nobody and lose the handler.
void runFollowUp(const std::shared_ptr<Operation>& operation, std::unique_ptr<Completion> completion);

/// Ends `operation` with `errc::cancelled`, unless it has ended already. Thread-safe.
void cancelOperation(Operation& operation);

}  // namespace kvlease::detail
