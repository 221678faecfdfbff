#include "topology/discovery.hpp"

#include <algorithm>

namespace kvlease::detail {

PollingDiscovery::PollingDiscovery(const NetContext& context, Listener& listener, Span scanInterval)
    : context_{context}, listener_{listener}, scanInterval_{scanInterval} {
    refreshSoon();
}

void PollingDiscovery::refreshSoon() { context_.monitor.scheduleBy(timer_, polledAt_ + leastInterval); }

void PollingDiscovery::onTimer() {
    polledAt_ = context_.monitor.now();
    const Span interval = listener_.isInTrouble() ? std::min(troubleInterval, scanInterval_) : scanInterval_;
    context_.monitor.schedule(timer_, polledAt_ + interval);
    poll();
}

}  // namespace kvlease::detail
