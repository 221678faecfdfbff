#pragma once

#include <kvlease/kvlease.hpp>

#include <array>
#include <string>

namespace kvlease::test {

/// The calls that every kind of lock has.
using AnyLock = detail::Lockable<detail::Handle>;

/// A kind of lock, as the tests of the common promises see it. Its name is also that of the lock that they use.
struct LockKind {
    [[nodiscard]] AnyLock of(const Client& client) const { return AnyLock{targetOf(open(client, name))}; }

    std::string name;
    detail::Handle (*open)(const Client& client, const std::string& name) = nullptr;
    detail::Script acquire;
    detail::Script release;
    detail::Script handOver;
};

// NOLINTBEGIN(cppcoreguidelines-slicing): a handle is all in its target
/// A kind joins the contract by a row here.
inline const std::array exclusiveKinds{
    LockKind{"plain",
             [](const Client& client, const std::string& name) -> detail::Handle { return client.getLock(name); },
             detail::scripts::lockAcquire, detail::scripts::lockRelease, detail::scripts::lockHandOver},
    LockKind{"fair",
             [](const Client& client, const std::string& name) -> detail::Handle { return client.getFairLock(name); },
             detail::scripts::fairAcquire, detail::scripts::fairRelease, detail::scripts::fairHandOver},
    LockKind{"fenced",
             [](const Client& client, const std::string& name) -> detail::Handle { return client.getFencedLock(name); },
             detail::scripts::fencedAcquire, detail::scripts::lockRelease, detail::scripts::fencedHandOver},
    LockKind{"write",
             [](const Client& client, const std::string& name) -> detail::Handle {
                 return client.getReadWriteLock(name).writeLock();
             },
             detail::scripts::writeAcquire, detail::scripts::writeRelease, detail::scripts::writeHandOver},
    LockKind{
        "election",
        [](const Client& client, const std::string& name) -> detail::Handle { return client.getLeaderElection(name); },
        detail::scripts::fencedAcquire, detail::scripts::lockRelease, detail::scripts::fencedHandOver},
    LockKind{"multi",
             [](const Client& client, const std::string& name) -> detail::Handle {
                 return client.getMultiLock(client.getFairLock(name + ":b"), client.getLock(name),
                                            client.getReadWriteLock(name + ":c").writeLock());
             },
             detail::scripts::lockAcquire, detail::scripts::lockRelease, detail::scripts::lockHandOver},
};
// NOLINTEND(cppcoreguidelines-slicing)

}  // namespace kvlease::test
