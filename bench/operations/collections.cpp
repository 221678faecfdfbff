// The collections' everyday calls. Each cycle leaves its collection as it found it.

#include "operations/benchmarks.hpp"
#include "operations/drivers.hpp"
#include "operations/holding.hpp"

#include <cstdint>
#include <memory>
#include <string>

namespace kvlease::bench {
namespace {

Cycle onMapGet(const Caller& caller) {
    const auto map = caller.client.getMap<std::string, std::string>(caller.name());
    map.fastPut("key", caller.value());
    return {step([=](auto token) { return map.get("key", token); }, is(caller.value()))};
}

Cycle onMapPut(const Caller& caller) {
    const auto map = caller.client.getMap<std::string, std::string>(caller.name());
    const std::string value = caller.value();
    map.fastPut("key", value);
    return {step([=](auto token) { return map.fastPut("key", value, token); }, is(false))};
}

Cycle onGuardedPut(const Caller& caller) {
    const auto lease = std::make_shared<Lease>(caller.client.getLock(caller.name() + ":lock").acquire());
    const auto map = caller.client.getMap<std::string, std::string>(caller.name()).guardedBy(*lease);
    const std::string value = caller.value();
    map.fastPut("key", value);
    return {step([lease, map, value](auto token) { return map.fastPut("key", value, token); }, is(false))};
}

Cycle onSet(const Caller& caller) {
    const auto set = caller.client.getSet<std::string>(caller.name());
    const std::string value = caller.value();
    return {step([=](auto token) { return set.add(value, token); }, is(true)),
            step([=](auto token) { return set.remove(value, token); }, is(true))};
}

Cycle onList(const Caller& caller) {
    const auto list = caller.client.getList<std::string>(caller.name());
    list.add(caller.value());
    return {step([=](auto token) { return list.get(0, token); }, is(caller.value()))};
}

Cycle onQueue(const Caller& caller) {
    const auto queue = caller.client.getQueue<std::string>(caller.name());
    const std::string value = caller.value();
    return {step([=](auto token) { return queue.offer(value, token); }, is(true)),
            step([=](auto token) { return queue.poll(token); }, is(value))};
}

Cycle onDeque(const Caller& caller) {
    const auto deque = caller.client.getDeque<std::string>(caller.name());
    const std::string value = caller.value();
    return {step([=](auto token) { return deque.addFirst(value, token); }, is(true)),
            step([=](auto token) { return deque.pollLast(token); }, is(value))};
}

Cycle onSortedSet(const Caller& caller) {
    const auto set = caller.client.getScoredSortedSet<std::string>(caller.name());
    const std::string value = caller.value();
    return {step([=](auto token) { return set.add(1.5, value, token); }, is(true)),
            step([=](auto token) { return set.pollFirst(token); }, is(value))};
}

Cycle onBucket(const Caller& caller) {
    const auto bucket = caller.client.getBucket<std::string>(caller.name());
    const std::string value = caller.value();
    return {step([=](auto token) { return bucket.set(value, token); }),
            step([=](auto token) { return bucket.get(token); }, is(value))};
}

Cycle onAtomicLong(const Caller& caller) {
    const RAtomicLong counter = caller.client.getAtomicLong(caller.name());
    const auto last = std::make_shared<std::int64_t>();
    return {step([=](auto token) { return counter.incrementAndGet(token); },
                 [=](std::int64_t count) { return std::exchange(*last, count) < count; })};
}

Cycle readModifyWrite(const Caller& caller) {
    require(!caller.run.shape.asynchronous, "this operation can only block");
    const auto map = caller.client.getMap<std::string, std::int64_t>(caller.name() + ":stock");
    return locking(caller.client.getLock(caller.name()), [caller, map, last = std::make_shared<std::int64_t>()] {
        const std::int64_t count = map.get("count").value_or(0) + 1;
        require(std::exchange(*last, count) < count, "an update was lost");
        caller.workAlone();
        map.fastPut("count", count);
    });
}

}  // namespace

void addCollections(Suite& suite) {
    suite.addOperation("mapGet", repeating(onMapGet));
    suite.addOperation("mapPut", repeating(onMapPut));
    suite.addOperation("guardedPut", repeating(onGuardedPut));
    suite.addOperation("set", repeating(onSet));
    suite.addOperation("list", repeating(onList));
    suite.addOperation("queue", repeating(onQueue));
    suite.addOperation("deque", repeating(onDeque));
    suite.addOperation("sortedSet", repeating(onSortedSet));
    suite.addOperation("bucket", repeating(onBucket));
    suite.addOperation("atomicLong", repeating(onAtomicLong));
    suite.addOperation("readModifyWrite", repeating(readModifyWrite));
}

}  // namespace kvlease::bench
