#pragma once

#include "net/node.hpp"
#include "topology/layout.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <random>
#include <vector>

namespace kvlease::detail {

/// The connected servers, and which of them serves each slot. Called during a turn.
class NodeMap : Pinned {
public:
    NodeMap(const NetContext& context, CallSink& sink, Node::Observer& observer);

    /// Opens the layout's new servers and closes those that it lacks. Returns whether a master was replaced.
    bool apply(const Layout& layout);
    /// Follows a MOVED, until the next layout.
    void moveSlot(std::uint16_t slot, const Address& master);
    /// The target of a redirect, which the layout may not know yet. It is kept for a while even if layouts lack it.
    [[nodiscard]] Node& redirectTarget(const Address& master);
    void close(const Failure& failure);

    /// These give null if there is no such server.
    [[nodiscard]] Node* masterOf(std::uint16_t slot) const noexcept;
    [[nodiscard]] Node* anyMaster() const noexcept;
    /// Where `readMode` and the load balancer send the slot's next plain read.
    [[nodiscard]] Node* readerOf(std::uint16_t slot);
    [[nodiscard]] Node* find(NodeId id) const noexcept;

    /// If `id` is a replica, takes it out of the reads for a while and returns true.
    bool suspendReplica(NodeId id);

    [[nodiscard]] bool allMastersReachable() const noexcept;

private:
    enum class Role : bool { master, replica };

    struct Member {
        std::unique_ptr<Node> node;
        std::string masterId;
        TimePoint keptUntil = longAgo;
        TimePoint suspendedUntil = longAgo;
        /// A master's.
        std::vector<Member*> replicas;
        std::size_t reads = 0;
    };

    /// A server that changes its role gets new connections.
    using Members = std::map<std::pair<Address, Role>, Member>;

    Member& member(const Address& address, Role role);
    /// Moves the member over from `previous` if it is there.
    Member& carryOver(Members& previous, const Address& address, Role role);
    void assignSlots(Member& master, SlotRange range);

    const NetContext context_;
    CallSink& sink_;
    Node::Observer& observer_;
    /// A single server's pool settings stand as the master's.
    const ReplicatedServersConfig settings_;
    Members members_;
    std::vector<Member*> slotOwners_;
    std::uint32_t lastId_ = 0;
    std::minstd_rand random_{std::random_device{}()};
};

}  // namespace kvlease::detail
