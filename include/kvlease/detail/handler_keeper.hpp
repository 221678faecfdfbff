#pragma once

#include <kvlease/detail/async_driver.hpp>

#include <memory>

namespace kvlease::detail {

/// Owns the pending handlers of one execution context, so that the context may be destroyed before the client.
/// Thread-safe.
class HandlerKeeper {
public:
    HandlerKeeper();

    /// Returns a stand-in for `completion`, which does nothing once `dropAll` has been called.
    [[nodiscard]] std::unique_ptr<Completion> keep(std::unique_ptr<Completion> completion,
                                                   std::weak_ptr<Operation> operation);

    /// Destroys the handlers uncalled, as Asio does with its own, and cancels their operations.
    void dropAll();

private:
    struct State;
    class StandIn;

    std::shared_ptr<State> state_;
};

}  // namespace kvlease::detail
