#include "coordination/wait_queues.hpp"

#include "coordination/wait_queue.hpp"

#include <utility>

namespace kvlease::detail {

WaitQueues::WaitQueues() = default;

WaitQueues::~WaitQueues() = default;

WaitQueue& WaitQueues::of(const SharedTarget& target) {
    std::unique_ptr<WaitQueue>& queue = queues_[target.get()];
    if (!queue) queue = std::make_unique<WaitQueue>(target);
    return *queue;
}

WaitQueue* WaitQueues::find(const LockTarget& target) const {
    const auto found = queues_.find(&target);
    return found == queues_.end() ? nullptr : found->second.get();
}

void WaitQueues::erase(const LockTarget& target) {
    queues_.erase(queues_.find(&target));
    if (queues_.empty() && onEmpty_) std::exchange(onEmpty_, nullptr)();
}

void WaitQueues::wakeSoon(const LockTarget& target) const {
    if (WaitQueue* const queue = find(target)) queue->wakeSoon();
}

void WaitQueues::whenEmpty(std::function<void()> action) {
    if (queues_.empty()) {
        action();
    } else {
        onEmpty_ = std::move(action);
    }
}

}  // namespace kvlease::detail
