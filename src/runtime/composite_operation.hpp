#pragma once

#include "runtime/operation.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace kvlease::detail {

/// An operation made of others, which it runs in rounds.
class CompositeOperation : public Operation {
public:
    using Operation::Operation;

protected:
    /// `onDone` gets a turn of its own, unless this operation has finished by then. A hold that it leaves in the
    /// outcome is released.
    void run(const std::shared_ptr<Operation>& step, std::function<void(Outcome&)> onDone);
    /// Comes after the `onDone` of the last step that was running.
    virtual void onRoundDone() = 0;

    void onAborted() override;

private:
    class StepCompletion;

    std::vector<std::weak_ptr<Operation>> round_;
    std::size_t running_ = 0;
};

}  // namespace kvlease::detail
