// What a user's file pays, in compile time, for taking a lock.

#include <kvlease/kvlease.hpp>

#include <mutex>

int main() {
    const auto client = kvlease::Client::create(kvlease::Config::fromUrl("redis://127.0.0.1:6379"));
    kvlease::RLock lock = client.getLock("order:42");
    const std::scoped_lock guard{lock};
}
