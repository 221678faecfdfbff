#include "net/direct_pool.hpp"

#include "core/backoff.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

namespace {

/// With more borrowers at once than this, merging their requests on a lane is faster.
constexpr std::size_t maxLoans = 4;
/// Between half a second and one.
constexpr Delay pauseAfterFailure{.baseDelay = std::chrono::seconds{1}};

}  // namespace

DirectPool::DirectPool(const NetContext& context, const NodeSpec& node, std::size_t minimumSize,
                       std::size_t maximumSize, std::function<void()> onReturned)
    : context_{context},
      node_{node},
      minimumSize_{minimumSize},
      maximumSize_{maximumSize},
      onReturned_{std::move(onReturned)} {}

bool DirectPool::tryLend(CallQueue& queue, Caller& caller) {
    bool opening = false;
    for (std::size_t index = 0; index < std::min(connections_.size(), maxLoans); ++index) {
        Connection& connection = *connections_[index];
        if (connection.canLend()) {
            connection.lend(queue, caller);
            return true;
        }
        opening = opening || !connection.isReady();
    }
    if (!opening && refillTimer_.due() == never && connections_.size() < std::min(maximumSize_, maxLoans)) openOne();
    return false;
}

std::size_t DirectPool::callsLent() const noexcept {
    std::size_t calls = 0;
    for (std::size_t index = 0; index < std::min(connections_.size(), maxLoans); ++index)
        calls += connections_[index]->callsLent();
    return calls;
}

void DirectPool::fill() {
    while (connections_.size() < minimumSize_) openOne();
}

void DirectPool::openOne() {
    const Connection::Options options{.loopIndex = connections_.size(),
                                      .connectTimeout = context_.config.connectTimeout,
                                      .patience = context_.config.timeout,
                                      .replicaWait = context_.config.slavesSyncTimeout};
    connections_.emplace_back(std::make_shared<Connection>(context_, node_, static_cast<Owner&>(*this), options))
        ->open();
}

void DirectPool::closeParked() {
    std::erase_if(connections_, [](const std::shared_ptr<Connection>& connection) {
        const bool parked = connection->isParked();
        if (parked) connection->close({});
        return parked;
    });
}

void DirectPool::close(const Failure& failure) {
    refillTimer_.cancel();
    for (const auto& connection : std::exchange(connections_, {})) connection->close(failure);
}

void DirectPool::remove(const Connection& connection) {
    std::erase_if(connections_, [&](const auto& candidate) { return candidate.get() == &connection; });
}

void DirectPool::onClosed(Connection& connection, const Failure& /*failure*/) {
    remove(connection);
    if (connection.isReady()) closeParked();
    context_.monitor.scheduleBy(refillTimer_, context_.monitor.now() + Backoff{}.next(pauseAfterFailure));
    onReturned_();
}

void DirectPool::onIdle(Connection& connection) {
    if (connections_.size() <= minimumSize_) return;
    connection.close({});
    remove(connection);
}

}  // namespace kvlease::detail
