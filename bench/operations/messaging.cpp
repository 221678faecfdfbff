// The blocking queue and the topic. Unless callers share one, each receives what it sent before it sends again.

#include "harness/step.hpp"
#include "operations/benchmarks.hpp"
#include "operations/drivers.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace kvlease::bench {
namespace {

Cycle onBlockingQueue(const Caller& caller) {
    const auto queue = caller.client.getBlockingQueue<std::string>(caller.name());
    const std::string value = caller.value();
    return {step([=](auto token) { return queue.offer(value, token); }, is(true)),
            step([=](auto token) { return queue.take(token); }, is(value))};
}

/// The callers pass one item around, so all but one of them find the queue empty.
Cycle onOneItem(const Caller& caller) {
    const auto queue = caller.client.getBlockingQueue<std::string>(caller.name());
    const std::string value = caller.value();
    if (queue.isEmpty()) queue.offer(value);
    return {step([=](auto token) { return queue.take(token); }, is(value)),
            step([=](auto token) { return queue.offer(value, token); }, is(true))};
}

/// Where a listener tells the publisher that a message has come, and whether it was the right one.
class Receipt {
public:
    void deliver(bool isIntact) {
        {
            const std::scoped_lock guard{mutex_};
            isIntact_ = isIntact;
            resumeIfReady();
        }
        delivered_.notify_one();
    }

    void await() {
        std::unique_lock guard{mutex_};
        require(delivered_.wait_for(guard, std::chrono::seconds{3}, [this] { return isIntact_.has_value(); }),
                "a message was not delivered");
        require(*std::exchange(isIntact_, {}), "a message was changed");
    }

    void await(AsyncCaller& caller) {
        const std::scoped_lock guard{mutex_};
        waiter_.emplace(&caller, boost::asio::make_work_guard(caller.executor()));
        resumeIfReady();
    }

private:
    void resumeIfReady() {
        if (!waiter_ || !isIntact_) return;
        boost::asio::post(waiter_->second.get_executor(),
                          [caller = waiter_->first, isIntact = *std::exchange(isIntact_, {})] {
                              require(isIntact, "a message was changed");
                              caller->proceed();
                          });
        waiter_.reset();
    }

    std::mutex mutex_;
    std::condition_variable delivered_;
    std::optional<bool> isIntact_;
    std::optional<std::pair<AsyncCaller*, boost::asio::executor_work_guard<AsyncCaller::Executor>>> waiter_;
};

Cycle onTopic(const Caller& caller) {
    const auto topic = caller.client.getTopic<std::string>(caller.name());
    const std::string value = caller.value();
    const auto receipt = std::make_shared<Receipt>();
    const auto listener = std::make_shared<Listener>(
        topic.addListener([receipt, value](const std::string& message) { receipt->deliver(message == value); }));
    return {step([topic, value, listener](auto token) { return topic.publish(value, token); }, is(1)),
            {[receipt] { receipt->await(); }, [receipt](AsyncCaller& waiter) { receipt->await(waiter); }}};
}

}  // namespace

void addMessaging(Suite& suite) {
    suite.addOperation("blockingQueue", repeating(onBlockingQueue));
    suite.addOperation("waitingConsumers", repeating(onOneItem));
    suite.addOperation("topic", repeating(onTopic));
}

}  // namespace kvlease::bench
